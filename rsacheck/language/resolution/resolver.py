"""Resolves an expression's syntax to its term."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import field, replace
from functools import cache
from typing import Any, Final, TypeAlias, assert_never, cast

from flint import fmpq

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.values.kinds import INFINITY, Rational
from rsacheck.base.values.texts import read_number, read_quoted
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.functions.declaration import BuiltIn
from rsacheck.language.model.scenes import LIKELIHOOD, Definition
from rsacheck.language.resolution import expectations, fits, terms
from rsacheck.language.resolution.levels import at_level, filled, level_clash, outline
from rsacheck.language.resolution.names import Scope, at_any_level, is_language_model, own_entry
from rsacheck.language.resolution.terms import Body, OutcomeSlot, Owner, Term, Variable
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Syntax

_AT: Final = "at"
_OF_A_FIT: Final = ("best", "posterior")
_SPECIAL: Final = (_AT, *_OF_A_FIT, "limit", "integral")  # their arguments are not just values
_Named: TypeAlias = tree.Name | tree.Attribute | tree.Call
_OTHER_LANGUAGES = {
    "len": "count",
    "ln": "log",
    "prod": "product",
    "cor": "correlation",
    "pnorm": "normal_cdf",
}


@by_identity
class Resolver:
    """Where an expression stands. If `lenient`, a bad call is an error only once it is reached."""

    scope: Scope
    definition: Definition | None = None
    level: int | None = None
    lenient: bool = False
    variables: Mapping[str, Variable] = field(default_factory=dict)
    scene_of: Mapping[Variable, str] = field(default_factory=dict)  # as `w in english.worlds` says
    vocabulary: Container[str] | None = None  # of the scenes, if this is a claim
    # For a name whose level has been computed: what it is called there, and its arguments' terms.
    spelt: Mapping[Syntax, str] = field(default_factory=dict)
    resolved: Mapping[Syntax, Term] = field(default_factory=dict)
    stands_for_every_level: bool = False  # its term is to show what any level may read

    @property
    def _is_standard(self) -> bool:
        return self.definition is not None and self.definition.standard

    def body(self, node: Syntax, variables: Iterable[str] = ()) -> Body:
        bound = {name: Variable(name) for name in variables}
        return Body(tuple(bound.values()), replace(self, variables=bound).term(node))

    def _terms(self, nodes: Iterable[Syntax]) -> tuple[Term, ...]:
        return tuple(map(self.term, nodes))

    def term(self, written: Syntax) -> Term:
        if written.home != self.scope.chosen and written.home is not None:
            if written.home not in self.scope.scenes:
                raise InputError(f'the scene "{written.home}" has an error', written)
            return replace(self, scope=Scope(self.scope.scenes, written.home)).term(written)
        if written in self.resolved:
            return self.resolved[written]
        if isinstance(written, tree.Named) and (named := self._with_computed_level(written)):
            return self._levelled_term(written, named)
        node = cast(tree.Expression, written)
        match node:
            case tree.Constant():
                return terms.Literal(node, node.value)
            case tree.Name():
                return self._name(node)
            case tree.Attribute():
                return self._attribute(node)
            case tree.Call():
                return self._call_or_invalid(node)
            case tree.Open():
                raise InputError("* stands only for an outcome of an agent", node)
            case tree.ListOf():
                return terms.ListOf(node, self._terms(node.items))
            case tree.Comprehension():
                return self._comprehension(node)
            case tree.Conditional():
                then, condition, otherwise = self._terms(node.children())
                return terms.If(node, condition, then, otherwise)
            case tree.Cases():
                subject = terms.Local(node, self.variables[node.variable])
                rest = self.term(node.otherwise) if node.otherwise else None
                return terms.Cases(node, subject, node.keys, self._terms(node.branches), rest)
            case tree.Index():
                items, position = self._terms(node.children())
                from_end = re.fullmatch("- ?[0-9]+", node.position.text) is not None
                return terms.Index(node, items, position, self._holders(node.items), from_end)
            case tree.Unary():
                operand, sign = self.term(node.operand), cast(Any, node.operator)
                return (
                    terms.Not(node, operand)
                    if sign == "not"
                    else terms.Sum(node, (operand,), (sign,))
                )
            case tree.Sum():
                return terms.Sum(node, self._terms(node.operands), ("", *_operators(node)))
            case tree.Product():
                return terms.Product(node, self._terms(node.operands), _operators(node))
            case tree.Power():
                return terms.Power(node, *self._terms(node.operands))
            case tree.Logic():
                return terms.Logic(node, self._terms(node.operands), _operators(node)[0])
            case tree.Comparison():
                operands = self._terms(node.operands)
                links = tuple(map(_link, _operators(node), operands, operands[1:]))
                return terms.Comparison(node, operands, links)
        assert_never(node)

    def _levelled(self, name: str, node: Syntax) -> str:
        return self.spelt.get(node) or (at_level(name, self.level or 0) if "{" in name else name)

    def _with_computed_level(self, node: tree.Named) -> _Named | None:
        """The node, or the agent's name that it passes, if its level is yet to be computed."""
        parts: list[Syntax] = [node]
        if isinstance(node, tree.Call) and node.name in BUILT_INS:
            parts += node.arguments[: BUILT_INS[node.name].takes_agent]
        for part in parts:
            if isinstance(part, _Named) and part.levels and part not in self.spelt:
                is_settled = self.level is not None and "{" not in at_level(part.name, 0)
                is_settled &= not self.stands_for_every_level
                return None if is_settled else part
        return None

    def _levelled_term(self, node: tree.Named, named: _Named) -> Term:
        if clash := [name for name in self.variables if outline(name) == outline(named.name)]:
            raise InputError(f"{named.name} could be the variable {clash[0]}", named, "rename it")
        own: dict[Syntax, Term] = {
            part: terms.Literal(part, self.level)
            for level in named.levels
            for part in tree.walk(level)
            if self.level is not None and isinstance(part, tree.Name) and part.name == "n"
        }
        levels = replace(self, resolved=own)._terms(named.levels)
        values = [each for each in node.children() if each is not named]
        values = [each for each in values if _outcome(each) is OutcomeSlot.FIXED]
        if isinstance(node, tree.Attribute) and self._qualifier(node):
            values = []
        parts = dict(zip(values, self._terms(values), strict=True))
        key = named.scene if isinstance(named, tree.Call) else self._qualifier(named)
        keys = [key] if key and key in self.scope.scenes else self.scope.for_bare_names
        possible = [t for k in keys for t in at_any_level(self.scope.scenes[k], named.name, named)]
        if not possible and isinstance(node, tree.Call):
            message = f"there is no function or agent called {named.name}, at any level"
            return self._invalid(node, InputError(message, named))

        @cache
        def at(found: tuple[int, ...]) -> Term:
            spelt: dict[Syntax, str] = {named: filled(named.name, found)}
            return replace(self, lenient=True, spelt=spelt, resolved=parts).term(node)

        return terms.Levelled(node, named.name, levels, tuple(parts.values()), at, tuple(possible))

    def _name(self, node: tree.Name) -> Term:
        if node.name == "_":
            raise InputError("_ stands only for an outcome of an agent", node)
        name = self._levelled(node.name, node)
        if name in self.variables:
            return terms.Local(node, self.variables[name])
        if node.levels and re.fullmatch("-?[0-9]+", name):
            return terms.Literal(node, int(name))
        found = self._value(name, node, self.scope.for_bare_names)
        if name == "n" and self.level is not None:
            if found:
                raise level_clash(node)
            return terms.Literal(node, self.level)
        if found is None and self.vocabulary is not None and name not in self.vocabulary:
            found = fits.criterion(self.scope, name, node, self.scope.for_bare_names)
        if found is None and name != node.name:  # no one level can vouch for its spelling
            return terms.Literal(node, read_quoted(name))
        return found or (terms.Pi(node) if name == "pi" else terms.Literal(node, name))

    def _value(self, name: str, node: Syntax, keys: Iterable[str]) -> Term | None:
        try:
            return self.scope.value(name, node, keys)
        except InputError as error:
            return self._invalid(node, error.at(node))

    def _invalid(self, node: Syntax, error: InputError) -> Term:
        if not self.lenient:
            raise error from None
        return terms.Invalid(node, error.with_traceback(None))

    def _qualifier(self, node: Syntax) -> str | None:
        """The scene that a value is written to come from, as in `english.worlds`."""
        if isinstance(node, tree.Name) and node.name in self.variables:
            return self.scene_of.get(self.variables[node.name])
        if isinstance(node, tree.Attribute) and isinstance(node.owner, tree.Name):
            key = node.owner.name
            return key if key in self.scope.scenes and key not in self.variables else None
        return None

    def _source(self, node: Syntax) -> str | None:
        """The scene that qualifies a value or, for a bare name, the one that its finding chose."""
        is_bare = isinstance(node, tree.Name) and node.name not in self.variables
        return self.scope.chosen if is_bare else self._qualifier(node)

    def _holders(self, owner: Syntax) -> tuple[Owner, ...]:
        key, scenes = self._source(owner), self.scope.scenes
        return tuple(scenes.values()) if key is None else (scenes[key],)

    def _attribute(self, node: tree.Attribute) -> Term:
        name, key = self._levelled(node.name, node), self._qualifier(node)
        if key is None:
            return terms.Field(node, self.term(node.owner), name, self._holders(node.owner))
        found = self._value(name, node, [key])
        if found is None and self.vocabulary is not None:
            found = fits.criterion(self.scope, name, node, [key])
        records = (spec.attributes.get(key) for spec in self.scope.specs.values())
        is_field = any(record and name in record.fields for record in records)
        if is_field and found:
            message = f"{node.text} could be the scene's {name}, or an attribute of {key}"
            raise InputError(message, node, "rename the scene")
        if is_field or (not found and self._value(key, node.owner, self.scope.scenes)):
            return terms.Field(node, self.term(node.owner), name, self._holders(node.owner))
        return found or (terms.Pi(node) if name == "pi" else terms.Literal(node, name))

    def _comprehension(self, node: tree.Comprehension) -> terms.Comprehension:
        inner, loops = self, []
        for loop in node.loops:
            items, key = inner.term(loop.items), inner._source(loop.items)
            variables = tuple(map(Variable, loop.variables))
            inner = replace(
                inner,
                variables={**inner.variables, **{each.name: each for each in variables}},
                scene_of={**inner.scene_of, **{each: key for each in variables if key is not None}},
            )
            loops.append(terms.Loop(variables, items, inner._terms(loop.conditions)))
        return terms.Comprehension(node, tuple(loops), inner.term(node.element))

    def _call_or_invalid(self, node: tree.Call) -> Term:
        try:
            return self._call(node)
        except InputError as error:
            return self._invalid(node, error.at(node))

    def _scene_of_call(self, node: tree.Call, name: str) -> str:
        scenes = self.scope.scenes
        if node.scene is not None:
            if node.scene not in scenes:
                hint = did_you_mean(node.scene, scenes) or "name it under scenes"
                raise InputError(f'there is no scene called "{node.scene}"', node, hint)
            return node.scene
        specs = self.scope.specs
        is_own = any(own_entry(spec, name, self._is_standard) for spec in specs.values())
        if name in BUILT_INS and BUILT_INS[name].takes_agent and node.arguments and not is_own:
            agent = node.arguments[0]  # whose scene it is, if only one has it
            holders = [key for key, spec in specs.items() if agent.text in spec.language_models]
            if (holder := self._source(agent)) or len(holders) == 1:
                return holder or holders[0]
        return self.scope.owner_of_call(name, self._is_standard)

    def _call(self, node: tree.Call) -> Term:
        name = self._levelled(node.name, node)
        key = self._scene_of_call(node, name)
        scene = self.scope.scenes[key]
        if is_language_model(scene.spec, name, self._is_standard):
            return self._language_model(node, scene, name)
        if definition := own_entry(scene.spec, name, self._is_standard):
            self._check_fit(node, name, definition)
            if definition.outcome_count:
                return self._agent(node, scene, name)
            return terms.DefinitionCall(node, scene, name, self._terms(node.arguments))
        if name not in _SPECIAL and name not in BUILT_INS:
            levels = [at_level(each, level) for each in scene.spec.definitions for level in (1, 2)]
            known = [*levels, *scene.spec.language_models, *BUILT_INS, *_SPECIAL]
            hint = did_you_mean(_OTHER_LANGUAGES.get(name, name), known)
            raise InputError(f'there is no function or agent called "{name}"', node, hint)
        if node.givens is not None:
            raise InputError(f"{name} is not an agent, so it takes no |", node, "use a comma")
        if name in _OF_A_FIT:
            return self._of_a_fit(node, name)
        if name in _SPECIAL:
            return {_AT: self._at, "limit": self._limit, "integral": self._integral}[name](node)
        return self._built_in(node, key, BUILT_INS[name])

    def _limit(self, node: tree.Call) -> Term:
        if len(node.arguments) != 1 or len(node.keywords) != 1 or node.scene:
            hint = "write limit(…, alpha=inf)"
            raise InputError("limit takes an expression, and where one parameter goes", node, hint)
        [(name, written)] = node.keywords.items()
        self.scope.require_parameter(name, written)
        self.scope.require_outside_trials(name, written)
        infinity = {"inf": INFINITY, "-inf": -INFINITY}.get(written.text.replace(" ", ""))
        is_hidden = "inf" in self.variables or any(
            "inf" in e.settable for e in self.scope.specs.values()
        )
        target = (
            terms.Literal(written, infinity) if infinity and not is_hidden else self.term(written)
        )
        return terms.Limit(node, self.term(node.arguments[0]), name, target)

    def _integral(self, node: tree.Call) -> Term:
        match node:
            case tree.Call(
                scene=None,
                arguments=[
                    tree.Comprehension(
                        loops=[
                            tree.Loop(
                                variables=[_],
                                items=tree.Call(name="interval", arguments=[_, _]) as ends,
                                conditions=[],
                            )
                        ]
                    ) as loop
                ],
            ) if not (node.keywords or ends.keywords or ends.givens or ends.scene):
                listed = terms.ListOf(ends, self._terms(ends.arguments))
                inner = replace(self, resolved={**self.resolved, ends: listed})
                return terms.Integral(node, inner._comprehension(loop))
        hint = "write integral(… for x in interval(0, 1))"
        raise InputError("integral takes one loop over an interval, with no if", node, hint)

    def _check_fit(self, node: tree.Call, name: str, definition: Definition) -> None:
        before_bar = definition.outcome_count or len(definition.variables)
        shape = len(node.arguments), len(node.givens or ())
        if shape == (before_bar, len(definition.variables) - before_bar) and not node.keywords:
            return
        head = definition.head.text
        if self.definition is not None and self._is_standard:
            caller = at_level(self.definition.name, self.level or 0)
            raise InputError(
                f"the standard {caller} calls {node.text}, "
                f"but this scene replaces {name} by {head}",
                node,
                f"give the scene its own {caller} too",
            )
        hint = "write _ to sum an outcome out" if 0 < shape[0] < definition.outcome_count else None
        if (
            definition.outcome_count
            and node.givens is None
            and before_bar < len(definition.variables)
        ):
            hint = "put | between the outcomes and what is given"
        raise InputError(f"this call does not fit {head}", node, hint)

    def _agent(self, node: tree.Call, scene: Owner, name: str) -> Term:
        pattern = tuple(map(_outcome, node.arguments))
        fixed = self._terms(each for each in node.arguments if _outcome(each) is OutcomeSlot.FIXED)
        return terms.AgentRead(node, scene, name, pattern, fixed, self._terms(node.givens or ()))

    def _language_model(self, node: tree.Call, scene: Owner, name: str) -> Term:
        if len(node.arguments) != 1 or len(node.givens or ()) != 1 or node.keywords:
            hint = f'at the start of a text, write {name}(… | "")'
            raise InputError(f"this call does not fit {name}(text | context)", node, hint)
        text, context = node.children()
        said = None if isinstance(text, tree.Open) else self.term(text)
        return terms.LanguageModelRead(node, scene, name, said, self.term(context))

    def _at(self, node: tree.Call) -> Term:
        if len(node.arguments) != 1 or not node.keywords:
            raise InputError("at takes an expression and settings", node, "write at(…, alpha=2)")
        if node.scene is not None:
            hint = f"write at({node.scene}.S1(…), …)"
            raise InputError("at reaches every scene, so it takes no scene's name", node, hint)
        for name, setting in node.keywords.items():
            self.scope.require_parameter(name, setting)
        return terms.At(node, self.term(node.arguments[0]), self._named(node.keywords))

    def _of_a_fit(self, node: tree.Call, name: str) -> Term:
        example = LIKELIHOOD if name == "best" else "alpha"
        if self.vocabulary is None:
            raise InputError(f"{name} stands only in a claim, and not in a scene", node)
        if len(node.arguments) != 1 or node.keywords:
            raise InputError(f"{name} takes one expression", node, f"write {name}({example})")
        if node.scene is not None:
            hint = f"write {name}({node.scene}.{example})"
            raise InputError(f"{name} takes its scene from its expression", node, hint)
        body = self.term(node.arguments[0])
        owners = fits.with_a_likelihood(self.scope, self.scope.for_bare_names)
        if len(fits.scenes_read(body)) > 1 and len(owners) == 1:
            body = replace(self, scope=Scope(self.scope.scenes, owners[0])).term(node.arguments[0])
        return fits.summary(self.scope, node, body, terms.SummaryKind(name))

    def _named(self, nodes: Mapping[str, Syntax]) -> dict[str, Term]:
        return {name: self.term(each) for name, each in nodes.items()}

    def _built_in(self, node: tree.Call, key: str, function: BuiltIn) -> Term:
        scene = self.scope.scenes[key]
        if function.weighs_outcomes:
            loops = node.arguments[0] if len(node.arguments) == 1 and not node.keywords else None
            if not isinstance(loops, tree.Comprehension):
                usage = f"write {node.name}(… for w in L1(* | u))"
                raise InputError(f"{node.name} takes a loop over a distribution", node, usage)
            sums = expectations.totals(function.name, scene, lambda: self._comprehension(loops))
            return terms.BuiltInCall(node, scene, function, sums, {})
        try:
            function.signature.bind(*node.arguments, **node.keywords)
        except TypeError:
            message = f"this call does not fit {node.name}{function.signature}"
            hint = "for several values, write a list" if function.fold else None
            raise InputError(message, node, hint) from None
        if (function.fold or function.takes_agent) and not node.arguments:
            what = "list" if function.fold else "agent"
            raise InputError(f"{node.name} takes its {what} without a name", node)
        named = [self._agent_name(node.arguments[0], key)] if function.takes_agent else []
        arguments = *named, *self._terms(node.arguments[len(named) :])
        return terms.BuiltInCall(node, scene, function, arguments, self._named(node.keywords))

    def _agent_name(self, node: Syntax, key: str) -> Term:
        scene = self.scope.scenes[key]
        is_qualified = isinstance(node, tree.Attribute) and self._qualifier(node) == key
        is_bare = isinstance(node, tree.Name) and node.name not in self.variables
        if isinstance(node, tree.Name | tree.Attribute) and (is_bare or is_qualified):
            name = self._levelled(node.name, node)
            definition = own_entry(scene.spec, name, self._is_standard)
            if name in scene.spec.language_models or (definition and definition.outcome_count):
                return terms.AgentName(node, scene, name, name in scene.spec.language_models)
        known = ["S1_word", *scene.spec.definitions, *scene.spec.language_models]
        hint = did_you_mean(node.text, known)
        raise InputError("expected the name of an agent or language model", node, hint)


