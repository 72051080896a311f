"""The standard word-by-word agents in arrays, along the automaton of the utterances."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from rsacheck.base.values.automata import END, State, after_their_targets
from rsacheck.base.values.domains import Domain, Unlisted
from rsacheck.base.values.kinds import STOP, Value
from rsacheck.base.values.texts import tokens
from rsacheck.engines.evaluation.paths import ByWords, takes_paths
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Array, Axis, Codes, along, arranged, free_axis, union
from rsacheck.engines.graph.constants import ONE, ZERO, truths
from rsacheck.engines.graph.nodes import Declined, Node, Op, Sign, node
from rsacheck.engines.graph.sums import total
from rsacheck.engines.lowering import weights
from rsacheck.engines.lowering.choices import chosen
from rsacheck.engines.lowering.columns import (
    Column,
    Lowered,
    Numeric,
    Values,
    as_node,
    combinations,
    encoded,
    fresh_axes,
    jointly,
)
from rsacheck.engines.lowering.displays import displays
from rsacheck.engines.lowering.members import Beginnings, members
from rsacheck.engines.lowering.places import Place
from rsacheck.engines.lowering.texts import Places, plain_text, wording
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.word_by_word import (
    SummedMeaning,
    cost_of_a_word,
    has_meaning_by_words,
    speaker_steps,
)

_MOST_GROUPS = 100_000  # of moves; each is a step of the graph
_FEWEST_WALKED = 200


def unlisted_utterances(place: Place) -> Unlisted | None:
    """The scene's utterances, if they are a minimal automaton of plain words in every trial."""
    model = place.model
    if not takes_paths(model) or model.scene.varies("utterances") or place.lowering.lanes:
        return None
    found = model.domain("utterances")
    return found if isinstance(found, Unlisted) and found.is_plain_text else None


def _texts(column: Column) -> Sequence[str]:
    """The values of a compact column, which must all be plain text."""
    items: Any = column.values.items
    return items if column.values.types == {str} else [*map(plain_text, items)]


def appended(place: Place, texts: Column, words: Column) -> Column | None:
    """`append` of plain texts, with one list of results for the same arguments."""
    texts, words = texts.compact, words.compact
    if texts.values.types | words.values.types != {str} or "" in words.values.items:
        return None

    def make() -> Column:
        (firsts, seconds), codes = jointly([texts, words])
        pairs = zip(texts.values.only(firsts).items, words.values.only(seconds).items, strict=True)
        return Column(Values([f"{text} {word}" if text else word for text, word in pairs]), codes)

    return place.lowering.remembered((appended, texts, words), make)


def steps_total_one(place: Place) -> Node | None:
    """1 if every word has a finite cost, and NaN if some has none. None if that is not known."""
    if unlisted_utterances(place) is None:
        return None

    def make() -> Node | None:
        body, inside = cost_of_a_word(place.model.scene.program), place.inside({})
        words = inside.listing(place.model.domain("words").members)
        costs = as_node(inside.inside({body.variables[0]: words}).lower(body.term))
        return build.defined(total(costs, words.axes)) if costs.finite else None

    return place.lowering.remembered((steps_total_one, place.key), make)


def summed(found: SummedMeaning, place: Place) -> Node | None:
    """A prefix's own meaning times that of every way to finish, plus that of whole phrases."""
    home = place.of(found.call.scene)  # type: ignore[union-attr]
    utterances = unlisted_utterances(home)
    if utterances is None or not has_meaning_by_words(home.model.scene.program):
        return None
    prefixes, worlds = place.column(place.lower(found.prefix)), place.lower(found.world)
    if isinstance(prefixes.values, Places):
        return None
    prefixes = prefixes.compact
    texts, taken = _texts(prefixes), {*place.reserved, *worlds.axes}
    by_words = place.lowering.remembered((ByWords, home.model), lambda: ByWords.of(home.model))

    def meanings(listed: Sequence[Value], axis: Axis) -> Node:
        bindings = {**place.bindings, found.text: place.listing(listed, axis)}
        inside = replace(place, bindings=bindings, taken=place.taken | {axis})
        return as_node(inside.lower(found.call))

    def degrees(words: Sequence[Any], axis: Axis, is_padded: bool = False) -> Node:
        """STOP and the padding have degree 1. A word that needs no meaning has any."""
        known = place.lowering.remembered(
            (by_words.start, utterances), lambda: by_words.words(utterances)
        )
        places = {word: at for at, word in enumerate(known)}
        own, listed = (
            free_axis(len(known), {*place.taken, *taken, axis}),
            [*words, *[STOP] * is_padded],
        )
        codes = Codes((axis,), np.array([places.get(word, 0) for word in listed]))
        is_stop = truths((axis,), np.array([word == STOP for word in listed]))
        return build.select(is_stop, ONE, build.gather(meanings(known, own), ((own, codes),)))

    parts = []
    if (start := by_words.start) and by_words.words(utterances):
        states = _states(prefixes.values, texts, start, home)
        has_gap = None in states  # without one, the graph may know that every cell is above 0
        key = summed, found.call, home.key, worlds, frozenset(taken), has_gap

        def make() -> tuple[Node, Axis, dict[State, int]]:
            is_fixed = home.is_fixed(found.call) and isinstance(worlds, Column)
            known = is_fixed and _plain_rests(start, home, place.column(worlds), taken, has_gap)
            return known or _rests(start, degrees, taken, has_gap)

        rests, axis, places = place.lowering.remembered(key, make)
        at = np.array([places[each] if each else len(places) for each in states])
        plain = (
            prefixes if texts is prefixes.values.items else Column(Values(texts), prefixes.codes)
        )
        units = wording(plain.values, place)
        own, text = weights.by_words(
            plain, units, partial(degrees, units.words), build.multiply, taken
        )
        rest = build.gather(rests, ((axis, Codes((text,), at)),))
        parts.append(build.gather(build.multiply(own, rest), ((text, prefixes.codes),)))
    elif by_words.start:
        return None
    if by_words.phrases:
        axis = free_axis(len(by_words.phrases), {*place.taken, *taken, *prefixes.axes})
        begins = np.array(
            [[p[: len(w)] == w for p in by_words.phrases] for w in map(tokens, texts)]
        )
        cells = arranged((*prefixes.axes, axis), begins[prefixes.codes.array])
        phrases = meanings([*by_words.phrases.values()], axis)
        parts.append(total(build.times(truths(cells.axes, cells.array), phrases), (axis,)))
    return build.add(*parts)


