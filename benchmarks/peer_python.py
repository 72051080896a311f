"""The floor: a float64 NumPy script written for this one model, with no guarantee.

python peer_python.py NAME.json
"""

import json
import sys

import numpy as np


def normalise(scores: np.ndarray, axis: int) -> np.ndarray:
    return scores / scores.sum(axis, keepdims=True)


def game(data: dict) -> float:
    meaning = np.zeros((len(data["true_of"]),) * 2)
    for utterance, worlds in enumerate(data["true_of"]):
        meaning[utterance, worlds] = 1
    penalty = np.exp(-data["alpha"] * np.array(data["costs"]))[:, None]
    listener = normalise(meaning, 1)
    for _ in range(data["depth"]):
        listener = normalise(normalise(listener ** data["alpha"] * penalty, 0), 1)
    return float(listener[0, 0])


def phrases(data: dict) -> float:
    objects = [set(o) for o in data["objects"]]
    live = [
        ([*u, "STOP"], np.array([o.issuperset(u) for o in objects])) for u in data["utterances"]
    ]
    probability = 1.0
    for place, word in enumerate([*data["target"], "STOP"]):
        counts: dict[str, np.ndarray] = {}
        for utterance, truth in live:
            counts[utterance[place]] = counts.get(utterance[place], 0) + truth
        scores = {
            x: (c[0] / c.sum() * np.exp(-data["cost"] * (x != "STOP"))) ** data["alpha"]
            for x, c in counts.items()
            if c[0]
        }
        probability *= scores[word] / sum(scores.values())
        live = [pair for pair in live if pair[0][place] == word]
    return float(probability)


def answer(data: dict) -> float:
    return {"game": game, "phrases": phrases}[data["kind"]](data)


if __name__ == "__main__":
    with open(sys.argv[1]) as file:
        print(answer(json.load(file)))
