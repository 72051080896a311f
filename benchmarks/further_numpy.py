"""The floor: a float64 NumPy script for each further model, with no guarantee.

python further_numpy.py NAME.json
"""

import functools
import itertools
import json
import math
import sys

import numpy as np


def normalise(scores, axis):
    """An empty row stays 0."""
    total = scores.sum(axis, keepdims=True)
    return scores / np.where(total == 0, 1, total)


def channel(d):
    place = np.arange(d["words"])
    confusion = d["noise"] ** np.abs(place[:, None] - place)
    noise = normalise(functools.reduce(np.kron, [confusion] * 3), 1)  # said, heard
    meaning = np.ones((1, len(d["prior"])))
    for slot in d["true_of"]:
        truth = np.array([np.isin(np.arange(len(d["prior"])), worlds) for worlds in slot])
        meaning = (meaning[:, None] * truth).reshape(-1, truth.shape[1])
    prior = normalise(np.array(d["prior"], float), 0)
    literal = normalise(prior * (noise.T @ meaning), 1)  # heard, w
    speaker = normalise(np.exp(d["alpha"] * (noise @ np.log(literal))), 0)  # said, w
    return normalise(prior * (noise[:, 0] @ speaker), 0)[d["meant"]]


def knowledge(d):
    n = d["objects"]
    k = np.arange(n + 1)
    choose = np.array([[math.comb(i, j) for j in range(n + 1)] for i in range(n + 1)], float)
    prior = choose[n] * d["rate"] ** k * (1 - d["rate"]) ** (n - k) / 2 + 1 / (2 * (n + 1))
    a, o, w = np.ix_(k, k, k)
    seen = (o <= a) * choose[w, o] * choose[n - w, np.maximum(a - o, 0)] / choose[n, a]  # a, o, w
    belief = normalise(prior * seen, 2)
    literal = normalise(prior * (k >= k[:, None]), 1)  # u, w
    utility = belief @ np.log(np.where(literal > 0, literal, 1)).T
    may_be_false = belief @ (literal == 0).T > 0
    speaker = normalise(np.where(may_be_false, 0, np.exp(d["alpha"] * utility)), 2)  # a, o, u
    return normalise(prior * np.einsum("aow,ao->w", seen, speaker[..., d["said"]]), 0)[d["meant"]]


def questions(d):
    n, rates, values = len(d["rates"]), np.array(d["rates"]), np.array(d["values"])
    stocked = (np.arange(2**n)[:, None] >> np.arange(n)) & 1  # w, item
    prior = np.where(stocked, rates, 1 - rates).prod(1)
    asked = [q for k in (1, 2) for q in itertools.combinations(range(n), k)]
    counts = np.array([stocked[:, q].sum(1) for q in asked])
    joint = prior * (counts[:, None] == np.arange(3)[:, None])  # q, answer, w
    payoff = np.where(stocked[:, None], values, -1.0)  # w, goal, item
    best = np.tensordot(normalise(joint, 2), payoff, 1).max(3)  # q, answer, goal
    gain = np.einsum("qa,qag->qg", joint.sum(2), best) - np.tensordot(prior, payoff, 1).max(1)
    cost = d["cost"] * np.array([len(q) for q in asked])[:, None]
    questioner = normalise(np.exp(d["alpha"] * (gain - cost)), 0)
    return normalise(questioner[asked.index((0, 1))], 0)[0]


def generics(d):
    bins, alpha = d["bins"], d["alpha"]
    p, threshold = (np.arange(bins) + 0.5) / bins, np.arange(bins) / bins
    mix, a, b = (np.array(d[column])[:, None] for column in ("mix", "a", "b"))
    prior = mix * normalise(p ** (a - 1) * (1 - p) ** (b - 1), 1) + (1 - mix) * normalise(
        (1 - p) ** 49, 0
    )
    generic = normalise(prior[:, None] * (p > threshold[:, None]), 2) ** alpha * math.exp(
        -alpha * d["cost"]
    )
    speaker = (generic / (generic + prior[:, None] ** alpha)).mean(1)  # property, p
    said, silent = normalise(prior * speaker, 1), normalise(prior * (1 - speaker), 1)
    endorsed = (said / (said + silent))[d["property"], d["bin"]]
    return np.corrcoef(d["lapse"] / 2 + (1 - d["lapse"]) * endorsed, d["rating"])[0, 1]


