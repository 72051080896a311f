"""`verify`, `fit`, `region` and `explore` on files and on objects, and carrying what they give."""

import json
import math
import pickle
import shutil
from fractions import Fraction as F

import pytest
import yaml
from paths import ROOT

import rsacheck
from rsacheck import InputError, load_scene

DRESSES = ROOT / "scenes" / "dresses.yaml"
# 30 heads in 40: the best p is 3/4, and at p = 1/2 each toss has probability 1/2.
COIN = {
    "data": {"tosses": [{"side": "heads", "n": 30}, {"side": "tails", "n": 10}]},
    "for_each": "trial in tosses",
    "parameters": {"p": 0.5},
    "agents": {"Toss(s in [heads, tails])": "p if s == heads else 1 - p"},
    "observe": "Toss(trial.side)",
    "weight": "trial.n",
    "fit": ["0 <= p <= 1"],
}
BEST = 30 * math.log(3 / 4) + 10 * math.log(1 / 4)
SMALL = {"worlds": 2, "words": 2, "utterances": 2, "length": 1}


def carried(thing):
    return pickle.loads(pickle.dumps(thing))


def verdicts(report):
    return {each.name: each.verdict for each in report.findings}


@pytest.mark.parametrize("scene", [DRESSES, {"extends": DRESSES}, load_scene(DRESSES)])
def test_a_claim_about_a_scene(scene):
    bare = 'S1_inc(dress | R1) > S1_inc("red dress" | R1)'
    assert rsacheck.verify(scene, claim=bare).ok
    assert verdicts(rsacheck.verify(scene, claim=[bare], alpha=2)) == {"finding": "refuted"}
    assert rsacheck.verify(scene, claim=bare, for_all="0 < alpha <= 1").ok
    named = {"low": {"claim": bare, "with": {"alpha": 1.2}}, "no": "1 > 2", "bad": "dres == 1"}
    assert verdicts(rsacheck.verify(scene, claim=named)) == {
        "low": "proved",
        "no": "refuted",
        "bad": "error",
    }


def test_a_report_is_true_only_if_it_is_ok():
    scene = {"parameters": {"timeout": 1}}
    assert rsacheck.verify(scene, claim="timeout == 3", timeout=9, with_={"timeout": 3})
    assert not rsacheck.verify(scene, claim="timeout == 3")


def test_the_main_scene_is_not_one_that_is_called_scene():
    both = {"scene": {"parameters": {"k": 1}}, "scenes": {"scene": {"parameters": {"k": 2}}}}
    assert verdicts(rsacheck.verify(both, claim="k == 2")) == {"finding": "error"}
    fitted = rsacheck.fit({"scene": COIN, "scenes": {"scene": {**COIN, "fit": []}}})
    assert [each.scene for each in fitted.fits] == ["scene (main)", "scene"]
    assert fitted.scene("scene (main)").eval("p > 0.7") and fitted.scene("scene").eval("p == 0.5")


def test_a_scene_keeps_its_own_folder(write, tmp_path, monkeypatch):
    for number in "12":
        write(f"x\n{number}\n", f"{number}/t.csv")
    monkeypatch.chdir(tmp_path / "1")
    first = load_scene({"data": {"t": "t.csv", "u": [{"x": 7}]}})
    monkeypatch.chdir(tmp_path / "2")
    scenes = {"a": load_scene({"extends": first}), "b": {"data": {"t": "t.csv"}}}
    assert rsacheck.verify({"scenes": scenes}, claim="[a.t[0].x, a.u[0].x, b.t[0].x] == [1, 7, 2]")


def test_scenes_keep_their_own_tables_of_one_name():
    one, two = (load_scene({"data": {"t": [{"x": x}]}}) for x in (1, 2))
    document = {"scenes": {"a": one, "b": two}, "findings": {"f": "a.t[0].x + 1 == b.t[0].x"}}
    assert rsacheck.verify(document).ok
    both = rsacheck.verify(one, two, claim="t[0].x == 1")
    assert [each.verdict for each in both.findings] == ["proved", "refuted"]


