"""The time of `diff` without paths against that of `verify`, in a repository of many files.

python benchmarks/diff.py [FILES]
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parent.parent
RSACHECK = sys.executable, "-m", "rsacheck"
GIT = "git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"
WORKLOADS = {
    "one trivial finding": "findings: {f: 1 < 2}\n",
    "the dresses' eight findings": (ROOT / "findings/dresses.yaml").read_text(encoding="utf-8"),
}


def seconds(folder: str, *command: str) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def main() -> None:
    files = int(sys.argv[1]) if len(sys.argv) > 1 else 600
    for name, text in WORKLOADS.items():
        with tempfile.TemporaryDirectory() as folder:
            for kind in ("scenes", "findings"):
                Path(folder, kind).mkdir()
            shutil.copy(ROOT / "scenes/dresses.yaml", Path(folder, "scenes"))
            for number in range(files):
                Path(folder, "findings", f"{number}.yaml").write_text(text, encoding="utf-8")
            for step in (["init", "--quiet"], ["add", "--all"], ["commit", "--message", "Save"]):
                seconds(folder, *GIT, *step)
            rounds = [
                [seconds(folder, *RSACHECK, *each) for each in (["verify", "."], ["diff", "HEAD"])]
                for _ in range(3)
            ]
        verify, diff = map(min, zip(*rounds, strict=True))
        times = f"verify {verify:.2f} s, diff {diff:.2f} s"
        print(f"{files} files, each with {name}: {times}, {diff / verify:.1f} times as long")


if __name__ == "__main__":
    main()
