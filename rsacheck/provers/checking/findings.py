"""Checks the findings of one file, and gives their results."""

from __future__ import annotations

from collections import deque
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, assert_never

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, LimitReached, MissingExtra
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import UNKNOWN
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.files.reading.findings import FindingsFile
from rsacheck.files.reading.scenes import standard_scene
from rsacheck.language.model.findings import AtPoint, Exists, Finding, ForAll, ForScenes, OverValues
from rsacheck.language.model.scenes import MAIN
from rsacheck.language.resolution.doubts import may_mean
from rsacheck.language.resolution.fits import reads_draws, reads_fit
from rsacheck.language.resolution.program import Program, resolved
from rsacheck.language.resolution.unread import slips
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.checking.measurements import (
    expect_texts,
    measuring,
    neural_models,
    no_new_models,
)
from rsacheck.provers.checking.outcomes import (
    Outcome,
    Progress,
    at_point,
    checked_settings,
    conclude,
    conditions,
    no_progress,
)
from rsacheck.provers.proving.comparability import check_criteria
from rsacheck.provers.proving.ladder import Decision, Ladder, refuse_vacuous
from rsacheck.provers.proving.scenes import checked_scene
from rsacheck.provers.results import FindingResult, ReportedError, RunReport, Verdict

if TYPE_CHECKING:
    from rsacheck.base.running.cluster import Cluster
    from rsacheck.provers.checking.all_scenes import Hunt
    from rsacheck.provers.fitting.store import Fits, FittedScenes

_EVIDENCE_SECONDS = 10
_MOST_SCENES_COMPARED = 20  # for domains to share, lest the time grow with the square


