"""What is known of the standard word-by-word entries from their form alone.

Their rows rest only on the summed meaning of a prefix's completions. The number of viable ones
cancels, but for its sign. So each has a hidden twin that does not count them.
"""

from __future__ import annotations

import re
from dataclasses import replace
from functools import lru_cache
from typing import Final, NamedTuple

from rsacheck.base.values.kinds import STOP
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.terms import Function, Owner, Term, Variable

# No scene can spell these names.
_TOTAL, _IS_VIABLE, _TWIN = "the total meaning", "the viability", " without counts"
_WEIGHTS: Final = ("meaning", "cost", "prior")
_MOST_KEPT = 1024


class SummedMeaning(NamedTuple):
    """`sum(meaning(u, w) for u in completions(prefix))`, in its parts."""

    prefix: Term
    world: Term
    call: Term
    text: Variable


def _called(term: Term, name: str) -> tuple[Term, ...]:
    """The arguments of a call of the scene's own entry, or else of the built-in function."""
    is_own = isinstance(term, terms.DefinitionCall) and term.name == name
    return terms.children(term) if is_own else terms.arguments_of(term, name)


def summed_meaning(term: Term) -> SummedMeaning | None:
    match terms.arguments_of(term, "sum"):
        case [
            terms.Comprehension(loops=[terms.Loop(variables=[u], conditions=[]) as loop]) as inner
        ]:
            prefixes, call = terms.arguments_of(loop.items, "completions"), inner.element
            match _called(call, "meaning"):
                case [text, world] if prefixes and terms.is_variable(text, u):
                    is_one_scene = loop.items.scene is call.scene  # type: ignore[union-attr]
                    if is_one_scene and u not in terms.free_variables(world):
                        return SummedMeaning(prefixes[0], world, call, u)
    return None


class SpeakerSteps(NamedTuple):
    """`product(S1_word(word | prefix, w) for prefix, word in steps(text))`, in its parts."""

    read: terms.AgentRead
    variables: tuple[Variable, ...]
    text: Term
    stops: bool  # STOP is appended to the text


def speaker_steps(term: Term) -> SpeakerSteps | None:
    match terms.arguments_of(term, "product"):
        case [
            terms.Comprehension(
                loops=[terms.Loop(conditions=[]) as loop],
                element=terms.AgentRead(fixed=[word], givens=[prefix, world]) as read,
            )
        ]:
            steps = terms.arguments_of(loop.items, "steps")
            fits = len(loop.variables) == 2 and all(
                map(terms.is_variable, (prefix, word), loop.variables)
            )
            fits = fits and terms.free_variables(world).isdisjoint(loop.variables)
            if steps and fits and is_word_speaker(read.scene, read.name):
                match terms.arguments_of(steps[0], "append"):
                    case [text, terms.Literal(value=last)] if last == STOP:
                        return SpeakerSteps(read, loop.variables, text, True)
                return SpeakerSteps(read, loop.variables, steps[0], False)
    return None


def counted_prefix(term: terms.BuiltInCall) -> Term | None:
    """The prefix, if the term is the body of the standard `viable`."""
    if term.function.name != "count" or not term.node.span().built_in:
        return None
    function = term.scene.function("viable")
    is_it = function.term is term and is_standard(term.scene, "viable")
    return terms.Local(term.node, function.variables[0]) if is_it else None


@lru_cache(_MOST_KEPT)
def is_standard(scene: Owner, name: str) -> bool:
    """Whether the entry, and all under it but the meanings, costs and prior, are the standard."""
    pending, seen = [name], {name}
    for each in pending:
        function = scene.function(each)
        for term in terms.walk(function.term):
            if not function.definition.standard or isinstance(term, terms.Invalid):
                return False
            if isinstance(term, terms.DefinitionCall | terms.AgentRead):
                pending += {term.name} - seen - {*_WEIGHTS}
                seen.add(term.name)
    return scene.spec.domains.keys().isdisjoint(("words", "prefixes"))


def is_word_speaker(scene: Owner, name: str) -> bool:
    return bool(re.fullmatch("S[0-9]+_word", name)) and is_standard(scene, name)


def is_whole_speaker(scene: Owner, name: str) -> bool:
    return bool(re.fullmatch("S[0-9]+_inc", name)) and is_standard(scene, name)


def cost_of_a_word(scene: Owner) -> terms.Body:
    """The call that a standard speaker makes."""
    function = scene.function("S1_word")
    call = next(term for term in terms.walk(function.term) if _called(term, "cost"))
    return terms.Body(function.variables[:1], call)


