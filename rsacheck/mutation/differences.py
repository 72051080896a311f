"""One scene before and after a change, side by side in one arithmetic."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from flint import fmpq

from rsacheck.errors import InputError, MissingExtra, Undecided
from rsacheck.evaluation.agents import Agent
from rsacheck.evaluation.frames import Arguments
from rsacheck.evaluation.model import Model
from rsacheck.evaluation.scene import Scene
from rsacheck.limits import clock, limits, raised
from rsacheck.model.scenes import LanguageModel, Settings
from rsacheck.mutation.probes import Probe
from rsacheck.numbers.arithmetic import ZERO, Arithmetic
from rsacheck.proving.ladder import Ladder, Rung
from rsacheck.proving.ranges import decide_range
from rsacheck.showing.display import decimal
from rsacheck.syntax import tree
from rsacheck.syntax.source import standalone
from rsacheck.syntax.tree import Node
from rsacheck.values import RATIONAL, STOP, UNKNOWN, Number, Value, as_text, brief, join

QUICK = (Rung.TABLES,)
THOROUGH = (Rung.BALLS, Rung.FORMS, Rung.FINE_BALLS)

_BEFORE, _AFTER = "before", "after"
_UNTOLD = "two probabilities could be neither told apart nor shown equal"
_SHARE_OF_STEPS = 1 / 20  # cutting a range seldom proves a tie, so the search is kept short
_WALKS, _LONGEST_WALK = 100, 30


class Pair:
    """A difference is told in words. None is a proof that there is none; doubt is `Undecided`."""

    def __init__(self, before: Scene, after: Scene) -> None:
        self.ladder = Ladder({_BEFORE: before, _AFTER: after})

    def difference(self, agent: str, settings: Settings, rungs: Sequence[Rung]) -> str | None:
        try:
            return self.ladder.climb(partial(_difference, agent), settings, rungs)
        except InputError:  # the scene had no probabilities at this setting to begin with
            return None

    def point_of_difference(self, agent: str, probe: Probe) -> Settings | None:
        """Anywhere in the probe's range, given that there is none at its point."""
        fixed = {name: value for name, value in probe.settings.items() if name not in probe.box}
        try:
            claim = self.ladder.climb(partial(_sameness, agent), probe.settings)
            with raised(range_steps=limits.range_steps * _SHARE_OF_STEPS):
                found = decide_range(self.ladder, claim, fixed, probe.box)
        except InputError as error:
            raise Undecided(f"{agent} could not be compared on a range: {error.message}") from None
        if found.decision.truth is UNKNOWN:
            raise Undecided(f"{agent} could not be compared on the whole of a range")
        return None if found.counterexample is None else fixed | found.counterexample


def _givens(agent: Agent) -> Iterator[Arguments]:
    return itertools.product(*(domain.members for domain in agent.given_domains))


def _has(agent: Agent, givens: Arguments) -> bool:
    pairs = zip(agent.given_domains, givens, strict=True)
    return all(domain.find(given) is not None for domain, given in pairs)


def _row(agent: Agent, givens: Arguments) -> Mapping[Value, Number] | None:
    """None if it is undefined. A row that the agent lacks has no probabilities, as an empty one."""
    clock.check()
    try:
        return agent.row(givens) if _has(agent, givens) else {}
    except MissingExtra as missing:
        raise Undecided(missing.message) from None
    except InputError:
        return None


def _difference(name: str, model: Model) -> str | None:
    old = model.agents[name]
    try:
        new = model.engine.model(_AFTER, model.overrides).agents[name]
    except InputError:
        return f"{name} becomes undefined"
    doubt = None
    for givens in itertools.chain(_givens(old), (g for g in _givens(new) if not _has(old, g))):
        try:
            before, after = _row(old, givens), _row(new, givens)
        except Undecided as undecided:
            doubt = str(undecided)
            continue
        if before is None or after is None:
            if before or after:
                return f"{old.describe(givens)} becomes {'undefined' if before else 'defined'}"
            continue
        for outcome in dict.fromkeys([*before, *after]):
            pair = before.get(outcome, 0), after.get(outcome, 0)
            same = model.numbers.compare(*pair, ZERO)
            if same is False:
                shown = map(brief, old.parts(outcome))
                return f"{old.describe(givens, shown)} {_from_to(model.numbers, *pair)}"
            if same is UNKNOWN:
                doubt = _UNTOLD
    if doubt:
        raise Undecided(doubt)
    return None


def _from_to(numbers: Arithmetic | None, before: Number, after: Number) -> str:
    def shown(number: Number, digits: int) -> str:
        if isinstance(number, RATIONAL):
            exact = fmpq(number)
            return str(exact) if exact.q < 1000 else decimal(exact, digits)
        assert numbers is not None
        return decimal(numbers.enclosure(number), digits)

    for digits in (3, 6, 12):
        if shown(before, digits) != shown(after, digits):
            return f"goes from {shown(before, digits)} to {shown(after, digits)}"
    return f"moves very slightly from {shown(before, 3)}"


def _sameness(name: str, model: Model) -> Node:
    """The claim that the agent's rows are the same in both scenes. It cannot read an empty one."""
    agent, place = model.agents[name], standalone(name)

    def row(scene: str, givens: Arguments) -> Node:
        outcomes = tuple(tree.placed(tree.Open(), place) for _ in agent.outcome_domains)
        given = tuple(tree.constant(each, place) for each in givens)
        return tree.placed(tree.Call(scene, name, outcomes, given or None, {}), place)

    ties = [
        tree.placed(tree.Comparison((row(_BEFORE, givens), row(_AFTER, givens)), ("==",)), place)
        for givens in _givens(agent)
        if _row(agent, givens)
    ]
    if len(ties) < 2:
        return ties[0] if ties else tree.constant(True, place)
    return tree.placed(tree.Logic(tuple(ties), ("and",) * (len(ties) - 1)), place)


def language_model_difference(name: str, before: LanguageModel, after: LanguageModel) -> str:
    """Two exact models are compared along some sentences, which cannot show that they are alike."""
    chance = random.Random(0)
    for _ in range(_WALKS):
        context: Value = ""
        for _ in range(_LONGEST_WALK):
            old, new = (
                {word: p for word, p in each.next_tokens(context) or () if p}
                for each in (before, after)
            )
            for word in old | new:
                pair = old.get(word, 0), new.get(word, 0)
                if pair[0] != pair[1]:
                    return f"{name}({brief(word)} | {brief(context)}) {_from_to(None, *pair)}"
            word = chance.choice([*old] or [STOP])
            if word == STOP:
                break
            context = join((as_text(context), as_text(word)))
    raise Undecided(f"{name} is the same on the sentences that were tried")
