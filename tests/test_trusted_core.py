import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def lines_of(module):
    path = ROOT / module.replace(".", "/")
    files = path.rglob("*.py") if path.is_dir() else [path.with_suffix(".py")]
    return sum(len(file.read_text(encoding="utf-8").splitlines()) for file in files)


def test_the_docs_name_the_fenced_modules_and_their_size():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    contracts = settings["tool"]["importlinter"]["contracts"]
    [core] = [each["source_modules"] for each in contracts if each["type"] == "forbidden"]
    page = (ROOT / "docs" / "verdicts.md").read_text(encoding="utf-8")
    table = page.partition("| In the core")[2].partition("| Also trusted")[0]
    assert all(f"{module.rpartition('.')[2]}`" in table for module in core)
    stated = int(re.search(r"about ([0-9,]+) lines", page)[1].replace(",", ""))
    assert abs(stated / sum(map(lines_of, core)) - 1) < 0.05
