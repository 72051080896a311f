"""What a term may read, directly or through a scene's entries. It errs toward more."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import assert_never

from rsacheck.resolution import terms
from rsacheck.resolution.terms import Owner, Term
from rsacheck.syntax.tree import Node


def sources(term: Term) -> Sequence[Term]:
    """The terms elsewhere in its scene on which a term itself draws."""
    match term:
        case terms.AgentName(is_language_model=True):
            return ()
        case terms.DefinitionCall() | terms.AgentRead() | terms.AgentName():
            function = term.scene.function(term.name)
            return function.term, *function.domains
        case terms.Levelled():
            return term.possible
        case terms.Best():
            lists = (each.values for each in term.scene.spec.fit or ())
            return [term.scene.body(each).term for each in lists if isinstance(each, Node)]
        case terms.DomainRead():
            return term.scene.domain_sources(term.name)
        case terms.BuiltInCall():
            return [each for key in term.function.reads for each in term.scene.key_sources(key)]
        case terms.Literal() | terms.Pi() | terms.Local() | terms.Parameter() | terms.Data():
            return ()
        case terms.Agreed() | terms.LanguageModelRead() | terms.At() | terms.Invalid():
            return ()
        case terms.If() | terms.Cases() | terms.ListOf() | terms.Comprehension():
            return ()
        case terms.Field() | terms.Index() | terms.Not() | terms.Logic() | terms.Comparison():
            return ()
        case terms.Sum() | terms.Product() | terms.Power():
            return ()
    assert_never(term)


def reach(roots: Iterable[Term], unless_setting: str | None = None) -> Iterator[Term]:
    """Every term that evaluating the roots may meet, but for those under an `at` of this name."""
    pending = list(roots)
    seen = set(pending)
    keys_read: set[tuple[Owner, str]] = set()
    while pending:
        term = pending.pop()
        yield term
        if isinstance(term, terms.At) and unless_setting in term.settings:
            pending += term.settings.values()
            continue
        pending += terms.children(term)
        if isinstance(term, terms.BuiltInCall):  # each of a lexicon's entries may call `meaning`
            if (term.scene, term.function.name) in keys_read:
                continue
            keys_read.add((term.scene, term.function.name))
        new = [source for source in sources(term) if source not in seen]
        seen.update(new)
        pending += new


def parameters_read(roots: Iterable[Term]) -> set[str]:
    return {term.name for term in reach(roots) if isinstance(term, terms.Parameter)}


def depends_on(roots: Iterable[Term], parameter: str) -> bool:
    """Whether the value that the parameter has outside the roots can matter."""
    found = reach(roots, unless_setting=parameter)
    return any(isinstance(term, terms.Parameter) and term.name == parameter for term in found)


def language_model_of(term: Term) -> tuple[Owner, str] | None:
    if isinstance(term, terms.LanguageModelRead) or (
        isinstance(term, terms.AgentName) and term.is_language_model
    ):
        return term.scene, term.name
    return None


def reads_neural_model(term: Term) -> bool:
    found = language_model_of(term)
    return found is not None and found[0].spec.language_models[found[1]].neural


def is_vocabulary(term: Term) -> bool:
    return bool(terms.arguments_of(term, "vocabulary"))


def measures(roots: Iterable[Term]) -> bool:
    """Whether they may read a neural model for more than its vocabulary."""
    found = [*reach(roots)]
    listed = {each for call in filter(is_vocabulary, found) for each in terms.children(call)}
    return any(reads_neural_model(each) for each in found if each not in listed)


def reads_agent(term: Term) -> bool:
    return isinstance(term, terms.AgentRead | terms.AgentName)


def is_plain(roots: Iterable[Term]) -> bool:
    """Whether they can be evaluated without an agent, a language model or a further setting."""
    costly = terms.AgentRead | terms.AgentName | terms.LanguageModelRead | terms.At
    return not any(
        isinstance(term, costly)
        or (isinstance(term, terms.Parameter) and term.name in term.scene.spec.unset)
        for term in reach(roots)
    )
