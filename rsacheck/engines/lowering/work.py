"""How many cells the plain evaluator would compute. This guess only chooses the quicker way.

It rests on the term and its scene alone, so the choice never depends on what ran before.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.domains import Unlisted
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.paths import takes_paths
from rsacheck.engines.evaluation.setting import Setting
from rsacheck.engines.evaluation.trials import trials_of
from rsacheck.engines.lowering import facts
from rsacheck.language.functions.distributions import WEIGHTED
from rsacheck.language.model.scenes import Table
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.terms import Function, Term
from rsacheck.language.resolution.word_by_word import (
    has_meaning_by_words,
    is_standard,
    is_whole_speaker,
)

_USUAL_LENGTH = 3
_DEEPEST_CALL = 12
_CELLS_FOR_AN_AGENT = 150  # building its graph takes as long as this many
_CELLS_FOR_A_TRIAL = 400
_SPARSE = 1 / 150
_SAMPLE = 100
_FEW_PATHS = 4_000  # utterances times worlds


class _Load(NamedTuple):
    cells: float
    by_words: bool = False  # some agent under it has a prefix


class Work:
    def __init__(self, model: Model, completions: int = 1) -> None:
        """On average a prefix has few completions, though one prefix may have them all."""
        self.model, self.completions = model, completions
        self._loops: dict[Term, float] = {}
        self._loads: dict[Function, _Load] = {}

    def loops(self, term: Term, depth: int = 0) -> float:
        """About how many cells one evaluation takes, leaving out the insides of agents."""
        if term not in self._loops:
            extra = sum(self.loops(child, depth) - 1 for child in terms.children(term))
            if isinstance(term, terms.Comprehension):
                once = self.loops(term.loops[0].items, depth) - 1
                length = math.prod(self._length(loop.items) for loop in term.loops)
                extra = once + (extra - once + 1) * length
            elif terms.is_whole_row(term):
                extra += self._length(term) - 1
            elif isinstance(term, terms.At) and any(
                scene.spec.trial in term.settings for scene in self.model.engine.scenes.values()
            ):
                extra += _CELLS_FOR_A_TRIAL
            elif isinstance(term, terms.DefinitionCall) and depth < _DEEPEST_CALL:
                with suppress(InputError):
                    extra += self.loops(term.scene.function(term.name).term, depth + 1) - 1
            self._loops[term] = min(1 + extra, 1e30)
        return self._loops[term]

    def _peer(self, scene: terms.Owner) -> Model:
        """Another scene's model, left unchecked since a check may be what is asking."""
        engine = self.model.engine
        return engine.unchecked_model(engine.key_of(scene), self.model.overrides)

    def _length(self, items: Term) -> int:
        with suppress(InputError, Undecided):
            if isinstance(items, terms.DomainRead):
                return _size(self._peer(items.scene), items)
            if isinstance(items, terms.AgentRead):
                pairs = zip(items.pattern, items.scene.function(items.name).domains, strict=False)
                opened = (domain for slot, domain in pairs if slot is terms.OutcomeSlot.OPEN)
                return math.prod(_size(self._peer(items.scene), each) for each in opened)
            if isinstance(items, terms.BuiltInCall) and items.function is WEIGHTED:
                return self._length(items.arguments[0])
            if isinstance(items, terms.Data):
                return len(items.scene.spec.data[items.name].value)  # type: ignore[arg-type]
            if terms.arguments_of(items, "completions"):
                return self.completions
            if isinstance(items, terms.ListOf):
                return len(items.items)
            if isinstance(items, terms.Comprehension):
                return math.prod(self._length(loop.items) for loop in items.loops)
            is_light = self.loops(items) == 1 and not facts.free_variables(items)
            if is_light and not facts.reads(items).agents:
                return self._evaluated_length(items)
        return _USUAL_LENGTH

    def _evaluated_length(self, items: Term) -> int:
        from rsacheck.engines.evaluation.compiler import Compiler

        stack = self.model.engine.stack
        before = stack.empty_row
        try:
            found = Compiler(self.model.scene.program, ()).finish(items).run(self.model, ())
        finally:
            stack.empty_row = before
        return len(found) if isinstance(found, tuple) else _USUAL_LENGTH

    def of_term(self, term: Term) -> float:
        return self.loops(term) + max(map(self.of_agent, _agents_in(term)), default=0)

    def of_agent(self, agent: tuple[terms.Owner, Function], is_whole_row: bool = False) -> float:
        """About how many cells one row of an agent takes, with all the rows under it."""
        scene, function = agent
        below = [self._load(each) for each in _agents_in(function.term)]
        own = self._own(scene, function, function.definition.outcome_count)
        by_words = own.by_words or any(each.by_words for each in below)
        if by_words and self._is_sparse:  # the plain evaluator visits only what is true
            return 0
        if (
            by_words
            and not (is_whole_row and is_whole_speaker(scene, function.name))
            and (cells := self._along_one_path(scene, function))
        ):
            return cells
        return own.cells + max((each.cells for each in below), default=0)

    def _along_one_path(self, scene: terms.Owner, function: Function) -> int:
        """The cells under one long utterance, if the agent needs no other. Otherwise 0."""
        model = self._peer(scene)
        with suppress(InputError, Undecided):
            utterances = model.domain("utterances")
            name, is_unlisted = function.name, isinstance(utterances, Unlisted)
            is_usual = name.endswith(("_word", "_inc")) and is_standard(scene, name)
            if is_unlisted and is_usual and has_meaning_by_words(scene):
                length = max(map(len, utterances.sample(10))) + 1
                return 2 * length * len(utterances.words) * model.domain("worlds").size
        return 0

    def suits_paths(self, term: Term) -> bool:
        """Whether it goes word by word in displays so large that each is quicker on its own."""
        for scene, function in _agents_in(term):
            model = self._peer(scene)
            if model.scene.varies("utterances"):
                with suppress(InputError, Undecided):
                    return is_quick_by_words(model.in_trial(trials_of(model)[0]), function.name)
        return False

    def of_table(self, agent: tuple[terms.Owner, Function]) -> float:
        return self._load(agent).cells

    def _own(self, scene: terms.Owner, function: Function, variables: int | None = None) -> _Load:
        model = self._peer(scene)
        cells = math.prod(_size(model, each) for each in function.domains[:variables])
        by_words = any(map(_is_prefixes, function.domains))
        return _Load(max(0, cells * self.loops(function.term) - _CELLS_FOR_AN_AGENT), by_words)

    def _load(self, top: tuple[terms.Owner, Function]) -> _Load:
        """The work of an agent's whole table. It does not recurse, as levels may be thousands."""
        pending, entered = [top], set()
        while pending:
            scene, function = pending[-1]
            below = [] if function in self._loads else list(_agents_in(function.term))
            if function not in entered and below:
                entered.add(function)
                pending += [each for each in below if each[1] not in entered]
                continue
            pending.pop()
            if function not in self._loads:
                own = self._own(scene, function)
                loads = [self._loads.get(each, _Load(0)) for _, each in below]
                self._loads[function] = _Load(
                    own.cells + max((each.cells for each in loads), default=0),
                    own.by_words or any(each.by_words for each in loads),
                )
        return self._loads[top[1]]

    @cached_property
    def _is_sparse(self) -> bool:
        """Whether few utterances are true of a world, if their words are independent."""
        spec, share = self.model.scene.spec, {}
        try:
            worlds, utterances = (
                self.model.domain("worlds").members,
                self.model.domain("utterances"),
            )
            is_own = "meaning" in spec.definitions
            if is_own and (len(worlds) >= _SAMPLE or self.model.paths is None):
                return False
            sample = utterances.sample(_SAMPLE)
            for word in {word for words in sample for word in words}:
                entry = self.model.semantics.entry(word)
                is_light = (
                    entry is None or isinstance(entry.content, Table) or len(worlds) < _SAMPLE
                )
                is_light = is_light and (
                    entry is None or not entry.expressions() or self.model.scene.is_plain(entry)
                )
                paths = self.model.paths if is_own else None
                degrees = paths.degrees.__getitem__ if paths else self.model.semantics.degrees
                share[word] = len(degrees(word)) / len(worlds) if is_light else 1
        except (InputError, Undecided):
            return False
        return sum(math.prod(share[word] for word in words) for words in sample) < _SPARSE * len(
            sample
        )


