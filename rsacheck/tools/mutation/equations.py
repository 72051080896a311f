"""Changes to an expression: a number, an operator, a factor, a term or an item of a list."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import assert_never, cast

from flint import fmpq

from rsacheck.base.values.kinds import RATIONAL, Value, is_truth_value
from rsacheck.base.values.printing import abridged, brief
from rsacheck.language.model.scenes import LEVEL
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.program import Program
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.source import Scalar
from rsacheck.language.syntax.tree import Syntax
from rsacheck.language.syntax.yaml_nodes import YamlList
from rsacheck.tools.mutation import layout, nudges
from rsacheck.tools.mutation.edits import Change

Nudge = Callable[[Value, str], list[str]]

_OTHER_OPERATOR = {
    **{"+": "-", "-": "+", "*": "+", "/": "*", "%": "/"},
    **{"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="},
    **{"in": "not in", "not in": "in", "and": "or", "or": "and"},
}
_OTHER_FUNCTION = {"all": "any", "any": "all", "min": "max", "max": "min"}
_LONGEST_QUOTE = 60
_CONTEXT = 26


def swappable_calls(program: Program) -> dict[Syntax, str]:
    """The calls that mean a built-in function with an opposite, and that opposite."""
    calls = (term for term in program.written_terms() if isinstance(term, terms.BuiltInCall))
    return {
        call.node: _OTHER_FUNCTION[call.function.name]
        for call in calls
        if call.function.name in _OTHER_FUNCTION
    }


def _quote(text: str) -> str:
    return abridged(" ".join(text.split()), _LONGEST_QUOTE)


def _number(node: Syntax) -> Value | None:
    """A written number. Inside an expression, a fraction is parsed as a division."""
    if isinstance(node, tree.Constant):
        is_number = isinstance(node.value, RATIONAL) and not is_truth_value(node.value)
        return node.value if is_number else None
    if isinstance(node, tree.Product) and node.operators == ("/",):
        top, bottom = map(_number, node.operands)
        if type(top) is int and type(bottom) is int and bottom:
            return fmpq(top, bottom)
    return None


@dataclass(frozen=True)
class Rewriter:
    """Lists the changes to an expression. `subject` says in words whose expression it is."""

    subject: str
    swaps: Mapping[Syntax, str]

    def changes(self, written: Syntax, nudge: Nudge = nudges.scaled) -> Iterator[Change]:
        yield from self._changes(written, nudge, None)

    def _changes(self, written: Syntax, nudge: Nudge, parent: Syntax | None) -> Iterator[Change]:
        value = written.value if isinstance(written, tree.Constant) else _number(written)
        if value is not None:
            for new in nudge(value, written.text):
                yield self._spliced(parent or written, written.start, written.end, new, written)
            return
        if isinstance(written, tree.Cases):
            keys = [*(brief(key.value) for key in written.keys), "else"]
            for key, branch in zip(keys, written.children(), strict=False):
                yield from replace(self, subject=f"{self.subject}, case {key}").changes(branch)
            return
        if not isinstance(written, tree.Loop):
            yield from self._own_changes(cast(tree.Expression, written))
        for level in written.levels if isinstance(written, tree.Named) else ():
            if not LEVEL.fullmatch(f"{{{level.text.replace(' ', '')}}}"):  # a template's own step
                yield from self._changes(level, nudges.stepped, written)
        counts = isinstance(written, tree.Comparison | tree.Index | tree.Call)
        for child in written.children():
            yield from self._changes(child, nudges.stepped if counts else nudges.scaled, written)

    def _own_changes(self, node: tree.Expression) -> Iterator[Change]:
        match node:
            case tree.Product():
                yield from self._dropped(node, "factor", "1")
                yield from self._operators(node)
            case tree.Sum():
                yield from self._dropped(node, "term", "0")
                yield from self._operators(node)
            case tree.Power():
                exponent = node.operands[1]
                if _number(exponent) is None:
                    yield self._spliced(node, exponent.start, exponent.end, "1")
            case tree.Comparison() | tree.Logic():
                yield from self._operators(node)
            case tree.Unary():
                sign = re.match(r"(?:-|not)\s*", _text(node)[node.start :])
                if sign:
                    yield self._spliced(node, node.start, node.start + sign.end(), "")
            case tree.Call():
                if node in self.swaps and node.text.startswith(node.name):
                    end = node.start + len(node.name)
                    yield self._spliced(node, node.start, end, self.swaps[node])
            case tree.ListOf():
                yield from self._items(node)
            case tree.Constant() | tree.Name() | tree.Open() | tree.Attribute() | tree.Index():
                return
            case tree.Conditional() | tree.Comprehension() | tree.Cases():
                return
            case _:
                assert_never(node)

    def _spliced(
        self, context: Syntax, start: int, end: int, new: str, part: Syntax | None = None
    ) -> Change:
        """A change, described with the text around it to show which `1` or `+` is meant."""
        origin = (part or context).origin
        if not isinstance(origin, Scalar):
            return None, ""
        first, last = (context.start, context.end) if context.origin is origin else (start, end)
        left, right = origin.text[first:start], origin.text[end:last]
        if len(left) > _CONTEXT:
            left = "…" + re.sub(r"^\w+", "", left[-_CONTEXT:]).lstrip(" ,|)")
        if len(right) > _CONTEXT:
            right = re.sub(r"\w+$", "", right[:_CONTEXT]).rstrip(" ,|") + "…"
        old, changed = (
            " ".join((left + middle + right).split())
            for middle in (abridged(origin.text[start:end], _LONGEST_QUOTE), new)
        )
        return layout.within(origin, start, end, new), f"{self.subject}: {old} → {changed}"

    def _dropped(self, node: tree.Chain, what: str, neutral: str) -> Iterator[Change]:
        for operand in node.operands:
            if _number(operand) is None and isinstance(operand.origin, Scalar):
                splice = layout.within(operand.origin, operand.start, operand.end, neutral)
                yield splice, f"{self.subject}: without the {what} {_quote(operand.text)}"

    def _operators(self, node: tree.Chain) -> Iterator[Change]:
        for operator, (left, right) in zip(node.operators, pairwise(node.operands), strict=True):
            found = re.compile(r"[^\s()]+(?:\s+in)?").search(_text(node), left.end, right.start)
            if found and operator in _OTHER_OPERATOR:
                yield self._spliced(node, *found.span(), _OTHER_OPERATOR[operator])

    def _items(self, node: tree.ListOf) -> Iterator[Change]:
        """Changes that each drop one item. A list of numbers holds weights, so it keeps all."""
        if all(_number(item) is not None for item in node.items):
            return
        for place, item in enumerate(node.items):
            inner = item.origin
            text = inner.as_written().text if isinstance(inner, YamlList) else item.text
            words = f"{self.subject}: without the item {_quote(text)}"
            if isinstance(node.origin, YamlList):
                yield layout.without_item(node.origin, node.origin.items[place]), words
            elif isinstance(node.origin, Scalar):
                start, end = item.start, item.end
                if place + 1 < len(node.items):
                    end = node.items[place + 1].start
                elif place:
                    start = node.items[place - 1].end
                yield layout.within(node.origin, start, end, ""), words


def _text(node: Syntax) -> str:
    return node.origin.text if isinstance(node.origin, Scalar) else ""
