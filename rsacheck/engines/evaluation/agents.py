"""An agent in one model: its score, normalised a row at a time."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from rsacheck.arithmetic.interface import NEGATIVE, ZERO, Arithmetic
from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, Undecided, Undefined
from rsacheck.base.running.clock import clock
from rsacheck.base.values.automata import State
from rsacheck.base.values.domains import Domain, Prefixes
from rsacheck.base.values.kinds import RATIONAL, STOP, Distribution, Number, Value
from rsacheck.base.values.printing import brief, text_of
from rsacheck.base.values.texts import tokens
from rsacheck.engines.evaluation.frames import Arguments
from rsacheck.engines.evaluation.memo import Memo
from rsacheck.engines.evaluation.paths import ByPaths, takes_paths
from rsacheck.engines.evaluation.shortcuts.narrowing import narrowed
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.resolution.terms import OutcomeSlot
from rsacheck.language.resolution.word_by_word import is_whole_speaker, is_word_speaker, row_name
from rsacheck.limits import check_length

# Outcome (a tuple, if joint) to probability. Exact zeros are left out, so an empty row is `{}`.
Row: TypeAlias = dict[Value, Number]


FEWEST_UNNORMALISED = 500


def normalised(numbers: Arithmetic, scores: Row) -> Row:
    total = numbers.add(scores.values())
    if numbers.sign(total, "whether a row is empty") == ZERO:
        return {}
    divide = numbers.divide
    return {outcome: divide(score, total) for outcome, score in scores.items()}


class Agent:
    def __init__(self, model: ByPaths, name: str) -> None:
        self.model, self.name = model, name
        self.function = model.scene.program.function(name)
        self.definition = definition = self.function.definition
        self.score = model.scene.library.function(name)
        stack, height = model.engine.stack, definition.body.height
        self.rows = Memo(stack, self._row, self.describe, height)
        self.marginals: dict[tuple[Arguments, tuple[bool, ...]], Mapping[Value, Number]] = {}
        if definition.standard and name.endswith("_word"):
            self._refuse_utterance_costs()
        count = definition.outcome_count
        self.domains = [model.domain(term) for term in self.function.domains]
        self.outcome_domains, self.given_domains = self.domains[:count], self.domains[count:]
        narrowable = count == 1 and self.domains[0].name in ("worlds", "utterances")
        program = model.scene.program
        is_by_words = any(isinstance(each, Prefixes) for each in self.domains)
        self.row_name = row_name(program, name) if is_by_words and takes_paths(model) else name
        self._support = (
            model.scene.library.support(self.row_name, 0, self.domains[0].name)
            if narrowable
            else None
        )
        # To Python `false` is the token 0, so such an argument must not be looked up as it is.
        self.has_tokens = model.scene.spec.neural and any(e.has_tokens for e in self.domains)
        self.is_word_speaker = is_word_speaker(program, name)
        # With fewer utterances its row is normalised all the same, so that ties with its sum show.
        self.may_skip_its_row = (
            is_whole_speaker(program, name) and self.domains[0].size >= FEWEST_UNNORMALISED
        )

    def _refuse_utterance_costs(self) -> None:
        scene = self.model.scene
        for text, node in scene.listed_costs.items():
            if len(tokens(text)) > 1:
                raise InputError(
                    f"{self.name} goes word by word, so it would ignore the cost of {brief(text)}",
                    node,
                    "give the cost to its words instead",
                )

    def describe(self, givens: Arguments, outcomes: Iterable[str] | None = None) -> str:
        shown = ", ".join(outcomes or ["*"] * self.definition.outcome_count)
        return f"{self.name}({shown}{' | ' if givens else ''}{', '.join(map(brief, givens))})"

    def row(self, givens: Arguments) -> Mapping[Value, Number]:
        try:
            row = None if self.has_tokens else self.rows.values.get(givens)
        except (TypeError, ValueError):
            row = None
        if row is None:
            givens = self.members(self.given_domains, givens)
            row = self.rows.get(givens)
        if not row:
            self.model.engine.stack.read_empty(self.describe(givens))
        return row

    def members(self, domains: Iterable[Domain], values: Arguments) -> Arguments:
        try:
            return tuple(map(self.model.member, domains, values))
        except InputError as error:
            error.hint = error.hint or f"the agent is {self.definition.head.text}"
            raise

    def probability(self, outcome: Value, givens: Arguments) -> Value:
        """The probability of an outcome, for an agent that has one outcome variable."""
        if self.may_skip_its_row and self.model.steps_total_one:
            return self.score.run(self.model, self.members(self.domains, (outcome, *givens)))
        try:
            row = None if self.has_tokens else self.rows.values.get(givens)
            if row and (value := row.get(outcome)) is not None:
                return value
            if row and self.domains[0].lists(outcome):
                return 0
        except (TypeError, ValueError):
            pass
        [outcome] = self.members(self.outcome_domains, (outcome,))
        return self.row(givens).get(outcome, 0)

    def read(self, pattern: tuple[OutcomeSlot, ...], fixed: Arguments, givens: Arguments) -> Value:
        """A probability or, if the pattern leaves outcomes open, a distribution."""
        places = list(zip(pattern, self.outcome_domains, strict=True))
        fixed = self.members(
            [domain for kind, domain in places if kind is OutcomeSlot.FIXED], fixed
        )
        table = self._marginal(pattern, self.members(self.given_domains, givens))
        if OutcomeSlot.OPEN not in pattern:
            return table.get(fixed, 0)
        choices, values = [], iter(fixed)
        for kind, domain in places:
            if kind is not OutcomeSlot.SUMMED:
                choices.append(domain.members if kind is OutcomeSlot.OPEN else (next(values),))
        keys = [*itertools.product(*choices)]
        row: Row = {key: p for key in keys if (p := table.get(key)) is not None}
        if fixed and table:
            row = normalised(self.model.numbers, row)
            if not row:
                shown = iter(map(brief, fixed))
                outcomes = [
                    next(shown) if kind is OutcomeSlot.FIXED else kind.value for kind in pattern
                ]
                self.model.engine.stack.read_empty(self.describe(givens, outcomes))
        opened = [domain.members for kind, domain in places if kind is OutcomeSlot.OPEN]
        outcomes_open = opened[0] if len(opened) == 1 else tuple(itertools.product(*opened))
        probabilities = tuple(row.get(key, 0) for key in keys)
        return Distribution(outcomes_open, probabilities)

    def _marginal(
        self, pattern: tuple[OutcomeSlot, ...], givens: Arguments
    ) -> Mapping[Value, Number]:
        kept = tuple(kind is not OutcomeSlot.SUMMED for kind in pattern)
        table = self.marginals.get((givens, kept))
        if table is None and (arrays := self.model.engine.arrays):
            table = arrays.row(self.model, self.name, kept, givens)
        if table is None:
            groups: dict[Value, list[Number]] = {}
            for outcome, value in self.row(givens).items():
                key = tuple(itertools.compress(self.parts(outcome), kept))
                groups.setdefault(key, []).append(value)
            table = {key: self.model.numbers.add(group) for key, group in groups.items()}
        self.marginals[givens, kept] = table
        if not table:
            self.model.engine.stack.read_empty(self.describe(givens))
        return table

    def parts(self, outcome: Value) -> Arguments:
        return as_list(outcome) if self.definition.outcome_count > 1 else (outcome,)

    def _row(self, givens: Arguments) -> Mapping[Value, Number]:
        engine = self.model.engine
        try:
            row = engine.arrays.row(self.model, self.name, None, givens) if engine.arrays else None
            if row is None and self._walks_the_tree:
                row = normalised(self.model.numbers, self._along_the_tree(*givens))
            elif row is None:
                row = normalised(self.model.numbers, self.scores(givens, self.row_name))
            return row
        finally:
            engine.stack.empty_row = None  # a score reads an empty row as zeros

    @cached_property
    def _walks_the_tree(self) -> bool:
        if not (
            is_whole_speaker(self.model.scene.program, self.name) and self.model.steps_total_one
        ):
            return False
        return self.domains[0].is_plain_text and bool(self.domains[0].members)

    def _along_the_tree(self, world: Value) -> Row:
        """A standard speaker's scores, with the product over a shared beginning taken once."""
        by_words: Any = self.model.agents[self.name.replace("_inc", "_word")]  # type: ignore[attr-defined]
        multiply, found = self.model.numbers.multiply, dict[Value, Number]()
        pending: list[tuple[str, State, Number]] = [("", self.domains[0].start, 1)]
        while pending:
            prefix, state, chance = pending.pop()
            # The speaker who got so far takes a step with no rival for certain.
            is_forced = prefix and len(state.moves) == 1
            row = dict.fromkeys(state.moves, 1) if is_forced else by_words.row((prefix, world))
            for word, share in row.items():
                if word == STOP:
                    found[prefix] = multiply(chance, share)
                else:
                    longer = f"{prefix} {text_of(word)}".lstrip()
                    pending.append((longer, state.moves[word], multiply(chance, share)))
        return {
            text: found[text] for text in sorted(found, key=self.domains[0].positions.__getitem__)
        }

    def _candidates(self, givens: Arguments) -> Iterable[Value]:
        """The outcomes, less any whose score is known to be 0."""
        if self.is_word_speaker and self.model.paths and self.model.steps_total_one:
            return self.model.paths.next_words(*givens)
        support = self._support
        if support is None:
            return self.outcomes()
        domain, frame = self.domains[0], [self.model, None, *givens, *support.padding]
        return narrowed(support.find, frame, domain.members, domain)

    def outcomes(self) -> Iterable[Value]:
        members = [domain.members for domain in self.outcome_domains]
        check_length(math.prod(map(len, members)), f"a row of {self.name}")
        return members[0] if len(members) == 1 else itertools.product(*members)

    def scores(self, givens: Arguments, name: str | None = None) -> Row:
        """The scores as they are written, or those of the twin with this name."""
        compiled = self.model.scene.library.function(name or self.name)
        count = self.definition.outcome_count
        slot: int | slice = 1 if count == 1 else slice(1, count + 1)
        frame = compiled.frame(self.model, (*[None] * count, *givens))
        code, tick = compiled.code, clock.check
        scores: Row = {}
        for outcome in self._candidates(givens):
            tick()
            frame[slot] = outcome  # type: ignore[index]
            try:
                score = code(frame)
                if isinstance(score, RATIONAL) and not score:
                    continue
                if self._may_be_positive(score):
                    scores[outcome] = score  # type: ignore[assignment]
            except InputError as error:
                shown = map(brief, self.parts(outcome))
                error.within = error.within or self.describe(givens, shown)
                raise error.at(self.definition.body) from None
        return scores

    def _may_be_positive(self, score: Value) -> bool:
        signs = self.model.numbers.signs(score, NEGATIVE)
        if signs == NEGATIVE:
            hint = "a score is a weight: for a utility, write exp(alpha * utility)"
            raise Undefined(f"this score is negative: {brief(score)}", hint=hint)
        if signs & NEGATIVE:
            raise Undecided("could not tell whether a score is negative")
        if type(score) is float:
            raise Undefined("this score is infinite")
        return signs != ZERO
