"""Claims on a bounded patch, by the branch and bound that bounds a likelihood."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from flint import arb, fmpq

from rsacheck.arithmetic.varying.box_forms import Steps
from rsacheck.arithmetic.varying.range_arithmetic import open_part
from rsacheck.arithmetic.varying.sign_changes import bisected
from rsacheck.base.values.intervals import Box, Interval
from rsacheck.base.values.kinds import UNKNOWN
from rsacheck.engines.boxes.enclosing import enclose
from rsacheck.engines.boxes.frontier import Frontier
from rsacheck.engines.boxes.margins import margin
from rsacheck.engines.boxes.outline import Outline
from rsacheck.engines.boxes.pieces import LARGEST_END, Piece, Sides, ends_of, in_floats, nearest_in
from rsacheck.engines.boxes.tape import Tape
from rsacheck.engines.evaluation.vacuity import has_steady_folds, watched_folds
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.arithmetic import GraphArithmetic
from rsacheck.engines.graph.axes import Array
from rsacheck.engines.graph.flags import require_flags
from rsacheck.engines.graph.nodes import Declined, Op, node
from rsacheck.engines.lowering.columns import PlainKind, as_numeric
from rsacheck.engines.lowering.expressions import lower
from rsacheck.engines.lowering.places import Lowering
from rsacheck.engines.lowering.programs import all_checked_totals
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import dependencies
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.proving import points
from rsacheck.provers.proving.ladder import Ladder, Rung
from rsacheck.provers.proving.patches import THIN, Cell, Cut, Patch
from rsacheck.provers.proving.piece_cache import PieceCache

_EDGES_PER_STEP = 100  # in one box
_STEPS_PER_ROUND = 200
_JUST_BELOW_ZERO = math.nextafter(0, -1)
_TIE = 1e-9
_INSET = 2.0**-40  # of a side, since a tape may not hold at its ends
_CUTS_PER_UNIT = 10**11
_MARGINS = {goal: partial(margin, goal) for goal in (True, False, None)}


class BoxProver:
    def __init__(
        self, ladder: Ladder, claims: Sequence[Syntax], settings: Settings, box: Box, steps: Steps
    ) -> None:
        self.ladder, self.settings, self.box, self.steps = ladder, settings, box, steps
        self.terms = [*map(ladder.resolve, claims)]
        self.folds = [fold for term in self.terms for fold in watched_folds(term)]
        self.has_steady_folds = all(has_steady_folds(term, box) for term in self.terms)
        self.is_usable = not dependencies.reaches_neural_model(self.terms)
        self._pieces = PieceCache([*box])

    def _outline(self, patch: Patch, sound_at: Settings) -> tuple[Outline, tuple[int, int]]:
        """Outlines the claims' truth, and a number that is defined only where the model is."""
        require_flags()
        lowering = Lowering(self.ladder.engine(Rung.TABLES), lower)
        model = lowering.engine.model(self.ladder.scope.home, self.settings | sound_at)
        coordinates = {name: node(Op.INPUT, detail=(name, ())) for name in self.box}
        every_side = Patch(dict.fromkeys(self.box, Interval(None, None)), patch.slants)
        place = lowering.place(model, every_side.parameters(GraphArithmetic(), coordinates))
        truths = [as_numeric(place.lower(term)) for term in self.terms]
        if any(each.kind is not PlainKind.TRUTH for each in truths):
            raise Declined
        steps, outline = [each.node for each in truths], Outline(lowering.runner)
        sound = build.add(*all_checked_totals(place), *(steps if steps[1:] else ()))
        return outline, (outline.place_of(build.multiply(*steps)), outline.place_of(sound))

    def _piece(
        self, patch: Patch, sides: Sides, goal: bool | None, sound_at: Settings
    ) -> Piece | None:
        pieces, edges = self._pieces, self._pieces.edges
        outline = partial(self._outline, patch, sound_at)
        piece = pieces.get(patch.slants, sides, outline, _MARGINS[goal])
        self.steps.take(pieces.edges - edges)
        self.is_usable = piece is not None or bool(patch.slants)
        return piece

    def _best_piece(self, patch: Patch, goal: bool | None, sound_at: Settings) -> Piece | None:
        """One tape serves for the whole range, but for some ends and where a comparison flips."""
        whole, own = patch.within(self.box), tuple(patch.box.values())
        pairs = zip(own, whole.values(), strict=True)
        around = tuple(wide if wide.width else side for side, wide in pairs)
        if max(abs(end) for side in around for end in ends_of(side)) > LARGEST_END:
            return None
        piece = self._piece(patch, around, goal, sound_at)
        if (
            piece
            and not piece.cuts
            and all(map(Interval.includes, piece.inside(_closed(around)), own))
        ):
            return piece
        return piece and self._piece(patch, own, goal, sound_at)

    def search(self, patch: Patch, goal: bool | None, most_steps: int, sample: Patch) -> Cell:
        """Tries to show that the claims are defined and, if there is a goal, have that truth.

        They are defined at the sample. What is shown of a closed box may leave out some ends.
        """
        sound_at = points.settings_near(points.point_of(sample))
        piece = self._best_piece(patch, goal, sound_at) if self.is_usable else None
        if piece is None:
            return Cell(patch)
        sides, names = tuple(patch.box.values()), [*patch.box]
        if piece.cuts:
            position, cut = piece.middle_cut
            return Cell(patch, cuts=[(names[position], cut)])
        low, high = in_floats(sides)
        if found := self._obstacle(patch, piece.tape, low, high):
            return found
        floor = self.steps.left - most_steps
        for tape in piece.rivals:
            if failure := self._failure(patch, Frontier(tape, low, high, needs_sound=True), floor):
                return failure
        is_closed = any(not s.is_point and (s.low_closed or s.high_closed) for s in sides)
        shown = dict(zip(names, piece.inside(sides), strict=True)) if is_closed else patch.box
        truth = UNKNOWN if goal is None else goal
        return Cell(patch._replace(box=shown), truth, defined=True)

    def _failure(self, patch: Patch, frontier: Frontier, fewest_steps: int) -> Cell | None:
        """Searches the boxes. It gives None if all margins are negative, or else an open cell."""
        tape = frontier.tape
        while frontier.stuck < 0 <= frontier.top and self.steps.left > fewest_steps:
            most = _EDGES_PER_STEP * (self.steps.left - fewest_steps) // tape.edges
            boxes = frontier.advance(most, _JUST_BELOW_ZERO)
            self.steps.take(_STEPS_PER_ROUND + boxes * tape.edges // _EDGES_PER_STEP)
            centres = np.hstack([frontier.hint, frontier.unsound])
            if suspect := _suspect(patch, centres, tape.values(centres)):
                return Cell(patch, cuts=[], suspect=suspect)
        if frontier.stuck < 0 and frontier.top < 0:
            return None
        return Cell(patch, cuts=[] if frontier.stuck < 0 else None)

    def _obstacle(self, patch: Patch, tape: Tape, low: Array, high: Array) -> Cell | None:
        """A look in floats for a tie or a change of truth, either of which ends the search."""
        ends = [(_INSET, 1 - _INSET) if a < b else (0,) for a, b in zip(low, high, strict=True)]
        corners = [*itertools.islice(itertools.product(*ends), 64)]
        scattered = np.arange(1, 17)[:, None] * np.sqrt(np.arange(len(low)) * 5.0 + 2) % 1
        at = low[:, None] + (high - low)[:, None] * np.vstack([corners, scattered]).T
        margins = tape.values(at)
        self.steps.take(_STEPS_PER_ROUND + len(margins) * tape.edges // (4 * _EDGES_PER_STEP))
        if (margins < -_TIE).all():
            point = at[:, -1:]
            there = enclose(tape, point, point)  # no smaller box could do better
            return None if there.is_sound[0] and there.upper[0] < 0 else Cell(patch)
        suspect = _suspect(patch, at, margins)
        if suspect is None:
            return Cell(patch, cuts=_beside_ties(patch, tape, low, high) or None)
        return Cell(patch, cuts=_crossing(patch, tape, at, margins), suspect=suspect)


def _closed(sides: Sides) -> Sides:
    return tuple(Interval(side.low, side.high, True, True) for side in sides)


def _suspect(patch: Patch, at: Array, margins: Array) -> Patch | None:
    """A small box around the worst of these points, if the margin is positive or undefined."""
    worst = int(np.nan_to_num(margins, nan=2 * _TIE).argmax())
    if margins[worst] <= _TIE:
        return None
    box = dict(patch.box)
    for (name, side), x in zip(patch.box.items(), at[:, worst].tolist(), strict=True):
        if side.width:
            (low, high), centre, reach = ends_of(side), nearest_in(side, x), side.width / 10**9
            box[name] = Interval(max(low, centre - reach), min(high, centre + reach))
    return patch._replace(box=box)


def _beside_ties(patch: Patch, tape: Tape, low: Array, high: Array) -> list[Cut]:
    """With one parameter, cuts that leave only a thin stretch at an end where the sides tie."""
    [(name, side), *others] = open_part(patch.box).items()
    if others or not side.width or side.width <= 2 * THIN:
        return []
    reach = float(THIN / side.width)
    margins = tape.values(
        low[:, None] + np.outer(high - low, [_INSET, reach, 1 - _INSET, 1 - reach])
    )
    is_tie, (start, end) = margins >= -_TIE, ends_of(side)
    cuts = (start + THIN, end - THIN)
    return [
        (name, cut) for cut, (at, by) in zip(cuts, is_tie.reshape(2, 2), strict=True) if at > by
    ]


def _crossing(patch: Patch, tape: Tape, at: Array, margins: Array) -> list[Cut]:
    """With one parameter, cuts close around a change of sign."""
    open_sides = [(i, name) for i, (name, side) in enumerate(patch.box.items()) if side.width]
    if len(open_sides) > 1 or not (margins < -_TIE).any() or not (margins > _TIE).any():
        return []
    [(position, name)] = open_sides
    point, side = at[:, :1].copy(), patch.box[name]

    def slack(x: fmpq) -> arb:
        point[position] = float(x)
        return arb(-tape.values(point)[0])

    ends = (at[position, pick(margins)] for pick in (np.nanargmin, np.nanargmax))
    holds, fails = (nearest_in(side, float(each)) for each in ends)
    holds, _ = bisected(slack, holds, fails, fmpq(1, 100 * _CUTS_PER_UNIT))
    grid = (holds * _CUTS_PER_UNIT).floor()
    cuts = (fmpq(grid + offset, _CUTS_PER_UNIT) for offset in (-3, 4))
    return [(name, cut) for cut in cuts if cut in patch.box[name]]
