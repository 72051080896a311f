"""Claims about every real value in a box.

The box is cut into cells, each a product of points and open intervals. The claim is evaluated once
on a cell, in an arithmetic that answers only what holds on all of it. Failing that, it is cut.
"""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from flint import fmpq

from rsacheck.errors import InputError, LimitReached, Undecided
from rsacheck.evaluation.model import Engine
from rsacheck.intervals import Box, Interval, describe_box
from rsacheck.limits import limits
from rsacheck.model.findings import Range
from rsacheck.model.scenes import Settings
from rsacheck.numbers.precision import precision
from rsacheck.numbers.varying.enclosures import Steps
from rsacheck.numbers.varying.functions import Functions, Pole, open_part
from rsacheck.proving.ladder import Decision, Ladder, merge_folds, read_claim
from rsacheck.syntax.tree import Node
from rsacheck.values import RATIONAL, UNKNOWN, Truth, as_member

_PRECISIONS = (192, 2048)
EFFORT = 150
_STEPS_PER_CELL = 400
_NARROWEST = fmpq(1, 10**30)
_FARTHEST = 10**30
_SIMPLER_POINTS_TRIED = 12
_MEASURED = "a neural model cannot be measured over a range"


@dataclass
class Cell:
    box: Box
    truth: Truth = field(default_factory=lambda: UNKNOWN)
    error: InputError | None = None  # the claim is undefined somewhere in the box
    defined: bool = False
    cuts: list[tuple[str, fmpq]] | None = None  # None if cutting cannot help
    reason: str | None = None
    folds: dict[Node, bool] = field(default_factory=dict)
    uniform: bool = True  # evaluation takes the same course at every point

    @property
    def is_settled(self) -> bool:
        return self.truth is not UNKNOWN or self.error is not None


def checked_box(
    ladder: Ladder,
    ranges: Sequence[Range],
    settings: Settings,
    hint: str = "write a finding for each value, using with",
) -> Box:
    for each in ranges:
        name = each.parameter
        ladder.scope.require_outside_trials(name, each.written)
        if name in settings:
            raise InputError(f"{name} has both a range and a value", each.written, "remove one")
        for scene in ladder.scenes.values():
            if name in scene.shaping:
                raise InputError(f"{name} shapes a domain, so it cannot range", each.written, hint)
            default = scene.spec.defaults.get(name, 0)
            if type(default) is bool or not isinstance(default, RATIONAL):
                raise InputError(f"{name} is not a number, so it cannot range", each.written)
    return {each.parameter: each.interval for each in ranges}


def cells_of(box: Box, cuts: Sequence[tuple[str, fmpq]] = ()) -> list[Box]:
    """Cells that together are exactly the box."""
    axes = [each.pieces(cut for n, cut in cuts if n == name) for name, each in box.items()]
    return [dict(zip(box, pieces, strict=True)) for pieces in itertools.product(*axes)]


class Survey:
    """Decides one claim on cells, within one budget of steps."""

    def __init__(self, ladder: Ladder, claim: Node, settings: Settings, box: Box) -> None:
        self.ladder, self.claim, self.settings, self.box = ladder, claim, settings, box
        self.compiled = ladder.compile(claim)
        self.steps = Steps(limits.range_steps)
        self.folds: dict[Node, bool] = {}

    def settings_at(self, box: Box) -> Settings:
        return self.settings | values_at(box)

    def decide(self, box: Box, effort: int = EFFORT) -> Cell:
        self.steps.take(_STEPS_PER_CELL)
        if not open_part(box):
            return self.decide_point(box)
        for bits in _PRECISIONS:
            cell = self._decide_open(box, bits, effort)
            if cell.is_settled or cell.cuts is not None:
                break
        return cell

    def decide_point(self, box: Box) -> Cell:
        try:
            decision = self.ladder.decide(self.claim, self.settings_at(box))
        except InputError as error:
            error.message = f"at {describe_box(box)}: {error.message}"
            return Cell(box, error=error.at(self.claim))
        if decision.observed:
            return Cell(box, reason=_MEASURED)
        merge_folds(self.folds, decision.folds)
        defined = decision.truth is not UNKNOWN
        return Cell(
            box, decision.truth, defined=defined, reason=decision.reason, folds=decision.folds
        )

    def _decide_open(self, box: Box, bits: int, effort: int) -> Cell:
        cell = Cell(box)
        with precision(bits):
            numbers = Functions(bits, open_part(box), self.steps, effort)
            engine = Engine(self.ladder.scenes, numbers)
            settings = self.settings_at(box) | {
                name: numbers.parameter(name) for name in numbers.box
            }
            try:
                model = engine.model(self.ladder.scope.home, settings)
                truth = read_claim(self.compiled, self.claim, model)
                if engine.measured:
                    raise Undecided(_MEASURED)
                cell.truth, cell.defined, cell.folds = truth, True, engine.folds
                merge_folds(self.folds, engine.folds)
            except Pole as pole:
                pole.message = f"at a point in {describe_box(box)}: {pole.message}"
                cell.error, cell.uniform = pole.at(self.claim), False
            except InputError:  # a point of the cell can confirm it, and say why
                cell.error = self.decide_point(simplest_point(box)).error
            except Undecided as undecided:
                cell.reason = str(undecided)
        if numbers.failed:
            cell.uniform = False
            cell.cuts = [(name, cut) for name, cut in numbers.cuts if cut in box[name]]
        self.steps.left -= engine.stack.size // 2 + numbers.algebra.size // 2
        return cell


