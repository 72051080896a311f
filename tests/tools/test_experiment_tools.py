"""`diff`, `mutate`, `show`, `explain` and `report` on trials, fits and computed levels.

With a noise of 1/10, L0 gives the target 9/10 for its own word, 1/2 for the shared one and 1/10 for
the other's. Those sum to 3/2, so S1 says them with probabilities 3/5, 1/3 and 1/15.
"""

import json
import math
from pathlib import Path

import pytest
from mutants import mutate, one
from repositories import commit, enter_dresses

from rsacheck.files.reading.findings import read_findings_file
from rsacheck.tools.revisions import statements

TRIALS = """\
target,other,said,count
blue_pin,red_pin,pin,0
big_cup,small_cup,big,3
big_cup,small_cup,cup,1
red_hat,red_pin,hat,2
"""
SCENE = {
    "data": {"trials": "trials.csv"},
    "for_each": "trial in trials",
    "parameters": {"noise": 0.1},
    "worlds": ["target", "other"],
    "utterances": 'unique(u for w in worlds for u in split(trial[w], "_"))',
    "define": {"meaning(u, w)": '1 - noise if u in split(trial[w], "_") else noise'},
    "observe": "S1(trial.said | target)",
    "weight": "trial.count",
    "fit": ["noise in [0.1, 0.3]"],
}
NO_DEFAULT = {**SCENE, "parameters": {}}
LIKELIHOOD = 5 * math.log(3 / 5) + math.log(1 / 3)
SCALAR = {"worlds": ["a", "b"], "lexicon": {"x": ["a", "b"], "y": ["b"]}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("trials.csv").write_text(TRIALS)


def save(finding, scene=SCENE, key="scene"):
    Path("f.yaml").write_text(json.dumps({key: scene, "findings": {"f": finding}}))
    return "f.yaml"


def having(define=(), base=SCENE, **keys):
    scene = {**base, "define": {**base.get("define", {}), **dict(define)}, **keys}
    return {key: value for key, value in scene.items() if value is not None}


def lines(result):
    assert result.exit_code == 0, result.output
    return [" ".join(line.split()) for line in result.output.splitlines()]


def weakenings(finding, old, new, rewritten=None, key="scene"):
    sides = []
    for each, scene in ((finding, old), (rewritten or finding, new)):
        file = read_findings_file(Path(save(each, scene, key)))
        sides.append(statements.Statement.of(file.findings[0], file))
        assert sides[-1].whole and not sides[-1].finding.error
    return statements.weakenings(*sides)


PLAIN, FITTED = "log_likelihood < 0", {"claim": "noise > 0", "with": "fitted"}
ONE_TRIAL = "at(S1(big | target), trial=trials[1]) > 0"
EDITS = {
    "fit": {"fit": ["noise in [0.1]"]},
    "observe": {"observe": "S2(trial.said | target)"},
    "weight": {"weight": None},
    "for_each": {"for_each": "trial in [t for t in trials if t.count != 1]"},
}
READERS = [
    (PLAIN, {"observe", "weight", "for_each"}),
    ("aic > 0", {*EDITS}),
    ("bic > 0", {*EDITS}),
    ("best(log_likelihood) > -99", {*EDITS}),
    ("best(noise) > 0", {"fit"}),
    ("log_marginal < 0", {*EDITS}),
    ("loo < 0", {*EDITS}),
    ("posterior(noise).mean > 0", {*EDITS}),
    (FITTED, {*EDITS}),
    (ONE_TRIAL, set()),
]


def test_diff_fails_on_a_narrower_fit(cli, tmp_path, monkeypatch):
    enter_dresses(tmp_path, monkeypatch)
    save("aic > 0")
    commit()
    result = cli("diff", "HEAD", save("aic > 0", having(**EDITS["fit"])), "-j1")
    assert result.exit_code == 1 and "the fit that it reads changed" in result.output


@pytest.mark.parametrize("key", EDITS)
@pytest.mark.parametrize(("finding", "read"), READERS)
def test_diff_counts_the_keys_that_a_finding_reads(finding, read, key):
    expected = [f"the {key} that it reads changed"] if key in read else []
    assert weakenings(finding, SCENE, having(**EDITS[key])) == expected


@pytest.mark.parametrize(
    ("keys", "head", "old", "new"),
    [
        ({"weight": "part(trial)"}, "part(t)", "t.count", "2 * t.count"),
        ({"for_each": "trial in [t for t in trials if t.count > part]"}, "part", 0, 1),
        ({"observe": "S1(part | target)"}, "part", "trial.said", 'split(trial.other, "_")[0]'),
        ({"fit": ["noise in part"]}, "part", "[0.1, 0.3]", "[0.1]"),
    ],
)
def test_diff_follows_a_key_into_its_definitions(keys, head, old, new):
    scenes = (having({head: body}, **keys) for body in (old, new))
    assert weakenings("aic > 0", *scenes) == [
        "the definition of part, which states part of it, changed"
    ]


def test_diff_passes_layout_and_the_model():
    old = having(fit=["noise in [0.1, 0.3]", "1/2 <= alpha <= 1"])
    new = having(
        {"meaning(u, w)": '1 if u in split(trial[w], "_") else noise'},
        fit=["0.5<=alpha<=1", "noise in [0.1,0.3]"],
        observe="(S1(trial.said|target))",
    )
    assert weakenings("aic < 99", old, new) == []


@pytest.mark.parametrize(
    ("finding", "counts"),
    [
        ("a.aic > 0", False),
        ("b.aic > 0", True),
        ("best(a.log_likelihood) < 0", False),
        ("best(b.log_likelihood) < 0", True),
        ({**FITTED, "scene": "a"}, False),
        ({"claim": "bic > 0", "scene": "b"}, True),
    ],
)
def test_diff_tells_scenes_apart_through_extends(finding, counts):
    Path("base.yaml").write_text(json.dumps(SCENE))
    child = {"extends": "base.yaml"}
    old, new = {"a": child, "b": child}, {"a": child, "b": {**child, **EDITS["fit"]}}
    assert bool(weakenings(finding, old, new, key="scenes")) == counts


def test_diff_sees_the_trials_of_a_scene_with_nothing_free():
    assert weakenings("aic > 0", having(fit=[]), having(fit=[], **EDITS["observe"]))
    assert weakenings("aic > 0", SCENE, having(fit=[]))


def test_explain_derives_the_criterion_of_a_scene_with_nothing_free(cli, tmp_path, monkeypatch):
    enter_dresses(tmp_path, monkeypatch)
    result = cli("explain", save("aic > 0", having(fit=[])) + "::f")
    assert result.exit_code == 0 and "from 0 fitted parameters" in result.output


OWN = having(
    {"log_likelihood": "sum(log(at(S1(t.said | target), trial=t)) for t in trials)"},
    observe=None,
    weight=None,
)


@pytest.mark.parametrize("claim", [PLAIN, "aic > 0"])
@pytest.mark.parametrize(
    "scenes", [(SCENE, OWN), (OWN, SCENE), (OWN, having({"log_likelihood": "-noise"}, OWN))]
)
def test_diff_counts_another_likelihood(claim, scenes):
    assert weakenings(claim, *scenes)


@pytest.mark.parametrize(
    ("claim", "key", "old", "new"),
    [
        ("log_marginal < 0", "fit", ["noise ~ beta(1, 9)"], ["noise ~ beta(2, 9)"]),
        ("loo < 0", "fit", ["0 <= noise <= 1"], ["0 <= noise <= 1", "noise ~ beta(2, 9)"]),
        ("aic > 0", "fit", ["0 <= noise <= 1 - 1/e"], ["0 <= noise <= 1 - 2/e"]),
        ("held_out < 0", "folds", "trial.said", "trial.other"),
    ],
)
def test_diff_counts_a_prior_and_folds(claim, key, old, new):
    assert weakenings(claim, having(**{key: old}), having(**{key: new})) == [
        f"the {key} that it reads changed"
    ]


@pytest.mark.parametrize(
    ("old", "new", "is_weaker"),
    [
        ({"for_all": "noise in range(1, inf)"}, {"for_all": "noise in range(1, 50)"}, True),
        ({"for_all": "noise in range(1, inf)"}, {"for_all": "noise in range(2, inf)"}, True),
        ({"for_all": "noise in range(1, inf)"}, {"exists": "noise in range(1, inf)"}, True),
        ({"for_all": "noise in range(1, inf)"}, {}, True),
        ({"for_all": "noise in [1, 2]"}, {"for_all": "noise in range(1, inf)"}, False),
        ({"for_all": "noise in [1, 2]"}, {"for_all": "noise in [2, 3]"}, True),
        ({"for_all": "noise >= 1"}, {"for_all": "noise in range(1, inf)"}, True),
        ({"exists": "noise in [1, 2]"}, {"exists": "noise in [1, 2, 3]"}, True),
        ({"exists": "noise in [1, 2]"}, {"exists": "noise in [1]"}, False),
        ({"for_all": "prior in distributions(worlds)"}, {}, True),
        ({}, {"for_all": "prior in distributions(worlds)"}, False),
        (
            {"expect": "refuted"},
            {"for_all": "prior in distributions(worlds)", "expect": "refuted"},
            True,
        ),
    ],
)
def test_diff_counts_whole_numbers_and_priors(old, new, is_weaker):
    old, new = ({"claim": "noise > 0", **each} for each in (old, new))
    assert bool(weakenings(old, SCENE, SCENE, new)) == is_weaker


def test_diff_follows_a_prior_into_its_definitions():
    old, new = (having({"shape": n}, fit=["noise ~ beta(shape, 9)"]) for n in (1, 2))
    assert weakenings("log_marginal < 0", old, new)


def test_diff_counts_a_name_that_hides_aic():
    assert weakenings("aic > 0", SCENE, having(parameters={"noise": 0.1, "aic": 1}))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("noise > 0", FITTED, "with: fitted was added"),
        (FITTED, "noise > 0", "with: fitted was dropped"),
        (FITTED, {**FITTED, "starts": 2}, "it now trusts a search, by starts"),
        ({**FITTED, "starts": 2}, {**FITTED, "starts": 3}, "its starts changed"),
        ({"claim": "aic > 0", "starts": 2}, "aic > 0", None),
        ("loo < 0", {"claim": "loo < 0", "draws": 800}, "it now trusts an estimate, by draws"),
    ],
)
def test_diff_counts_a_search(old, new, expected):
    assert next(iter(weakenings(old, SCENE, SCENE, new)), None) == expected


