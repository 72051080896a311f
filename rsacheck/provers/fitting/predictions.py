"""An expression's value in each trial under a fitted model, in floats."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from rsacheck.base.errors import DECLINED, InputError, Undecided
from rsacheck.base.values.kinds import Value
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.engines.evaluation.trials import in_words, trials_of
from rsacheck.engines.graph.axes import Array
from rsacheck.engines.graph.floats import FloatProgram
from rsacheck.engines.lowering.columns import Items, as_node
from rsacheck.engines.lowering.expressions import lower
from rsacheck.engines.lowering.places import Lowering
from rsacheck.language.model.scenes import MAIN, Settings
from rsacheck.language.resolution import terms, trials
from rsacheck.language.resolution.terms import Term
from rsacheck.provers.fitting.problem import as_float
from rsacheck.provers.proving.ladder import Ladder

_MOST_AT_ONCE = 100_000


class Predictor:
    def __init__(self, scene: ReadyScene, settings: Settings) -> None:
        self.program, self.spec, self.settings = scene.program, scene.spec, settings
        self.ladder = Ladder({MAIN: scene})

    @property
    def observe(self) -> Term:
        if self.spec.observe is None:
            hint = "give it for_each and observe, in place of its own log_likelihood"
            raise InputError("this scene has no trials to predict", self.spec.place, hint)
        return self.program.body(self.spec.observe).term

    def trials(self) -> Sequence[Value]:
        return self.ladder.climb(trials_of, self.settings)

    def counted_trials(self) -> tuple[list[Value], Array]:
        """The trials with a weight above 0, and their weights."""
        everyone = self.trials()
        weights = self.values(trials.weight(self.program), everyone)
        return [everyone[i] for i in np.flatnonzero(weights > 0).tolist()], weights[weights > 0]

    def values(self, body: Term, listed: Sequence[Value], may_lack: bool = False) -> Array:
        """The body's value in each trial. A trial with none is an error, or NaN if `may_lack`."""
        found = self.in_arrays(body, listed)
        found = np.full(len(listed), math.nan) if found is None else found
        for place in np.flatnonzero(np.isnan(found)).tolist():
            trial = {str(self.spec.trial): listed[place]}
            with suppress(*(InputError, Undecided) if may_lack else ()):
                try:
                    found[place] = as_float(self.ladder, body, self.settings | trial)
                except InputError as error:
                    error.trial = error.trial or in_words(self.spec, listed[place])
                    raise error.at(body.node) from None
        return found

    def in_arrays(self, body: Term, listed: Sequence[Value]) -> Array | None:
        """Each trial's value by the graph, or NaN; None if it cannot take the expression."""

        def in_lots(model: Model) -> Array | None:
            parts = []
            with suppress(*DECLINED):
                for start in range(0, len(listed), _MOST_AT_ONCE):
                    lot = terms.Literal(body.node, tuple(listed[start : start + _MOST_AT_ONCE]))
                    term = trials.in_each_trial(self.program, body, lot)
                    items = Lowering(model.engine, lower).place(model).lower(term)
                    assert isinstance(items, Items)
                    cells = FloatProgram(as_node(items.element)).run({})
                    parts.append(np.broadcast_to(cells, min(_MOST_AT_ONCE, len(listed) - start)))
                return np.concatenate(parts).astype(float)
            return None

        return self.ladder.climb(in_lots, self.settings)
