"""Judges one claim in generated scenes."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import comb
from typing import TypeAlias

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, MissingExtra, Undecided
from rsacheck.base.values.kinds import UNKNOWN
from rsacheck.base.values.texts import tokens
from rsacheck.engines.evaluation.claims import Claims
from rsacheck.engines.evaluation.library import Library
from rsacheck.engines.evaluation.vacuity import watched_folds
from rsacheck.language.model.findings import Finding, SceneBounds
from rsacheck.language.model.scenes import Entry, SceneSpec, Settings, Table
from rsacheck.language.model.small_scenes import FULLY_TRUE, SmallScene
from rsacheck.language.resolution import dependencies
from rsacheck.language.resolution.inheritance import FUNCTION_OF_KEY, hider
from rsacheck.language.resolution.names import Scope
from rsacheck.language.resolution.program import Program
from rsacheck.language.resolution.resolver import Resolver
from rsacheck.language.resolution.terms import DefinitionCall, Term
from rsacheck.language.resolution.vocabulary import own_names
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.proving import symmetry, wording
from rsacheck.provers.proving.enumeration import Batch, Lexicon, renamings
from rsacheck.provers.proving.ladder import Decision, Ladder, Rung, merge_folds
from rsacheck.provers.proving.scenes import checked_scene

# A domain for generated names that the scene's entries mention, since a small scene may lack them.
OTHER_NAMES = "other_names"
_LARGEST_TRIAL = 4
FEWEST_LANES = 10
_MOST_LANES = 4096
_MOST_REMEMBERED = 500_000

# The claim's truth in one scene and the assumption's, or None where that is not certain.
_Truths: TypeAlias = tuple[bool | None, bool | None]


@dataclass
class Tally:
    """What some scenes showed. Folds are known by their position, so that this can be pickled."""

    scenes: int = 0  # that met the assumption
    folds: dict[int, bool] = field(default_factory=dict)
    refuted: SmallScene | None = None
    undefined: SmallScene | None = None
    undecided: SmallScene | None = None
    observed: bool = False

    @property
    def is_vacuous(self) -> bool:
        return not all(self.folds.values())

    @property
    def is_final(self) -> bool:
        """Whether the search can stop. A counterexample counts only if the claim is not vacuous."""
        return self.undefined is not None or (self.refuted is not None and not self.is_vacuous)

    def add(self, later: Tally) -> None:
        self.scenes += later.scenes
        merge_folds(self.folds, later.folds)
        self.refuted = self.refuted or later.refuted
        self.undefined = self.undefined or later.undefined
        self.undecided = self.undecided or later.undecided
        self.observed |= later.observed


class Template:
    """A file's scenes, each with room for generated worlds, lexicon and utterances."""

    def __init__(
        self, specs: Mapping[str, SceneSpec], finding: Finding, bounds: SceneBounds
    ) -> None:
        self.place = bounds.place
        self.bare = {key: _without_data(spec) for key, spec in specs.items()}
        self.programs = {key: Program(spec) for key, spec in self.bare.items()}
        settings = {name: setting.value for name, setting in finding.settings.items()}
        written = self.terms([*finding.claims, *filter(None, [bounds.assume])])
        _refuse_hidden_tables(written, bounds)
        self.other_names = self._other_names(written, settings, bounds)
        for key in specs if self.other_names else ():
            table = Table(self.other_names, [self.place] * len(self.other_names))
            domains = {**self.bare[key].domains, OTHER_NAMES: Entry(self.place, table)}
            self.bare[key] = replace(self.bare[key], domains=domains)
        try:
            self.first = self._checked(_plainest(1, 1))
        except InputError:
            if bounds.assume is None:
                raise
            # A domain may be empty in the small scenes that the assumption leaves out.
            words = min(bounds.words, bounds.utterances, _LARGEST_TRIAL)
            self.first = self._checked(_plainest(min(bounds.worlds, _LARGEST_TRIAL), words))

    def terms(self, nodes: Sequence[Syntax]) -> list[Term]:
        """The nodes' terms, resolved in the scenes as they stand before any is generated."""
        return [Resolver(Scope(self.programs)).term(node) for node in nodes]

    def _other_names(
        self, written: list[Term], settings: Settings, bounds: SceneBounds
    ) -> list[str]:
        most = {"w": bounds.worlds, "x": bounds.words}
        found = symmetry.generated_names(self.programs.values(), written, settings)
        names = {name for name in found if len(name) < 10 and int(name[1:]) <= most[name[0]]}
        for spec in self.bare.values():
            if spec.cost and isinstance(spec.cost.content, Table):
                names |= {
                    str(key) for key in spec.cost.content.keys if names.issuperset(tokens(key))
                }
        return sorted(names)

    def _checked(self, scene: SmallScene) -> Ladder:
        specs = self._specs(scene)
        return Ladder({key: checked_scene(Program(spec)) for key, spec in specs.items()})

    def _specs(self, scene: SmallScene) -> dict[str, SceneSpec]:
        domains, lexicon, prior = scene.entries(self.place)
        return {
            key: replace(spec, domains=spec.domains | domains, lexicon=lexicon, prior=prior)
            for key, spec in self.bare.items()
        }

    @cached_property
    def thorough(self) -> tuple[dict[str, Library], Claims]:
        """Code that evaluates every item of an `all`, `any` or `product`, in whatever order."""
        scenes = self.first.scenes
        libraries = {key: Library(each.program, stops_early=False) for key, each in scenes.items()}
        return libraries, Claims(scenes, stops_early=False)

    def ladder(self, scene: SmallScene, thorough: bool = False) -> Ladder:
        libraries, claims = self.thorough if thorough else ({}, self.first.claims)
        scenes = {
            key: self.first.scenes[key].with_data(spec, scene.world_names, libraries.get(key))
            for key, spec in self._specs(scene).items()
        }
        return Ladder(scenes, claims)