def convention(d):
    words, objects = d["words"], d["objects"]
    lexica = np.indices([objects] * words).reshape(words, -1).T
    truth = lexica[..., None] == np.arange(objects)  # lexicon, u, w
    literal = normalise(np.where(truth, 1, d["slack"]), 2)
    speaker = normalise(literal ** d["alpha"], 1)
    belief = np.exp(-d["simplicity"] * truth.any(1).sum(1))
    for age, (said, target) in enumerate(reversed(d["history"])):
        belief *= speaker[:, said, target] ** d["memory"] ** age
    expected = normalise(belief, 0) @ np.log(speaker[:, 0])
    return normalise(np.exp(d["alpha"] * expected), 0)[d["history"][0][1]]


def colours(d):
    steps = np.arange(d["steps"]) / (d["steps"] - 1)
    chips = np.stack(np.meshgrid(100 * steps, 160 * steps - 80, 160 * steps - 80), -1).reshape(
        -1, 3
    )
    terms = np.array(d["terms"], float)
    distance = sum((chips[:, i] - terms[:, i, None]) ** 2 for i in range(3))  # u, w
    prior = normalise(1 + np.hypot(chips[:, 1], chips[:, 2]) / 50, 0)
    literal = normalise(prior * np.exp(-distance / (2 * terms[:, 3, None] ** 2)), 1)
    speaker = normalise(literal ** d["alpha"], 0)
    return prior @ (speaker * np.log2(speaker / (speaker @ prior)[:, None])).sum(0)


def numbers(d):
    n = np.arange(1, d["largest"] + 1)
    u = n[:, None]
    roundness = sum(u % base == 0 for base in (5, 10, 50, 100))
    spread = 0.5 + d["weber"] * u * roundness
    erfc = np.frompyfunc(math.erfc, 1, 1)
    edges = np.arange(len(n) + 1) + 0.5
    meaning = np.diff(erfc((u - edges) / spread / math.sqrt(2)).astype(float) / 2)
    prior, penalty = normalise(1 / n, 0), np.exp(-d["alpha"] * (4 - roundness) / 4)
    listener = (1 - d["lapse"]) * normalise(prior * meaning, 1) + d["lapse"] * prior
    for _ in range(d["depth"]):
        speaker = (1 - d["lapse"]) * normalise(listener ** d["alpha"] * penalty, 0) + d[
            "lapse"
        ] / len(n)
        listener = normalise(prior * speaker, 1)
    assert (speaker < 1 - d["lapse"] / 2).all()
    return listener[d["said"] - 1, d["meant"] - 1]


def incremental(d):
    objects, prior = np.array(d["objects"]), normalise(np.array(d["prior"], float), 0)
    meaning = np.ones(len(prior))
    for column, fidelity in zip(objects.T, d["fidelity"], strict=True):
        fits = np.arange(d["values"])[:, None] == column
        meaning = meaning[..., None, :] * np.where(fits, fidelity, 1 - fidelity)
    slots, produced = objects.shape[1], np.ones(len(prior))
    for place, costs in enumerate(d["costs"]):  # STOP is forced after a noun
        speaker = meaning.mean(tuple(range(place + 1, slots)))  # earlier words, word, w
        for _ in range(2):
            scores = (
                normalise(prior * speaker, -1) ** d["alpha"]
                * np.exp(-d["alpha"] * np.array(costs))[:, None]
            )
            speaker = normalise(scores, -2)
        produced = produced[..., None, :] * speaker
    return (prior * produced * normalise(prior * produced, -1)).sum()


MODELS = {
    f.__name__: f
    for f in (channel, knowledge, questions, generics, convention, colours, numbers, incremental)
}


def answer(data):
    return float(MODELS[data["kind"]](data))


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        print(answer(json.load(file)))
