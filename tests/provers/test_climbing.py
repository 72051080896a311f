"""The climbs of a search, against SciPy's bounded least squares and a known valley."""

import numpy as np
import pytest
from scipy.optimize import lsq_linear

from rsacheck.provers.fitting.climbing import MOST_IN_STEP, climb


@pytest.mark.parametrize("size", [1, 2, 5, MOST_IN_STEP, MOST_IN_STEP + 1])
@pytest.mark.parametrize("seed", range(4))
def test_the_top_of_a_tilted_bowl_is_found_on_a_side_of_the_box_too(size, seed):
    chance = np.random.default_rng(seed)
    matrix = chance.normal(size=(size + 3, size)) * 10 ** chance.uniform(0, 2, size)
    target = matrix @ chance.uniform(-0.3, 1.3, size) + chance.normal(size=size + 3)

    def gradients(points):
        misses = matrix @ points - target[:, None]
        return -(misses**2).sum(0) / 2, -matrix.T @ misses

    points, values = climb(gradients, chance.random((size, 6)), 1e-12)
    assert ((points >= 0) & (points <= 1)).all()
    assert values == pytest.approx(gradients(points)[0])
    assert -values.max() == pytest.approx(lsq_linear(matrix, target, (0, 1), "bvls").cost, 1e-6)


def test_a_curved_valley_is_followed_past_points_with_no_value():
    def gradients(points):
        x, y = points
        value = -((0.8 - x) ** 2) - 100 * (y - x**2) ** 2
        slopes = np.array([2 * (0.8 - x) + 400 * x * (y - x**2), -200 * (y - x**2)])
        return np.where(y > 0.7, np.nan, value), slopes

    points, values = climb(gradients, np.array([[0.1, 0.5], [0.6, 0.9]]), 1e-14)
    assert points[:, 0] == pytest.approx([0.8, 0.64], abs=1e-5)
    assert values[1] == -np.inf
