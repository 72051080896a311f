"""One scene before and after a change, side by side in one arithmetic."""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from flint import fmpq

from rsacheck.arithmetic.balls import Balls
from rsacheck.arithmetic.interface import ZERO, Arithmetic, is_zero
from rsacheck.arithmetic.precision import precision
from rsacheck.base.errors import InputError, MissingExtra, PastLimit, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values.domains import Domain, OpenPrefixes, Prefixes, Unlisted
from rsacheck.base.values.kinds import RATIONAL, STOP, UNKNOWN, Number, Value
from rsacheck.base.values.printing import as_text, brief
from rsacheck.base.values.texts import join
from rsacheck.engines.evaluation.agents import Agent
from rsacheck.engines.evaluation.frames import Arguments
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.engines.evaluation.trials import in_words
from rsacheck.language.model.scenes import LanguageModel, Settings
from rsacheck.language.resolution.dependencies import depends_on
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.parser import parse
from rsacheck.language.syntax.source import standalone
from rsacheck.language.syntax.tree import Syntax
from rsacheck.limits import limits, raised
from rsacheck.provers.evidence.display import decimal
from rsacheck.provers.proving.ladder import Ladder, Rung
from rsacheck.provers.proving.points import settings_near
from rsacheck.provers.proving.ranges import decide_range
from rsacheck.tools.mutation.experiments import (
    OBSERVED,
    TrialGroup,
    groups,
    in_trial,
    roots_of,
    spread,
)
from rsacheck.tools.mutation.probes import Probe

QUICK = (Rung.TABLES,)
THOROUGH = (Rung.BALLS, Rung.FORMS, Rung.FINE_BALLS)

_BEFORE, _AFTER = "before", "after"
_UNTOLD = "two probabilities could be neither told apart nor shown equal"
_SHARE_OF_STEPS = 1 / 20  # cutting a range seldom proves a tie, so the search is kept short
_BALLS = Balls(192, 1 << 16)
_WALKS, _LONGEST_WALK = 100, 30
_FEW_TRIALS, _FEW_TEXTS, _MOST_LISTED = 24, 8, 20_000


_Comparison = Callable[[Model], str | None]


