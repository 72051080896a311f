"""Lowers a term of any kind, so that it is computed in many cells at once."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from functools import partial, reduce
from operator import itemgetter
from typing import Any, assert_never

import numpy as np

from rsacheck.arithmetic.primitives.floor import FLOOR
from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import RATIONAL, Value
from rsacheck.engines.evaluation.calls import whole_levels
from rsacheck.engines.evaluation.compiler import lists_members
from rsacheck.engines.evaluation.lookups import case_chooser
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.arithmetic import computed
from rsacheck.engines.graph.axes import Codes, size_of, union
from rsacheck.engines.graph.constants import ONE
from rsacheck.engines.graph.nodes import Declined, Node, Op
from rsacheck.engines.lowering import (
    agents,
    displays,
    facts,
    lists,
    paths,
    records,
    rows,
    settings,
    summaries,
    texts,
    weights,
)
from rsacheck.engines.lowering.choices import (
    as_truth,
    case_by_case,
    chosen,
    common_kind,
    part_by_part,
    provided,
    written_out,
)
from rsacheck.engines.lowering.columns import (
    Column,
    Items,
    Keyed,
    Lowered,
    Numeric,
    Parts,
    PlainKind,
    Spread,
    as_node,
    as_numeric,
    combinations,
    definedness,
    gathered,
    single,
)
from rsacheck.engines.lowering.comparisons import compared
from rsacheck.engines.lowering.containers import as_parts
from rsacheck.engines.lowering.places import Place
from rsacheck.language.functions import logic
from rsacheck.language.functions.declaration import BuiltIn
from rsacheck.language.functions.distributions import WEIGHTED
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.terms import Term
from rsacheck.language.resolution.word_by_word import summed_meaning

# The plain evaluator is quicker than the graph for this many cells, and bearable for that many.
FEW_CELLS = 40
_MOST_CELLS = 300_000


def lower(term: Term, place: Place) -> Lowered:
    if isinstance(term, terms.Local):
        return place.bindings[term.variable]
    if isinstance(term, terms.Literal):
        return single(term.value)
    bound = [place.bindings[each] for each in facts.free_variables(term)]
    columns = [each for each in bound if isinstance(each, Column)]
    is_plain = len(columns) == len(bound) and place.is_plain(term)
    in_trials = [place.trials.column] if is_plain and place.trials and place.reading(term) else []
    cells = combinations(columns + in_trials) * place.loops(term) if is_plain else None
    if cells is not None and cells <= FEW_CELLS:
        return place.whole(term, columns)
    try:
        return _by_parts(term, place)
    except (Declined, InputError) as error:
        if cells is None or cells > _MOST_CELLS:
            declined = Declined()
            declined.term = getattr(error, "term", None) or (
                None if term.node.span().built_in else term
            )
            raise declined from None
    return place.whole(term, columns)


def _by_parts(term: Term, place: Place) -> Lowered:
    match term:
        case terms.Literal() | terms.Local():
            return place.lower(term)
        case terms.Parameter():
            if place.trials and term.name == place.trials.name:
                return place.trials.column
            return dict(place.inputs).get(term.name) or place.whole(term, ())
        case terms.Pi() | terms.DomainRead() | terms.Data() | terms.Invalid():
            return place.whole(term, ())
        case (
            terms.Agreed()
            | terms.AgentName()
            | terms.FitSummary()
            | terms.Limit()
            | terms.Integral()
        ):
            raise Declined
        case terms.Levelled():
            return _levelled(term, place)
        case terms.Field():
            owners = place.lower(term.owner)
            if isinstance(owners, Parts | Keyed):
                return records.part(owners, single(term.name), place)
            return records.fields(owners, single(term.name), place) or place.last_step(
                term, [owners]
            )
        case terms.LanguageModelRead():
            if place.lowering.measure and dependencies.reads_neural_model(term):
                return place.lowering.measure(term, place)
            return place.last_step(term, _children(term, place))
        case terms.Index():
            items, position = _children(term, place)
            if isinstance(items, Keyed) or (isinstance(items, Parts) and items.names):
                return records.part(items, place.column(position), place)
            if isinstance(items, Items | Parts) or lists.are_many_alike(items, position):
                return lists.item(term, items, place.column(position), place)
            return records.fields(items, position, place) or place.last_step(
                term, (items, position)
            )
        case terms.ListOf():
            parts = _children(term, place)
            if place.is_plain(term) or all(isinstance(part, Column) for part in parts):
                with suppress(Declined):
                    return place.last_step(term, parts)
            return Parts(tuple(parts)) if parts else single(())
        case terms.Comprehension():
            return lists.comprehension(term, place)
        case terms.DefinitionCall():
            return _call(term, place)
        case terms.AgentRead():
            return agents.read(term, place)
        case terms.BuiltInCall():
            return _built_in(term, place)
        case terms.At():
            return settings.at(term, place)
        case terms.If():
            return _if(term, place)
        case terms.Cases():
            return _cases(term, place)
        case terms.Not():
            return Numeric(build.zero(as_truth(place.lower(term.operand))), PlainKind.TRUTH)
        case terms.Logic():
            return _connective(term, place)
        case terms.Comparison():
            return _comparison(term, place)
        case terms.Sum():
            return _sum(term, place)
        case terms.Product():
            return _product(term, place)
        case terms.Power():
            parts = _children(term, place)
            return (
                place.last_step(term, parts)
                if _are_few(parts)
                else Numeric(build.power(*map(as_node, parts)))
            )
    assert_never(term)


def _children(term: Term, place: Place) -> list[Lowered]:
    return [place.lower(child) for child in terms.children(term)]


def _are_few(parts: Sequence[Lowered]) -> bool:
    columns = [part for part in parts if isinstance(part, Column)]
    cells = size_of(union(*(each.axes for each in columns)))
    # Many cells that repeat few combinations are worth the plain evaluator's time, too.
    most = max(FEW_CELLS, min(50 * FEW_CELLS, cells // 1000))
    return len(columns) == len(parts) and combinations(columns) <= most


def _sum(term: terms.Sum, place: Place) -> Lowered:
    parts = _children(term, place)
    if any(isinstance(each, Items | Parts) for each in parts):
        if "-" in term.signs or term.signs[0]:
            raise Declined
        return reduce(partial(lists.joined, place=place), parts)
    joins_lists = isinstance(parts[0], Column) and tuple in parts[0].values.types
    if joins_lists or _are_few(parts):
        return place.last_step(term, parts)
    if term.signs == ("", "-"):
        return Numeric(build.subtract(*map(as_node, parts)))
    signed = zip(term.signs, map(as_node, parts), strict=True)
    return Numeric(build.add(*(build.negate(x) if sign == "-" else x for sign, x in signed)))


def _product(term: terms.Product, place: Place) -> Lowered:
    parts = [place.lower(term.operands[0])]
    stopped = not parts[0].axes and as_node(parts[0]).equals(0)
    for operator, operand in zip(term.operators, term.operands[1:], strict=True):
        parts.append(single(None) if stopped and operator == "*" else place.lower(operand))
        stopped = stopped and operator == "*"
    if _are_few(parts) or ("%" in term.operators and not any(map(_varies, parts))):
        return place.last_step(term, parts)
    result, *others = map(as_node, parts)
    for operator, other in zip(term.operators, others, strict=True):
        result = _SCALINGS[operator](result, other)
    return Numeric(result)


def _remainder(top: Node, bottom: Node) -> Node:
    return build.subtract(top, build.multiply(bottom, build.call(FLOOR, build.divide(top, bottom))))


_SCALINGS: dict[str, Callable[[Node, Node], Node]] = {
    "*": build.times,
    "/": build.divide,
    "%": _remainder,
}


def _varies(value: Lowered) -> bool:
    return isinstance(value, Numeric) and value.node.varies


def _connective(term: terms.Logic, place: Place) -> Lowered:
    stop_at = term.operator == "or"
    first, *others = term.operands
    result = as_truth(place.lower(first))
    for operand in others:
        if not result.equals(stop_at):
            inner = place
            if result.op is Op.CONSTANT:
                numbers, codes = result.detail
                inner = place.where(
                    codes.mapped(
                        np.array(
                            [
                                not (isinstance(v, RATIONAL) and +v == stop_at)
                                for v in numbers.values
                            ]
                        )
                    ),
                    operand,
                )
            other = as_truth(inner.lower(operand))
            result = build.select(result, ONE, other) if stop_at else build.times(result, other)
    return Numeric(result, PlainKind.TRUTH)


def _comparison(term: terms.Comparison, place: Place) -> Lowered:
    parts = _children(term, place)
    if _are_few(parts):
        return place.last_step(term, parts)
    result = ONE
    for link, left, right in zip(term.links, parts, parts[1:], strict=False):
        result = build.times(result, compared(link, left, right, place))
    return Numeric(result, PlainKind.TRUTH)


def _branches(choice: Column, branches: Sequence[Term | None], place: Place) -> Lowered:
    """Lowers only the branches that some cell chooses. `choice` holds their places, or None."""
    choice = choice.compact
    found: list[Lowered] = []
    for code, each in enumerate(choice.values.items):
        branch = branches[each] if isinstance(each, int) else None
        if branch is None or isinstance(branch, terms.Literal):
            found.append(single(branch.value if branch else None))
        else:
            live = Codes(choice.axes, np.asarray(choice.codes.array == code))
            found.append(place.where(live, branch).lower(branch))
    return chosen(choice.codes, found, place)


def _if(term: terms.If, place: Place) -> Lowered:
    condition = place.lower(term.condition)
    if isinstance(condition, Numeric) and condition.node.op is Op.CONSTANT:
        condition = place.column(Numeric(as_truth(condition)))
    if isinstance(condition, Column):
        choice = place.each(terms.If, partial(logic.decided, place.model.numbers), [condition])
        return _branches(place.column(choice), (term.otherwise, term.then), place)
    test, branches = as_truth(condition), [place.lower(term.then), place.lower(term.otherwise)]

    def select(pair: Sequence[Lowered]) -> Lowered:
        if not all(isinstance(each, Column | Numeric) for each in pair):
            return part_by_part(pair, select, place, test.axes)
        if pair[0] == pair[1]:
            return provided(pair[0], build.defined(test), place)
        numbers = [*map(as_numeric, pair)]
        return Numeric(build.select(test, *(each.node for each in numbers)), common_kind(numbers))

    try:
        return select([as_parts(each) or each for each in branches] if test.varies else branches)
    except Declined:
        choice = place.column(Numeric(test))
        return _branches(choice, (term.otherwise, term.then), place)


def _cases(term: terms.Cases, place: Place) -> Lowered:
    choose, engine = case_chooser(term), place.model.engine

    def position(value: Value) -> int:
        found = choose(engine, value)
        return len(term.branches) if found is None else found

    choice = place.each(term, position, [place.column(place.lower(term.subject))])
    return _branches(place.column(choice), (*term.branches, term.otherwise), place)


def _call(term: terms.DefinitionCall, place: Place) -> Lowered:
    arguments, home = _children(term, place), place.of(term.scene)
    function = term.scene.function(term.name)
    columns = (
        [each.compact for each in arguments if isinstance(each, Column)] if place.trials else []
    )
    if columns and len(columns) == len(arguments):
        # The cells of many trials are not those of a product, and they repeat much.
        inner, fewer, index = rows.distinct(home, function, columns)
        if index and isinstance(found := _called(term, fewer, inner, inner), Column | Numeric):
            return gathered(found, index)
    return _called(term, arguments, home, place)


def _called(
    term: terms.DefinitionCall, arguments: Sequence[Lowered], home: Place, place: Place
) -> Lowered:
    function = term.scene.function(term.name)
    bindings = dict(zip(function.variables, arguments, strict=True))
    guards = [each for each in function.variables if each in facts.recursion_guards(function)]

    def body(fixed: Iterable[Column] = ()) -> Lowered:
        inside = home.inside(bindings | dict(zip(guards, fixed, strict=False)))
        key = function, inside.key, *inside.bindings.values()
        return place.lowering.called(key, lambda: inside.lower(function.term))

    for each in guards:
        if isinstance(given := bindings[each], Numeric) and given.node.rational:
            with suppress(Declined):
                bindings[each] = place.column(given)
    if guards and not any(isinstance(bindings[each], Column) for each in guards):
        raise Declined  # nothing would end the recursion
    guards = [each for each in guards if isinstance(bindings[each], Column)]
    if any(bindings[each].axes for each in guards):
        if place.is_plain(term) and all(isinstance(each, Column) for each in arguments):
            return place.last_step(term, arguments)
        result = case_by_case([*map(place.column, map(bindings.__getitem__, guards))], body, place)
    else:
        result = body()
    if function.gives_weights:
        number, kind = as_numeric(result)
        result = Numeric(build.weight(number), kind)
    unread = (
        bindings[each]
        for each in function.variables
        if each not in facts.surely_read(function.term)
    )
    return provided(result, build.multiply(*map(definedness, unread)), place)


def _levelled(term: terms.Levelled, place: Place) -> Lowered:
    whole = place.attempt(lambda *levels: whole_levels(place.model.numbers, levels))

    def in_one_case(case: list[Column]) -> Lowered:
        values = [each.value for each in case]
        levels: Any = None if None in values else whole(*values)
        return single(None) if levels is None else place.lower(term.at(levels))

    return case_by_case([place.column(place.lower(e)) for e in term.levels], in_one_case, place)


def _built_in(term: terms.BuiltInCall, place: Place) -> Lowered:
    function, name = term.function, term.function.name
    if function.takes_agent:
        raise Declined
    if (meanings := summed_meaning(term)) and (found := paths.summed(meanings, place)):
        return Numeric(found)
    if found := paths.product_of_steps(term, place):
        return Numeric(found)
    if function.fold and isinstance(listed := term.arguments[0], terms.ListOf):
        parts: list[Lowered] = [written_out(_children(listed, place), place)]
    else:
        parts = _children(term, place)
    if function is WEIGHTED and isinstance(spread := parts[0], Spread):
        return Items(spread.along, Parts((spread.outcomes, Numeric(spread.probabilities))))
    if name == "record" and not all(isinstance(each, Column) for each in parts):
        names, items = zip(
            *sorted(zip(term.keywords, parts, strict=True), key=itemgetter(0)), strict=True
        )
        return Parts(items, names)
    if function.stands_for:
        rule: Any = getattr(weights, name)
        if term.keywords:
            raise Declined
        home = place.of(term.scene)
        found = rule(
            home, home.key_for(facts.entries_read(term.scene, name)), *map(place.column, parts)
        )
        return Numeric(
            found, PlainKind.EITHER if name == "cost" else PlainKind.NUMBER
        )  # it may be `true`
    if name in summaries.SUMMARIES and not term.keywords and not _are_short(parts):
        options = {"lists_members": lists_members(term.arguments[0])} if name == "count" else {}
        return summaries.SUMMARIES[name](place, *parts, **options)
    if name in ("floor", "round") and _varies(parts[0]) and not term.keywords:
        places = (place.column(each).compact for each in parts[1:])
        return case_by_case([single(0), *places], partial(_rounded, function, parts[0]), place)
    if function.elementwise and not _are_few(parts):
        numbers = [*map(as_node, parts)]
        named = dict(zip(term.keywords, numbers[len(term.arguments) :], strict=True))
        return Numeric(computed(function.run, *numbers[: len(term.arguments)], **named))
    with suppress(Declined, InputError):
        if on_the_trie := _on_the_trie(term, parts, place):
            return on_the_trie
    return place.last_step(term, parts)


def _rounded(function: BuiltIn, number: Lowered, case: list[Column]) -> Lowered:
    return Numeric(
        computed(
            lambda numbers, x: function.run(numbers, x, *(e.value for e in case[1:])),
            as_node(number),
        )
    )


def _are_short(parts: Sequence[Lowered]) -> bool:
    """Whether the parts are few lists of few items, or few numbers."""
    columns = [part for part in parts if isinstance(part, Column)]
    lengths = (
        len(each) for c in columns for each in c.compact.values.items if isinstance(each, tuple)
    )
    return _are_few(parts) and sum(lengths) <= 50 * FEW_CELLS


def _on_the_trie(term: terms.BuiltInCall, parts: list[Lowered], place: Place) -> Lowered | None:
    name, columns = term.function.name, [part for part in parts if isinstance(part, Column)]
    if name not in ("append", "steps", "completions") or term.keywords or len(columns) < len(parts):
        return None
    count, home = combinations(columns), place.of(term.scene)
    if name == "completions" and (shown := displays.displays(home, "utterances")):
        pooled = home.column(
            home.each(term.function, partial(term.function.run, home.model), columns)
        )
        key: Hashable = displays.completions, home.key, pooled
        return place.lowering.remembered(key, lambda: displays.completions(home, shown, pooled))
    if name == "completions":
        is_many = (
            columns[0].axes
            and count * len(home.model.domain("utterances").members) > 50 * FEW_CELLS
        )
        return texts.completions(home, *columns) if is_many else None
    if count <= 5 * FEW_CELLS:
        return None
    if name == "steps":
        return texts.steps(home, *columns)
    first, second = columns
    if paths.unlisted_utterances(home) and not isinstance(first.values, texts.Places):
        return paths.appended(place, first, second)

    def spelt() -> Column:
        return place.column(place.last_step(term, parts))

    key = texts.append, home.model, first, second
    return place.lowering.remembered(key, lambda: texts.append(home, first, second, spelt))
