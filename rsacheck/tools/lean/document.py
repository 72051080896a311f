"""The text of a Lean file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rsacheck.tools.lean.source import comment, prelude, prelude_part
from rsacheck.tools.lean.theorems import TheoremGroup

MODULE = "RSAPrelude"
_PRINT = "#print axioms "
_SELF_TEST = f"{_PRINT}no_default_values"
_SIGNATURE = b"/-\nWritten by `rsacheck lean`."


def export(groups: Sequence[TheoremGroup], notes: Iterable[str] = ()) -> str:
    """A file that stands alone. Each theorem is followed by a request for its axioms."""
    return _text([prelude(), _SELF_TEST, *_models(groups, "\n".join(map(comment, notes)))])


def compiled_prelude() -> str:
    """The source of `MODULE`, which Lean compiles once for all the files that import it."""
    return _text([prelude(), _SELF_TEST])


def importing(groups: Sequence[TheoremGroup]) -> str:
    return _text([f"import {MODULE}", "namespace RSA", *_models(groups, "")])


def _text(blocks: Iterable[str]) -> str:
    return "\n\n".join(block.rstrip("\n") for block in blocks if block) + "\n"


def _models(groups: Sequence[TheoremGroup], notes: str) -> Iterator[str]:
    yield from (prelude_part("models"), notes)
    for namespace, of_file in groupby(groups, lambda group: group.theorems[0].namespace):
        yield from (f"namespace {namespace}", *_blocks(list(of_file)), f"end {namespace}")


def _blocks(groups: Sequence[TheoremGroup]) -> Iterator[str]:
    theorems = [theorem for group in groups for theorem in group.theorems]
    yield from dict.fromkeys(text for theorem in theorems for text in theorem.definitions)
    for number, group in enumerate(groups, 1):
        yield from (theorem.preface for theorem in group.theorems)
        proofs = ["by\n  decide +kernel"]
        if len(group.theorems) > 1:
            name = f"Together.part{number}"
            statement = " ∧\n    ".join(f"({each.statement})" for each in group.theorems)
            yield (
                "-- Proved at once, so that the kernel computes their shared rows only once.\n"
                f"theorem {name} :\n    {statement} := by\n  decide +kernel"
            )
            *others, last = (name + ".2" * place for place in range(len(group.theorems)))
            proofs = [*(f"{each}.1" for each in others), last]
        for theorem, proof in zip(group.theorems, proofs, strict=True):
            own = f"Findings.{theorem.name}"
            yield f"theorem {own} : {theorem.statement} := {proof}\n{_PRINT}{own}"


def axiom_lines(text: str) -> list[int]:
    """The lines that ask for axioms. Users' text never starts a line, so it cannot add one."""
    return [number for number, line in enumerate(text.split("\n"), 1) if line.startswith(_PRINT)]


def is_export(start: bytes) -> bool:
    return start.startswith(_SIGNATURE)
