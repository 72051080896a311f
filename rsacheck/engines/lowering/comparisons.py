"""Comparisons in many cells at once."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any, assert_never

import numpy as np

from rsacheck.base.values.cells import KeyedRows, Respelt, TableCell
from rsacheck.base.values.identity import unmarked
from rsacheck.base.values.kinds import (
    RATIONAL,
    Numeral,
    Quoted,
    Record,
    Spelled,
    Value,
    Word,
    atoms_in,
)
from rsacheck.engines.evaluation.operators import link_test
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Array
from rsacheck.engines.graph.constants import ONE, UNDEFINED, numbers_of, scalar
from rsacheck.engines.graph.nodes import Declined, Node, Op, node
from rsacheck.engines.graph.sums import total
from rsacheck.engines.lowering.choices import as_items
from rsacheck.engines.lowering.columns import (
    Column,
    Items,
    Keyed,
    Lowered,
    Parts,
    Spread,
    as_node,
    as_numeric,
    combinations,
    definedness,
    encoded,
    tabulated,
)
from rsacheck.engines.lowering.containers import as_parts
from rsacheck.engines.lowering.places import Place
from rsacheck.engines.lowering.summaries import beside, every, matched, some
from rsacheck.language.functions import logic
from rsacheck.language.resolution import terms

FEW_PAIRS = 1_000
_LARGEST_TABLE = 1 << 26


def compared(link: terms.Link, left: Lowered, right: Lowered, place: Place) -> Node:
    def one_by_one() -> Node:
        columns = [place.column(left), place.column(right)]
        return as_node(place.each(link, partial(link_test(link), place.model.engine), columns))

    columns = [each for each in (left, right) if isinstance(each, Column)]
    pairs = combinations(columns) if len(columns) == 2 else None
    if pairs is not None and pairs <= FEW_PAIRS:
        return one_by_one()
    try:
        return _at_once(link, left, right, place)
    except Declined:
        return one_by_one()


def _at_once(link: terms.Link, left: Lowered, right: Lowered, place: Place) -> Node:
    hidden = {name.text for _, name in link.hiding}
    if hidden and any(_may_hold(each, hidden) for each in (left, right)):
        raise Declined
    match link.operator:
        case ">" | "<=":
            holds = _exceeds(as_node(left), as_node(right))
        case "<" | ">=":
            holds = _exceeds(as_node(right), as_node(left))
        case "==" | "!=":
            holds = _equal(left, right, place)
        case "in" | "not in":
            holds = _membership(left, right, place) or _search(left, right, place)
        case "~=":
            gap = build.step(Op.ABS, build.subtract(as_node(left), scalar(link.printed[0])))
            return build.zero(_exceeds(gap, scalar(link.printed[1])))
        case _:
            assert_never(link.operator)
    return build.zero(holds) if link.operator in ("<=", ">=", "!=", "not in") else holds


def _search(item: Lowered, listed: Lowered, place: Place) -> Node:
    if isinstance(item, Column) and Quoted in item.values.types:
        raise Declined  # it is checked even against an empty list
    items = as_items(listed, place)
    inside = replace(place, taken=place.taken.union(items.along))
    return build.multiply(some(items, _equal(item, items.element, inside)), definedness(item))


def _membership(item: Lowered, listed: Lowered, place: Place) -> Node | None:
    """A table of which list has which item, in one pass over the lists."""
    if not isinstance(item, Column) or not isinstance(listed, Column):
        return None
    item, listed = item.compact, listed.compact
    wanted = item.values.items
    lists: Sequence[Any] = listed.values.items
    if listed.values.types != {tuple} or len(wanted) * len(lists) > _LARGEST_TABLE:
        return None

    def make() -> Array | None:
        values, codes = encoded([*wanted, *itertools.chain.from_iterable(lists)])
        items: Sequence[Any] = values.items
        if not all(_has_plain_key(each, place.model.engine.words) for each in items):
            return None
        numbered: dict[Hashable, int] = {}
        keys = np.array([numbered.setdefault(unmarked(e), len(numbered)) for e in items])[codes]
        asked, row_of = np.unique(keys[: len(wanted)], return_inverse=True)
        owners, members = np.repeat(np.arange(len(lists)), [*map(len, lists)]), keys[len(wanted) :]
        is_asked = np.isin(members, asked)
        table = np.zeros((len(asked), len(lists)), np.uint8)
        table[asked.searchsorted(members[is_asked]), owners[is_asked]] = 1
        return table[row_of]

    table = place.lowering.remembered((_membership, item.values.key, listed.values.key), make)
    return None if table is None else tabulated(numbers_of([0, 1]), table, [item, listed])


def _may_hold(value: Lowered, names: set[str]) -> bool:
    if isinstance(value, Items):
        return _may_hold(value.element, names)
    if isinstance(value, Parts):
        return any(_may_hold(each, names) for each in value.items)
    values = value.compact.values.items if isinstance(value, Column) else ()
    parts = (part for each in values for part in (each if isinstance(each, tuple) else (each,)))
    return any(isinstance(part, str) and str(part) in names for part in parts)


def _gap(left: Node, right: Node) -> Node:
    if not left.finite and not right.finite:  # two infinities cannot be compared
        both = build.multiply(
            *(
                build.zero(build.step(Op.RECIPROCAL, build.add(build.step(Op.ABS, each), ONE)))
                for each in (left, right)
            )
        )
        return build.select(both, UNDEFINED, build.subtract(left, right))
    return build.subtract(left, right)


def _exceeds(left: Node, right: Node) -> Node:
    return build.positive(_gap(left, right))


def _equal(left: Lowered, right: Lowered, place: Place) -> Node:
    if isinstance(left, Column) and isinstance(right, Column):
        if combinations([left, right]) > FEW_PAIRS and (match := _match(left, right, place)):
            return match
        return as_node(place.each(_equal, partial(logic.equal, place.model.engine), [left, right]))
    if isinstance(left, Spread) and isinstance(right, Spread):
        axes, p, q = matched(place, left, right)
        return build.zero(total(build.zero(build.zero(build.subtract(p, q))), axes))
    if Parts in (type(left), type(right)) or Keyed in (type(left), type(right)):
        first, second = as_parts(left), as_parts(right)
        if not (first and second) or (first.names, len(first.items)) != (
            second.names,
            len(second.items),
        ):
            raise Declined
        ties = (_equal(*pair, place) for pair in zip(first.items, second.items, strict=True))
        return build.multiply(reduce(build.times, ties), definedness(first), definedness(second))
    if isinstance(left, Items) and isinstance(right, Items):
        one = as_items(left, place)
        other = beside(one, as_items(right, place))
        whole = one._replace(mask=ONE)
        if one.are_distinct and one.element == other.element:
            return every(whole, build.zero(build.subtract(one.mask, other.mask)))
        if one.mask is not other.mask or isinstance(one.element, Items | Spread):
            raise Declined
        return every(one, _equal(one.element, other.element, place))
    if not place.model.engine.words.isdisjoint(("true", "false")):
        raise Declined
    return build.zero(_gap(as_numeric(left).node, as_numeric(right).node))


def _match(left: Column, right: Column, place: Place) -> Node | None:
    """Tests equality by numbering the values. None if a comparison needs more, or may fail."""
    left, right = left.compact, right.compact
    engine = place.model.engine

    def make() -> Node | None:
        items: list[Any] = [*left.values.items, *right.values.items]
        atoms = atoms_in(items, with_fields=False)
        if not all(_has_plain_key(each, engine.words) for each in atoms):
            return None
        forms = [*map(_form, items)]
        shared, count = set(left.axes) & set(right.axes), len(left.values.items)
        numbered = {form: place for place, form in enumerate(dict.fromkeys(forms))}
        shapes = np.array([*map(numbered.__getitem__, forms)])
        extremes = []
        for column, own in ((left, shapes[:count]), (right, shapes[count:])):
            others = tuple(i for i, axis in enumerate(column.axes) if axis not in shared)
            cells = np.asarray(own[column.codes.array])
            extremes += [cells.min(others), cells.max(others)]
        if not all(np.array_equal(each, extremes[0]) for each in extremes):
            return None
        items = items if {str, int, Numeral} >= set(map(type, atoms)) else [*map(unmarked, items)]
        places: dict[Hashable, int] = {}
        keys = np.array([places.setdefault(each, len(places)) for each in items])
        return node(
            Op.MATCH, detail=(left.codes.mapped(keys[:count]), right.codes.mapped(keys[count:]))
        )

    return place.lowering.remembered((_match, left, right), make)


def _has_plain_key(atom: Value | None, words: frozenset[str]) -> bool:
    """Whether nothing but its key bears on what it equals."""
    if isinstance(atom, str):
        return type(atom) in (str, Spelled, TableCell) and not logic.may_mean_truth(atom)
    if isinstance(atom, bool | Word):
        return words.isdisjoint(("true", "false")) and not getattr(atom, "rivalled", False)
    return isinstance(atom, RATIONAL) and type(atom) is not Respelt


def _form(value: Value) -> Hashable:
    """A key for a value's structure. Values of one form can be compared with no error."""
    if not isinstance(value, tuple | Record):
        return None
    items = value if isinstance(value, tuple) else value.fields.values()
    names = None if isinstance(value, tuple) else tuple(value.fields)
    is_flat = {tuple, KeyedRows, Record}.isdisjoint(map(type, items))
    return names, None if is_flat else tuple(map(_form, items))
