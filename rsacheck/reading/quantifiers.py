"""What a finding ranges over: `for_all` and `for_scenes`."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq

from rsacheck.errors import InputError
from rsacheck.intervals import Interval
from rsacheck.model.findings import Range
from rsacheck.reading import shapes
from rsacheck.syntax import tree
from rsacheck.syntax.parser import parse
from rsacheck.syntax.source import Scalar
from rsacheck.syntax.yaml_nodes import YamlList, YamlNode
from rsacheck.values import read_number

_RANGE_HINT = 'write "alpha > 0" or "0 <= noise < 1/2"; for several parameters, a list of ranges'


def read_for_all(node: YamlNode) -> tuple[Range, ...]:
    items = node.items if isinstance(node, YamlList) else [node]
    if not items:
        raise InputError("for_all has no range", node, _RANGE_HINT)
    return read_ranges([shapes.scalar(item, "a range") for item in items])


def read_ranges(texts: Sequence[Scalar]) -> tuple[Range, ...]:
    ranges: dict[str, Range] = {}
    for text in texts:
        try:
            each = read_range(parse(text))
        except InputError as error:
            error.hint = _RANGE_HINT
            raise
        if each.parameter in ranges:
            hint = f'write one, as in "0 < {each.parameter} <= 1"'
            raise InputError(f"{each.parameter} has two ranges", text, hint)
        ranges[each.parameter] = each
    return tuple(ranges.values())


def read_range(node: tree.Node) -> Range:
    if not isinstance(node, tree.Comparison):
        raise InputError("this is not a range", node, _RANGE_HINT)
    operands, operators = list(node.operands), list(node.operators)
    if set(operators) <= {">", ">="}:
        operands.reverse()
        operators = [operator.replace(">", "<") for operator in reversed(operators)]
    places = [place for place, operand in enumerate(operands) if isinstance(operand, tree.Name)]
    one_between = len(places) == 1 and places[0] <= 1 and len(operands) - places[0] <= 2
    if not set(operators) <= {"<", "<="} or not one_between:
        raise InputError("a range has one parameter between numbers", node, _RANGE_HINT)
    [place] = places
    low = _end(operands[0]) if place else None
    high = _end(operands[-1]) if place < len(operators) else None
    closed = low is not None and operators[0] == "<=", high is not None and operators[-1] == "<="
    if low is not None and high is not None and (low > high or (low == high and not all(closed))):
        raise InputError("this range is empty", node)
    return Range(operands[place].text, Interval(low, high, *closed), node)


def _end(node: tree.Node) -> fmpq:
    try:
        number = read_number(node.text.replace(" ", ""))
    except InputError as error:
        raise error.at(node) from None
    if number is None:
        raise InputError("the end of a range must be a number, such as 0.5, 1/3 or 1e-3", node)
    return fmpq(number)
