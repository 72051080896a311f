"""`meaning`, `cost` and `prior`, as a scene's keys give them, for many texts and worlds at once.

Each takes a key for all that the scene's entries read, under which its table is kept.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from rsacheck.base.values.domains import Domain
from rsacheck.base.values.identity import cache_key
from rsacheck.base.values.kinds import STOP, TEXT, Text, Value
from rsacheck.base.values.texts import tokens
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Axis, Codes, arranged, free_axis, without
from rsacheck.engines.graph.constants import ONE, UNDEFINED, ZERO, constant, numbers_of, scalar
from rsacheck.engines.graph.nodes import Declined, Node
from rsacheck.engines.graph.sums import normalised, total
from rsacheck.engines.lowering import facts
from rsacheck.engines.lowering.columns import Column, Values, as_node, encoded, single
from rsacheck.engines.lowering.displays import displays
from rsacheck.engines.lowering.members import members
from rsacheck.engines.lowering.places import Place
from rsacheck.engines.lowering.texts import NO_WORD, Wording, wording
from rsacheck.language.model.scenes import Entry, Table
from rsacheck.language.syntax import tree

FEW_WORLDS = 40


def _units(
    texts: Values, place: Place, has_own: Callable[[Text], object], keys: Sequence[Value]
) -> Wording:
    """What each text takes its value from: an entry of its own, or else its words."""
    has_phrases = any(isinstance(key, str) and " " in key for key in keys) or "" in keys
    if texts.types == {str} and not has_phrases:
        return wording(texts, place)
    rows: list[Sequence[Text | None]] = [
        [None]
        if not isinstance(text, TEXT)
        else [text]
        if len(tokens(text)) == 1 or has_own(text)
        else tokens(text)
        for text in texts.items
    ]
    units, flat = encoded([unit for row in rows for unit in row])
    lengths = np.array([*map(len, rows)])
    numbers = np.full((len(rows), max(1, lengths.max())), NO_WORD)
    numbers[np.arange(numbers.shape[1]) < lengths[:, None]] = flat
    found: Any = units.items
    first, later = np.zeros(len(rows), np.intp), np.arange(len(rows))
    return Wording(found, [(later if i else first, row) for i, row in enumerate(numbers.T)])


def by_words(
    texts: Column,
    units: Wording,
    table: Callable[[Axis, bool], Node],
    combine: Callable[..., Node],
    taken: set[Axis],
) -> tuple[Node, Axis]:
    """A value for each of the texts, along an axis. `table` may add a last, neutral unit."""
    axis = texts.own_axis if texts.own_axis and texts.own_axis not in taken else None
    axis = axis or free_axis(len(texts.values.items), taken)
    count, levels = len(units.words), units.levels
    if len(levels) == 1 and np.array_equal(levels[0][1], np.arange(axis.size)):
        return table(axis, False), axis
    unit = free_axis(count + 1, {*taken, axis})
    values, before = table(unit, True), axis
    found: list[Node] = []
    for places, words in levels:
        own = axis if len(places) == axis.size else free_axis(len(places), {*taken, unit})
        found = [build.gather(each, ((before, Codes((own,), places)),)) for each in found]
        last = Codes((own,), np.where(words == NO_WORD, count, words))
        found, before = [combine(*found, build.gather(values, ((unit, last),)))], own
    return found[0], axis


def _compact_if_sparse(texts: Column) -> Column:
    """The column, compacted unless it uses enough of its texts to share a table of them all."""
    return (
        texts
        if texts.values.types == {str} and 8 * texts.codes.array.size >= len(texts.values.items)
        else texts.compact
    )


def meaning(place: Place, setting: Hashable, texts: Column, worlds: Column) -> Node:
    model, texts = place.model, _compact_if_sparse(texts)
    domain = model.domain("worlds")
    worlds, sound, _ = members(place, "worlds", worlds)
    world = worlds.own_axis if worlds.own_axis not in place.reserved else None
    world = world or free_axis(len(domain.members), {*place.reserved, *texts.axes})
    attribute_words = model.pooled.attribute_words()

    def has_own(text: Text) -> bool:
        return model.semantics.entry(text) is not None or text in attribute_words

    def by_values() -> tuple[Node, Axis]:
        units = _units(texts.values, place, has_own, [*model.scene.spec.lexicon, *attribute_words])

        def table(axis: Axis, padded: bool) -> Node:
            return _degrees(place, [*units.words, *[""] * padded], axis, world, padded)

        return by_words(texts, units, table, build.multiply, {*place.reserved, world})

    key = meaning, setting, texts.values.key, texts.own_axis, world
    degrees, axis = place.lowering.called(key, by_values)
    index = tuple(sorted([(axis, texts.codes), (world, worlds.codes)]))
    return build.multiply(build.gather(degrees, index), sound)


def _is_listed(place: Place, entry: Entry | None, worlds: Domain) -> bool:
    """Whether the plain evaluator, and not the graph, is to work out an entry's row."""
    found = place.model.scene.program.entry_terms(entry, "w")
    if entry is None or not all(map(place.is_fixed, found)):
        return entry is None
    return isinstance(entry.content, Table) or len(worlds.members) <= FEW_WORLDS


