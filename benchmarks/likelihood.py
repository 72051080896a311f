"""One call of `Scene.function` against a NumPy function, in microseconds.

    python benchmarks/likelihood.py

The model is that of Degen et al.'s (2020) first experiment. Its 2,082 responses are simulated.
"""

import itertools
import random
import tempfile
import timeit
from pathlib import Path

import numpy as np

import rsacheck

POINT = {"alpha": 31.4, "x_color": 0.88, "x_size": 0.79, "color_cost": 0.03, "size_cost": 0.02}
KINDS = [(1, 1), (1, 0), (0, 1), (0, 0)]  # whether an object has the target's size, and its color
PHRASES = [each for each in itertools.product([1, 0, None], repeat=2) if each != (None, None)]
DISPLAYS = [
    (1, sharing * by_color, sharing * (not by_color), others - sharing)
    for by_color in (True, False)
    for others in (2, 3, 4)
    for sharing in range(1, others + 1)
]


def text(phrase):
    names = (
        {1: name, 0: f"other{name}"}.get(x)
        for name, x in zip(("size", "color"), phrase, strict=True)
    )
    return " ".join(filter(None, names))


def scene(trials):
    return {
        "data": {"trials": str(trials)},
        "parameters": POINT,
        "worlds": "grid(size=[1, 0], color=[1, 0])",
        "utterances": [*map(text, PHRASES)],
        "lexicon": {
            f"{other}{name}": f"x_{name} if w.{name} == {int(not other)} else 1 - x_{name}"
            for name in ("size", "color")
            for other in ("", "other")
        },
        "cost": {f"{o}{name}": f"{name}_cost" for name in ("size", "color") for o in ("", "other")},
        "domains": {"displays": f"range(0, {len(DISPLAYS) - 1})"},
        "define": {
            "copies(d, w)": f"{[*map(list, DISPLAYS)]}[d][3 - 2 * w.size - w.color]",
            "fits(word, w)": {
                "size": "w.size",
                "othersize": "1 - w.size",
                "color": "w.color",
                "othercolor": "1 - w.color",
            },
            "offered(u, d)": "any(copies(d, w) > 0 and all(fits(x, w) for x in tokens(u))"
            " for w in worlds)",
            "log_likelihood": "sum(log(S1(row.said | row.display)) for row in trials)",
        },
        "agents": {
            "L0(w | u, d in displays)": "copies(d, w) * exp(meaning(u, w))",
            "S1(u | d in displays)": "offered(u, d) * L0(worlds[0] | u, d)^alpha * exp(-cost(u))",
        },
    }


def by_hand(trials):
    said = [PHRASES.index(each) for each in [(None, 1), (1, None), (1, 1)]]
    counts, copies = np.zeros((len(DISPLAYS), len(said))), np.array(DISPLAYS, float)
    for display, phrase in trials:
        counts[display, said.index(PHRASES.index(phrase))] += 1
    size, color = (
        np.array(
            [[0 if u[j] is None else 1 if u[j] == k[j] else 2 for k in KINDS] for u in PHRASES]
        )
        for j in (0, 1)
    )
    menu = np.where(copies @ ((size < 2) & (color < 2)).T > 0, 0, -np.inf)
    has = np.array([[x is not None for x in u] for u in PHRASES], float)

    def log_likelihood(alpha, x_color, x_size, color_cost, size_cost):
        m = np.array([1, x_size, 1 - x_size])[size] * np.array([1, x_color, 1 - x_color])[color]
        u = alpha * (m[:, 0] - np.log(copies @ np.exp(m).T)) - has @ [size_cost, color_cost] + menu
        top = u.max(1, keepdims=True)
        total = top + np.log(np.exp(u - top).sum(1, keepdims=True))
        return float((counts * (u - total)[:, said]).sum())

    return log_likelihood


def main():
    rng = random.Random(1)
    choices = [(None, 1), (1, None), (1, 1)]
    trials = [(rng.randrange(len(DISPLAYS)), rng.choice(choices)) for _ in range(2082)]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trials.csv")
        path.write_text("display,said\n" + "".join(f"{d},{text(u)}\n" for d, u in trials))
        ours = rsacheck.load_scene(scene(path)).function("log_likelihood", *POINT)
    theirs, point = by_hand(trials), [*POINT.values()]
    assert abs(ours(*point) / theirs(*point) - 1) < 1e-9
    for function in (ours, theirs, ours.gradient):
        seconds = timeit.repeat(lambda f=function: f(*point), number=200, repeat=9)
        print(f"{min(seconds) / 200 * 1e6:.0f}", end=" ")


if __name__ == "__main__":
    main()
