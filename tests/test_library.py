"""The shipped findings hold, and the index lists them."""

import re
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parent.parent
INDEX = ROOT / "docs" / "library.md"
FILES = sorted((ROOT / "findings").rglob("*.yaml"))


def read(path):
    return yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader)


def short_name(path):
    return path.relative_to(ROOT).as_posix()


def linked_files():
    targets = re.findall(r"\]\((\.\./[^)#]+)", INDEX.read_text(encoding="utf-8"))
    return {(INDEX.parent / target).resolve() for target in targets}


REQUIRED = [path for path in FILES if read(path).get("optional") != "true"]


@pytest.mark.parametrize("path", REQUIRED, ids=short_name)
def test_findings_are_decided_as_expected(cli, path):
    result = cli("verify", path)
    assert result.exit_code == 0, result.output  # an unknown exits 3


@pytest.mark.parametrize("folder", ["textbook", "studies", "theorems", "generation"])
def test_index_lists_every_file(folder):
    files = {path.resolve() for path in FILES if path.parent.name == folder}
    assert files
    assert files - linked_files() == set()


def test_index_has_no_dead_link():
    assert [path for path in linked_files() if not path.exists()] == []


def test_figure_1_names_are_not_reused():
    figure = ROOT / "findings" / "dresses.yaml"
    names = read(figure)["findings"].keys()
    for path in FILES:
        if path != figure:
            assert not names & read(path)["findings"].keys(), path
