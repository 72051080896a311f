"""Runs Lean on a file, and reads what it says of each theorem."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

from rsacheck.errors import InputError
from rsacheck.lean.document import axiom_lines, document
from rsacheck.lean.theorems import Theorem

SECONDS = 120.0  # for each theorem
_MEGABYTES = 8_192
_ALLOWED_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}
# Anchored at the end, which comes after the theorem's name, so that no name can imitate it.
_AXIOMS = re.compile(r"' (?:does not depend on any axioms|depends on axioms: \[([^'\[\]]*)\])\s*\Z")
_INSTALL = (
    "install Lean 4 and put lean on your PATH, for example with "
    "`micromamba install -c conda-forge lean4`, or with elan"
)


class Answer(Enum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    TIMED_OUT = "timed out"
    STOPPED = "stopped"  # Lean ended before it answered, as when its memory runs out


def find_lean() -> str:
    program = shutil.which("lean")
    if program is None:
        raise InputError("--lean needs Lean, which was not found", hint=_INSTALL)
    return str(Path(program).absolute())


def ask(
    theorems: Sequence[Theorem],
    on_answers: Callable[[int], None] = lambda count: None,
    seconds: float = SECONDS,
) -> list[Answer]:
    """A theorem that stops Lean is passed over, and Lean starts again with the next."""
    answers: list[Answer] = []

    def heard(count: int) -> None:
        on_answers(len(answers) + count)

    while len(answers) < len(theorems):
        text = document(theorems[len(answers) :])
        output, timed_out = _run(text, seconds, heard)
        given = read_answers(text, output)
        if given[:1] != [Answer.ACCEPTED]:
            said = next((str(m.get("data")) for m in _messages(output)), output.strip())[:200]
            why = "it did not answer in time" if timed_out else said or "it printed nothing"
            hint = f"rsacheck is tested with Lean 4.33; {_INSTALL}"
            raise InputError(f"this Lean cannot check rsacheck's definitions: {why}", hint=hint)
        answers += given[1:]
        if len(answers) < len(theorems):
            answers.append(Answer.TIMED_OUT if timed_out else Answer.STOPPED)
    return answers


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


def _run(text: str, seconds: float, on_answers: Callable[[int], None]) -> tuple[str, bool]:
    """Lean's output, and whether it was stopped for being silent too long."""
    # One theorem at a time, so that a silence can be blamed on the first that has no answer.
    command = [find_lean(), "--json", "-DElab.async=false", f"--memory={_MEGABYTES}", "Model.lean"]
    with tempfile.TemporaryDirectory(prefix="rsacheck-") as folder:
        Path(folder, "Model.lean").write_bytes(text.encode())
        # Lean holds its answers back unless it writes to a terminal.
        source, sink = os.openpty() if hasattr(os, "openpty") else os.pipe()
        lines: SimpleQueue[str | None] = SimpleQueue()
        Thread(target=_read_lines, args=(source, lines), daemon=True).start()
        try:
            lean = subprocess.Popen(
                command, cwd=folder, stdin=subprocess.DEVNULL, stdout=sink, stderr=sink
            )
        except OSError as error:
            raise InputError(f"Lean could not start: {error.strerror}", hint=_INSTALL) from None
        finally:
            os.close(sink)
        try:
            return _listen(lines, seconds, on_answers)
        finally:
            lean.kill()
            lean.wait()


def _read_lines(source: int, lines: SimpleQueue[str | None]) -> None:
    with suppress(OSError), open(source, "rb") as stream:  # a terminal ends with an OSError
        for line in stream:
            lines.put(line.decode(errors="replace"))
    lines.put(None)


def _listen(
    lines: SimpleQueue[str | None], seconds: float, on_answers: Callable[[int], None]
) -> tuple[str, bool]:
    output, answers = "", 0
    deadline = time.monotonic() + max(seconds, SECONDS)  # the first answer waits for the prelude
    while time.monotonic() < deadline:
        on_answers(max(0, answers - 1))
        with suppress(Empty):
            line = lines.get(timeout=0.1)
            if line is None:
                return output, False
            output += line
            if messages := _messages(line):
                answers += messages[0].get("severity") == "information"
                deadline = time.monotonic() + seconds
    return output, True