class FileChecker:
    def __init__(self, file: FindingsFile) -> None:
        self.file = file
        self.jobs = 1  # for a long search of scenes
        self.cluster: Cluster | None = None
        self.progress: Progress = no_progress

    @cached_property
    def programs(self) -> dict[str, Program | InputError]:
        """The scenes, as far as they can be checked without evaluating anything."""
        sound: dict[str, Program] = {}
        errors: dict[str, InputError] = {}
        specs = self.file.scenes or {MAIN: standard_scene()}
        for key, spec in specs.items():
            try:
                if isinstance(spec, InputError):
                    raise spec
                sound[key] = resolved(spec)
            except InputError as error:
                errors[key] = error.with_traceback(None)
        claims = [each for finding in self.file.findings for each in finding.expressions]
        errors |= slips(sound, claims) if sound else {}
        return {key: errors.get(key) or sound[key] for key in specs}

    @cached_property
    def scenes(self) -> dict[str, ReadyScene | InputError | LimitReached]:
        return self._scenes(self.programs)

    def _scenes(self, keys: Iterable[str]) -> dict[str, ReadyScene | InputError | LimitReached]:
        found: dict[str, ReadyScene | InputError | LimitReached] = {}
        latest = deque[ReadyScene](maxlen=_MOST_SCENES_COMPARED)
        for key in keys:
            scene = found[key] = self._scene(key, latest)
            if isinstance(scene, ReadyScene):
                latest.append(scene)
        return found

    def _scene(
        self, key: str, others: Sequence[ReadyScene]
    ) -> ReadyScene | InputError | LimitReached:
        if isinstance(program := self.programs[key], InputError):
            return program
        try:
            with clock.running():
                return checked_scene(program, others)
        except InputError as error:
            return error
        except LimitReached as limit:
            return LimitReached(f"while the scene was built: {limit}")

    def problems(self) -> list[ReportedError]:
        # A scene that is only there for generated worlds is checked together with them.
        generated = all(finding.bounds or finding.error for finding in self.file.findings)
        scenes = self.programs if generated else self.scenes
        errors = [scene for scene in scenes.values() if isinstance(scene, InputError)]
        fallback = self.file.findings[0].place.span()
        return list(dict.fromkeys(ReportedError.of(error, fallback) for error in errors))

    @property
    def sound_scenes(self) -> dict[str, ReadyScene]:
        return {key: scene for key, scene in self.scenes.items() if isinstance(scene, ReadyScene)}

    @cached_property
    def _ladder(self) -> Ladder:
        return Ladder(self.sound_scenes)

    def whole_ladder(self, keys: Sequence[str] | None = None) -> Ladder:
        """A ladder of all the scenes, or just of these. It raises the error of any."""
        scenes = {}
        for key, scene in (self._scenes(keys) if keys else self.scenes).items():
            if not isinstance(scene, ReadyScene):
                raise scene
            scenes[key] = scene
        return Ladder(scenes) if keys else self._ladder

    def ladder_for(self, finding: Finding) -> Ladder:
        """The ladder that decides a finding, with fitted parameters if it asks for them."""
        _refuse_broken_scenes(finding, self.scenes)
        ladder = self._ladder.about(map(self._ladder.resolve, finding.expressions))
        ladder = self.fitted(finding).ladder(ladder) if finding.is_fitted else ladder
        settings = checked_settings(ladder, finding.settings, finding.setting_places)
        for claim in finding.claims:
            check_criteria(ladder, ladder.resolve(claim), settings, finding.varied)
        return ladder

    @cached_property
    def fits(self) -> Fits:
        from rsacheck.provers.fitting.store import Fits

        fits = Fits(self._ladder)
        fits.progress = lambda doing: self.progress(doing, 0, None)
        return fits

    def fitted(self, finding: Finding) -> FittedScenes:
        return self.fits.fitted([*map(self._ladder.resolve, finding.expressions)], finding.starts)

    def check(self, finding: Finding, seconds: float | None = None) -> FindingResult:
        return self.examine(finding, seconds)[0]

    def report_on(self, names: Container[str], seconds: float | None) -> RunReport:
        chosen = (finding for finding in self.file.findings if finding.name in names)
        return RunReport([self.check(each, seconds) for each in chosen], self.problems())

    def examine(
        self, finding: Finding, seconds: float | None = None, hunt: Hunt | None = None
    ) -> tuple[FindingResult, list[Outcome]]:
        outcomes: list[Outcome] = []
        span = finding.place.span()
        result = FindingResult(span.file, span.line, finding.name, says=finding.says)
        result.source = finding.source or self.file.source
        result.claims = [claim.text for claim in finding.claims]
        result.expect = "refuted" if finding.expect_refuted else "holds"
        result.conditions, result.defined = conditions(finding), self.file.defined
        try:
            if finding.error:
                raise finding.error
            with measuring(self.file, result), clock.running(seconds):
                outcomes = self._outcomes_or_skip(finding, hunt)
            for outcome in outcomes:
                refuse_vacuous(outcome.decision)
            allowed = min(_EVIDENCE_SECONDS, seconds or _EVIDENCE_SECONDS)
            with no_new_models(self.file), clock.running(allowed):
                conclude(result, finding, outcomes)
        except SceneBroken as broken:
            result.verdict, result.problem = Verdict.ERROR, ReportedError.of(broken, span)
            result.message, result.summary = result.problem.message, "its scene has an error"
        except InputError as error:
            if isinstance(error, MissingExtra) and self.file.optional:
                result.verdict, result.ok, result.message = Verdict.SKIPPED, True, error.message
            else:
                result.verdict, result.problem = Verdict.ERROR, ReportedError.of(error, span)
                result.message = result.problem.message
        except LimitReached as limit:
            result.message = str(limit)
        return result, outcomes

    def _outcomes_or_skip(self, finding: Finding, hunt: Hunt | None) -> list[Outcome]:
        """A claim that needs the missing extra must not hide one that fails without it."""
        try:
            return self._outcomes(finding, hunt)
        except MissingExtra as missing:
            if not self.file.optional or finding.is_existential:
                raise
            found = [
                o for claim in finding.claims for o in self._without_extra(finding, claim, hunt)
            ]
            for outcome in found:
                refuse_vacuous(outcome.decision)
            if all(each.decision.truth is (not finding.expect_refuted) for each in found):
                raise
            unchecked = Decision(UNKNOWN, "", {}, reason=missing.message)
            return [*found, Outcome(finding.claims[0], unchecked, None)]

    def _without_extra(self, finding: Finding, claim: Syntax, hunt: Hunt | None) -> list[Outcome]:
        """The claim's outcome; or else that of a part which alone goes against expectation."""
        with suppress(MissingExtra):
            return self._outcomes(replace(finding, claims=(claim,)), hunt)
        decisive = "or" if finding.expect_refuted else "and"
        if isinstance(claim, tree.Logic) and claim.operators[0] == decisive:
            for part in claim.operands:
                with suppress(InputError):  # the part that cannot be read may have guarded it
                    found = self._without_extra(finding, part, hunt)
                    if any(each.decision.truth is finding.expect_refuted for each in found):
                        return found
        return []

    def _outcomes(self, finding: Finding, hunt: Hunt | None) -> list[Outcome]:
        match finding.quantifier:
            case AtPoint() | ForAll() | Exists() | OverValues():
                return self._in_own_scenes(finding)
            case ForScenes():
                return self._in_all_scenes(finding, hunt)
        assert_never(finding.quantifier)

    def _in_all_scenes(self, finding: Finding, hunt: Hunt | None) -> list[Outcome]:
        from rsacheck.provers.checking.all_scenes import SceneSearchRun
        from rsacheck.provers.checking.unbounded.best_scene import bests_in, with_best_scenes

        if finding.is_fitted or finding.starts or finding.draws:
            message = "a fit is of one scene, so it cannot go with for_scenes"
            raise InputError(message, finding.place)
        _refuse_broken_scenes(finding, self.programs)
        # A neural model stays here: one copy, and one record of it.
        jobs, cluster = (1, None) if neural_models(self.file) else (self.jobs, self.cluster)
        if any(map(bests_in, finding.claims)) and not any(
            "best" in e.definitions for e in self.file.readable_scenes.values()
        ):

            def law(made: Finding) -> list[Outcome]:  # workers could not read it from the file
                return SceneSearchRun(self.file, made, 1, None, self.progress).outcomes()

            return [
                with_best_scenes(law, finding, e)
                if bests_in(e)
                else law(replace(finding, claims=(e,)))[0]
                for e in finding.claims
            ]
        return SceneSearchRun(self.file, finding, jobs, cluster, self.progress).outcomes(hunt)

    def _in_own_scenes(self, finding: Finding) -> list[Outcome]:
        ladder = self.ladder_for(finding)
        ladder.start_afresh()
        settings = checked_settings(ladder, finding.settings, finding.setting_places)
        expect_texts([ladder.resolve(claim) for claim in finding.claims])
        contests = [claim for claim in finding.claims if reads_fit(ladder.resolve(claim))]
        for each in finding.conditions:
            if reads_fit(ladder.resolve(each)):
                raise InputError(
                    "a range or an assumption cannot read a best value or a posterior", each
                )
        if finding.starts and not contests and not finding.is_fitted:
            message = "starts would be ignored, since no claim here reads a fit"
            raise InputError(message, finding.place, "remove it, or write with: fitted")
        if finding.draws and not any(reads_draws(ladder.resolve(each)) for each in contests):
            message = "draws would be ignored, since no claim here reads a posterior"
            raise InputError(message, finding.place, "remove it")
        found: list[Outcome] = []
        for claims in [finding.claims] if finding.is_existential else zip(finding.claims):
            if contest := next((claim for claim in claims if claim in contests), None):
                from rsacheck.provers.checking.fits import with_maxima

                found.append(with_maxima(self.fits, ladder, finding, contest, settings))
            elif isinstance(finding.quantifier, OverValues):
                from rsacheck.provers.checking.unbounded.values import ValuesRun

                found += ValuesRun(ladder, finding, claims, settings).outcomes()
            elif finding.ranges:
                from rsacheck.provers.checking.ranges import over_range

                found += over_range(ladder, finding, claims, settings)
            else:
                found += (at_point(ladder, claim, settings) for claim in claims)
        if finding.is_fitted:
            from rsacheck.provers.checking.fits import at_fitted_values

            fitted = self.fitted(finding)
            return [at_fitted_values(each, ladder, finding, fitted) for each in found]
        return found


def _refuse_broken_scenes(
    finding: Finding, scenes: Mapping[str, ReadyScene | Program | InputError | LimitReached]
) -> None:
    """A broken scene spoils the findings that might mean it, and no others."""
    broken = {key: each for key, each in scenes.items() if isinstance(each, Exception)}
    if not broken:
        return
    sound = {
        key: each.program if isinstance(each, ReadyScene) else each
        for key, each in scenes.items()
        if not isinstance(each, Exception)
    }
    for key, error in broken.items():
        if not sound or may_mean(finding, key, sound):
            raise SceneBroken(error) if isinstance(error, InputError) else error


class SceneBroken(InputError):
    def __init__(self, error: InputError) -> None:
        super().__init__(error.message, None, error.hint)
        self.error, self.places, self.within = error, error.places, error.within
        self.trial = error.trial
