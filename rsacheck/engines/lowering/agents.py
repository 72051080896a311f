"""Reads of an agent: its scores over the rows that are read, normalised."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from rsacheck.base.errors import InputError
from rsacheck.engines.evaluation.agents import Agent
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.axes import Axes, Axis, Codes, along, free_axis, union
from rsacheck.engines.graph.constants import ONE, UNDEFINED, truths
from rsacheck.engines.graph.nodes import Declined, Node
from rsacheck.engines.graph.sums import Normalised, normalised
from rsacheck.engines.lowering import displays, facts, paths, rows
from rsacheck.engines.lowering.choices import case_by_case
from rsacheck.engines.lowering.columns import Column, Lowered, Numeric, Spread, as_node
from rsacheck.engines.lowering.members import as_members, members
from rsacheck.engines.lowering.places import Place
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import OutcomeSlot


def table(
    place: Place,
    agent: Agent,
    outcomes: Axes,
    summed: Axes,
    givens: Sequence[Column],
    only: Column | None = None,
) -> Normalised:
    """An agent's probabilities by outcomes and givens, which must be members of their domains."""
    found = scores(place, agent, outcomes, givens, only)
    key = found, outcomes, summed
    return place.lowering.remembered(key, lambda: normalised(found, union(outcomes), union(summed)))


def scores(
    place: Place, agent: Agent, outcomes: Axes, givens: Sequence[Column], only: Column | None = None
) -> Node:
    function = place.model.scene.program.function(agent.row_name)
    own = function.variables[len(outcomes) :]
    guards = [
        i
        for i, each in enumerate(own)
        if each in facts.recursion_guards(function) and givens[i].axes
    ]

    def given(givens: Sequence[Column]) -> Node:
        listed = (
            displays.listing(place, *each)
            for each in zip(function.domains, agent.domains, outcomes, strict=False)
        )
        bindings = dict(
            zip(function.variables, (*([only] if only else listed), *givens), strict=True)
        )
        inside = place.inside(bindings, in_score=True)
        key = function, inside.key, outcomes, only, *givens
        return place.lowering.called(
            key, lambda: build.weight(as_node(inside.lower(function.term)))
        )

    def in_one_case(case: list[Column]) -> Lowered:
        fixed = dict(zip(guards, case, strict=True))
        return Numeric(given([fixed.get(i, each) for i, each in enumerate(givens)]))

    if guards:
        return as_node(case_by_case([givens[i] for i in guards], in_one_case, place))
    return given(givens)


def _outcome_axes(
    sizes: Sequence[int],
    wishes: Sequence[Column | None],
    taken: set[Axis],
    outer: frozenset[Axis],
    pattern: Sequence[OutcomeSlot],
) -> Axes:
    """An axis for each outcome: the reader's own if possible, so that all levels share a few."""
    axes: list[Axis] = []
    for size, wish, how in zip(sizes, wishes, pattern, strict=True):
        busy = {*taken, *axes, *(outer if how is OutcomeSlot.OPEN else ())}
        own = wish.own_axis if wish else None
        axes.append(own if own and own.size == size and own not in busy else free_axis(size, busy))
    return tuple(axes)


