"""How programs and people write numbers and missing values."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

ALWAYS_MISSING = frozenset({"", "NA"})
# Among words, these are words.
MISSING_AMONG_NUMBERS = ALWAYS_MISSING | {"N/A", "n/a", "#N/A", "NaN", "nan", "<NA>"}
# These are missing only if the table's entry says so. `none` is too common a word to be here.
MAYBE_MISSING = frozenset(
    {"null", "NULL", "Null", "None", "undefined", "missing", "na", "NAN", "NaT", "[]"}
    | {".", "-", "--", "–", "—", "?", "#NULL!"}
)
NO_VALUE = MISSING_AMONG_NUMBERS | MAYBE_MISSING
UNCALCULATED = "#FORMULA!"
FAILED_FORMULAS = frozenset(
    {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#SPILL!", "#CALC!", UNCALCULATED}
)
TRUTH_VALUES = frozenset({"true", "false"})
# As programs write them, Excel in its user's language. Beside other words they stay text.
TRUTH_WORDS = frozenset(
    {"TRUE", "FALSE", "True", "False", "WAHR", "FALSCH", "VRAI", "FAUX", "VERDADERO", "VERDADEIRO"}
    | {"VERO", "FALSO", "WAAR", "ONWAAR", "SANT", "FALSKT", "PRAWDA", "FAŁSZ", "ИСТИНА", "ЛОЖЬ"}
)
# In this field quantifiers stand among numerals. The others are cells with an error of their own.
NEVER_LABELS = frozenset({"no", "none", "some", "few", "many", "most", "all", "both", "several"})
NEVER_LABELS |= {"inf", "-inf", "infinity", "-infinity", *map(str.lower, FAILED_FORMULAS)}

_EXPONENT = "(?:[eE][-+−]?[0-9]+)?"
PLAIN = re.compile(rf"[-+−]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+){_EXPONENT}")
# `1,200` is 1.2 or 1200.
GROUPED = re.compile(r"[-+−]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_FRACTION = re.compile("[-+]?[0-9]+/[0-9]+")
_DIGITS = r"(?:\d{1,3}(?:[.,'’\s]\d{2,3})*[.,'’\s]\d{3}|\d+)(?:[.,．]\d+)?|[.,]\d+"
_FORMATTED = re.compile(rf"[-+−–(']?[$€£¥]?\s?[-−]?(?:{_DIGITS})\s?[-%$€£¥)]?")


def is_formatted(text: str) -> bool:
    """Whether it is a number with a currency, a percent sign, thousands separators or the like."""
    return len(text) < 50 and bool(_FORMATTED.fullmatch(text)) and not PLAIN.fullmatch(text)


@lru_cache(maxsize=4096)
def is_number(text: str) -> bool:
    """Whether the text is a number in any style: plain, a fraction or formatted."""
    return bool(PLAIN.fullmatch(text) or _FRACTION.fullmatch(text)) or is_formatted(text)


def roughly(text: str) -> float | None:
    """A plain number or percentage as a float, or None. It serves only to choose a refusal."""
    text = text.removesuffix("%")
    return float(text.replace(",", ".").replace("−", "-")) if PLAIN.fullmatch(text) else None


def decimal_places(text: str) -> int:
    digits, _, exponent = text.removesuffix("%").lower().replace("−", "-").partition("e")
    places = len(digits.replace(",", ".").partition(".")[2]) - int(exponent[:6] or 0)
    return max(-300, min(places, 300))


def is_measure(text: str) -> bool:
    """Whether it is a number or a truth value, which is seldom the name of a column."""
    return is_number(text) or text.lower() in TRUTH_VALUES


def are_measures(texts: Iterable[str]) -> bool:
    """Whether most of the texts that have a value are numbers or truth values."""
    found = [is_measure(text) for text in texts if text not in NO_VALUE]
    return 2 * sum(found) > len(found)


def heads_numbers(name: str, cells: Iterable[str]) -> bool:
    is_word = name not in NO_VALUE and not is_measure(name) and name.lower() not in ("inf", "-inf")
    return is_word and are_measures(islice(cells, 12))
