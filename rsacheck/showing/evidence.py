"""A claim with its numbers in place, and the bindings at which an `all` fails."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from flint import arb

from rsacheck.errors import InputError, LimitReached, Undecided
from rsacheck.evaluation.functions.registry import BUILT_INS
from rsacheck.evaluation.logic import ORDERS
from rsacheck.model.scenes import Settings
from rsacheck.numbers.precision import precision
from rsacheck.proving.ladder import Ladder
from rsacheck.results import Shown
from rsacheck.showing import display
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node
from rsacheck.values import Value, brief, is_exact

_MOST_CASES_SHOWN = 3
_MOST_CASES_COMPARED = 500


@dataclass(frozen=True)
class Viewpoint:
    """Where an expression is evaluated: a parameter setting, and values for its variables."""

    ladder: Ladder
    settings: Settings
    bindings: Mapping[str, Value] = field(default_factory=dict)
    label: str = "{}"  # how to write an expression so that it names this viewpoint

    def value(self, node: Node) -> Value:
        return display.evaluate(self.ladder, node, self.settings, self.bindings)

    def exact(self, node: Node) -> Value:
        value = self.value(node)
        if not is_exact(value):
            raise Undecided("an inexact value cannot be carried over")
        return value

    def inside(self, at: tree.Call) -> Viewpoint:
        changes = {name: self.exact(node) for name, node in at.keywords.items()}
        label = self.label.replace("{}", f"at({{}}, {assignments(changes, '=')})", 1)
        return replace(self, settings={**self.settings, **changes}, label=label)

    def cases(self, comprehension: tree.Comprehension) -> Iterator[Viewpoint]:
        """One viewpoint for each item of a comprehension."""
        variables = list(dict.fromkeys(v for loop in comprehension.loops for v in loop.variables))
        variables = [variable for variable in variables if variable != "_"]
        names = tuple(tree.placed(tree.Name(v), comprehension) for v in variables)
        listing = tree.Comprehension(
            tree.placed(tree.ListOf(names), comprehension), comprehension.loops
        )
        for values in self.exact(tree.placed(listing, comprehension)):
            yield replace(
                self, bindings={**self.bindings, **dict(zip(variables, values, strict=True))}
            )


def assignments(values: Mapping[str, Value], sign: str = " = ") -> str:
    return ", ".join(f"{name}{sign}{brief(value)}" for name, value in values.items())


def is_literal(node: Node) -> bool:
    return all(
        isinstance(part, tree.Constant | tree.Unary | tree.Product) for part in tree.walk(node)
    )


class Evidence:
    def __init__(self) -> None:
        self.values: dict[str, Shown] = {}
        self.details: list[str] = []
        self.margin: float | None = None

    def summarise(self, claim: Node, view: Viewpoint) -> str:
        try:
            return self._render(claim, view)
        except (InputError, Undecided, LimitReached):  # the verdict stands without its numbers
            return claim.text

    def _render(self, node: Node, view: Viewpoint) -> str:
        match node:
            case tree.Comparison():
                return self._comparison(node, view)
            case tree.Logic():
                parts = []
                for operand in node.operands:
                    text = self.summarise(operand, view)
                    parts.append(f"({text})" if isinstance(operand, tree.Logic) else text)
                return f" {node.operators[0]} ".join(parts)
            case tree.Unary(operator="not"):
                return f"not ({self._render(node.operand, view)})"
            case tree.Call(name="at") if node.keywords:
                settings = ", ".join(
                    f"{name} = {value.text}" for name, value in node.keywords.items()
                )
                return f"{self._render(node.arguments[0], view.inside(node))} at {settings}"
            case tree.Call(name="all" | "any", arguments=(tree.Comprehension() as loop,)):
                return self._quantifier(loop, node.name == "any", view)
        return self._note(node, view, view.value(node), 3)

    def _note(self, node: Node, view: Viewpoint, value: Value, digits: int) -> str:
        shown = display.show(value, digits)
        key = view.label.replace("{}", node.text, 1)
        used = {
            name: value for name, value in view.bindings.items() if name in tree.free_names(node)
        }
        key += f" [{assignments(used)}]" if used else ""
        if key != shown.text and not isinstance(node, tree.ListOf) and node.text not in used:
            self.values[key] = shown
        return shown.text

    def _comparison(self, node: tree.Comparison, view: Viewpoint) -> str:
        values = [view.value(operand) for operand in node.operands]
        digits = display.digits_to_tell_apart(values)
        if "~=" in node.operators:
            printed = node.operands[node.operators.index("~=") + 1].text
            digits = len(re.sub("[^0-9]", "", printed.lower().partition("e")[0]).lstrip("0")) + 1
        texts = []
        for operand, value in zip(node.operands, values, strict=True):
            if is_literal(operand):
                texts.append(operand.text)
            else:
                texts.append(self._note(operand, view, value, max(digits, 3)))
                self._note_calls_within(operand, view)
        for operator, left, right in zip(node.operators, values, values[1:], strict=False):
            if operator in ORDERS and all(
                display.show(x).approx is not None for x in (left, right)
            ):
                with precision(256):
                    gap = float(arb(left) - arb(right)) * (1 if ">" in operator else -1)
                self.margin = gap if self.margin is None else min(self.margin, gap)
        signs = [f" {'=' if operator == '==' else operator} " for operator in node.operators]
        return "".join(text + sign for text, sign in zip(texts, [*signs, ""], strict=True))

    def _note_calls_within(self, node: Node, view: Viewpoint) -> None:
        """The probabilities inside a side such as `abs(S1(…) - 0.5)`."""
        if isinstance(node, tree.Conditional) or getattr(node, "name", None) == "at":
            return
        for child in node.children():
            if isinstance(child, tree.Comprehension) or is_literal(child):
                continue
            if isinstance(child, tree.Call) and child.name not in BUILT_INS:
                with suppress(InputError, Undecided):  # the claim may have stopped before it
                    self._note(child, view, view.value(child), 3)
            elif not isinstance(child, tree.Name | tree.Open):
                self._note_calls_within(child, view)

    def _closest(self, loop: tree.Comprehension, view: Viewpoint) -> str:
        """The case in which an inequality comes nearest to failing, for its margin."""
        signs = loop.element.operators if isinstance(loop.element, tree.Comparison) else ()
        margins = []
        for case in view.cases(loop) if set(signs) & set(ORDERS) else ():
            trial = Evidence()
            trial.summarise(loop.element, case)
            if trial.margin is not None:
                margins.append((trial.margin, case))
        if not margins:
            return ""
        case = min(margins, key=lambda pair: pair[0])[1]
        return (
            f", most narrowly at {assignments(case.bindings)}: {self.summarise(loop.element, case)}"
        )

    def _quantifier(self, loop: tree.Comprehension, deciding: bool, view: Viewpoint) -> str:
        """`any` is decided by a case that is true, and `all` by one that is false."""
        total, witnesses = 0, []
        for case in view.cases(loop):
            total += 1
            try:
                if case.value(loop.element) == deciding:
                    witnesses.append(case)
            except (InputError, Undecided):
                if not witnesses:
                    raise
                break
        if not witnesses:
            closest = "" if deciding or total > _MOST_CASES_COMPARED else self._closest(loop, view)
            return f"{'false' if deciding else 'true'} in all {total} cases{closest}"
        lines = [
            f"{'holds' if deciding else 'fails'} at {assignments(case.bindings)}: "
            + self.summarise(loop.element, case)
            for case in witnesses[: 1 if deciding else _MOST_CASES_SHOWN]
        ]
        if not deciding:
            self.details += lines[1:]
            if len(witnesses) > len(lines):
                self.details.append(f"and at {len(witnesses) - len(lines)} more")
        return lines[0]
