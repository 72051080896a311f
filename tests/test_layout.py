import re
import tomllib
from collections import Counter

from paths import ROOT


def test_the_docs_name_the_fenced_modules():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    contracts = settings["tool"]["importlinter"]["contracts"]
    [core] = [each["source_modules"] for each in contracts if each["type"] == "forbidden"]
    page = (ROOT / "docs" / "verdicts.md").read_text(encoding="utf-8")
    table = page.partition("| In the core")[2].partition("| Also trusted")[0]
    assert all(f"{module.rpartition('.')[2]}`" in table for module in core)


def test_a_class_name_means_one_thing():
    """Syntax and terms name each construct alike, and are always written with their module."""
    names = Counter(
        name
        for path in (ROOT / "rsacheck").rglob("*.py")
        if path.name != "tree.py"
        for name in re.findall(r"^class ([A-Z]\w*)", path.read_text(encoding="utf-8"), re.MULTILINE)
    )
    assert [name for name, count in names.items() if count > 1] == []
