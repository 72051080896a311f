"""Offers a function of a long comprehension to the arrays, before the loop is run."""

from __future__ import annotations

from rsacheck.base.values.kinds import Value
from rsacheck.engines.evaluation.frames import Code, Coder, Frame
from rsacheck.engines.evaluation.vacuity import AllSeen, watched_folds
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.functions.distributions import WEIGHTED
from rsacheck.language.resolution import terms


def is_over_a_list(term: terms.BuiltInCall) -> bool:
    """Whether it is a function of a comprehension, or of an agent's whole row."""
    return term.function is not WEIGHTED and any(
        isinstance(each, terms.Comprehension) or terms.is_whole_row(each) for each in term.arguments
    )


def _has_an_item(term: terms.BuiltInCall) -> terms.Term | None:
    """A term that is true if the fold has an item, and computes none."""
    listed = term.arguments[0]
    if not (isinstance(listed, terms.Comprehension) and term.node in watched_folds(term)):
        return None
    items = terms.Comprehension(listed.node, listed.loops, terms.Literal(listed.node, True))
    return terms.BuiltInCall(term.node, term.scene, BUILT_INS["any"], (items,), {})


def at_once(coder: Coder, term: terms.BuiltInCall, loop: Code) -> Code:
    slots = {each: coder.slot(each) for each in terms.free_variables(term)}
    folds = watched_folds(term) if coder.in_claim else ()
    has_an_item = _has_an_item(term) if folds else None

    def run(frame: Frame) -> Value:
        model, engine = frame[0], frame[0].engine
        if engine.arrays is None or not engine.arrays.takes(model, term):
            return loop(frame)
        bindings = {each: frame[slot] for each, slot in slots.items()}
        is_unseen = not engine.folds.get(term.node)
        if has_an_item and is_unseen and engine.arrays.value(model, has_an_item, bindings) is True:
            engine.folds[term.node] = True
        # Arrays cannot tell if an inner fold is reached, so the loop runs until each has an item.
        if not all(map(engine.folds.get, folds)):
            outer, engine.awaited = engine.awaited, folds
            try:
                return loop(frame)
            except AllSeen:
                pass
            finally:
                engine.awaited = outer
        found: Value | None = engine.arrays.value(model, term, bindings)
        engine.inexact |= found is not None
        return loop(frame) if found is None else found

    return run
