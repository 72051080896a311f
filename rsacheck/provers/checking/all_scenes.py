"""Runs the search for a `for_scenes` claim: exhaustive or sampled, in one process or several."""

from __future__ import annotations

import itertools
import random
import time
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, LimitReached
from rsacheck.base.running.workers import in_parallel
from rsacheck.base.values.kinds import UNKNOWN
from rsacheck.base.values.printing import spelling_of
from rsacheck.files.reading.disk import DiskCopy
from rsacheck.files.reading.findings import FindingsFile, read_findings_file
from rsacheck.files.reading.scenes import standard_scene
from rsacheck.files.writing import inherited_entries
from rsacheck.language.model.findings import SIZES, Finding
from rsacheck.language.model.scenes import BUILT_IN_DOMAINS, MAIN, SceneSpec, Settings
from rsacheck.language.model.small_scenes import SmallScene
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.names import Scope
from rsacheck.language.resolution.program import Program
from rsacheck.language.resolution.resolver import Resolver
from rsacheck.provers.checking.outcomes import (
    Outcome,
    Progress,
    checked_settings,
    independence,
    parameters_entry,
)
from rsacheck.provers.evidence.viewpoint import Viewpoint, assignments
from rsacheck.provers.proving.comparability import check_criteria
from rsacheck.provers.proving.enumeration import Batch, batches
from rsacheck.provers.proving.ladder import Decision
from rsacheck.provers.proving.scene_search import OTHER_NAMES, SceneSearch, Tally, Template

if TYPE_CHECKING:
    from rsacheck.base.running.cluster import Cluster

_SECONDS_BEFORE_WORKERS = 0.5
_FIXED_SEED = 0
_EXAMPLES_PER_TASK = 100


@dataclass(frozen=True)
class Hunt:
    """Samples from larger scenes than a finding's bounds name."""

    sizes: dict[str, int]
    examples: int
    seed: int

    @staticmethod
    def beyond(
        finding: Finding, sizes: dict[str, int | None], examples: int, seed: int | None
    ) -> Hunt:
        if finding.bounds is None:
            hint = "give it for_scenes: {worlds: 3, words: 3, utterances: 3, length: 2}"
            raise InputError(f"{finding.name} is not a claim about all scenes", finding.place, hint)
        growth = dict(zip(SIZES, (2, 2, 3, 1), strict=True))
        larger = {n: sizes.get(n) or getattr(finding.bounds, n) + growth[n] for n in SIZES}
        return Hunt(larger, examples, random.randrange(10**6) if seed is None else seed)


def searches(file: FindingsFile, finding: Finding) -> list[SceneSearch]:
    """A search for each claim, in just the scenes read, as others may not fit generated worlds."""
    specs = file.readable_scenes or {MAIN: standard_scene()}
    scope = Scope({key: Program(spec) for key, spec in specs.items()})
    touched = dependencies.scenes_touched(map(Resolver(scope).term, finding.expressions))
    read = {key: specs[key] for key, each in scope.scenes.items() if each in touched}
    try:
        return _searches(read or {scope.home: specs[scope.home]}, finding)
    except InputError:
        with suppress(InputError):  # it may use a name that only one of the others lists
            return _searches(specs, finding)
        raise


def _searches(specs: Mapping[str, SceneSpec], finding: Finding) -> list[SceneSearch]:
    assert finding.bounds is not None
    template = Template(specs, finding, finding.bounds)
    settings = checked_settings(template.first, finding.settings, finding.setting_places)
    for claim in finding.claims:
        check_criteria(template.first, template.first.resolve(claim), settings)
    return [SceneSearch(template, finding, claim, settings) for claim in finding.claims]


