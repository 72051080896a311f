"""The code of a list that may be a set of texts, for the few readers that need no list of it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

from rsacheck.base.errors import InputError
from rsacheck.base.values.domains import Unlisted
from rsacheck.base.values.identity import cache_key
from rsacheck.base.values.kinds import Numeral, Value
from rsacheck.base.values.text_sets import TextSet, joined
from rsacheck.engines.evaluation.frames import Code, Coder, Frame, located
from rsacheck.engines.evaluation.operators import link_test
from rsacheck.language.functions.logic import check_quoted
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Term

LazyCode: TypeAlias = Callable[[Frame], "Value | TextSet"]
_MOST_NESTED_CALLS = 5


def may_be_unlisted(term: Term, depth: int = 0) -> bool:
    match term:
        case terms.BuiltInCall():
            return term.function.unlisted is not None and not term.keywords
        case terms.DomainRead():
            return term.name not in ("worlds", "words", "prefixes")
        case terms.Sum() if term.signs[0] == "" and "-" not in term.signs:
            return any(may_be_unlisted(each, depth) for each in term.operands)
        case terms.DefinitionCall() if depth < _MOST_NESTED_CALLS:
            with suppress(InputError):  # it need not be well-formed at every level
                return may_be_unlisted(term.scene.function(term.name).term, depth + 1)
    return False


def lazily(coder: Coder, term: Term, depth: int = 0) -> LazyCode:
    """It gives the term's value, or else a `TextSet` in place of a long list."""
    listed = coder.compile(term)
    if not may_be_unlisted(term, depth):
        return listed
    if isinstance(term, terms.Sum):
        parts = [lazily(coder, each, depth) for each in term.operands]

        def union(frame: Frame) -> Value | TextSet:
            found: list[Any] = [each(frame) for each in parts]
            are_lists = all(isinstance(each, tuple | TextSet) for each in found)
            is_long = are_lists and any(isinstance(each, TextSet) for each in found)
            return (joined(found) if is_long else None) or listed(frame)

        return union
    assert isinstance(term, terms.BuiltInCall | terms.DomainRead | terms.DefinitionCall)
    model_of, arguments = coder.model_of(term.scene), coder.together(terms.children(term))

    def run(frame: Frame) -> Any:
        model = model_of(frame)
        if not model.engine.skips_zeros:
            return listed(frame)
        if isinstance(term, terms.BuiltInCall):
            assert term.function.unlisted is not None
            return term.function.unlisted(model, *arguments(frame))
        if isinstance(term, terms.DomainRead):
            domain = model.domain(term.name)
            return domain.texts if isinstance(domain, Unlisted) else domain.members
        given = arguments(frame)
        return model.unlisted_calls[term.name, depth + 1].get(given, cache_key(given))

    return located(term.node, run)


def counting(texts: LazyCode, listed: Code) -> Code:
    return lambda frame: (
        found.start.count if isinstance(found := texts(frame), TextSet) else listed(frame)
    )


def searching(coder: Coder, term: terms.Comparison, listed: Code) -> Code:
    """The code of a comparison. For `in` a set of texts, it walks the automaton."""
    [link, *others], items = term.links, term.operands[1]
    if others or link.hiding or link.operator not in ("in", "not in") or not may_be_unlisted(items):
        return listed
    item, texts, test = coder.compile(term.operands[0]), lazily(coder, items), link_test(link)

    def run(frame: Frame) -> Value:
        if not isinstance(text := item(frame), str) and type(text) not in (int, Numeral):
            return listed(frame)
        if not isinstance(found := texts(frame), TextSet):
            return test(frame[0].engine, text, found)
        check_quoted(frame[0].engine, [text])
        return (found.find(text) is None) is (link.operator == "not in")

    return located(term.node, run)
