"""Whole-process time of `rsacheck fit`, as a ratio to a hand-written script's in the same run.

    python benchmarks/fits.py FOLDER [--prove]

FOLDER holds the experiments that `fits_numpy.py` names, each with its tables, `scene.yaml`,
`models.yaml` and `answers.json`. Their data are not in this repository.
"""

import argparse
import csv
import json
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from speed import HERE, run

EXPERIMENTS = ("degen_2020_sizes", "degen_2020_typicality", "frank_2016", "yoon_2020")
FIT = [sys.executable, "-m", "rsacheck", "fit", "--format", "json"]


def against_the_script(folder: Path) -> None:
    print("| Experiment | Variants | Seconds | MB | ÷ script | Largest miss |")
    for name in EXPERIMENTS:
        script = [sys.executable, str(HERE / "fits_numpy.py"), str(folder), name]
        pairs = [(run([*FIT, "models.yaml"], folder / name), run(script, folder)) for _ in range(3)]
        ours, theirs = (
            statistics.median(each[0] for each in side) for side in zip(*pairs, strict=True)
        )
        fits = {each["scene"]: each for each in json.loads(pairs[0][0][1])["fits"]}
        answers = json.loads((folder / name / "answers.json").read_text())
        miss = max(
            abs(fits[n]["log_likelihood"] - a["max_log_likelihood"]) for n, a in answers.items()
        )
        cells = f"{ours.seconds:.1f} | {ours.megabytes:.0f} | {ours.seconds / theirs.seconds:.2f}"
        print(f"| {name} | {len(fits)} | {cells} | {miss:.0e} |", flush=True)


def with_more_trials(folder: Path) -> None:
    """Each further trial has random distractors, so most displays are new."""
    chance, source = random.Random(0), folder / "degen_2020_typicality"
    with (source / "trials.csv").open() as file:
        rows = list(csv.DictReader(file))
    things = sorted({(row["d2_color"], row["d2_item"]) for row in rows})
    print("\n| Trials | Displays | Seconds | MB |")
    for times in (1, 10):
        more = list(rows)
        while len(more) < times * len(rows):
            row = dict(chance.choice(rows))
            for place in ("d1", "d2"):
                row[f"{place}_color"], row[f"{place}_item"] = chance.choice(things)
            more += [row] * (set(row["response"].split("_")) <= {row["t_color"], row["t_item"]})
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(source, scratch, copy_function=shutil.copyfile, dirs_exist_ok=True)
            with Path(scratch, "trials.csv").open("w") as file:
                writer = csv.DictWriter(file, rows[0])
                writer.writeheader()
                writer.writerows(more)
            cost, _ = run([*FIT, "models.yaml::mixed"], scratch)
        displays = len({tuple(row.values())[1:-1] for row in more})
        print(
            f"| {len(more):,} | {displays:,} | {cost.seconds:.1f} | {cost.megabytes:.0f} |",
            flush=True,
        )


def proofs(folder: Path) -> None:
    print("\n| Variant | Parameters | Seconds | Gap |")
    for name in EXPERIMENTS:
        for variant in json.loads((folder / name / "answers.json").read_text()):
            cost, output = run([*FIT, f"models.yaml::{variant}", "--prove"], folder / name)
            [fit] = json.loads(output)["fits"]
            seconds = f"{cost.seconds:.1f}" if cost else "over 60"
            gap = fit["upper_bound"] - fit["log_likelihood"]
            print(
                f"| {name} {variant} | {len(fit['parameters'])} | {seconds} | {gap:.2g} |",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--prove", action="store_true", help="time the proofs in place of the fits")
    options = parser.parse_args()
    for part in [proofs] if options.prove else [against_the_script, with_more_trials]:
        part(options.folder)
