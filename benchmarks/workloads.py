"""Write the benchmark workloads: NAME.yaml for rsacheck, NAME.json for the float peers.

    python workloads.py FOLDER [SEED]

Each findings file claims that one probability lies within 0.0001% of the float answer.
"""

import itertools
import json
import random
import sys
from pathlib import Path

import peer_python


def game(size: int, rng: random.Random) -> tuple[dict, list[str], str]:
    """`size` worlds and one-word utterances, a tenth of the pairs true; a depth-3 listener."""
    true_of = [sorted({i, *rng.sample(range(size), max(2, size // 10))}) for i in range(size)]
    costs = [rng.randrange(5) / 4 for _ in range(size)]
    scene = [
        "parameters: {alpha: 2.5}",
        f"worlds: [{', '.join(f'o{i}' for i in range(size))}]",
        "lexicon:",
        *(f"  m{i}: [{', '.join(f'o{j}' for j in row)}]" for i, row in enumerate(true_of)),
        f"cost: {{{', '.join(f'm{i}: {c}' for i, c in enumerate(costs))}}}",
    ]
    return (
        {"kind": "game", "alpha": 2.5, "depth": 3, "true_of": true_of, "costs": costs},
        scene,
        "L3(o0 | m0)",
    )


def phrases(adjectives: int, rng: random.Random) -> tuple[dict, list[str], str]:
    """30 objects; slots that are empty or hold one of 5 adjectives, then one of 6 nouns."""
    slots = [[f"{chr(97 + a)}{v}" for v in range(5)] for a in range(adjectives)] + [
        [f"n{v}" for v in range(6)]
    ]
    objects = [[rng.choice(slot) for slot in slots] for _ in range(30)]
    optional = [[*slot, ""] for slot in slots[:-1]] + slots[-1:]
    utterances = [[word for word in choice if word] for choice in itertools.product(*optional)]
    true_of = {
        word: [i for i, o in enumerate(objects) if word in o] for slot in slots for word in slot
    }
    target = [objects[0][0], objects[0][-1]]
    scene = [
        "parameters: {alpha: 2.5}",
        f"worlds: [{', '.join(f'o{i}' for i in range(30))}]",
        "lexicon:",
        *(f"  {word}: [{', '.join(f'o{i}' for i in row)}]" for word, row in true_of.items()),
        f"utterances: phrases({', '.join(json.dumps(slot) for slot in optional)})",
        "cost: 0.25",
    ]
    data = {
        "kind": "phrases",
        "alpha": 2.5,
        "cost": 0.25,
        "objects": objects,
        "utterances": utterances,
        "target": target,
    }
    return data, scene, f'S1_inc("{" ".join(target)}" | o0)'


WORKLOADS = {
    "game-10": (game, 10),
    "game-100": (game, 100),
    "game-316": (game, 316),
    "game-1000": (game, 1000),
    "phrases-1296": (phrases, 3),
    "phrases-7776": (phrases, 4),
    "phrases-46656": (phrases, 5),
    "phrases-279936": (phrases, 6),
}

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, (make, size) in WORKLOADS.items():
        data, scene, query = make(size, random.Random(sys.argv[2] if sys.argv[2:] else "1"))
        value = peer_python.answer(data)
        claim = f"{value * (1 - 1e-6):.12e} < {query} < {value * (1 + 1e-6):.12e}"
        lines = ["scene:", *(f"  {line}" for line in scene), "findings:", f"  value: {claim}", ""]
        (folder / f"{name}.yaml").write_text("\n".join(lines))
        (folder / f"{name}.json").write_text(json.dumps(data))
