"""A suite's predictions. A formula is only ever parsed, never run as Python."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import TypeAlias

from lark import Lark, Token, Tree, UnexpectedInput

from rsacheck.base.errors import InputError
from rsacheck.base.values.printing import abridged
from rsacheck.limits import NESTING

_REGION = r"\(\s*([0-9]{1,9}|\*)\s*;\s*%([^%]+)%\s*\)"
_GRAMMAR = rf"""
?logic: comparison (CONNECTIVE comparison)*
?comparison: sum (COMPARE sum)?
?sum: atom (SIGN atom)*
?atom: REGION -> region | SIGN? NUMBER -> number | "(" logic ")" | "[" logic "]"
REGION.2: /{_REGION}/
NUMBER: /(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?/
CONNECTIVE: /[&|]/
COMPARE: /[<>=]/
SIGN: /[+-]/
%ignore /\s+/
"""
_HINT = "a formula looks like [(2;%a%) > (2;%b%)] & [(*;%a%) - (*;%b%) < 1]"


@dataclass(frozen=True)
class RegionBits:
    number: int | None  # None for all of them
    condition: str

    def __str__(self) -> str:
        return f"({'*' if self.number is None else self.number};%{self.condition}%)"


@dataclass(frozen=True)
class FormulaChain:
    """Operands of equal rank, with an operator between each two."""

    operands: tuple[Formula, ...]
    operators: tuple[str, ...]


Formula: TypeAlias = float | RegionBits | FormulaChain
Reader: TypeAlias = Callable[[RegionBits], tuple[float, float]]  # a region's bits, and their margin


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="logic", parser="lalr")


def parse_formula(text: str) -> Formula:
    depth = 0
    for bracket in re.findall(r"[][()]", re.sub(_REGION, "", text)):
        depth += 1 if bracket in "[(" else -1
        if depth > NESTING:
            raise InputError(f"this formula's nesting is past the limit of {NESTING} levels")
    try:
        formula = _build(_parser().parse(text))
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", "") == "$END"
        rest = abridged(text[error.pos_in_stream :], 40)
        problem = "ends too soon" if ended else f'cannot be read from "{rest}"'
        raise InputError(f"this formula {problem}", hint=_HINT) from None
    if not _is_truth(formula):
        raise InputError("a prediction must be true or false, but this is a number", hint=_HINT)
    return formula


def _build(tree: Tree[Token]) -> Formula:
    tokens = tuple(str(child) for child in tree.children if isinstance(child, Token))
    if tree.data == "number":
        if not math.isfinite(number := float("".join(tokens))):
            raise InputError(f"the number {abridged(tokens[-1], 40)} is too large")
        return number
    if tree.data == "region":
        place, condition = re.findall(_REGION, tokens[0])[0]
        return RegionBits(None if place == "*" else int(place), condition)
    operands = tuple(_build(child) for child in tree.children if isinstance(child, Tree))
    joins_truths = tree.data == "logic"
    if any(_is_truth(operand) != joins_truths for operand in operands):
        kind = "comparisons" if joins_truths else "numbers"
        raise InputError(f"in a formula, {tokens[0]} stands between {kind}", hint=_HINT)
    return FormulaChain(operands, tokens)


def _is_truth(formula: Formula) -> bool:
    return isinstance(formula, FormulaChain) and formula.operators[0] not in "+-"


def regions_in(formula: Formula) -> Iterator[RegionBits]:
    if isinstance(formula, RegionBits):
        yield formula
    elif isinstance(formula, FormulaChain):
        for operand in formula.operands:
            yield from regions_in(operand)


def decide(formula: Formula, read: Reader) -> tuple[bool, bool]:
    """Whether the formula holds as measured, and whether that stands throughout the margins."""
    assert isinstance(formula, FormulaChain)
    if formula.operators[0] in "<>=":
        (left, left_margin), (right, right_margin) = (_amount(x, read) for x in formula.operands)
        gap = left - right if formula.operators[0] == ">" else right - left
        gap = round(gap, 9)  # or the order of a sum would break an exact model's tie
        if formula.operators[0] == "=":
            gap = 1e-3 + 1e-5 * abs(right) - abs(gap)
        holds = gap >= 0 if formula.operators[0] == "=" else gap > 0
        margin = left_margin + right_margin
        return holds, not margin or abs(gap) > margin
    holds, clear = decide(formula.operands[0], read)
    for operator, operand in zip(formula.operators, formula.operands[1:], strict=True):
        both = (holds, clear), decide(operand, read)
        decisive = operator == "|"
        holds = (any if decisive else all)(truth for truth, _ in both)
        clear = (decisive, True) in both or all(sure for _, sure in both)
    return holds, clear


def _amount(formula: Formula, read: Reader) -> tuple[float, float]:
    if not isinstance(formula, FormulaChain):
        return read(formula) if isinstance(formula, RegionBits) else (formula, 0)
    total = margin = 0.0
    for operator, operand in zip(("+", *formula.operators), formula.operands, strict=True):
        bits, more = _amount(operand, read)
        total, margin = total + bits if operator == "+" else total - bits, margin + more
    return total, margin
