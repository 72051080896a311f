"""The verdict that `verify` would give a finding at every single point of a cell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rsacheck.base.errors import InputError
from rsacheck.base.values.intervals import Box, describe_box
from rsacheck.base.values.kinds import UNKNOWN
from rsacheck.language.model.findings import Finding
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Term
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.proving.ladder import Decision, Ladder, refuse_vacuous
from rsacheck.provers.proving.patches import Cell, Patch
from rsacheck.provers.proving.survey import EFFORT, Survey


class Pointwise:
    """Decides cells so that an error, like a truth value, holds at every point of its cell."""

    def __init__(
        self,
        ladder: Ladder,
        finding: Finding,
        settings: Settings,
        box: Box,
        conditions: Sequence[Syntax],
    ) -> None:
        self.surveys = [
            Survey(ladder, [claim], settings, box, conditions) for claim in finding.claims
        ]
        self.expect_refuted = finding.expect_refuted
        self.repeated = {
            node for claim in finding.claims for node in _in_loops(ladder.resolve(claim))
        }
        self.flawed: list[Cell] = []  # with an error at some point, but perhaps not at every one

    def decide(self, patch: Patch, effort: int = EFFORT) -> Cell:
        """The verdict on a patch. Every claim is evaluated, even after a false one."""
        cells = []
        for survey in self.surveys:
            cells.append(self._at_every_point(survey.decide(patch, effort)))
            if cells[-1].error or cells[-1].admitted is False:
                return cells[-1]
        undecided = [cell for cell in cells if cell.truth is UNKNOWN]
        if not undecided:
            return Cell(patch, all(cell.truth for cell in cells))
        # As in `conclude`, a refutation stands beside an undecided claim only with a surprise.
        refuted = any(cell.truth is False for cell in cells)
        surprising = any(cell.truth is self.expect_refuted for cell in cells)
        is_point = all(each.is_point for each in patch.box.values())
        if refuted and surprising and (is_point or all(cell.defined for cell in undecided)):
            return Cell(patch, False)
        return max(undecided, key=lambda cell: (cell.cuts is not None, bool(cell.cuts)))

    def _at_every_point(self, cell: Cell) -> Cell:
        if not cell.uniform and (cell.error or self._may_be_vacuous(cell)):
            self.flawed += [cell] if cell.error else []
            return Cell(cell.patch, cuts=cell.cuts)
        try:
            refuse_vacuous(Decision(cell.truth, "", cell.folds))
        except InputError as error:
            error.message = f"at {describe_box(cell.box)}: {error.message}"
            return Cell(cell.patch, error=error)
        return cell if all(cell.folds.values()) else replace(cell, defined=False)

    def _may_be_vacuous(self, cell: Cell) -> bool:
        """A point may stop sooner than its cell, and miss the turn that gave a fold its items."""
        return any(not had_items or fold in self.repeated for fold, had_items in cell.folds.items())


def _in_loops(claim: Term) -> set[Syntax]:
    loops = (term for term in terms.walk(claim) if isinstance(term, terms.Comprehension))
    return {term.node for loop in loops for term in terms.walk(*terms.children(loop))}
