"""`rsacheck region`."""

import json
import math
import re
from fractions import Fraction as F
from itertools import groupby, pairwise

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from paths import ROOT

FINDING_7 = f"{ROOT}/findings/dresses.yaml::incremental_prefers_bare_noun"
SCENE = {
    "worlds": ["a", "b"],
    "lexicon": {"it": ["a"], "none": ["b"]},
    "parameters": {"x": 1, "y": 1},
}


@pytest.fixture
def target(write):
    def target(claim, **keys):
        findings = {"f": {"claim": claim, **keys}}
        return f"{write(json.dumps({'scene': SCENE, 'findings': findings}))}::f"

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


EMPTY_UP_TO_1 = "all(k > 0 for k in [1, 2] if k < x)"
UNDECIDED = "sqrt(3 + 2 * sqrt(2)) == 1 + sqrt(2)"


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (
            ["x > 2", "1 / (x - 1) > 0"],
            ["[0, 1) refuted", "[1, 1] error", "(1, 2] refuted", "(2, 3] proved"],
        ),
        (["x > 2", "1"], ["[0, 3] error"]),
        (EMPTY_UP_TO_1, ["[0, 1] error", "(1, 3] proved"]),
        (["x < 0", EMPTY_UP_TO_1], ["[0, 1] error", "(1, 3] refuted"]),
        ("x > 2 or all(k > 0 for k in [])", ["[0, 2] error", "(2, 3] proved"]),
        (
            "any(all(k > 0 for k in ks) and x > 2 for ks in [[], [1]])",
            ["[0, 2] refuted", "(2, 3] error"],
        ),
        ('x > 2 or L0(a | "it none") >= 0', ["[0, 2] error", "(2, 3] proved"]),
    ],
)
def test_an_error_is_where_verify_would_give_one(cli, target, claim, expected):
    assert stretches(survey(cli, target(claim), "0 <= x <= 3", status=2)) == expected


@pytest.mark.parametrize(
    ("expect", "expected"),
    [("holds", ["[0, 1] refuted", "(1, 2] unknown"]), ("refuted", ["[0, 2] unknown"])],
)
def test_an_undecided_claim_beside_a_false_one(cli, target, expect, expected):
    finding = target([UNDECIDED, "x > 1"], expect=expect)
    assert stretches(survey(cli, finding, "0 <= x <= 2")) == expected


def test_a_map_evaluates_every_claim(cli, target):
    finding = target(["x < 0", "log(y - 1) < 1"])
    shares = survey(cli, finding, "0 < x < 2", "0 < y < 2", status=2)["shares"]
    assert shares == {"proved": 0, "refuted": 0.5, "unknown": 0, "error": 0.5, "excluded": 0}


CLAIMS = st.sampled_from(
    [
        *("x > 1", "x^2 < 2", "x != 1/2", "2^x >= 4", "abs(x^2 - 2) >= 0", "true", "false", "x"),
        *("1 / (x - 1) > 0", "1 / (x^2 - 2) > 0", "log(x - 1/2) < 0", "sqrt(2 - x) < 1"),
        *(EMPTY_UP_TO_1, "all(k > 0 for k in [])", 'L0(a | "it none") >= 0'),
        "any(all(k > 0 for k in ks) and x > 2 for ks in [[], [1]])",
    ]
)
JOINED = st.builds("({}) {} ({})".format, CLAIMS, st.sampled_from(["and", "or"]), CLAIMS)