def is_quick_by_words(model: Any, agent: str) -> bool:
    """Whether it is a standard word-by-word agent, and all its paths are soon walked."""
    if not (agent.endswith(("_word", "_inc")) and takes_paths(model)):
        return False
    scene, cells = (
        model.scene.program,
        model.domain("utterances").size * model.domain("worlds").size,
    )
    return cells < _FEW_PATHS and is_standard(scene, agent) and has_meaning_by_words(scene)


def _is_prefixes(domain: Term) -> bool:
    is_read = isinstance(domain, terms.DomainRead) and domain.name == "prefixes"
    return is_read and "prefixes" not in domain.scene.spec.domains  # type: ignore[union-attr]


def _size(model: Setting, domain: Term) -> int:
    try:
        return min(model.domain("utterances" if _is_prefixes(domain) else domain).size, 10**30)
    except (InputError, Undecided):
        return 1


@lru_cache(4096)
def _agents_in(root: Term) -> Sequence[tuple[terms.Owner, Function]]:
    """The agents that a term reads itself, or through definitions."""
    found = dependencies.through_definitions([root], lambda term: term.possible)
    reads = (term for term in found if isinstance(term, terms.AgentRead | terms.AgentName))
    agents = []
    for scene, name in dict.fromkeys((term.scene, term.name) for term in reads):
        with suppress(InputError):
            agents.append((scene, scene.function(name)))
    return agents
