"""The text of a Lean file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rsacheck.lean.source import comment, prelude
from rsacheck.lean.theorems import Theorem

_PRINT = "#print axioms "
_SELF_TEST = "no_default_values"
_SIGNATURE = b"/-\nWritten by `rsacheck lean`."


def document(theorems: Sequence[Theorem], notes: Iterable[str] = ()) -> str:
    """Each theorem is followed by a request for its axioms, and so is the prelude's own."""
    blocks = [prelude(), f"{_PRINT}{_SELF_TEST}", "\n".join(map(comment, notes))]
    for namespace, group in groupby(theorems, lambda theorem: theorem.namespace):
        blocks += [f"namespace {namespace}", *_blocks(list(group)), f"end {namespace}"]
    return "\n\n".join(block.rstrip("\n") for block in blocks if block) + "\n\nend RSA\n"


def _blocks(theorems: Sequence[Theorem]) -> Iterator[str]:
    yield from dict.fromkeys(each.text for theorem in theorems for each in theorem.definitions)
    prefaces = set()
    for theorem in theorems:
        preface = "" if theorem.preface in prefaces else f"{theorem.preface}\n"
        prefaces.add(theorem.preface)
        yield (
            f"{preface}theorem Findings.{theorem.name} : {theorem.statement} := by\n"
            f"  decide +kernel\n{_PRINT}Findings.{theorem.name}"
        )


def axiom_lines(text: str) -> list[int]:
    """The lines that ask for axioms. Users' text never starts a line, so it cannot add one."""
    return [number for number, line in enumerate(text.split("\n"), 1) if line.startswith(_PRINT)]


def is_export(start: bytes) -> bool:
    return start.startswith(_SIGNATURE)
