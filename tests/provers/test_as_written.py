"""A verdict is about the model that was written, or else the file is refused."""

import json
import math
from fractions import Fraction as F

import numpy as np
import pytest

import rsacheck

GAME = {"worlds": ["two", "three"], "lexicon": {"some": ["two", "three"], "all": ["three"]}}
STUDY = GAME | {
    "for_each": "t in [record(guess=two, n=82), record(guess=three, n=18)]",
    "observe": "L1(t.guess | some)",
    "weight": "t.n",
    "fit": ["0 <= alpha <= 10"],
}
BEST = 82 * math.log(0.82) + 18 * math.log(0.18)


def result(claim, scene=None, scenes=None, **keys):
    finding = {"claim": claim, **{key.rstrip("_"): value for key, value in keys.items()}}
    parts = {"scene": scene, "scenes": scenes, "findings": {"f": finding}}
    [found] = rsacheck.verify({key: part for key, part in parts.items() if part}).findings
    return found


def assert_refused(found, cause):
    assert (found.verdict, cause in (found.message or "")) == ("error", True), found.message


def test_a_bare_criterion_is_of_the_scene_whose_likelihood_is_bare():
    unfitted = {key: value for key, value in STUDY.items() if key != "fit"}
    assert_refused(result("bic > 0", unfitted, {"rsa": STUDY}), "write rsa.bic")
    assert_refused(result("aic > 0", None, {"a": unfitted, "b": STUDY}), "write b.aic")
    assert result(f"abs(aic - {2 - 2 * BEST}) < 0.01", GAME, {"rsa": STUDY}).ok
    narrow = STUDY | {"fit": ["0 <= alpha <= 1"]}
    assert result("best(alpha) < 1.1", narrow, {"rsa": STUDY}).ok


@pytest.mark.parametrize("claim", ["c.bic > 0", "best(d.log_likelihood) < 0", "d.aic > 0"])
def test_a_value_set_over_an_inherited_fit_is_refused_where_the_fit_is_used(claim):
    scenes = {"a": STUDY, "c": {"extends": "a", "parameters": {"alpha": 0}}, "d": {"extends": "c"}}
    assert_refused(result(claim, None, scenes), "sets alpha")
    assert result("d.log_likelihood == 82 * log(2/3) + 18 * log(1/3)", None, scenes).ok
    scenes["c"]["fit"] = STUDY["fit"]
    assert result(claim, None, scenes).ok


def test_a_saved_fit_keeps_its_fit_in_every_release(write, cli):
    study = write(json.dumps(STUDY), "study.yaml")
    assert cli("fit", study, "--save", study.with_name("new.yaml")).exit_code == 0
    assert "0 <= alpha <= 10" in study.with_name("new.yaml").read_text()
    earlier = "description: The best parameters that rsacheck fit found.\nextends: study.yaml\n"
    write(earlier + "parameters:\n  alpha: 1.83007\n", "old.yaml")
    for name in ("new.yaml", "old.yaml"):
        claims = ["alpha ~= 1.83", f"abs(aic - {2 - 2 * BEST}) < 0.01"]
        assert result(claims, str(study.with_name(name))).verdict == "proved"


SAVED_BY_THE_FIRST_RELEASE = """\
description: A counterexample to law.
worlds: [w1, w2]
lexicon:
  x1: [w1]
utterances: [x1]
prior:
  w1: 9
  w2: 1
parameters:
  alpha_l: 2
define:
  meaning(u, w): 1
  prior(w): 1
"""


def test_only_a_file_that_was_saved_as_a_counterexample_may_hide_a_key(write):
    scene = rsacheck.load_scene(write(SAVED_BY_THE_FIRST_RELEASE))
    assert scene.eval("L0(w1 | x1)") == F(1, 2)
    by_hand = SAVED_BY_THE_FIRST_RELEASE.replace("\n  x1: [w1]", " {x1: [w1]}")
    with pytest.raises(rsacheck.InputError, match="would be ignored"):
        rsacheck.load_scene(write(by_hand))


