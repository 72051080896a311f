"""Where to look for a probability that moves: in which agents, and at which settings."""

from __future__ import annotations

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from flint import fmpq

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.intervals import Box, Interval
from rsacheck.base.values.kinds import Value, as_member, is_exact
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.language.model.findings import Finding, OverValues, SceneBounds
from rsacheck.language.model.scenes import MAIN, Settings
from rsacheck.language.model.small_scenes import FULLY_TRUE, SmallScene, in_order
from rsacheck.language.resolution import dependencies, fits, terms
from rsacheck.language.resolution.levels import at_level
from rsacheck.language.resolution.program import Program
from rsacheck.language.resolution.terms import Term
from rsacheck.provers.checking.all_scenes import searches
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.provers.checking.unbounded.best_scene import bests_in
from rsacheck.provers.proving import points, ranges
from rsacheck.provers.proving.ladder import Ladder
from rsacheck.provers.proving.patches import Patch
from rsacheck.provers.proving.scene_search import Template
from rsacheck.tools.mutation.experiments import OBSERVED, is_observed
from rsacheck.tools.mutation.fingerprints import Fingerprints, content

_FIRST_AGENTS = ("L0", "S1", "L1")
_SMALL_SCENES_DRAWN = 40
_LARGEST_DRAWN = 4
_MOST_CASES = 32  # of the lists in a fit


@dataclass(frozen=True)
class Probe:
    """A setting of the parameters, which may be one point of a range."""

    settings: Settings
    box: Box = field(default_factory=dict)


@dataclass
class Subject:
    """One of a file's scenes before any change, with what its findings read of it."""

    key: str
    program: Program
    scene: ReadyScene | None  # None if it stands only with generated worlds
    read: list[str]  # agents
    probes: list[Probe] = field(default_factory=list)
    levelled: list[terms.Levelled] = field(default_factory=list)  # read directly by claims
    doubt: str | None = None  # why a tie at all its probes would prove nothing

    @cached_property
    def ladder(self) -> Ladder | None:
        return Ladder({MAIN: self.scene}) if self.scene else None

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return Fingerprints(self.program)

    @cached_property
    def _own_agents(self) -> list[str]:
        own = (each for each in self.program.spec.definitions.values() if not each.standard)
        names = (at_level(each.name, n) for each in own if each.outcome_count for n in (1, 2))
        return list(filter(self._is_agent, names))

    @property
    def has_agents(self) -> bool:
        return bool(self.read or self._own_agents)

    @cached_property
    def agents(self) -> list[str]:
        """The agents to compare, cheapest first. A standard one counts even if it is not read."""
        usual = filter(self._fits_the_scene, _FIRST_AGENTS)
        observed = [OBSERVED] if is_observed(self.program) else []
        return list(dict.fromkeys([*usual, *self._own_agents, *reversed(self.read), *observed]))

    def _fits_the_scene(self, name: str) -> bool:
        reached = dependencies.reach([self.program.function(name).term])
        return self._is_agent(name) and not any(isinstance(t, terms.Invalid) for t in reached)

    def _is_agent(self, name: str) -> bool:
        return self.program.function(name).definition.outcome_count > 0


@dataclass
class Law:
    """A `for_scenes` finding: the scenes that it generates have probabilities too."""

    name: str
    template: Template
    subjects: list[Subject]
    probes: list[Probe]
    small_scenes: list[SmallScene]


def _has_best(law: Finding) -> bool:
    return any(map(bests_in, law.claims))


