"""An expression in a paper's notation, with only the brackets that its meaning needs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum, auto
from typing import NamedTuple, assert_never, cast

from rsacheck.base.values.printing import source_text
from rsacheck.language.model.scenes import Definition
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.parser import parse
from rsacheck.language.syntax.source import standalone
from rsacheck.language.syntax.tree import Syntax
from rsacheck.output.latex.prose import GREEK, escaped, letters_for

# Where a displayed equation may go on to a new line.
BREAK = "\0"

_SIGNS = {
    **{"==": "=", "!=": r"\neq", "<=": r"\leq", ">=": r"\geq", "~=": r"\approx", "~": r"\sim"},
    **{"in": r"\in", "not in": r"\notin", "and": r"\land", "or": r"\lor"},
    **{"*": r"\cdot", "%": r"\bmod"},
}
_OPERATORS = ("exp", "log", "min", "max")
_BIG = {"sum": r"\sum", "product": r"\prod", "min": r"\min", "max": r"\max"}
_QUANTIFIERS = {"all": r"\forall", "any": r"\exists"}
_WIDEST_CASE, _WIDEST_UNBROKEN = 60, 22  # characters as set
_LONGEST_IN_A_FRACTION = 70  # characters as written, since a fraction cannot be broken


class _Rank(IntEnum):
    """How tightly a formula binds."""

    QUANTIFIED = auto()
    OR = auto()
    AND = auto()
    COMPARISON = auto()
    SUM = auto()
    BIG = auto()  # a sum over a set, which takes in any product after it
    QUOTIENT = auto()  # with a slash, which a reader may take to bind less tightly
    PRODUCT = auto()
    POWER = auto()
    ATOM = auto()


class _Formula(NamedTuple):
    text: str
    rank: _Rank = _Rank.ATOM

    def at(self, rank: _Rank) -> str:
        return self.text if self.rank >= rank else f"({self.text})"


def number(written: str) -> str:
    found = re.sub(r"[eE]\+?(-?[0-9]+)", r" \\times 10^{\1}", written)
    return re.sub(r"\^\((.*)\)", r"^{\1}", found)


def _unbroken(text: str) -> str:
    return text.replace(BREAK, "")


class Notation:
    """`defined` are the scene's own names, which take no built-in function's notation.

    A displayed formula has large fractions and cases. Any other can be broken across lines.
    """

    def __init__(self, defined: Collection[str] = (), is_displayed: bool = False) -> None:
        self.defined, self.is_displayed = defined, is_displayed

    def formula(self, node: Syntax) -> str:
        return self._of(node).text

    def inline(self, node: Syntax) -> str:
        return "$" + self.formula(node).replace(BREAK, r"\allowbreak ") + "$"

    def head(self, definition: Definition, name: str | None = None) -> str:
        """A definition's head without its domains, and perhaps at one level."""
        name, count = name or definition.name, definition.outcome_count
        named = self.formula(parse(standalone(name)))
        variables = [*map(self._name, definition.variables)]
        if name == "meaning" and len(variables) == 2 and not count:
            return rf"[\![{variables[0]}]\!]({variables[1]})"
        named = "P" if name == "prior" and "P" not in self.defined else named
        groups = (", ".join(each) for each in (variables[:count], variables[count:]) if each)
        return named + ("(" + r" \mid ".join(groups) + ")" if variables else "")

    def _word(self, name: str) -> str:
        if letters_for(self.defined).get(name):
            return f"\\{name}"
        return name if re.fullmatch("[A-Za-z]", name) else rf"\text{{{escaped(name)}}}"

    def _name(self, name: str, levels: Sequence[Syntax] = ()) -> str:
        """`S1_word` has a level and a kind, and `x_size` an index."""
        found = re.fullmatch(r"([^\W\d_]+)([0-9]+|\{[^{}]*\})?(?:_([^\W\d_]\w*))?", name)
        if not found or not (len(found[1]) == 1 or found[1] in GREEK.values() or levels):
            return self._word(name)
        base, level, kind = self._word(found[1]), found[2], found[3] and self._word(found[3])
        if level is None:
            return f"{base}_{{{kind}}}" if kind else base
        level = _unbroken(self.formula(levels[0])) if levels else level
        upright = rf"^{{\text{{{escaped(found[3])}}}}}" if kind else ""  # so it is no exponent
        return f"{base}_{{{level}}}{upright}"

    def _listed(self, nodes: Iterable[Syntax]) -> str:
        return f", {BREAK}".join(map(self.formula, nodes))

    def _of(self, given: Syntax) -> _Formula:
        match node := cast(tree.Expression, given):
            case tree.Constant():
                return _constant(node)
            case tree.Name():
                text = self._name(node.name, node.levels)
                return _Formula(text, _Rank.POWER if "}^{" in text else _Rank.ATOM)
            case tree.Open():
                return _Formula(r"{\cdot}")
            case tree.ListOf():
                return _Formula(f"[{self._listed(node.items)}]")
            case tree.Unary(operator="not"):
                return _Formula(rf"\neg {self._of(node.operand).at(_Rank.ATOM)}", _Rank.COMPARISON)
            case tree.Unary():
                return _Formula(node.operator + self._of(node.operand).at(_Rank.BIG), _Rank.SUM)
            case tree.Sum():
                return self._chain(node, _Rank.SUM, _Rank.SUM)
            case tree.Product():
                return self._product(node)
            case tree.Power():
                base, exponent = map(self._of, node.operands)
                text = f"{base.at(_Rank.ATOM)}^{{{_unbroken(exponent.text)}}}"
                return _Formula(text, _Rank.POWER)
            case tree.Comparison():
                return self._chain(node, _Rank.COMPARISON, _Rank.SUM)
            case tree.Logic():
                rank = _Rank.OR if node.operators[0] == "or" else _Rank.AND
                return self._chain(node, rank, _Rank.COMPARISON)
            case tree.Conditional():
                return self._conditional(node)
            case tree.Attribute():
                owner = self._of(node.owner).at(_Rank.ATOM)
                return _Formula(f"{owner}.{self._name(node.name, node.levels)}")
            case tree.Index():
                place = node.position
                is_bare = isinstance(place, tree.ListOf) and len(place.items) > 1
                inner = self._listed(place.children() if is_bare else [place])
                return _Formula(f"{self._of(node.items).at(_Rank.ATOM)}[{inner}]")
            case tree.Call():
                return self._call(node)
            case tree.Comprehension():
                loops = f", {BREAK}".join(self._loops(node))
                return _Formula(f"[{self.formula(node.element)} : {BREAK}{loops}]")
            case tree.Cases():
                subject = self._name(node.variable)
                tests = [f"{subject} = {self.formula(key)}" for key in node.keys]
                return self._cases([*zip(node.branches, tests, strict=True)], node.otherwise)
        assert_never(node)

    def _chain(self, node: tree.Chain, rank: _Rank, of_first: _Rank) -> _Formula:
        first, *rest = map(self._of, node.operands)
        text = first.at(of_first)
        for sign, operand in zip(node.operators, rest, strict=True):
            text += f" {BREAK}{_SIGNS.get(sign, sign)} {operand.at(max(of_first, _Rank(rank + 1)))}"
        return _Formula(text, rank)

    def _product(self, node: tree.Product) -> _Formula:
        first, *rest = map(self._of, node.operands)
        is_short = all(len(each.text) <= _LONGEST_IN_A_FRACTION for each in node.operands)
        is_short &= len(node.text) <= 2 * _LONGEST_IN_A_FRACTION
        head = node.operands[0]
        is_negated = isinstance(head, tree.Unary) and head.operator == "-"
        is_negated = is_negated and self._of(*head.children()).rank > _Rank.QUOTIENT
        is_negated &= {*node.operators} == {"*"}
        for place, (sign, operand) in enumerate(zip(node.operators, rest, strict=True)):
            if sign == "/" and self.is_displayed and is_short:
                fraction = rf"\frac{{{first.text}}}{{{operand.text}}}"
                first = _Formula(_unbroken(fraction), _Rank.POWER)
                continue
            left = first.text if is_negated else first.at(_Rank.PRODUCT)
            is_last = place == len(rest) - 1 and sign == "*" and operand.rank is _Rank.BIG
            right = operand.text if is_last else operand.at(_Rank.POWER)
            rank = _Rank.PRODUCT if sign == "*" and not is_last else _Rank.QUOTIENT
            rank = _Rank.SUM if is_negated else _Rank.BIG if is_last else rank
            first = _Formula(f"{left} {BREAK}{_SIGNS.get(sign, sign)} {right}", rank)
        return first

    def _conditional(self, node: Syntax) -> _Formula:
        branches = []
        while isinstance(node, tree.Conditional):
            branches.append((node.then, self._of(node.condition).at(_Rank.OR)))
            node = node.otherwise
        return self._cases(branches, node)

    def _cases(self, branches: list[tuple[Syntax, str]], otherwise: Syntax | None) -> _Formula:
        rows = [(self._of(then).at(_Rank.OR), rf"\text{{if }} {test}") for then, test in branches]
        rows += [(self._of(otherwise).at(_Rank.OR), r"\text{otherwise}")] if otherwise else []
        if self.is_displayed and max(width(each) for row in rows for each in row) <= _WIDEST_CASE:
            is_narrow = (
                sum(max(map(width, each)) for each in zip(*rows, strict=True)) <= _WIDEST_CASE
            )
            between = " & " if is_narrow else r" \\ \qquad "
            lines = r" \\ ".join("{}" + between.join(row) for row in rows)
            return _Formula(_unbroken(rf"\begin{{cases}} {lines} \end{{cases}}"), _Rank.QUANTIFIED)
        parts = (rf"{then}\ {BREAK}{test}" for then, test in rows)
        return _Formula(rf";\ {BREAK}".join(parts), _Rank.QUANTIFIED)

    def _loops(self, node: tree.Comprehension) -> list[str]:
        lines = []
        for loop in node.loops:
            names = ", ".join(map(self._name, loop.variables))
            names = f"({names})" if loop.variables[1:] else names
            lines.append(rf"{names} \in {self._of(loop.items).at(_Rank.SUM)}")
            lines += (self._of(each).at(_Rank.OR) for each in loop.conditions)
        return lines

    def _over_a_set(self, name: str, over: tree.Comprehension) -> _Formula | None:
        loops, element = self._loops(over), self._of(over.element)
        if name in _QUANTIFIERS:
            ranges = f", {BREAK}".join(loops)
            text = rf"{_QUANTIFIERS[name]}\, {ranges} \colon {BREAK}{element.text}"
            return _Formula(text, _Rank.QUANTIFIED)
        if name not in _BIG or max(map(width, loops)) > (45 if self.is_displayed else 25):
            return None
        under = _unbroken(r" \\ {}".join(loops))
        under = rf"\substack{{{under}}}" if loops[1:] else under
        body = element.text if element.rank is _Rank.BIG else element.at(_Rank.PRODUCT)
        return _Formula(f"{_BIG[name]}_{{{under}}} {body}", _Rank.BIG)

    def _call(self, node: tree.Call) -> _Formula:
        is_plain = not (node.scene or node.keywords or node.givens is not None)
        is_built_in = is_plain and node.name not in self.defined
        match node.name, node.arguments:
            case name, (tree.Comprehension() as over,) if is_built_in:
                if found := self._over_a_set(name, over):
                    return found
            case "sqrt", (inner,) if is_built_in and len(inner.text) <= _LONGEST_IN_A_FRACTION:
                return _Formula(rf"\sqrt{{{_unbroken(self.formula(inner))}}}", _Rank.POWER)
            case "abs", (inner,) if is_built_in:
                return _Formula(rf"\lvert {self.formula(inner)} \rvert")
            case "meaning", (text, world) if is_plain:
                return _Formula(rf"[\![{self.formula(text)}]\!]({self.formula(world)})")
        head = self._name(node.name, node.levels)
        if is_built_in and node.name in _OPERATORS:
            head = f"\\{node.name}"
        elif node.name == "prior" and "P" not in self.defined:
            head = "P"
        keywords = [f"{self._name(key)} = {self.formula(x)}" for key, x in node.keywords.items()]
        inside = f", {BREAK}".join([*map(self.formula, node.arguments), *keywords])
        inside += "" if node.givens is None else rf" \mid {self._listed(node.givens)}"
        call = f"{self._word(node.scene) + '.' if node.scene else ''}{head}({inside})"
        return _Formula(_unbroken(call) if width(call) <= _WIDEST_UNBROKEN else call)


def _constant(node: tree.Constant) -> _Formula:
    written = node.text or source_text(node.value)
    if re.fullmatch(r"[-+]?[0-9.]+([eE][-+]?[0-9]+)?(/[0-9]+)?", written):
        is_plain = re.fullmatch("[0-9.]+", written)
        rank = _Rank.ATOM if is_plain else _Rank.SUM if written[0] in "-+" else _Rank.QUOTIENT
        return _Formula(number(written), rank)
    if isinstance(node.value, str) and written[:1] in ("'", '"'):
        return _Formula(rf"\text{{``{{}}{escaped(written[1:-1])}{{}}''}}")
    return _Formula(rf"\text{{{escaped(written)}}}")


def width(formula: str) -> int:
    """About how many characters wide a formula is set."""
    stacked = re.sub(
        r"\\begin\{cases\}(.*)\\end\{cases\}",
        lambda cases: "x" * 8 + max(cases[1].split(r" \\ "), key=width),
        formula,
    )
    signs = re.sub(r"\\(?!text\b|frac\b|substack\b)[A-Za-z]+|[=<>+-]", "..", stacked)
    return len(re.sub(r"\\[a-z]*|[${}^_\0 ]", "", signs))
