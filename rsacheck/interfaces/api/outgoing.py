"""The language's values as Python's, and as the cells of a data frame."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import TYPE_CHECKING, Any, assert_never

from flint import arb, fmpq

from rsacheck.base.errors import MissingExtra, Undecided
from rsacheck.base.values.kinds import (
    MISSING,
    RATIONAL,
    Distribution,
    Numeral,
    Rational,
    Record,
    Symbolic,
    Unknown,
    Value,
    WrittenAsText,
    is_truth_value,
)
from rsacheck.base.values.printing import source_text, spelling_of, text_of
from rsacheck.provers.evidence import display, sharpening

if TYPE_CHECKING:
    from pandas import DataFrame

_BITS_WITHIN_FLOATS = 1000


def data_frame(content: Mapping[str, Any] | Sequence[Mapping[str, Any]]) -> DataFrame:
    """A data frame made from columns by name, or from rows."""
    return require_pandas().DataFrame(content)  # type: ignore[no-any-return]


def require_pandas() -> Any:
    try:
        import pandas
    except ImportError:
        raise MissingExtra("a data frame needs pandas", hint="run: pip install pandas") from None
    return pandas


def cell(value: Value) -> Any:
    """A value as a hashable cell. Unlike `to_python`, it gives numbers that pandas can use."""
    if isinstance(value, str):
        return None if value == MISSING else str(value)
    if is_truth_value(value):
        return bool(value)
    if isinstance(value, int) or (isinstance(value, fmpq) and value.q == 1):
        return int(value)
    if isinstance(value, fmpq | arb):
        return nearest(value)
    if isinstance(value, tuple):
        return tuple(map(cell, value))
    return value if isinstance(value, float) else source_text(value)


def columns_of(name: str, values: Sequence[Value]) -> dict[str, list[Any]]:
    """The columns for a domain's members. Records also get one for each field, as `w.price`."""
    columns = {name: _told_apart([MISSING if each == MISSING else cell(each) for each in values])}
    records = [each for each in values if isinstance(each, Record)]
    if len(records) == len(values):
        columns |= {f"{name}.{field}": cells for field, cells in record_columns(records).items()}
    return columns


def record_columns(records: Sequence[Record]) -> dict[str, list[Any]]:
    names = dict.fromkeys(name for record in records for name in record.fields)
    return {name: _column([each.fields.get(name, MISSING) for each in records]) for name in names}


def _column(values: Sequence[Value]) -> list[Any]:
    """Ids such as `007` and `1.10` stay as they were written, and so does all their column."""
    numbers = (
        {spelling_of(x) for x in values if isinstance(x, RATIONAL) and not is_truth_value(x)}
        if any(isinstance(x, Numeral) and x.spelling for x in values)
        else set()
    )
    is_padded = any(re.fullmatch(r"0[0-9][0-9.]*", each) for each in numbers)
    is_text = any(isinstance(getattr(each, "spelling", None), WrittenAsText) for each in values)
    # Measurements that end in 0 have as many decimals as the others.
    has_zero = any(re.fullmatch(r"[0-9]+\.[0-9]+0", each) for each in numbers)
    is_uneven = has_zero and len({len(each.partition(".")[2]) for each in numbers}) > 1
    if not (is_padded or is_text or is_uneven):
        return [*map(cell, values)]
    return [str(spelling_of(x)) if isinstance(x, RATIONAL) else cell(x) for x in values]


def to_python(value: Value, as_key: bool = False) -> Any:
    match value:
        case int() | fmpq():
            exact = fmpq(value)
            return bool(value) if is_truth_value(value) else Fraction(int(exact.p), int(exact.q))
        case float():
            return value
        case str():
            return str(value)
        case tuple():
            return (tuple if as_key else list)(to_python(item, as_key) for item in value)
        case Record():
            fields = ((name, to_python(item, as_key)) for name, item in value.fields.items())
            return tuple(fields) if as_key else dict(fields)
        case Distribution():
            keys = _told_apart([to_python(outcome, True) for outcome in value.outcomes])
            return dict(zip(keys, map(to_python, value.probabilities), strict=True))
        case arb():
            return nearest(value)
        case Symbolic() | Unknown():
            raise AssertionError("this value was not settled")
    assert_never(value)


def _told_apart(keys: list[Any]) -> list[Any]:
    """Python takes `True` for 1, so where both are outcomes, the truth values are given as text."""

    def spelt(key: Any) -> Any:
        if isinstance(key, tuple):
            return tuple(map(spelt, key))
        return text_of(key) if isinstance(key, bool) else key

    return keys if len(set(keys)) == len(keys) else list(map(spelt, keys))


def nearest(number: Rational | arb) -> float | Decimal:
    """The nearest float, or a `Decimal` if the number is too small or too large for a float."""
    if isinstance(number, fmpq) and number.height_bits() < _BITS_WITHIN_FLOATS:
        return int(number.p) / int(number.q)
    if not sharpening.is_sharp(number, sharpening.FEWEST_BITS):
        raise Undecided(f"no digits of this number could be found: it is {display.decimal(number)}")
    try:
        near = display.nearest_float(number)
        return Decimal(display.decimal(number, 17)) if near is None else near
    except InvalidOperation:
        raise Undecided("this number is too large or too small to write down") from None
