"""Python's, NumPy's and pandas's objects as the text of a scene. It imports neither library."""

from __future__ import annotations

import hashlib
import numbers
import os
import pickle
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NoReturn

from rsacheck.base.errors import InputError
from rsacheck.base.values.structures import Digits, Parsed
from rsacheck.files.reading.files import PythonTable
from rsacheck.files.reading.findings import FILE_KEYS
from rsacheck.interfaces.api.origins import Document, NamedFrame, SceneIn
from rsacheck.language.model.scenes import SCENE_KEYS
from rsacheck.limits import NESTING

_HOLDERS = (*SCENE_KEYS, *FILE_KEYS)
_Keys = tuple[str, ...]  # the keys that lead from a scene to a value


def _is(value: object, module: str, *kinds: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(value, tuple(getattr(loaded, k) for k in kinds))


def _refuse(keys: _Keys, what: str, hint: str) -> NoReturn:
    where = "".join(f"[{key!r}]" for key in keys[:6])
    raise InputError(f"{what} cannot stand {f'at {where}' if where else 'in a scene'}", hint=hint)


def _is_missing(value: Any) -> bool:
    if value is None or _is(value, "numpy.ma.core", "MaskedConstant"):
        return True
    if (pandas := sys.modules.get("pandas")) and (value is pandas.NA or value is pandas.NaT):
        return True
    return (isinstance(value, float) or _is(value, "numpy", "floating")) and value != value


def scalar_text(value: object, keys: _Keys = ()) -> str:
    """A float stands for the decimal that it prints as: 0.1 is 1/10, at any width."""
    if type(value) is str:
        return value
    if _is(value, "numpy", "ndarray") and not value.ndim:  # type: ignore[attr-defined]
        value = value[()]  # type: ignore[index]
    if _is_missing(value):
        _refuse(keys, repr(value), "only a table under data may have missing values")
    if _is_truth(value):
        return str(value).lower()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if callable(value):
        _refuse(keys, "a function", 'write an expression as text, such as "w > 0"')
    if isinstance(value, Iterable) and not isinstance(value, str):
        _refuse(keys, f"a value of type {type(value).__name__}", "use text, a number or a list")
    return str(value)


def parameter_text(name: str, value: object) -> str:
    if isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", True):
        raise InputError(f"{name} takes one value", hint="for many at once, use Scene.function")
    return scalar_text(value, (name,))


def as_document(value: Any, keys: _Keys = (), depth: int = 0) -> Document:
    if type(value) is str or isinstance(value, NamedFrame | SceneIn):
        return value
    if depth > NESTING:
        raise InputError("this mapping is nested too deeply, or holds itself")
    if hasattr(value, "_as_part"):
        part: SceneIn = value._as_part()
        return part
    is_table = len(keys) > 1 and keys[0] == "data" and keys[2:] in ((), ("file",))
    if is_table and (frame := _frame(value, keys)) is not None:
        return NamedFrame(keys[1] if keys[1].isidentifier() else "table", frame)
    value = _unwrapped(value, keys)
    if isinstance(value, Mapping):
        if not keys:
            _refuse_slips(value)
        names = [scalar_text(key, keys) for key in value]
        if len(set(names)) < len(names):
            raise InputError(f"a key is repeated among {list(value)}")
        return {
            name: as_document(item, _inside(keys, name), depth + 1)
            for name, item in zip(names, value.values(), strict=True)
        }
    if isinstance(value, list | tuple | range):
        return [as_document(item, (*keys, "…"), depth + 1) for item in value]
    return scalar_text(value, keys)


def _refuse_slips(scene: Mapping[Any, Any]) -> None:
    """Refuses mistakes that are easy in Python, and that the YAML readers would misread."""
    if _is(scene.get("data"), "pandas", "DataFrame"):
        _refuse(("data",), "a data frame", 'name it, as in {"data": {"trials": frame}}')
    if isinstance(scene.get("fit"), Mapping):
        _refuse(("fit",), "a mapping", 'list ranges, as in ["0 <= alpha <= 10"]')
    if names := [key for key, each in scene.items() if _is_a_scene(each) and key not in _HOLDERS]:
        _refuse((str(names[0]),), "a scene", 'put named scenes under "scenes"')
    lexicon, worlds = scene.get("lexicon"), _unwrapped(scene.get("worlds"), ())
    listed = [*worlds] if isinstance(worlds, list | tuple | range | Mapping) else []
    for word, entry in lexicon.items() if isinstance(lexicon, Mapping) else ():
        cells = _unwrapped(entry, ("lexicon", str(word)))
        if not isinstance(cells, list | tuple) or len(cells) < 2:
            continue
        is_mask = all(map(_is_truth, cells)) and not any(map(_is_truth, listed))
        is_row = _is(entry, "numpy", "ndarray") and entry.dtype.kind in "iuf"
        if is_mask or (
            is_row and len(cells) == len(listed) and 0 <= entry.min() <= entry.max() <= 1
        ):
            hint = "give a list of the worlds, or dict(zip(worlds, degrees))"
            _refuse(("lexicon", str(word)), "a mask or a row of degrees", hint)


def _is_a_scene(value: object) -> bool:
    return hasattr(value, "_as_part") or (isinstance(value, Mapping) and "extends" in value)


def _is_truth(value: object) -> bool:
    return isinstance(value, bool) or _is(value, "numpy", "bool_")


def _inside(keys: _Keys, name: str) -> _Keys:
    starts_a_scene = (keys, name) == ((), "scene") or keys == ("scenes",)
    return () if starts_a_scene else (*keys, name)


def _unwrapped(value: Any, keys: _Keys) -> Any:
    """One level of an array, a series or a frame, as a list or a mapping."""
    is_entry = len(keys) == 2 and keys[0] == "lexicon"
    if _is(value, "pandas", "DataFrame"):
        columns = _by_index(value.columns, [each.to_numpy() for _, each in value.items()], keys)
        rows = [{name: cells[row] for name, cells in columns.items()} for row in range(len(value))]
        return _by_index(value.index, rows, keys)
    if _is(value, "pandas", "Series"):
        is_numeric = value.dtype.kind in "biuf"
        if is_entry and is_numeric and value.index.dtype.kind in "iu" and not value.index.name:
            hint = "write .tolist() for a list of worlds, or .to_dict() for their degrees"
            _refuse(keys, "a series of numbers that has a plain index", hint)
        if (
            keys in (("prior",), ("cost",), ("parameters",))
            or keys[-1:] == ("with",)
            or (is_entry and is_numeric)
        ):
            return _by_index(value.index, value.to_numpy(), keys)
    if _is(value, "pandas", "Series", "Index") or _is(
        value, "pandas.api.extensions", "ExtensionArray"
    ):
        return list(value.to_numpy())
    if _is(value, "numpy", "ndarray") and value.ndim:
        is_plain = type(value) is sys.modules["numpy"].ndarray and value.dtype.kind in "iuU"
        return value.astype(str).tolist() if is_plain else list(value)
    if _is(value, "numpy", "void") and value.dtype.names:
        return {name: value[name] for name in value.dtype.names}
    return value


def _by_index(index: Any, items: Iterable[Any], keys: _Keys) -> dict[Any, Any]:
    if not index.is_unique:
        _refuse(keys, f"the repeated label {index[index.duplicated()][0]!r}", "give each one row")
    return dict(zip(index.to_numpy(), items, strict=True))


def _frame(value: Any, keys: _Keys) -> PythonTable | None:
    """The value as a table, or None if it is a path, a list of paths, or a table's options."""
    if _is(value, "pandas", "DataFrame"):
        if value.columns.nlevels > 1:
            _refuse(keys, "a data frame with several rows of column names", "give each column one")
        # The index is a column too, unless it only counts the rows.
        levels = [value.index.get_level_values(each) for each in range(value.index.nlevels)]
        kept = [e for e in levels if (e.name or e.dtype.kind not in "iu") and e.name not in value]
        named = [*((each.name or "row_name", each) for each in kept), *value.items()]
        return _of_columns([(name, _cells(each)) for name, each in named], value.index.tolist())
    if _is(value, "numpy", "ndarray") and value.dtype.names:
        value = [_unwrapped(row, ()) for row in value.ravel()]
    is_list = isinstance(value, list | tuple) and len(value) > 0
    if is_list and all(isinstance(row, Mapping) for row in value):
        names = dict.fromkeys(name for row in value for name in row)
        columns = [(name, [_cell(row.get(name)) for row in value]) for name in names]
        return _of_columns(columns, range(len(value)))
    are_paths = is_list and all(isinstance(each, str | os.PathLike) for each in value)
    if isinstance(value, Iterable) and not isinstance(value, str | Mapping) and not are_paths:
        hint = "a table is a path, a data frame, a structured array or a list of dicts"
        _refuse(keys, f"this {type(value).__name__}", hint)
    return None


def _of_columns(columns: list[tuple[Any, list[Parsed]]], labels: Sequence[object]) -> PythonTable:
    frame = PythonTable(hashlib.sha256(pickle.dumps((columns, labels))).hexdigest())
    frame.names = [unicodedata.normalize("NFC", str(name)).strip() for name, _ in columns]
    frame.columns, frame.labels = [cells for _, cells in columns], labels
    return frame


def _cells(column: Any) -> list[Parsed]:
    """Converts each distinct cell of a column once, in its own type: a float32 is not widened."""
    if column.dtype == object:  # in which True and 1 would be one
        return [*map(_cell, column)]
    codes, different = sys.modules["pandas"].factorize(column.array)
    if _is(different, "pandas", "Categorical"):
        different = different.categories.array.take(different.codes)
    cells = [*(_cell(different[place]) for place in range(len(different))), None]
    return [*map(cells.__getitem__, codes.tolist())]


def _cell(value: Any, depth: int = 0) -> Parsed:
    if type(value) is str or _is_missing(value):
        return value if type(value) is str and value else None
    if _is_truth(value):
        return bool(value)
    if isinstance(value, numbers.Real | Decimal):
        return Digits(value)
    if depth < NESTING and isinstance(value := _unwrapped(value, ()), list | tuple):
        return [_cell(each, depth + 1) for each in value]
    if depth < NESTING and isinstance(value, Mapping):
        return {str(key): _cell(each, depth + 1) for key, each in value.items()}
    return str(value).removesuffix(" 00:00:00")
