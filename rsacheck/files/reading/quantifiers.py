"""What a finding ranges over: `for_all` and `exists`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from flint import fmpq

from rsacheck.base.errors import InputError
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.texts import read_number
from rsacheck.files.reading import shapes
from rsacheck.language.model.findings import Choice, Range
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.parser import parse_with_hint
from rsacheck.language.syntax.source import Scalar, standalone
from rsacheck.language.syntax.tree import Syntax
from rsacheck.language.syntax.yaml_nodes import YamlList, YamlNode

_LIST_HINT = 'within a list in brackets, quote it: "n in range(1, inf)"'
_RANGE_HINT = 'write "alpha > 0" or "0 <= noise < 1/2"; for several parameters, a list of ranges'


class Ranges(NamedTuple):
    reals: tuple[Range, ...]
    choices: tuple[Choice, ...]
    prior: Syntax | None


def read_quantifier(
    node: YamlNode, key: str, parameters: Collection[str], given: Collection[str]
) -> Ranges:
    items = node.items if isinstance(node, YamlList) else [node]
    if not items:
        raise InputError(f"{key} has no range", node, _RANGE_HINT)
    texts, choices, prior = [], list[Choice](), None
    for text in (shapes.scalar(item, "a range") for item in items):
        written = parse_with_hint(text, _LIST_HINT if " in " in text.text else _RANGE_HINT)
        if (member := shapes.membership(written)) is None:
            texts.append(text)
        elif member[0] == "prior" or "distributions" in getattr(member[1], "name", ""):
            if prior or written.text.replace(" ", "") != "priorindistributions(worlds)":
                raise InputError(
                    "only the prior ranges over distributions, once",
                    written,
                    "write prior in distributions(worlds)",
                )
            prior = written
        else:
            choices.append(_choice(*member, written))
    names = [each.parameter for each in choices]
    reals = read_ranges(texts, [each for each in parameters if each not in (*given, *names)])
    for place, each in enumerate(choices):
        if each.parameter in (*names[:place], *(real.parameter for real in reals)):
            raise InputError(
                f"{each.parameter} has two ranges", each.written, "put one under assume"
            )
    choices.sort(key=lambda each: each.is_endless)
    if len(choices) > 1 and choices[-2].is_endless:
        raise InputError(
            "only one range of whole numbers can be endless", choices[-1].written, "give it an end"
        )
    return Ranges(reals, tuple(choices), prior)


def _choice(name: str, items: Syntax, written: Syntax) -> Choice:
    match items:
        case tree.Call(name="range", arguments=[first, tree.Name(name="inf"), *rest]):
            if rest or items.keywords:
                raise InputError(
                    "an endless range takes every whole number", items, "narrow it under assume"
                )
            return Choice(name, first, written, is_endless=True)
    return Choice(name, items, written)


def read_ranges(texts: Sequence[Scalar], free: Collection[str] | None = None) -> tuple[Range, ...]:
    """Reads ranges. An end may be an expression only if `free`, the unset parameters, is given."""
    ranges: dict[str, Range] = {}
    for text in texts:
        written = parse_with_hint(text, _RANGE_HINT)
        each = read_range(written, None if free is None else {*free} - {*ranges}, ranges)
        if each.parameter in ranges:
            hint = f'write one, as in "0 < {each.parameter} <= 1", or put the other under assume'
            raise InputError(f"{each.parameter} has two ranges", text, hint)
        ranges[each.parameter] = each
    return tuple(ranges.values())


def read_range(
    node: tree.Syntax, free: Collection[str] | None = None, earlier: Collection[str] = ()
) -> Range:
    if not isinstance(node, tree.Comparison):
        raise InputError("this is not a range", node, _RANGE_HINT)
    operands, operators = list(node.operands), list(node.operators)
    if set(operators) <= {">", ">="}:
        operands.reverse()
        operators = [operator.replace(">", "<") for operator in reversed(operators)]
    may_range = node.operands[1:2] if len(operands) == 3 else node.operands
    names = [each for each in may_range if isinstance(each, tree.Name)]
    if not set(operators) <= {"<", "<="} or len(operands) > 3 or not names:
        raise InputError("a range has one parameter between its ends", node, _RANGE_HINT)
    name = min(names, key=lambda each: (each.text not in (free or ()), each.text in earlier))
    place = operands.index(name)
    ends = (operands[0] if place else None), (operands[-1] if place < len(operators) else None)
    low, high = numbers = [_number(end) if end else None for end in ends]
    formulas = tuple(end for end, x in zip(ends, numbers, strict=True) if end and x is None)
    for each in formulas:
        _check_formula(each, name.text, free)
    closed = low is not None and operators[0] == "<=", high is not None and operators[-1] == "<="
    if low is not None and high is not None and (low > high or (low == high and not all(closed))):
        raise InputError("this range is empty", node, _RANGE_HINT)
    return Range(name.text, Interval(low, high, *closed), node, formulas)


def _number(end: tree.Syntax) -> fmpq | None:
    try:
        number = read_number(end.text.replace(" ", ""))
    except InputError as error:
        raise error.at(end) from None
    return None if number is None else fmpq(number)


def _check_formula(end: tree.Syntax, parameter: str, free: Collection[str] | None) -> None:
    if free is None:
        raise InputError("the end of this range must be a number, such as 0.5, 1/3 or 1e-3", end)
    for part in tree.walk(end):
        if isinstance(part, tree.Name) and part.text in free:
            if part.text == parameter:
                raise InputError(f"{parameter} is in its own end", part, "put this under assume")
            hint = f"list a range of {part.text} first, or set it under with"
            raise InputError(f"{part.text} has no range before that of {parameter}", part, hint)


def whole_line(parameter: str, source_name: str) -> Range:
    written = tree.placed(tree.Name(parameter), standalone(parameter, source_name))
    return Range(parameter, Interval(None, None), written)
