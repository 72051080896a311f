"""The names in a column's values, told from its texts, so that it need not be read until used."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from rsacheck.base.values.kinds import MISSING, STOP
from rsacheck.base.values.structures import words_within
from rsacheck.files.reading.tables import spellings
from rsacheck.files.reading.tables.options import TableOptions
from rsacheck.limits import limits

_LONGEST_NUMBER = 50
# Lines that are not a short decimal.
_OTHER = re.compile(r"^(?!-?[0-9]{1,20}(?:\.[0-9]{1,25})?$).+", re.MULTILINE)
# Lines whose point is no thousands separator, given that they are numbers.
_CERTAIN_POINT = re.compile(
    r"^-?(?![1-9][0-9]{0,2}\.[0-9]{3}$)[0-9]{1,20}\.[0-9]{1,25}$", re.MULTILINE
)
_POINT = re.compile(r"^-?[0-9]+\.[0-9]+$", re.MULTILINE)
# Words that may be a number in some other spelling than that of a short whole number.
_RESPELT = re.compile(
    r"(?<!\S)(?!(?:0|[1-9][0-9]{0,19})(?!\S))"
    r"[-+−]?[.,]?[0-9][0-9.,]*(?:[eE][-+−]?[0-9]+)?(?:/[-+.0-9eE]+)?(?!\S)"
)
_TRUTH = re.compile(r"(?<!\S)(?:true|false)(?!\S)", re.IGNORECASE)
_DEPEND_ON_THE_COLUMN = spellings.MISSING_AMONG_NUMBERS - spellings.ALWAYS_MISSING


def foreseen_names(texts: Sequence[str], options: TableOptions) -> set[str] | None:
    """None unless each text is a short decimal beyond doubt, or words that stay as they are."""
    distinct = set(texts)
    absent = distinct & (spellings.ALWAYS_MISSING | options.missing)
    distinct -= absent
    lines = "\n".join(distinct)
    if lines.count("\n") > max(0, len(distinct) - 1) or limits.digits < _LONGEST_NUMBER:
        return None
    if not absent and any(map(spellings.PLAIN.fullmatch, options.missing)):
        return None  # a code such as -99 may be there as -99.0
    has_point = "." in lines and _POINT.search(lines)
    if has_point and (options.decimal_mark == "," or not _CERTAIN_POINT.search(lines)):
        return None
    others: list[str] = _OTHER.findall(lines)
    prose = " ".join(others)
    words = set(prose.split())
    if STOP in words or not distinct.isdisjoint(_DEPEND_ON_THE_COLUMN):
        return None
    if (
        _RESPELT.search(prose)
        or _TRUTH.search(prose)
        or not unicodedata.is_normalized("NFC", prose)
    ):
        return None
    if "  " in prose or not prose.isprintable() or any(map(str.isdigit, others)):
        return None
    return words | words_within(others) | ({MISSING} if absent else set())
