"""An expression as a SymPy formula in its parameters. SymPy only prints what normal forms found."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, assert_never

import sympy
from flint import fmpq

from rsacheck.arithmetic.atoms import Atom, AtomKind, Form, Monomial, atoms_within
from rsacheck.arithmetic.precision import precision
from rsacheck.arithmetic.varying.box_forms import Steps
from rsacheck.arithmetic.varying.range_arithmetic import RangeArithmetic
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.intervals import Box, Interval
from rsacheck.base.values.kinds import RATIONAL, Distribution, Rational, Value
from rsacheck.engines.evaluation.model import Engine
from rsacheck.files.reading.quantifiers import read_ranges, whole_line
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution.fits import reads_fit
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.parser import is_name
from rsacheck.language.syntax.source import standalone
from rsacheck.limits import limits
from rsacheck.provers.proving.ladder import Ladder, read
from rsacheck.provers.proving.ranges import checked_box, own_values
from rsacheck.tools.explaining.simplifying import simplest

_MOST_SYMBOLS = 5_000
_MOST_TO_SIMPLIFY = 400
_PRECISION = 192


@dataclass
class ClosedForm:
    box: Box  # where it is valid
    outcomes: Sequence[Value] | None
    formulas: list[Any]


def closed_form(
    ladder: Ladder, node: tree.Syntax, settings: Settings, over: Sequence[str]
) -> ClosedForm:
    """`over` holds ranges, or bare parameters for which a range is to be found."""
    given = read_ranges([standalone(text, "<--symbolic>") for text in over if not is_name(text)])
    bare = [text for text in over if is_name(text)]
    for each in given:
        if each.parameter in bare:
            raise InputError(f"{each.parameter} is given twice", each.written, "remove one")
    unlimited = [whole_line(name, "<--symbolic>") for name in bare]
    if reads_fit(ladder.resolve(node)):
        raise InputError("a best value has no closed form", node)
    box = checked_box(ladder, [*given, *unlimited], settings)
    failure: Exception = Undecided("it has no single closed form")
    for attempt in _boxes(ladder, box, bare):
        try:
            return _on(ladder, node, settings, attempt)
        except (InputError, Undecided) as error:
            failure = error
    if isinstance(failure, Undecided):
        raise Undecided(
            f'{failure}; name a narrower range, as in --symbolic "0 < {next(iter(box))} < 1"'
        )
    raise failure


def _boxes(ladder: Ladder, box: Box, bare: list[str]) -> Iterator[Box]:
    """Open boxes, from the widest that is usual to a small one beside the scene's own values."""
    defaults = own_values(ladder)
    opened = {name: each.interior for name, each in box.items()}
    if any(each.is_point for each in box.values()):
        raise InputError(
            "a closed form needs a range of some width", hint="for one value, use --with"
        )
    positive, unit = Interval(fmpq(0), None), Interval(fmpq(0), fmpq(1))
    yield opened | dict.fromkeys(bare, positive)
    if bare:
        yield opened | {name: positive if name == "alpha" else unit for name in bare}
        for width in (fmpq(1, 10), fmpq(1, 1000)):
            yield opened | {n: Interval(defaults[n] - width, defaults[n] + width) for n in bare}


def _on(ladder: Ladder, node: tree.Syntax, settings: Settings, box: Box) -> ClosedForm:
    with precision(_PRECISION):
        numbers = RangeArithmetic(_PRECISION, box, Steps(limits.range_steps), 150)
        parameters = {name: numbers.parameter(name) for name in box}
        model = Engine(ladder.scenes, numbers).model(ladder.scope.home, settings | parameters)
        value = read(ladder.compile(node), node, model)
    if isinstance(value, Distribution):
        return ClosedForm(box, value.outcomes, list(map(_formula, value.probabilities)))
    return ClosedForm(box, None, [_formula(value)])


def _rational(number: Rational) -> Any:
    return sympy.Rational(int(fmpq(number).p), int(fmpq(number).q))


def _formula(value: Value) -> Any:
    if isinstance(value, float):
        return sympy.oo if value > 0 else -sympy.oo
    if isinstance(value, RATIONAL) and not isinstance(value, bool):
        return _rational(value)
    if not isinstance(value, Form):
        raise InputError(
            "only a number or a distribution has a closed form", hint="leave out the comparison"
        )
    atoms = atoms_within(value.monomial.powers)
    sizes: dict[Atom, int] = {}
    for atom in atoms:
        sizes[atom] = 1 + sum(sizes[part] for part in atom.parts())
    size = sum(sizes[atom] for atom in value.monomial.powers)
    if size > _MOST_SYMBOLS:
        raise InputError(f"the closed form would have more than {_MOST_SYMBOLS:,} symbols")
    formulas: dict[Atom, Any] = {}
    for atom in atoms:
        formulas[atom] = atom.orientation * _of_atom(atom, formulas)
    formula = _of_form(value, formulas)
    return simplest(formula) if size < _MOST_TO_SIMPLIFY else formula


def _of_atom(atom: Atom, formulas: dict[Atom, Any]) -> Any:
    match atom.kind:
        case AtomKind.RADIX | AtomKind.LONG:
            return _rational(atom.argument)
        case AtomKind.PI:
            return sympy.pi
        case AtomKind.PARAMETER:
            return sympy.Symbol(atom.argument)
        case AtomKind.SUM:
            return sympy.Add(*(_of_form(term, formulas) for term in atom.argument))
        case AtomKind.EXP:
            return sympy.exp(_of_monomial(atom.argument, formulas))
        case AtomKind.LOG:
            return sympy.log(formulas[atom.argument])
        case AtomKind.ABS:
            return sympy.Abs(_of_form(atom.argument, formulas))
        case AtomKind.CALL:
            primitive, *args = atom.argument
            return primitive.in_sympy(sympy, *(_of_form(each, formulas) for each in args))
    assert_never(atom.kind)


def _of_form(form: Form, formulas: dict[Atom, Any]) -> Any:
    return _rational(form.coefficient) * _of_monomial(form.monomial, formulas)


def _of_monomial(monomial: Monomial, formulas: dict[Atom, Any]) -> Any:
    """Exponentials of logarithms read better as powers, one for each exponent: (3/4)**alpha."""
    factors = []
    bases: dict[Any, list[Any]] = {}
    for atom, exponent in monomial.powers.items():
        inner = atom.argument.powers if atom.kind is AtomKind.EXP else {}
        log = next((a for a, e in inner.items() if a.kind is AtomKind.LOG and e == 1), None)
        if log is None:
            factors.append(formulas[atom] ** _rational(exponent))
        else:
            rest = sympy.Mul(
                *(formulas[a] ** _rational(e) for a, e in inner.items() if a is not log)
            )
            bases.setdefault(rest, []).append(
                formulas[log.argument] ** _rational(exponent * log.orientation)
            )
    return sympy.Mul(*factors, *(sympy.Mul(*parts) ** rest for rest, parts in bases.items()))