def test_a_scene_whose_file_has_changed_is_not_mixed_with_the_new_one(write):
    path = write("parameters: {x: 1}", "s.yaml")
    old = load_scene(path)
    write("parameters: {x: 2}", "s.yaml")
    assert carried(old).eval("x") == 1
    with pytest.raises(InputError, match="has changed since"):
        rsacheck.verify({"scenes": {"old": old, "new": path}, "findings": {"f": "old.x == new.x"}})


@pytest.mark.parametrize(
    "call",
    [
        lambda: rsacheck.verify(load_scene(DRESSES)),
        lambda: rsacheck.verify(ROOT / "findings/dresses.yaml", alpha=2),
        lambda: rsacheck.verify(DRESSES, claim="true", timeout=0),
        lambda: rsacheck.verify(3),
        lambda: rsacheck.verify(),
        lambda: rsacheck.verify(DRESSES, claim="true", timeout="3"),
        lambda: rsacheck.verify(DRESSES, claim="true", forall="alpha > 0"),
        lambda: rsacheck.verify(COIN, claim="p < 1", alpha=2, **{"with": {"p": 1}}),
        lambda: rsacheck.verify({"parameters": {"timeout": 1}}, claim="timeout == 1", timeout=3),
        lambda: rsacheck.fit({**COIN, "parameters": {"posterior": 1}}, posterior=2),
        lambda: rsacheck.fit(COIN, by=3),
        lambda: rsacheck.fit(COIN, alpha=2, with_={"alpha": 3}),
        lambda: rsacheck.region(DRESSES, "alpha > 1", over="0 < alpha < 2", resolution=8),
        lambda: rsacheck.region(DRESSES, "alpha > 1", over=(0, 3)),
        lambda: load_scene(DRESSES).eval(3),
        lambda: load_scene(DRESSES).eval("alpha", alpha=[1, 2]),
        lambda: load_scene(DRESSES).function("alpha", ["alpha"]),
        lambda: rsacheck.fit(DRESSES),
        lambda: rsacheck.fit(COIN, timeout=5),
        lambda: rsacheck.fit(COIN, p=0.5),
        lambda: rsacheck.fit(COIN, starts=1.5),
        lambda: rsacheck.fit(COIN, "coin"),
        lambda: rsacheck.region(DRESSES, "alpha > 1"),
        lambda: rsacheck.region(ROOT / "findings/dresses.yaml", over="alpha > 0", resolution=8),
        lambda: rsacheck.explore(DRESSES, "true"),
    ],
)
def test_an_argument_takes_effect_or_is_an_error(call):
    with pytest.raises(InputError):
        call()


def test_a_fit_is_the_json_of_the_command(cli, write):
    write("side,n\nheads,30\ntails,10\n", "tosses.csv")
    path = write(yaml.safe_dump({**COIN, "data": {"tosses": "tosses.csv"}}), "coin.yaml")
    printed = cli("fit", path, "--prove", "--posterior", "--format", "json").stdout
    fits = rsacheck.fit(path, prove=True, posterior=True).fits
    assert fits == json.loads(printed)["fits"] == json.loads(json.dumps(fits))
    assert (fits[0].scene, fits[0].proved) == ("coin", True)
    assert fits[0].posterior.mean["p"] == pytest.approx(31 / 42, abs=0.002)


def test_a_fit_of_objects():
    coin = load_scene(COIN)
    rivals = {"free": coin, "fair": {"extends": coin, "fit": []}}
    fitting = carried(rsacheck.fit({"scenes": rivals}))
    free, fair = fitting.fits
    assert free.parameters["p"] == pytest.approx(0.75) and free.trials == 40
    assert [free.log_likelihood, fair["log_likelihood"]] == pytest.approx([BEST, -40 * math.log(2)])
    assert float(fitting.scene("free").eval("Toss(heads)")) == pytest.approx(0.75)
    assert [each.scene for each in rsacheck.fit({"scenes": rivals}, name="free").fits] == ["free"]
    assert rsacheck.verify({"scenes": rivals}, claim="free.aic < fair.aic - 8").ok
    assert rsacheck.verify(coin, claim="p > 0.7", with_="fitted").findings[0].verdict == "observed"
    pytest.importorskip("pandas")
    assert fitting.table().aic.tolist() == pytest.approx([2 - 2 * BEST, 80 * math.log(2)])
    assert fitting.predictions().probability.tolist() == pytest.approx([0.75, 0.25, 0.5, 0.5])