class Baseline:
    """One findings file before any change."""

    def __init__(self, checker: FileChecker, findings: Sequence[Finding]) -> None:
        self.checker = checker
        self.free: set[str] = set()  # the parameters that an `at` sets to what cannot be listed
        self.fitting: dict[str, set[object]] = {}  # the findings that read a fit, and their scenes
        self._fitted: set[terms.Owner] = set()
        self._levelled: list[terms.Levelled] = []
        self.laws = [
            self._law(finding) for finding in findings if finding.bounds and not _has_best(finding)
        ]
        probes, read = [Probe({})], list[Term]()
        for finding in findings:
            if not finding.bounds:
                ladder = checker.ladder_for(finding)
                reached = _reached(ladder, finding)
                probes += self._probes(ladder, finding, reached)
                read += reached
                claims = [*map(ladder.resolve, finding.claims)]
                self._fitted.update(
                    each.scene for each in reached if isinstance(each, terms.FitSummary)
                )
                self._fitted.update(fits.scenes_read(*claims) if finding.is_fitted else ())
                if finding.is_fitted or any(map(fits.reads_fit, claims)):
                    self.fitting[finding.name] = _scenes_of(reached)
                self._levelled += _levelled_outside_agents(claims)
        self._of_findings = probes
        # No probe stands for every value of a list, every prior, a limit or an integral.
        self._is_open = any(
            isinstance(each.quantifier, OverValues)
            or (each.bounds and (each.bounds.has_every_prior or _has_best(each)))
            for each in findings
        ) or any(isinstance(each, terms.Limit | terms.Integral) for each in read)
        self.subjects = [
            self._subject(key, program, read)
            for key, program in checker.programs.items()
            if isinstance(program, Program) and key in checker.file.scenes
        ]

    def _subject(self, key: str, program: Program, read: list[Term]) -> Subject:
        scene = self.checker.scenes[key]
        in_laws = (each for law in self.laws for each in law.subjects if each.key == key)
        agents = [*_agents_of(program, read), *(name for each in in_laws for name in each.read)]
        subject = Subject(key, program, scene if isinstance(scene, ReadyScene) else None, agents)
        subject.doubt = "it may matter at a value that was not tried" if self._is_open else None
        if subject.scene:
            subject.probes = list(self._over_the_fit(subject))
            self._add_levels(subject)
        return subject

    def _over_the_fit(self, subject: Subject) -> Iterator[Probe]:
        """A fitted parameter ranges where it has no value, and for a finding that reads the fit."""
        spec = subject.program.spec
        if not spec.fit:
            yield from self._of_findings
            return
        sides = {
            f.parameter: f.values
            for f in spec.fit
            if isinstance(f.values, Interval) and not f.index
        }
        inner = {name: _inner_part(side) for name, side in sides.items()}
        inside = points.settings_near(points.point_of(Patch(inner)))
        cases = self._cases(subject)
        for probe in self._of_findings:
            for is_fitted in (False, True) if subject.program in self._fitted else (False,):
                known = {*probe.settings, *(() if is_fitted else spec.defaults)}
                box = {name: side for name, side in sides.items() if name not in known}
                for case in cases:
                    values = {n: v for n, v in (inside | case).items() if n not in known}
                    yield Probe(probe.settings | values, {**probe.box, **box})

    def _cases(self, subject: Subject) -> list[Settings]:
        from rsacheck.provers.fitting.problem import Problem

        assert subject.ladder and subject.program.spec.fit
        place = subject.program.spec.fit[0].written
        indexed = {each.parameter for each in subject.program.spec.fit if each.index}
        best = terms.FitSummary(place, subject.program, terms.Literal(place, 0))
        try:
            problem = Problem(subject.ladder, best, {})
            inside = [side.at(fmpq(2 + i % 3, 7)) for i, side in enumerate(problem.sides)]
            cases = [
                case | {n: x for n, x in problem.space.values(inside, case).items() if n in indexed}
                for case in problem.cases
            ]
        except (InputError, Undecided):
            cases = []
        if indexed or not 0 < len(cases) <= _MOST_CASES:
            subject.doubt = "it may matter at a value of the fit that was not tried"
        return cases[:_MOST_CASES] or [{}]

    def _add_levels(self, subject: Subject) -> None:
        """The agents that a computed level picks are among those that the findings read."""
        for term in self._levelled:
            if not _agents_of(subject.program, term.possible):
                continue
            subject.levelled.append(term)
            for probe in subject.probes:
                agent = self.agent_at(subject, term, probe.settings)
                subject.read += [agent] if agent else []
                if agent is None:
                    subject.doubt = f"it may matter at some level of {term.node.text}"

    def agent_at(self, subject: Subject, term: terms.Levelled, settings: Settings) -> str | None:
        """The agent that a computed level picks, or None if these settings do not settle it."""
        if any(map(terms.free_variables, term.levels)):
            return None
        ladder = Ladder(self.checker.sound_scenes)
        with suppress(InputError, Undecided):
            chosen = ladder.at_its_level(term, settings)
            return next(iter(_agents_of(subject.program, terms.walk(chosen))), None)
        return None

    def _law(self, finding: Finding) -> Law:
        assert finding.bounds is not None
        template = searches(self.checker.file, finding)[0].template
        ladder = template.first
        reached = _reached(ladder, finding)
        subjects = [
            Subject(key, scene.program, scene, _agents_of(scene.program, reached))
            for key, scene in ladder.scenes.items()
        ]
        probes = list(self._probes(ladder, finding, reached))
        return Law(finding.name, template, subjects, probes, list(_small_scenes(finding.bounds)))

    def _probes(self, ladder: Ladder, finding: Finding, reached: list[Term]) -> Iterator[Probe]:
        settings = {name: setting.value for name, setting in finding.settings.items()}
        box = ranges.checked_box(ladder, finding.ranges, settings)
        if finding.conditions:  # the scene may be undefined in the rest of the box
            box, point = {}, ranges.admitted_point(ladder, settings, box, finding.conditions)
        else:
            point = ranges.typical_point(ladder, box)
        settings |= points.settings_near(point)
        yield Probe(settings, box)
        covered = set(_over_own_trials(ladder, reached))
        for term in reached:
            if isinstance(term, terms.At) and term not in covered:
                values = {name: _constant(ladder, each) for name, each in term.settings.items()}
                known = {name: value for name, value in values.items() if value is not None}
                inner = (t for t in dependencies.reach([term.body]) if isinstance(t, terms.At))
                others = (each.settings for each in inner if each not in covered)
                self.free.update(values.keys() - known.keys(), *others)
                yield Probe(settings | known, {n: box[n] for n in box if n not in known})


