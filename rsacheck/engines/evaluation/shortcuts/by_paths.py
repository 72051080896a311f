"""Offers a fold over a prefix's completions to the automaton, before the loop is run."""

from __future__ import annotations

from rsacheck.base.values.kinds import Value, is_exact
from rsacheck.engines.evaluation.frames import Code, Coder, Frame
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.word_by_word import counted_prefix, summed_meaning


def by_paths(coder: Coder, term: terms.BuiltInCall, loop: Code) -> Code:
    """The code of a fold. It needs no loop if it is a summed meaning, or the standard `viable`."""
    model_of = coder.model_of(term.scene)
    if summed := summed_meaning(term):
        model_of = coder.model_of(summed.call.scene)  # type: ignore[union-attr]
        prefix, world = coder.compile(summed.prefix), coder.compile(summed.world)

        def total(frame: Frame) -> Value:
            paths = model_of(frame).paths
            row = paths and paths.totals_after(prefix(frame))
            if row is None or (coder.in_claim and not paths.utterances.after(prefix(frame))):
                return loop(frame)
            if coder.in_claim:
                frame[0].engine.folds[term.node] = True
            given = world(frame)
            member = paths.worlds.find(given) if type(given) is str or is_exact(given) else None
            found: Value = loop(frame) if member is None else row.get(member, 0)
            return found

        return total
    if not (argument := counted_prefix(term)):
        return loop
    prefix = coder.compile(argument)

    def count(frame: Frame) -> Value:
        paths = model_of(frame).paths
        found = paths and paths.utterances.after(prefix(frame))
        return paths.viable(found[1]) if found else loop(frame)

    return count
