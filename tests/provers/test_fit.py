"""`rsacheck fit`."""

import csv
import io
import json
import math

import pytest
from experiments import GRADED, log_likelihood, simulated
from scipy import integrate, optimize, special, stats

import rsacheck

COUNTS = "group,said,n\none,yes,7\none,no,3\ntwo,yes,2\ntwo,no,8\n"
COINS = {
    "data": {"trials": "trials.csv"},
    "for_each": "trial in trials",
    "utterances": ["yes", "no"],
    "define": {"chance": "p if trial.group == one else q"},
    "agents": {"S(u)": {"yes": "chance", "no": "1 - chance"}},
    "observe": "S(trial.said)",
    "weight": "trial.n",
    "fit": ["0 <= p <= 1", "0 <= q <= 1"],
}
POOLED = {"extends": "apart", "define": {"chance": "p"}, "fit": ["0 <= p <= 0.4"]}
BEST = 7 * math.log(0.7) + 3 * math.log(0.3) + 2 * math.log(0.2) + 8 * math.log(0.8)


@pytest.fixture
def study(write):
    write(COUNTS, "trials.csv")
    return write(json.dumps({"scenes": {"apart": COINS, "pooled": POOLED}}), "study.yaml")


@pytest.fixture
def fits(cli):
    def fits(*arguments, status=0):
        result = cli("fit", *arguments, "--format", "json")
        assert result.exit_code == status, result.output
        return json.loads(result.stdout)["fits"]

    return fits


def test_estimates(fits, study):
    apart, pooled = fits(study)
    assert apart["parameters"] == {"p": 0.7, "q": 0.2} and apart["upper_bound"] is None
    errors = {"p": math.sqrt(0.021), "q": math.sqrt(0.016)}  # the root of p (1 - p) / n
    assert apart["standard_errors"] == pytest.approx(errors)
    criteria = [BEST, 4 - 2 * BEST, 2 * math.log(20) - 2 * BEST]
    assert [apart[key] for key in ("log_likelihood", "aic", "bic")] == pytest.approx(criteria)
    assert (pooled["parameters"], pooled["at_bound"]) == ({"p": 0.4}, ["p"])


def test_prove(fits, study):
    [apart] = fits(f"{study}::apart", "--prove")
    assert BEST <= apart["upper_bound"] <= BEST + 0.01 and apart["proved"]


def test_a_proof_replaces_the_point_that_the_search_found(fits, write):
    spike = "5 * exp(-10^10 * (x - 0.7312)^2) - (x - 0.2)^2"
    path = write(json.dumps({"define": {"log_likelihood": spike}, "fit": ["0 <= x <= 1"]}))
    assert fits(path)[0]["parameters"] == {"x": 0.2}
    assert fits(path, "--prove")[0]["parameters"]["x"] == pytest.approx(0.7312)


def test_a_gap_that_stays_open(cli, write):
    path = write(
        json.dumps(
            {"define": {"log_likelihood": "-count(range(0, floor(x)))"}, "fit": ["0 <= x <= 2"]}
        )
    )
    result = cli("fit", path, "--prove", "--starts", 2)
    assert result.exit_code == 3 and "no bound was reached" in result.output


def test_a_ridge_has_no_standard_errors(fits, write):
    scene = {"define": {"log_likelihood": "-50 * (x + y - 1)^2 - 2 * (z - 1/2)^2"}}
    [found] = fits(write(json.dumps(scene | {"fit": [f"0 <= {n} <= 1" for n in "xyz"]})))
    assert found["standard_errors"] == {"x": None, "y": None, "z": pytest.approx(0.5)}


def test_posterior(fits, study):
    apart, pooled = (each["posterior"] for each in fits(study, "--posterior"))
    marginal = special.betaln(8, 4) + special.betaln(3, 9)
    assert apart["log_marginal_likelihood"] == pytest.approx(marginal, abs=0.02)
    assert apart["mean"] == pytest.approx({"p": 8 / 12, "q": 3 / 12}, abs=0.003)
    assert apart["interval"]["p"] == pytest.approx(stats.beta(8, 4).interval(0.95), abs=0.01)
    marginal = math.log(special.beta(10, 12) * special.betainc(10, 12, 0.4) / 0.4)
    assert pooled["log_marginal_likelihood"] == pytest.approx(marginal, abs=0.02)


