"""What a finding ranges over: `for_all` and `exists`."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from flint import fmpq

from rsacheck.base.errors import InputError
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.texts import read_number
from rsacheck.files.reading import shapes
from rsacheck.language.model.findings import Range
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.parser import parse_with_hint
from rsacheck.language.syntax.source import Scalar, standalone
from rsacheck.language.syntax.yaml_nodes import YamlList, YamlNode

_RANGE_HINT = 'write "alpha > 0" or "0 <= noise < 1/2"; for several parameters, a list of ranges'


def read_quantifier(
    node: YamlNode, key: str, parameters: Collection[str], given: Collection[str]
) -> tuple[Range, ...]:
    items = node.items if isinstance(node, YamlList) else [node]
    if not items:
        raise InputError(f"{key} has no range", node, _RANGE_HINT)
    texts = [shapes.scalar(item, "a range") for item in items]
    return read_ranges(texts, [each for each in parameters if each not in given])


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
