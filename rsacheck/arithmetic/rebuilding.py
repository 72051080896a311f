"""A normal form worked out again: at other values, in another arithmetic, or as text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Protocol, assert_never

from flint import fmpq

from rsacheck.arithmetic.atoms import Algebra, Atom, AtomKind, Form, Monomial, atoms_within
from rsacheck.arithmetic.primitive import Primitive
from rsacheck.base.errors import Undecided
from rsacheck.base.values.kinds import RATIONAL, Number
from rsacheck.base.values.printing import rational_text


class Operations(Protocol):
    """An operand is a rational, or what one of these returned."""

    def add(self, terms: Iterable[Any], /) -> Any: ...
    def product(self, factors: Iterable[Any], /) -> Any: ...
    def power(self, base: Any, exponent: Any, /) -> Any: ...
    def exp(self, exponent: Any, /) -> Any: ...
    def log(self, number: Any, /) -> Any: ...
    def absolute(self, number: Any, /) -> Any: ...
    def apply(self, primitive: Primitive, /, *args: Any) -> Any: ...
    def pi(self) -> Any: ...


def rebuilt(
    form: Form, by: Operations, parameters: Mapping[str, Any], own: Algebra | None = None
) -> Any:
    """Computes a form by other operations. Given their shared algebra, constants are kept."""
    values: dict[Atom, Any] = {}

    def of_monomial(monomial: Monomial) -> Any:
        return by.product(
            [
                own.from_powers({atom: exponent})
                if own and not atom.varies
                else by.power(values[atom], exponent)
                for atom, exponent in monomial.powers.items()
            ]
        )

    def of_form(inner: Form) -> Any:
        return by.product((inner.coefficient, of_monomial(inner.monomial)))

    for atom in atoms_within(form.monomial.powers):
        if own and not atom.varies:
            continue
        match atom.kind:
            case AtomKind.PARAMETER:
                result = parameters[atom.argument]
            case AtomKind.SUM:
                result = by.add(map(of_form, atom.argument))
            case AtomKind.EXP:
                result = by.exp(of_monomial(atom.argument))
            case AtomKind.LOG:
                result = by.log(values[atom.argument])
            case AtomKind.ABS:
                result = by.absolute(of_form(atom.argument))
            case AtomKind.CALL:
                result = by.apply(atom.argument[0], *map(of_form, atom.argument[1:]))
            case AtomKind.RADIX | AtomKind.LONG:
                result = atom.argument
            case AtomKind.PI:
                result = by.pi()
            case _:
                assert_never(atom.kind)
        if type(result) is float:
            raise Undecided("the form is not continuous there")
        values[atom] = by.product((atom.orientation, result))
    return of_form(form)


class _Text(NamedTuple):
    text: str
    is_closed: bool = True  # so it needs no brackets
    is_sum: bool = False
    as_power: tuple[Any, Any] | None = None  # if it is the second times the log of the first


def _text(operand: Any) -> _Text:
    if not isinstance(operand, RATIONAL):
        return operand  # type: ignore[no-any-return]
    return _Text(str(operand), operand >= 0 and fmpq(operand).q == 1)


class _Writing:
    def __init__(self, writes_powers: bool = False) -> None:
        self.writes_powers = writes_powers

    def add(self, terms: Iterable[Any]) -> _Text:
        texts = sorted((_text(each).text for each in terms), key=lambda text: text[0] == "-")
        return _Text(" + ".join(texts).replace("+ -", "- "), False, True)

    def product(self, factors: Iterable[Any]) -> Any:
        scale, others = fmpq(1), []
        for each in factors:
            if isinstance(each, RATIONAL):
                scale *= each
            else:
                others.append(each)
        if not others or (scale == 1 and len(others) == 1):
            return others[0] if others else scale
        texts = [f"({e.text})" if e.is_sum or e.text[0] == "-" else e.text for e in others]
        lead = "" if scale == 1 else "-" if scale == -1 else f"{scale} * "
        found, logs = _Text(lead + " * ".join(texts), False), [e for e in others if e.as_power]
        if len(logs) != 1 or not self.writes_powers:
            return found
        base, times = logs[0].as_power
        rest = self.product([scale, times, *(each for each in others if each is not logs[0])])
        return found._replace(as_power=(base, rest))

    def power(self, base: Any, exponent: Any) -> Any:
        if exponent == 1:
            return base
        parts = (
            each.text if each.is_closed else f"({each.text})"
            for each in map(_text, (base, exponent))
        )
        return _Text("^".join(parts), False)

    def exp(self, exponent: Any) -> Any:
        if self.writes_powers and (parts := _text(exponent).as_power):
            return self.power(*parts)
        return _Text(f"exp({_text(exponent).text})")

    def log(self, number: Any) -> _Text:
        return _Text(f"log({_text(number).text})", as_power=(number, 1))

    def absolute(self, number: Any) -> _Text:
        return _Text(f"abs({_text(number).text})")

    def apply(self, primitive: Primitive, /, *args: Any) -> _Text:
        return _Text(f"{primitive.name}({', '.join(_text(each).text for each in args)})")

    def pi(self) -> _Text:
        return _Text("pi")


def formula_for(*terms: Form) -> str:
    """Their sum, for display. A long formula is only counted."""
    atoms = atoms_within(atom for each in terms for atom in each.monomial.powers)
    names = {e.argument: _Text(e.argument) for e in atoms if e.kind is AtomKind.PARAMETER}
    by, text = _Writing(writes_powers=True), ""
    if len(atoms) < 30 and len(terms) < 30:
        text = by.add(rebuilt(each, by, names) for each in terms).text
    return text if 0 < len(text) < 240 else f"a formula of {len(atoms) + len(terms):,} parts"


def expression_for(constant: Number) -> str:
    """The constant as it would be written in a claim."""
    if isinstance(constant, Form):
        return _text(rebuilt(constant, _Writing(), {})).text
    assert isinstance(constant, RATIONAL)
    return rational_text(constant)
