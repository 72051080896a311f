"""Whole-process time and peak memory of `rsacheck verify`, as ratios to float tools in one run.

    python benchmarks/speed.py [--webppl PATH] [--memo-python PATH] [--runs 5]

WebPPL comes from `npm install webppl`, and memo from `pip install memo-lang` on Python 3.12 or
newer. A peer that is not found is left out.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
# The most time that rsacheck should take, as a share of the faster of memo and WebPPL.
TARGETS = {
    "game-10": 1 / 3,
    "game-100": 1 / 2,
    "game-316": None,
    "game-1000": 1.0,
    "phrases-7776": 1 / 3,
    "phrases-46656": None,
    "phrases-279936": 1 / 8,
}
LIBRARY = HERE.parent / "findings"


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command: list[str]) -> tuple[Cost, str]:
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{output}")
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(time.perf_counter() - started, usage.ru_maxrss / per_megabyte), output


def measure(commands: dict[str, list[str]], runs: int) -> dict[str, Cost]:
    """Medians. The tools take turns, and each one's answer is checked against the others'."""
    costs: dict[str, list[Cost]] = {tool: [] for tool in commands}
    answers = {}
    for turn in range(runs):
        for tool, command in commands.items():
            if turn < 2 or costs[tool][0].seconds < 5:
                cost, answers[tool] = run(command)
                costs[tool].append(cost)
    for tool in answers.keys() & {"memo", "WebPPL"}:
        assert abs(float(answers[tool]) / float(answers["NumPy"]) - 1) < 1e-3, tool
    return {
        tool: Cost(*map(statistics.median, zip(*each, strict=True))) for tool, each in costs.items()
    }


def verify(path: Path) -> list[str]:
    return [sys.executable, "-m", "rsacheck", "verify", str(path)]


def commands_for(workload: Path, options: argparse.Namespace) -> dict[str, list[str]]:
    data = workload.with_suffix(".json")
    commands = {
        "rsacheck": verify(workload.with_suffix(".yaml")),
        "NumPy": [sys.executable, str(HERE / "peer_python.py"), str(data)],
    }
    if options.memo_python and workload.name.startswith("game"):
        commands["memo"] = [options.memo_python, str(HERE / "peer_memo.py"), str(data)]
    if options.webppl:
        program = workload.with_suffix(".wppl")
        model = (HERE / "peer_webppl.wppl").read_text()
        program.write_text(f"var data = JSON.parse({json.dumps(data.read_text())});\n{model}")
        commands["WebPPL"] = [options.webppl, str(program)]
    return commands


def row(name: str, costs: dict[str, Cost]) -> list[str]:
    ours = costs["rsacheck"]
    peers = [costs[tool].seconds for tool in ("memo", "WebPPL") if tool in costs]
    target = TARGETS[name]
    return [
        name,
        *(
            f"{costs[tool].seconds:.2f}" if tool in costs else ""
            for tool in ("rsacheck", "NumPy", "memo", "WebPPL")
        ),
        f"{ours.seconds / min(peers):.2f}" if peers else "",
        f"{target:.2f}" if target else "",
        f"{ours.seconds / costs['NumPy'].seconds:.1f}",
        f"{ours.megabytes:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--webppl", default=shutil.which("webppl"))
    parser.add_argument("--memo-python")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    header = [
        "workload",
        "rsacheck",
        "NumPy",
        "memo",
        "WebPPL",
        "to the faster peer",
        "target",
        "to NumPy",
        "MB",
    ]
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}")
    with tempfile.TemporaryDirectory() as folder:
        run([sys.executable, str(HERE / "workloads.py"), folder])
        for name in TARGETS:
            costs = measure(commands_for(Path(folder, name), options), options.runs)
            print(f"| {' | '.join(row(name, costs))} |", flush=True)
    print()
    for path in (LIBRARY / "dresses.yaml", LIBRARY / "textbook" / "comparison_class.yaml", LIBRARY):
        cost = measure({"rsacheck": verify(path)}, options.runs)["rsacheck"]
        print(f"{path.relative_to(HERE.parent)}: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
