"""Which of a file's changes are tried."""

from __future__ import annotations

import random
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice, zip_longest

from rsacheck.tools.mutation.edits import Edit, EditKind, Site, Splice


def _shuffled(count: int, chance: random.Random) -> Iterator[int]:
    """Fisher and Yates's shuffle, which here takes room only for what has been drawn."""
    moved: dict[int, int] = {}
    for place in range(count):
        other = chance.randrange(place, count)
        yield moved.get(other, other)
        moved[other] = moved.pop(place, place)


def _edits(sites: Sequence[Site], chance: random.Random) -> Iterator[Edit]:
    starts = [0, *accumulate(site.count for site in sites)]
    for number in _shuffled(starts[-1], chance):
        place = bisect_right(starts, number) - 1
        if edit := sites[place].edit(number - starts[place]):
            yield edit


def _in_turn(sites: Iterable[Site], seed: int) -> Iterator[Edit]:
    """Yields random edits of each kind in turn, so that a large lexicon crowds out no equation."""
    ordered = sorted(sites, key=lambda site: site.position)
    streams = [
        _edits([site for site in ordered if site.kind is kind], random.Random(f"{seed} {kind}"))
        for kind in EditKind
    ]
    seen: set[Splice] = set()
    for turn in zip_longest(*streams):
        for edit in filter(None, turn):
            if edit.splice not in seen:
                seen.add(edit.splice)
                yield edit


def draw(sites: Iterable[Site], most: int, seed: int) -> tuple[list[Edit], bool]:
    """Edits to one file, in the order of its text; and whether there are others."""
    stream = _in_turn(sites, seed)
    edits = list(islice(stream, most))
    edits.sort(key=lambda edit: (edit.line, edit.column, edit.change, edit.splice.text))
    return edits, next(stream, None) is not None
