"""Whether Lean's kernel can compute a claim: a run in the prelude's arithmetic, counting its work.

It only decides which findings to export. None of its values reaches the Lean file.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NoReturn

from flint import arb, fmpq

from rsacheck.caching import by_identity
from rsacheck.evaluation.compiler import Compiler
from rsacheck.evaluation.frames import Code, Frame
from rsacheck.evaluation.library import Library
from rsacheck.evaluation.model import Engine
from rsacheck.evaluation.scene import Scene
from rsacheck.identity import has_lookalikes
from rsacheck.lean.source import LOOKALIKES, LeftOut
from rsacheck.model.scenes import Settings
from rsacheck.numbers.arithmetic import ArithmeticOf
from rsacheck.proving.ladder import Ladder, read_claim
from rsacheck.resolution.terms import Term, Variable, arguments_of
from rsacheck.values import (
    INFINITY,
    RATIONAL,
    TEXT,
    Number,
    Rational,
    Symbolic,
    Text,
    Truth,
    Value,
    brief,
    tokens,
)

MOST_STEPS = 40_000
_MOST_BITS = 1 << 16


@by_identity
class _Logs(Symbolic):
    """constant + Σ weight · log base."""

    constant: Rational
    weights: Mapping[Rational, Rational]  # by base


def _as_logs(number: Rational | _Logs) -> _Logs:
    return number if isinstance(number, _Logs) else _Logs(number, {})


def _irrational(what: str) -> NoReturn:
    raise LeftOut(f"irrational: it needs {what}")


def _outside_exp(number: Rational | _Logs) -> fmpq:
    if isinstance(number, _Logs):
        _irrational("a logarithm outside exp")
    return fmpq(number)


def _too_large(what: str) -> NoReturn:
    raise LeftOut(f"too large: {what}")


class _Rationals(ArithmeticOf[_Logs]):
    method = "exact"
    real_type = _Logs

    def __init__(self) -> None:
        super().__init__(64, _MOST_BITS)
        self.steps = 0

    def count(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MOST_STEPS:
            _too_large(f"it takes over {MOST_STEPS:,} steps, and Lean's kernel is slow")

    def _rational(self, *numbers: Value) -> None:
        self.count()
        for number in numbers:
            if type(self.number(number)) is float:
                _irrational("an infinity outside exp")
            if isinstance(number, _Logs):
                _outside_exp(number)

    def add(self, terms: Iterable[Value]) -> Number:
        terms = list(terms)
        self.count(len(terms))
        return super().add(terms)

    def multiply(self, left: Value, right: Value) -> Number:
        self.count()
        if not isinstance(left, RATIONAL):
            self._rational(right)
        result = super().multiply(left, right)
        if type(result) is float and result == INFINITY:
            self._rational(result)
        return result

    def divide(self, top: Value, bottom: Value) -> Number:
        self._rational(bottom)
        return super().divide(top, bottom)

    def power(self, base: Value, exponent: Value) -> Number:
        self._rational(base, exponent)
        return super().power(base, exponent)

    def compare(self, left: Value, right: Value, wanted: int) -> Truth:
        self._rational(left, right)
        return super().compare(left, right, wanted)

    def extreme(self, left: Value, right: Value, sign: int) -> Number:
        self._rational(left, right)
        return super().extreme(left, right, sign)

    def absolute(self, number: Value) -> Number:
        self._rational(number)
        return super().absolute(number)

    def _real(self, number: Rational) -> NoReturn:
        _too_large(f"a number in it has over {_MOST_BITS:,} bits")

    def _add(self, terms: list[Rational | _Logs]) -> Number:
        constant: Rational = 0
        weights: dict[Rational, Rational] = {}
        for term in map(_as_logs, terms):
            constant += term.constant
            for base, weight in term.weights.items():
                weights[base] = weights.get(base, 0) + weight
        return _Logs(constant, weights)

    def _multiply(self, left: Rational | _Logs, right: Rational | _Logs) -> Number:
        logs, factor = _as_logs(left), _outside_exp(right)
        return _Logs(logs.constant * factor, {b: w * factor for b, w in logs.weights.items()})

    def _divide(self, top: Rational | _Logs, bottom: Rational | _Logs) -> Number:
        return self._multiply(top, 1 / _outside_exp(bottom))

    def _power(self, base: Rational | _Logs, exponent: Rational | _Logs) -> Number:
        base, exponent = _outside_exp(base), _outside_exp(exponent)
        if exponent.q == 1:
            self._real(base)
        if exponent.q <= base.height_bits():
            degree = int(exponent.q)
            root = fmpq(base.p.root(degree), base.q.root(degree))
            if root**degree == base:
                return self.power(root, int(exponent.p))
        _irrational(f"{brief(base)} to the power {brief(exponent)}")

    def _exp(self, exponent: Rational | _Logs) -> Number:
        logs = _as_logs(exponent)
        if logs.constant:
            _irrational(f"exp({brief(logs.constant)})")
        return self.product(self.power(base, weight) for base, weight in logs.weights.items())

    def _log(self, number: Rational | _Logs) -> Number:
        return _Logs(0, {_outside_exp(number): 1})

    def _abs(self, number: _Logs) -> Number:
        return abs(_outside_exp(number))

    def _signs(self, number: _Logs, wanted: int) -> int:
        return self.signs(_outside_exp(number), wanted)

    def _normal_cdf(self, number: Rational | _Logs) -> Number:
        _irrational("normal_cdf")

    def pi(self) -> Number:
        _irrational("pi")

    def _enclosure(self, number: Rational | _Logs) -> arb:
        return arb(_outside_exp(number))


class _CountingCompiler(Compiler):
    def compile(self, term: Term) -> Code:
        code = super().compile(term)
        for text in arguments_of(term, "length"):
            code = _of_spelled_words(code, super().compile(text))

        def counted(frame: Frame) -> Value:
            frame[0].numbers.count()
            return code(frame)

        return counted


def _of_spelled_words(length: Code, argument: Code) -> Code:
    """Lean keeps a number's value and not its spelling, so it cannot count its characters."""

    def checked(frame: Frame) -> Value:
        text = argument(frame)
        if isinstance(text, TEXT) and not all(isinstance(word, str) for word in tokens(text)):
            raise LeftOut("the length of a number or truth value has no translation")
        return length(frame)

    return checked


