"""Token sequences laid out as the inputs of forward passes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from rsacheck.language_models.tokenization import Tokens


@dataclass
class Row:
    """A tree of tokens in depth-first order, in which a shared prefix stands once."""

    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    paths: dict[Tokens, list[int]] = field(default_factory=dict)  # where each sequence stands

    def add(self, sequence: Tokens, most: int) -> bool:
        """Add the next sequence in sorted order, if the row is empty or has room."""
        last, path = next(reversed(self.paths.items()), ((), []))
        shared = 0
        while shared < min(len(last), len(sequence)) and last[shared] == sequence[shared]:
            shared += 1
        start, count = len(self.tokens), len(sequence) - shared
        if self.paths and start + count > most:
            return False
        self.paths[sequence] = [*path[:shared], *range(start, start + count)]
        self.tokens += sequence[shared:]
        self.depths += range(shared, len(sequence))
        return True

    @property
    def branches(self) -> bool:
        return self.depths[-1] + 1 < len(self.tokens)


def trees(sequences: Iterable[Tokens], most: int) -> Iterator[list[Row]]:
    """Passes of one row each, of at most so many tokens unless one sequence is longer."""
    row = Row()
    for sequence in sorted(set(sequences)):
        if not row.add(sequence, most):
            yield [row]
            row = Row()
            row.add(sequence, most)
    if row.paths:
        yield [row]


def chains(sequences: Iterable[Tokens], most: int) -> Iterator[list[Row]]:
    """Passes of rows that do not branch, like lengths together, for models that need that."""
    ordered = sorted(set(sequences))
    rows = [Row()]
    for last, sequence in pairwise([(), *ordered]):
        if sequence[: len(last)] != last:
            rows.append(Row())
        rows[-1].add(sequence, len(sequence))
    batch: list[Row] = []
    for row in sorted((row for row in rows if row.paths), key=lambda row: len(row.tokens)):
        if batch and (len(batch) + 1) * len(row.tokens) > most:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
