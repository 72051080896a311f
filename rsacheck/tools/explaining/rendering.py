"""A term written out with values in place, bracketed so that it still means the same."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from typing import NamedTuple, assert_never

from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.kinds import UNKNOWN, Numeral, Record, Spelled, Value, Word
from rsacheck.base.values.printing import source_text
from rsacheck.base.values.text_sets import TextSet, rough_count
from rsacheck.engines.evaluation.calls import whole_levels
from rsacheck.engines.evaluation.compiler import Compiler
from rsacheck.engines.evaluation.lookups import case_chooser
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.unlisted import may_be_unlisted
from rsacheck.language.functions import logic
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.model.scenes import qualified_name
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.expectations import first_distribution
from rsacheck.language.resolution.fits import is_criterion
from rsacheck.language.resolution.terms import OutcomeSlot, Owner, Term, Variable
from rsacheck.language.syntax import tree
from rsacheck.provers.evidence import display, sharpening

MOST_ITEMS = 8


class Rank(IntEnum):
    """How tightly an expression binds."""

    OR = auto()
    AND = auto()
    NOT = auto()
    COMPARISON = auto()
    SUM = auto()
    PRODUCT = auto()
    FRACTION = auto()  # which needs no brackets after `*`
    POWER = auto()
    ATOM = auto()


class Written(NamedTuple):
    text: str
    rank: Rank = Rank.ATOM

    def at(self, rank: Rank) -> str:
        return self.text if self.rank >= rank else f"({self.text})"


_NOT_REACHED = Written("…")


@dataclass(frozen=True)
class Surroundings:
    """The model and the values of the variables with which a term is evaluated."""

    model: Model
    bindings: Mapping[Variable, Value] = field(default_factory=dict)

    def value(self, term: Term) -> Value:
        compiled = Compiler(self.model.scene.program, tuple(self.bindings)).finish(term)
        return compiled.run(self.model, tuple(self.bindings.values()))

    def holds(self, term: Term) -> bool:
        return logic.decided(self.model.numbers, self.value(term))

    def cases(self, loops: tuple[terms.Loop, ...]) -> Iterator[Surroundings]:
        if not loops:
            yield self
            return
        loop = loops[0]
        for item in as_list(self.value(loop.items)):
            values = as_list(item) if len(loop.variables) > 1 else (item,)
            if len(values) != len(loop.variables):
                raise InputError("this item cannot be split")
            inner = replace(
                self, bindings={**self.bindings, **dict(zip(loop.variables, values, strict=True))}
            )
            if all(map(inner.holds, loop.conditions)):
                yield from inner.cases(loops[1:])


def _too_many_texts(fold: terms.BuiltInCall, context: Surroundings) -> int:
    """How many a fold runs over, if they are a set that is not listed. Otherwise 0."""
    [items, *_] = fold.arguments if fold.function.fold else [fold]
    items = items.loops[0].items if isinstance(items, terms.Comprehension) else items
    if items is fold or not may_be_unlisted(items):
        return 0
    code = context.model.scene.library.unlisted(items, tuple(context.bindings))
    found = code.run(context.model, tuple(context.bindings.values()))
    return found.start.count if isinstance(found, TextSet) and found.start.count > 1000 else 0


def qualified(model: Model, name: str) -> str:
    return qualified_name(model.key, name)


class Renderer:
    """Writes terms out, and tells `meet` of each call that it writes, so that it can be derived."""

    def __init__(self, meet: Callable[[Term, Surroundings], None]) -> None:
        self.meet = meet
        self.all_sharp = True

    def value(self, model: Model, value: Value) -> Written:
        if value is UNKNOWN:
            return Written("undecided")
        settled = sharpening.settled(model, value)
        self.all_sharp &= sharpening.is_sharp(settled)
        if isinstance(settled, tuple):
            items = [self.value(model, each).text for each in settled[:24]]
            return Written(f"[{_abridged(items, len(settled))}]")
        if isinstance(settled, Record):
            fields = (f"{name}={self.value(model, v).text}" for name, v in settled.fields.items())
            return Written(f"record({', '.join(fields)})")
        if isinstance(settled, Spelled):  # a language model sees how it is spelt
            return Written(source_text(" ".join(settled.spelling.split())))
        text = display.show(settled, 4).text
        return _number(text.partition(" (")[0]) if display.is_number(settled) else Written(text)

    def argument(self, model: Model, value: Value) -> str:
        """Writes an argument. A number keeps its spelling, since it may serve as a word."""
        spelling = (value.spelling or "").strip() if isinstance(value, Numeral | Word) else None
        return spelling or self.value(model, value).text

    def render(self, term: Term, context: Surroundings, numeric: bool) -> Written:
        """Writes a term with its variables filled in, and its calls too if `numeric`."""
        try:
            return self._render(term, context, numeric)
        except (InputError, Undecided):  # a part that the evaluation never reached
            return _NOT_REACHED

    def _evaluated(self, term: Term, context: Surroundings) -> Written:
        return self.value(context.model, context.value(term))

    def _render(self, term: Term, context: Surroundings, numeric: bool) -> Written:
        def part(child: Term, rank: Rank) -> str:
            return self.render(child, context, numeric).at(rank)

        match term:
            case terms.Literal(node=tree.Constant() as node) if not isinstance(term.value, str):
                return _number(node.text) if node.text else self._evaluated(term, context)
            case terms.Literal(node=tree.Constant() as node) if node.text.startswith(("'", '"')):
                return Written(node.text)
            case terms.Literal() | terms.Pi() | terms.Local() | terms.Parameter() | terms.Data():
                return self._evaluated(term, context)
            case terms.DomainRead() | terms.Field() | terms.Index() | terms.Invalid():
                return self._evaluated(term, context)
            case terms.Limit() | terms.Integral():
                return self._evaluated(term, context)
            case terms.FitSummary():
                self.meet(term, context)
                return self._evaluated(term, context)
            case terms.Sum() if is_criterion(term):
                self.meet(term, context)
                return self._evaluated(term, context)
            case terms.Levelled():
                levels = whole_levels(context.model.numbers, map(context.value, term.levels))
                return self._render(term.at(levels), context, numeric)
            case terms.Agreed():
                return self._render(term.readings[0], context, numeric)
            case terms.AgentName():
                return Written(self._name(term.scene, term.name, context))
            case terms.If():
                branch = term.then if context.holds(term.condition) else term.otherwise
                return self._render(branch, context, numeric)
            case terms.Cases():
                place = case_chooser(term)(context.model.engine, context.value(term.subject))
                case = term.otherwise if place is None else term.branches[place]
                return self._render(case, context, numeric) if case else _NOT_REACHED
            case terms.ListOf():
                return Written(f"[{', '.join(part(item, Rank.OR) for item in term.items)}]")
            case terms.Comprehension():
                cases = list(context.cases(term.loops))
                items = [
                    self.render(term.element, each, numeric).text for each in cases[:MOST_ITEMS]
                ]
                return Written(f"[{_abridged(items, len(cases))}]")
            case terms.At():
                settings = {name: context.value(each) for name, each in term.settings.items()}
                inner = replace(context, model=context.model.changed(settings))
                body = self._render(term.body, inner, numeric)
                changes = (f"{n}={self.value(context.model, v).text}" for n, v in settings.items())
                return body if numeric else Written(f"at({body.text}, {', '.join(changes)})")
            case terms.DefinitionCall() | terms.AgentRead() | terms.LanguageModelRead():
                return self._call(term, context, numeric)
            case terms.BuiltInCall() if term.function.weighs_outcomes:
                return self._expectation(term, context, numeric)
            case terms.BuiltInCall():
                return self._call(term, context, numeric)
            case terms.Sum():
                first, *rest = (part(each, Rank.PRODUCT) for each in term.operands)
                later = (f" {sign} {text}" for sign, text in zip(term.signs[1:], rest, strict=True))
                if not term.signs[0]:
                    first = part(term.operands[0], Rank.SUM)
                return Written(term.signs[0] + first + "".join(later), Rank.SUM)
            case terms.Product():
                return self._product(term, context, numeric)
            case terms.Power():
                return Written(
                    f"{part(term.base, Rank.ATOM)}^{part(term.exponent, Rank.ATOM)}", Rank.POWER
                )
            case terms.Not():
                return Written(f"not {part(term.operand, Rank.NOT)}", Rank.NOT)
            case terms.Logic():
                rank = Rank.OR if term.operator == "or" else Rank.AND
                operands = (part(each, Rank(rank + 1)) for each in term.operands)
                return Written(f" {term.operator} ".join(operands), rank)
            case terms.Comparison():
                first, *rest = (part(each, Rank.SUM) for each in term.operands)
                links = zip(term.links, rest, strict=True)
                return Written(
                    first + "".join(f" {k.operator} {t}" for k, t in links), Rank.COMPARISON
                )
        assert_never(term)

    def _product(self, term: terms.Product, context: Surroundings, numeric: bool) -> Written:
        first, *others = term.operands
        last = self.render(first, context, numeric)
        text = last.at(Rank.PRODUCT if term.operators[0] == "*" else Rank.POWER)
        stopped = False
        for operator, operand in zip(term.operators, others, strict=True):
            stopped = operator == "*" and (stopped or (numeric and last.text in ("0", "false")))
            last = _NOT_REACHED if stopped else self.render(operand, context, numeric)
            tight = isinstance(term.node, tree.Product) and " " not in term.node.text
            text += (operator if tight else f" {operator} ") + last.at(
                Rank.FRACTION if operator == "*" else Rank.POWER
            )
        return Written(text, Rank.PRODUCT)

    def _name(self, scene: Owner, name: str, context: Surroundings) -> str:
        return qualified(context.model.peers[scene], name)

    def _arguments(self, parts: Iterable[Term], context: Surroundings, numeric: bool) -> list[str]:
        return [
            self.argument(context.model, context.value(each))
            if isinstance(each, terms.Local | terms.Field | terms.Index)
            else self.render(each, context, numeric).text
            for each in parts
        ]

    def _expectation(
        self, term: terms.BuiltInCall, context: Surroundings, numeric: bool
    ) -> Written:
        """Writes an expectation as the sums that it stands for if `numeric`, or as its value."""
        if not numeric:
            self.render(first_distribution(term), context, False)  # for the steps that it needs
            return self._evaluated(term, context)
        sums = [self.render(each, context, True).text for each in term.arguments]
        return Written(" / ".join(sums), Rank.PRODUCT if sums[1:] else Rank.ATOM)

    def _call(
        self,
        term: terms.DefinitionCall | terms.AgentRead | terms.LanguageModelRead | terms.BuiltInCall,
        context: Surroundings,
        numeric: bool,
    ) -> Written:
        if isinstance(term, terms.BuiltInCall) and (count := _too_many_texts(term, context)):
            summary = Written(f"{term.function.name}({rough_count(count)} texts)")
            return self._evaluated(term, context) if numeric else summary
        self.meet(term, context)
        function = term.function if isinstance(term, terms.BuiltInCall) else None
        is_own = function is None or function.stands_for is not None
        is_constant = isinstance(term, terms.DefinitionCall) and not term.arguments
        of_text = function and (
            function.passes_text or (function.lists_members and function.of_scene)
        )
        has_keywords = isinstance(term, terms.BuiltInCall) and term.keywords
        if (is_own and numeric) or is_constant or of_text or has_keywords:
            if is_own:  # for the steps that its arguments need
                self._arguments(terms.children(term), context, True)
            return self._evaluated(term, context)
        shown = self._arguments(terms.children(term), context, numeric)
        match term:
            case terms.BuiltInCall():
                name = term.function.name
                name = self._name(term.scene, name, context) if term.function.of_scene else name
                return Written(f"{name}({', '.join(shown)})")
            case terms.DefinitionCall():
                before, after = shown, []
            case terms.LanguageModelRead():
                before, after = shown[:-1] or ["*"], shown[-1:]
            case terms.AgentRead():
                fixed = iter(shown)
                before = [
                    next(fixed) if how is OutcomeSlot.FIXED else how.value for how in term.pattern
                ]
                after = list(fixed)
            case _:
                assert_never(term)
        groups = " | ".join(", ".join(group) for group in (before, after) if group)
        return Written(f"{self._name(term.scene, term.name, context)}({groups})")


def _number(text: str) -> Written:
    is_sum = text.lstrip("≈").startswith(("-", "+")) or "±" in text
    return Written(text, Rank.SUM if is_sum else Rank.FRACTION if "/" in text else Rank.ATOM)


def _abridged(items: list[str], total: int) -> str:
    return ", ".join([*items, *([f"… {total - len(items)} more"] if total > len(items) else [])])
