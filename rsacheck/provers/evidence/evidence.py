"""A claim with its numbers in place, and the bindings at which an `all` fails."""

from __future__ import annotations

import re
from contextlib import suppress

from flint import arb, fmpq

from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.base.values.kinds import NUMBER, RATIONAL, Value
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.functions.logic import ORDERS
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Term
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.evidence import display, sharpening
from rsacheck.provers.evidence.viewpoint import Viewpoint
from rsacheck.provers.results import Shown

_MOST_CASES_SHOWN = 3
_MOST_CASES_COMPARED = 500
_BITS_OF_A_MARGIN = 10


def _is_literal(term: Term) -> bool:
    """Whether its own text is the best way to show its value."""
    if isinstance(term, terms.ListOf):
        return len(term.items) <= _MOST_CASES_SHOWN * 4 and all(map(_is_literal, term.items))
    return all(
        isinstance(part, terms.Literal | terms.Product | terms.Not)
        or (isinstance(part, terms.Sum) and len(part.operands) == 1)
        for part in terms.walk(term)
    )


def _hides_order(left: Value, right: Value) -> bool:
    """Whether one is a ball round 0 that holds the other, and so would not show which is larger."""
    return any(
        isinstance(ball, arb)
        and isinstance(other, (*RATIONAL, arb))
        and ball.contains(0)
        and ball.overlaps(arb(other))
        for ball, other in ((left, right), (right, left))
    )


def _in_all_cases(
    term: terms.BuiltInCall, loop: terms.Comprehension, deciding: bool, view: Viewpoint
) -> str | None:
    """Describes a long `all` or `any` that no case decides, without a visit to each case."""
    ones = terms.Comprehension(loop.node, loop.loops, terms.Literal(loop.node, 1))
    with suppress(InputError, Undecided):
        total = view.exact(terms.BuiltInCall(term.node, term.scene, BUILT_INS["sum"], (ones,), {}))
        is_long = isinstance(total, RATIONAL) and total > _MOST_CASES_COMPARED
        if is_long and bool(view.exact(term)) != deciding:
            return f"{'false' if deciding else 'true'} in all {total} cases"
    return None


