"""Claims about every real value in a range, or about some. A cell that is not decided is cut."""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from flint import fmpq

from rsacheck.arithmetic.varying.range_arithmetic import open_part
from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values.intervals import Box
from rsacheck.base.values.kinds import RATIONAL, UNKNOWN
from rsacheck.language.model.findings import Range
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.syntax.tree import Syntax, walk
from rsacheck.limits import limits
from rsacheck.provers.proving import points
from rsacheck.provers.proving.ladder import Decision, Ladder, merge_folds, refuse_vacuous
from rsacheck.provers.proving.patches import Cell, Patch
from rsacheck.provers.proving.points import Point
from rsacheck.provers.proving.survey import FEW_SIDES, Survey
from rsacheck.provers.proving.widening import wider_ranges

_NARROWEST = fmpq(1, 10**30)
_FARTHEST = 10**30
_SIMPLER_POINTS_TRIED = 12
_MAY_BE_VACUOUS = "an all, any or sum in it may be empty throughout"
_MOST_RULED_OUT = 150


def checked_box(
    ladder: Ladder,
    ranges: Sequence[Range],
    settings: Settings,
    hint: str = "write a finding for each value, using with",
) -> Box:
    """The box around some valid ranges. It is larger where an end is no plain number."""
    for place, each in enumerate(ranges):
        name = each.parameter
        ladder.scope.require_outside_trials(name, each.written)
        if name in settings:
            raise InputError(f"{name} has both a range and a value", each.written, "remove one")
        for scene in map(ladder.scenes.__getitem__, ladder.claims.about):
            if name in scene.shaping:
                raise InputError(f"{name} shapes a domain, so it cannot range", each.written, hint)
            default = scene.spec.defaults.get(name, 0)
            if type(default) is bool or not isinstance(default, RATIONAL):
                raise InputError(f"{name} is not a number, so it cannot range", each.written)
        for end, later in itertools.product(each.formulas, ranges[place:]):
            if dependencies.depends_on([ladder.resolve(end)], later.parameter):
                message = f"this end depends on {later.parameter}, whose range is not before it"
                raise InputError(message, end, "reorder the ranges, or state it under assume")
    return {each.parameter: each.interval for each in ranges}


def explore(
    box: Box,
    decide: Callable[[Patch], Cell],
    narrowest: fmpq,
    worth_cutting: Callable[[Cell], bool],
    is_known: Callable[[Patch], bool] = lambda patch: False,
) -> Iterator[Cell]:
    """Cells that together are exactly the box, the largest first.

    A closed box has 3^k faces, so each is made only when it is reached, and not if it `is_known`.
    """
    pending = deque([Patch(box)])
    try:
        while pending:
            if not is_known(pending[0]) and (faces := pending[0].without_an_end()):
                pending.popleft()
                # With many sides, the inside and its parts must not wait for countless faces.
                most = max(len(open_part(each.box)) for each in faces) * (len(box) > FEW_SIDES)
                pending.extendleft(e for e in reversed(faces) if len(open_part(e.box)) >= most)
                pending.extend(e for e in faces if len(open_part(e.box)) < most)
                continue
            clock.check()
            cell = decide(pending[0])
            cut = not cell.is_settled and worth_cutting(cell)
            parts = _parts(cell, box, narrowest) if cut else []
            pending.popleft()
            pending.extend(parts)
            if not parts:
                yield cell
    except LimitReached as limit:
        yield from (Cell(part, reason=str(limit), admitted=UNKNOWN) for part in pending)


def _parts(cell: Cell, box: Box, narrowest: fmpq) -> list[Patch]:
    """A finer partition of an unsettled cell, or nothing if it is as fine as it may get."""
    whole = cell.patch.within(box)
    shares = {
        name: each.share_of(whole[name])
        for name, each in open_part(cell.box).items()
        if (each.width is None and abs(each.simplest()) < _FARTHEST)
        or (each.width or 0) > narrowest
    }
    if cell.cuts is None or not shares:
        return []
    name = max(shares, key=lambda each: shares[each])
    return cell.patch.parts(cell.cuts or [(name, cell.box[name].middle())])


def own_values(ladder: Ladder) -> dict[str, fmpq]:
    """The scenes' own values of the parameters that are numbers."""
    return {n: fmpq(v) for n, v in ladder.defaults().items() if isinstance(v, RATIONAL)}