def _degrees(
    place: Place, units: Sequence[Text | None], axis: Axis, world: Axis, padded: bool
) -> Node:
    model, lanes = place.model, place.lowering.lanes
    worlds = model.domain("worlds")
    if lanes:
        ones = np.ones((world.size, lanes.axis.size), np.uint8)
        rows = [ones if unit == "" else lanes.truths.get(str(unit), 2 * ones) for unit in units]
        table = arranged((axis, world, lanes.axis), np.array(rows))
        return constant(numbers_of([0, 1, None] if table.array.max() > 1 else [0, 1]), table)
    row_of = place.attempt(model.semantics.degrees)  # type: ignore[arg-type]
    found: list[Any] = []
    for position, unit in enumerate(units):
        if unit is None or (padded and position == axis.size - 1):
            found.append(None if unit is None else dict.fromkeys(worlds.members, 1))
        elif _is_listed(place, entry := model.semantics.entry(unit), worlds):
            found.append(row_of(unit))
        else:
            assert entry is not None
            found.append(
                _row(place, entry, world) or _row_of_list(place, unit, world) or row_of(unit)
            )
    listed_rows = of_rows(
        [{} if isinstance(row, Node) else row for row in found], worlds, axis, world
    )
    if not any(isinstance(row, Node) for row in found):
        return listed_rows
    parts = (
        row if isinstance(row, Node) else build.part(listed_rows, axis, i)
        for i, row in enumerate(found)
    )
    return build.stack(axis, [*parts])


def _row_of_list(place: Place, unit: Text, world: Axis) -> Node | None:
    """The row of an entry that lists worlds, or None if it cannot differ between trials."""
    read = place.reading(facts.entries_read(place.model.scene.program, "meaning"))
    if read is None:
        return None

    def degree(trial: Value, each: Value) -> Value:
        return place.in_trial(trial).semantics.meaning(unit, each)

    worlds = place.listing(place.model.domain("worlds").members, world)
    return as_node(
        place.each((_row_of_list, cache_key(unit)), degree, [place.trials_as_read(read), worlds])
    )


def of_rows(
    rows: Sequence[Mapping[Value, Value] | None], worlds: Domain, axis: Axis, world: Axis
) -> Node:
    has_gaps = any(row is None or len(row) < len(worlds.members) for row in rows)
    degrees: list[Value | None] = [0] if has_gaps else []
    degrees += [None] if None in rows else []
    for row in filter(None, rows):
        degrees += row.values()
    values, codes = encoded(degrees)
    table = np.zeros((len(rows), len(worlds.members)), np.min_scalar_type(len(values.items)))
    listed = chain.from_iterable(filter(None, rows))
    places = np.fromiter(map(worlds.positions.__getitem__, listed), np.intp)
    table[np.repeat(np.arange(len(rows)), [len(row or ()) for row in rows]), places] = codes[
        len(codes) - len(places) :
    ]
    table[[row is None for row in rows]] = 1
    return constant(values.numbers, arranged((axis, world), table))


def _over_own_worlds(place: Place, row: Node, world: Axis) -> Node:
    """Sums a row over the worlds, leaving out any that only other trials have."""
    if (shown := displays(place, "worlds")) is None:
        return total(row, (world,))
    axis = free_axis(shown.size, {*place.reserved, world})
    return total(build.gather(row, ((world, shown.along(axis)),)), (axis,))


def _row(place: Place, entry: Entry, world: Axis) -> Node | None:
    """An entry's weight of each world. None if it is one list of worlds."""
    program, worlds = place.model.scene.program, place.model.domain("worlds")

    def lowered(written: tree.Syntax, argument: Column) -> Any:
        body = program.body(written, "w")
        return place.inside({body.variables[0]: argument}).lower(body.term)

    def checked(row: Node) -> Node:
        """An entry that fails in one world fails in all. A plain one was checked beforehand."""
        row = build.weight(row)
        if place.model.scene.is_plain(entry):
            return row
        return build.multiply(row, build.defined(_over_own_worlds(place, row, world)))

    def make() -> tuple[Node | None]:
        content = entry.content
        if isinstance(content, Table):
            parts = [ZERO] * world.size
            for key, written in zip(content.keys, content.values or (), strict=True):
                if (member := place.model.semantics.world_for(key)) is not None:
                    parts[worlds.positions[member]] = as_node(lowered(written, single(member)))
            return (checked(build.stack(world, parts)),)
        weights = lowered(content, place.listing(worlds.members, world))
        if isinstance(weights, Column) and tuple in weights.values.types:
            if not place.is_plain(program.body(content, "w").term):
                raise Declined
            return (None,)
        return (checked(as_node(weights)),)

    return place.lowering.called((entry, place.key, world), make)[0]