class Evidence:
    def __init__(self) -> None:
        self.values: dict[str, Shown] = {}
        self.details: list[str] = []
        self.margin: float | None = None

    def of_claim(self, claim: Syntax, view: Viewpoint) -> str:
        return self._summarise(view.ladder.resolve(claim), view)

    def _summarise(self, term: Term, view: Viewpoint) -> str:
        try:
            return self._render(term, view)
        except (InputError, Undecided, LimitReached):  # the verdict stands without its numbers
            return term.node.text

    def _render(self, term: Term, view: Viewpoint) -> str:
        match term:
            case terms.Comparison():
                return self._comparison(term, view)
            case terms.Logic():
                parts = []
                for operand in term.operands:
                    text = self._summarise(operand, view)
                    parts.append(f"({text})" if isinstance(operand, terms.Logic) else text)
                return f" {term.operator} ".join(parts)
            case terms.Not():
                return f"not ({self._render(term.operand, view)})"
            case terms.At():
                settings = ", ".join(f"{n} = {each.node.text}" for n, each in term.settings.items())
                return f"{self._render(term.body, view.inside(term))} at {settings}"
            case terms.BuiltInCall(arguments=(terms.Comprehension() as loop,)) if (
                term.function.name in ("all", "any")
            ):
                deciding = term.function.name == "any"
                whole = _in_all_cases(term, loop, deciding, view)
                return whole or self._quantifier(loop, deciding, view)
        return self._note(term, view, view.value(term), 3)

    def _note(self, term: Term, view: Viewpoint, value: Value, digits: int) -> str:
        is_long = view.is_fitted and isinstance(value, fmpq) and value.q > 1
        shown = display.show(arb(value) if is_long else value, digits)  # type: ignore[arg-type]
        key = view.label.replace("{}", term.node.text, 1)
        key += f" [{where}]" if (where := view.where(term)) else ""
        if key != shown.text and not isinstance(term, terms.ListOf | terms.Local):
            self.values[key] = shown
        return shown.text

    def _comparison(self, term: terms.Comparison, view: Viewpoint) -> str:
        operators = [link.operator for link in term.links]
        if all(isinstance(each, terms.Comparison | terms.Logic) for each in term.operands):
            parts = (f"({self._summarise(each, view)})" for each in term.operands)
            if set(operators) == {"=="}:
                margin, text = self.margin, " = ".join(parts)
                self.margin = margin  # a side may be false, and the claim hold
                return text
        if "~=" in operators:
            printed = term.operands[operators.index("~=") + 1].node.text
            digits = len(re.sub("[^0-9]", "", printed.lower().partition("e")[0]).lstrip("0")) + 1
            bits = max(sharpening.USUAL_BITS, display.bits_for(digits))
            values = [view.value(operand, bits) for operand in term.operands]
        else:
            values = [view.value(operand) for operand in term.operands]
            if set(operators) <= ORDERS.keys() and any(map(_hides_order, values, values[1:])):
                values = [view.value(operand, thorough=True) for operand in term.operands]
            digits = display.digits_to_tell_apart(values)
        texts = []
        for operand, value in zip(term.operands, values, strict=True):
            if _is_literal(operand):
                texts.append(operand.node.text)
            else:
                texts.append(self._note(operand, view, value, max(digits, 3)))
                self._note_calls_within(operand, view)
        for place, operator in enumerate(operators):
            if operator in ORDERS:
                order = slice(None, None, 1 if ">" in operator else -1)
                sides = term.operands[place : place + 2][order], values[place : place + 2][order]
                self._note_margin(terms.Sum(term.node, sides[0], ("", "-")), sides[1], view)
        signs = [f" {'=' if operator == '==' else operator} " for operator in operators]
        return "".join(text + sign for text, sign in zip(texts, [*signs, ""], strict=True))

    def _note_margin(self, difference: Term, sides: list[Value], view: Viewpoint) -> None:
        if not all(display.is_number(side) and not isinstance(side, float) for side in sides):
            return
        gap = sharpening.difference(*sides)
        if not sharpening.is_sharp(gap, _BITS_OF_A_MARGIN):
            with suppress(Undecided):
                where = view.ladder, difference, view.settings, view.bindings
                gap = sharpening.evaluate(*where, bits=_BITS_OF_A_MARGIN, fewest_bits=0)
        margin = display.nearest_float(gap) if isinstance(gap, NUMBER) else None
        if margin is not None:
            self.margin = margin if self.margin is None else min(self.margin, margin)

    def _note_calls_within(self, term: Term, view: Viewpoint) -> None:
        """The probabilities inside a side such as `abs(S1(…) - 0.5)`."""
        if isinstance(
            term,
            terms.If
            | terms.At
            | terms.Comprehension
            | terms.Agreed
            | terms.Limit
            | terms.FitSummary,
        ):
            return
        for child in terms.children(term):
            is_own = isinstance(child, terms.AgentRead | terms.LanguageModelRead | terms.At)
            if is_own or (isinstance(child, terms.DefinitionCall) and child.arguments):
                with suppress(InputError, Undecided):  # the claim may have stopped before it
                    if not view.is_too_long(child):
                        self._note(child, view, view.value(child), 3)
            else:
                self._note_calls_within(child, view)

    def _closest(self, loop: terms.Comprehension, view: Viewpoint) -> str:
        """The case in which an inequality comes nearest to failing, for its margin."""
        links = loop.element.links if isinstance(loop.element, terms.Comparison) else ()
        margins = []
        for case in view.cases(loop) if any(link.operator in ORDERS for link in links) else ():
            trial = Evidence()
            trial._summarise(loop.element, case)
            if trial.margin is not None:
                margins.append((trial.margin, case))
        if not margins:
            return ""
        case = min(margins, key=lambda pair: pair[0])[1]
        return f", most narrowly at {case.where()}: {self._summarise(loop.element, case)}"

    def _quantifier(self, loop: terms.Comprehension, deciding: bool, view: Viewpoint) -> str:
        """Describes an `any` by a case that is true, or an `all` by the cases that are false."""
        total, witnesses = 0, []
        for case in view.cases(loop):
            total += 1
            try:
                if bool(case.exact(loop.element)) == deciding:
                    witnesses.append(case)
            except (InputError, Undecided):
                if not witnesses:
                    raise
                break
        if not witnesses:
            closest = "" if deciding or total > _MOST_CASES_COMPARED else self._closest(loop, view)
            return f"{'false' if deciding else 'true'} in all {total} cases{closest}"
        lines = [
            f"{'holds' if deciding else 'fails'} at {case.where()}: "
            + self._summarise(loop.element, case)
            for case in witnesses[: 1 if deciding else _MOST_CASES_SHOWN]
        ]
        if not deciding:
            self.details += lines[1:]
            if len(witnesses) > len(lines):
                self.details.append(f"and at {len(witnesses) - len(lines)} more")
        return lines[0]