def _plainest(worlds: int, words: int) -> SmallScene:
    return SmallScene(tuple((word,) for word in range(words)), ((FULLY_TRUE,) * words,) * worlds)


def _refuse_hidden_tables(written: Sequence[Term], bounds: SceneBounds) -> None:
    generated = {FUNCTION_OF_KEY[key]: key for key in ("lexicon", *["prior"] * bounds.priors)}
    for term in dependencies.reach(written):
        if isinstance(term, DefinitionCall) and (key := generated.get(term.name)):
            message = f"for_scenes generates the {key}, which this definition would hide"
            hint = "remove it, or state the law of a scene without it"
            raise InputError(message, hider(term.scene.spec, key), hint)


def _without_data(spec: SceneSpec) -> SceneSpec:
    for kind, name, place in own_names(spec):
        if symmetry.GENERATED_NAME.fullmatch(name):
            message = f'the {kind} "{name}" has a name that for_scenes gives to a world or word'
            raise InputError(message, place, "rename it")
    if spec.prior and "worlds" not in spec.domains:
        hint = "to vary it, write priors: true"
        raise InputError(
            "for_scenes takes a uniform prior, so this one would be ignored", spec.prior.place, hint
        )
    return replace(spec, domains=spec.further_domains, lexicon={}, prior=None)


