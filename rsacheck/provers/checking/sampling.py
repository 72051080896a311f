"""Random small scenes from Hypothesis, and a search among them that shrinks what it finds."""

from __future__ import annotations

import itertools
import os
import random
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import hypothesis
from hypothesis import configuration
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample, Unsatisfiable

from rsacheck.base.errors import LimitReached
from rsacheck.base.running.clock import clock
from rsacheck.language.model.findings import SceneBounds
from rsacheck.language.model.small_scenes import FULLY_TRUE, SmallScene, in_order
from rsacheck.provers.proving.scene_search import SceneSearch, Tally

_HEAVIEST_WORLD = 9

_home_lock = threading.Lock()  # Hypothesis has one home folder for the whole process


def _free_home_lock() -> None:
    global _home_lock
    _home_lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_home_lock)


@st.composite
def small_scenes(
    draw: st.DrawFn,
    worlds: int,
    words: int,
    utterances: int,
    length: int,
    priors: bool,
    graded: bool,
) -> SmallScene:
    """Draws a scene that is well formed by construction, so that nothing is filtered away."""
    count = draw(st.integers(1, worlds))
    utterance = st.lists(st.integers(0, words - 1), min_size=1, max_size=length, unique=True).map(
        tuple
    )
    drawn = {draw(utterance) for _ in range(draw(st.integers(1, utterances)))}
    used = sorted(set().union(*drawn))
    language = in_order(tuple(map(used.index, each)) for each in drawn)
    true_words = [{x for x in range(len(used)) if draw(st.booleans())} for _ in range(count)]
    for each in language:
        if not any(world.issuperset(each) for world in true_words):
            true_words[draw(st.integers(0, count - 1))].update(each)
    for world in true_words:
        if not any(map(world.issuperset, language)):
            world.update(draw(st.sampled_from(language)))
    doubt = st.integers(0, FULLY_TRUE - 1) if graded else st.just(0)
    degrees = tuple(
        tuple(FULLY_TRUE - draw(doubt) if x in world else 0 for x in range(len(used)))
        for world in true_words
    )
    prior = tuple(draw(st.integers(1, _HEAVIEST_WORLD)) for _ in range(count)) if priors else None
    return SmallScene(language, degrees, prior)


@contextmanager
def _scratch_home() -> Iterator[None]:
    """Gives Hypothesis a temporary folder, or it would leave one beside the user's files."""
    before = configuration.storage_directory(intent_to_write=False)
    with tempfile.TemporaryDirectory() as folder:
        configuration.set_hypothesis_home_dir(folder)
        try:
            yield
        finally:
            configuration.set_hypothesis_home_dir(str(getattr(before, "path", before)))


class _Stop(BaseException):
    """Ends a run of Hypothesis, which would take an ordinary exception for a failure to shrink."""


def sample(search: SceneSearch, bounds: SceneBounds, examples: int, seed: int) -> Tally:
    """Judges `examples` different random scenes, if there are so many."""
    seen: dict[SmallScene, Tally] = {}
    total = Tally()

    def fails(scene: SmallScene) -> bool:
        if total.scenes >= examples and not (total.refuted or total.undefined):
            raise _Stop
        if scene not in seen:
            try:
                seen[scene] = search.judge(scene)
            except LimitReached as limit:
                raise _Stop from limit
            total.add(seen[scene])
        hypothesis.assume(seen[scene].scenes)
        return bool(seen[scene].refuted or seen[scene].undefined)

    def is_enough(scene: SmallScene) -> bool:
        fails(scene)
        if total.is_final or total.scenes >= examples:
            raise _Stop
        return False

    sizes = bounds.worlds, bounds.words, bounds.utterances, bounds.length
    strategy = small_scenes(*sizes, bounds.priors, bounds.graded)
    settings = hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=4 * examples,  # some repeat a scene
        database=None,
        deadline=None,
        derandomize=False,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    try:
        with (
            clock.aside(),  # whoever has the lock needs turns to finish
            _home_lock,
            clock.turn(),
            _scratch_home(),
            suppress(NoSuchExample, Unsatisfiable),
        ):
            found = hypothesis.find(strategy, fails, settings=settings, random=random.Random(seed))
            smallest = _pruned(search, found)
            total.refuted, total.undefined = smallest.refuted, smallest.undefined
            if not total.is_final:  # vacuous so far, which a larger scene may cure
                hypothesis.find(strategy, is_enough, settings=settings, random=random.Random(seed))
    except _Stop as stop:
        if stop.__cause__ and not total.is_final:
            raise stop.__cause__ from None
    return total


def _pruned(search: SceneSearch, scene: SmallScene) -> Tally:
    """Shrinks a failing scene further than Hypothesis does, by dropping worlds and utterances."""
    while True:
        tallies = (search.judge(each) for each in _smaller(scene) if each.is_well_formed())
        smaller = next(filter(None, (tally.refuted or tally.undefined for tally in tallies)), None)
        if smaller is None:
            return search.judge(scene)
        scene = smaller


def _smaller(scene: SmallScene) -> Iterator[SmallScene]:
    worlds, words = tuple(range(len(scene.degrees))), tuple(range(len(scene.degrees[0])))
    for kept in itertools.combinations(worlds, len(worlds) - 1):
        yield scene.renamed(kept, words)
    for language in itertools.combinations(scene.utterances, len(scene.utterances) - 1):
        used: set[int] = set().union(*language)
        yield replace(scene, utterances=language).renamed(worlds, tuple(sorted(used)))