class ScenePair:
    """Compares a scene with its mutant. None proves no difference, and doubt raises `Undecided`."""

    def __init__(self, before: ReadyScene, after: ReadyScene) -> None:
        self.ladder = Ladder({_BEFORE: before, _AFTER: after})
        self.spec, self.programs = before.spec, (before.program, after.program)

    def difference(
        self, agent: str, settings: Settings, rungs: Sequence[Rung], successor: str | None = None
    ) -> str | None:
        """How the agent's rows change, in words. `successor` is read in its place afterwards."""
        compare = partial(_difference, agent, successor or agent)
        if not self._needs_trial(agent, settings):
            return self._climb(compare, settings, rungs)
        found = self._groups(agent, settings)
        most = _FEW_TRIALS if rungs == QUICK else len(found)
        doubt = Undecided("nothing moves in a sample of the trials") if found[most:] else None
        for group in itertools.islice(spread(found, _FEW_TRIALS), most):
            clock.check()
            task = partial(_observed, group) if agent == OBSERVED else partial(_if_counted, compare)
            try:
                told = self._climb(task, settings | {str(self.spec.trial): group.trial}, rungs)
            except Undecided as undecided:
                doubt, rungs = undecided, QUICK  # no tie in the others would prove anything now
                continue
            if told:
                return f"{told} in {in_words(self.spec, group.trial)}"
        if doubt:
            raise doubt
        return None

    def _climb(self, task: _Comparison, settings: Settings, rungs: Sequence[Rung]) -> str | None:
        try:
            return self.ladder.climb(task, settings, rungs)
        except InputError:  # the scene had no probabilities at this setting to begin with
            return None

    def _needs_trial(self, agent: str, settings: Settings) -> bool:
        trial = self.spec.trial
        if trial is None or agent == OBSERVED:
            return trial is not None
        roots = (term for program in self.programs for term in roots_of(program, agent))
        return trial not in settings and depends_on(roots, trial)

    def _groups(self, agent: str, settings: Settings) -> list[TrialGroup]:
        try:
            return self.ladder.climb(
                lambda model: groups(agent, model, model.engine.unchecked_model(_AFTER, settings)),
                settings,
            )
        except InputError:
            raise Undecided("the trials could not be listed") from None

    def point_of_difference(self, agent: str, probe: Probe) -> Settings | None:
        """A point in the probe's range where the agent differs, given none at its own point."""
        if not self._needs_trial(agent, probe.settings):
            return self._point_of_difference(agent, probe)
        found, name = self._groups(agent, probe.settings), str(self.spec.trial)
        weights = [each.body(each.spec.weight).term for each in self.programs if each.spec.weight]
        if any(depends_on(weights, parameter) for parameter in probe.box):
            raise Undecided("the weights of the trials could not be compared on a range")
        for group in itertools.islice(spread(found, _FEW_TRIALS), _FEW_TRIALS):
            settings = probe.settings | {name: group.trial}
            is_counted = self._climb(partial(_if_counted, lambda model: name), settings, THOROUGH)
            if is_counted and (
                point := self._point_of_difference(agent, Probe(settings, probe.box))
            ):
                return point
        if found[_FEW_TRIALS:]:
            raise Undecided("nothing moves on a range in a sample of the trials")
        return None

    def _point_of_difference(self, agent: str, probe: Probe) -> Settings | None:
        fixed = {name: value for name, value in probe.settings.items() if name not in probe.box}
        sameness = _same_observation if agent == OBSERVED else partial(_sameness, agent)
        agent = "observe" if agent == OBSERVED else agent
        point = {name: probe.settings[name] for name in probe.box if name in self.spec.unset}
        scenes = {key: scene.with_defaults(point) for key, scene in self.ladder.scenes.items()}
        ladder = Ladder(scenes) if point else self.ladder  # the search starts from the defaults
        try:
            claim = ladder.climb(sameness, probe.settings)
            with raised(range_steps=limits.range_steps * _SHARE_OF_STEPS):
                found = decide_range(ladder, [claim], fixed, probe.box)
        except InputError as error:
            raise Undecided(f"{agent} could not be compared on a range: {error.message}") from None
        if found.decision.truth is UNKNOWN:
            raise Undecided(f"{agent} could not be compared on the whole of a range")
        return None if found.found is None else fixed | settings_near(found.found)


def _givens(agent: Agent) -> Iterator[Arguments]:
    if any(isinstance(domain, OpenPrefixes) for domain in agent.given_domains):
        raise Undecided(f"{agent.name} has a row for every text, so they cannot all be compared")
    return itertools.product(*map(_some_members, agent.given_domains))


def _is_vast(domain: Domain) -> bool:
    texts = domain.utterances if isinstance(domain, Prefixes) else domain
    return isinstance(texts, Unlisted) and texts.size > _MOST_LISTED


def _some_members(domain: Domain) -> Sequence[Value]:
    """All its members; or of too many texts, a sample."""
    if not _is_vast(domain):
        return domain.members
    if not isinstance(domain, Prefixes):
        return [*map(join, domain.sample(_FEW_TEXTS))]
    sample = domain.utterances.sample(_FEW_TEXTS)
    return [*dict.fromkeys(join(words[:end]) for end in range(4) for words in sample)]


def _has(agent: Agent, givens: Arguments) -> bool:
    pairs = zip(agent.given_domains, givens, strict=True)
    return all(domain.find(given) is not None for domain, given in pairs)


def _row(agent: Agent, givens: Arguments) -> Mapping[Value, Number] | None:
    """The agent's row, or None if it is undefined. A row that the agent lacks counts as empty."""
    clock.check()
    try:
        return agent.row(givens) if _has(agent, givens) else {}
    except MissingExtra as missing:
        raise Undecided(missing.message) from None
    except PastLimit as error:
        raise Undecided(error.message) from None
    except InputError:
        return None


def _if_counted(compare: _Comparison, model: Model) -> str | None:
    return None if is_zero(in_trial(model, model.scene.spec.weight)) else compare(model)


