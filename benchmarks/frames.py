"""Data frames into a scene and out of it, against a CSV file and against NumPy and pandas alone."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import rsacheck

ALPHA = 2.5


def timed(function, *arguments, **keywords):
    started = time.perf_counter()
    result = function(*arguments, **keywords)
    return result, time.perf_counter() - started


def speaker_by_hand(truth):
    scores = (truth / truth.sum(1, keepdims=True)) ** ALPHA
    names = [f"u{place}" for place in range(len(truth))]
    worlds = np.arange(truth.shape[1])
    columns = {"u": np.tile(names, len(worlds)), "w": np.repeat(worlds, len(names))}
    return pd.DataFrame(columns | {"probability": (scores / scores.sum(0)).T.ravel()})


def main():
    generator = np.random.default_rng(0)
    for rows in (2_000, 200_000):
        frame = pd.DataFrame(
            {"x": generator.random(rows), "said": generator.choice(["red", "big"], rows)}
        )
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(path := Path(folder, "t.csv"), index=False)
            rsacheck.load_scene({"data": {"t": frame.head()}})  # imports
            _, ours = timed(rsacheck.load_scene, {"data": {"t": frame}})
            _, peer = timed(rsacheck.load_scene, {"data": {"t": path}})
        print(f"a frame of {rows:,} rows: {ours:.2f} s, {ours / peer:.1f} times its CSV file")
    for size in (100, 1_000):
        truth = generator.random((size, size)) < 0.2
        lexicon = {f"u{place}": np.flatnonzero(row) for place, row in enumerate(truth)}
        scene = rsacheck.load_scene({"worlds": np.arange(size), "lexicon": lexicon})
        table, ours = timed(scene.table, "S1", alpha=ALPHA)
        expected, peer = timed(speaker_by_hand, truth)
        assert np.allclose(table.probability, expected.probability, rtol=1e-9, atol=0)
        print(f"a table of {size**2:,} rows: {ours:.2f} s, {ours / peer:.0f} times NumPy's")


if __name__ == "__main__":
    main()