@lru_cache(_MOST_KEPT)
def has_meaning_by_words(scene: Owner) -> bool:
    """Whether a text's meaning is the product of its words', unless it has an entry of its own."""
    if "meaning" in scene.spec.definitions:
        function = scene.function("meaning")
        roots = [function.term]
        if len(function.variables) != 2 or function.domains:
            return False
        if not _is_product(function.term, function.variables[0], 0):
            return False
    else:
        roots = [*scene.key_sources("lexicon")]
    may_be_empty = terms.AgentRead | terms.AgentName | terms.LanguageModelRead
    return not any(isinstance(each, may_be_empty) for each in dependencies.reach(roots))


def _is_product(term: Term, text: Variable, depth: int) -> bool:
    def is_fixed(part: Term) -> bool:
        return text not in terms.free_variables(part)

    def folds_words(call: Term, name: str) -> bool:
        match terms.arguments_of(call, name):
            case [terms.Comprehension(loops=[loop]) as inner]:
                listed = [
                    terms.is_variable(e, text) for e in terms.arguments_of(loop.items, "tokens")
                ]
                return listed == [True] and all(map(is_fixed, (*loop.conditions, inner.element)))
        return False

    match term:
        case terms.Product() if set(term.operators) == {"*"}:
            return all(_is_product(each, text, depth) for each in term.operands)
        case terms.Power():
            return is_fixed(term.exponent) and _is_product(term.base, text, depth)
        case terms.DefinitionCall() if depth < 4:
            function = term.scene.function(term.name)
            pairs = zip(function.variables, term.arguments, strict=True)
            match [(variable, each) for variable, each in pairs if not is_fixed(each)]:
                case [(variable, terms.Local())]:
                    return _is_product(function.term, variable, depth + 1)
    exponents = terms.arguments_of(term, "exp")
    is_of_a_sum = bool(exponents) and folds_words(exponents[0], "sum")
    return is_of_a_sum or folds_words(term, "product") or folds_words(term, "all")


@lru_cache(_MOST_KEPT)
def row_name(scene: Owner, agent: str) -> str:
    """The name of an agent with the same rows, which counts no completions if it need not."""
    function = scene.function(agent)
    is_changed = _uncounted(scene, function) is not function.term
    return agent + _TWIN if is_changed else agent


def hidden(scene: Owner, name: str) -> Function | None:
    if name.endswith(_TWIN):
        function = scene.function(name.removesuffix(_TWIN))
        return replace(function, term=_uncounted(scene, function))
    if name == _TOTAL:
        function = scene.function("extension")
        total = next(filter(summed_meaning, terms.walk(function.term)))
        return replace(function, name=name, term=total)
    if name != _IS_VIABLE:
        return None
    function, world = scene.function("viable"), Variable("w")
    node, [prefix] = function.term.node, function.variables
    total = terms.DefinitionCall(
        node, scene, _TOTAL, (terms.Local(node, prefix), terms.Local(node, world))
    )
    test = terms.Comparison(node, (total, terms.Literal(node, 0)), (terms.Link(">"),))
    loop = terms.Loop((world,), terms.DomainRead(node, scene, "worlds"), ())
    loops = terms.Comprehension(node, (loop,), test)
    return replace(
        function, name=name, term=terms.BuiltInCall(node, scene, BUILT_INS["any"], (loops,), {})
    )


def _uncounted(scene: Owner, agent: Function) -> Term:
    """The score, less any count of completions that is the same all along a row."""
    outcomes = {*agent.variables[: agent.definition.outcome_count]}
    worlds = [
        variable
        for variable, domain in zip(agent.variables, agent.domains, strict=True)
        if isinstance(domain, terms.DomainRead) and domain.name == "worlds"
    ]

    def twin(term: Term) -> Term | None:
        """What has the sign of a call of `viable` or `extension`."""
        if not isinstance(term, terms.DefinitionCall) or term.name not in ("viable", "extension"):
            return None
        is_of_a_world = any(terms.is_variable(term.arguments[-1], each) for each in worlds)
        if not is_standard(scene, term.name) or not (term.name == "viable" or is_of_a_world):
            return None
        return replace(term, name=_IS_VIABLE if term.name == "viable" else _TOTAL)

    def signs(term: Term) -> Term:
        match term:
            case terms.Comparison(
                links=[terms.Link(operator=">")], operands=[left, terms.Literal(value=0) as zero]
            ):
                return replace(term, operands=(found, zero)) if (found := twin(left)) else term
            case terms.If():
                parts = [*map(signs, terms.children(term))]
                return term if parts == [*terms.children(term)] else terms.If(term.node, *parts)
        return term

    def factor(term: Term) -> Term:
        arguments = _called(term, "extension")
        is_common = arguments and outcomes.isdisjoint(terms.free_variables(arguments[0]))
        return (twin(term) if is_common else None) or term

    score = agent.term
    if isinstance(score, terms.Product) and set(score.operators) == {"*"}:
        factors = tuple(map(factor, score.operands))
        return score if factors == score.operands else replace(score, operands=factors)
    return signs(score)