def _observed(group: TrialGroup, model: Model) -> str | None:
    """The change in a trial's weight, or else in its probability, in words, if there is one."""
    numbers = model.numbers

    def value(scene: str, count: int, key: str) -> Number | None:
        try:
            side = model.engine.model(scene, model.overrides)
            return numbers.number(in_trial(side, getattr(side.scene.spec, key))) if count else 0
        except MissingExtra as missing:
            raise Undecided(missing.message) from None
        except InputError:
            return None

    for key in ("weight", "observe"):
        before, after = value(_BEFORE, group.before, key), value(_AFTER, group.after, key)
        if before is None or after is None:
            change = "undefined" if after is None else "defined"
            return None if before is after else f"{key} becomes {change}"
        if key == "weight" and group.before != group.after:
            key = "the total weight of the trials that are alike"
            before, after = (
                numbers.multiply(group.before, before),
                numbers.multiply(group.after, after),
            )
        same = numbers.compare(before, after, ZERO)
        if same is UNKNOWN:
            raise Undecided(_UNTOLD)
        if not same:
            return f"{key} {_from_to(numbers, before, after)}"
        if is_zero(before):
            break
    return None


def _difference(name: str, successor: str, model: Model) -> str | None:
    old = model.agents[name]
    try:
        new = model.engine.model(_AFTER, model.overrides).agents[successor]
    except InputError:
        return f"{name} becomes undefined"
    if any(map(_is_vast, old.outcome_domains)):
        raise Undecided(f"{name} has too many outcomes to compare")
    is_sample = any(map(_is_vast, old.given_domains))
    doubt = f"nothing moves in a sample of the rows of {name}" if is_sample else None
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


def _from_to(numbers: Arithmetic, before: Number, after: Number) -> str:
    def shown(number: Number, digits: int) -> str:
        if isinstance(number, float):
            return brief(number)
        if isinstance(number, RATIONAL):
            exact = fmpq(number)
            return str(exact) if exact.q < 1000 else decimal(exact, digits)
        return decimal(numbers.enclosure(number), digits)

    for digits in (3, 6, 12):
        if shown(before, digits) != shown(after, digits):
            return f"goes from {shown(before, digits)} to {shown(after, digits)}"
    return f"moves very slightly from {shown(before, 3)}"


def _sameness(name: str, model: Model) -> Syntax:
    """The claim that the agent's rows are the same in both scenes. It cannot read an empty one."""
    agent, place = model.agents[name], standalone(name)
    if any(map(_is_vast, agent.domains)):
        raise Undecided(f"{name} has too many rows to compare")

    def row(scene: str, givens: Arguments) -> Syntax:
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


def _same_observation(model: Model) -> Syntax:
    """The claim that `observe` is equal in both scenes, each parsed afresh for its own scene."""
    sides = []
    for key in (_BEFORE, _AFTER):
        observe = model.engine.scenes[key].spec.observe
        assert observe is not None
        sides.append(parse(standalone(observe.text)))
        for part in tree.walk(sides[-1]):
            part.home = key
    return tree.placed(tree.Comparison(tuple(sides), ("==",)), standalone("observe"))


def _possible_words(model: LanguageModel, context: Value) -> dict[Value, Number]:
    with precision(_BALLS.precision):
        row = model.next_tokens(_BALLS, context) or ()
    return {word: p for word, p in zip(model.outcomes, row, strict=False) if not is_zero(p)}


def language_model_difference(name: str, before: LanguageModel, after: LanguageModel) -> str:
    """Two exact models are compared along some sentences, which cannot show that they are alike."""
    chance = random.Random(0)
    for _ in range(_WALKS):
        context: Value = ""
        for _ in range(_LONGEST_WALK):
            old, new = (_possible_words(each, context) for each in (before, after))
            for word in old | new:
                pair = old.get(word, 0), new.get(word, 0)
                if _BALLS.compare(*pair, ZERO) is False:
                    return f"{name}({brief(word)} | {brief(context)}) {_from_to(_BALLS, *pair)}"
            word = chance.choice([*old] or [STOP])
            if word == STOP:
                break
            context = join((as_text(context), as_text(word)))
    raise Undecided(f"{name} is the same on the sentences that were tried")
