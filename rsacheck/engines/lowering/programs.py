"""An expression as a program in floats, for some parameters that vary."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from rsacheck.base.errors import InputError, Undecided
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Axes, Axis
from rsacheck.engines.graph.derivatives import gradient
from rsacheck.engines.graph.floats import FloatProgram
from rsacheck.engines.graph.nodes import Node, Op, node
from rsacheck.engines.lowering import weights
from rsacheck.engines.lowering.columns import as_numeric
from rsacheck.engines.lowering.expressions import lower
from rsacheck.engines.lowering.places import Lowering, Place
from rsacheck.language.resolution.terms import Term

# The numbers of two axes that no other has.
_POINTS, _PARAMETERS = -4, -5


def checked_totals(model: Model, place: Place) -> list[Node]:
    """Totals of the weights checked beforehand. Where one is undefined, so is the model."""
    scene, inputs = model.scene, dict(place.inputs)
    if inputs.keys().isdisjoint(scene.weighing):
        return []
    pooled = place.lowering.place(model.pooled, inputs)
    totals = weights.checked_beforehand(pooled)
    for name, domains in scene.plain_own_weights.items():
        with suppress(Undecided, InputError):
            lists = [pooled.model.domain(each).members for each in domains]
            found = weights.own_weights(pooled, name, lists)
            if not found.risk:  # it need not be defined where it is never read
                totals.append(weights.grand_total(pooled, build.weight(found)))
    return totals


def all_checked_totals(home: Place) -> list[Node]:
    """The checked totals of every scene and setting entered so far."""
    places = [home, *home.lowering.entered.values()]
    totals = (total for each in places for total in checked_totals(each.model, each))
    return [weights.grand_total(home, each) for each in dict.fromkeys(totals)]


def points_axis(count: int) -> Axis:
    return Axis(count, _POINTS)


def graph_of(model: Model, term: Term, names: Sequence[str], axes: Axes) -> tuple[Node, list[Node]]:
    """The term's step, and the input of each name."""
    inputs = {name: node(Op.INPUT, detail=(name, axes)) for name in names}
    place = Lowering(model.engine, lower).place(model, inputs)
    value = as_numeric(place.lower(term)).node
    return build.multiply(value, *map(build.defined, checked_totals(model, place))), [
        *inputs.values()
    ]


def program(
    model: Model, term: Term, names: Sequence[str], points: int, is_gradient: bool
) -> tuple[FloatProgram, Axes]:
    """A float program and its result's axes: the parameters' for a gradient, then the points'."""
    axes = (points_axis(points),)
    root, inputs = graph_of(model, term, names, axes)
    if not is_gradient:
        return FloatProgram(root), axes
    axis = Axis(len(names), _PARAMETERS)
    slopes = build.stack(axis, gradient(root, inputs))
    return FloatProgram(build.multiply(slopes, build.defined(root))), (axis, *axes)
