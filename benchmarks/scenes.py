"""Scenes a second, and the time to search 4 worlds, 4 words, 4 utterances, length 2.

python benchmarks/scenes.py
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rsacheck.checking.workers import core_count

FINDINGS = """
findings:
  never_lies:
    claim: all(S1_inc(u | w) == 0 for u in utterances for w in worlds if meaning(u, w) == 0)
    for_scenes: {worlds: 4, words: 4, utterances: 4, length: 2}
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "search.yaml")
        path.write_text(FINDINGS)
        command = [sys.executable, "-m", "rsacheck", "verify", str(path), "--format", "json"]
        started = time.perf_counter()
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        seconds = time.perf_counter() - started
    [finding] = json.loads(output)["findings"]
    scenes = int(re.sub("[^0-9]", "", finding["summary"]))
    print(f"{finding['verdict']} {finding['summary']}")
    print(f"{seconds:.1f} s on {core_count()} cores: {scenes / seconds:,.0f} scenes a second")


if __name__ == "__main__":
    main()
