"""A checked expression as a Lean term."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import TYPE_CHECKING

from rsacheck.evaluation.calls import own_entry
from rsacheck.evaluation.functions.registry import BUILT_INS
from rsacheck.evaluation.operators import printed_decimal
from rsacheck.lean.terms import (
    SETTINGS,
    LeftOut,
    Rank,
    Term,
    apply,
    binding,
    infix,
    listed,
    literal,
    string,
    table,
)
from rsacheck.model.scenes import LEVEL, MAIN, Definition, SceneSpec, at_level
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node

if TYPE_CHECKING:
    from rsacheck.lean.scenes import Definitions

_SIGNS = {"<=": "≤", ">=": "≥", "in": "∈", "not in": "∉", "and": "&&", "or": "||", "**": "^"}
_IRRATIONAL = ("log2", "surprisal", "entropy", "kl", "normal_cdf", "correlation")
_OF_SCENE = ("meaning", "cost", "prior", "completions")
# The functions that the prelude has under the same name, with their parameters and defaults.
_FUNCTIONS: dict[str, dict[str, str | None]] = {
    **{name: {"x": None} for name in ("abs", "sqrt", "exp", "log", "floor")},
    **{name: {"items": None} for name in ("mean", "variance", "subsets")},
    **{name: {"text": None} for name in ("tokens", "length", "steps")},
    "argmax": {"d": None},
    "append": {"text": None, "word": None},
    "choose": {"n": None, "k": None},
    "round": {"x": None, "places": "0"},
    "range": {"first": None, "last": None, "step": "1"},
    "meaning": {"text": None, "w": None},
    "cost": {"text": None},
    "prior": {"w": None},
    "completions": {"prefix": None},
}


@dataclass(frozen=True)
class Translator:
    """Where an expression stands: the scenes and variables it sees, and who reads its rows."""

    definitions: Definitions
    specs: Mapping[str, SceneSpec]
    reader: str
    variables: Mapping[str, Term] = field(default_factory=dict)
    scene_of_variable: Mapping[str, str | None] = field(default_factory=dict)
    standard: bool = False
    level: int | None = None
    in_claim: bool = False
    in_loop: bool = False

    def term(self, node: Node) -> Term:
        match node:
            case tree.Constant():
                return literal(node.value)
            case tree.Name():
                return self._name(node)
            case tree.Open():
                return Term("leftOpen")
            case tree.Call():
                return self._call(node)
            case tree.ListOf() | tree.Comprehension():
                return apply("list", self._items(node))
            case tree.Attribute():
                return self._attribute(node)
            case tree.Index():
                return self._index(node)
            case tree.Conditional():
                then, test, otherwise = (self.term(child).text for child in node.children())
                return Term(f"if {test} then {then} else {otherwise}", Rank.OPERATOR)
            case tree.Cases():
                pairs = zip(map(self.term, node.keys), map(self.term, node.branches), strict=True)
                rest = self.term(node.otherwise) if node.otherwise else "undefined"
                return apply("cases", self.variables[node.variable], table(pairs), rest)
            case tree.Unary():
                function = {"-": "negative", "+": "numeric", "not": "negation"}[node.operator]
                return apply(function, self.term(node.operand))
            case tree.Comparison():
                links = map(self._link, node.operands, node.operators, node.operands[1:])
                return reduce(lambda left, right: infix(left, "&&", right), links)
        assert isinstance(node, tree.Chain)
        result = self.term(node.operands[0])
        for operator, operand in zip(node.operators, node.operands[1:], strict=True):
            result = infix(result, _SIGNS.get(operator, operator), self.term(operand))
        return result

    def _link(self, left: Node, operator: str, right: Node) -> Term:
        if operator == "~=":
            return apply("agrees", self.term(left), *map(literal, printed_decimal(right)))
        return infix(self.term(left), _SIGNS.get(operator, operator), self.term(right))

    def _levelled(self, name: str) -> str:
        return name if self.level is None else at_level(name, self.level)

    def _name(self, node: tree.Name) -> Term:
        if node.name == "_":
            return Term("summedOut")
        if node.name in self.variables:
            return self.variables[node.name]
        name = self._levelled(node.name)
        return literal(int(name)) if LEVEL.fullmatch(node.name) else self._global(name, self.specs)

    def _global(self, name: str, specs: Mapping[str, SceneSpec]) -> Term:
        owners = [key for key, spec in specs.items() if _has_value(spec, name)]
        if not owners:
            if name == "pi":
                raise LeftOut("irrational: it uses pi")
            return string(name)
        if MAIN in owners and not any(name in specs[key].parameters for key in owners):
            owners = [MAIN]
        values = [self.definitions.value(key, name).call(self.reader) for key in owners]
        return values[0] if len(values) == 1 else apply("agreed", listed(values))

    def _qualifier(self, node: Node) -> str | None:
        """The scene that a value is written to come from, as in `english.worlds`."""
        if isinstance(node, tree.Name):
            return self.scene_of_variable.get(node.name)
        if self.in_claim and isinstance(node, tree.Attribute) and isinstance(node.owner, tree.Name):
            name = node.owner.name
            return name if name in self.specs and name not in self.variables else None
        return None

    def _attribute_tables(self, owner: Node) -> Term:
        scene = self._qualifier(owner)
        keys = self.specs if scene is None else [scene]
        return listed(self.definitions.attributes(k) for k in keys if self.specs[k].attributes)

    def _attribute(self, node: tree.Attribute) -> Term:
        if (scene := self._qualifier(node)) is not None:
            return self._global(node.name, {scene: self.specs[scene]})
        tables = self._attribute_tables(node.owner)
        return apply("field", tables, self.term(node.owner), string(node.name))

    def _index(self, node: tree.Index) -> Term:
        items = self.term(node.items)
        if written := re.fullmatch("- ?0*([1-9][0-9]*)", node.position.text):
            return apply("fromEnd", items, written[1])
        return apply("index", self._attribute_tables(node.items), items, self.term(node.position))

    def _items(self, node: Node) -> Term:
        """A Lean list, whose members are computed only when they are reached."""
        if isinstance(node, tree.ListOf):
            return listed(map(self.term, node.items))
        if isinstance(node, tree.Comprehension):
            return self._loops(node.loops, node.element)
        return apply("membersOf", self.term(node))

    def _loops(self, loops: tuple[tree.Loop, ...], element: Node) -> Term:
        if not loops:
            return listed([self.term(element)])
        loop = loops[0]
        names = {name: self.definitions.variable(name) for name in loop.variables}
        scenes = dict.fromkeys(names, self._qualifier(loop.items))
        inner = replace(
            self,
            variables={**self.variables, **{name: Term(each) for name, each in names.items()}},
            scene_of_variable={**self.scene_of_variable, **scenes},
            in_loop=True,
        )
        body = inner._loops(loops[1:], element)
        for condition in reversed(loop.conditions):
            body = apply("provided", inner.term(condition), body)
        each = apply("each", self.term(loop.items))
        if len(loop.variables) == 1:
            return binding(each, names[loop.variables[0]], body)
        item = self.definitions.names.of("the item that is split", "item")
        parts = "".join(
            f"let {names[name]} := part {item} {place}; "
            for place, name in enumerate(loop.variables)
        )
        test = apply("splitsInto", str(len(loop.variables)), item)
        return binding(each, item, apply("provided", test, Term(parts + body.text, Rank.OPERATOR)))

    def _scene_of(self, node: tree.Call, name: str) -> str:
        if self.in_claim and node.scene is not None:
            return node.scene
        owners = [
            key
            for key, spec in self.specs.items()
            if name in spec.language_models or own_entry(spec, name, self.standard)
        ]
        if name in BUILT_INS and BUILT_INS[name].of_scene:
            owners = list(self.specs)
        return MAIN if MAIN in owners else (owners or list(self.specs))[0]

    def _call(self, node: tree.Call) -> Term:
        name = self._levelled(node.name)
        scene = self._scene_of(node, name)
        if name in self.specs[scene].language_models or name in ("surprisals", "perplexity"):
            raise LeftOut("it reads a language model")
        if definition := own_entry(self.specs[scene], name, self.standard):
            if not _fits(node, definition):
                return Term("undefined")  # a standard entry's call that the scene never reaches
            arguments = list(map(self.term, node.children()))
            return self.definitions.entry(scene, name).call(self.reader, *arguments)
        keywords = [(string(key), self.term(value)) for key, value in node.keywords.items()]
        if name == "at":
            settings = apply("withSettings", SETTINGS, table(keywords))
            return binding(settings, SETTINGS, self.term(node.arguments[0]))
        if name in ("record", "grid"):
            return apply(name, table(keywords))
        return self._built_in(node, name, scene) if name in BUILT_INS else Term("undefined")

    def _built_in(self, node: tree.Call, name: str, scene: str) -> Term:
        if name in _IRRATIONAL:
            raise LeftOut(f"irrational: it uses {name}")
        if BUILT_INS[name].fold:
            items = self._items(node.arguments[0])
            if self.in_claim and not self.in_loop and name in ("all", "any", "sum"):
                items = apply("nonEmpty", items)
            return apply(name, items)
        if name in ("min", "max", "phrases"):
            terms = [self.term(child) for child in node.children()]
            if name == "phrases":
                return apply(name, listed(terms))
            return apply(name, terms[0] if len(terms) == 1 else apply("list", listed(terms)))
        if name not in _FUNCTIONS:
            raise LeftOut(f"{name} has no translation")
        given = {**dict(zip(_FUNCTIONS[name], node.arguments, strict=False)), **node.keywords}
        arguments = [
            self.term(given[parameter]) if parameter in given else Term(default or "undefined")
            for parameter, default in _FUNCTIONS[name].items()
        ]
        if name in _OF_SCENE:
            return self.definitions.built_in(scene, name, self.reader, arguments)
        return apply(name, *arguments)


def _has_value(spec: SceneSpec, name: str) -> bool:
    found = spec.definition(name)
    constant = found is not None and not found[0].variables
    return constant or name in spec.parameters or spec.is_domain(name) or name in spec.data


def _fits(node: tree.Call, definition: Definition) -> bool:
    before_bar = definition.outcome_count or len(definition.variables)
    shape = len(node.arguments), len(node.givens or ())
    return shape == (before_bar, len(definition.variables) - before_bar) and not node.keywords