def typical_point(ladder: Ladder, box: Box, claims: Sequence[Syntax] = ()) -> dict[str, fmpq]:
    """The own values of the scenes, or of those that the claims read, where they are in range."""
    own = own_values(ladder)
    for term in dependencies.reach(map(ladder.resolve, claims if len(ladder.scenes) > 1 else ())):
        if isinstance(term, terms.Parameter):
            value = term.scene.spec.defaults.get(term.name)
            own |= {term.name: fmpq(value)} if isinstance(value, RATIONAL) else {}
    return {
        n: own[n] if n in own and own[n] in side else side.simplest() for n, side in box.items()
    }


@dataclass
class RangeDecision:
    decision: Decision
    found: Point | None = None  # a counterexample, or a witness
    example: Point | None = None  # some point that is admitted, if there is none of those
    cells: list[Cell] = field(default_factory=list)
    is_wider: bool = False  # its cells are those of a wider range


class NoPointAdmitted(InputError):
    pass


def decide_range(
    ladder: Ladder,
    claims: Sequence[Syntax],
    settings: Settings,
    box: Box,
    conditions: Sequence[Syntax] = (),
    is_existential: bool = False,
    hints: Sequence[Mapping[str, fmpq]] = (),
) -> RangeDecision:
    """Whether the claims hold together at every point that meets the conditions, or at some.

    `hints` are values of some parameters at which to look first.
    """

    def search(
        claims: Sequence[Syntax], box: Box, given: Sequence[Syntax], part: int
    ) -> RangeDecision:
        """Searches a box with 1 / `part` of the budget of steps."""
        survey = Survey(ladder, claims, settings, box, given, is_existential or not claims)
        survey.steps.left //= part
        return _Search(survey).decide(hints)

    def from_a_wider_range(part: int) -> RangeDecision | None:
        for wider, fewer in wider_ranges(box, conditions) if claims else ():
            with suppress(InputError, LimitReached):  # which may be of points outside its own
                found = search(claims, wider, fewer, part)
                if found.decision.method == "range":
                    point = search((), box, conditions, 64).found
                    return _at_own_point(ladder, claims, settings, found, point)
        return None

    # Cuts along a condition make large formulas, so a wider range gets an early turn.
    for part in (8, 1) if conditions and claims else (1,):
        own = search(claims, box, conditions, part)
        if own.decision.truth is not UNKNOWN:
            break
        if found := from_a_wider_range(max(part, 3)):
            return found
    return own


def _at_own_point(
    ladder: Ladder,
    claims: Sequence[Syntax],
    settings: Settings,
    wider: RangeDecision,
    point: Point | None,
) -> RangeDecision | None:
    """A wider range's decision, unless the claims are vacuous at a point of their own range."""
    if point is None or (values := points.settings_at(point)) is None:
        return None
    folds = dict.fromkeys(wider.decision.folds, False)
    for claim in claims:
        merge_folds(folds, ladder.decide(claim, settings | values).folds)
    return (
        RangeDecision(wider.decision, None, point, wider.cells, True)
        if all(folds.values())
        else None
    )


def admitted_point(
    ladder: Ladder, settings: Settings, box: Box, conditions: Sequence[Syntax]
) -> Point:
    """A point that meets the conditions, or the typical point if none is found."""
    found = decide_range(ladder, (), settings, box, conditions, is_existential=True).found
    return found or typical_point(ladder, box)


