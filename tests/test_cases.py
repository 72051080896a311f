"""Findings files whose right answers come from papers and from other implementations."""

import pytest
from paths import CASES

import rsacheck

GOOD = [
    path
    for path in sorted(CASES.glob("*/*.yaml"))
    if path.parent.name not in ("bad", "bad_meaning", "misleading", "doubtful_tables", "neural")
]
BAD = sorted([*CASES.glob("bad*/*.yaml"), *CASES.glob("misleading/*.yaml")])


def name(path):
    return f"{path.parent.name}/{path.stem}"


@pytest.mark.slow
@pytest.mark.parametrize("path", GOOD, ids=name)
def test_every_finding_is_as_expected(path):
    report = rsacheck.verify(path)
    assert [
        (each.name, each.verdict, each.message) for each in report.findings if not each.ok
    ] == []
    assert report.errors == []
    assert report.exit_status == 0


@pytest.mark.parametrize("path", BAD, ids=name)
def test_a_bad_file_is_refused_with_its_cause(cli, path):
    expected = path.read_text(encoding="utf-8").splitlines()[0].partition("message contains: ")[2]
    result = cli("verify", path)
    assert result.exit_code == 2
    assert path.name in result.output
    assert expected and expected in result.output
    assert "Traceback" not in result.output


@pytest.mark.parametrize("path", sorted(CASES.glob("doubtful_tables/*.yaml")), ids=name)
def test_a_doubtful_table_is_read_right_or_refused_by_name(cli, path):
    [table] = path.parent.glob(f"{path.stem}.?sv")
    result = cli("verify", path)
    assert result.exit_code == 0 or (result.exit_code == 2 and f"{table.name}:" in result.output)
