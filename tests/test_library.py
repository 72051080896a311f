"""The shipped findings hold, and the index lists them."""

import json
import re

import pytest
import yaml
from paths import ROOT

import rsacheck
from rsacheck import InputError
from rsacheck.provers.checking.runs import select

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


@pytest.mark.slow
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


def test_the_listing_has_every_file_with_its_papers(cli):
    lines = cli("library").stdout.splitlines()
    assert sorted(line.split()[0] for line in lines[:-2]) == sorted(path.stem for path in FILES)
    models = {
        each["name"]: each
        for each in json.loads(cli("library", "--format", "json").stdout)["models"]
    }
    assert models["degen_2020"]["papers"] == "Degen, Hawkins, Graf, Kreiss and Goodman (2020)"
    assert models["garden_path"]["papers"] == "Hale (2001)"
    assert rsacheck.verify(rsacheck.library()["kennedy_2015"]).ok


@pytest.mark.slow
@pytest.mark.parametrize("path", REQUIRED, ids=short_name)
def test_a_copy_has_all_that_it_reads(cli, tmp_path, path):
    assert cli("init", tmp_path, "--from", path.stem).exit_code == 0
    assert (tmp_path / short_name(path)).read_bytes() == path.read_bytes()
    selections, problems = select([str(tmp_path / "findings")])
    scenes = [scene for each in selections for scene in each.checker.file.scenes.values()]
    assert not problems and not any(isinstance(each, InputError) for each in scenes)


def test_a_copy_overwrites_nothing_and_may_share_a_scene(cli, tmp_path):
    def copy(name):
        return cli("init", tmp_path, "--from", name).exit_code

    assert [copy("dresses"), copy("dresses"), copy("decoding")] == [0, 2, 0]
    assert cli("verify", tmp_path / "findings").exit_code == 0
    (tmp_path / "scenes/dresses.yaml").write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    assert copy("incremental") == 2
    assert sorted(tmp_path.rglob("*")) == before
    assert (tmp_path / "scenes/dresses.yaml").read_text() == "mine"
    assert 'did you mean "degen_2020"' in cli("init", tmp_path, "--from", "degen2020").output
