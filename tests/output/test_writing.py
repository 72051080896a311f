"""A write that fails loses nothing, and says so."""

import os
import subprocess
import sys

import pytest
from paths import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and size limits")

FINDINGS = ROOT / "findings/dresses.yaml"
FALSE_LAW = """
findings:
  f: {claim: count(worlds) < 2, for_scenes: {worlds: 2, words: 2, utterances: 2, length: 1}}
"""


def run(*arguments, most_bytes=None, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **variables):
    """With `most_bytes`, a longer write fails part of the way, as on a full disk."""
    import resource

    def limit():
        if most_bytes:
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))

    return subprocess.run(
        [sys.executable, "-B", "-m", "rsacheck", *map(str, arguments)],
        env={**os.environ, **variables},
        stdout=stdout,
        stderr=stderr,
        text=True,
        preexec_fn=limit,
    )


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["page.html", "Model.lean", "scene.yaml", "map.svg"])
def test_the_old_file_stays_whole(cli, write, tmp_path, name):
    starter = ROOT / "rsacheck/interfaces/starter/findings/scalar.yaml"
    if name == "map.svg":
        pytest.importorskip("matplotlib")
    arguments = {
        "page.html": ("report", FINDINGS, "-o"),
        "Model.lean": ("lean", FINDINGS, "-o"),
        "scene.yaml": ("explore", write(FALSE_LAW), "--jobs=1", "--force", "--save"),
        "map.svg": ("region", f"{starter}::some_suggests_not_all", "--plot"),
    }[name]
    cli(*arguments, tmp_path / name)
    before = contents(tmp_path)
    assert len(before[tmp_path / name]) > 50
    for path in (tmp_path / name, tmp_path / "new" / name):
        done = run(*arguments, path, most_bytes=50)
        assert (done.returncode, f"{path} cannot be written" in done.stderr) == (2, True)
        assert contents(tmp_path) == before


def test_init_leaves_no_half_of_a_project(tmp_path):
    done = run("init", tmp_path / "lab", most_bytes=1000)  # enough for the first files
    assert (done.returncode, done.stdout, contents(tmp_path)) == (2, "", {})


@pytest.mark.slow
def test_a_replaced_file_keeps_its_mode_and_its_link(cli, write, tmp_path):
    real, link = write("old", "site/real.html"), tmp_path / "link.html"
    real.chmod(0o640)
    link.symlink_to(real)
    assert cli("report", FINDINGS, "-o", link).exit_code == 0
    assert link.is_symlink() and "8 proved" in real.read_text()
    assert real.stat().st_mode & 0o777 == 0o640


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments",
    [("verify", FINDINGS), ("verify", "absent", "--format=json"), ("schema", "scene"), ("--help",)],
)
def test_a_full_disk_under_standard_output(arguments):
    with open("/dev/full", "w") as full:
        done = run(*arguments, stdout=full)
        assert run(*arguments, stdout=full, stderr=full).returncode == done.returncode == 2
    assert done.stderr == "error: the output cannot be written: No space left on device\n"


@pytest.mark.slow
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_no_success(tmp_path, unbuffered):
    with open(tmp_path / "out", "w") as file:
        done = run("verify", FINDINGS, most_bytes=50, stdout=file, PYTHONUNBUFFERED=unbuffered)
    assert (done.returncode, "cannot be written" in done.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize(("value", "coloured"), [("", True), ("1", False), ("0", False)])
def test_no_color_on_a_terminal(value, coloured):
    reading, terminal = os.openpty()
    run("verify", FINDINGS, "absent", stdout=terminal, NO_COLOR=value)
    run("show", "absent", stderr=terminal, NO_COLOR=value)
    shown = b""
    while shown.count(b"absent does not exist") < 2:
        shown += os.read(reading, 10_000)
    os.close(reading)
    os.close(terminal)
    assert (b"\x1b[" in shown) == coloured