class _CountingLibrary(Library):
    def compiler(self, variables: Sequence[Variable]) -> Compiler:
        return _CountingCompiler(self.program, variables)


class _WithoutLookalikes(Engine):
    def are_two_words(self, left: Text, right: Text) -> bool:
        if super().are_two_words(left, right):
            raise LeftOut(LOOKALIKES)
        return False


def rehearse(ladder: Ladder, claims: Sequence[Term], settings: Settings) -> None:
    """Raises `LeftOut` if the claims need an irrational number or too much work."""
    numbers, home = _Rationals(), ladder.scope.home
    engine = _WithoutLookalikes({k: _afresh(scene) for k, scene in ladder.scenes.items()}, numbers)
    if {"true", "1"} <= engine.words or {"false", "0"} <= engine.words:
        raise LeftOut(LOOKALIKES)
    for claim in claims:
        compiled = _CountingCompiler(ladder.scope.scenes[home], ()).finish(claim)
        read_claim(compiled, claim.node, engine.model(home, settings))
    for model in engine.models.values():
        if any(has_lookalikes(domain.members) for domain in model.shape.domains.values()):
            raise LeftOut(LOOKALIKES)
        numbers.count(sum(len(domain.members) for domain in model.shape.domains.values()))
        for agent in model.agents.values():  # Lean passes along the row to read each entry
            width = math.prod(len(domain.members) for domain in agent.outcome_domains)
            numbers.count(width * len(agent.rows.values))


def _afresh(scene: Scene) -> Scene:
    """Lean computes the domains too, so none may be remembered."""
    fresh = Scene(scene.spec, _CountingLibrary(scene.program))
    fresh.names, fresh.words, fresh.has_own_tables = scene.names, scene.words, False
    return fresh