@pytest.mark.slow
def test_a_picture_is_saved(tmp_path):
    pytest.importorskip("matplotlib")
    picture = rsacheck.fit(COIN).plot()
    picture.save(tmp_path / "fit.pdf")
    assert (tmp_path / "fit.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(InputError, match="must end in"):
        picture.save(tmp_path / "trials.csv")


def test_a_region_draws_the_sides_of_a_comparison_under_at():
    pytest.importorskip("matplotlib")
    found = rsacheck.region(COIN, "at(p * alpha > 1, alpha=2)", over="0 <= p <= 1")
    curve = found.plot().figure.axes[0].lines[0]
    assert curve.get_label() == "p * alpha"
    assert curve.get_ydata() == pytest.approx([2 * x for x in curve.get_xdata()])


def test_regions():
    found = carried(rsacheck.region(COIN, "Toss(heads) > 1/4", over="0 < p <= 1"))
    ends = [(each.verdict, *vars(each.box["p"]).values()) for each in found.parts]
    assert ends == [("refuted", 0, F(1, 4), False, True), ("proved", F(1, 4), 1, False, True)]
    halved = rsacheck.region(COIN, "p > 1/4", over="0 < p < 1", assume="p < 1/2")
    assert halved.parts[-1].verdict == "excluded"
    assert "0.25 < p <= 1" in repr(found)
    many = rsacheck.region(ROOT / "findings/dresses.yaml", over="0 < alpha <= 4")
    assert many.parts[0].name == "incremental_prefers_bare_noun" and not many.errors
    square = rsacheck.region(COIN, "p < alpha", over=["0 < p < 1", "0 < alpha < 1"], resolution=4)
    proved = [each.box for each in square.parts if each.verdict == "proved"]
    assert proved and all(box["p"].high <= box["alpha"].low for box in proved)


@pytest.mark.slow
def test_an_exploration_gives_its_counterexample_as_a_scene():
    base = {"data": {"t": [{"most": 2}]}}
    claim = "count(worlds) <= t[0].most"
    found = carried(rsacheck.explore(base, claim, for_scenes=SMALL, examples=50, seed=1))
    assert found.findings[0].verdict == "refuted"
    assert (found.seed, found.sizes["worlds"]) == (1, 4)
    assert rsacheck.verify(found.counterexample, claim=claim, expect="refuted").ok
    held = rsacheck.explore(base, claim, for_scenes=SMALL, examples=20, worlds=2)
    assert (held.findings[0].verdict, held.counterexample) == ("observed", None)


def test_a_pickled_scene_needs_none_of_its_files(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "scenes", tmp_path / "scenes")
    monkeypatch.chdir(tmp_path)
    paths = "scenes/garden_path.yaml", "scenes/studies/tessler_goodman_2019.yaml"
    scenes = [*map(load_scene, paths)]
    asked = "grammar(horse | the)", "count(worlds)"
    expected = [scene.eval(each) for scene, each in zip(scenes, asked, strict=True)]
    pickled = pickle.dumps(scenes)
    shutil.rmtree("scenes")
    restored = pickle.loads(pickled)
    assert [scene.eval(each) for scene, each in zip(restored, asked, strict=True)] == expected
    assert rsacheck.verify(restored[1], claim="count(worlds) > 1").ok


@pytest.mark.slow
def test_joblib_carries_scenes_functions_reports_and_errors():
    joblib = pytest.importorskip("joblib")
    scene, run = load_scene(DRESSES), joblib.Parallel(2)
    bare = "S1_inc(dress | R1)"
    calls = [
        joblib.delayed(scene.eval)(bare, alpha=2),
        joblib.delayed(scene.function(bare, "alpha"))(2),
        joblib.delayed(rsacheck.verify)(scene, claim=f"{bare} == 3/7"),
    ]
    exact, near, report = run(calls)
    assert (exact, near, report.ok) == (F(9, 25), pytest.approx(0.36), True)
    with pytest.raises(InputError, match='1:4: "dres" is not a name'):
        run([joblib.delayed(scene.eval)("S1(dres | R1)")])
