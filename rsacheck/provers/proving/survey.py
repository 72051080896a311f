"""Decides claims on one cell of a range: a product of points and open intervals.

They are evaluated once, in an arithmetic that answers only what holds on all of the cell.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from flint import fmpq

from rsacheck.arithmetic.precision import precision
from rsacheck.arithmetic.varying.box_forms import Steps
from rsacheck.arithmetic.varying.fractions import Factoriser
from rsacheck.arithmetic.varying.range_arithmetic import Pole, RangeArithmetic, open_part
from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.intervals import Box, describe_box
from rsacheck.base.values.kinds import UNKNOWN, Truth, as_member
from rsacheck.engines.evaluation.model import Engine
from rsacheck.engines.lowering.shortcut import LEAST_WORK
from rsacheck.engines.lowering.work import Work
from rsacheck.language.functions.logic import settle
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.syntax.tree import Syntax
from rsacheck.limits import limits
from rsacheck.provers.proving import points
from rsacheck.provers.proving.ladder import RUNGS, Decision, Ladder, Rung, merge_folds, read_claim
from rsacheck.provers.proving.patches import (
    THIN,
    Cell,
    Cut,
    Patch,
    is_bounded,
    is_within,
    solved_cut,
)

if TYPE_CHECKING:
    from rsacheck.provers.proving.margins import BoxProver

_PRECISIONS = (192, 2048)
EFFORT = 150
_STEPS_PER_CELL = 400
_STEPS_BEFORE_BOXES = 40_000
_CELLS_OF_A_SMALL_MODEL = 800
_MOST_EXPLAINED = 24  # cells, since each keeps its formulas in memory
FEW_SIDES = 4
_FAR = fmpq(100)
_MEASURED = "a neural model cannot be measured over a range"


class Survey:
    """Whether all of some claims hold, within one budget of steps.

    Each condition guards those after it, and the claims. If `sought` is given, that truth is being
    searched for: the other one needs no point to be admitted, and cuts may slant.
    """

    def __init__(
        self,
        ladder: Ladder,
        claims: Sequence[Syntax],
        settings: Settings,
        box: Box,
        conditions: Sequence[Syntax] = (),
        sought: bool | None = None,
    ) -> None:
        self.ladder, self.claims, self.settings, self.box = ladder, claims, settings, box
        self.conditions, self.sought = conditions, sought
        for each in (*conditions, *claims):
            ladder.compile(each)
        self.steps, self.spent = Steps(limits.range_steps), 0
        self.folds: dict[Syntax, bool] = {}
        self._tried_whole: set[bool | None] = set()
        self._all_but_ends: Cell | None = None  # what one search of the whole box has shown
        self._explained = 0
        self.is_answered = False  # so all that matters is whether something is undefined

    @cached_property
    def size(self) -> float:
        """About how many cells lie under the claims at one point."""
        model = self.ladder.engine(Rung.TABLES).unchecked_model(
            self.ladder.scope.home, self.settings
        )
        return sum(map(Work(model).of_term, map(self.ladder.resolve, self.claims)))

    @property
    def is_slow_in_symbols(self) -> bool:
        """Whether one cell in symbols takes longer than a few points do."""
        return self.size > _CELLS_OF_A_SMALL_MODEL

    @property
    def is_large(self) -> bool:
        return self.size >= LEAST_WORK

    @cached_property
    def _lenient(self) -> Ladder:
        """A ladder that checks no weights, as the conditions may be what keeps a prior valid."""
        return Ladder(self.ladder.scenes, self.ladder.claims, checks_weights=False)

    @cached_property
    def _boxes(self) -> BoxProver:
        from rsacheck.provers.proving.margins import BoxProver

        return BoxProver(self.ladder, self.claims, self.settings, self.box, self.steps)

    def covers(self, patch: Patch) -> bool:
        """Whether a patch is settled already, ends and all, by the search of the whole box."""
        known = None if self.conditions else self._all_but_ends
        return known is not None and is_within(patch, known.box)

    def decide(self, patch: Patch, effort: int = EFFORT) -> Cell:
        if self._all_but_ends and self.covers(patch):
            return replace(self._all_but_ends, patch=patch)
        before = self.steps.left
        self.steps.take(_STEPS_PER_CELL)
        if not open_part(patch.box):
            return self.decide_point(patch)
        cell = self._decide_open(patch, effort)
        self.spent += before - self.steps.left
        return cell

    def decide_point(self, patch: Patch) -> Cell:
        """Decides the claims at a patch's simplest coordinates."""
        patch = patch.simplest()
        try:
            point = points.point_of(patch)
        except Undecided as undecided:
            return Cell(patch, reason=str(undecided), admitted=UNKNOWN)
        values = points.settings_at(point)
        cell = self._decide_open(patch, EFFORT) if values is None else self._at(patch, values)
        if cell.error:
            cell.error.message = f"at {points.describe(point)}: {cell.error.message}"
        return cell

    def _at(self, patch: Patch, values: Settings) -> Cell:
        cell, settings = Cell(patch), self.settings | values
        decisions: list[Decision] = []
        try:
            for place in self.conditions:
                cell.condition = place
                # Arrays count on weights that were checked beforehand.
                found = self._lenient.decide(place, settings, RUNGS[1:])
                merge_folds(self.folds, found.folds)
                if found.observed or found.truth is not True:
                    cell.admitted = UNKNOWN if found.observed else found.truth
                    return replace(cell, reason=_MEASURED if found.observed else found.reason)
            cell.condition = None
            for place in self.claims:
                decisions.append(self.ladder.decide(place, settings))
        except InputError as error:
            cell.admitted = UNKNOWN if cell.condition else True
            return replace(cell, error=error.at(place))
        if any(each.observed for each in decisions):
            return replace(cell, reason=_MEASURED)
        for each in decisions:
            merge_folds(cell.folds, each.folds)
        merge_folds(self.folds, cell.folds)
        cell.reason = next((each.reason for each in decisions if each.truth is UNKNOWN), None)
        cell.defined = all(each.truth is not UNKNOWN for each in decisions)
        cell.truth = all(each.truth for each in decisions) if cell.defined else UNKNOWN
        return cell

    def _decide_open(self, patch: Patch, effort: int) -> Cell:
        if self.is_answered and (cell := self._at_precision(patch, _PRECISIONS[0], 0)).defined:
            return cell
        for bits in _PRECISIONS:
            cell = self._at_precision(patch, bits, effort)
            if cell.is_settled or cell.cuts is not None:
                break
        return cell

    def _at_precision(self, patch: Patch, bits: int, effort: int) -> Cell:
        with precision(bits):
            numbers = RangeArithmetic(bits, open_part(patch.box), self.steps, effort)
            numbers.fractions = Factoriser(numbers) if patch.slants and numbers.box else None
            cell = self._in_symbols(patch, numbers)
        self.steps.left -= numbers.algebra.size // 2
        return cell

    def _in_symbols(self, patch: Patch, numbers: RangeArithmetic) -> Cell:
        cell = Cell(patch, admitted=UNKNOWN)
        try:
            values = patch.parameters(numbers, {n: numbers.parameter(n) for n in numbers.box})
            settings = self.settings | {name: as_member(each) for name, each in values.items()}
            self._admit(cell, numbers, settings)
            if cell.admitted is True:
                cell.condition = None
                self._judge(cell, numbers, settings)
                merge_folds(self.folds, cell.folds)
            elif cell.admitted is UNKNOWN:
                self._judge_all_the_same(cell, numbers, settings)
        except Pole as pole:
            near = f"near {points.describe(points.point_of(patch))}"
            where = near if patch.slants else f"in {describe_box(patch.box)}"
            pole.message = f"at a point {where}: {pole.message}"
            cell.error, cell.uniform = pole, False
        except InputError as error:  # a point of the cell can confirm it, and say why
            there = self.decide_point(patch) if numbers.box else replace(cell, error=error)
            cell.error, cell.condition = there.error, there.condition
        except Undecided as undecided:
            cell.reason = str(undecided)
        if numbers.failed:
            cell.uniform = False
            cell.cuts = cell.cuts or self._cuts(cell, numbers)
        return cell

    def _cuts(self, cell: Cell, numbers: RangeArithmetic) -> list[Cut]:
        plain: list[Cut] = [(name, cut) for name, cut in numbers.cuts if cut in cell.box[name]]
        is_needless = cell.is_settled or (self.is_answered and cell.defined)
        solved = None if is_needless or self.sought is None else solved_cut(cell.patch, numbers)
        return [solved] if solved else plain

    def _read(self, node: Syntax, engine: Engine, settings: Settings) -> Truth:
        before = engine.stack.size
        try:
            model = engine.model(self.ladder.scope.home, settings)
            truth = read_claim(self.ladder.compile(node), node, model)
        except InputError as error:
            raise error.at(node) from None
        finally:
            self.steps.left -= (engine.stack.size - before) // 2
        return truth

    def _admit(self, cell: Cell, numbers: RangeArithmetic, settings: Settings) -> None:
        def truths() -> Iterator[Truth]:
            engine = Engine(self.ladder.scenes, numbers, checks_weights=False)
            for cell.condition in self.conditions:
                truth = self._read(cell.condition, engine, settings)
                merge_folds(self.folds, engine.folds)
                yield truth

        cell.admitted = settle(numbers, truths(), False) if self.conditions else True

    def _judge_all_the_same(self, cell: Cell, numbers: RangeArithmetic, settings: Settings) -> None:
        """Judges claims where the conditions are in doubt, since those may then not matter."""
        cell.reason = "could not tell where the conditions hold"
        if self.sought is None:
            return
        if self.claims and (cut := solved_cut(cell.patch, numbers)):
            cell.cuts = [cut]
            return
        with suppress(InputError):  # perhaps only at points that are ruled out
            self._judge(cell, numbers, settings)
        if cell.truth is self.sought and self.claims:
            cell.truth, cell.suspect = UNKNOWN, cell.patch
        merge_folds(self.folds, {fold: False for fold, items in cell.folds.items() if not items})

    def _judge(self, cell: Cell, numbers: RangeArithmetic, settings: Settings) -> None:
        is_first_try = numbers.precision == _PRECISIONS[0]
        if (
            is_first_try
            and self._suits_boxes(cell.patch)
            and self._by_boxes(cell, numbers.effort or EFFORT)
        ):
            return
        engine = Engine(self.ladder.scenes, numbers)
        truths = [self._read(claim, engine, settings) for claim in self.claims]
        cell.truth, cell.defined, cell.folds = settle(numbers, truths, False), True, engine.folds
        self._explained += cell.is_settled
        cell.reasons = (
            numbers.reasons if cell.is_settled and self._explained <= _MOST_EXPLAINED else {}
        )

    def _suits_boxes(self, patch: Patch) -> bool:
        """Whether to try boxes first. Symbols are quicker on a small model with few parameters."""
        if not self.claims or not open_part(patch.box):
            return False
        is_hard = len(open_part(self.box)) > 2 and not (self._has_information and not self.spent)
        is_hard |= self.spent > _STEPS_BEFORE_BOXES
        is_hard |= self.is_answered and self.is_slow_in_symbols
        return self.is_large or (is_hard and is_bounded(patch.box) and not self._equates_truths)

    @cached_property
    def _has_information(self) -> bool:
        """Whether known bounds may decide it at once, as they do where no box could."""
        reached = dependencies.reach(map(self.ladder.resolve, self.claims))
        return any(terms.arguments_of(e, "kl") or terms.arguments_of(e, "entropy") for e in reached)

    @cached_property
    def _equates_truths(self) -> bool:
        """Whether a claim compares truths, which have no margin in a box where both flip."""
        parts = terms.walk(*map(self.ladder.resolve, self.claims))
        sides = (side for p in parts if isinstance(p, terms.Comparison) for side in p.operands)
        return any(isinstance(side, terms.Comparison | terms.Logic) for side in sides)

    def _by_boxes(self, cell: Cell, effort: int) -> bool:
        """Tries boxes. True if that suffices, or shows that cutting is better than symbols."""
        patch, boxes = cell.patch, self._boxes
        if self.sought is None and not boxes.has_steady_folds:
            return False
        found = self._searched(patch, effort) if is_bounded(patch.box) else self._unbounded(patch)
        cell.error, cell.suspect = found.error, found.suspect
        if found.defined or found.error:
            cell.truth, cell.defined, cell.folds = found.truth, found.defined, found.folds
            cell.uniform = boxes.has_steady_folds and not found.error
            return True
        # In symbols, many sides could use up the budget before the suspect is looked at.
        is_urgent = found.suspect and len(open_part(patch.box)) > FEW_SIDES
        if self.is_large or is_urgent or (found.cuts and not found.suspect):
            cell.cuts = found.cuts
        if self.is_large and self.sought is None and boxes.is_usable and _is_wide(patch.box):
            cell.cuts = cell.cuts or []  # a map gains by whatever is settled before time runs out
        return cell.cuts is not None

    def _unbounded(self, patch: Patch) -> Cell:
        """Cuts a large model's unbounded range, so that costly symbols serve only the far end."""
        [(name, side), *others] = open_part(patch.box).items()
        is_cut = self.is_large and not others and not self.is_answered and self._boxes.is_usable
        return Cell(patch, cuts=[(name, x) for x in (-_FAR, _FAR) if is_cut and x in side] or None)

    def _searched(self, patch: Patch, effort: int) -> Cell:
        """Searches a patch by boxes, for the truth that the plain evaluator finds at one point."""
        if self._all_but_ends and is_within(patch, self._all_but_ends.box):
            return self._all_but_ends
        sample, boxes = self.decide_point(patch), self._boxes
        if sample.error and self.sought is False:
            return sample
        if sample.truth is self.sought and not self.is_answered:
            return Cell(patch, cuts=[], suspect=sample.patch)
        if not sample.defined or not all(map(sample.folds.get, boxes.folds)):
            return Cell(patch)
        goal = None if self.is_answered else bool(sample.truth)
        if goal not in self._tried_whole and is_bounded(self.box):
            self._tried_whole.add(goal)
            whole = boxes.search(Patch(self.box), goal, self.steps.left // 2, sample.patch)
            if whole.defined:
                self._all_but_ends = replace(whole, folds=sample.folds)
                return self._searched(patch, effort)
            if whole.suspect and self.sought is not None:
                return whole
        is_one_search_best = self.is_large and self.sought is not None  # a cut wastes its work
        most_steps = (
            self.steps.left // 3
            if is_one_search_best
            else min(self.steps.left // 4, effort * _STEPS_PER_CELL)
        )
        found = boxes.search(patch, goal, most_steps, sample.patch)
        return replace(found, folds=sample.folds)


def _is_wide(box: Box) -> bool:
    [side, *others] = open_part(box).values()
    return not others and (side.width or 0) > THIN
