"""The rows of a wide table, whose columns become values only when something reads them."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, KeysView, Mapping, Sequence
from typing import Any, cast

from rsacheck.base.values.kinds import Record, Value


class LazyColumns(dict[str, Sequence[Value]]):
    """Holds the columns that have been read. `read` must raise no error."""

    def __init__(
        self, texts: Mapping[str, Sequence[str]], read: Callable[[str], Sequence[Value]]
    ) -> None:
        self.texts, self.read = texts, read
        self.length, self.token = len(next(iter(texts.values()))), object()
        self._kinds: list[int] = []

    def __missing__(self, name: str) -> Sequence[Value]:
        if name not in self.texts:
            raise KeyError(name)
        return self.setdefault(name, self.read(name))

    def kinds(self, key: Callable[[Value], Hashable]) -> list[int]:
        """A number for each row, shared by those whose cells all have equal keys.

        It reads only the columns whose texts differ between rows that are alike so far.
        """
        if not self._kinds:
            kinds, count = [0] * self.length, 1
            for name, texts in self.texts.items():
                if count < self.length and len(set(zip(kinds, texts, strict=True))) > count:
                    numbers: dict[Hashable, int] = {}
                    pairs = zip(kinds, map(key, self[name]), strict=True)
                    kinds = [numbers.setdefault(each, len(numbers)) for each in pairs]
                    count = len(numbers)
            self._kinds = kinds
        return self._kinds

    def records(self) -> Iterator[Record]:
        return (Record(cast(Any, LazyFields(self, row))) for row in range(self.length))


class LazyFields(Mapping[str, Value]):
    """Stands for the dictionary of one row's fields."""

    __slots__ = ("columns", "row")

    def __init__(self, columns: LazyColumns, row: int) -> None:
        self.columns, self.row = columns, row

    def __getitem__(self, name: str) -> Value:
        return self.columns[name][self.row]

    def __contains__(self, name: object) -> bool:
        return name in self.columns.texts

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns.texts)

    def __len__(self) -> int:
        return len(self.columns.texts)

    def keys(self) -> KeysView[str]:
        return self.columns.texts.keys()

    def __or__(self, other: Mapping[str, Value]) -> dict[str, Value]:
        return {**self, **other}

    def __ror__(self, other: Mapping[str, Value]) -> dict[str, Value]:
        return {**other, **self}

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, ([*self.items()],)