def explore(
    box: Box,
    decide: Callable[[Box], Cell],
    narrowest: fmpq,
    worth_cutting: Callable[[Cell], bool],
) -> Iterator[Cell]:
    """Cells that together are exactly the box, the largest first."""
    pending = deque(cells_of(box))
    try:
        while pending:
            cell = decide(pending[0])
            cut = not cell.is_settled and worth_cutting(cell)
            parts = _parts(cell, box, narrowest) if cut else []
            pending.popleft()
            pending.extend(parts)
            if not parts:
                yield cell
    except LimitReached as limit:
        yield from (Cell(part, reason=str(limit)) for part in pending)


def _parts(cell: Cell, whole: Box, narrowest: fmpq) -> list[Box]:
    """A finer partition of an unsettled cell, or nothing if it is as fine as it may get."""
    shares = {
        name: _share(each, whole[name])
        for name, each in open_part(cell.box).items()
        if (each.width is None and abs(each.simplest()) < _FARTHEST)
        or (each.width or 0) > narrowest
    }
    if cell.cuts is None or not shares:
        return []
    name = max(shares, key=lambda each: shares[each])
    return cells_of(cell.box, cell.cuts or [(name, cell.box[name].middle())])


def _share(part: Interval, whole: Interval) -> fmpq:
    """How long a side is, for choosing which to cut. Far out, an unbounded side counts as short."""
    if part.width is None:
        return 1 / (1 + abs(part.simplest()) / 16)
    return part.width / (whole.width or 1 + abs(part.at(fmpq(1, 2))) + part.width)


def simplest_point(box: Box) -> Box:
    return {name: Interval.point(interval.simplest()) for name, interval in box.items()}


def own_values(ladder: Ladder) -> dict[str, fmpq]:
    """The scenes' own values of the parameters that are numbers."""
    return {n: fmpq(v) for n, v in ladder.defaults().items() if isinstance(v, RATIONAL)}


def typical_point(ladder: Ladder, box: Box) -> Box:
    """The scene's own values, where they lie in the range."""
    values = own_values(ladder)
    own = {n: Interval.point(values[n]) for n in box if n in values and values[n] in box[n]}
    return {**simplest_point(box), **own}


def values_at(box: Box) -> Settings:
    return {name: as_member(each.simplest()) for name, each in box.items() if each.is_point}


@dataclass
class RangeDecision:
    decision: Decision
    counterexample: Settings | None = None
    cells: list[Cell] = field(default_factory=list)


def decide_range(
    ladder: Ladder,
    claim: Node,
    settings: Settings,
    box: Box,
) -> RangeDecision:
    survey = Survey(ladder, claim, settings, box)
    cells: list[Cell] = []
    witness = _first_refuting(survey, [typical_point(ladder, box)])
    if witness is not None:
        survey.steps.left //= 3

    def worth_cutting(cell: Cell) -> bool:
        """Once it is refuted, all that matters is whether the claim is undefined somewhere."""
        return witness is None or not cell.defined

    for cell in explore(box, survey.decide, _NARROWEST, worth_cutting):
        if cell.error:
            raise cell.error
        if cell.truth is False and witness is None:
            witness = _first_refuting(survey, [simplest_point(cell.box)])
            survey.steps.left = min(survey.steps.left, limits.range_steps // 3)
        cells.append(cell)
    if witness is None and all(cell.truth is True for cell in cells):
        return RangeDecision(Decision(True, "range", survey.folds), None, cells)
    witness = _simpler_witness(survey, witness)
    if witness is not None:
        folds = survey.folds if all(cell.is_settled for cell in cells) else {}
        return RangeDecision(Decision(False, "counterexample", folds), values_at(witness), cells)
    reason = next((cell.reason for cell in cells if cell.reason), None)
    return RangeDecision(
        Decision(UNKNOWN, "", {}, reason=reason or "part of the range is undecided"), None, cells
    )


def _simpler_witness(survey: Survey, witness: Box | None) -> Box | None:
    """The first simple point that refutes the claim, if that is simpler than the witness."""

    def intricacy(box: Box) -> tuple[int, fmpq]:
        values = [each.simplest() for each in box.values()]
        return sum(len(str(v.q - 1)) if v.q > 1 else 0 for v in values), sum(
            map(abs, values), fmpq(0)
        )

    axes = [itertools.islice(each.simple_members(), 12) for each in survey.box.values()]
    points = itertools.islice(itertools.product(*axes), 2000)
    boxes = [dict(zip(survey.box, map(Interval.point, point), strict=True)) for point in points]
    simpler = [box for box in boxes if witness is None or intricacy(box) < intricacy(witness)]
    candidates: list[Box] = [*sorted(simpler, key=intricacy)[:_SIMPLER_POINTS_TRIED]]
    candidates += _roundings(witness, survey.box) if witness else []
    with suppress(LimitReached):
        return _first_refuting(survey, candidates) or witness
    return witness


def _first_refuting(survey: Survey, points: Sequence[Box]) -> Box | None:
    for point in points:
        cell = survey.decide_point(point)
        if cell.error:
            raise cell.error
        if cell.truth is False:
            return point
    return None


def _roundings(point: Box, box: Box) -> Iterator[Box]:
    """The point's neighbours in the box that have fewer decimal places, the coarsest first."""
    values = [each.simplest() for each in point.values()]
    for scale in (10**places for places in range(13)):
        if all((value * scale).q == 1 for value in values):
            return
        axes = [
            sorted({fmpq((v * scale).floor(), scale), fmpq((v * scale).ceil(), scale)})
            for v in values
        ]
        for near in itertools.islice(itertools.product(*axes), 4):
            if all(value in interval for value, interval in zip(near, box.values(), strict=True)):
                yield dict(zip(box, map(Interval.point, near), strict=True))
