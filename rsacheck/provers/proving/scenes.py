"""A resolved scene, made ready to evaluate."""

from __future__ import annotations

from collections.abc import Sequence

from rsacheck.base.errors import InputError, Undecided
from rsacheck.engines.evaluation import checks
from rsacheck.engines.evaluation.library import Library
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.engines.lowering.shortcut import ArrayShortcut
from rsacheck.language.model.scenes import MAIN
from rsacheck.language.resolution import vocabulary
from rsacheck.language.resolution.columns import check_comparisons
from rsacheck.language.resolution.program import Program
from rsacheck.provers.proving.ladder import Ladder, Rung


def checked_scene(program: Program, others: Sequence[ReadyScene] = ()) -> ReadyScene:
    """Resolve a scene, evaluate its domains, and refuse any name that it does not have.

    It takes over the domains of another that differs only in its parameters, if there is one.
    """
    spec, written = program.spec, program.as_written
    scene, specs = ReadyScene(spec, Library(program)), program.scope.specs
    if twin := next(filter(scene.has_the_domains_of, others), None):
        scene.shapes = dict(twin.shapes)
    for other in others:
        other.spare_runner = None  # or memory would grow with the scenes
    literal = vocabulary.literal_names(program)
    vocabulary.check_own_names(spec, dict.fromkeys(spec.lexicon, "word"))
    ladder = Ladder({MAIN: scene})
    try:
        evaluated, scene.words = ladder.climb(checks.evaluated_names, {})
    except InputError as error:
        # An unknown name acts as text, so it may be what went wrong.
        span = error.span()
        for readings in written if span else ():
            lines = (node.span().line for term in readings for node, _ in vocabulary.mentions(term))
            if span and span.line in lines:
                vocabulary.check_mentions(readings, literal, specs)
        raise error.at(spec.place) from None
    except Undecided as undecided:
        raise InputError(f"this scene could not be built: {undecided}", spec.place) from None
    if isinstance(arrays := ladder.engine(Rung.TABLES).arrays, ArrayShortcut):
        scene.spare_runner = arrays.runner
    scene.own_shapes = len(scene.shapes)
    scene.names = literal | (evaluated - vocabulary.doubtful_names(program))
    for readings in written:
        vocabulary.check_mentions(readings, scene.names, specs)
    check_comparisons((term for readings in written for term in readings), [program])
    return scene
