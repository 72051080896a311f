"""A grammar in NLTK's rule syntax: `NP -> DT NN [0.9] | 'it' [1/10]`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from flint import fmpq
from lark import Lark, Token, Tree, UnexpectedInput

from rsacheck.base.errors import InputError, Span, did_you_mean
from rsacheck.base.values.kinds import STOP
from rsacheck.base.values.printing import rational_text
from rsacheck.base.values.texts import read_number
from rsacheck.language.syntax.source import Scalar
from rsacheck.language_models.grammars import (
    Grammar,
    Rule,
    Symbol,
    check_consistent,
    check_ending,
    reachable,
)
from rsacheck.limits import check_length

_SYNTAX = r"""
start: _BREAK? (_line _BREAK)* _line?
_line: rule | first
first: "%start" CATEGORY
rule: (CATEGORY | WORD) _ARROW choice ("|" choice)*
choice: (CATEGORY | WORD)* WEIGHT?
CATEGORY: /(?:\|?<\S*?>(?![^\s^+\[])|(?!->)[^\s'"\[\]#|→\\%]|(?<=\w)\|(?=\w))+|#(?=[^\S\n])/
WORD: /"[^"\n]*"|'[^'\n]*'/
WEIGHT: /\[[^\]\n]*\]/
_ARROW: "->" | "→"
_BREAK.2: /(?:(?:#(?![^\S\n]*->[^\S\n]*['"][^\n]*\])[^\n]*)?\n[^\S\n]*)+/
%ignore /[^\S\n]+|\\[^\S\n]*\n/
"""
# As NLTK prints a grammar. What replaces it is as long, so that errors keep their places.
_NLTK_TITLE = re.compile(r"Grammar with [0-9]+ productions \(start state = (\S+)\)")
_CLOSING_QUOTE = "''"  # a treebank's tag if it has rules, and otherwise no word at all
_HINT = "write one symbol's rules on a line, each with its weight: NP -> DT NN [0.9] | 'it' [1/10]"


@cache
def _parser(needs_weights: bool) -> Lark:
    return Lark(_SYNTAX.replace("WEIGHT?", "WEIGHT") if needs_weights else _SYNTAX, parser="lalr")


def _parsed(text: str, has_weights: bool) -> Tree[Token]:
    """Before a weight that must come, `#` is a treebank's tag. Elsewhere it starts a comment."""
    if has_weights:
        with suppress(UnexpectedInput):  # the looser syntax finds which rule lacks its weight
            return _parser(True).parse(text)
    return _parser(False).parse(text)


@dataclass(frozen=True)
class _At:
    text: Scalar
    token: Token

    def span(self) -> Span:
        return self.text.span_within(self.token.start_pos or 0, self.token.end_pos or 0)


def _check_size(text: Scalar) -> None:
    """From the heads of the lines, before the slow work of parsing them."""
    heads = set(re.findall(r"(?m)^[^\S\n]*([^\s#]\S*?)[^\S\n]*(?:->|→)", text.text))
    try:
        check_length(len(heads) ** 2, "this grammar's table of categories")
    except InputError as error:
        raise error.at(text) from None


def read_grammar(text: Scalar, has_weights: bool = True) -> Grammar:
    _check_size(text)
    plain = _NLTK_TITLE.sub(
        lambda m: "%start".rjust(m.start(1) - m.start() - 1) + f" {m[1]} ", text.text
    )
    try:
        lines = _parsed(plain + "\n", has_weights).children
    except UnexpectedInput as error:
        start = min(max(error.pos_in_stream or 0, 0), max(len(text.text.rstrip()) - 1, 0))
        raise InputError(
            "this is not a grammar rule", text.span_within(start, start + 1), _HINT
        ) from None
    trees = [line for line in lines if isinstance(line, Tree)]
    written = [line for line in trees if line.data == "rule"]
    if not written:
        raise InputError("this grammar has no rules", text, _HINT)
    heads: dict[str, Token] = {}
    for line in written:
        if _tokens(line)[0].type == "WORD" and _tokens(line)[0] != _CLOSING_QUOTE:
            raise InputError("a word cannot have rules", _At(text, _tokens(line)[0]), _HINT)
        heads.setdefault(str(line.children[0]), _tokens(line)[0])
    starts = [_tokens(line)[0] for line in trees if line.data == "first"]
    numbers = {name: number for number, name in enumerate(heads)}
    start = _category(starts[-1], numbers, text) if starts else 0
    rules_of: list[list[Rule]] = [[] for _ in heads]
    for line in written:
        left = numbers[str(line.children[0])]
        choices = [choice for choice in line.children if isinstance(choice, Tree)]
        for parts in map(_tokens, choices):
            if has_weights != any(each.type == "WEIGHT" for each in parts):
                raise _wrong_kind(_At(text, (*_tokens(line), *parts)[-1]), has_weights)
            rules_of[left].append(_rule(left, parts, numbers, text))
    rules_of = [
        _normalised(rules, _At(text, head)) if has_weights else rules
        for rules, head in zip(rules_of, heads.values(), strict=True)
    ]
    used = {
        old: new for new, old in enumerate([start, *sorted(reachable(start, rules_of) - {start})])
    }
    categories = [(str(head), _At(text, head)) for head in heads.values()]
    grammar = Grammar(
        [categories[old] for old in used],
        [
            Rule(
                new,
                tuple(used[s] if isinstance(s, int) else s for s in rule.right),
                rule.probability,
            )
            for old, new in used.items()
            for rule in rules_of[old]
        ],
    )
    try:
        check_consistent(grammar) if has_weights else check_ending(grammar)
    except InputError as error:
        raise error.at(text) from None
    return grammar


def _wrong_kind(place: _At, has_weights: bool) -> InputError:
    if has_weights:
        return InputError("this rule has no weight", place, f"{_HINT}; or write kind: cfg")
    return InputError("a grammar of kind cfg has no weights", place, "write kind: pcfg")


def _tokens(tree: Tree[Token]) -> list[Token]:
    return [child for child in tree.children if isinstance(child, Token)]


def _category(token: Token, numbers: dict[str, int], text: Scalar) -> int:
    if token not in numbers:
        hint = did_you_mean(token, numbers) or f"if it is a word, quote it: '{token}'"
        raise InputError(f"{token} has no rules", _At(text, token), hint)
    return numbers[token]


def _symbols(token: Token, numbers: dict[str, int], text: Scalar) -> Iterator[Symbol]:
    if token.type == "CATEGORY" or token in numbers:
        yield _category(token, numbers, text)
        return
    words = token[1:-1].split()
    if STOP in words:
        raise InputError("STOP ends every sentence by itself", _At(text, token), "leave it out")
    yield from words


def _rule(left: int, parts: list[Token], numbers: dict[str, int], text: Scalar) -> Rule:
    symbols = (token for token in parts if token.type != "WEIGHT")
    right = tuple(each for token in symbols for each in _symbols(token, numbers, text))
    if not parts or (weight := parts[-1]).type != "WEIGHT":
        return Rule(left, right, None)
    try:
        probability = read_number(weight[1:-1].replace(" ", ""))
        if probability is None or probability < 0:
            raise InputError("a weight must be a number that is not negative, such as 0.5 or 1/3")
    except InputError as error:
        raise error.at(_At(text, weight)) from None
    return Rule(left, right, fmpq(probability))


def _normalised(rules: list[Rule], head: _At) -> list[Rule]:
    total = sum((rule.probability for rule in rules), fmpq(0))
    if abs(total - 1) > fmpq(1, 100):
        message = f"the weights of {head.token} sum to {rational_text(total)}"
        raise InputError(message, head, "they must sum to 1, within 1/100")
    return [Rule(r.left, r.right, r.probability / total) for r in rules if r.probability]
