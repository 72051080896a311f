"""Notes whether each `all`, `any` and `sum` of a claim ever has an item."""

from __future__ import annotations

from collections.abc import Iterator

from rsacheck.evaluation.frames import Frame, Items
from rsacheck.resolution import terms
from rsacheck.resolution.terms import Term
from rsacheck.syntax.tree import Node
from rsacheck.values import Value


class AllSeen(Exception):
    """Each fold that was awaited has had an item."""


def watched_folds(claim: Term) -> tuple[Node, ...]:
    calls = (part for part in terms.walk(claim) if isinstance(part, terms.BuiltInCall))
    return tuple(c.node for c in calls if c.function.fold and c.function.fold.vacuous_if_empty)


def watched(items: Items, node: Node) -> Items:
    def each(frame: Frame) -> Iterator[Value]:
        engine = frame[0].engine
        folds = engine.folds
        folds.setdefault(node, False)
        for item in items(frame):
            folds[node] = True
            if engine.awaited and all(map(folds.get, engine.awaited)):
                raise AllSeen
            yield item

    return each
