"""The rows of agents that weigh every token of a neural model, computed in arrays.

The arrays' bounds must be narrow, and a margin of measurement is wide. So margins go in shrunk,
and each result's radius is stretched back. For products and powers that is exact in logarithms.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from flint import arb

from rsacheck.arithmetic.balls import Balls
from rsacheck.arithmetic.measurements import Measurement
from rsacheck.base.caching import cached_property
from rsacheck.base.values.domains import Domain
from rsacheck.base.values.kinds import Number, Value
from rsacheck.engines.evaluation.model import Engine, Model
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Codes, free_axis
from rsacheck.engines.graph.bounded import Bounded
from rsacheck.engines.graph.bounds import Bounds
from rsacheck.engines.graph.nodes import Declined, Node, Op, node
from rsacheck.engines.lowering import agents
from rsacheck.engines.lowering.columns import Column, Lowered, Numeric, as_node, single
from rsacheck.engines.lowering.expressions import lower
from rsacheck.engines.lowering.places import Lowering, Place
from rsacheck.language.functions.context import WideRow
from rsacheck.language.resolution import terms

_STRETCH = 2.0**20
_WIDEST = 1.0  # in nats: past it, an error is too far from linear
_NEEDS_A_SIGN = {Op.POSITIVE, Op.ZERO, Op.WEIGHT, Op.RECIPROCAL, Op.SHARE, Op.LOG, Op.POWER}
_MOST_CONTEXTS, _MOST_TEXTS = 200, 200
_MOST_KEPT = 64  # distributions


class _Shrunk(Balls):
    def measured(self, bits: float, margin: float) -> Number:
        return arb(2) ** arb(-bits, margin / _STRETCH)


class _WithMargins(Bounded):
    """A sign that the whole margin leaves in doubt is unknown."""

    def apply(self, op: Op, node: Node, args: Sequence[Bounds]) -> Bounds:
        first = args[0]
        if op in _NEEDS_A_SIGN and (unsure := first.doubtful(0.5 / _STRETCH)) is not None:
            args = [first._replace(cells=np.where(unsure, np.nan, first.cells)), *args[1:]]
        return super().apply(op, node, args)


class TokenRow(WideRow):
    """One cell's score is the plain evaluator's, in which shared errors cancel."""

    def __init__(
        self, outcomes: Domain, scores: Bounds, score: Callable[[Value], Number], engine: Any
    ) -> None:
        self.outcomes, self.score = outcomes, score
        self.engine, self.numbers = engine, engine.numbers
        self.centres = np.broadcast_to(scores.cells, outcomes.size)
        self.reaches = scores.radii() * _STRETCH / np.where(scores.cells, scores.cells, 1)
        if scores.scale is not None:
            raise Declined
        if not (np.isfinite(self.centres).all() and self.reaches.max() < _WIDEST):
            raise Declined

    def _ends(self) -> tuple[np.ndarray, np.ndarray]:
        spread = np.exp(self.reaches)
        return self.centres / spread, self.centres * spread

    def leaders(self, count: int) -> dict[Value, Number]:
        lows, highs = self._ends()
        floor = np.partition(lows, -count)[-count] if count < len(lows) else 0
        places = np.flatnonzero((highs >= floor) & (highs > 0)).tolist()
        return {each: self.score(each) for each in map(self.outcomes.members.__getitem__, places)}

    @cached_property
    def _total(self) -> Number:
        self.engine.arrays.used, top = True, int(self.centres.argmax())
        others = np.arange(len(self.centres)) != top
        centre, low, high = (float(e[others].sum()) for e in (self.centres, *self._ends()))
        rest = Measurement(arb(centre), arb(low).union(arb(high))) if high else 0
        found: Number = self.numbers.add([self.score(self.outcomes.members[top]), rest])
        return found

    def __getitem__(self, outcome: Value) -> Number:
        if not self.centres[self.outcomes.positions[outcome]]:
            raise KeyError(outcome)
        found: Number = self.numbers.divide(self.score(outcome), self._total)
        return found

    def items(self) -> Any:
        share = self.numbers.divide(1, self._total)
        lows, highs = self._ends()
        cells = zip(
            self.outcomes.members, *(e.tolist() for e in (self.centres, lows, highs)), strict=True
        )
        return [
            (outcome, self.numbers.multiply(Measurement(arb(x), arb(low).union(arb(high))), share))
            for outcome, x, low, high in cells
            if x
        ]

    def __iter__(self) -> Iterator[Value]:
        return map(self.outcomes.members.__getitem__, np.flatnonzero(self.centres).tolist())

    def __len__(self) -> int:
        return int(np.count_nonzero(self.centres))


class MeasuredTables:
    def __init__(self, engine: Engine) -> None:
        self.lowering = Lowering(engine, lower)
        self.lowering.measure = self._read
        self._inputs: dict[str, Bounds] = {}

    @property
    def is_full(self) -> bool:
        return len(self._inputs) > _MOST_KEPT

    def row(self, model: Model, name: str, givens: tuple[Value, ...]) -> Mapping[Value, Number]:
        """Raises `Declined` to leave the work to the plain evaluator."""
        place, plain = self.lowering.place(model), model.agents[name]
        agent = place.model.agents[name]
        axis = free_axis(agent.domains[0].size, ())
        scores = agents.scores(place, agent, (axis,), [*map(single, givens)])

        def score(outcome: Value) -> Number:
            found: Any = plain.score.run(model, (outcome, *givens))
            return model.numbers.number(found)

        found = _WithMargins(self._inputs).run(scores)
        return TokenRow(agent.domains[0], found, score, model.engine)

    def _read(self, term: terms.LanguageModelRead, place: Place) -> Lowered:
        source: Any = term.scene.spec.language_models[term.name]
        if term.text is None:
            raise Declined
        texts, contexts = (place.column(place.lower(e)).compact for e in (term.text, term.context))
        if None in contexts.values.items or len(contexts.values.items) > _MOST_CONTEXTS:
            raise Declined
        tokens = self.lowering.remembered(
            (source, texts.values), lambda: source.tokens_of(texts.values.items)
        )
        if tokens is not None:
            return Numeric(self._next_tokens(source, texts.codes.mapped(tokens), contexts))
        if len(texts.values.items) * len(contexts.values.items) > _MOST_TEXTS:
            raise Declined
        numbers = _Shrunk(64, 2_048)
        found = place.each(
            source, lambda *pair: source.probability(numbers, *pair), [texts, contexts]
        )
        return Numeric(as_node(found))

    def _next_tokens(self, source: Any, tokens: Codes, contexts: Column) -> Node:
        def make() -> Node:
            nats = source.next_nats(contexts.values.items)
            rows = free_axis(len(nats), ())
            axes = rows, free_axis(nats.shape[1], {rows})
            radius = np.broadcast_to(source.margin * math.log(2) / _STRETCH, nats.shape)
            name, order = str(len(self._inputs)), np.argsort([each.size for each in axes])
            self._inputs[name] = Bounds(nats, 0.0, radius).moved(lambda e: e.transpose(order))
            return build.exp(node(Op.INPUT, detail=(name, axes)))

        chances = self.lowering.remembered((source, contexts.values.key), make)
        rows, outcomes = chances.args[0].detail[1]
        return build.gather(chances, tuple(sorted([(rows, contexts.codes), (outcomes, tokens)])))