@pytest.mark.slow
@settings(max_examples=60)
@given(
    st.lists(CLAIMS | JOINED, min_size=1, max_size=3),
    st.sampled_from(["holds", "refuted"]),
    st.fractions(0, 3, max_denominator=8),
)
def test_every_point_has_the_verdict_of_verify(cli, target, check, claims, expect, sample):
    result = cli("region", target(claims, expect=expect), "--over", "0<=x<=3", "--format", "json")
    for each in json.loads(result.stdout)["intervals"]:
        low, high = (F(each[end]["exact"]) for end in ("from", "to"))
        if each["verdict"] == "unknown":
            assert high - low <= F(1, 10**9)
            continue
        points = {x for x in (sample, (low + high) / 2, F(1, 2), 1, 2) if low < x < high}
        points |= {x for x, end in ((low, "from"), (high, "to")) if each[f"{end}_closed"]}
        for x in points:
            assert (
                check(claims, SCENE, expect=expect, with_={"x": str(x)}).verdict == each["verdict"]
            )


@pytest.mark.parametrize(
    ("claim", "over", "marks", "note"),
    [
        ("x^2 < 2", "0 <= x <= 3", "█│░", "a crossing"),
        ("x < 1", "0 <= x <= 3", "█│░", None),
        ("(x^2 - 2)^2 > 0", "0 <= x <= 3", "█?█", None),
        ("(x^2 - 2)^2 <= 0", "0 <= x <= 3", "░?░", None),
        ("abs(x^2 - 2) >= 0", "0 <= x <= 3", "█", None),
        ("(x - 1)^2 > 0", "0 <= x <= 3", "█░█", None),
        ("x < 3", "0 <= x <= 3", "█░", None),
        ("1 / (x - 1) > 0", "0 <= x <= 3", "░!█", None),
        ("1 / (x^2 - 2) > 0", "0 <= x <= 3", "░?█", "undefined at a point inside"),
        ("x^2 < 2", "1.4142135623731 > x > 1", "█?", None),
    ],
)
def test_only_a_crossing_is_marked_as_one(cli, target, claim, over, marks, note):
    output = cli("region", target(claim), "--over", over).stdout
    assert "".join(mark for mark, _ in groupby(output.splitlines()[4].strip())) == marks
    assert re.findall(r"  \((.*)\)$", output, re.MULTILINE) == [note] * bool(note)


@pytest.mark.parametrize(
    ("over", "ends"),
    [
        ("1.0000001 < x < 1.0000002", ["1.0000001", "1.0000002"]),
        ("x > 1/3", ["1/3", "6"]),
        (f"1 < x < 1.{'0' * 20}12", ["1", f"≈1.{'0' * 20}1"]),
    ],
)
def test_the_axis_is_exact_or_says_that_it_is_not(cli, target, over, ends):
    assert (
        cli("region", target("x > 0"), "--over", over).stdout.splitlines()[5].split()[::2] == ends
    )


def test_a_parameter_on_which_scenes_differ_is_not_said_to_be_held(cli, write):
    path = write("""
        scenes:
          one: {worlds: [a], parameters: {flag: true, k: 2}}
          two: {worlds: [a], parameters: {flag: 1, k: 2}}
        findings: {f: {claim: one.alpha > 1, for_all: alpha > 0}}
    """)
    assert "over alpha > 0, with k = 2\n" in cli("region", path).stdout


@pytest.mark.parametrize(
    ("claim", "labels"),
    [
        ("x^2 < 2", ["x ≈ 1.4142"]),
        ("3 * x < 1", ["x = 1/3"]),
        ("(x^2 - 2)^2 > 0", []),
        ("1 / (x - 1) > 0", []),
        ("x > 0", []),
    ],
)
def test_a_plot_labels_only_crossings(cli, target, tmp_path, claim, labels):
    pytest.importorskip("matplotlib")
    cli("region", target(claim), "--over", "0 <= x <= 3", "--plot", tmp_path / "plot.svg")
    assert re.findall("<!-- (x [≈=] .*) -->", (tmp_path / "plot.svg").read_text("utf-8")) == labels


def test_a_range_that_floats_cannot_hold_is_not_plotted(cli, target, tmp_path):
    pytest.importorskip("matplotlib")
    result = cli("region", target("x > 0"), "--over", "x > 1e400", "--plot", tmp_path / "plot.svg")
    assert "too wide or too narrow to plot" in result.output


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