@pytest.mark.parametrize("domain", ["range(1, n + 1)", "range(1, {n+1})", "upto{n}"])
def test_n_is_the_level_in_a_head(domain):
    scene = {"define": {"upto{n}": "range(1, n + 1)"}, "agents": {f"Die{{n}}(k in {domain})": "k"}}
    assert result("Die1(2) == 2/3 and Die2(2) == 1/3 and Die{1 + 2}(2) == 1/5", scene).ok


@pytest.mark.parametrize("other", [{"parameters": {"n": 3}}, {"worlds": ["n", "v"]}])
def test_a_bare_n_that_could_be_two_things_is_refused(other):
    assert_refused(result("f1 == f2", other | {"define": {"f{n}": "[n]"}}), "another n")


@pytest.mark.parametrize("field", ["t.size{n}", "t[size{n}]"])
def test_each_trial_has_its_own_domain(field):
    scene = {
        "parameters": {"block": 2},
        "define": {"shown{n}": field},
        "for_each": "t in [record(size1=2, size2=2), record(size1=2, size2=4)]",
        "agents": {"Guess{n}(k in range(1, shown{n}))": 1},
        "observe": "Guess{block}(1) * Guess2(1)",
    }
    assert result("log_likelihood == 2 * log(1/8)", scene).ok


def test_a_parameter_is_finite():
    assert_refused(result("at(1, alpha=surprisal(0)) == 1", GAME), "finite")
    scene = {"parameters": dict.fromkeys("abcx", 1)}
    ranges = [f"0 <= {name} <= 1" for name in "abc"]
    assert_refused(result("at(exp(x), x=log(a)) + b + c < 9", scene, for_all=ranges), "finite")


def test_a_scene_that_is_not_read_spoils_nothing():
    noisy = {"parameters": {"x": 0}, "worlds": "range(0, floor(x))", "prior": "1 - x"}
    scenes = {"noisy": noisy, "plain": GAME | {"parameters": {"x": 0}, "cost": {"all": "x"}}}
    claim = "plain.L1(two | some) > 1/2"
    assert result(claim, None, scenes, with_={"x": 2}).verdict == "proved"
    assert result(claim, None, scenes, for_all="0 < x < 5").verdict == "proved"
    assert result(f"at({claim}, x=2)", None, scenes).verdict == "proved"
    assert result("L1(two | some) == 3/4", GAME, {"broken": {"typo": 1}}).verdict == "proved"
    assert result("alpha == 1", GAME, {"broken": {"typo": 1}}).verdict == "error"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("keys", "is_same"),
    [
        ({"for_each": "t in [record(n=18, guess=three), record(guess=two, n=82)]"}, True),
        ({"for_each": STUDY["for_each"][:-1] + ", record(guess=two, n=0)]"}, True),
        ({"for_each": "t in [record(guess=two, n=18), record(guess=three, n=82)]"}, False),
        ({"weight": "100 - t.n"}, False),
        ({"define": {"log_likelihood": "-(alpha - 1)^2"}}, False),
    ],
)
def test_criteria_need_the_same_trials(write, cli, keys, is_same):
    scenes = {"a": STUDY, "b": {"extends": "a", **keys}}
    found = result("a.aic < b.aic + 1000", None, scenes)
    assert found.ok if is_same else "not of the same trials" in found.message
    for output_format in ("text", "latex"):
        table = cli("fit", write(json.dumps({"scenes": scenes})), "--format", output_format).stdout
        assert ("Δ" in table or "Delta" in table) == is_same


def test_criteria_at_settings_that_change_the_trials():
    scene = STUDY | {"parameters": {"least": 0}, "weight": "t.n * (t.n > least)"}
    assert_refused(result("at(bic, least=20) < bic", scene), "depend on least")


def test_shares_give_an_aic_but_no_bic():
    scene = STUDY | {"weight": "t.n / 100"}
    assert_refused(result("bic > 0", scene), "whole count")
    assert result(f"abs(aic - {2 - 2 * BEST / 100}) < 0.01", scene).ok
    assert rsacheck.fit(scene).fits[0].bic is None


