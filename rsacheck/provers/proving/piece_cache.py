"""The tapes of one term, each made once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress

from rsacheck.base.errors import DECLINED
from rsacheck.engines.boxes.formulas import Formula
from rsacheck.engines.boxes.logarithms import LogBuilder
from rsacheck.engines.boxes.outline import Outline
from rsacheck.engines.boxes.pieces import Piece, Sides, ends_of


class PieceCache:
    """A variant is whatever else decides the term's graph, such as the values of a fit's lists."""

    def __init__(self, inputs: Sequence[str]) -> None:
        self.inputs, self.edges = inputs, 0
        self._outlines: dict[Hashable, tuple[Outline, tuple[int, int]] | None] = {}
        self._pieces: dict[Hashable, Piece | None] = {}

    def get(
        self,
        variant: Hashable,
        sides: Sides,
        outline: Callable[[], tuple[Outline, tuple[int, int]]],
        shape: Callable[[LogBuilder, Formula], Formula] | None = None,
    ) -> Piece | None:
        """The term's piece over a box, or None if it cannot be put on a tape."""
        key = variant, shape, *map(ends_of, sides)
        if key not in self._pieces:
            found = None
            with suppress(*DECLINED):
                if variant not in self._outlines:
                    try:
                        self._outlines[variant] = outline()
                    except DECLINED:
                        self._outlines[variant] = None
                if known := self._outlines[variant]:
                    found = Piece(*known, self.inputs, sides, shape)
                    self.edges += found.tape.edges
            self._pieces[key] = found
        return self._pieces[key]
