"""`Scene.function`, against formulas that are worked out by hand."""

import math

import numpy as np
import pytest

import rsacheck

SCENE = {
    "parameters": {"noise": 0.1},
    "worlds": ["p", "q"],
    "lexicon": {"x": {"p": 1, "q": "noise"}, "y": ["p", "q"]},
}


@pytest.fixture(scope="module")
def scene():
    return rsacheck.load_scene(SCENE)


def speaker(alpha, noise):
    return 1 / (1 + ((1 + noise) / (2 * noise)) ** alpha)


def speaker_slopes(alpha, noise):
    p, odds = speaker(alpha, noise), (1 + noise) / (2 * noise)
    return -p * (1 - p) * np.log(odds), p * (1 - p) * alpha / (noise * (1 + noise))


def test_numbers_and_their_gradient(scene):
    f = scene.function("S1(x | q)", "alpha", "noise")
    assert f(2, 0.25) == f(2, noise=0.25) == pytest.approx(speaker(2, 0.25), rel=1e-13)
    assert type(f(2, 0.25)) is float
    assert f.gradient(2, 0.25) == pytest.approx(speaker_slopes(2, 0.25), rel=1e-12)


@pytest.mark.parametrize("count", [0, 1, 5, 300])
def test_arrays_broadcast(scene, count):
    f = scene.function("S1(x | q)", "alpha", "noise")
    alpha, noise = np.linspace(0.5, 4, count)[:, None], np.array([0.1, 0.7])
    np.testing.assert_allclose(f(alpha, noise), speaker(alpha, noise), rtol=1e-12)
    np.testing.assert_allclose(f.gradient(alpha, noise), speaker_slopes(alpha, noise), rtol=1e-11)


def test_other_parameters_can_be_set(scene):
    assert scene.function("S1(x | q)", "alpha", noise=0.5)(3) == pytest.approx(speaker(3, 0.5))


def test_a_probability_that_underflows_keeps_its_logarithm(scene):
    f = scene.function("log(S1(x | q))", "alpha")
    assert f(5000) == pytest.approx(-5000 * math.log(5.5))
    assert f.gradient(5000) == pytest.approx([-math.log(5.5)])


def test_the_gradient_on_a_bound_points_inward(scene):
    assert scene.function("S1(x | q)", "alpha", "noise").gradient(1, 0) == pytest.approx([0, 2])


@pytest.mark.parametrize(
    ("expression", "at", "value"),
    [
        ("S1(x | q)", -1, math.nan),
        ("1^(1 / noise)", 0, math.nan),
        ("log(S1(x | q))", 0, -math.inf),
        ("max((noise - 3)^t for t in [1, 3])", 1, -2),
        ("log(noise - 800 + exp(-noise))", 800, -800),
        ("floor(noise) * noise", 2.5, 5),
        ("count(greedy(S1_word, q)) / noise", 0.5, 2),
        ("7", 1, 7),
    ],
)
def test_the_whole_language_has_a_value(scene, expression, at, value):
    assert scene.function(expression, "noise")(at) == pytest.approx(value, nan_ok=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("S1(x | q)", "alhpa"), "did you mean"),
        (("S1(x | q)",), "name each parameter"),
        (("S1(x | q)", "alpha", "alpha"), "once"),
        (("S1(* | q)", "alpha"), "must give a number"),
        (("S1(z | q)", "alpha"), "not a name"),
    ],
)
def test_bad_input_is_refused(scene, arguments, message):
    with pytest.raises(rsacheck.InputError, match=message):
        scene.function(*arguments)


def test_a_missing_argument_is_named(scene):
    with pytest.raises(TypeError, match="alpha, noise"):
        scene.function("S1(x | q)", "alpha", "noise")(1)


def test_a_gradient_in_many_parameters():
    names, x = [f"x{n}" for n in range(200)], np.random.default_rng(0).normal(size=200)
    scene = rsacheck.load_scene({"parameters": dict.fromkeys(names, 0)})
    f = scene.function(f"log({' + '.join(f'exp({each})' for each in names)})", *names)
    assert f.gradient(*x) == pytest.approx(np.exp(x) / np.exp(x).sum())
