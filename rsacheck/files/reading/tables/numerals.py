"""Reading decimals quickly: a table may have a million, and Flint is slow to hash one."""

from __future__ import annotations

import re
import sys

from rsacheck.base.values.kinds import Numeral, Rational
from rsacheck.base.values.texts import read_number
from rsacheck.limits import limits

_SHORT = re.compile(r"(-?[0-9]{1,20})(?:\.([0-9]{1,25}))?")
# Python hashes a fraction as its numerator times this inverse of its denominator.
_SCALES = [(10**places, pow(10, -places, sys.hash_info.modulus)) for places in range(26)]


def read_numeral(text: str) -> Rational | None:
    """Reads a number as `read_number` does, but faster for a short decimal."""
    match = _SHORT.fullmatch(text)
    if match is None or len(text) > limits.digits:
        return read_number(text)
    whole, places = match.groups("")
    digits = int(whole + places)
    if not places and str(digits) == text:
        return digits
    scale, inverse = _SCALES[len(places)]
    result = Numeral(digits, scale)
    result.cached_hash, result.spelling = hash(digits * inverse), text
    return result
