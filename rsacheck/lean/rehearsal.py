"""Whether Lean's kernel can compute a claim: a run in the prelude's arithmetic, counting its work.

It only decides which findings to export. None of its values reaches the Lean file.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NoReturn

from flint import arb, fmpq

from rsacheck.evaluation.compiler import Code, Compiled, Compiler, Frame
from rsacheck.evaluation.model import Engine
from rsacheck.evaluation.program import Program
from rsacheck.evaluation.scene import Scene
from rsacheck.lean.source import LeftOut
from rsacheck.model.scenes import Settings
from rsacheck.numbers.arithmetic import Arithmetic
from rsacheck.proving.ladder import Ladder, read_claim
from rsacheck.syntax.tree import Call, Node
from rsacheck.values import INFINITY, RATIONAL, TEXT, Rational, Truth, Value, brief, tokens

MOST_STEPS = 40_000
_MOST_BITS = 1 << 16


@dataclass(frozen=True, eq=False)
class _Logs:
    """constant + Σ weight · log base."""

    constant: Rational
    weights: Mapping[Rational, Rational]  # by base


def _irrational(what: str) -> NoReturn:
    raise LeftOut(f"irrational: it needs {what}")


def _too_large(what: str) -> NoReturn:
    raise LeftOut(f"too large: {what}")


class _Rationals(Arithmetic):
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
            if type(number) is _Logs:
                _irrational("a logarithm outside exp")

    def add(self, terms: Iterable[Value]) -> Value:
        terms = list(terms)
        self.count(len(terms))
        return super().add(terms)

    def multiply(self, left: Value, right: Value) -> Value:
        self.count()
        if not isinstance(left, RATIONAL):
            self._rational(right)
        result = super().multiply(left, right)
        if type(result) is float and result == INFINITY:
            self._rational(result)
        return result

    def divide(self, top: Value, bottom: Value) -> Value:
        self._rational(bottom)
        return super().divide(top, bottom)

    def power(self, base: Value, exponent: Value) -> Value:
        self._rational(base, exponent)
        return super().power(base, exponent)

    def compare(self, left: Value, right: Value, wanted: int) -> Truth:
        self._rational(left, right)
        return super().compare(left, right, wanted)

    def extreme(self, left: Value, right: Value, sign: int) -> Value:
        self._rational(left, right)
        return super().extreme(left, right, sign)

    def absolute(self, number: Value) -> Value:
        self._rational(number)
        return super().absolute(number)

    def _real(self, number: Rational) -> Value:
        _too_large(f"a number in it has over {_MOST_BITS:,} bits")

    def _add(self, terms: list[Value]) -> Value:
        constant: Rational = 0
        weights: dict[Rational, Rational] = {}
        for term in terms:
            constant += term.constant if type(term) is _Logs else term
            for base, weight in term.weights.items() if type(term) is _Logs else ():
                weights[base] = weights.get(base, 0) + weight
        return _Logs(constant, weights)

    def _multiply(self, left: Value, right: Value) -> Value:
        return _Logs(left.constant * right, {b: w * right for b, w in left.weights.items()})

    def _divide(self, top: Value, bottom: Value) -> Value:
        return self._multiply(top, 1 / fmpq(bottom))

    def _power(self, base: Value, exponent: Value) -> Value:
        base, exponent = fmpq(base), fmpq(exponent)
        if exponent.q == 1:
            self._real(base)
        if exponent.q <= base.height_bits():
            degree = int(exponent.q)
            root = fmpq(base.p.root(degree), base.q.root(degree))
            if root**degree == base:
                return self.power(root, int(exponent.p))
        _irrational(f"{brief(base)} to the power {brief(exponent)}")

    def _exp(self, exponent: Value) -> Value:
        constant = exponent.constant if type(exponent) is _Logs else exponent
        if constant:
            _irrational(f"exp({brief(constant)})")
        return self.product(self.power(base, weight) for base, weight in exponent.weights.items())

    def _log(self, number: Value) -> Value:
        return _Logs(0, {fmpq(number): 1})

    def _abs(self, number: Value) -> Value:
        _irrational("a logarithm outside exp")

    def _signs(self, number: Value, wanted: int) -> int:
        _irrational("a logarithm outside exp")

    def _normal_cdf(self, number: Value) -> Value:
        _irrational("normal_cdf")

    def pi(self) -> Value:
        _irrational("pi")

    def enclosure(self, number: Value) -> arb:
        self._rational(number)
        return arb(number)


class _CountingCompiler(Compiler):
    def compile(self, node: Node) -> Code:
        code = super().compile(node)
        own_length = all("length" in spec.definitions for spec in self.scope.specs.values())
        if isinstance(node, Call) and node.name == "length" and node.children() and not own_length:
            code = _of_spelled_words(code, super().compile(node.children()[0]))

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


class _CountingProgram(Program):
    def expression(self, node: Node, variables: tuple[str, ...] = ()) -> Compiled:
        if (node, variables) not in self.compiled:
            self.compiled[node, variables] = _CountingCompiler(self, variables).finish(node)
        return self.compiled[node, variables]

    def function(self, name: str) -> Compiled:
        if name not in self.functions:
            definition = self.definition(name)
            compiler = _CountingCompiler(self, definition.variables, definition, self.level(name))
            self.functions[name] = compiler.finish(definition.body)
        return self.functions[name]


def rehearse(ladder: Ladder, claims: Sequence[Node], settings: Settings) -> None:
    """Raises `LeftOut` if the claims need an irrational number or too much work."""
    numbers = _Rationals()
    engine = Engine({key: _afresh(scene) for key, scene in ladder.scenes.items()}, numbers)
    for claim in claims:
        compiled = _CountingCompiler(ladder.scope, ()).finish(claim)
        read_claim(compiled, claim, engine.model(ladder.scope.home, settings))
    for model in engine.models.values():
        numbers.count(sum(len(domain.members) for domain in model.shape.domains.values()))
        for agent in model.agents.values():  # Lean passes along the row to read each entry
            width = math.prod(len(domain.members) for domain in agent.outcome_domains)
            numbers.count(width * len(agent.rows.values))


def _afresh(scene: Scene) -> Scene:
    """Lean computes the domains too, so none may be remembered."""
    fresh = Scene(scene.spec, _CountingProgram(scene.spec))
    fresh.names, fresh.needs_validation = scene.names, False
    return fresh
