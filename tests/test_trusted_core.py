import tomllib

from paths import ROOT


def test_the_docs_name_the_fenced_modules():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    contracts = settings["tool"]["importlinter"]["contracts"]
    [core] = [each["source_modules"] for each in contracts if each["type"] == "forbidden"]
    page = (ROOT / "docs" / "verdicts.md").read_text(encoding="utf-8")
    table = page.partition("| In the core")[2].partition("| Also trusted")[0]
    assert all(f"{module.rpartition('.')[2]}`" in table for module in core)
