"""`probability` and `expected` as sums, which every way of evaluating a term already knows."""

from __future__ import annotations

from collections.abc import Callable

from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.functions.distributions import WEIGHTED
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Comprehension, Loop, Owner, Term, Variable


def totals(name: str, scene: Owner, resolve: Callable[[], Comprehension]) -> tuple[Term, ...]:
    """The weighted sum of the element; and if there is a condition, the sum of the weights."""
    written = resolve()
    node, element = written.node, written.element
    one = terms.Literal(node, 1)
    if name == "probability":
        element = terms.If(element.node, element, one, terms.Literal(node, 0))
    if not any(loop.conditions for loop in written.loops):
        return (_weighted_sum(written, element, scene),)
    # No two loops may share a variable, so the second sum is resolved afresh.
    return _weighted_sum(written, element, scene), _weighted_sum(resolve(), one, scene)


def first_distribution(call: terms.BuiltInCall) -> Term:
    """The distribution of the first loop, which can depend on no loop's variable."""
    [summands] = terms.children(call.arguments[0])
    assert isinstance(summands, Comprehension)
    return terms.children(summands.loops[0].items)[0]


def _weighted_sum(written: Comprehension, element: Term, scene: Owner) -> Term:
    """The weights come first, so an impossible outcome's element is never read."""
    loops, factors = [], []
    for place, loop in enumerate(written.loops, 1):
        node, weight = loop.items.node, Variable(f"chance {place}")  # no user's name has a space
        pairs = terms.BuiltInCall(node, scene, WEIGHTED, (loop.items,), {})
        if len(loop.variables) == 1:
            loops.append(Loop((*loop.variables, weight), pairs, loop.conditions))
        else:
            whole = terms.Local(node, Variable(f"outcome {place}"))
            loops.append(Loop((whole.variable, weight), pairs, ()))
            loops.append(Loop(loop.variables, terms.ListOf(node, (whole,)), loop.conditions))
        factors.append(terms.Local(node, weight))
    summand = terms.Product(element.node, (*factors, element), tuple("*" for _ in factors))
    summands = Comprehension(written.node, tuple(loops), summand)
    return terms.BuiltInCall(written.node, scene, BUILT_INS["sum"], (summands,), {})
