"""Expression text to a syntax tree. The text is only ever parsed, never run as Python."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from rsacheck.base.caching import numerous
from rsacheck.base.errors import InputError
from rsacheck.base.values.printing import KEYWORDS, abridged
from rsacheck.base.values.texts import read_number, read_quoted, read_word
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.source import Scalar
from rsacheck.language.syntax.tree import Syntax
from rsacheck.language.syntax.yaml_nodes import COMMA_HINT
from rsacheck.limits import NESTING, limits, past_limit

# Any script's letters and combining marks, but no spaces, quotation marks or mathematical signs.
_LETTER_OR_DIGIT = r"[^\x00-\/:-@\[-^`{-\xbf\xd7\xf7\u2000-\u200b\u200e-\u20ff\u2190-\u2bff\u3000]"
_LEVEL = r"\{[^{}]+\}"
_NAME = rf"(?![0-9])(?:{_LETTER_OR_DIGIT}|{_LEVEL})+"
_KEYWORD_TERMINALS = "\n".join(f'{word.upper()}: "{word}"' for word in sorted(KEYWORDS))

_GRAMMAR = rf"""
?expression: either | either IF either ELSE expression -> conditional
?either: both (OR both)*
?both: negation (AND negation)*
?negation: comparison | NOT negation -> unary
?comparison: sum ((COMPARE | IN | NOT IN) sum)*
?sum: product (SIGN product)*
?product: factor ((STAR | DIVIDE) factor)*
?factor: power | SIGN factor -> unary
?power: postfix (POWER factor)?
?postfix: NUMBER -> number
    | (TRUE | FALSE) -> truth
    | STRING -> string
    | NAME -> name
    | OPEN (expression | comprehension) CLOSE -> group
    | LEFT (expression ("," expression)* ","? | comprehension)? RIGHT -> list
    | postfix "." NAME -> attribute
    | postfix LEFT expression ("," expression)* RIGHT -> index
    | postfix OPEN (_arguments (BAR _arguments)? | comprehension)? CLOSE -> call
_arguments: argument ("," argument)*
?argument: expression | STAR -> open | NAME "=" expression -> keyword
comprehension: expression loop+
loop: FOR (_names | OPEN _names CLOSE) IN either (IF either)*
_names: NAME ("," NAME)*