def test_a_posterior_along_a_bent_ridge_and_over_a_list(fits, write):
    scene = {"define": {"log_likelihood": "log(k) - 2000 * (x * y - 1/5)^2"}}
    scene["fit"] = ["0 <= x <= 1", "0 <= y <= 1", "k in [1, 3]"]
    found = fits(write(json.dumps(scene)), "--posterior")[0]["posterior"]
    # A product of two uniform numbers has the density -log(t).
    mass = integrate.quad(lambda t: -math.log(t) * math.exp(-2000 * (t - 0.2) ** 2), 0.01, 0.5)[0]
    assert found["log_marginal_likelihood"] == pytest.approx(math.log(2 * mass), abs=0.03)
    assert found["mean"]["k"] == pytest.approx(2.5, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("by_words", [True, False])
def test_a_graded_speaker_recovers_its_parameters(fits, write, by_words):
    text, rows = simulated(12, 3000, by_words)
    write(text, "trials.csv")
    bounds = {"alpha": (0, 20), "x_size": (0.5, 1), "x_color": (0.5, 1), "price": (0, 2)}
    scene = GRADED | {"fit": [f"{low} <= {n} <= {high}" for n, (low, high) in bounds.items()]}
    scene |= {} if by_words else {"observe": "S1(trial.said | target)"}
    [found] = fits(write(json.dumps(scene)))
    for name, value in found["parameters"].items():
        assert abs(value - GRADED["parameters"][name]) < 3 * found["standard_errors"][name]
    peer = optimize.minimize(
        lambda x: -log_likelihood(rows, by_words, **dict(zip(bounds, x, strict=True))),
        [*GRADED["parameters"].values()],
        bounds=[(low + 1e-3, high - 1e-3) for low, high in bounds.values()],
    )
    assert found["log_likelihood"] == pytest.approx(-peer.fun, abs=1e-3)


def test_save(cli, study, tmp_path):
    saved = tmp_path / "out" / "fitted.yaml"
    assert "--save is for one scene" in cli("fit", study, "--save", saved).output
    assert cli("fit", f"{study}::apart", "--save", saved).exit_code == 0
    assert rsacheck.load_scene(saved).eval("log_likelihood") == pytest.approx(BEST)
    assert "already exists" in cli("fit", f"{study}::pooled", "--save", saved).output
    assert cli("fit", f"{study}::pooled", "--save", saved, "--force").exit_code == 0
    assert rsacheck.load_scene(saved).eval("p == 0.4")


def test_predictions(cli, study, tmp_path):
    assert cli("fit", study, "--predictions", tmp_path / "p.csv").exit_code == 0
    rows = [*csv.DictReader(io.StringIO((tmp_path / "p.csv").read_text()))]
    assert [*rows[0]] == ["group", "said", "n", "scene", "probability"]
    expected = [0.7, 0.3, 0.2, 0.8, 0.4, 0.6, 0.4, 0.6]
    assert [float(each["probability"]) for each in rows] == pytest.approx(expected)
    refused = cli("fit", study, "--predictions", tmp_path / "trials.csv", "--force")
    assert refused.exit_code == 2 and (tmp_path / "trials.csv").read_text() == COUNTS


def test_model_against_people(fits, cli, study, tmp_path):
    r = stats.pearsonr([0.4, 0.6, 0.4, 0.6], [0.7, 0.3, 0.2, 0.8]).statistic
    assert [each["r"] for each in fits(study, "--by", "group")] == pytest.approx([1, r])
    assert 'did you mean "group"' in cli("fit", study, "--by", "grup").output
    pytest.importorskip("matplotlib")
    assert cli("fit", study, "--plot", tmp_path / "fit.svg").exit_code == 0
    assert f"r = {r:.3f}".replace("-", "−") in (tmp_path / "fit.svg").read_text()


def test_csv_and_latex(cli, write):
    scene = {"define": {"log_likelihood": "-(a_b - 1/2)^2"}, "fit": ["0 <= a_b <= 1"]}
    path = write(json.dumps(scene), "=x&y.yaml")
    [row] = csv.DictReader(io.StringIO(cli("fit", path, "--format", "csv").stdout))
    assert (row["scene"], float(row["a_b"]), float(row["aic"])) == ("'=x&y", 0.5, 2)
    latex = cli("fit", path, "--format", "latex").stdout
    assert r"=x\&y & $1$" in latex and r"a\_b" in latex


@pytest.mark.parametrize(
    ("row", "changes", "message"),
    [
        ("one,maybe,1", {}, "trials.csv:6"),
        ("one,yes,-1", {}, "cannot be negative"),
        ("", {"agents": {"S(u)": {"yes": "chance", "no": 0}}}, "trials.csv:3 has probability 0"),
        ("", {"fit": [], "parameters": {"p": 1, "q": 1}}, "nothing to fit"),
        ("", {"fit": ["0 <= p <= 1"]}, '"q" is not a name'),
    ],
)
def test_mistakes(cli, write, row, changes, message):
    write(COUNTS + row, "trials.csv")
    result = cli("fit", write(json.dumps(COINS | changes)))
    assert result.exit_code == 2 and message in result.output


@pytest.mark.parametrize("small", ["1 - exp(-exp(-a))", "1 - 1 / (1 + exp(-a))"])
def test_the_edge_of_floats_is_not_taken_for_a_maximum(cli, write, small):
    """The likelihood rises to a = 100, but floats round its small factor to 0 from a = 37."""
    scene = {"define": {"log_likelihood": f"log({small}) + 2 * a"}, "fit": ["0 <= a <= 100"]}
    findings = {"early": {"claim": "a < 50", "with": "fitted"}}
    path = write(json.dumps({"scene": scene, "findings": findings}))
    assert "the search stopped short of a maximum" in cli("fit", path).output
    assert cli("verify", path).exit_code == 3
