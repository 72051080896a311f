"""Margins through arithmetic. Expected values are from NumPy, at random points in the margin."""

import numpy as np
import pytest
from flint import arb, fmpq

from rsacheck.arithmetic.interface import POSITIVE
from rsacheck.arithmetic.measurements import Measurements
from rsacheck.arithmetic.precision import precision
from rsacheck.language.functions.numeric import surprisal
from rsacheck.language.functions.statistics import regression


def narrowed(numbers, number):
    gap = numbers.subtract(number, numbers.as_measured(number))
    numbers.signs(gap, POSITIVE)
    return number.centre + gap.ball


def test_a_regression_keeps_its_true_margin():
    rng, numbers, margin = np.random.default_rng(0), Measurements(192, 2048), 0.001
    bits = rng.uniform(1, 15, 202)
    times = np.round(300 + 2 * bits[2:] + bits[1:-1] + rng.normal(0, 10, 200))

    def log_likelihood(x):
        design = np.column_stack([np.ones(200), x[2:], x[1:-1], x[:-2]])
        return -100 * (np.log(2 * np.pi * np.linalg.lstsq(design, times)[1][0] / 200) + 1)

    signs = np.sign(
        [log_likelihood(bits + 1e-5 * row) - log_likelihood(bits) for row in np.eye(202)]
    )
    extremes = [log_likelihood(bits + side * margin * signs) for side in (-1, 1)]
    with precision(192):
        xs = tuple(surprisal(numbers, numbers.measured(float(each), margin)) for each in bits)
        fit = regression(numbers, tuple(map(int, times)), (xs[2:], xs[1:-1], xs[:-2]))
        found = fit.fields["log_likelihood"]
        ball = narrowed(numbers, found)
    assert float(found.centre) == pytest.approx(log_likelihood(bits))
    assert all(ball.contains(arb(float(each))) for each in extremes)
    assert float(ball.rad()) < 1.2 * (extremes[1] - extremes[0]) / 2


@pytest.mark.parametrize("seed", range(60))
def test_a_narrowed_ball_holds_every_value_in_the_margin(seed):
    rng, numbers = np.random.default_rng(seed), Measurements(192, 2048)
    bits, margin = rng.uniform(0.5, 3, rng.choice([3, 80])), rng.choice([0.001, 0.05, 0.3])
    samples = 2 ** -(bits[:, None] + margin * rng.choice([-1, 1, 0.3], (len(bits), 200)))
    with precision(192):
        made = [
            (numbers.measured(float(b), float(margin)), s)
            for b, s in zip(bits, samples, strict=True)
        ]
        made.append((numbers.add(each for each, _ in made), samples.sum(0)))
        for _ in range(12):
            (a, x), (b, y) = (made[-1 - rng.integers(4)] for _ in range(2))
            size, plain = numbers.add((numbers.absolute(b), 1)), np.abs(y) + 1
            choices = [
                (numbers.subtract(a, b), x - y),
                (numbers.multiply(a, b), x * y),
                (numbers.divide(a, size), x / plain),
                (numbers.log(size), np.log(plain)),
                (numbers.exp(numbers.negate(size)), np.exp(-plain)),
                (numbers.power(size, fmpq(1, 2)), np.sqrt(plain)),
                (numbers.power(size, numbers.divide(1, size)), plain ** (1 / plain)),
            ]
            made.append(choices[rng.integers(len(choices))])
        for number, values in reversed(made[-12:]):
            slack = arb(0, 1e-11 * (1 + float(np.abs(values).max())))
            ball = narrowed(numbers, number) + slack
            assert ball.contains(float(values.min())) and ball.contains(float(values.max()))
