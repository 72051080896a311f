"""pandas and NumPy objects on their way into a scene, and data frames on their way out."""

import math
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest
from paths import ROOT

from rsacheck import InputError, load_scene

pd = pytest.importorskip("pandas")

DRESSES = ROOT / "scenes" / "dresses.yaml"
FRAMES = {
    "floats": lambda: pd.DataFrame({"x": [0.1, np.nan, 1e-7, 1.234], "k": range(4)}),
    "narrow floats": lambda: pd.DataFrame({"x": np.array([0.1, 0.7], np.float32), "k": [1, 2]}),
    "nullable": lambda: pd.DataFrame(
        {"n": pd.array([1, None], "Int64"), "b": pd.array([None, True], "boolean"), "k": [1, 2]}
    ),
    "text": lambda: pd.DataFrame(
        {"said": ["red, dress", None, 'a "b"', "é", "007", "x\ny"], "a b": range(6)}
    ),
    "categories": lambda: pd.DataFrame({"c": pd.Categorical(["a", None]), "ok": [True, False]}),
    "dates": lambda: pd.DataFrame({"d": pd.to_datetime(["2020-01-02", None]), "k": [1, 2]}),
    "one column": lambda: pd.DataFrame({"x": [1.5, None, 2]}),
    "filtered": lambda: pd.DataFrame({"x": [5, 6, 7]}).iloc[[2, 0]],
}


@pytest.mark.parametrize("name", FRAMES)
def test_a_frame_means_what_its_csv_file_does(name, tmp_path):
    frame, path = FRAMES[name](), tmp_path / "t.csv"
    frame.to_csv(path, index=False)
    rows = load_scene({"data": {"t": frame}}).eval("t")
    assert rows == load_scene({"data": {"t": path}}).eval("t")
    assert len(rows) == len(frame)


def test_cells_are_exact_and_missing_ones_are_na():
    scene = load_scene({"data": {"t": FRAMES["narrow floats"](), "u": FRAMES["floats"]()}})
    assert scene.eval("[r.x for r in t]") == [F(1, 10), F(7, 10)]
    assert scene.eval("[r.k for r in u if r.x == NA]") == [1]
    assert load_scene({"data": {"t": pd.DataFrame({"a;b": ["c;d"], "e": [1]})}}).eval("t[0].e") == 1
    with pytest.raises(InputError, match=r"index 1, .*empty cell or NA"):
        scene.eval("sum(r.x for r in u)")


def test_a_frame_takes_the_options_of_a_table_and_its_index_is_a_column():
    norms = pd.DataFrame({"item": ["1.1", "1.10"], "p": [0.5, -99]}).set_index("item")
    options = {"file": norms, "key": "item", "text": ["item"], "missing": [-99]}
    scene = load_scene({"data": {"norms": options}})
    assert scene.eval('[norms["1.1"].p, norms["1.10"].p]') == [F(1, 2), "NA"]
    grouped = pd.DataFrame({"a": ["x", "x"], "b": [1, 2], "n": [3, 4]}).groupby(["a", "b"]).sum()
    assert load_scene({"data": {"t": grouped}}).eval("t[1]") == {"a": "x", "b": 2, "n": 4}


def test_a_row_of_totals_is_refused_as_in_a_file():
    frame = pd.DataFrame({"item": ["a", "b", "Total"], "n": [1, 2, 3]})
    with pytest.raises(InputError, match="rows: all"):
        load_scene({"data": {"t": frame}})


def test_records_are_tables_too():
    listed = [{"w": "a", "n": 1}, {"w": "b", "n": None}]
    structured = np.array([("a", 1.0), ("b", np.nan)], [("w", "U1"), ("n", "f4")])
    for table in (listed, structured):
        assert load_scene({"data": {"t": table}}).eval("[r.n for r in t]") == [1, "NA"]


def test_a_later_change_to_the_frame_does_not_reach_the_scene():
    frame = pd.DataFrame({"x": [1, 2]})
    scene = load_scene({"data": {"t": frame}})
    frame.loc[0, "x"] = 9
    assert load_scene({"extends": scene}).eval("sum(r.x for r in t)") == 3


def test_arrays_series_and_scalars():
    worlds = pd.Series(["a", "b", "b"])
    scene = load_scene(
        {
            "parameters": {"x": np.float32(0.1), "n": np.int8(2), "on": np.True_, "z": np.array(3)},
            "worlds": worlds.unique(),
            "prior": worlds.value_counts(),
            "lexicon": pd.DataFrame({"a": [1, 0.25], "b": [0, 1]}, index=["one", "both"]),
            "utterances": np.array(["one", "both"]),
            "domains": {"pairs": np.arange(4).reshape(2, 2), "grid_": np.linspace(0, 1, 3)},
        }
    )
    assert scene.eval("[x, n, on, z]") == [F(1, 10), 2, True, 3]
    assert scene.eval("L0(a | both)") == F(1, 9)
    assert scene.eval("[pairs, grid_]") == [[[0, 1], [2, 3]], [0, F(1, 2), 1]]
    assert scene.eval("[x, on]", x=np.float32(0.3), on=np.False_) == [F(3, 10), False]