class _Search:
    """Looks for a point with the truth that is sought. Only a whole partition rules one out."""

    def __init__(self, survey: Survey) -> None:
        self.survey, self.claims, self.is_existential = survey, survey.claims, bool(survey.sought)
        self.found: Point | None = None
        self.example: Point | None = None
        self.error: InputError | None = None  # of the claims; a witness elsewhere makes up for it

    def decide(self, hints: Sequence[Mapping[str, fmpq]]) -> RangeDecision:
        survey = self.survey
        typical = typical_point(survey.ladder, survey.box, self.claims)
        for each in itertools.takewhile(lambda _: not self.found, [{}, *hints]):
            self._probe(points.patch_at({**typical, **each}))
        if survey.is_slow_in_symbols and not self.found:
            with suppress(LimitReached):
                self._simplify(())
        cells = [
            *explore(survey.box, self._cell, _NARROWEST, self._is_worth_cutting, survey.covers)
        ]
        survey.claims, truth = self.claims, not self.is_existential
        is_settled = all(cell.is_settled for cell in cells)
        with suppress(LimitReached):
            if self.found or not is_settled or self.error or not self._has_plain_example:
                self._simplify(cells)
        if self.found:
            method = "witness" if self.is_existential else "counterexample"
            folds = dict.fromkeys(self._empty_folds(), False)
            if folds and not is_settled:
                return RangeDecision(Decision(UNKNOWN, "", {}, reason=_MAY_BE_VACUOUS), cells=cells)
            return RangeDecision(Decision(not truth, method, folds), self.found, None, cells)
        if self.error:
            raise self.error
        if all(cell.admitted is False for cell in cells):
            raise self._impossible(cells)
        if self.example and all(c.truth is truth or c.admitted is False for c in cells):
            return RangeDecision(Decision(truth, "range", survey.folds), None, self.example, cells)
        reason = next((c.reason for c in reversed(cells) if c.reason and not c.is_settled), None)
        if is_settled and not self.example:
            reason = "no point was found at which the conditions hold"
        undecided = Decision(UNKNOWN, "", {}, reason=reason or "part of the range is undecided")
        return RangeDecision(undecided, cells=cells)

    @property
    def _has_plain_example(self) -> bool:
        return bool(self.example and points.rational(self.example))

    def _impossible(self, cells: Sequence[Cell]) -> InputError:
        falsified = {cell.condition for cell in cells}
        last = next(each for each in reversed(self.survey.conditions) if each in falsified)
        return NoPointAdmitted("this holds at no point of the range, so the claim is vacuous", last)

    def _is_worth_cutting(self, cell: Cell) -> bool:
        return not self.survey.is_answered or not cell.defined

    def _empty_folds(self) -> list[Syntax]:
        """The folds with no item so far. Those that a witness needs are checked at the witness."""
        survey = self.survey
        of_conditions = {part for each in survey.conditions for part in walk(each)}
        empty = (fold for fold, had_items in survey.folds.items() if not had_items)
        return [fold for fold in empty if fold in of_conditions or not self.is_existential]

    def _cell(self, patch: Patch) -> Cell:
        cell = self._checked(self.survey.decide(patch))
        self.survey.is_answered = bool(self.found) and not self._empty_folds()
        is_sought = cell.truth is self.survey.sought and cell.admitted is True
        if not self.found and (is_sought or cell.suspect):
            self._probe(cell.suspect or patch)
            if is_sought and not self.found:  # its one point was undecided, or vacuous
                return replace(cell, truth=UNKNOWN)
        elif cell.admitted is True and not self.example:
            with suppress(Undecided):
                self.example = points.point_of(patch)
        return cell

    def _checked(self, cell: Cell) -> Cell:
        if cell.error and (cell.condition or not self.is_existential):
            raise cell.error
        self.error = self.error or cell.error
        return replace(cell, error=None) if cell.error else cell

    def _probe(self, patch: Patch) -> Cell:
        survey = self.survey
        cell = self._checked(survey.decide_point(patch))
        if cell.admitted is not True:
            return cell
        point = points.point_of(patch)
        if not self._has_plain_example:
            self.example = point
        if cell.truth is not survey.sought:
            return cell
        if self.is_existential:
            try:
                refuse_vacuous(Decision(True, "", cell.folds))
            except InputError as error:
                self.error = self.error or error
                return replace(cell, truth=UNKNOWN)
            survey.claims = ()  # all that is left to show is that the conditions are defined
        self.found, survey.is_answered = point, not self._empty_folds()
        survey.steps.left = min(survey.steps.left, limits.range_steps // 3)
        return cell

    def _simplify(self, cells: Sequence[Cell]) -> None:
        """Puts the first simple point that will do in place of the one that was found."""
        survey, found = self.survey, self.found
        listed = points.simple_points(survey.box, found)
        admitted = 0
        for point in listed[:_MOST_RULED_OUT]:
            cell = self._try(point)
            admitted += cell.admitted is not False
            if cell.truth is survey.sought or admitted == _SIMPLER_POINTS_TRIED:
                break
        if found and self.found is found:
            others = (
                [] if points.rational(found) else [c for c in cells if c.truth is survey.sought]
            )
            near: list[Point] = [found]
            with suppress(Undecided):
                near += (points.point_of(cell.patch) for cell in others[:_SIMPLER_POINTS_TRIED])
            for centre in near:
                own = [] if centre is found else filter(None, [points.rational(centre)])
                for point in itertools.chain(points.roundings(centre, survey.box), own):
                    if self._try(point).truth is survey.sought:
                        return

    def _try(self, point: dict[str, fmpq]) -> Cell:
        self.survey.claims = self.claims
        return self._probe(points.patch_at(point))
