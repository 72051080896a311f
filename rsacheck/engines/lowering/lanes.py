"""A claim in many scenes at once. They differ only in their lexicon, and each has a lane."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rsacheck.base.errors import DECLINED
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.engines.graph.axes import Axis
from rsacheck.engines.lowering import facts
from rsacheck.engines.lowering.columns import PlainKind, as_numeric
from rsacheck.engines.lowering.expressions import lower
from rsacheck.engines.lowering.places import Lanes, Lowering, Place
from rsacheck.language.resolution.terms import Term

_LANES = -3  # the number of their axis, which no other has


def truths_in_lanes(
    model: Model, claims: Sequence[Term], lexicons: Sequence[Sequence[int]]
) -> list[list[bool | None]]:
    """For each claim, its truth in each lexicon, or None where that is not certain.

    The model is that of one such scene. A lexicon gives each world its true words, as bits.
    """
    axis, bits = Axis(len(lexicons), _LANES), np.array(lexicons).T
    words = enumerate(model.scene.spec.lexicon)
    lanes = Lanes(axis, {word: (bits >> place & 1).astype(np.uint8) for place, word in words})
    place = Lowering(model.engine, lower, lanes).place(model)
    is_alike = not any(map(_is_shaped_by_lexicon, model.engine.scenes.values()))
    return [(is_alike and _truths(claim, place)) or [None] * axis.size for claim in claims]


def _is_shaped_by_lexicon(scene: ReadyScene) -> bool:
    """Whether its domains, or the weights that are checked beforehand, differ between lanes."""
    checked = (scene.program.function(name).term for name in scene.plain_own_weights)
    reads = map(facts.reads, (*scene.program.domain_terms, *checked))
    return any(each.agents or each.lexicon for each in reads)


def _truths(claim: Term, place: Place) -> list[bool | None] | None:
    assert place.lowering.lanes is not None
    try:
        node, kind = as_numeric(place.lower(claim))
        cells = place.lowering.runner.run(node).cells
    except DECLINED:
        return None
    each = np.broadcast_to(cells, place.lowering.lanes.axis.size).tolist()
    return [*map({0: False, 1: True}.get, each)] if kind is PlainKind.TRUTH else None
