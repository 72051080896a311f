"""Notes whether each `all`, `any` and `sum` of a claim ever has an item."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rsacheck.base.values.kinds import Value
from rsacheck.engines.evaluation.frames import Frame, Items
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.dependencies import depends_on
from rsacheck.language.resolution.terms import Term
from rsacheck.language.syntax.tree import Syntax


class AllSeen(Exception):
    """Each fold that was awaited has had an item."""


def watched_folds(claim: Term) -> tuple[Syntax, ...]:
    calls = (part for part in terms.walk(claim) if isinstance(part, terms.BuiltInCall))
    return tuple(call.node for call in calls if _is_watched(call))


def _is_watched(call: terms.BuiltInCall) -> bool:
    return bool(call.function.fold and call.function.fold.vacuous_if_empty)


def has_steady_folds(claim: Term, parameters: Iterable[str]) -> bool:
    """Whether each fold has items, or has none, at all values of the parameters."""
    lists: list[Term] = []
    for part in terms.walk(claim):
        if isinstance(part, terms.Comprehension) and any(map(watched_folds, terms.children(part))):
            return False
        if isinstance(part, terms.BuiltInCall) and _is_watched(part):
            for each in part.arguments:
                element = each.element if isinstance(each, terms.Comprehension) else None
                lists += (
                    [t for t in terms.children(each) if t is not element] if element else [each]
                )
    return not any(depends_on(lists, name) for name in parameters)


def watched(items: Items, node: Syntax) -> Items:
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