def _states(values: Values, texts: Sequence[str], start: State, place: Place) -> list[State | None]:
    return place.lowering.remembered((_states, values, start), lambda: _walked(texts, start, place))


def _walked(texts: Sequence[str], start: State, place: Place) -> list[State | None]:
    """Each is one move from the state of its beginning, which many texts share."""
    beginnings: dict[str, State | None] = {"": start}
    found = []
    for text in texts:
        before, _, word = text.rpartition(" ")
        if before not in beginnings:
            walk = start.follow(before.split())
            beginnings[before] = walk and walk[0]
        state = beginnings[before]
        found.append(state and (state.moves.get(word) if word else state))
    unknown = (text for text, state in zip(texts, found, strict=True) if state is None)
    if not place.model.engine.is_named(" ".join(unknown)):
        raise Declined
    return found


def _plain_rests(
    start: State, place: Place, worlds: Column, taken: set[Axis], has_gap: bool
) -> tuple[Node, Axis, dict[State, int]] | None:
    """`_rests` by the plain evaluator, whose digits do not wear away along a long utterance."""
    domain = place.model.domain("worlds")
    paths = place.model.paths if domain.size <= weights.FEW_WORLDS else None
    if paths is None or displays(place, "worlds"):
        return None
    states = [*after_their_targets(start)]
    axis, world = fresh_axes((len(states) + has_gap, domain.size), taken)
    table = weights.of_rows([*map(paths.rest, states), *[{}] * has_gap], domain, axis, world)
    worlds, sound, _ = members(place, "worlds", worlds)
    rests = build.multiply(build.gather(table, ((world, worlds.codes),)), sound)
    return rests, axis, {state: place for place, state in enumerate(states)}


def _rests(
    start: State, degrees: Callable[[Sequence[Any], Axis], Node], taken: set[Axis], has_gap: bool
) -> tuple[Node, Axis, dict[State, int]]:
    """The summed meaning of every way to finish from each state, and last a 0 for any gap."""
    states = [*after_their_targets(start)]
    if sum(len(state.groups) for state in states) > _MOST_GROUPS:
        raise Declined
    groups = {g: n for n, g in enumerate(dict.fromkeys(g for s in states for g, _ in s.groups))}
    word = free_axis(sum(map(len, groups)), taken)
    group, every = (
        free_axis(len(groups), {*taken, word}),
        degrees([w for g in groups for w in g], word),
    )
    owners = Codes((word,), np.repeat(np.arange(len(groups)), [*map(len, groups)]))
    is_in = node(Op.MATCH, detail=(owners, along(group)))
    sums = total(build.multiply(is_in, every), (word,))
    if every.sign is Sign.POSITIVE and every.finite:  # no group is empty
        sums = node(Op.WEIGHT, sums, detail=Sign.POSITIVE)
    rests = {END: ONE}
    for state in states[1:]:
        move = free_axis(len(state.groups), {*taken, group})
        which = Codes((move,), np.array([groups[words] for words, _ in state.groups]))
        after = build.stack(move, [rests[target] for _, target in state.groups])
        rests[state] = total(build.multiply(build.gather(sums, ((group, which),)), after), (move,))
    axis = free_axis(len(rests) + has_gap, taken)
    found = build.stack(axis, [*rests.values(), *[ZERO] * has_gap])
    return found, axis, {s: n for n, s in enumerate(rests)}


