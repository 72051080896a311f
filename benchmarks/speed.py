"""Whole-process time and peak memory of `rsacheck verify`, as ratios to its peers in one run.

    python benchmarks/speed.py [--memo-python PATH] [--webppl PATH] [NAME…]

memo comes from `pip install memo-lang` on Python 3.12 or newer, and WebPPL from
`npm install webppl`. A peer that is not given is left out. With names, only the workloads that
begin so are run.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
LIBRARY = HERE.parent / "findings"
PLAIN = [
    *("game-10", "game-100", "game-316", "game-1000"),
    *("phrases-7776", "phrases-46656", "phrases-279936"),
]
STRUCTURED = [
    *("adjective-200", "hyperbole-2000", "lexica-50625", "politeness-21", "graded-279936"),
    *("trials-5000", "deep-100"),
]
FURTHER = [
    *("channel-12", "knowledge-200", "questions-15", "generics-1000", "convention-8"),
    *("colours-40", "incremental-11", "numbers-1000"),
]
LAWS = {
    f"law-depth-{depth}": f"""
findings:
  never_lies:
    claim: all(S{depth}_inc(u | w) == 0 for u in utterances for w in worlds if meaning(u, w) == 0)
    for_scenes: {{worlds: 4, words: 4, utterances: 4, length: 2}}
"""
    for depth in (1, 2)
}
SHIPPED = {
    "dresses": LIBRARY / "dresses.yaml",
    "comparison_class": LIBRARY / "textbook" / "comparison_class.yaml",
    "textbook": LIBRARY / "textbook",
}
PEERS = ("NumPy", "memo", "WebPPL")
_UNKNOWN = 3


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(command: list[str], folder: str) -> tuple[Cost | None, str]:
    """No cost if rsacheck gave no verdict."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=folder) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, _UNKNOWN):
        sys.exit(f"{' '.join(command)} failed:\n{output}")
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    cost = Cost(time.perf_counter() - started, usage.ru_maxrss / per_megabyte)
    return None if process.returncode else cost, output


def measure(commands: dict[str, list[str]], runs: int, folder: str) -> dict[str, Cost]:
    """Medians. The tools take turns, and each one's answer is checked against the others'."""
    costs: dict[str, list[Cost | None]] = {tool: [] for tool in commands}
    answers = {}
    for _ in range(runs):
        for tool, command in commands.items():
            if all(costs[tool]) and sum(each.seconds for each in costs[tool] if each) < 15:
                cost, answers[tool] = run(command, folder)
                costs[tool].append(cost)
    for tool in answers.keys() & {"memo", "WebPPL"}:
        assert abs(float(answers[tool]) / float(answers["NumPy"]) - 1) < 1e-3, tool
    return {
        tool: Cost(*map(statistics.median, zip(*each, strict=True)))
        for tool, each in costs.items()
        if all(each)
    }


def script(name: str, *arguments: object, python: str = sys.executable) -> list[str]:
    return [python, str(HERE / f"{name}.py"), *map(str, arguments)]


def commands_for(name: str, folder: str, options: argparse.Namespace) -> dict[str, list[str]]:
    findings, data = SHIPPED.get(name, Path(folder, f"{name}.yaml")), Path(folder, f"{name}.json")
    verify = ["-m", "rsacheck", "verify", str(findings)]
    commands = {"rsacheck": [sys.executable, *verify, *["--timeout", "20"] * (name in FURTHER)]}
    if name in LAWS:
        findings.write_text(LAWS[name])
    elif name in PLAIN:
        if not data.exists():
            run(script("workloads", folder), folder)
        commands["NumPy"] = script("peer_python", data)
    elif name not in SHIPPED:
        family = "structured" if name in STRUCTURED else "further"
        run(script(family, folder, 1, name), folder)
        commands["NumPy"] = script(f"{family}_numpy", data)
    if options.memo_python and name.startswith("game"):
        commands["memo"] = script("peer_memo", data, python=options.memo_python)
    elif options.memo_python and name in STRUCTURED and not name.startswith("graded"):
        commands["memo"] = script("structured_memo", data, python=options.memo_python)
    if options.webppl and name in PLAIN:
        program, model = data.with_suffix(".wppl"), (HERE / "peer_webppl.wppl").read_text()
        program.write_text(f"var data = JSON.parse({json.dumps(data.read_text())});\n{model}")
        commands["WebPPL"] = [options.webppl, str(program)]
    return commands


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for peer in ("--memo-python", "--webppl"):
        parser.add_argument(peer, type=os.path.abspath)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    wanted = tuple(options.names or [""])
    print_row("Workload", "Seconds", "MB", *(f"÷ {peer}" for peer in PEERS))
    print_row(*["---"] * (3 + len(PEERS)))
    with tempfile.TemporaryDirectory() as folder:
        for name in (*PLAIN, *STRUCTURED, *FURTHER, *LAWS, *SHIPPED):
            if name.startswith(wanted):
                costs = measure(commands_for(name, folder, options), options.runs, folder)
                if ours := costs.get("rsacheck"):
                    ratios = (
                        f"{ours.seconds / costs[p].seconds:.2f}" if p in costs else ""
                        for p in PEERS
                    )
                    print_row(name, f"{ours.seconds:.2f}", f"{ours.megabytes:.0f}", *ratios)
                else:
                    print_row(name, "no verdict", *[""] * (1 + len(PEERS)))
        if "likelihood".startswith(wanted):
            cost, output = run(script("likelihood"), folder)
            ours, by_hand, gradient = map(float, output.split())
            for name, microseconds in (("likelihood", ours), ("its gradient", gradient)):
                ratios = f"{microseconds / by_hand:.2f}", *[""] * (len(PEERS) - 1)
                print_row(name, f"{microseconds / 1e6:.5f}", f"{cost.megabytes:.0f}", *ratios)


if __name__ == "__main__":
    main()
