"""Evaluates a scene's domains, to learn its names and to refuse those that clash."""

from __future__ import annotations

from collections.abc import Sequence

from rsacheck.base.errors import InputError, Located
from rsacheck.base.values.domains import Unlisted
from rsacheck.base.values.kinds import STOP, TEXT, Value, Word, names_in
from rsacheck.base.values.printing import brief, spelling_of
from rsacheck.base.values.texts import tokens
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.trials import trials_of
from rsacheck.language.functions.logic import may_mean_truth
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.dependencies import (
    measures,
    reaches_neural_model,
)
from rsacheck.language.resolution.vocabulary import check_own_names

_OF_UTTERANCES = ("words", "prefixes", "utterances")


def evaluated_names(model: Model) -> tuple[set[str], frozenset[str]]:
    """The names in the domains, and which truth values, or spellings of one, are words."""
    model, spec = model.pooled, model.scene.spec
    names: set[str] = set()
    if spec.for_each:
        trials = trials_of(model)
        is_table = any(trials is table.rows for table in spec.data.values())
        names |= set() if is_table else names_in(trials)

    def is_known_now(sources: Sequence[terms.Term]) -> bool:
        """Whether to evaluate these now. A neural model is not loaded until a claim needs it."""
        return not spec.neural or measures(sources) or not reaches_neural_model(sources)

    for name in (
        each for each in spec.domains if is_known_now(model.scene.program.domain_sources(each))
    ):
        domain = model.domain(name)
        is_of_texts = isinstance(domain, Unlisted) or domain.is_plain_text
        names |= names_in(domain.words if is_of_texts else domain.atoms)
    for term in (each for each in model.scene.program.fixed_head_terms if is_known_now([each])):
        if not isinstance(term, terms.DomainRead):
            domain = model.domain(term)
            names |= names_in(domain.words if isinstance(domain, Unlisted) else domain.atoms)
        elif term.name not in _OF_UTTERANCES:
            model.domain(term)  # so that a scene without it is refused
    taken: dict[Value, str] = {word: "word" for text in spec.lexicon for word in tokens(text)}
    if "utterances" in spec.domains:
        _check_utterances(model)
        taken |= dict.fromkeys(model.domain("utterances").words, "word")
    elif any(STOP in tokens(text) for text in spec.lexicon):
        raise InputError("STOP ends every utterance, so it has no lexicon entry", spec.place)
    words = frozenset(word.text for word in taken if isinstance(word, Word))
    words |= {word for word in taken if isinstance(word, str) and may_mean_truth(word)}
    taken |= dict.fromkeys([*model.attribute_words(), STOP], "word")
    if "worlds" in spec.domains:
        taken |= dict.fromkeys(model.domain("worlds").members, "world")
    check_own_names(spec, taken)
    return names, words


def _check_utterances(model: Model) -> None:
    domain, place = model.domain("utterances"), model.scene.spec.domains["utterances"].place
    if STOP in domain.words:
        raise InputError("STOP ends every utterance by itself", place, "leave it out")
    if not isinstance(domain, Unlisted) and set(map(type, domain.members)) != {str}:
        for utterance in domain.members:
            if not isinstance(utterance, TEXT):
                hint = "write its words with spaces between; for structured choices, use a domain"
                raise InputError(f"the utterance {brief(utterance)} is not text", place, hint)
        if model.scene.spec.language_models:
            _refuse_two_spellings(domain.members, place)


def _refuse_two_spellings(utterances: Sequence[Value], place: Located) -> None:
    """Refuses two spellings of one number: one word to a prefix, but two to a language model."""
    first: dict[Value, str] = {}
    for word in (word for utterance in utterances for word in tokens(utterance)):
        if first.setdefault(word, spelling_of(word)) != spelling_of(word):
            message = f"the utterances spell one number both {first[word]} and {spelling_of(word)}"
            raise InputError(message, place, "spell it one way, or write it out as a word")
