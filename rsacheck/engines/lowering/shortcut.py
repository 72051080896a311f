"""Sends the plain evaluator's large work to the graph. Small work does not import NumPy."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import DECLINED
from rsacheck.base.values.domains import Unlisted
from rsacheck.base.values.kinds import Number, Value
from rsacheck.engines.evaluation.frames import Arguments
from rsacheck.engines.evaluation.model import Engine, Model
from rsacheck.engines.evaluation.setting import Setting
from rsacheck.engines.lowering.work import Work, is_quick_by_words
from rsacheck.language.model.scenes import Table
from rsacheck.language.resolution.terms import BuiltInCall, Term, Variable
from rsacheck.language.resolution.word_by_word import speaker_steps

if TYPE_CHECKING:
    from rsacheck.engines.graph.bounded import Bounded
    from rsacheck.engines.lowering.measured import MeasuredTables
    from rsacheck.engines.lowering.tables import Tables

# Below this many cells, importing NumPy takes longer than it saves, and rationals stay exact.
LEAST_WORK = 20_000
FEWEST_TOKENS = 2_000
_MOST_MODELS, _MOST_CELLS = 50, 1 << 25
_MOST_FOR_ALL_ROWS = 10_000_000

_Result = TypeVar("_Result")


def _is_one_path(model: Model, term: BuiltInCall) -> bool:
    """Whether it is the score of a standard speaker who needs no other utterance's."""
    if not (speaker_steps(term) and term.node.span().built_in and model.steps_total_one):
        return False
    return isinstance(model.domain("utterances"), Unlisted)


class ArrayShortcut:
    """Each method gives None where the plain evaluator is to do the work."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.used = engine, False
        self._work: dict[Setting, Work] = {}
        self._is_large: dict[tuple[Setting, object], bool] = {}

    @cached_property
    def _tables(self) -> Tables:
        from rsacheck.engines.lowering.tables import Tables

        return Tables(self.engine)

    @property
    def runner(self) -> Bounded | None:
        """What has computed its arrays, if there have been any."""
        return self._tables.runner if "_tables" in self.__dict__ else None

    @property
    def is_full(self) -> bool:
        """Whether what it keeps for later takes more room than it is worth."""
        if (runner := self.runner) is None:
            return False
        return len(self._work) > _MOST_MODELS or runner.cells_kept > _MOST_CELLS

    def work(self, model: Setting) -> Work:
        assert isinstance(model, Model)
        if model not in self._work:
            self._work[model] = Work(model)
        return self._work[model]

    def _attempt(self, compute: Callable[[Tables], _Result]) -> _Result | None:
        try:
            found = compute(self._tables)
        except DECLINED:
            return None
        self.used = True
        return found

    def row(
        self, model: Setting, name: str, kept: Sequence[bool] | None, givens: Arguments
    ) -> Mapping[Value, Number] | None:
        if is_quick_by_words(model, name):
            return None
        agent, work = (model.scene.program, model.scene.program.function(name)), self.work(model)
        if (model, name) not in self._is_large:
            self._is_large[model, name] = work.of_agent(agent, is_whole_row=True) >= LEAST_WORK
        if not self._is_large[model, name]:
            return None
        by_words = any(domain.name == "prefixes" for domain in work.model.agents[name].domains)
        all_rows = not by_words and work.of_table(agent) <= _MOST_FOR_ALL_ROWS
        return self._attempt(lambda tables: tables.row(work.model, name, kept, givens, all_rows))

    def takes(self, model: Setting, term: Term) -> bool:
        """Whether a function of a comprehension is worth computing at once."""
        if model.scene.display and term in model.scene.program.domain_terms:
            return False  # to ask for every trial would take longer than to list its members
        if (model, term) not in self._is_large:
            work = self.work(model)
            is_a_path = isinstance(term, BuiltInCall) and _is_one_path(work.model, term)
            is_long = is_a_path or 20 * work.loops(term) >= LEAST_WORK
            is_large = is_long and work.of_term(term) >= LEAST_WORK
            self._is_large[model, term] = is_large and not work.suits_paths(term)
        return self._is_large[model, term]

    def value(self, model: Setting, term: Term, bindings: Mapping[Variable, Value]) -> Value | None:
        return self._attempt(lambda tables: tables.value(self.work(model).model, term, bindings))

    def finds_weights_sound(self, model: Setting) -> bool:
        scene, spec = model.scene, model.scene.spec
        entries = [spec.lexicon[text] for text in scene.plain_entries]
        entries += [spec.prior] if spec.prior and scene.plain_prior else []
        formulas = sum(not isinstance(entry.content, Table) for entry in entries)
        worlds = model.domain("worlds").size if formulas else 0
        # With few worlds the graph would ask the plain evaluator for each entry anyway.
        if 5 * formulas * worlds < LEAST_WORK or not formulas or (LEAST_WORK and worlds <= 40):
            return False
        return self._passes(lambda tables: tables.check_weights(self.work(model).model))

    def finds_function_sound(
        self, model: Setting, name: str, lists: Sequence[Sequence[Value]]
    ) -> bool:
        work = self.work(model)
        cells = math.prod(map(len, lists)) * work.loops(model.scene.program.function(name).term)
        return 3 * cells >= LEAST_WORK and self._passes(
            lambda t: t.check_function(work.model, name, lists)
        )

    def _passes(self, check: Callable[[Tables], None]) -> bool:
        try:
            check(self._tables)
        except DECLINED:
            return False
        return True


class MeasuringShortcut(ArrayShortcut):
    """For an engine that reads a neural model. It takes only rows over thousands of outcomes."""

    _measured: MeasuredTables | None = None

    def row(
        self, model: Setting, name: str, kept: Sequence[bool] | None, givens: Arguments
    ) -> Mapping[Value, Number] | None:
        assert isinstance(model, Model)
        domain, *others = model.agents[name].outcome_domains
        if kept or others or domain.size < FEWEST_TOKENS or isinstance(domain, Unlisted):
            return None
        from rsacheck.engines.lowering.measured import MeasuredTables

        if self._measured is None or self._measured.is_full:
            self._measured = MeasuredTables(self.engine)
        try:
            return self._measured.row(model, name, givens)
        except DECLINED:
            return None

    def takes(self, model: Setting, term: Term) -> bool:
        return False

    def _passes(self, check: Callable[[Tables], None]) -> bool:
        return False