def distinct(probes: Iterable[Probe], parameters: Collection[str]) -> Iterable[Probe]:
    """One of each group that is alike in these parameters."""
    found: dict[object, Probe] = {}
    for probe in probes:
        read = [(probe.settings.get(name), probe.box.get(name)) for name in parameters]
        found.setdefault(tuple((content(value), interval) for value, interval in read), probe)
    return found.values()


def _reached(ladder: Ladder, finding: Finding) -> list[Term]:
    return list(dependencies.reach(map(ladder.resolve, finding.claims)))


def _inner_part(side: Interval) -> Interval:
    """A part of the interval that avoids its ends and middle, where changes often do not show."""
    return side if side.is_point else Interval(side.at(fmpq(1, 20)), side.at(fmpq(9, 20)))


def _over_own_trials(ladder: Ladder, reached: Iterable[Term]) -> Iterator[Term]:
    """Each `at` by which a likelihood goes through its trials, where all is compared anyway."""
    written = {each.for_each.written for each in ladder.scope.specs.values() if each.for_each}
    for term in reached:
        if isinstance(term, terms.At) and any(t.node in written for t in term.settings.values()):
            yield term


def _levelled_outside_agents(claims: Sequence[Term]) -> Iterator[terms.Levelled]:
    found = dependencies.through_definitions(claims, lambda term: (), standard_too=False)
    return (term for term in found if isinstance(term, terms.Levelled))


def _scenes_of(reached: Sequence[Term]) -> set[object]:
    holders = (
        s for term in reached if isinstance(term, terms.Field | terms.Index) for s in term.scenes
    )
    return {*holders, *(getattr(term, "scene", None) for term in reached)}


def _agents_of(program: Program, reached: Iterable[Term]) -> list[str]:
    names = (
        term.name
        for term in reached
        if isinstance(term, terms.AgentRead | terms.AgentName)
        and term.scene is program
        and not dependencies.language_model_of(term)
    )
    return list(dict.fromkeys(names))


def _constant(ladder: Ladder, term: Term) -> Value | None:
    arithmetic = terms.Literal | terms.Sum | terms.Product | terms.Power
    row = terms.Index | terms.Data  # as in `trials[0]`
    if all(isinstance(part, arithmetic | row) for part in terms.walk(term)):
        code = ladder.claims.code(term)
        with suppress(InputError):
            value = ladder.climb(lambda model: code.run(model, ()), {})
            return as_member(value) if is_exact(value) else None
    return None


def _small_scenes(bounds: SceneBounds) -> Iterator[SmallScene]:
    """A few of the scenes within the bounds, always the same."""
    chance = random.Random(0)

    def size(most: int) -> int:
        return max(chance.randint(1, min(most, _LARGEST_DRAWN)) for _ in range(2))

    degrees = (0, 3, 8, FULLY_TRUE) if bounds.graded else (0, FULLY_TRUE, FULLY_TRUE)
    found: set[SmallScene] = set()
    for _ in range(10 * _SMALL_SCENES_DRAWN):
        worlds, words = range(size(bounds.worlds)), range(size(bounds.words))
        utterances = {
            tuple(chance.sample(words, chance.randint(1, min(bounds.length, len(words)))))
            for _ in range(size(bounds.utterances))
        }
        scene = SmallScene(
            in_order(utterances),
            tuple(tuple(chance.choice(degrees) for _ in words) for _ in worlds),
            tuple(chance.randint(1, 5) for _ in worlds) if bounds.priors else None,
        )
        if len(found) < _SMALL_SCENES_DRAWN and scene not in found and scene.is_well_formed():
            found.add(scene)
            yield scene
