"""The sampler's machine code, against the same steps in NumPy."""

import gc
import itertools
import math
from contextlib import suppress
from unittest import mock

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from models import graph_at_any_size, models, scores, thresholds

from rsacheck import InputError, Undecided, load_scene
from rsacheck.arithmetic.primitives.lgamma import LGAMMA
from rsacheck.arithmetic.primitives.logistic import LOGISTIC
from rsacheck.engines.graph import smoothing
from rsacheck.engines.graph.axes import Axis
from rsacheck.engines.graph.floats import StraightLine
from rsacheck.engines.graph.nodes import Op, node

pytest.importorskip("llvmlite")
from rsacheck.engines.graph.native.line import NativeLine

AWKWARD = [
    0,
    1,
    -1,
    0.3,
    -2.5,
    1e-310,
    709.7,
    711,
    -745,
    -800,
    1e300,
    math.inf,
    -math.inf,
    math.nan,
]


def inputs(*axes):
    return [node(Op.INPUT, detail=(name, own)) for name, own in zip("xy", axes, strict=False)]


def assert_alike(roots, fixed, cells):
    with np.errstate(all="ignore"):
        native, plain = (line(roots, fixed).run(cells) for line in (NativeLine, StraightLine))
    for found, true in zip(native, plain, strict=True):
        np.testing.assert_allclose(found, true, rtol=1e-9, atol=1e-11)


def test_each_step_on_awkward_numbers():
    axes = (Axis(len(AWKWARD) ** 2, 0),)
    x, y = inputs(axes, axes)
    unary = Op.RECIPROCAL, Op.SHARE, Op.EXP, Op.LOG, Op.ABS, Op.POSITIVE, Op.ZERO, Op.WEIGHT
    steps = [node(op, each) for op in (*unary, Op.DEFINED) for each in (x, node(Op.LOG, x))]
    steps += [node(op, x, y) for op in (Op.ADD, Op.MULTIPLY, Op.GUARD, Op.POWER, Op.LARGER)]
    steps += [node(Op.SELECT, node(Op.POSITIVE, each), x, y) for each in (y, node(Op.LOG, y))]
    steps += [node(Op.FINITE, x, detail=each) for each in (True, False)]
    steps += [node(Op.UNUSUAL, x, detail=each) for each in ("-inf", "inf", "nan")]
    steps += [node(Op.PRIMITIVE, x, detail=each) for each in (LOGISTIC, LGAMMA)]
    pairs = np.array([*itertools.product(AWKWARD, repeat=2)]).T
    assert_alike(steps, None, dict(zip("xy", pairs, strict=True)))


def test_the_exponential_has_nearly_all_its_digits():
    points = np.random.default_rng(0).uniform(-708, 709, 500)
    line = NativeLine([node(Op.EXP, *inputs((Axis(500, 0),)))], None)
    true = [float(mpmath.exp(each)) for each in points]
    np.testing.assert_allclose(line.run({"x": points})[0], true, rtol=1e-15)


@pytest.mark.parametrize("size", [1, 3, 70])
def test_sums_maxima_and_products_of_matrices(size):
    a, b, c = (Axis(size + i, 0) for i in range(3))
    x, y = inputs((a, b), (b, c))
    product = node(Op.CONTRACT, node(Op.EXP, x), y, detail=(b,))
    steps = [
        node(op, node(Op.ABS, product), detail=gone)
        for op in (Op.SUM, Op.MAX)
        for gone in ((a,), (c,), (a, c))
    ]
    chance = np.random.default_rng(0)
    cells = {"x": chance.normal(size=(a.size, b.size)), "y": chance.normal(size=(b.size, c.size))}
    assert_alike(steps, None, cells)


@pytest.mark.slow
@settings(max_examples=60)
@given(scores().flatmap(models), thresholds)
def test_the_gradient_of_a_random_model(model, sizes):
    scene, point = load_scene(model), {"alpha": np.array(1.3), "noise": np.array(0.2137)}
    expression = "B(w1, _ | utterances[0]) + 2 * A(utterances[-1] | w1, 1)"
    lines = mock.patch.object(smoothing, "StraightLine", wraps=StraightLine)
    with graph_at_any_size(sizes), lines as built, suppress(InputError, Undecided):
        scene.function(expression, *point).gradient(**point)
    if built.called:
        assert_alike(*built.call_args.args, point)


@pytest.mark.parametrize(("x", "y"), [(1e-200, 1e-200), (1e200, -1e200), (-800, 1)])
def test_a_wary_line_raises_where_floats_end_but_not_at_a_true_zero(x, y):
    first, second = inputs((), ())
    steps = [node(Op.MULTIPLY, first, second), node(Op.EXP, node(Op.LOG, node(Op.ABS, first)))]
    line = NativeLine([*steps, node(Op.EXP, first)], None, is_wary=True)
    with pytest.raises(FloatingPointError):
        line.run({"x": x, "y": y})
    assert line.run({"x": 0, "y": y}) == [0, 0, 1]


def test_lines_can_be_freed_while_others_run():
    step = node(Op.EXP, *inputs((Axis(9, 0),)))
    kept = NativeLine([step], None)
    for _ in range(30):
        circle = [NativeLine([step], None)]
        circle.append(circle)
        gc.collect(0)
        assert kept.run({"x": 0})[0].tolist() == [1] * 9
    gc.collect()
