"""Scratch git repositories, and text that tries to leave its place."""

import os
import shutil
import subprocess

import pytest
from paths import ROOT

AWKWARD = [
    "<script>alert(1)</script>",
    "]]> &amp; <!-- x",
    "::error::x,y%0A",
    "a | b \\| c\\",
    '-/ "it\'s" `a` *b* _c_ ~~d~~ [e](f) $\\nope{$',
    "one\n::error::two\r\n# three",
    "bell\x07 esc\x1b[31m nul\x00 end",
    "##[error]x {{ 7 * 7 }}",
]


def letters(text):
    """What must survive: control characters and spacing may be replaced."""
    return "".join(c for c in text if c.isprintable() and c not in " \ufffd")


def git(*arguments):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    done = subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)
    return done.stdout.decode()


def commit():
    git("add", "--all")
    git("commit", "--quiet", "--message", "Save")


def enter_dresses(folder, monkeypatch):
    """Make the folder a repository of the dresses and their eight findings, and work in it."""
    if not shutil.which("git"):
        pytest.skip("needs git")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(folder.parent))
    for kind in ("scenes", "findings"):
        (folder / kind).mkdir(parents=True)
        shutil.copy(ROOT / kind / "dresses.yaml", folder / kind)
    monkeypatch.chdir(folder)
    git("init", "--quiet")
    commit()


def append(name, text):
    with open(name, "a", encoding="utf-8") as file:
        file.write(text)
