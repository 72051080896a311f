"""Runs a graph with bounds, which are narrower and slower under a long chain of agents.

Each normalisation doubles an error. So there it pays to keep a radius for each cell, where
elsewhere the widest error may stand for all.
"""

from __future__ import annotations

from rsacheck.engines.graph import bounds
from rsacheck.engines.graph.bounded import Bounded
from rsacheck.engines.graph.bounds import Bounds
from rsacheck.engines.graph.nodes import Node

_LONG_CHAIN = 20  # normalisations
_ALIKE = 1.1


class ByChainLength(Bounded):
    def __init__(self) -> None:
        super().__init__()
        self._narrow = Bounded()  # apart, so that no bound depends on what ran before

    @property
    def cells_kept(self) -> int:
        return super().cells_kept + self._narrow.cells_kept

    def run(self, root: Node) -> Bounds:
        if root.shares < _LONG_CHAIN:
            return super().run(root)
        # What lies under the whole chain is shared with short ones.
        pending, seen = [root], {root}
        for each in pending:
            if not (each.shares or each.is_streamed):
                self._narrow.stored[each] = super().run(each)
            elif each not in self._narrow.stored:
                pending += (arg for arg in dict.fromkeys(each.args) if arg not in seen)
                seen.update(each.args)
        token = bounds.ALIKE.set(_ALIKE)
        try:
            return self._narrow.run(root)
        finally:
            bounds.ALIKE.reset(token)