@dataclass
class _SearchInWorker:
    """Rebuilds one claim's search from the file, and does numbered parts of it."""

    path: Path
    disk: DiskCopy
    finding: str
    claim: int
    latest: int = 0

    @cached_property
    def _search(self) -> SceneSearch:
        with self.disk.in_place_of_disk():
            file = read_findings_file(self.path)
        [finding] = (each for each in file.findings if each.name == self.finding)
        return searches(file, finding)[self.claim]

    def __call__(self, task: tuple[int, Batch | Hunt]) -> Tally:
        number, work = task
        if number < self.latest:  # as when it takes over from a dead worker
            self._search.forget_batches()
        self.latest = number
        return _run_work(self._search, work)


def _run_work(search: SceneSearch, work: Batch | Hunt) -> Tally:
    if isinstance(work, Batch):
        return search.search(work)
    from rsacheck.provers.checking.sampling import sample

    assert search.finding.bounds is not None
    sizes: dict[str, Any] = work.sizes
    return sample(search, replace(search.finding.bounds, **sizes), work.examples, work.seed)


@dataclass
class SceneSearchRun:
    file: FindingsFile
    finding: Finding
    jobs: int
    cluster: Cluster | None
    progress: Progress

    def outcomes(self, hunt: Hunt | None = None) -> list[Outcome]:
        return [self._outcome(search, hunt) for search in searches(self.file, self.finding)]

    def _run(self, search: SceneSearch, works: Iterable[Batch | Hunt], total: Tally) -> None:
        """Add to the tally in the order of the work, so that the jobs change nothing."""
        started, pending = time.monotonic(), iter(works)
        has_workers = self.jobs > 1 or self.cluster is not None
        with ExitStack() as stack:

            def tallies() -> Iterator[Tally]:
                for work in pending:
                    yield _run_work(search, work)
                    if has_workers and time.monotonic() - started > _SECONDS_BEFORE_WORKERS:
                        yield from stack.enter_context(closing(self._in_workers(search, pending)))

            for tally in () if total.is_final else tallies():
                total.add(tally)
                self.progress(f"{self.finding.name}: {total.scenes:,} scenes", 0, None)
                if total.is_final:
                    break

    def _in_workers(
        self, search: SceneSearch, works: Iterable[Batch | Hunt]
    ) -> Generator[Tally, None, None]:
        claim = self.finding.claims.index(search.claim)
        function = _SearchInWorker(self.file.path, self.file.disk, self.finding.name, claim)
        return in_parallel(function, enumerate(works), self.jobs, self.cluster)

    def _outcome(self, search: SceneSearch, hunt: Hunt | None) -> Outcome:
        bounds = self.finding.bounds
        assert bounds is not None
        total, own = Tally(), {name: getattr(bounds, name) for name in SIZES}
        sampled = [Hunt(own, bounds.examples, _FIXED_SEED)] if bounds.examples else []
        method = "sampling" if sampled else "exhaustive"
        try:
            renaming = search.symmetric and not sampled
            self._run(search, sampled or batches(bounds, renaming), total)
            if renaming and total.is_vacuous and not total.is_final:
                # That search also enters the parts of an `any` or `all` that no order reaches.
                total, renaming = Tally(), False
                self._run(search, batches(bounds, renaming), total)
            scenes = (
                f"{total.scenes:,} sampled scenes" if sampled else f"all {total.scenes:,} scenes"
            )
            scenes = scenes.removeprefix("all ").removesuffix("s") if total.scenes == 1 else scenes
            scenes += " up to renaming" if renaming else ""
            if hunt and not total.is_final:
                within, method = total.scenes, "sampling"
                self._run(search, _shares(hunt), total)
                scenes += f", and {total.scenes - within:,} sampled from larger ones"
        except LimitReached as limit:
            reason = f"{limit} (no counterexample in the {total.scenes:,} scenes before that)"
            if total.refuted is None:
                return Outcome(search.claim, Decision(UNKNOWN, "", {}, reason=reason), None)
            raise
        return _summed_up(search, total, method, scenes)