@pytest.mark.parametrize(
    ("part", "said"),
    [
        ({"parameters": {"x": np.nan}}, "missing values"),
        ({"worlds": np.ma.array([1, 2], mask=[0, 1])}, "missing values"),
        ({"worlds": pd.Series(["a", None])}, "missing values"),
        ({"lexicon": {"x": np.array([True, False])}}, "a mask"),
        ({"lexicon": {"x": [False, True]}}, "a mask"),
        ({"lexicon": {"x": np.array([0.0, 1.0])}}, "a row of degrees"),
        ({"lexicon": {"x": lambda w: w > 0}}, "as text"),
        ({"data": pd.DataFrame({"x": [1]})}, "name it"),
        ({"fit": {"alpha": (0, 1)}}, "list ranges"),
        ({"rival": {"extends": "x.yaml"}}, 'under "scenes"'),
        ({"lexicon": {"x": pd.Series([0, 1])}}, "tolist"),
        ({"prior": pd.Series([1, 2], index=[0, 0])}, "repeated"),
        ({"data": {"t": np.ones((2, 2))}}, "a data frame"),
        ({"data": {"t": pd.DataFrame({"x": []})}}, "no rows"),
        ({"data": {"t": pd.DataFrame({("a", "b"): [1]})}}, "several rows of column names"),
    ],
)
def test_what_is_doubtful_is_refused(part, said):
    with pytest.raises(InputError, match=said):
        load_scene({"worlds": [0, 1], **part})


def test_an_agent_is_a_tidy_table():
    table = load_scene(DRESSES).table("S1", alpha=2)
    assert [*table.columns] == ["u", "w", "probability"]
    assert table.probability.dtype == float and len(table) == 9
    assert table[table.w == "R1"].set_index("u").probability.to_dict() == pytest.approx(
        {"dress": 1 / 6, "red dress": 2 / 3, "red object": 1 / 6}
    )


def test_joint_outcomes_records_and_empty_rows():
    agents = {"J(w, k in [1, 2] | u)": "meaning(u, w) * k * w.size"}
    lexicon = {"big": "w.size > 1", "huge": "w.size > 9"}
    scene = load_scene({"worlds": "grid(size=[1, 2])", "lexicon": lexicon, "agents": agents})
    table = scene.table("J")
    assert [*table.columns] == ["w", "w.size", "k", "u", "probability"]
    big = table[table.u == "big"]
    assert [*zip(big["w.size"], big.k, big.probability, strict=True)] == [
        (1, 1, 0),
        (1, 2, 0),
        (2, 1, pytest.approx(1 / 3)),
        (2, 2, pytest.approx(2 / 3)),
    ]
    assert table[table.u == "huge"].probability.isna().all()


def test_a_large_table_agrees_with_numpy():
    truth = np.random.default_rng(1).random((150, 150)) < 0.3
    lexicon = {f"u{i}": np.flatnonzero(row) for i, row in enumerate(truth)}
    table = load_scene({"worlds": np.arange(150), "lexicon": lexicon}).table("S1", alpha=2.5)
    scores = (truth / truth.sum(1, keepdims=True)) ** 2.5
    assert np.allclose(table.probability, (scores / scores.sum(0)).T.ravel(), rtol=1e-9, atol=0)


def test_a_large_joint_table_has_its_outcomes_in_order():
    agent = {"J(a in range(1, 160), b in range(1, 150) | c in [1, 2])": "(a + c) * sqrt(b)"}
    table = load_scene({"agents": agent}).table("J")
    scores = (table.a + table.c) * np.sqrt(table.b)
    assert np.allclose(table.probability, scores / scores.groupby(table.c).transform("sum"), atol=0)


def test_a_tiny_probability_is_not_zero():
    scene = load_scene({"agents": {"A(k in [0, 1])": "exp(-1000 * k)"}})
    tiny = scene.table("A").probability[1]
    assert abs(tiny / Decimal(-1000).exp() - 1) < 1e-9


def test_an_experiment_has_rows_for_each_trial():
    trials = pd.DataFrame({"most": [1, 2]})
    scene = {"data": {"t": trials}, "for_each": "trial in t", "worlds": "range(0, trial.most)"}
    table = load_scene({**scene, "lexicon": {"any": "w >= 0"}}).table("L0")
    assert table.groupby("trial").probability.max().to_dict() == pytest.approx({0: 0.5, 1: 1 / 3})


def test_records_and_distributions_are_tables():
    scene = load_scene({"scenes": {"a": DRESSES, "b": {"extends": "a", "cost": 1}}})
    listed = scene.table("[record(u=u, p=b.S1(u | R1)) for u in a.utterances]")
    assert listed.p[0] == pytest.approx(1 / (1 + 3 / math.e))
    assert scene.table("a.L1(* | dress)").to_dict("list") == {
        "outcome": ["R1", "R2", "R3"],
        "probability": [0.2, 0.8, 0],
    }
    assert scene.table("b.S1").probability[0] == pytest.approx(listed.p[0])
    for wrong, said in (("S1", "a.S1"), ("1 + 1", "no table")):
        with pytest.raises(InputError, match=said):
            scene.table(wrong)


def test_pandas_is_optional(monkeypatch):
    program = (
        f"import sys, rsacheck; s = rsacheck.load_scene({{'extends': {str(DRESSES)!r}}}); "
        "s._repr_html_(); rsacheck.verify(s, claim='1 < 2')._repr_html_(); "
        "sys.exit(bool({'pandas', 'numpy', 'matplotlib'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(InputError, match="pip install pandas"):
        load_scene(DRESSES).table("S1")
