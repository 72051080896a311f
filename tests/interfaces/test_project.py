"""What a project sets up: the starter, schemas, the pre-commit hook and the GitHub Action."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator
from paths import ROOT
from repositories import append, commit, enter_dresses

from rsacheck.files.reading.findings import FILE_KEYS, FINDING_KEYS
from rsacheck.files.reading.language_models import KEYS_OF_KIND
from rsacheck.files.reading.scene_bounds import BOUNDS_KEYS
from rsacheck.files.reading.scenes import SCENE_KEYS
from rsacheck.output.schemas import schema

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
WORKFLOW = ROOT / "docs/examples/workflow.yml"
BREAK = "scenes/dresses.yaml", "parameters: {alpha: 2}\n"


def test_init(cli, tmp_path):
    result = cli("init", tmp_path / "my lab")
    next_step = shlex.split(result.output.splitlines()[-1])[2:]
    assert cli(*next_step).exit_code == result.exit_code == 0
    for path in tmp_path.rglob("*.yaml"):
        named = path.parent / path.read_text().splitlines()[0].partition("$schema=")[2]
        Draft7Validator(json.loads(named.read_text())).validate(yaml.safe_load(path.read_text()))


@pytest.mark.parametrize("obstacle", ["scenes/scalar.yaml", "schemas/findings.json", "scenes"])
def test_init_writes_all_or_nothing(cli, write, tmp_path, obstacle):
    path = write("mine", obstacle)
    assert cli("init", tmp_path).exit_code == 2
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [path]
    assert path.read_text() == "mine"


@pytest.mark.parametrize("kind", ["scene", "findings"])
def test_schemas_are_schemas(cli, kind):
    Draft7Validator.check_schema(json.loads(cli("schema", kind).stdout))


def test_schemas_accept_every_shipped_file():
    validators = {kind: Draft7Validator(schema(kind)) for kind in ("scene", "findings")}
    folders = "scenes", "findings", "tests/cases"
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.yaml")]
    assert paths
    for path in (path for path in paths if path.parent.name != "bad"):
        document = yaml.safe_load(path.read_text(encoding="utf-8"))
        validator = validators["findings" if "findings" in document else "scene"]
        assert not [error.message for error in validator.iter_errors(document)], path


@pytest.mark.parametrize(
    "text",
    [
        "finding: {f: x}",
        "findings: {}",
        "findings: {f: {clam: x}}",
        "findings: {f: {claim: x, expect: refutd}}",
        "findings: {f: {claim: x, for_scenes: {worlds: 2}}}",
        "{findings: {f: x}, scene: {lexicn: {}}}",
        "{findings: {f: x}, scenes: {s: {data: {d: {fil: x}}}}}",
        "{findings: {f: x}, scene: {language_models: {m: {kind: pcfg, text: x, order: 2}}}}",
    ],
)
def test_schemas_reject_typos(text):
    assert not Draft7Validator(schema("findings")).is_valid(yaml.safe_load(text))


def test_schemas_have_the_keys_of_the_readers():
    file, scene = (schema(kind)["properties"] for kind in ("findings", "scene"))
    finding = file["findings"]["additionalProperties"]["anyOf"][1]["properties"]
    assert (set(file), set(scene)) == (set(FILE_KEYS), set(SCENE_KEYS))
    assert set(finding) == set(FINDING_KEYS)
    assert set(finding["for_scenes"]["properties"]) == set(BOUNDS_KEYS)
    models = scene["language_models"]["additionalProperties"]["anyOf"]
    assert [tuple(model["properties"]) for model in models] == list(KEYS_OF_KIND.values())


def test_the_hook_notices_a_scene(cli, tmp_path, monkeypatch):
    enter_dresses(tmp_path, monkeypatch)
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert (hook["always_run"], hook["pass_filenames"]) == (True, False)
    program, *arguments = [*shlex.split(hook["entry"]), *hook["args"]]
    assert (program, cli(*arguments).exit_code) == ("rsacheck", 0)
    append(*BREAK)
    assert cli(*arguments).exit_code == 1
    entry = shlex.split(hook["entry"])[1:]  # a user's args take the place of the hook's
    assert cli(*entry, "--strict").exit_code == 1
    assert cli(*entry, "findings/dresses.yaml::noun_after_adj").exit_code == 0
    assert "pre-commit" in hook["stages"] and "commit-msg" not in hook["stages"]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_actionlint(tmp_path, monkeypatch, write):
    enter_dresses(tmp_path, monkeypatch)
    shutil.copy(ROOT / "action.yml", tmp_path)
    example = WORKFLOW.read_text()
    local = example.replace("OWNER/rsacheck@main", "./")
    for text, status in ((example, 0), (local, 0), (local.replace("base:", "bass:"), 1)):
        path = write(text, ".github/workflows/findings.yml")
        done = subprocess.run(["actionlint", path], capture_output=True, text=True)
        assert done.returncode == status, done.stdout


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_script_of_the_action(tmp_path, monkeypatch, write):
    enter_dresses(tmp_path, monkeypatch)
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    odd = write("findings: {f: 1 < 2}", "-my $HOME; *.yaml").name
    write("raise SystemExit(0)", "rsacheck.py")  # must not stand in for the checker

    def run(**inputs):
        values = {name: each["default"] for name, each in ACTION["inputs"].items()} | inputs
        variables = {name.upper(): value for name, value in values.items()}
        variables |= {"PYTHON": sys.executable, "GITHUB_STEP_SUMMARY": "summary.md"}
        script = ACTION["runs"]["steps"][-1]["run"]
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
        return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)

    done = run(paths=f"findings/\n\n{odd}\n", strict="true")
    assert (done.returncode, "9 proved" in done.stdout) == (0, True), done.stderr
    append(*BREAK)
    done = run()
    assert (done.returncode, "::error file=findings/dresses.yaml" in done.stdout) == (1, True)
    Path("findings/dresses.yaml").write_text("findings: {easy: 1 < 2}")
    assert run(base="HEAD").returncode == 1
    assert "it held, and was deleted" in Path("summary.md").read_text()
    Path(odd).write_text("findings: {f: 1 < 2, g h: 2 < 3, i: 3 < 4}")
    commit()
    Path(odd).write_text("findings: {f: 1 == 1, i: 3 < 4}")
    assert run(base="HEAD", paths=odd, accept=f"{odd}::f").returncode == 1
    assert run(base="HEAD", paths=odd, accept=f"{odd}::f\r\n\n  {odd}::g h\n").returncode == 0
    assert "2 accepted" in Path("summary.md").read_text()