def test_diff_reads_computed_levels():
    scene = having({"gap{n}": "L{n}(a | x) - L{n}(b | x)"}, SCALAR, parameters={"depth": 2})
    claim = "gap{depth} > 0"
    assert weakenings(claim, scene, scene, "gap{ (depth) } > 0") == []
    assert weakenings(claim, scene, having({"gap{n}": "1"}, scene))
    assert weakenings(claim, scene, having({"gap2": "1"}, scene))
    assert weakenings(claim, scene, scene, "gap{depth + 1} > 0")


def test_mutate_looks_inside_trials():
    scene = having(observe="1 * S1(trial.said | target)^1", weight="trial.count + 0", fit=None)
    report = mutate(save(f"log_likelihood ~= {LIKELIHOOD:.3f}", scene))
    assert one(report, "alpha: 1 → 2")["moves"] == (
        "S1(big | target) goes from 3/5 to 81/107 in the trial at trials.csv:3"
    )
    moved = one(report, "target)^1 → S1(trial.said | target)^2")
    assert moved["moves"] == "observe goes from 3/5 to 9/25 in the trial at trials.csv:3"
    assert moved["caught_by"] == ["f"]
    assert one(report, "→ trial.count + 1")["moves"].startswith("weight goes from 0 to 1")
    assert one(report, "→ trial.count - 0")["outcome"] == "no_effect"