def read(term: terms.AgentRead, place: Place) -> Lowered:
    arguments = [place.column(place.lower(each)) for each in terms.children(term)]
    place = place.of(term.scene)
    try:
        agent = place.model.agents[term.name]
    except InputError:
        return Numeric(UNDEFINED)
    pattern, fixed = (
        term.pattern,
        [i for i, how in enumerate(term.pattern) if how is OutcomeSlot.FIXED],
    )
    if any(domain.name == "prefixes" for domain in agent.outcome_domains):
        raise Declined
    is_by_words = agent.is_word_speaker or agent.may_skip_its_row
    if is_by_words and fixed and (sound := paths.steps_total_one(place)):
        reader = _next_word if agent.is_word_speaker else _whole_utterance
        return Numeric(build.multiply(reader(place, agent, *arguments), sound))
    sources = agent.function.domains
    listed = [*(sources[i] for i in fixed), *sources[len(pattern) :]]
    checked = [members(place, *pair) for pair in zip(listed, arguments, strict=True)]
    wishes = dict(zip(fixed, checked, strict=False))
    inner, givens, index = rows.distinct(
        place, agent.function, [each.column for each in checked[len(fixed) :]]
    )
    taken = {*inner.reserved, *(axis for given in givens for axis in given.axes)}
    outcomes = _outcome_axes(
        [displays.size(place, *each) for each in zip(sources, agent.outcome_domains, strict=False)],
        [wishes[i].column if i in wishes else None for i in range(len(pattern))],
        taken.union(place.reserved),
        place.taken,
        pattern,
    )
    summed, opened = (
        tuple(a for a, how in zip(outcomes, pattern, strict=True) if how is kind)
        for kind in (OutcomeSlot.SUMMED, OutcomeSlot.OPEN)
    )
    index = tuple(sorted([*index, *((outcomes[i], wishes[i].places) for i in fixed)]))
    found = table(inner, agent, outcomes, summed, givens)
    probabilities, is_filled = found
    if opened and fixed:
        probabilities, is_filled = normalised(build.gather(probabilities, index), union(opened))
        index = ()
    if not place.in_score:
        probabilities = build.multiply(probabilities, _nonempty(is_filled))
    probabilities = build.multiply(build.gather(probabilities, index), *(e.sound for e in checked))
    if not opened:
        return Numeric(probabilities)
    columns = [
        displays.listing(place, sources[i], agent.domains[i], outcomes[i])
        for i, how in enumerate(pattern)
        if how is OutcomeSlot.OPEN
    ]
    joint = columns[0] if len(columns) == 1 else place.each(tuple, lambda *parts: parts, columns)
    return Spread(opened, place.column(joint), probabilities)


def _nonempty(is_filled: Node) -> Node:
    return build.weight(build.select(is_filled, ONE, UNDEFINED))


def _whole_utterance(place: Place, agent: Agent, text: Column, world: Column) -> Node:
    """A standard speaker's score is its probability, since the scores of a row total 1."""
    text, is_said = as_members(place, agent.domains[0], text)
    world, is_a_world, _ = members(place, "worlds", world)
    inside = place.inside(dict(zip(agent.function.variables, (text, world), strict=True)))
    return build.multiply(as_node(inside.lower(agent.function.term)), is_said, is_a_world)


def _next_word(place: Place, agent: Agent, *arguments: Column) -> Node:
    """A standard speaker's row is laid out over just the words that can follow its prefix."""
    checked = [
        members(place, *pair) for pair in zip(agent.function.domains, arguments, strict=True)
    ]
    word, *rest = (each.column for each in checked)
    inner, givens, index = rows.distinct(place, agent.function, rest)
    utterances, words = place.model.domain("utterances"), agent.domains[0]
    following = paths.NextWords.of(givens[0], utterances, words)
    taken = {*inner.reserved, *place.reserved, *(axis for given in givens for axis in given.axes)}
    axis = free_axis(following.table.shape[1], taken)
    only = Column(word.values, following.along(axis))
    probabilities, is_filled = table(inner, agent, (axis,), (), givens, only)
    if not place.in_score:
        probabilities = build.multiply(probabilities, _nonempty(is_filled))
    following = following._replace(rows=following.rows.gathered(index))
    places, follows = following.find(word.codes, words.size), ONE
    if word.codes == only.codes and not index:
        places = along(axis)
    elif (places.array < 0).any():
        follows = truths(places.axes, places.array >= 0)
        places = Codes(places.axes, np.maximum(places.array, 0))
    found = build.gather(probabilities, tuple(sorted([*index, (axis, places)])))
    return build.multiply(found, follows, *(each.sound for each in checked))
