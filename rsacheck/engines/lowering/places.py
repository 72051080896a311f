"""Where a term stands, and the plain evaluator's part in lowering it."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import field, replace
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from flint import fmpq

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, PastLimit, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values.domains import Domain
from rsacheck.base.values.grids import axes_of
from rsacheck.base.values.identity import cache_key
from rsacheck.base.values.kinds import UNKNOWN, Record, Value, as_member
from rsacheck.engines.evaluation.frames import Compiled
from rsacheck.engines.evaluation.memo import CallStack, Memo
from rsacheck.engines.evaluation.model import Engine, Model
from rsacheck.engines.graph.axes import Array, Axes, Axis, Codes, along, free_axis
from rsacheck.engines.graph.bounded import Bounded
from rsacheck.engines.graph.chains import ByChainLength
from rsacheck.engines.graph.nodes import Declined, Node
from rsacheck.engines.lowering import facts
from rsacheck.engines.lowering.columns import (
    LARGEST_COLUMN,
    Column,
    Lowered,
    Numeric,
    Parts,
    PlainKind,
    Values,
    applied,
    encoded,
    jointly,
    single,
)
from rsacheck.engines.lowering.holes import with_holes
from rsacheck.engines.lowering.work import Work
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.dependencies import TrialReading, trial_reading
from rsacheck.language.resolution.terms import Owner, Term, Variable

_Result = TypeVar("_Result")

_MOST_CALLS = 10_000
_FEW_FIELDS = 20
Inputs: TypeAlias = tuple[tuple[str, Lowered], ...]
_HEIGHT = 11  # of a call, in the units of the evaluator's stack


@by_identity
class Lanes:
    """Many lexicons for one scene: for each word, where it is true, by world and lane."""

    axis: Axis
    truths: Mapping[Value, Array]


class Trials(NamedTuple):
    """A scene's trial in each cell. The model then pools these trials, and has none of its own."""

    name: str
    column: Column


class Lowering:
    """What the terms of one file share. It has an engine of its own, which uses no graph."""

    def __init__(
        self, engine: Engine, lower: Callable[[Term, Place], Lowered], lanes: Lanes | None = None
    ) -> None:
        self.engine = Engine(engine.scenes, engine.numbers)
        self.engine.gives_hints = False
        self.lower, self.lanes = lower, lanes
        self.measure: Callable[[Any, Place], Lowered] | None = None  # lowers a neural model's read
        self.runner: Bounded = ByChainLength()
        for scene in engine.scenes.values():
            self.runner, scene.spare_runner = scene.spare_runner or self.runner, None
        self.kept: dict[Hashable, Any] = {}
        self.entered: dict[Hashable, Place] = {}  # other scenes and settings, if inputs vary there
        self.calls_left = _MOST_CALLS
        self._calls: Memo[Callable[[], Any], Any] = Memo(
            CallStack(), lambda make: make(), str, _HEIGHT
        )

    def place(self, model: Model, inputs: Mapping[str, Node | Lowered] | None = None) -> Place:
        """The outermost place in a model, whose weights must be checked elsewhere."""
        self.calls_left = _MOST_CALLS
        own = self.engine.unchecked_model(model.key, model.overrides)
        own.valid = True
        if len(model.scene.plain_entries) == len(model.scene.spec.lexicon):
            own.semantics.meanings = model.semantics.meanings
        given = {n: Numeric(v) if isinstance(v, Node) else v for n, v in (inputs or {}).items()}
        shared = frozenset(axis for each in given.values() for axis in each.axes)
        shared |= {self.lanes.axis} if self.lanes else set()
        return Place(self, own, tuple(given.items()), shared, shared, shared)

    def remembered(self, key: Hashable, make: Callable[[], _Result]) -> _Result:
        if key not in self.kept:
            self.kept[key] = make()
        result: _Result = self.kept[key]
        return result

    def called(self, key: Hashable, make: Callable[[], _Result]) -> _Result:
        """Computes a result once for each key, even if calls nest deeper than Python's stack."""
        if key not in self._calls.values:
            self.calls_left -= 1
            if self.calls_left < 0:
                raise Declined
        try:
            result: _Result = self._calls.get(make, key)
        except InputError:  # a circle
            raise Declined from None
        return result

    def field_of_each(self, records: Values, name: str) -> tuple[Values, Array]:
        """The field's values, and a code for each record."""
        return self.remembered((Record, records, name), lambda: _field_of_each(records.items, name))

    def values_of(self, items: Sequence[Value]) -> Values:
        """One object for one list. It keeps the list, so that its id is not reused."""
        return self.remembered(id(items), lambda: Values(items))