class NextWords(NamedTuple):
    """The words that can follow each of some prefixes, as places in `words`."""

    rows: Codes  # of the table, for each prefix
    table: Array  # a short row is filled up with a word that cannot follow

    @staticmethod
    def of(prefixes: Column, utterances: Domain, words: Domain) -> NextWords:
        prefixes = prefixes.compact
        walks = [None if each is None else utterances.after(each) for each in prefixes.values.items]
        states = [each[0] if each else utterances.start for each in walks]
        numbers = {state: n for n, state in enumerate(dict.fromkeys(states))}
        rows = [[*map(words.positions.__getitem__, state.moves)] for state in numbers]
        width = max(map(len, rows))
        for row in rows:
            row += [min({*range(len(row) + 1)} - {*row})] * (width - len(row))
        return NextWords(
            prefixes.codes.mapped(np.array([*map(numbers.get, states)])), np.array(rows)
        )

    def along(self, axis: Axis) -> Codes:
        if len(self.table) == 1:
            return Codes((axis,), self.table[0])
        return arranged((*self.rows.axes, axis), self.table[self.rows.array])

    def find(self, words: Codes, count: int) -> Codes:
        """Where each prefix lists these words, or -1."""
        places = np.full((len(self.table), count), -1)
        places[np.arange(len(places))[:, None], self.table] = np.arange(self.table.shape[1])
        if len(places) == 1:
            return words.mapped(places[0])
        axes = union(self.rows.axes, words.axes)
        return Codes(axes, np.asarray(places[self.rows.over(axes), words.over(axes)]))


class _Level(NamedTuple):
    """The n-th steps with rivals, of some texts."""

    parents: Array  # places in the level before
    prefixes: tuple[Values, Array]
    words: tuple[Values, Array]


def product_of_steps(term: terms.BuiltInCall, place: Place) -> Node | None:
    """Of a standard speaker, for many texts: a level at a time, and each shared beginning once."""
    found = speaker_steps(term)
    if found is None:
        return None
    home, texts = place.of(found.read.scene), place.lower(found.text)
    utterances = unlisted_utterances(home)
    if not (utterances and isinstance(texts, Column)) or combinations([texts]) < _FEWEST_WALKED:
        return None
    texts, worlds = texts.compact, place.lower(found.read.givens[1])
    sound = steps_total_one(home)
    if sound is None or not set(worlds.axes).isdisjoint(texts.axes):
        return None
    levels, lasts = place.lowering.remembered(
        (_choices, texts.values, utterances, found.stops),
        lambda: _choices(_texts(texts), utterances, found.stops),
    )
    taken, products, before = {*place.reserved, *worlds.axes}, list[Lowered](), None
    for level, (parents, *pair) in enumerate(levels):
        axis = free_axis(len(parents), taken)
        columns = (Column(values, Codes((axis,), codes)) for values, codes in pair)
        bindings = {**place.bindings, **dict(zip(found.variables, columns, strict=True))}
        inside = replace(place, bindings=bindings, taken=frozenset({*taken, axis}))
        product = as_node(inside.lower(found.read))
        if before:
            earlier = build.gather(before[0], ((before[1], Codes((axis,), parents)),))
            product = build.times(earlier, product)
        before = product, axis
        places = np.where(lasts[0] == level, lasts[1], 0)
        products.append(Numeric(build.gather(product, ((axis, texts.codes.mapped(places)),))))
    used, which = np.unique(lasts[0], return_inverse=True)
    branches = [products[level] if level >= 0 else Numeric(ONE) for level in used.tolist()]
    return build.multiply(as_node(chosen(texts.codes.mapped(which), branches, place)), sound)


def _choices(texts: Sequence[str], utterances: Domain, stops: bool) -> tuple[list[_Level], Array]:
    """The levels; and of each text's last step, the level in one row and the place in another.

    A later step with no rival is left out: the speaker who got so far takes it for certain.
    """
    levels: list[list[tuple[int, str, str]]] = []
    known: dict[str, tuple[State, int, int]] = {"": (utterances.start, -1, 0)}

    def walk(text: str) -> tuple[State, int, int]:
        before, _, word = text.rpartition(" ")
        if before not in known:
            words = before.split(" ")
            for beginning in itertools.accumulate(words, lambda one, other: f"{one} {other}"):
                known[beginning] = known.get(beginning) or walk(beginning)
        return step(known[before], before, word)

    def step(here: tuple[State, int, int], before: str, word: str) -> tuple[State, int, int]:
        state, level, place = here
        if (after := state.moves.get(word)) is None:
            raise Declined
        if before and len(state.moves) == 1:
            return after, level, place
        if level + 1 == len(levels):
            levels.append([])
        levels[level + 1].append((place, before, word))
        return after, level + 1, len(levels[level + 1]) - 1

    ends = [known.get(text) or walk(text) for text in texts]
    ends = [*map(step, ends, texts, itertools.repeat(STOP))] if stops else ends
    found = []
    for parents, prefixes, words in (zip(*each, strict=True) for each in levels):
        values, codes = encoded(prefixes)
        found.append(
            _Level(np.array(parents), (Beginnings(values.items, utterances), codes), encoded(words))
        )
    return found, np.array([[*map(itemgetter(row), ends)] for row in (1, 2)])