def test_mutate_takes_no_sample_of_trials_for_all_of_them():
    Path("trials.csv").write_text("k\n" + "".join(f"{k}\n" for k in range(30)))
    scene = {key: SCENE[key] for key in ("data", "for_each")}
    report = mutate(save(PLAIN, {**scene, "observe": "0.4 if trial.k < 29 else 0.2"}))
    assert one(report, "else 0.1")["moves"].endswith("1/10 in the trial at trials.csv:31")


@pytest.mark.slow
def test_mutate_gives_a_fitted_parameter_its_values():
    # The factor is 1 where noise is 0.1, and 3/5 where it is 0.3.
    scene = having(base=NO_DEFAULT, observe="S1(trial.said | target) * min(1, 1.2 - 2 * noise)")
    report = mutate(save(f"aic ~= {2 - 2 * LIKELIHOOD:.3f}", scene))
    assert one(report, "alpha: 1 → 2")["caught_by"] == ["f"]
    hidden = one(report, "without the factor min")
    assert hidden["outcome"] == "survived" and hidden["moves"].endswith("at noise = 0.3")


@pytest.mark.slow
def test_mutate_covers_the_range_of_a_fit():
    observe = "S1(trial.said | target) * (1 if noise < 0.4 else 1/2)"
    scene = having(base=NO_DEFAULT, observe=observe, fit=["0.1 <= noise <= 0.5"], weight=None)
    Path("trials.csv").write_text("target,other,said\nbig_cup,small_cup,big\n")
    assert one(mutate(save(FITTED, scene)), "else 1/4")["outcome"] == "survived"


