"""Whether a change moves a probability. That is settled before, and apart from, any finding."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.engines.evaluation.trials import in_words
from rsacheck.language.model.scenes import Settings
from rsacheck.provers.checking.all_scenes import one_line_scene, searches
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.provers.evidence.viewpoint import assignments
from rsacheck.tools.mutation.differences import (
    QUICK,
    THOROUGH,
    ScenePair,
    language_model_difference,
)
from rsacheck.tools.mutation.edits import EditKind
from rsacheck.tools.mutation.experiments import OBSERVED
from rsacheck.tools.mutation.fingerprints import Fingerprints
from rsacheck.tools.mutation.probes import Baseline, Law, Probe, Subject, distinct

# Each gives a difference in words, or None if it proves that there is none, or is `Undecided`.
_Search = Callable[[], str | None]


@dataclass(frozen=True)
class _Suspect:
    """An agent that rests on something which changed."""

    key: str
    pair: ScenePair
    agent: str
    probe: Probe
    parameters: frozenset[str]
    successor: str | None = None  # the agent that a computed level picks after the change

    def _described(self, difference: str | None, settings: Settings) -> str | None:
        read = {name: value for name, value in settings.items() if name in self.parameters}
        trial = read.pop(self.pair.spec.trial or "", None)
        where = (
            ""
            if trial is None or self.agent == OBSERVED
            else f" in {in_words(self.pair.spec, trial)}"
        )
        where += f" at {assignments(read)}" if read else ""
        where += f", as {self.successor} is read in its place" if self.successor else ""
        whose = f"{self.key}{': ' if self.agent == OBSERVED else '.'}" if self.key else ""
        return difference and f"{whose}{difference}{where}"

    def at_its_point(self, thorough: bool) -> str | None:
        settings = self.probe.settings
        rungs = THOROUGH if thorough else QUICK
        found = self.pair.difference(self.agent, settings, rungs, self.successor)
        return self._described(found, settings)

    def on_its_range(self) -> str | None:
        if self.successor:
            raise Undecided(f"{self.agent} and {self.successor} were not compared on a range")
        point = self.pair.point_of_difference(self.agent, self.probe)
        if point is None:
            return None
        found = self.pair.difference(self.agent, point, THOROUGH)
        return self._described(found or f"{self.agent.strip('<>')} moves", point)


class Movement:
    """The search for a probability that one change moves in one findings file."""

    def __init__(self, before: Baseline, after: FileChecker, kind: EditKind) -> None:
        self.before, self.after, self.kind = before, after, kind
        self._fingerprints = cache(Fingerprints)

    def find(self) -> str | None:
        """A probability that moves, in words; None if none does. Raises `Undecided` if in doubt.

        A tie takes far more work than a difference, so the quick searches all come first.
        """
        doubt = None
        for search in self._searches():
            try:
                if found := search():
                    return found
            except Undecided as undecided:
                doubt = doubt or undecided
        if doubt:
            raise doubt
        return None

    def _searches(self) -> Iterator[_Search]:
        suspects: list[_Suspect] = []
        tied: list[_Suspect] = []
        doubts: list[str] = []

        def quickly(suspect: _Suspect) -> str | None:
            try:
                return suspect.at_its_point(thorough=False)
            except Undecided:
                tied.append(suspect)
                return None

        for subject in self.before.subjects:
            if subject.scene is None:
                continue
            scene = self.after.scenes[subject.key]
            if isinstance(scene, LimitReached):
                raise scene
            if isinstance(scene, InputError):
                yield lambda: "the scene becomes ill-formed"
                return
            yield from self._language_models(subject, scene)
            for suspect in self._suspects(subject, subject.scene, scene):
                suspects.append(suspect)
                doubts += filter(None, [subject.doubt])
                yield partial(quickly, suspect)
        yield from (partial(self._in_small_scenes, law) for law in self.before.laws)
        yield from (partial(suspect.at_its_point, thorough=True) for suspect in tied)
        for suspect in suspects:
            if suspect.parameters & suspect.probe.box.keys():
                yield suspect.on_its_range
        free = {name for each in suspects for name in each.parameters & self.before.free}
        if free:
            raise Undecided(f"it may matter at a value that an at gives to {min(free)}")
        if doubts:
            raise Undecided(doubts[0])

    def _inputs_differ(self, subject: Subject, scene: ReadyScene) -> bool:
        inputs = self._fingerprints(scene.program).inputs
        return self.kind is EditKind.LANGUAGE_MODEL or subject.fingerprints.inputs != inputs

    def _language_models(self, subject: Subject, scene: ReadyScene) -> Iterator[_Search]:
        if self._inputs_differ(subject, scene):
            for name, model in subject.program.spec.language_models.items():
                if not model.neural:
                    changed = scene.spec.language_models[name]
                    yield partial(language_model_difference, name, model, changed)

    def _changed(
        self, subject: Subject, scene: ReadyScene, probes: list[Probe]
    ) -> Iterator[tuple[str, Probe, frozenset[str]]]:
        old, new = subject.fingerprints, self._fingerprints(scene.program)
        all_differ = old.tables != new.tables or self._inputs_differ(subject, scene)
        for agent in subject.agents:
            parameters = old.parameters(agent) | new.parameters(agent)
            for probe in distinct(probes, parameters):
                if all_differ or old.of(agent, probe.settings) != new.of(agent, probe.settings):
                    yield agent, probe, parameters

    def _suspects(
        self, subject: Subject, before: ReadyScene, after: ReadyScene
    ) -> Iterator[_Suspect]:
        before.forget_other_shapes()  # which an earlier mutant may have left
        pair = ScenePair(before, after)
        for agent, probe, parameters in self._changed(subject, after, subject.probes):
            yield _Suspect(subject.key, pair, agent, probe, parameters)
        moved = {n: v for n, v in after.defaults.items() if v != before.defaults.get(n)}
        for term, probe in product(subject.levelled if moved else (), subject.probes):
            old, new = (
                self.before.agent_at(subject, term, each | probe.settings) for each in ({}, moved)
            )
            if old and new and old != new:
                yield _Suspect(
                    subject.key, pair, old, probe, subject.fingerprints.parameters(old), new
                )

    def _in_small_scenes(self, law: Law) -> str | None:
        """Looks for a move in a sample of a law's scenes. None means no agent is affected."""
        finding = next(each for each in self.after.file.findings if each.name == law.name)
        try:
            if finding.error:  # through an alias
                raise finding.error
            template = searches(self.after.file, finding)[0].template
        except InputError:
            return "the scene becomes ill-formed"
        changed = [
            (subject.key, change)
            for subject in law.subjects
            for change in self._changed(subject, template.first.scenes[subject.key], law.probes)
        ]
        if not changed:
            return None
        for small in law.small_scenes:
            before, after = law.template.ladder(small).scenes, template.ladder(small).scenes
            pairs = {key: ScenePair(before[key], after[key]) for key in before}
            for key, change in changed:
                with suppress(Undecided):
                    if found := _Suspect(key, pairs[key], *change).at_its_point(thorough=False):
                        return f"{found} in {one_line_scene(small)}"
        raise Undecided(f"nothing moves in a sample of the scenes of {law.name}")
