"""What a term may read, directly or through a scene's entries. It errs toward more."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, assert_never

from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import Record, Value
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Owner, Term
from rsacheck.language.syntax.tree import Named, Syntax, walk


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
        case terms.FitSummary():
            folds = term.scene.spec.folds if term.kind is terms.SummaryKind.HELD_OUT else None
            return [*terms_of_fit(term.scene), *([term.scene.body(folds).term] if folds else ())]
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
        case terms.Sum() | terms.Product() | terms.Power() | terms.Limit() | terms.Integral():
            return ()
    assert_never(term)


def terms_of_fit(scene: Owner) -> list[Term]:
    pairs = (pair for each in scene.spec.fit or () for pair in each.expressions)
    return [scene.body(node, *variables).term for node, variables in pairs]


def reach(
    roots: Iterable[Term], unless_setting: str | None = None, into_keys: bool = True
) -> Iterator[Term]:
    """Every term that evaluating the roots may meet, but for those under an `at` of this name.

    `into_keys` includes the entries that a built-in function reads, such as the lexicon's.
    """
    pending = list(roots)
    seen = set(pending)
    keys_read: set[tuple[Owner, str]] = set()
    while pending:
        term = pending.pop()
        yield term
        if isinstance(term, terms.At) and unless_setting in term.settings:
            pending += term.settings.values()
            continue
        if isinstance(term, terms.Limit) and unless_setting == term.parameter:
            pending.append(term.target)
            continue
        pending += terms.children(term)
        if isinstance(term, terms.BuiltInCall):  # each of a lexicon's entries may call `meaning`
            if not into_keys or (term.scene, term.function.name) in keys_read:
                continue
            keys_read.add((term.scene, term.function.name))
        new = [source for source in sources(term) if source not in seen]
        seen.update(new)
        pending += new


def through_definitions(
    roots: Iterable[Term],
    at_levels: Callable[[terms.Levelled], Sequence[Term]],
    standard_too: bool = True,
) -> Iterator[Term]:
    """Walks the roots and the definitions that they call, but not the scores of agents."""
    pending = list(roots)
    seen = set(pending)
    while pending:
        for term in terms.walk(pending.pop()):
            yield term
            further = at_levels(term) if isinstance(term, terms.Levelled) else ()
            if isinstance(term, terms.DefinitionCall):
                with suppress(InputError):  # it need not be well-formed at every level
                    function = term.scene.function(term.name)
                    if standard_too or not function.definition.standard:
                        further = [function.term]
            pending += (each for each in further if each not in seen)
            seen.update(further)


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


def reaches_neural_model(roots: Iterable[Term]) -> bool:
    return any(map(reads_neural_model, reach(roots)))


def is_vocabulary(term: Term) -> bool:
    return bool(terms.arguments_of(term, "vocabulary"))


def measures(roots: Iterable[Term]) -> bool:
    """Whether the roots may read a neural model for more than its vocabulary."""
    found = [*reach(roots)]
    listed = {each for call in filter(is_vocabulary, found) for each in terms.children(call)}
    return any(reads_neural_model(each) for each in found if each not in listed)


def reads_agent(term: Term) -> bool:
    return isinstance(term, terms.AgentRead | terms.AgentName)


def is_plain(roots: Iterable[Term]) -> bool:
    """Whether the roots can be evaluated with no agent, language model or further setting."""
    costly = terms.AgentRead | terms.AgentName | terms.LanguageModelRead | terms.At
    costly |= terms.Limit | terms.Integral
    return not any(
        isinstance(term, costly)
        or (isinstance(term, terms.Parameter) and term.name in term.scene.spec.unset)
        for term in reach(roots)
    )


def scenes_touched(roots: Iterable[Term]) -> list[Owner]:
    """The scenes of which the roots may ask anything, attributes and tables included."""
    found: list[Owner] = []
    for term in terms.walk(*roots):
        if isinstance(term, terms.Levelled):
            found += scenes_touched(term.possible)
        elif isinstance(term, terms.Field | terms.Index):
            found += (each for each in term.scenes if each.spec.attributes)
        elif isinstance(term, terms.BuiltInCall):
            found += [term.scene] * term.function.of_scene
        elif scene := getattr(term, "scene", None):
            found.append(scene)
    return list(dict.fromkeys(found))


def _has_levels(node: Syntax) -> bool:
    return any(isinstance(part, Named) and part.levels for part in walk(node))


class TrialReading(NamedTuple):
    """What some terms read of a trial."""

    fields: frozenset[str]
    is_guess: bool  # a variable names some, as in `trial[w]`, and may name others too
    whole: bool

    def of(self, trial: Value) -> Value:
        """The trial with only the fields that are read. After a wrong guess, a read fails."""
        if self.whole or not isinstance(trial, Record) or trial.fields.keys() <= self.fields:
            return trial
        return Record({n: trial.fields[n] for n in filter(self.fields.__contains__, trial.fields)})


@lru_cache(4096)
def trial_reading(roots: tuple[Term, ...], variable: str | None) -> TrialReading | None:
    """What the roots read of the trial that is set outside them, or None if nothing."""

    def is_trial(term: Term) -> bool:
        return isinstance(term, terms.Parameter) and term.name == variable

    reads, fields, is_guess = set(), set(), False
    explained: set[Term] = set()
    for term in reach(roots, unless_setting=variable) if variable else ():
        if is_trial(term):
            reads.add(term)
        elif isinstance(term, terms.Field | terms.Index) and _has_levels(term.node):
            continue  # it names another field at each level, and may stand for them all
        elif isinstance(term, terms.Field) and is_trial(term.owner):
            fields.add(term.name)
            explained.add(term.owner)
        elif isinstance(term, terms.Index) and is_trial(term.items):
            if isinstance(term.position, terms.Literal):
                fields.add(str(term.position.value))
            if isinstance(term.position, terms.Local) and not is_guess:
                assert isinstance(term.items, terms.Parameter)
                fields, is_guess = fields | term.items.scene.listed_texts, True
            if isinstance(term.position, terms.Literal | terms.Local):
                explained.add(term.items)
    return TrialReading(frozenset(fields), is_guess, reads != explained) if reads else None
