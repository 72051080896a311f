"""JSON, and Python's lists and dicts as text, to values. Numbers keep every digit."""

from __future__ import annotations

import ast
import json
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import Record, Value
from rsacheck.base.values.texts import read_number, read_text
from rsacheck.limits import NESTING


class Digits(str):
    """A number as it is spelt, since a float would round it."""


class _Repeated:
    """Stands in for the values of a key that an object has twice."""


Parsed: TypeAlias = "str | bool | _Repeated | list[Parsed] | dict[str, Parsed] | None"

SURROGATE = re.compile("[\ud800-\udfff]")


def _object(pairs: Sequence[tuple[str, Parsed]]) -> dict[str, Parsed]:
    result = dict(pairs)
    if len(result) < len(pairs) or not "".join(result).isascii():
        result = {}
        for key, value in pairs:
            name = SURROGATE.sub("\ufffd", unicodedata.normalize("NFC", key))
            result[name] = _Repeated() if name in result else value
    return result


DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=Digits, parse_int=Digits, parse_constant=Digits
)


def parsed(text: str) -> Parsed:
    """Parses JSON or a Python literal, which is never run. Raises `ValueError` if it is neither."""
    try:
        found: Parsed = DECODER.decode(text)
        return found
    except (ValueError, RecursionError):
        try:
            with warnings.catch_warnings(action="ignore"):  # of an escape that Python lacks
                return _of_python(ast.parse(text.strip(), mode="eval").body)
        except (SyntaxError, RecursionError, MemoryError):
            raise ValueError from None


def _of_python(node: ast.expr | None) -> Parsed:
    match node:
        case ast.Constant(value=bool() | str() | None as value):
            return value
        case ast.Constant(value=int() | float()) | ast.UnaryOp(
            ast.USub(), ast.Constant(value=int() | float())
        ):
            return Digits(ast.unparse(node))
        case ast.Name(id="nan"):
            return None
        case ast.List(items) | ast.Tuple(items):
            return [*map(_of_python, items)]
        case ast.Dict(keys, values):
            return _object(
                [(str(_of_python(k)), _of_python(v)) for k, v in zip(keys, values, strict=True)]
            )
        case ast.Call(ast.Attribute(ast.Name("np"), "float64" | "int64" | "str_"), [item], []):
            return _of_python(item)  # as NumPy 2 prints the members of a list
    raise ValueError


def read_scalar(text: str) -> Value:
    if SURROGATE.search(text):
        raise InputError("this text has half of a surrogate pair", hint="correct its \\u escape")
    value = read_number(str(text)) if type(text) is Digits else read_text(text)
    if value is None:
        hint = f"if it marks a missing value, give the table missing: [{text}]"
        raise InputError(f"{text} is not a finite number", hint=hint)
    return value


def structured(item: Parsed, leaf: Callable[[str | bool | None], Value], depth: int = 0) -> Value:
    """Turns parsed JSON into a value: an array becomes a list, and an object a record."""
    if isinstance(item, str | bool | None):
        return leaf(None if type(item) is Digits and item == "NaN" else item)
    if isinstance(item, _Repeated):
        raise InputError("this key is repeated in its object", hint="rename or remove one")
    if depth >= NESTING // 2:
        raise InputError(f"this cell's nesting is past the limit of {NESTING // 2} levels")
    if isinstance(item, list):
        return tuple(structured(each, leaf, depth + 1) for each in item)
    return Record({key: structured(each, leaf, depth + 1) for key, each in item.items()})


def words_within(cells: Iterable[Value]) -> set[str]:
    """The words that `parse` may bring out of these cells, so that a claim can name them."""
    texts = " ".join(c for c in cells if isinstance(c, str) and c.startswith(("[", "{", "(")))
    pieces = re.findall(r'"((?:[^"\\]|\\.)*)"|\'((?:[^\'\\]|\\.)*)\'', texts)
    return set(" ".join(map("".join, set(pieces))).split())