@by_identity
class Place:
    lowering: Lowering
    model: Model
    inputs: Inputs  # the parameters that vary
    shared: frozenset[Axis]  # by all places: those of the points and the lanes
    reserved: frozenset[Axis]  # of the inputs, the lanes and the trials
    taken: frozenset[Axis]  # those, and the axes of the variables and loops around it
    bindings: Mapping[Variable, Lowered] = field(default_factory=dict)
    in_score: bool = False  # so an empty row is read as zeros
    trials: Trials | None = None

    @property
    def key(self) -> Hashable:
        """All that a call's value depends on, besides its arguments."""
        return self.model, self.inputs, self.in_score, self.trials

    def key_for(self, term: Term) -> Hashable:
        """A key for all that one term depends on, so what reads no parameter is computed once."""
        reads, model = facts.reads(term), self.model
        if reads.agents or len(model.engine.scenes) > 1 or self.reading(term):
            return self.key
        names = sorted(reads.parameters.union(model.scene.shaping))
        values = tuple(
            cache_key(model.overrides[n]) if n in model.overrides else None for n in names
        )
        return values, tuple(each for each in self.inputs if each[0] in names), self.in_score

    def lower(self, term: Term) -> Lowered:
        return self.lowering.lower(term, self)

    def of(self, scene: Owner) -> Place:
        if scene is self.model.scene.program:
            return self
        try:
            return self.under(self.model.peers[scene], self.inputs)
        except InputError:
            raise Declined from None

    def under(self, model: Model, inputs: Inputs) -> Place:
        place = replace(self, model=model).with_cells(self.trials, inputs)
        if inputs:
            self.lowering.entered.setdefault((model, inputs), place)
        return place

    def inside(self, bindings: Mapping[Variable, Lowered], in_score: bool | None = None) -> Place:
        """The place in the body of a call, with only these variables bound."""
        taken = self.reserved.union(*(value.axes for value in bindings.values()))
        in_score = self.in_score if in_score is None else in_score
        where = self.lowering, self.model, self.inputs, self.shared, self.reserved
        return Place(*where, taken, bindings, in_score, self.trials)

    def reading(self, *parts: Term) -> TrialReading | None:
        """What these terms read of the place's trials."""
        return self.trials and trial_reading(parts, self.trials.name)

    def trials_as_read(self, read: TrialReading | None) -> Column:
        """The column of trials, with one value for all that are alike in what is read."""
        assert self.trials is not None and read is not None
        column, lowering = self.trials.column, self.lowering
        trials: Sequence[Any] = column.values.items

        def of_field(name: str) -> Column:
            values, codes = lowering.field_of_each(column.values, name)
            return Column(values, Codes((Axis(len(trials), 0),), codes))

        def make() -> tuple[Values, Array]:
            is_by_fields = column.values.types == {Record} and 0 < len(read.fields) <= _FEW_FIELDS
            if read.whole or not is_by_fields:
                return encoded([t if t is None else read.of(t) for t in trials])
            # Only the first trial of each kind needs a record.
            kinds = jointly([*map(of_field, read.fields)])[1].array
            firsts = np.unique(kinds, return_index=True)[1]
            values, codes = encoded([read.of(trials[each]) for each in np.sort(firsts).tolist()])
            return values, codes[firsts.argsort().argsort()][kinds]

        values, codes = lowering.remembered((read, column.values), make)
        return lowering.remembered(
            (read, column), lambda: Column(values, column.codes.mapped(codes)).compact
        )

    def with_cells(self, trials: Trials | None, inputs: Inputs) -> Place:
        """The same place with other trials and inputs, whose axes are then the reserved ones."""
        own = [each for _, each in inputs] + ([trials.column] if trials else [])
        reserved = self.shared.union(*(each.axes for each in own))
        return replace(
            self, trials=trials, inputs=inputs, reserved=reserved, taken=self.taken | reserved
        )

    def beside(self, axes: Iterable[Axis]) -> Place:
        return replace(self, taken=self.taken.union(axes))

    def in_trial(self, trial: Any) -> Model:
        assert self.trials is not None
        name, lowering, model = self.trials.name, self.lowering, self.model
        key = Trials, model, cache_key(trial)
        if (found := lowering.kept.get(key)) is None:
            found = lowering.engine.unchecked_model(model.key, {**model.overrides, name: trial})
            lowering.kept[key] = found
        return found

    def where(self, live: Codes, term: Term) -> Place:
        """For a term that counts only in the live cells. The others borrow a live one's values.

        Left as they are, they would often be undefined, and an error costs more than a value.
        """
        if (
            len(live.axes) != 1
            or live.array.all()
            or not live.array.any()
            or facts.reads(term).agents
        ):
            return self
        [axis] = live.axes
        index = (
            (
                axis,
                Codes(live.axes, np.where(live.array, np.arange(axis.size), live.array.argmax())),
            ),
        )
        bindings = {
            variable: Column(value.values, value.codes.gathered(index))
            for variable in facts.free_variables(term)
            if isinstance(value := self.bindings[variable], Column)
            and axis in value.axes
            and not value.spelt
        }
        return replace(self, bindings={**self.bindings, **bindings})

    def listing(self, items: Sequence[Value], axis: Axis | None = None) -> Column:
        """A list's members, along an axis that is not in use."""
        [axis] = (axis,) if axis else self.axes_for([items], self.taken)
        return Column(self.lowering.values_of(items), along(axis))

    def axes_for(self, lists: Iterable[Sequence[Value]], taken: Iterable[Axis]) -> Axes:
        """An unused axis for each list.

        Utterances leave the first of their size to the worlds, so that two claims share their steps
        in whichever order they name the two.
        """
        axes = list[Axis]()
        for items in lists:
            busy = {*taken, *axes}
            utterances = self.model.shape.domains.get("utterances")
            if type(utterances) is Domain and items is utterances.members:
                with suppress(InputError):
                    busy.add(Axis(self.model.domain("worlds").size, 0))
            axes.append(free_axis(len(items), busy))
        return tuple(axes)

    def is_plain(self, term: Term) -> bool:
        """Whether the plain evaluator has all that the term reads, at little cost."""
        reads = facts.reads(term)
        varies = any(name in reads.parameters for name, _ in self.inputs)
        return not (
            reads.agents or reads.measurements or varies or (reads.lexicon and self.lowering.lanes)
        )

    def is_fixed(self, term: Term) -> bool:
        """Whether the term is plain and reads no trial, so the place's own model can give it."""
        return self.is_plain(term) and not self.reading(term)

    def loops(self, term: Term) -> float:
        def work() -> Work:
            try:
                return Work(self.model, min(self.model.domain("utterances").size, 10**30))
            except (InputError, Undecided):
                return Work(self.model)

        return self.lowering.remembered((Work, self.model), work).loops(term)

    def attempt(self, compute: Callable[..., Value]) -> Callable[..., Value | None]:
        """Wraps a function so that it gives None where the plain evaluator gives no value."""
        stack, tick, in_score = self.model.engine.stack, clock.check, self.in_score

        def attempt(*arguments: Value | None) -> Value | None:
            tick()
            stack.empty_row = None
            try:
                value = compute(*arguments)
            except PastLimit:  # perhaps in a cell that is guarded, and there may be many more
                raise Declined from None
            except (InputError, Undecided):
                return None
            return None if value is UNKNOWN or (stack.empty_row and not in_score) else value

        return attempt

    def each(
        self,
        tag: Hashable,
        compute: Callable[..., Value],
        columns: Sequence[Column],
        term: Term | None = None,
    ) -> Column | Numeric:
        """A function of the plain evaluator's in every cell. The tag says which function it is.

        It is given undefined arguments only if it is the code of a term.
        """
        attempt = self.attempt(compute)

        def checked(*arguments: Value | None) -> Value | None:
            return None if any(each is None for each in arguments) else attempt(*arguments)

        def make() -> Column | Numeric:
            gaps = not term and any(type(None) in each.compact.values.types for each in columns)
            tables = self.lowering.remembered((applied, tag, setting), dict[Hashable, Any])
            return applied(checked if gaps else attempt, columns, tables)

        setting = self.key_for(term) if term else self.key
        return self.lowering.remembered((tag, setting, *columns), make)

    def whole(self, term: Term, columns: Sequence[Column]) -> Column | Numeric:
        """Has the plain evaluator compute the term, given the values of its free variables."""
        compiled = with_holes(self.model.scene.library, term, None)
        return self._run((term, "whole"), compiled, columns, self.reading(term))

    def last_step(self, term: Term, operands: Sequence[Lowered]) -> Column | Numeric:
        """Has the plain evaluator compute the term, given the values of its children."""
        compiled = with_holes(self.model.scene.library, term, terms.children(term))
        # Every entry of a lexicon may read the same attribute.
        tag = (terms.Field, term.name, term.scenes) if isinstance(term, terms.Field) else term
        is_of_scene = isinstance(term, terms.BuiltInCall) and term.function.of_scene
        read = is_of_scene and self.reading(facts.entries_read(term.scene, term.function.name))  # type: ignore[union-attr]
        return self._run(tag, compiled, [*map(self.column, operands)], read or None)

    def _run(
        self,
        tag: Hashable,
        compiled: Compiled,
        columns: Sequence[Column],
        read: TrialReading | None,
    ) -> Column | Numeric:
        term, code, model, padding = compiled.term, compiled.code, self.model, compiled.padding
        if read is None:
            return self.each(tag, lambda *given: code([model, *given, *padding]), columns, term)

        def in_trial(trial: Value, *given: Value) -> Value:
            return code([self.in_trial(trial), *given, *padding])

        found = self.each(tag, in_trial, [self.trials_as_read(read), *columns], term)
        is_constant = isinstance(found, Column) and len(found.values.items) == 1
        return single(found.values.items[0]) if is_constant else found  # type: ignore[union-attr]

    def column(self, value: Lowered) -> Column:
        if isinstance(value, Column):
            return value
        if isinstance(value, Parts):
            names, columns = value.names, [*map(self.column, (Numeric(value.sound), *value.items))]

            def whole(sound: Value, *parts: Value) -> Value:
                return parts if names is None else Record(dict(zip(names, parts, strict=True)))

            return self.column(self.each((Parts, names), whole, columns))
        if (
            not isinstance(value, Numeric)
            or value.kind is PlainKind.EITHER
            or not value.node.rational
        ):
            raise Declined
        return self.lowering.remembered(value, lambda: _computed(self.lowering.runner, value))


def _field_of_each(records: Sequence[Any], name: str) -> tuple[Values, Array]:
    if (axes := axes_of(records)) is None or name not in axes:
        return encoded([each.fields.get(name) for each in records])
    values, codes = encoded(axes[name])
    along = [len(each) if own == name else 1 for own, each in axes.items()]
    return values, np.broadcast_to(codes.reshape(along), [*map(len, axes.values())]).ravel()


def _computed(runner: Bounded, number: Numeric) -> Column:
    if number.node.size > 32 * LARGEST_COLUMN:
        raise Declined
    parts = []
    for array in runner.exact.run(number.node)[:2]:
        used, inverse = np.unique(array, return_inverse=True)
        parts.append(
            Column(Values(used.tolist()), Codes(number.axes, inverse.reshape(array.shape)))
        )
    places, codes = jointly(parts)
    pairs = zip(
        *(part.values.only(at).items for part, at in zip(parts, places, strict=True)), strict=True
    )
    found = [as_member(fmpq(top, bottom)) if bottom else None for top, bottom in pairs]
    truths = [None if each is None else bool(each) for each in found]
    values, table = encoded(truths if number.kind is PlainKind.TRUTH else found)
    return Column(values, codes.mapped(table))
