"""The shortest of some equal forms of a SymPy formula.

It is read as a quotient of polynomials, whose variables are its powers and calls. Only identities
of polynomials and of positive bases are used, so each form has a value wherever the first does.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import sympy

_HIGHEST_DEGREE = 100
_MOST_VARIABLES = 8
_MOST_TERMS = 3_000
_LARGEST_FACTORED = 10**12


class _Variables(dict[Any, Any]):
    """A variable for each part that is no sum or product. In primes, 4^x is the square of 2^x."""

    def __init__(self, is_in_primes: bool) -> None:
        self.is_in_primes = is_in_primes

    def __missing__(self, part: Any) -> Any:
        return self.setdefault(part, sympy.Dummy())

    def _power(self, base: Any, exponent: Any) -> Any:
        whole, rest = exponent.as_coeff_Mul(rational=True)
        return self[base ** (rest / whole.q)] ** whole.p

    def put_in(self, formula: Any) -> Any:
        if formula.is_Rational or formula.is_Symbol:
            return formula
        if formula.is_Add or formula.is_Mul:
            return formula.func(*map(self.put_in, formula.args))
        base, exponent = formula.as_base_exp()
        if exponent.is_Integer and exponent != 1:
            return self.put_in(base) ** exponent
        is_small = base.is_Rational and base > 0 and max(base.p, base.q) <= _LARGEST_FACTORED
        if is_small and self.is_in_primes:
            primes = sympy.factorrat(base).items()
            return sympy.Mul(*(self._power(sympy.Integer(p), n * exponent) for p, n in primes))
        if base == sympy.E:
            return self._power(base, exponent)
        return self[formula.func(*map(simplest, formula.args)) if formula.args else formula]

    def take_out(self, formula: Any) -> Any:
        return _tidied(formula.xreplace({variable: part for part, variable in self.items()}))


def _tidied(formula: Any) -> Any:
    return formula.replace(lambda part: part.is_Pow, _plain_exponent)


def _plain_exponent(power: Any) -> Any:
    """2^(2x) as 4^x, and sqrt(exp(x)) as exp(x/2), since every x is real."""
    if power.base.func is sympy.exp:
        return sympy.exp(power.base.args[0] * power.exp)
    whole, rest = power.exp.as_coeff_Mul()
    is_short = power.base.is_Integer and power.base > 0 and whole.is_Integer and 1 < whole <= 6
    return (power.base**whole) ** rest if is_short else power


def _degrees(formula: Any) -> tuple[int, int]:
    """Upper bounds on the degrees of the numerator and the denominator, without expanding."""
    if formula.is_Pow:
        top, bottom = (abs(int(formula.exp)) * each for each in _degrees(formula.base))
        return (top, bottom) if formula.exp > 0 else (bottom, top)
    parts = [*map(_degrees, formula.args)]
    bottom = sum(below for _, below in parts)
    if formula.is_Add:
        return max(above + bottom - below for above, below in parts), bottom
    return sum(above for above, _ in parts) + formula.is_Symbol, bottom


def _length(formula: Any) -> int:
    """A fraction within a fraction counts for more than it takes to write."""
    below = [each.base for each in formula.atoms(sympy.Pow) if each.exp.is_negative]
    nested = sum(sympy.denom(term) != 1 for each in below for term in sympy.Add.make_args(each))
    return len(str(formula)) + 10 * nested


def _quotients(formula: Any, variables: _Variables) -> list[Any]:
    quotient = variables.put_in(formula)
    count, degree = len(quotient.free_symbols), max(_degrees(quotient))
    is_small = count <= _MOST_VARIABLES and degree <= _HIGHEST_DEGREE
    if not is_small or (count > 1 and sympy.binomial(degree + count, count) > _MOST_TERMS):
        return []
    factored = sympy.factor(quotient)
    return [*map(variables.take_out, (factored, sympy.cancel(factored)))]


def _with_one_logarithm(formula: Any) -> list[Any]:
    """Each argument is positive, or the formula would have no value."""
    terms = [each.as_coeff_Mul() for each in sympy.Add.make_args(formula)]
    logs = [(n, x.args[0]) for n, x in terms if x.func is sympy.log and n.is_Integer and abs(n) < 9]
    if len(logs) < 2:
        return []
    rest = formula - sum(n * sympy.log(x) for n, x in logs)
    product = sympy.Mul(*(x**n for n, x in logs))
    return [rest + sign * sympy.log(simplest(product**sign)) for sign in (1, -1)]


@lru_cache(maxsize=1000)
def simplest(formula: Any) -> Any:
    forms = [*_quotients(formula, _Variables(True)), *_quotients(formula, _Variables(False))]
    parts = sympy.Mul.make_args(formula)
    if sum(each.is_Add for each in parts) == 1:  # a factor may cancel once it is multiplied in
        forms.append(_tidied(sympy.expand_mul(formula, deep=False)))
    best = min([*forms, _tidied(formula)], key=_length)
    return min([best, *_with_one_logarithm(best)], key=_length)