def prior(place: Place, setting: Hashable, worlds: Column) -> Node:
    model, entry = place.model, place.model.scene.spec.prior
    domain = model.domain("worlds")
    worlds, sound, _ = members(place, "worlds", worlds)
    world = worlds.own_axis if worlds.own_axis not in place.reserved else None
    world = world or free_axis(len(domain.members), place.reserved)

    def weights() -> Node:
        if entry is None:
            return scalar(model.numbers.divide(1, world.size))
        if _is_listed(place, entry, domain):
            row: Any = place.attempt(model.semantics.priors.get)(())  # type: ignore[arg-type]
            unit = free_axis(1, [world])
            return build.part(of_rows([row], domain, unit, world), unit, 0)
        return _row(place, entry, world) or scalar(None)

    def make() -> Node:
        row = weights()
        if displays(place, "worlds"):
            return build.divide(row, _over_own_worlds(place, row, world))
        if _is_listed(place, entry, domain):
            return row
        shares, is_filled = normalised(row, (world,))
        return build.multiply(shares, build.weight(build.select(is_filled, ONE, UNDEFINED)))

    shares = place.lowering.called((prior, setting, world), make)
    return build.multiply(build.gather(shares, ((world, worlds.codes),)), sound)


def cost(place: Place, setting: Hashable, texts: Column) -> Node:
    model, texts = place.model, _compact_if_sparse(texts)
    semantics, entry = model.semantics, model.scene.spec.cost
    plain = place.attempt(semantics.cost)
    rule = entry.content if entry and isinstance(entry.content, tree.Syntax) else None

    def of_unit(unit: Text | None) -> Node | Value | None:
        written = (
            None
            if unit is None
            else semantics.listed_cost(unit) or (rule if unit != STOP else None)
        )
        if written is None or isinstance(written, tree.Constant):
            return None if unit is None else plain(unit)
        body = model.scene.program.body(written, "word")
        if place.is_fixed(body.term):
            return plain(unit)
        return as_node(place.inside({body.variables[0]: single(unit)}).lower(body.term))

    def by_values() -> tuple[Node, Axis]:
        units = _units(texts.values, place, semantics.listed_cost, [*model.scene.listed_costs])

        def table(axis: Axis, padded: bool) -> Node:
            found: list[Any] = [*map(of_unit, units.words), *[0] * padded]
            if any(isinstance(each, Node) for each in found):
                return build.stack(axis, [e if isinstance(e, Node) else scalar(e) for e in found])
            values, codes = encoded(found)
            return constant(values.numbers, Codes((axis,), codes))

        return by_words(texts, units, table, build.add, {*place.reserved})

    costs, axis = place.lowering.called(
        (cost, setting, texts.values.key, texts.own_axis), by_values
    )
    return build.gather(costs, ((axis, texts.codes),))


def grand_total(place: Place, weights: Node) -> Node:
    """Sums the weights over all unreserved axes. The sum is defined just where all are."""
    return total(weights, without(weights.axes, (*place.reserved,)))


def checked_beforehand(place: Place) -> list[Node]:
    """The totals of the plain prior and the plain lexicon entries, which a model checks first."""
    entries, has_prior = place.model.scene.plain_entries, place.model.scene.plain_prior
    if not entries and not has_prior:
        return []
    worlds = place.listing(place.model.domain("worlds").members)
    parts = [prior(place, place.key, worlds)] if has_prior else []
    if entries:
        texts = place.listing(entries, free_axis(len(entries), {*worlds.axes, *place.taken}))
        parts.append(meaning(place, place.key, texts, worlds))
    return [grand_total(place, part) for part in parts]


def own_weights(place: Place, name: str, lists: Sequence[Sequence[Value]]) -> Node:
    """A scene's own `meaning` or `prior`, for every combination of these arguments."""
    function = place.model.scene.program.function(name)
    columns = map(place.listing, lists, place.axes_for(lists, place.reserved))
    bindings = dict(zip(function.variables, columns, strict=True))
    return as_node(place.inside(bindings).lower(function.term))
