"""Finds a trial to blame for a log-likelihood of -inf."""

from __future__ import annotations

import math
from contextlib import suppress

from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.base.values.kinds import Value
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.trials import in_words, place_of
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.model.scenes import LIKELIHOOD
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Term
from rsacheck.provers.evidence.viewpoint import Viewpoint


def impossible_trial(root: Term, view: Viewpoint) -> str | None:
    """Names a trial of probability 0, if the term reads a log-likelihood that is -inf."""
    for call in terms.walk(root):
        if isinstance(call, terms.DefinitionCall) and call.name == LIKELIHOOD:
            body = call.scene.function(call.name).term
            for total in terms.walk(body) if not call.arguments else ():
                with suppress(InputError, Undecided, LimitReached):
                    if found := _in_sum(total, call, view):
                        return found
    return None


def _in_sum(total: Term, call: terms.DefinitionCall, view: Viewpoint) -> str | None:
    [summands] = terms.arguments_of(total, "sum") or [total]
    if (
        summands is total
        or not isinstance(summands, terms.Comprehension)
        or terms.free_variables(total)
    ):
        return None
    first, *others = summands.loops
    if len(first.variables) > 1:
        return None
    spec, claims = call.scene.spec, view.ladder.claims

    def is_impossible(model: Model, trials: tuple[Value, ...]) -> bool:
        loop = terms.Loop(first.variables, terms.Literal(total.node, trials), first.conditions)
        some = terms.Comprehension(summands.node, (loop, *others), summands.element)
        assert isinstance(total, terms.BuiltInCall)
        term = terms.BuiltInCall(total.node, total.scene, total.function, (some,), {})
        value = (
            model.peers[call.scene]
            .scene.library.compiler(())
            .finish(term)
            .run(model.peers[call.scene], ())
        )
        return isinstance(value, float) and value == -math.inf

    def find(model: Model) -> str | None:
        trials = as_list(claims.code(first.items).run(model, ()))
        if not is_impossible(model, trials):
            return None
        while len(trials) > 1:  # by halves, so that arrays do most of the work
            head, rest = trials[: len(trials) // 2], trials[len(trials) // 2 :]
            trials = head if is_impossible(model, head) else rest
        is_trial = spec.observe is not None or place_of(spec, trials[0])
        return f"{in_words(spec, trials[0])} has probability 0" if is_trial else None

    return view.ladder.climb(find, view.settings)