def test_a_few_counts_may_be_split_between_two_rows():
    halves = "t in [record(guess=two, n=20.5), record(guess=three, n=18.5)]"
    assert_refused(result("bic > 0", STUDY | {"for_each": halves}), "whole count")
    many = halves + " + [record(guess=two, n=n) for n in range(1, 20)]"
    assert result("bic > 0", STUDY | {"for_each": many}).ok


def test_a_function_of_a_parameter_that_only_fit_names():
    scene = STUDY | {"prior": {"two": "p", "three": "1 - p"}, "fit": ["0 <= p <= 1"]}
    function = rsacheck.load_scene(scene).function("L0(two | some) + floor(p)", "p")
    assert function(0.25) == pytest.approx(0.25)


def test_only_what_is_free_is_counted():
    scene = STUDY | {"cost": {"all": "a + b"}, "domains": {"bs": [0]}}
    scene["fit"] = ["0 <= alpha <= 10", "0 <= a <= 0", "b in bs"]
    assert rsacheck.fit(scene).fits[0].aic == pytest.approx(2 - 2 * BEST)
    assert result(f"abs(aic - {2 - 2 * BEST}) < 0.01", scene).ok


def test_an_own_likelihood_ends_the_bases_observe():
    scenes = {"a": STUDY, "b": {"extends": "a", "define": {"log_likelihood": "-(alpha - 1)^2"}}}
    assert_refused(result("b.bic > 0", None, scenes), "observe")
    with pytest.raises(rsacheck.InputError, match="no trials to predict"):
        rsacheck.fit({"scenes": scenes}, "b", by="guess")


ROWS = [
    {"ok": "yes", "n": 1, "said": '"might"', "kind": "Filler", "flag": True, "word": "a"},
    {"ok": "no", "n": 0, "said": '"must"', "kind": "Test", "flag": False, "word": None},
]
TABLE = {
    "data": {"d": ROWS},
    "domains": {"known": ["might", "filler", "maybe"], "bits": [0, 1]},
    "parameters": {"wrong": 0},
    "define": {"is_wrong(x)": "x == 0", "score(x)": {"0": 0, "else": 1}, "ok(r)": "r.ok"},
}


@pytest.mark.parametrize(
    ("test", "column"),
    [
        *((each, "ok") for each in ("r.ok != 0", "1 == r['ok']", "r.ok in [0, 1]", "r.ok in bits")),
        *((each, "ok") for each in ("r.ok == wrong", "is_wrong(r.ok)", "score(r.ok) > 0")),
        *((each, "ok") for each in ("ok(r) == r.n", "0 in [x.ok for x in d]", "r.ok == 2 - 1")),
        ("r.n == yes", "n"),
        ("r.flag == 2", "flag"),
        ("r.said == might", "said"),
        ("any(r.said == k for k in known)", "said"),
        ("r.kind != filler", "kind"),
        ("r.kind == true", "kind"),
    ],
)
def test_a_column_is_not_compared_with_what_it_cannot_equal(test, column):
    assert_refused(result(f"count(r for r in d if {test}) >= 0", TABLE), f'"{column}"')


def test_a_column_may_lack_a_value_that_it_could_hold():
    tests = "r.ok == maybe or r.n == 7 or r.n == NA or r.flag == 1 and r.ok in [0, no]"
    assert result(f"count(r for r in d if {tests}) == 0", TABLE).verdict == "proved"


@pytest.mark.parametrize(
    "use", ["join([r.word for r in d])", "append(a, d[1].word)", "length(d[1].word)"]
)
def test_a_missing_cell_is_no_text(use):
    assert_refused(result(f"{use} != 0", TABLE), "this cell is missing")


def test_escapes():
    scene = rsacheck.load_scene(GAME)
    assert scene.eval(r'[count(tokens("a\nb\tc")), length("a\\nb"), length("a\qb")]') == [3, 4, 4]


@pytest.mark.slow
def test_floats_without_flags_prove_nothing(monkeypatch):
    errstate = np.errstate
    monkeypatch.setattr(np, "errstate", lambda **flags: errstate(all="ignore"))
    scene = {"domains": {"xs": "range(1, 150)"}, "define": {"tiny(x)": "x * 1e-50"}}
    term = " * ".join(["tiny(x)", "tiny(y)"] * 4)
    with pytest.warns(UserWarning, match="no flags"):
        assert result(f"sum({term} for x in xs for y in xs) == 0", scene).verdict == "refuted"