{_KEYWORD_TERMINALS}
NAME: /{_NAME}/
NUMBER: /(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?/
STRING: /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/
COMPARE: /[<>=!~]=|[<>~]/
POWER: /\^|\*\*/
SIGN: /[+-]/
DIVIDE: /[\/%]/
STAR: "*"
BAR: "|"
OPEN: "("
CLOSE: ")"
LEFT: "["
RIGHT: "]"
%ignore /\s+/
"""
_CHAINS: dict[str, type[tree.Chain]] = {
    "either": tree.Logic,
    "both": tree.Logic,
    "comparison": tree.Comparison,
    "sum": tree.Sum,
    "product": tree.Product,
    "power": tree.Power,
}
_LOOKALIKES = {
    **dict.fromkeys("“”„", 'a plain "'),
    **dict.fromkeys("‘’", "a plain '"),
    **dict.fromkeys("−–—", "-"),
    **dict.fromkeys("×·", "*"),
    **{"≥": ">=", "≤": "<=", "≠": "!=", "≈": "~=", "∣": "|", "=": "==", "&": "and", "|": "or"},
    **dict(zip("₀₁₂₃₄₅₆₇₈₉", "0123456789", strict=True)),
    **{"!": "not", "²": "^2", "∈": "in"},
}


@cache
def _lark() -> Lark:
    # Building the tables takes a quarter of a short run, so Lark keeps them beside the bytecode.
    # It rebuilds them if they are stale, damaged or cannot be written.
    tables = __spec__.cached and f"{__spec__.cached}.lark"
    return Lark(_GRAMMAR, start="expression", parser="lalr", lexer="basic", cache=tables or False)


@cache
def is_name(text: str) -> bool:
    plain = (text.isascii() and text.isidentifier()) or (
        re.fullmatch(_NAME, text) and "{" not in text
    )
    return bool(plain) and text not in KEYWORDS and text != "_"


def parse(scalar: Scalar) -> Syntax:
    try:
        number = read_number(scalar.text)
    except InputError as error:
        raise error.at(scalar) from None
    if number is not None:
        return tree.constant(number, scalar)
    if len(scalar.text) > limits.expression_length:
        raise past_limit("the length of this expression", "expression_length", scalar)
    try:
        parsed = _lark().parse(scalar.text)
    except UnexpectedInput as error:
        raise _syntax_error(error, scalar) from None
    return _Builder(scalar).build(parsed, 0)[0]


def parse_with_hint(scalar: Scalar, hint: str) -> Syntax:
    """Parses text of one expected form, with a hint that replaces the parser's own."""
    try:
        return parse(scalar)
    except InputError as error:
        error.hint = hint
        raise


def _syntax_error(error: UnexpectedInput, scalar: Scalar) -> InputError:
    text = scalar.text
    token = getattr(error, "token", None)
    if not text.strip():
        return InputError("an expression is missing here", scalar)
    if token is not None and token.type == "$END":
        hint = None
        if text.count("(") > text.count(")") or text.count("[") > text.count("]"):
            hint = COMMA_HINT if scalar.in_brackets else "a closing bracket is missing"
        elif "ELSE" in getattr(error, "expected", ()):
            hint = "an if needs its else: a if condition else b"
        last = len(text.rstrip())
        return InputError("the expression ends too soon", scalar.span_within(last - 1, last), hint)
    start = error.pos_in_stream or 0
    found = str(token) if token is not None else text[start]
    hint = f"write {_LOOKALIKES[found]} instead" if found in _LOOKALIKES else None
    if found in "\"'":
        hint = "this quote is never closed"
    elif re.match(r"for[ _]?all\b", text[start:]):
        hint = "a range goes beside the claim, as for_all: alpha > 0"
    elif found == "," and re.fullmatch("[0-9],[0-9]", text[start - 1 : start + 2]):
        hint = "write a decimal with a point"
    elif re.fullmatch(_NAME, found) or found[0] in "0123456789":
        before = re.search(r"[\w ]*$", text[max(0, start - 100) : start])
        after = re.match(r"[\w ]*", text[start : start + 100])
        phrase = ((before[0] if before else "") + (after[0] if after else found)).strip()
        hint = f'if this is text, quote it: "{phrase}"'
        if re.search(r"(?:\b[0-9.]+|\)) *$", text[:start][-50:]):
            hint = f"to multiply, write *; {hint}"
    elif keyword := re.search(r"\b(not|and|or|in|if|for|else) *$", text[:start][-20:]):
        hint = f'if "{keyword[1]}" is a word here, quote it: "{keyword[1]}"'
    place = scalar.span_within(start, start + len(found))
    return InputError(f'unexpected "{abridged(found)}" in this expression', place, hint)


class _Builder:
    """Lark's parse tree to ours. Each method also returns the extent, brackets included."""

    def __init__(self, scalar: Scalar) -> None:
        self.scalar = scalar

    def build(self, parsed: Tree[Token], depth: int) -> tuple[Syntax, int, int]:
        if depth > NESTING:
            raise self.too_deep()
        parts: list[Any] = []
        extents = []
        for child in parsed.children:
            if isinstance(child, Token):
                part, first, last = child, child.start_pos or 0, child.end_pos or 0
                parts.append(part)
            else:
                built, first, last = self.build(child, depth + 1)
                parts.append(built)
            extents.append((first, last))
        start, end = extents[0][0], extents[-1][1]
        try:
            result = self.assemble(str(parsed.data), parts)
        except InputError as error:
            raise error.at(self.scalar.span_within(start, end)) from None
        if parsed.data != "group":
            tree.placed(result, self.scalar, start, end)
        if result.height > NESTING:
            raise self.too_deep()
        return result, start, end

    def too_deep(self) -> InputError:
        message = f"this expression's nesting is past the limit of {NESTING} levels"
        return InputError(message, self.scalar, "give its parts names under define")

    def assemble(self, rule: str, parts: list[Any]) -> Syntax:
        nodes = tuple(part for part in parts if isinstance(part, Syntax))
        match rule:
            case "number":
                return tree.Constant(read_word(str(parts[0])))
            case "truth":
                return tree.Constant(parts[0] == "true")
            case "string":
                return tree.Constant(read_quoted(_unescaped(parts[0][1:-1])))
            case "name":
                return self.with_levels(tree.Name(_name(parts[0])), parts[0])
            case "open":
                return tree.Open()
            case "group":
                return nodes[0]
            case "list":
                alone = len(nodes) == 1 and isinstance(nodes[0], tree.Comprehension)
                unbracketed = alone and not self.text_before(parts[0], nodes[0])
                return nodes[0] if unbracketed else tree.ListOf(nodes)
            case "unary":
                return tree.Unary(str(parts[0]), nodes[0])
            case "conditional":
                return tree.Conditional(*nodes)
            case "attribute":
                return self.with_levels(tree.Attribute(nodes[0], _name(parts[1])), parts[1])
            case "index":
                return tree.Index(nodes[0], self.position(nodes[1:], parts[1], parts[-1]))
            case "keyword":
                return _Keyword(str(parts[0]), nodes[0])
            case "call":
                return _call(parts)
            case "loop":
                names = [str(p) for p in parts if isinstance(p, Token) and p.type == "NAME"]
                if any("{" in name for name in names):
                    raise InputError("a variable's name has no level")
                if len(set(names) - {"_"}) < len(names) - names.count("_"):
                    raise InputError("this loop names a variable twice")
                return tree.Loop(tuple(names), nodes[0], nodes[1:])
            case "comprehension":
                return tree.Comprehension(nodes[0], tuple(parts[1:]))
        between = " ".join(part if isinstance(part, Token) else "\0" for part in parts)
        operators = [operator.strip() for operator in between.split("\0")[1:-1]]
        return _CHAINS[rule](nodes, tuple(operators))

    def with_levels(self, named: tree.Named, name: Token) -> Syntax:
        for braces in re.finditer(_LEVEL, name):
            start = (name.start_pos or 0) + braces.start()
            try:
                parsed = _lark().parse(braces[0][1:-1])
            except UnexpectedInput:
                place = self.scalar.span_within(start, start + len(braces[0]))
                hint = "a list goes in [ ], and a level in { }, as in L{depth} or S{n + 1}"
                raise InputError("these braces hold no expression", place, hint) from None
            for token in parsed.scan_values(lambda value: isinstance(value, Token)):
                token.start_pos = (token.start_pos or 0) + start + 1
                token.end_pos = (token.end_pos or 0) + start + 1
            named.levels += (self.build(parsed, 0)[0],)
        return named

    def position(self, parts: tuple[Syntax, ...], left: Token, right: Token) -> Syntax:
        """`norms[u, w]` looks up the list `[u, w]`."""
        if len(parts) == 1:
            return parts[0]
        return tree.placed(tree.ListOf(parts), self.scalar, left.start_pos or 0, right.end_pos)

    def text_before(self, bracket: Token, inner: Syntax) -> bool:
        """Whether a lone comprehension in a list has brackets of its own: `[[x for …]]`."""
        between = self.scalar.text[bracket.end_pos : inner.start]
        return bool(between.strip()) or _has_own_brackets(inner)


def _has_own_brackets(comprehension: Syntax) -> bool:
    assert isinstance(comprehension, tree.Comprehension)
    return comprehension.end > comprehension.loops[-1].end


@numerous
class _Keyword(Syntax):
    name: str
    value: Syntax

    def children(self) -> tuple[Syntax, ...]:
        return (self.value,)


def _name(token: Token) -> str:
    return str(token).replace(" ", "")


def _call(parts: list[Any]) -> tree.Call:
    callee = parts[0]
    if isinstance(callee, tree.Name):
        scene, name = None, callee.name
    elif isinstance(callee, tree.Attribute) and isinstance(callee.owner, tree.Name):
        scene, name = callee.owner.name, callee.name
    else:
        raise InputError("only a name can be called", hint="to multiply, write *")
    groups: list[list[Syntax]] = [[]]
    keywords: dict[str, Syntax] = {}
    for part in parts[2:-1]:
        if isinstance(part, Token):
            groups.append([])
        elif isinstance(part, _Keyword):
            if part.name in keywords:
                raise InputError(f'"{part.name}" is given twice', part)
            keywords[part.name] = part.value
        elif keywords:
            raise InputError("an argument without a name cannot follow a named one", part)
        else:
            groups[-1].append(part)
    givens = tuple(groups[1]) if len(groups) > 1 else None
    call = tree.Call(scene, name, tuple(groups[0]), givens, keywords)
    call.levels = callee.levels
    return call


def _unescaped(text: str) -> str:
    escapes = {"n": "\n", "t": "\t"}
    return re.sub(r"\\([\\\"'nt])", lambda found: escapes.get(found[1], found[1]), text)