def test_mutate_follows_a_computed_level():
    # L1(a | x) is 3/4, L2(a | x) is 5/6, and L4(a | x) is 9/10.
    scene = having(base=SCALAR, parameters={"depth": 2})
    deeper = one(mutate(save("L{depth}(a | x) == 5/6", scene)), "depth: 2 → 4")
    assert deeper["moves"] == "L2(a | x) goes from 5/6 to 9/10, as L4 is read in its place"
    assert deeper["caught_by"] == ["f"]


def test_show_takes_the_first_trial_that_counts(cli):
    assert {
        "for_each trial in trials (4 trials, 1 of weight 0)",
        "observe S1(trial.said | target)",
        "weight trial.count",
        "fit noise in [0.1, 0.3]",
        "shown for the trial at trials.csv:3",
        "utterances big, cup, small",
        "target 3/5 (0.6) 1/3 (0.333) 1/15 (0.0667)",
    } <= set(lines(cli("show", save(PLAIN))))
    assert "Shown for the trial at trials.csv:3" in lines(cli("show", "f.yaml", "--agent", "S1"))


def test_show_asks_for_a_parameter_with_no_default(cli):
    shown = lines(cli("show", save(FITTED, NO_DEFAULT)))
    assert "noise no value until it is fitted" in shown
    assert "--with noise=" in shown[shown.index("S1(u | w)") + 1]
    assert "big 9/10 (0.9) 1/10 (0.1)" in lines(cli("show", "f.yaml", "--with", "noise=0.1"))


def test_explain_lists_a_few_trials_and_derives_one(cli):
    Path("trials.csv").write_text(TRIALS + "big_cup,small_cup,cup,1\n" * 1000)
    shown = lines(cli("explain", f"{save(PLAIN)}::f"))
    assert "over 1,003 trials, leaving out 1 of weight 0" in "".join(shown)
    assert "trials.csv:3 ≈-1.532 3 * log(S1(big | target)) = 3 * log(3/5)" in shown
    assert f"998 more ≈{998 * math.log(1 / 3):.1f} their sum" in shown
    assert sum(line.startswith("S1(* | target) at") for line in shown) == 1


def test_explain_picks_an_impossible_trial(cli):
    Path("trials.csv").write_text(TRIALS + "a_cup,b_cup,cup,1\n" * 9 + "a_cup,b_cup,b,1\n")
    shown = lines(cli("explain", save({"claim": PLAIN, "with": {"noise": 0}}) + "::f"))
    assert "trials.csv:15 -infinity 1 * log(S1(b | target)) = 1 * log(0)" in shown


def test_explain_derives_a_criterion_at_the_best_point(cli):
    text = "\n".join(lines(cli("explain", save("bic < aic", NO_DEFAULT) + "::f")))
    assert f"1 * log(6) - 2 * (≈-3.653) = ≈{math.log(6) - 2 * LIKELIHOOD:.3f}" in text
    assert f"2 * 1 - 2 * (≈-3.653) = ≈{2 - 2 * LIKELIHOOD:.3f}" in text
    assert text.count("the greatest value found") == 1
    assert "S1(* | target) at noise = 0.1, trials.csv:3" in text


def test_the_report_shows_a_trial(cli):
    assert cli("report", save("aic > 0"), "-o", "r.html").exit_code == 0
    page = Path("r.html").read_text(encoding="utf-8")
    assert "the trial at trials.csv:3" in page and "3/5 (0.6)" in page