@pytest.mark.slow
def test_many_closed_ranges_with_an_assumption():
    names = [f"c{n}" for n in range(14)]
    scene, ranges = {"parameters": dict.fromkeys(names, 0)}, [f"0 <= {c} <= 1" for c in names]
    found = result(f"{' + '.join(names)} < 100", scene, for_all=ranges, assume="c0 < c1")
    assert found.verdict == "proved"
    assert result(f"{' + '.join(names)} < 13.5", scene, for_all=ranges).verdict == "refuted"


@pytest.mark.slow
def test_what_is_proved_on_a_range_is_proved_on_a_part_of_it():
    scene = {
        "parameters": {"effort": 1, "more": 2},
        "worlds": "range(1, 5)",
        "utterances": ["tall", "silence"],
        "cost": "effort if word == tall else 0",
        "define": {"height": "sum(w * L1(w, _ | tall) for w in worlds)"},
        "agents": {
            "L0(w | u, t in worlds)": "u == silence or w >= t",
            "S1(u | w, t in worlds)": "softmax_score(L0(w | u, t), cost(u))",
            "L1(w, t in worlds | u)": "S1(u | w, t)",
        },
    }
    for ranges in (["effort >= 0", "more > effort"], ["0 <= effort < 2", "effort < more <= 2"]):
        assert result("height < at(height, effort=more)", scene, for_all=ranges).verdict == "proved"


def test_options_and_outputs_are_refused_before_the_work(write, cli, tmp_path):
    bounds = {"worlds": 9, "words": 4, "utterances": 5, "length": 2}
    endless = {"claim": "count(worlds) > 0", "for_scenes": bounds}
    findings = {"f": {"claim": "alpha > 0", "for_all": "1 <= alpha <= 2"}, "endless": endless}
    path = write(json.dumps({"scene": GAME, "findings": findings}))
    before = path.read_text()
    for arguments, cause in [
        (("region", f"{path}::f", "--resolution", 8), "is for a map"),
        (("explore", f"{path}::endless", "--save", path, "--force"), "already read"),
        (("explore", f"{path}::endless", "--save", path / "scene.yaml"), "cannot be written"),
    ]:
        run = cli(*arguments)
        assert (run.exit_code, cause in run.output) == (2, True), run.output
    assert path.read_text() == before


@pytest.mark.parametrize("values", ["1, 1.0", "0.5, 1/2", "2, 2"])
def test_one_value_in_two_spellings_is_no_choice(values):
    assert_refused(result("aic > 0", STUDY | {"fit": [f"alpha in [{values}]"]}), "repeated")


def test_attribute_words_are_utterances_unless_those_are_listed():
    worlds = {"ann": {"job": "cook", "height": 180}, "bo": {"job": "cook", "height": 160}}
    scene = {"worlds": worlds, "lexicon": {"tall": ["ann"], "person": ["ann", "bo"]}}
    assert result("S1(tall | ann) == 1/2", scene).ok
    assert result("S1(tall | ann) == 2/3", scene | {"utterances": ["tall", "person"]}).ok


def test_variants_of_one_base_keep_their_own_domains():
    base = {"parameters": {"n": 2, "k": 1}, "worlds": "range(1, n)", "lexicon": {"any": 1}}
    scenes = {
        "a": base,
        "b": {"extends": "a", "parameters": {"k": 5}},
        "c": {"extends": "a", "parameters": {"n": 3}},
        "d": {"extends": "a", "worlds": "range(1, 2 * n)"},
        "e": {"extends": "d", "parameters": {"n": 3}},
    }
    sizes = {"a": 2, "b": 2, "c": 3, "d": 4, "e": 6}
    claims = [f"{name}.L0(1 | any) == 1/{size}" for name, size in sizes.items()]
    assert result([*claims, "a.k == 1", "b.k == 5"], None, scenes).verdict == "proved"
