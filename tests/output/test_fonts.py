"""Plots with labels that Matplotlib's own font lacks."""

import io
import shutil
import subprocess
import warnings

import pytest

import rsacheck

pytest.importorskip("matplotlib")
pytestmark = pytest.mark.slow


def findings(name):
    return f"findings: {{{name}: alpha > 1, other: alpha > 2}}"


def test_an_installed_font_is_used(write):
    if not shutil.which("fc-list") or not subprocess.check_output(["fc-list", ":lang=ja:lang=zh"]):
        pytest.skip("needs a font for Chinese and Japanese")
    with warnings.catch_warnings(action="error"):  # as Matplotlib warns of each missing glyph
        picture = rsacheck.region(write(findings("赤い红色")), over="0 < alpha < 3").plot()
        picture.figure.savefig(io.BytesIO())


def test_a_character_that_no_font_has_is_named(cli, write, tmp_path, monkeypatch):
    monkeypatch.setattr("rsacheck.output.fonts._installed", list)
    path, plot = write(findings("赤")), tmp_path / "a.png"
    result = cli("region", path, "--over", "0 < alpha < 3", "--plot", plot)
    assert result.stderr.count("no installed font has 赤") == 1
    assert result.exit_code == 0 and plot.exists()
