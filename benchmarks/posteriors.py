"""`rsacheck fit --posterior` on simulated people: its speed, and how often its intervals are right.

    python benchmarks/posteriors.py [--jax-python PATH] [--people 100 1000]
    python benchmarks/posteriors.py --coverage 100

PATH is a Python with JAX, NumPyro and nutpie, which runs `posteriors_jax.py` on the same trials.
"""

import argparse
import itertools
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from speed import HERE, run

WORDS = (("small", "big"), ("blue", "red"))
OBJECTS = [*itertools.product(*WORDS)]
PHRASES = [(word,) for pair in WORDS for word in pair] + OBJECTS
DISPLAYS = [
    (target, *pair)
    for target in OBJECTS
    for pair in itertools.combinations_with_replacement([o for o in OBJECTS if o != target], 2)
]
LENGTHS = np.array([*map(len, PHRASES)])
# By display, phrase, object and kind of word: whether the phrase has a true one, or a false one.
TRUE, FALSE = (
    np.array(
        [
            [
                [[any(w in kind and (w in o) == fits for w in p) for kind in WORDS] for o in shown]
                for p in PHRASES
            ]
            for shown in DISPLAYS
        ],
        float,
    )
    for fits in (True, False)
)
SCENE = {
    "data": {"trials": "trials.csv"},
    "for_each": "t in trials",
    "parameters": {"price": 0},
    "worlds": ["target", "d1", "d2"],
    "utterances": [" ".join(each) for each in PHRASES],
    "cost": "price",
    "domains": {"people": "unique(r.person for r in trials)"},
    "define": {
        "trust(word)": "x_size if word in [small, big] else x_color",
        "fits(word, w)": "trust(word) if word in tokens(t[w]) else 1 - trust(word)",
        "meaning(u, w)": "product(fits(word, w) for word in tokens(u))",
    },
    "observe": "at(S1(t.said | target), alpha=keen[t.person], price=thrift[t.person])",
    "fit": [
        *("0.5 <= x_size <= 1", "0.5 <= x_color <= 1"),
        *("mu ~ normal(1.5, 1)", "tau ~ half_normal(1)"),
        *("usual_price ~ normal(0, 0.5)", "spread ~ half_normal(0.3)"),
        "keen[p in people] ~ lognormal(mu, tau)",
        "thrift[p in people] ~ normal(usual_price, spread)",
    ],
}
TYPICAL = {
    "x_size": 0.75,
    "x_color": 0.9,
    "mu": 1.6,
    "tau": 0.4,
    "usual_price": 0.1,
    "spread": 0.15,
}
FIT = [sys.executable, "-m", "rsacheck", "fit", "scene.yaml", "--posterior", "--format", "json"]


def simulate(folder, chance, truth, people, trials, scene=SCENE):
    trust = np.array([truth["x_size"], truth["x_color"]])
    meanings = np.exp(TRUE @ np.log(trust) + FALSE @ np.log(1 - trust))
    heard = np.log(meanings[..., 0] / meanings.sum(-1))
    keen = chance.lognormal(truth["mu"], truth["tau"], people)
    thrift = chance.normal(truth["usual_price"], truth["spread"], people)
    counts, lines = np.zeros((people, *heard.shape)), ["person,target,d1,d2,said"]
    for person in np.arange(people).repeat(trials):
        shown = chance.integers(len(DISPLAYS))
        scores = keen[person] * (heard[shown] - thrift[person] * LENGTHS)
        said = np.argmax(scores + chance.gumbel(size=len(PHRASES)))
        counts[person, shown, said] += 1
        lines.append(",".join([str(person), *map(" ".join, (*DISPLAYS[shown], PHRASES[said]))]))
    (folder / "trials.csv").write_text("\n".join(lines))
    (folder / "scene.yaml").write_text(json.dumps(scene))
    np.savez(folder / "trials.npz", counts=counts, true=TRUE, false=FALSE, lengths=LENGTHS)


def speed(folder, sizes, jax_python):
    print("| People | Seconds | MB | Effective draws a second | ÷ JAX | Largest miss, in sd |")
    for people in sizes:
        simulate(folder, np.random.default_rng(people), TYPICAL, people, 60)
        cost, output = run([*FIT, "--limit", "seconds=3000"], folder)
        ours = json.loads(output)["fits"][0]["posterior"]
        rate, against = ours["effective_sample_size"] / cost.seconds, " | "
        if jax_python:
            theirs, output = run([jax_python, str(HERE / "posteriors_jax.py")], folder)
            peer = json.loads(output)
            miss = max(abs(ours["mean"][n] - peer[n][0]) / peer[n][1] for n in TYPICAL)
            against = f"{rate / (peer['effective'] / theirs.seconds):.2f} | {miss:.2f}"
        cells = f"{cost.seconds:.0f} | {cost.megabytes:.0f} | {rate:.0f} | {against}"
        print(f"| {people} | {cells} |", flush=True)


def coverage(folder, count):
    """Each data set has its own truth, drawn from the prior, so 95% of intervals should hold it."""
    import rsacheck

    chance, hits, refused = np.random.default_rng(0), [], 0
    fit = [*SCENE["fit"][:2], "alpha ~ lognormal(1.5, 0.5)", "price ~ normal(0, 0.3)"]
    scene = SCENE | {"observe": "S1(t.said | target)", "fit": fit}
    for _ in range(count):
        truth = dict(zip(TYPICAL, chance.uniform(0.5, 1, 2), strict=False))
        truth |= {"alpha": chance.lognormal(1.5, 0.5), "price": chance.normal(0, 0.3)}
        alike = {"mu": np.log(truth["alpha"]), "tau": 0, "usual_price": truth["price"], "spread": 0}
        simulate(folder, chance, truth | alike, 1, 150, scene)
        try:
            found = rsacheck.fit(folder / "scene.yaml", posterior=True).fits[0].posterior.interval
        except rsacheck.Undecided:
            refused += 1
            continue
        hits.append([found[name][0] <= x <= found[name][1] for name, x in truth.items()])
    shares = ", ".join(f"{n} {x}" for n, x in zip(truth, np.sum(hits, 0), strict=True))
    print(f"{refused} of {count} refused. Of {len(hits)} intervals, these hold the truth: {shares}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jax-python")
    parser.add_argument("--people", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--coverage", type=int, metavar="DATA_SETS")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if options.coverage:
            coverage(Path(scratch), options.coverage)
        else:
            speed(Path(scratch), options.people, options.jax_python)