class SceneSearch:
    def __init__(
        self, template: Template, finding: Finding, claim: Syntax, settings: Settings
    ) -> None:
        assert finding.bounds is not None
        self.template, self.finding, self.claim, self.settings = template, finding, claim, settings
        self.assume, self._has_every_prior = finding.bounds.assume, finding.bounds.has_every_prior
        roots = claim, *finding.conditions, *filter(None, [self.assume])
        self.nodes = [part for each in roots for part in tree.walk(each)]
        written = [claim, *filter(None, [self.assume]), *finding.conditions]
        for node in written:
            template.first.compile(node)
        resolved = template.terms(written)
        for each in finding.ranges if self.assume else ():
            if dependencies.depends_on([template.first.resolve(written[1])], each.parameter):
                message = f"this assumption depends on {each.parameter}, which ranges"
                raise InputError(
                    message, self.assume, "write that part beside for_all, under assume"
                )
        self._watched = [*map(self.nodes.index, watched_folds(resolved[0]))]
        # The folds that had items in an earlier batch, by whether every renaming was tried.
        self._with_items: dict[bool, set[int]] = {False: set(), True: set()}
        programs = [*template.programs.values()]
        self.symmetric = symmetry.is_symmetric(programs, resolved, settings)
        self._ignores_wording = self.symmetric and wording.ignores_wording(programs, resolved)
        self._by_meaning: dict[Lexicon, _Truths] = {}

    def forget_batches(self) -> None:
        """For a batch that comes out of order, which must not count on what later ones showed."""
        for folds in self._with_items.values():
            folds.clear()

    def decide(self, scene: SmallScene) -> tuple[Decision, Settings]:
        """Decides the claim in an admitted scene, and gives any parameters that refute it."""
        if self._has_every_prior and scene.prior is None:
            return self._under_any_prior(scene, False)[0] or Decision(True, "", {}), {}
        ladder = self.template.ladder(scene)
        self._premise(ladder)  # since it may be what is undefined
        return self._conclusion(ladder)

    def _premise(self, ladder: Ladder) -> Decision:
        return ladder.decide(self.assume, self.settings) if self.assume else Decision(True, "", {})

    def _conclusion(self, ladder: Ladder) -> tuple[Decision, Settings]:
        if not self.finding.ranges:
            return ladder.decide(self.claim, self.settings), {}
        from rsacheck.provers.proving import points, ranges

        box = ranges.checked_box(ladder, self.finding.ranges, self.settings)
        result = ranges.decide_range(
            ladder, [self.claim], self.settings, box, self.finding.conditions
        )
        point = points.settings_at(result.found or {})
        if point is None:  # no scene can be saved with it
            return Decision(UNKNOWN, "", {}, reason="it fails only at irrational values"), {}
        return result.decision, point

    def _under_any_prior(
        self, scene: SmallScene, thorough: bool
    ) -> tuple[Decision | None, SmallScene]:
        """None if the assumption never holds. A scene that refutes the claim has its prior."""
        from rsacheck.provers.proving import ranges
        from rsacheck.provers.proving.any_prior import AnyPrior

        plain = self.template.ladder(scene)
        conditions = [*filter(None, [self.assume]), *self.finding.conditions]
        roots = [*map(plain.resolve, (self.claim, *conditions))]
        prior = AnyPrior(plain, roots, self.settings, self.claim, not thorough)
        box = ranges.checked_box(prior.ladder, (*prior.ranges, *self.finding.ranges), self.settings)
        try:
            found = ranges.decide_range(prior.ladder, [self.claim], self.settings, box, conditions)
        except ranges.NoPointAdmitted:
            return None, scene
        if found.found is None:
            return found.decision, scene
        if (weights := prior.apart(found.found)[0]) is None:  # no scene can be saved with it
            return Decision(UNKNOWN, "", {}), scene
        return found.decision, replace(scene, prior=(*weights.values(),))

    def judge(self, scene: SmallScene, thorough: bool = False) -> Tally:
        scene = (
            replace(scene, prior=scene.prior or (1,))
            if self._has_every_prior and len(scene.degrees) == 1
            else scene
        )
        try:
            if self._has_every_prior and scene.prior is None:
                (decision, scene), premise = (
                    self._under_any_prior(scene, thorough),
                    Decision(True, "", {}),
                )
                if decision is None:
                    return Tally()
            else:
                ladder = self.template.ladder(scene, thorough)
                premise = self._premise(ladder)
                if premise.truth is False:  # leaving a scene out may rest on a measurement, too
                    return Tally(observed=premise.observed)
                if premise.truth is UNKNOWN:
                    return Tally(1, undecided=scene)
                decision, _ = self._conclusion(ladder)
        except MissingExtra:
            raise
        except InputError:
            return Tally(1, undefined=scene)
        folds = {self.nodes.index(fold): had_items for fold, had_items in decision.folds.items()}
        refuted = scene if decision.truth is False else None
        undecided = scene if decision.truth is UNKNOWN else None
        return Tally(1, folds, refuted, None, undecided, premise.observed or decision.observed)

    def judge_up_to_renaming(self, scene: SmallScene) -> Tally:
        """In another order, an `any` might reach an undefined item before its true one. So all
        items are evaluated, and if one is undefined or undecided, every renaming is tried."""
        tally = self.judge(scene, thorough=True)
        if tally.undefined is None and tally.undecided is None:
            return tally
        every = _until_final(map(self.judge, renamings(scene)))
        return replace(every, scenes=min(1, every.scenes))

    def search(self, batch: Batch) -> Tally:
        judge = self.judge if batch.symmetries is None else self.judge_up_to_renaming
        total, lexicons = Tally(), batch.lexicons()
        while not total.is_final and (lot := [*itertools.islice(lexicons, _MOST_LANES)]):
            tally = self._in_lanes(batch, lot, judge)
            for each in [tally] if tally else map(judge, map(batch.scene, lot)):
                total.add(each)
                if total.is_final:
                    break
        seen = self._with_items[batch.symmetries is None]
        seen.update(fold for fold, had_items in total.folds.items() if had_items)
        return total

    def _in_lanes(
        self, batch: Batch, lexicons: Sequence[Lexicon], judge: Callable[[SmallScene], Tally]
    ) -> Tally | None:
        """Lanes only pass over scenes that cannot count against the claim.

        None if another does: the scenes are then judged in order, so the same one is reported.
        """
        if (
            self.finding.ranges
            or self._has_every_prior
            or any(spec.neural for spec in self.template.bare.values())
        ):
            return None
        if self._ignores_wording and batch.symmetries is not None:
            truths = self._truths_by_meaning(batch, lexicons)
        else:
            truths = self._truths(batch, lexicons)
        if all(each == (None, None) for each in truths):
            return None
        total = Tally(folds=dict.fromkeys(self._with_items[batch.symmetries is None], True))
        for lexicon, (holds, premise) in zip(lexicons, truths, strict=True):
            if premise and holds and all(map(total.folds.get, self._watched)):
                total.scenes += 1
            elif premise is not False:
                total.add(judge(batch.scene(lexicon)))
                if total.refuted or total.undefined:
                    return None
        return total

    def _truths_by_meaning(self, batch: Batch, lexicons: Sequence[Lexicon]) -> list[_Truths]:
        """Languages of one size share their lanes, since a graph costs more to build than run."""
        plain, known = batch.in_single_words(), self._by_meaning
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        # Every utterance is true of some world, so a lexicon shows how many there are.
        wanted = batch.single_word_lexicons(lexicons)
        if new := [each for each in dict.fromkeys(wanted) if each not in known]:
            if comb(2**plain.words + plain.worlds - 2, plain.worlds) <= _MOST_LANES:
                new = [*plain.lexicons()]
            known.update(zip(new, self._truths(plain, new), strict=True))
        return [known[each] for each in wanted]

    def _truths(self, batch: Batch, lexicons: Sequence[Lexicon]) -> list[_Truths]:
        uncertain: list[_Truths] = [(None, None)] * len(lexicons)
        if len(lexicons) < FEWEST_LANES:
            return uncertain
        from rsacheck.engines.lowering.lanes import truths_in_lanes

        ladder = self.template.ladder(batch.scene(lexicons[0]), batch.symmetries is not None)
        claims = [ladder.resolve(each) for each in (self.claim, self.assume) if each]
        try:
            task = partial(truths_in_lanes, claims=claims, lexicons=lexicons)
            truths = ladder.climb(task, self.settings, (Rung.BALLS,))
        except (InputError, Undecided):
            return uncertain
        premises = truths[1] if self.assume else [True] * len(lexicons)
        return [*zip(truths[0], premises, strict=True)]


def _until_final(tallies: Iterable[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.add(tally)
        if total.is_final:
            break
    return total
