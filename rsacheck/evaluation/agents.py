"""An agent in one model: its score, normalised a row at a time."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Final, TypeAlias

from rsacheck.errors import InputError, Undecided
from rsacheck.evaluation.domains import Domain
from rsacheck.evaluation.memo import Arguments, Memo
from rsacheck.evaluation.shortcuts.narrowing import narrowed
from rsacheck.limits import check_length, clock
from rsacheck.model.dependencies import reach
from rsacheck.model.scenes import Definition
from rsacheck.numbers.arithmetic import NEGATIVE, ZERO, Arithmetic
from rsacheck.values import RATIONAL, Distribution, Numeral, Value, brief, tokens

if TYPE_CHECKING:
    from rsacheck.evaluation.model import Model
    from rsacheck.numbers.arrays import Array

# Outcome (a tuple, if joint) to probability. Exact zeros are left out, so an empty row is `{}`.
Row: TypeAlias = dict[Value, Value]

# What an outcome's place in a call holds: a value, `_` or `*`.
FIXED: Final = "fixed"
SUMMED: Final = "_"
OPEN: Final = "*"

# Below this many cells, importing NumPy takes longer than it saves, and rationals stay exact.
SMALLEST_TABLE = 8_000


_KEY_TYPES = frozenset({str, int, Numeral})


def normalised(numbers: Arithmetic, scores: Row) -> Row:
    total = numbers.add(scores.values())
    if numbers.sign(total, "whether a row is empty") == ZERO:
        return {}
    divide = numbers.divide
    return {outcome: divide(score, total) for outcome, score in scores.items()}


class Agent:
    def __init__(self, model: Model, name: str, definition: Definition) -> None:
        self.model, self.name, self.definition = model, name, definition
        self.score = model.scene.program.function(name)
        self.rows = Memo(model.engine.stack, self._row, self.describe, definition.body.height)
        self.marginals: dict[tuple[Arguments, tuple[str, ...]], Row] = {}
        if definition.standard and name.endswith("_word"):
            self._refuse_utterance_costs()
        count = definition.outcome_count
        self.domains = [model.domain_of(node) for node in definition.domains]
        self.outcome_domains, self.given_domains = self.domains[:count], self.domains[count:]
        narrowable = count == 1 and self.domains[0].name in ("worlds", "utterances")
        self._support = (
            model.scene.program.support(name, 0, self.domains[0].name) if narrowable else None
        )
        self._is_worth_a_table = self._decide_on_table()
        self._tables = Memo(
            model.engine.stack, self._table, lambda _: name, 4 * definition.body.height
        )

    def _refuse_utterance_costs(self) -> None:
        scene = self.model.scene
        for text, node in scene.listed_costs.items():
            if len(tokens(text)) > 1 and "cost" not in scene.spec.definitions:
                raise InputError(
                    f"{self.name} goes word by word, so it would ignore the cost of {brief(text)}",
                    node,
                    "give the cost to its words instead",
                )

    def describe(self, givens: Arguments, outcomes: Iterable[str] | None = None) -> str:
        shown = ", ".join(outcomes or ["*"] * self.definition.outcome_count)
        return f"{self.name}({shown}{' | ' if givens else ''}{', '.join(map(brief, givens))})"

    def row(self, givens: Arguments) -> Row:
        try:
            row: Row | None = self.rows.values.get(givens)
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
        """Of an agent with one outcome."""
        try:
            row = self.rows.values.get(givens)
            if row and (value := row.get(outcome)) is not None:
                return value
            if row and type(outcome) in _KEY_TYPES and self.domains[0].has(outcome):
                return 0
        except (TypeError, ValueError):
            pass
        [outcome] = self.members(self.outcome_domains, (outcome,))
        return self.row(givens).get(outcome, 0)

    def read(self, pattern: tuple[str, ...], fixed: Arguments, givens: Arguments) -> Value:
        """A probability or, if the pattern leaves outcomes open, a distribution."""
        places = list(zip(pattern, self.outcome_domains, strict=True))
        fixed = self.members([domain for kind, domain in places if kind == FIXED], fixed)
        table = self._marginal(pattern, self.members(self.given_domains, givens))
        if OPEN not in pattern:
            return table.get(fixed, 0)
        choices, values = [], iter(fixed)
        for kind, domain in places:
            if kind != SUMMED:
                choices.append(domain.members if kind == OPEN else (next(values),))
        row = {key: table[key] for key in itertools.product(*choices) if key in table}
        if fixed and table:
            row = normalised(self.model.numbers, row)
            if not row:
                shown = iter(map(brief, fixed))
                outcomes = [next(shown) if kind == FIXED else kind for kind in pattern]
                self.model.engine.stack.read_empty(self.describe(givens, outcomes))
        opened = [domain.members for kind, domain in places if kind == OPEN]
        outcomes_open = opened[0] if len(opened) == 1 else tuple(itertools.product(*opened))
        probabilities = tuple(row.get(key, 0) for key in itertools.product(*choices))
        return Distribution(outcomes_open, probabilities)

    def _marginal(self, pattern: tuple[str, ...], givens: Arguments) -> Row:
        row = self.row(givens)
        kept = tuple(SUMMED if kind == SUMMED else FIXED for kind in pattern)
        if (givens, kept) not in self.marginals:
            groups: dict[Arguments, list[Value]] = {}
            keep = [kind != SUMMED for kind in pattern]
            for outcome, value in row.items():
                key = tuple(itertools.compress(outcome if len(keep) > 1 else (outcome,), keep))
                groups.setdefault(key, []).append(value)
            add = self.model.numbers.add
            self.marginals[givens, kept] = {key: add(group) for key, group in groups.items()}
        return self.marginals[givens, kept]

    def _row(self, givens: Arguments) -> Row:
        stack = self.model.engine.stack
        try:
            if self._is_worth_a_table and (table := self.table()) is not None:
                from rsacheck.evaluation.shortcuts.tables import row_of

                return row_of(self, table, givens)
            return normalised(self.model.numbers, self.scores(givens))
        finally:
            stack.empty_row = None  # a score reads an empty row as zeros

    def _decide_on_table(self) -> bool:
        """A row of a large agent that reads another needs most of that one's rows, too."""
        model = self.model
        if not model.engine.may_use_tables or model.scene.spec.neural:
            return False
        if any(domain.name == "prefixes" for domain in self.domains):
            return False
        if math.prod(len(domain.members) for domain in self.domains) < SMALLEST_TABLE:
            return False
        read = reach(model.scene.spec, [self.definition.body], self.definition.variables)
        return any(definition.outcome_count for definition in read.definitions)

    def table(self) -> Array | None:
        return self._tables.get(())[0]  # type: ignore[no-any-return]

    def _table(self, arguments: Arguments) -> tuple[Array | None]:
        from rsacheck.evaluation.shortcuts.tables import table_of

        table = table_of(self)
        if table is not None:
            self.model.engine.used_tables = True
            self.model.engine.stack.size += table.cells.size // 16
        return (table,)

    def _candidates(self, givens: Arguments) -> Iterable[Value]:
        """The outcomes, less any whose score is known to be 0."""
        support = self._support
        if support is None:
            return self.outcomes()
        domain, frame = self.domains[0], support.frame(self.model, (None, *givens))
        return narrowed(support.code, frame, domain.members, domain)

    def outcomes(self) -> Iterable[Value]:
        members = [domain.members for domain in self.outcome_domains]
        check_length(math.prod(map(len, members)), f"a row of {self.name}")
        return members[0] if len(members) == 1 else itertools.product(*members)

    def scores(self, givens: Arguments) -> Row:
        count = self.definition.outcome_count
        slot: int | slice = 1 if count == 1 else slice(1, count + 1)
        frame = self.score.frame(self.model, (*[None] * count, *givens))
        code, tick = self.score.code, clock.check
        scores = {}
        for outcome in self._candidates(givens):
            tick()
            frame[slot] = outcome
            try:
                score = code(frame)
                if isinstance(score, RATIONAL) and not score:
                    continue
                if self._may_be_positive(score):
                    scores[outcome] = score
            except InputError as error:
                shown = map(brief, outcome if count > 1 else (outcome,))
                error.within = error.within or self.describe(givens, shown)
                raise error.at(self.definition.body) from None
        return scores

    def _may_be_positive(self, score: Value) -> bool:
        signs = self.model.numbers.signs(score, NEGATIVE)
        if signs == NEGATIVE:
            hint = "a score is a weight: for a utility, write exp(alpha * utility)"
            raise InputError(f"this score is negative: {brief(score)}", hint=hint)
        if signs & NEGATIVE:
            raise Undecided("could not tell whether a score is negative")
        if type(score) is float:
            raise InputError("this score is infinite")
        return signs != ZERO
