"""What a term reads, whatever the scene's data."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.terms import Function, Term, Variable
from rsacheck.language.syntax import tree

_MOST_KEPT = 4096


class Reads(NamedTuple):
    agents: bool
    parameters: frozenset[str] = frozenset()  # this and the next are known only without agents
    lexicon: bool = False
    measurements: bool = False


@lru_cache(_MOST_KEPT)
def reads(term: Term) -> Reads:
    return _reads(term, by_key=True)


@lru_cache(_MOST_KEPT)
def _entries_reads(scene: terms.Owner, function: str) -> Reads:
    return _reads(entries_read(scene, function), by_key=False)


def _reads(term: Term, by_key: bool) -> Reads:
    """`by_key` looks up what a lexicon or the like reads, which is long and always the same."""
    parameters, lexicon, is_neural = set(), False, False
    for part in dependencies.reach([term], into_keys=not by_key):
        if dependencies.reads_agent(part) and not dependencies.language_model_of(part):
            return Reads(True)
        if isinstance(part, terms.Parameter):
            parameters.add(part.name)
        elif isinstance(part, terms.BuiltInCall) and part.function.of_scene:
            lexicon |= "lexicon" in part.function.reads
            if by_key:
                if (inner := _entries_reads(part.scene, part.function.name)).agents:
                    return inner
                parameters |= inner.parameters
                lexicon, is_neural = lexicon or inner.lexicon, is_neural or inner.measurements
        is_neural |= dependencies.reads_neural_model(part)
    return Reads(False, frozenset(parameters), lexicon, is_neural and dependencies.measures([term]))


@lru_cache(_MOST_KEPT)
def parameters(function: Function) -> set[str]:
    return dependencies.parameters_read([function.term, *function.domains])


@lru_cache(_MOST_KEPT)
def free_variables(term: Term) -> tuple[Variable, ...]:
    free = terms.free_variables(term)
    used = (part.variable for part in terms.walk(term) if isinstance(part, terms.Local))
    return tuple(dict.fromkeys(each for each in used if each in free))


@lru_cache(_MOST_KEPT)
def recursion_guards(function: Function) -> frozenset[Variable]:
    """If it calls itself, the variables that may say when to stop."""
    parts = list(terms.walk(function.term))
    tests = [terms.children(part)[0] for part in parts if isinstance(part, terms.If | terms.Cases)]
    tests += [part.operands[0] for part in parts if isinstance(part, terms.Logic)]
    if not tests or function.definition.is_template:  # a level stops by itself
        return frozenset()
    calls = (part for part in dependencies.reach([function.term]) if dependencies.sources(part))
    recurs = any(function.term in dependencies.sources(call) for call in calls)
    return frozenset(each for test in tests if recurs for each in free_variables(test))


@lru_cache(_MOST_KEPT)
def surely_read(term: Term) -> frozenset[Variable]:
    """Variables without whose values the term is undefined."""
    parts = terms.children(term)
    if isinstance(term, terms.Local):
        return frozenset([term.variable])
    if isinstance(term, terms.Comparison):
        parts = parts[:2]
    elif isinstance(
        term, terms.If | terms.Cases | terms.Logic | terms.Product | terms.Comprehension
    ):
        parts = parts[:1]
    elif isinstance(term, terms.BuiltInCall) and isinstance((*parts, None)[0], terms.ListOf):
        parts = () if term.function.fold else parts
    return frozenset().union(*map(surely_read, parts))


@lru_cache(_MOST_KEPT)
def entries_read(scene: terms.Owner, function: str) -> Term:
    """A call with no arguments, which reads just what the function itself does."""
    return terms.BuiltInCall(tree.Name(function), scene, BUILT_INS[function], (), {})
