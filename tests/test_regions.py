"""`rsacheck region`."""

import json
import math
from fractions import Fraction as F
from itertools import pairwise
from pathlib import Path

import mpmath
import pytest

FINDING_7 = f"{Path(__file__).parent.parent}/findings/dresses.yaml::incremental_prefers_bare_noun"


@pytest.fixture
def target(write):
    def target(claim, **keys):
        scene = {"worlds": ["a"], "lexicon": {"it": ["a"]}, "parameters": {"x": 1, "y": 1}}
        findings = {"f": {"claim": claim, **keys}}
        return f"{write(json.dumps({'scene': scene, 'findings': findings}))}::f"

    return target


def survey(cli, target, *ranges, status=0, flags=()):
    over = [part for each in ranges for part in ("--over", each)]
    result = cli("region", target, *over, *flags, "--format", "json")
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


def stretches(document):
    """Each interval, written as in mathematics, with its verdict."""
    return [
        f"{'(['[each['from_closed']]}{each['from']['exact'] or ''}, "
        f"{each['to']['exact'] or ''}{')]'[each['to_closed']]} {each['verdict']}"
        for each in document["intervals"]
    ]


@pytest.mark.parametrize("over", ["0 < alpha <= 10", "alpha > 0"])
def test_the_flip_of_finding_7_is_enclosed(cli, over):
    intervals = survey(cli, FINDING_7, over)["intervals"]
    assert [each["verdict"] for each in intervals] == ["proved", "unknown", "refuted"]
    assert all(left["to"] == right["from"] for left, right in pairwise(intervals))
    low, high = (F(intervals[1][end]["exact"]) for end in ("from", "to"))
    # The odds of "dress" to "red dress" are (3/4)^alpha * (1 + (1/2)^alpha).
    flip = float(mpmath.findroot(lambda a: 0.75**a * (1 + 0.5**a) - 1, 1.2))
    assert flip == pytest.approx(1.232520474461, abs=1e-12)
    assert low < flip < high <= low + F(1, 10**9)


@pytest.mark.parametrize(
    ("claim", "over", "expected"),
    [
        ("3 * x < 1", "0 <= x <= 1", ["[0, 1/3) proved", "[1/3, 1] refuted"]),
        ("2^x <= 8", "x > 0", ["(0, 3] proved", "(3, ) refuted"]),
        ("x^2 > 4", "x < 0", ["(, -2) proved", "[-2, 0) refuted"]),
        ("(x - 2)^2 > 0", "x > 0", ["(0, 2) proved", "[2, 2] refuted", "(2, ) proved"]),
        (["x > 1", "x < 2"], "0 < x < 3", ["(0, 1] refuted", "(1, 2) proved", "[2, 3) refuted"]),
        ("x > 0", "1 <= x <= 1", ["[1, 1] proved"]),
    ],
)
def test_a_rational_crossing_is_exact(cli, target, claim, over, expected):
    assert stretches(survey(cli, target(claim), over)) == expected
    assert cli("region", target(claim), "--over", over).exit_code == 0


def test_a_pole_is_marked_and_fails_the_run(cli, target):
    document = survey(cli, target("1 / x > 0"), "-1 <= x <= 1", status=2)
    assert stretches(document) == ["[-1, 0) refuted", "[0, 0] error", "(0, 1] proved"]
    assert "division by zero" in document["errors"][0]["message"]


def test_the_findings_own_range_and_settings_apply(cli, target):
    finding = target("x < y", for_all="0 < x < 5", **{"with": {"y": 3}})
    assert stretches(survey(cli, finding)) == ["(0, 3) proved", "[3, 5) refuted"]
    assert stretches(survey(cli, finding, "0 < y < 2")) == ["(0, 1] refuted", "(1, 2) proved"]


def test_a_map_brackets_the_area_of_a_quarter_disc(cli, target):
    ranges = "0 <= x <= 1", "0 <= y <= 1"
    document = survey(cli, target("x^2 + y^2 < 1"), *ranges, flags=["--resolution", 16])
    shares = document["shares"]
    assert shares["proved"] < math.pi / 4 < 1 - shares["refuted"]
    assert document["decided"] > 0.85
    for cell in document["cells"]:
        near, far = (
            sum(F(side[end]["exact"]) ** 2 for side in cell["box"].values())
            for end in ("from", "to")
        )
        assert {"proved": far <= 1, "refuted": near >= 1, "unknown": True}[cell["verdict"]]


def test_text_names_each_stretch(cli):
    output = cli("region", FINDING_7, "--over", "0 < alpha <= 10").output
    assert "proved   0 < alpha <= 1.23252047446" in output
    assert "(a crossing)" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "needs one or two ranges"),
        (["--over", "x"], "not a range"),
        (["--over", "z > 0"], "no parameter"),
        (["--over", "x > 0", "--over", "0 < y < 1"], "two different ends"),
        (["--over", "x > 0", "--plot", "figure.txt"], "must end in"),
    ],
)
def test_bad_usage(cli, target, arguments, message):
    result = cli("region", target("x < y"), *arguments)
    assert result.exit_code == 2
    assert message in result.output


@pytest.mark.parametrize(
    ("arguments", "name", "start"),
    [
        (["--over", "x > 0"], "curves.png", b"\x89PNG"),
        (["--over", "0 < x < 2", "--over", "0 < y < 1", "--resolution", 4], "map.pdf", b"%PDF"),
    ],
)
def test_plots(cli, target, tmp_path, arguments, name, start):
    pytest.importorskip("matplotlib")
    result = cli("region", target("x^2 < 2 * y"), *arguments, "--plot", tmp_path / name)
    assert result.exit_code == 0, result.output
    assert (tmp_path / name).read_bytes().startswith(start)
