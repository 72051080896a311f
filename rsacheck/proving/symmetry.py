"""Whether renaming worlds and words can change a claim's value. In doubt, the answer is yes.

A renaming changes two things: names, and the order of the domains. So the claim may use no
generated name, and a list that is in domain order may go only where order does not count.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Final

from rsacheck.evaluation.agents import OPEN
from rsacheck.evaluation.calls import outcome_pattern, own_entry
from rsacheck.model.dependencies import definitions_named
from rsacheck.model.scenes import BUILT_IN_DOMAINS, LEVEL, Definition, SceneSpec, Settings, Table
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node
from rsacheck.values import Value, names_in

GENERATED_NAME: Final = re.compile("[wx][1-9][0-9]*")

# How a value's order can change. Any other kind names a built-in domain: the value is some of that
# domain's members in its order, or a distribution over them. Two such are equal just if as sets.
_STABLE: Final = ""  # a renaming changes only the names in it
_LOOSE: Final = "?"  # a list of stable items, in an order that may change

_IGNORE_ORDER = {
    "sum",
    "product",
    "min",
    "max",
    "mean",
    "variance",
    "count",
    "all",
    "any",
    "entropy",
    "kl",
}
_KEEP_STABLE = {
    *("abs", "sqrt", "exp", "log", "log2", "floor", "choose", "normal_cdf", "round", "surprisal"),
    *("range", "record", "subsets", "correlation", "tokens", "append", "steps"),
    *("meaning", "cost", "prior"),
}


class _MayDepend(Exception):
    pass


def generated_names(spec: SceneSpec, expressions: Iterable[Node], settings: Settings) -> set[str]:
    """The names such as `w1` and `x2` that are written anywhere."""
    values: list[Value] = [*spec.defaults.values(), *settings.values(), *spec.attributes.values()]
    values += [table.value for table in spec.data.values()]
    roots = [*expressions]
    for definition in spec.definitions.values():
        roots += [definition.body, *definition.domains]
    for entry in filter(None, (*spec.domains.values(), spec.cost)):
        roots += entry.expressions()
        values += entry.content.keys if isinstance(entry.content, Table) else ()
    for root in roots:
        values += tree.free_names(root)
        for node in tree.walk(root):
            values += [node.value] if isinstance(node, tree.Constant) else []
            values += [key.value for key in node.keys] if isinstance(node, tree.Cases) else []
            values += node.keywords if isinstance(node, tree.Call) else []  # record(w1=…)[w]
    return set(filter(GENERATED_NAME.fullmatch, names_in(values)))


def is_symmetric(spec: SceneSpec, expressions: list[Node], settings: Settings) -> bool:
    """`spec` is the scene without its worlds, lexicon and utterances."""
    if spec.language_models or generated_names(spec, expressions, settings):
        return False
    analysis = _Analysis(spec)
    try:
        for node in (*expressions, *(spec.cost.expressions() if spec.cost else ())):
            analysis.stable(node, frozenset(() if node in expressions else ["word"]))
    except (_MayDepend, RecursionError):
        return False
    return True


class _Analysis:
    def __init__(self, spec: SceneSpec) -> None:
        self.spec = spec
        self.kinds: dict[Definition | str, str] = {}
        self.assumed: set[Definition | str] = set()  # met again while being analysed

    def stable(self, node: Node, bound: frozenset[str]) -> str:
        if self.kind(node, bound) != _STABLE:
            raise _MayDepend
        return _STABLE

    def kind(self, node: Node, bound: frozenset[str]) -> str:
        match node:
            case tree.Name():
                return _STABLE if node.name in bound else self._global(node.name)
            case tree.Comprehension():
                return self._comprehension(node, bound)
            case tree.Comparison():
                return self._comparison(node, bound)
            case tree.Call():
                return self._call(node, bound)
            case tree.Conditional() | tree.Cases():
                condition = getattr(node, "condition", None)
                if condition:
                    self.stable(condition, bound)
                return _either({self.kind(c, bound) for c in node.children() if c is not condition})
            case tree.Sum():
                kinds = {self.kind(operand, bound) for operand in node.operands}
                return _STABLE if kinds == {_STABLE} else _LOOSE
        for child in node.children():
            self.stable(child, bound)
        return _STABLE

    def _once(self, key: Definition | str, bodies: Iterable[Node], bound: Iterable[str]) -> str:
        if key in self.kinds:
            self.assumed.add(key)
            return self.kinds[key]
        self.kinds[key] = _STABLE
        kind = _either({self.kind(body, frozenset(bound)) for body in bodies} or {_STABLE})
        if kind != _STABLE and key in self.assumed:
            raise _MayDepend
        self.kinds[key] = kind
        return kind

    def _global(self, name: str) -> str:
        if name in self.spec.domains:
            # Not a kind of its own: under `at`, one domain can come in two orders.
            return self._once(name, self.spec.domains[name].expressions(), ())
        if name in BUILT_IN_DOMAINS:
            return name
        values = [each for each in definitions_named(self.spec, name) if not each.variables]
        return _either({self._once(each, [each.body], ()) for each in values} or {_STABLE})

    def _comprehension(self, node: tree.Comprehension, bound: frozenset[str]) -> str:
        kinds = []
        for loop in node.loops:
            kinds.append(self.kind(loop.items, bound))
            bound |= set(loop.variables)
            for condition in loop.conditions:
                self.stable(condition, bound)
        self.stable(node.element, bound)
        if len(kinds) == 1 and node.loops[0].variables == (node.element.text,):
            return kinds[0]
        return _LOOSE if any(kinds) else _STABLE

    def _comparison(self, node: tree.Comparison, bound: frozenset[str]) -> str:
        kinds = [self.kind(operand, bound) for operand in node.operands]
        for place, operator in enumerate(node.operators):
            left, right = kinds[place : place + 2]
            if operator.endswith("in"):
                # `in` stops at a match, and in a loose list a later item may not be comparable.
                unaffected = left == _STABLE and right != _LOOSE
            else:
                sides = node.operands[place : place + 2]
                short = any(isinstance(side, tree.ListOf) and len(side.items) < 2 for side in sides)
                unaffected = short or left == right != _LOOSE
            if not unaffected:
                raise _MayDepend
        return _STABLE

    def _call(self, node: tree.Call, bound: frozenset[str]) -> str:
        name = node.name
        if node.scene is not None:
            raise _MayDepend
        if LEVEL.search(name) or own_entry(self.spec, name, False):
            if not LEVEL.search(name) and own_entry(self.spec, name, True) is None:
                raise _MayDepend  # the standard agents' function of this name is another one
            for argument in node.children():
                self.stable(argument, bound)
            return _either(
                {self._own(each, node) for each in definitions_named(self.spec, name)} or {_LOOSE}
            )
        if name == "at":
            for setting in node.keywords.values():
                self.stable(setting, bound)
            return self.kind(node.arguments[0], bound)
        if name == "greedy":
            for definition in definitions_named(self.spec, node.arguments[0].text):
                self._own(definition, node)
        kinds = [self.kind(argument, bound) for argument in node.children()]
        if name in _IGNORE_ORDER or (name in _KEEP_STABLE and not any(kinds)):
            return _STABLE
        if name == "argmax":
            return kinds[0]
        if name in ("completions", "greedy") and not any(kinds):
            return "utterances"
        if name in ("phrases", "grid"):
            return _LOOSE if any(kinds) else _STABLE
        raise _MayDepend

    def _own(self, definition: Definition, call: tree.Call) -> str:
        kind = self._once(definition, [definition.body], definition.variables)
        if not definition.outcome_count:
            return kind
        domains = [self.kind(domain, frozenset()) for domain in definition.domains]
        opened = [d for d, how in zip(domains, outcome_pattern(call), strict=False) if how == OPEN]
        return _STABLE if not any(opened) else opened[0] if len(opened) == 1 else _LOOSE


def _either(kinds: set[str]) -> str:
    return kinds.pop() if len(kinds) == 1 else _LOOSE
