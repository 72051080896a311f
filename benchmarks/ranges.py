"""How many of the library's inequalities get a verdict over a range of alpha, in 10 s each.

python benchmarks/ranges.py [RANGE…]
"""

import dataclasses
import sys
import time
from collections import Counter
from pathlib import Path

from rsacheck.files.reading.quantifiers import read_ranges
from rsacheck.language.model.findings import AtPoint, Finding, ForAll
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.source import standalone
from rsacheck.provers.checking.runs import select

LIBRARY = Path(__file__).parent.parent / "findings"
SECONDS = 10
RANGES = "1/2 <= alpha <= 10", "alpha > 0"


def is_inequality(finding: Finding) -> bool:
    nodes = [node for claim in finding.claims for node in tree.walk(claim)]
    signs = {sign for node in nodes if isinstance(node, tree.Comparison) for sign in node.operators}
    return bool(signs & {"<", "<=", ">", ">="}) and isinstance(finding.quantifier, AtPoint)


def survey(over: str) -> None:
    ranges = read_ranges([standalone(over)])
    verdicts: Counter[str] = Counter()
    slowest = 0.0
    for selection in select([str(LIBRARY)])[0]:
        file = selection.checker.file
        if not all("worlds" in getattr(spec, "domains", ()) for spec in file.scenes.values()):
            continue
        for finding in filter(is_inequality, [] if file.optional else selection.findings):
            settings = {name: value for name, value in finding.settings.items() if name != "alpha"}
            ranged = dataclasses.replace(finding, quantifier=ForAll(ranges), settings=settings)
            started = time.perf_counter()
            result = selection.checker.check(ranged, SECONDS)
            seconds = time.perf_counter() - started
            verdicts[str(result.verdict)] += 1
            if result.verdict in ("proved", "refuted"):
                slowest = max(slowest, seconds)
            if result.verdict not in ("proved", "refuted") or seconds > 1:
                print(f"{seconds:5.1f} s  {result.verdict:8} {file.path.name}::{finding.name}")
    decided = verdicts["proved"] + verdicts["refuted"]
    print(f"{over}: {decided} of {verdicts.total()} decided, the slowest in {slowest:.1f} s")
    print(dict(verdicts))


if __name__ == "__main__":
    for each in sys.argv[1:] or RANGES:
        survey(each)