def _operators(node: tree.Chain) -> tuple[Any, ...]:
    """A chain's operators, untyped, since the grammar allows each kind only its own."""
    return node.operators


def _outcome(node: Syntax) -> OutcomeSlot:
    if isinstance(node, tree.Open):
        return OutcomeSlot.OPEN
    return (
        OutcomeSlot.SUMMED
        if isinstance(node, tree.Name) and node.name == "_"
        else OutcomeSlot.FIXED
    )


def _link(operator: terms.Relation, left: Term, right: Term) -> terms.Link:
    if str(operator) == "~":
        raise InputError(
            "~ gives a prior, and stands only under fit", right.node, "did you mean ~=?"
        )
    if operator == "~=":
        return terms.Link(operator, _printed_decimal(right.node))
    hiding = tuple(
        (side, part.node)
        for side, operand in enumerate((left, right))
        for part in (operand.items if isinstance(operand, terms.ListOf) else (operand,))
        if isinstance(part.node, tree.Name)
        and not isinstance(part, terms.Local | terms.Literal)
        and not (part is right and operator.endswith("in"))
    )
    return terms.Link(operator, hiding=() if operator[0] in "<>" else hiding)


def _printed_decimal(node: Syntax) -> tuple[Rational, Rational]:
    match = re.fullmatch(r"[+-]?[0-9]*\.([0-9]+)(?:[eE]([+-]?[0-9]+))?", node.text.replace(" ", ""))
    if match is None:
        hint = "write it as printed, with at least one place: x ~= 0.57"
        raise InputError("~= needs a decimal on its right", node, hint)
    return fmpq(read_number(match[0]) or 0), fmpq(10) ** (int(match[2] or 0) - len(match[1])) / 2
