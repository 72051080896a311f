"""Compiled code is a closure over a frame: the model, then a slot for each variable."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeAlias

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, Located
from rsacheck.base.values.kinds import Value
from rsacheck.language.resolution.terms import Term, Variable

Frame: TypeAlias = list[Any]
Code: TypeAlias = Callable[[Frame], Value]
Items: TypeAlias = Callable[[Frame], Iterable[Value]]
Arguments: TypeAlias = tuple[Value, ...]
Together: TypeAlias = Callable[[Frame], Arguments]


@by_identity
class Compiled:
    term: Term
    code: Code
    padding: tuple[None, ...]

    def frame(self, model: object, arguments: Sequence[Value | None]) -> Frame:
        return [model, *arguments, *self.padding]

    def run(self, model: object, arguments: Sequence[Value]) -> Value:
        return self.code([model, *arguments, *self.padding])


class Coder(Protocol):
    """What the code of one kind of term needs of the compiler."""

    in_claim: bool

    def compile(self, term: Term) -> Code: ...

    def together(self, parts: Sequence[Term]) -> Together: ...

    def condition(self, term: Term) -> Callable[[Frame], bool]: ...

    def slot(self, variable: Variable) -> int: ...

    def model_of(self, scene: object) -> Callable[[Frame], Any]: ...


def located(place: Located, code: Code) -> Code:
    def run(frame: Frame) -> Value:
        try:
            return code(frame)
        except InputError as error:
            raise error.at(place) from None

    return run
