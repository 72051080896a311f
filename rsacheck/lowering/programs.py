"""An expression as a program in floats, for some parameters that vary."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rsacheck.evaluation.model import Model
from rsacheck.graph.axes import Axes, Axis
from rsacheck.graph.constants import truths
from rsacheck.graph.derivatives import derivative
from rsacheck.graph.floats import FloatProgram
from rsacheck.graph.nodes import Op, node
from rsacheck.lowering.columns import as_numeric
from rsacheck.lowering.expressions import lower
from rsacheck.lowering.places import Lowering
from rsacheck.resolution.terms import Term

# The numbers of two axes that no other has.
_POINTS, _PARAMETERS = -4, -5


def program(
    model: Model, term: Term, names: Sequence[str], points: int | None, is_gradient: bool
) -> tuple[FloatProgram, Axes]:
    """With the axes of its result: the parameters' for a gradient, then any of the points."""
    axes = () if points is None else (Axis(points, _POINTS),)
    inputs = {name: node(Op.INPUT, detail=(name, axes)) for name in names}
    root = as_numeric(Lowering(model.engine, lower).place(model, inputs).lower(term)).node
    if not is_gradient:
        return FloatProgram(root), axes
    axis, rows = Axis(len(names), _PARAMETERS), np.eye(len(names))
    seeds = {each: truths((axis,), row) for each, row in zip(inputs.values(), rows, strict=True)}
    return FloatProgram(derivative(root, seeds)), (axis, *axes)
