"""Runs Lean on files, and reads what it says of their theorems."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from enum import Enum
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rsacheck.base.errors import InputError
from rsacheck.tools.lean.document import MODULE, axiom_lines, compiled_prelude

VERSION = 4, 33
SECONDS = 300.0  # for each run
_MEGABYTES = 8_192
_ALLOWED_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}
# Anchored at the end, which comes after the theorem's name, so that no name can imitate it.
_AXIOMS = re.compile(r"' (?:does not depend on any axioms|depends on axioms: \[([^'\[\]]*)\])\s*\Z")
_NEEDED = "{}.{}".format(*VERSION)
_ELAN = f"`elan default leanprover/lean4:v{_NEEDED}.0`"
_INSTALL = (
    f"put Lean {_NEEDED} on your PATH, with `micromamba install -c conda-forge lean4={_NEEDED}`, "
    f"or with elan and {_ELAN}"
)


class Answer(Enum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    TIMED_OUT = "timed out"
    STOPPED = "stopped"  # Lean ended before it answered, as when its memory runs out


class _Run:
    """One Lean process, on one file in a folder of its own."""

    def __init__(self, program: str, text: str, *options: str, imports: str = "") -> None:
        self.text, self.folder = text, TemporaryDirectory(prefix="rsacheck-")
        self.path = Path(self.folder.name)
        (self.path / "Model.lean").write_bytes(text.encode())
        command = [program, "--json", "-DElab.async=false", f"--memory={_MEGABYTES}", *options]
        with (self.path / "output").open("wb") as sink:
            self.process = subprocess.Popen(
                [*command, "Model.lean"],
                cwd=self.path,
                env={**os.environ, "LEAN_PATH": imports},
                stdin=subprocess.DEVNULL,
                stdout=sink,
                stderr=sink,
            )
        self.started = time.monotonic()

    @property
    def output(self) -> str:
        return (self.path / "output").read_text(encoding="utf-8", errors="replace")

    def answer(self, seconds: float) -> Answer | None:
        """The answer for all the file's theorems together, or None while Lean is at work."""
        if self.process.poll() is None:
            return Answer.TIMED_OUT if time.monotonic() - self.started > seconds else None
        answers = read_answers(self.text, self.output)
        if Answer.REJECTED in answers:
            return Answer.REJECTED
        is_whole = len(answers) == len(axiom_lines(self.text)) and not self.process.returncode
        return Answer.ACCEPTED if is_whole else Answer.STOPPED

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


def find_lean() -> str:
    """Raises `InputError`, which says what to do, unless the PATH has a Lean that is new enough."""
    found = shutil.which("lean")
    if found is None:
        raise InputError("--lean needs Lean, which was not found", hint=_INSTALL)
    return _checked_version(str(Path(found).absolute()))


@cache
def _checked_version(program: str) -> str:
    # Where Lean will run, since elan picks a toolchain by the folder.
    with TemporaryDirectory(prefix="rsacheck-") as folder:
        try:
            done = subprocess.run(
                [program, "--version"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InputError(f"Lean could not start: {error}", hint=_INSTALL) from None
    said = " ".join((done.stdout + done.stderr).split())
    version = re.search(r"Lean \(version (([0-9]+)\.([0-9]+)[^,)]*)", said)
    if version is None and "toolchain" in said:
        hint = f"choose one with {_ELAN}, or set ELAN_TOOLCHAIN"
        raise InputError(f"elan has no toolchain to run: {said[:200]}", hint=hint)
    if version is None:
        raise InputError(f"{program} does not answer as Lean does: {said[:200]}", hint=_INSTALL)
    if (int(version[2]), int(version[3])) < VERSION:
        raise InputError(f"--lean needs Lean {_NEEDED}, but found {version[1]}", hint=_INSTALL)
    return program


@cache
def _prelude(program: str) -> _Run:
    """Compiles the prelude in a run whose folder lasts for as long as Python runs."""
    run = _Run(program, compiled_prelude(), f"--o={MODULE}.olean")
    try:
        while (answer := run.answer(SECONDS)) is None:
            time.sleep(0.02)
    finally:
        run.stop()
    if answer is not Answer.ACCEPTED:
        errors = (str(m.get("data")) for m in _messages(run.output) if m.get("severity") == "error")
        why = next(errors, run.output.strip())[:200] or "it did not answer"
        raise InputError(f"this Lean cannot check rsacheck's definitions: {why}", hint=_INSTALL)
    return run


def ask(
    program: str,
    texts: Sequence[str],
    jobs: int = 1,
    seconds: float = SECONDS,
    waiting: Callable[[int], None] = lambda oldest: None,
) -> Generator[tuple[int, Answer], None, None]:
    """Runs Lean on texts that import the prelude. Yields each one's index and answer when done."""
    imports = str(_prelude(program).path)
    pending = [*enumerate(texts)][::-1]
    running: dict[int, _Run] = {}
    try:
        while pending or running:
            while pending and len(running) < jobs:
                place, text = pending.pop()
                running[place] = _Run(program, text, imports=imports)
            waiting(min(running))
            time.sleep(0.02)
            for place, run in [*running.items()]:
                if (answer := run.answer(seconds)) is not None:
                    running.pop(place).stop()
                    run.folder.cleanup()
                    yield place, answer
    finally:
        for run in running.values():
            run.stop()
            run.folder.cleanup()


def read_answers(text: str, output: str) -> list[Answer]:
    """One answer for each `#print axioms` that Lean reached, found by its line and not its name."""
    messages = _messages(output)
    answers, start = [], 0
    for line in axiom_lines(text):
        own = [message for message in messages if message["pos"]["line"] == line]
        if not own:
            break
        earlier = (m for m in messages if start < m["pos"]["line"] <= line)
        failed = any(message.get("severity") == "error" for message in earlier)
        match = _AXIOMS.search(str(own[0].get("data")))
        axioms = set(re.findall(r"[^\s,]+", match[1] or "")) if match else None
        sound = not failed and len(own) == 1 and axioms is not None and axioms <= _ALLOWED_AXIOMS
        answers.append(Answer.ACCEPTED if sound else Answer.REJECTED)
        start = line
    return answers


def _messages(output: str) -> list[dict[str, Any]]:
    messages = []
    for line in output.split("\n"):
        with suppress(ValueError, TypeError, KeyError):
            message = json.loads(line)
            if isinstance(message["pos"]["line"], int):
                messages.append(message)
    return messages