def _shares(hunt: Hunt) -> Iterator[Hunt]:
    for part in itertools.count():
        left = hunt.examples - part * _EXAMPLES_PER_TASK
        if left <= 0:
            return
        yield replace(hunt, examples=min(left, _EXAMPLES_PER_TASK), seed=hunt.seed * 10**9 + part)


def _summed_up(search: SceneSearch, total: Tally, method: str, scenes: str) -> Outcome:
    claim = search.claim
    if total.undefined:
        try:
            search.decide(total.undefined)
        except InputError as error:
            error.message = f"in the scene {one_line_scene(total.undefined)}: {error.message}"
            raise error.at(claim) from None
    if not total.scenes and method == "sampling":
        message = "no sampled scene satisfies this assumption, so the test is vacuous"
        raise InputError(message, search.assume, "raise examples, or assume less")
    if not total.scenes:
        raise InputError(
            "no scene satisfies this assumption, so the claim is vacuous", search.assume
        )
    folds = {search.nodes[place]: had_items for place, had_items in total.folds.items()}
    if total.refuted:
        decision, point = search.decide(total.refuted)
        assert decision.truth is False
        view = Viewpoint(search.template.ladder(total.refuted), search.settings | point)
        preface = f"in {one_line_scene(total.refuted)}" + (
            f" at {assignments(point)}" if point else ""
        )
        counterexample = {
            "scene": _whole_scene(search, total.refuted, point),
            **parameters_entry(point),
        }
        return Outcome(
            claim,
            Decision(False, "counterexample", folds),
            view,
            preface,
            counterexample,
            note=independence(view.ladder, search.finding, claim),
        )
    if total.undecided or total.undefined:
        reason = f"undecided in the scene {one_line_scene(total.undecided or total.undefined)}"
        return Outcome(claim, Decision(UNKNOWN, "", {}, reason=reason), None)
    observed = total.observed or method == "sampling"
    note = independence(search.template.first, search.finding, claim)
    return Outcome(claim, Decision(True, method, folds, observed), None, f"in {scenes}", note=note)


def one_line_scene(scene: Any) -> str:
    def flow(value: Any) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key}: {flow(item)}" for key, item in value.items()) + "}"
        return f"[{', '.join(value)}]" if isinstance(value, list) else str(value)

    return flow(scene.as_mapping())


def _scene_read(search: SceneSearch) -> str:
    """The key of the first scene whose own entries the claim reads; agents come before the rest."""
    ladder = search.template.first
    parts = list(terms.walk(ladder.resolve(search.claim)))
    owners = [p.scene for p in parts if isinstance(p, terms.AgentRead | terms.AgentName)]
    owners += [
        part.scene
        for part in parts
        if isinstance(
            part, terms.DefinitionCall | terms.Parameter | terms.Data | terms.LanguageModelRead
        )
        or (isinstance(part, terms.BuiltInCall) and "cost" in part.function.reads)
        or (isinstance(part, terms.DomainRead) and part.name not in BUILT_IN_DOMAINS)
    ]
    keys = {scene: key for key, scene in ladder.scope.scenes.items()}
    return next(map(keys.__getitem__, owners), ladder.scope.home)


def _whole_scene(search: SceneSearch, scene: SmallScene, point: Settings) -> dict[str, Any]:
    """The generated part, and all else that the claim's scene needs to stand alone."""
    template = search.template
    spec = template.bare[_scene_read(search)]
    # The claim reads no definition that would hide a generated table.
    hiding = ["meaning", *["prior"] * bool(scene.prior)]
    kept = {name: each for name, each in spec.written.items() if name not in hiding}
    mapping = {**scene.as_mapping(), **inherited_entries(replace(spec, written=kept))}
    given = search.settings | point
    if settings := {n: spelling_of(v) for n, v in given.items() if n in spec.parameters}:
        mapping["parameters"] = {**mapping.get("parameters", {}), **settings}
    if template.other_names:
        mapping["domains"] = {**mapping.get("domains", {}), OTHER_NAMES: template.other_names}
    return mapping
