"""An agent's whole table in each of a scene's trials, in floats, from one graph for many trials."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from rsacheck.base.errors import DECLINED, InputError
from rsacheck.base.values.kinds import Value
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.graph.axes import Array, Axes, shape_of, size_of, spreader, union
from rsacheck.engines.graph.nodes import Declined
from rsacheck.engines.lowering import agents, displays
from rsacheck.engines.lowering.columns import fresh_axes
from rsacheck.engines.lowering.expressions import lower
from rsacheck.engines.lowering.places import Lowering, Place, Trials
from rsacheck.engines.lowering.trials import in_groups
from rsacheck.language.resolution import terms
from rsacheck.limits import limits


class TrialTable(NamedTuple):
    members: list[tuple[Value, ...]]  # of each of the agent's variables
    probabilities: list[float]  # the outcomes vary fastest, and an empty row is NaN


def tables_by_trial(
    model: Model, name: str, trials: Sequence[Value], bits: int
) -> list[TrialTable | None]:
    """Each trial's table, or None where the plain evaluator must give it, or name its error."""
    program, found = model.scene.program, list[TrialTable | None]([None] * len(trials))
    agent = terms.AgentName(program.function(name).term.node, program, name, False)
    place = Lowering(model.engine, lower).place(model)
    with suppress(InputError, *DECLINED):
        listed = Trials(str(model.scene.spec.trial), place.listing(trials))
        for inside, positions, kinds in in_groups(agent, listed, place):
            with suppress(InputError, *DECLINED):
                tables = [*_tables(inside, name, bits)]
                for position, kind in zip(positions.tolist(), kinds.tolist(), strict=True):
                    found[position] = tables[kind]
    return found


def _tables(place: Place, name: str, bits: int) -> Iterator[TrialTable | None]:
    """The table of each of the place's trials, whose domains have the same sizes."""
    assert place.trials is not None
    agent, by_trial = place.model.agents[name], place.trials.column.axes
    if any(domain.name == "prefixes" for domain in agent.domains):
        raise Declined
    domains, count = (
        [*zip(agent.function.domains, agent.domains, strict=True)],
        len(agent.outcome_domains),
    )
    axes = fresh_axes((displays.size(place, *each) for each in domains), place.taken)
    if not 0 < size_of(by_trial + axes) <= limits.list_length:
        raise Declined
    listed = [
        displays.listing(place, *each, axis) for each, axis in zip(domains, axes, strict=True)
    ]
    shares, is_filled = agents.table(place, agent, axes[:count], (), listed[count:])

    def laid_out(array: Array, own: Axes, order: Axes = axes[count:] + axes[:count]) -> Array:
        """A row for each trial, along which the axes run in this order."""
        space = union(by_trial, order)
        whole = np.broadcast_to(array[spreader(own, space)], shape_of(space))
        return whole.transpose([*map(space.index, by_trial + order)]).reshape(-1, size_of(order))

    found, filled = map(place.lowering.runner.run, (shares, is_filled))
    if found.scale is not None or filled.scale is not None:
        raise Declined
    is_sharp = laid_out(np.asarray(found.radii() <= found.cells * 2.0**-bits), shares.axes)
    has_row = laid_out(filled.cells, is_filled.axes)
    cells = np.where(has_row == 0, np.nan, laid_out(found.cells, shares.axes))
    codes = [
        laid_out(each.codes.array, each.axes, (axis,)).tolist()
        for each, axis in zip(listed, axes, strict=True)
    ]
    for row, is_sound in enumerate(np.ravel((is_sharp & ~np.isnan(has_row)).all(1))):
        members = [
            tuple(map(domain.members.__getitem__, own[row]))
            for domain, own in zip(agent.domains, codes, strict=True)
        ]
        yield TrialTable(members, cells[row].tolist()) if is_sound else None
