"""Offers a function of a long comprehension to the arrays, before the loop is run."""

from __future__ import annotations

from rsacheck.base.values.kinds import Value
from rsacheck.engines.evaluation.frames import Code, Coder, Frame
from rsacheck.engines.evaluation.vacuity import AllSeen, watched_folds
from rsacheck.language.resolution import terms


def at_once(coder: Coder, term: terms.BuiltInCall, loop: Code) -> Code:
    slots = {each: coder.slot(each) for each in terms.free_variables(term)}
    folds = watched_folds(term) if coder.in_claim else ()

    def run(frame: Frame) -> Value:
        model, engine = frame[0], frame[0].engine
        if engine.arrays is None or not engine.arrays.takes(model, term):
            return loop(frame)
        # Arrays cannot tell whether a fold is vacuous, so the loop runs until each has had an item.
        if not all(map(engine.folds.get, folds)):
            outer, engine.awaited = engine.awaited, folds
            try:
                return loop(frame)
            except AllSeen:
                pass
            finally:
                engine.awaited = outer
        bindings = {each: frame[slot] for each, slot in slots.items()}
        found: Value | None = engine.arrays.value(model, term, bindings)
        engine.inexact |= found is not None
        return loop(frame) if found is None else found

    return run
