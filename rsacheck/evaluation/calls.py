"""Compiles calls: of agents, definitions, language models, built-in functions and `at`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from rsacheck.errors import InputError, did_you_mean
from rsacheck.evaluation import logic, names
from rsacheck.evaluation.agents import FIXED, OPEN, SUMMED
from rsacheck.evaluation.functions import language_models
from rsacheck.evaluation.functions.registry import BUILT_INS, BuiltIn
from rsacheck.limits import limits, past_limit
from rsacheck.model.scenes import MAIN, Definition, SceneSpec
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node
from rsacheck.values import Value

if TYPE_CHECKING:
    from rsacheck.evaluation.compiler import Code, Compiler, Frame, Items

REPLACEABLE = ("meaning", "cost", "prior")
_OTHER_LANGUAGES = {
    "len": "count",
    "ln": "log",
    "prod": "product",
    "cor": "correlation",
    "pnorm": "normal_cdf",
}
_VACUOUS_IF_EMPTY = ("all", "any", "sum")


def compile_call(compiler: Compiler, node: tree.Call) -> Code:
    try:
        return _resolve(compiler, node)
    except InputError as error:
        if not compiler.defers_errors:
            raise
        failure = error

    def fail(frame: Frame) -> Value:
        error = InputError(failure.message, None, failure.hint)
        error.places = list(failure.places)
        raise error

    return fail


def own_entry(spec: SceneSpec, name: str, standard_caller: bool) -> Definition | None:
    """The definition or agent that a call means, unless it means a built-in function."""
    found = spec.definition(name)
    if found is None:
        return None
    if (
        name in BUILT_INS
        and name not in REPLACEABLE
        and (standard_caller or not found[0].variables)
    ):
        return None
    if (found[1] or 0) > limits.depth:
        raise past_limit(f"the level of {name}", "depth")
    return found[0]


def _scene_of(compiler: Compiler, node: tree.Call, name: str) -> str:
    specs = compiler.scope.specs
    if node.scene is not None:
        if node.scene not in specs:
            hint = did_you_mean(node.scene, specs) or "name it under scenes"
            raise InputError(f'there is no scene called "{node.scene}"', node, hint)
        return node.scene
    if name in BUILT_INS and BUILT_INS[name].takes_agent and node.arguments:
        agent = node.arguments[0]  # whose scene it is, if only one has it
        holders = [key for key, spec in specs.items() if agent.text in spec.language_models]
        if (holder := names.qualifier(compiler, agent)) or len(holders) == 1:
            return holder or holders[0]
    of_scene = name in BUILT_INS and BUILT_INS[name].of_scene
    owners = [
        scene
        for scene, spec in specs.items()
        if of_scene or name in spec.language_models or own_entry(spec, name, compiler.standard)
    ]
    if len(owners) > 1 and MAIN not in owners:
        hint = f"say whose, as in {owners[0]}.{name}(…)"
        raise InputError(f"several scenes have {name}", node, hint)
    return MAIN if MAIN in owners else owners[0] if owners else compiler.scope.home


def _resolve(compiler: Compiler, node: tree.Call) -> Code:
    name = names.with_level(compiler, node.name, node)
    try:
        scene = _scene_of(compiler, node, name)
        spec = compiler.scope.specs[scene]
        definition = own_entry(spec, name, compiler.standard)
    except InputError as error:
        raise error.at(node) from None
    if name in spec.language_models:
        return _language_model(compiler, node, scene)
    if definition is not None:
        compiler.is_leaf = False
        _check_fit(compiler, node, name, definition)
        make = _agent if definition.outcome_count else _definition
        return make(compiler, node, scene, name)
    if name != "at" and name not in BUILT_INS:
        levels = [n.replace("{n}", digit) for n in spec.definitions for digit in "12"]
        known = [*levels, *spec.language_models, *BUILT_INS, "at"]
        hint = did_you_mean(_OTHER_LANGUAGES.get(name, name), known)
        raise InputError(f'there is no function or agent called "{name}"', node, hint)
    if node.givens is not None:
        raise InputError(f"{name} is not an agent, so it takes no |", node, "use a comma")
    return (
        _at(compiler, node) if name == "at" else _built_in(compiler, node, scene, BUILT_INS[name])
    )


def _check_fit(compiler: Compiler, node: tree.Call, name: str, definition: Definition) -> None:
    before_bar = definition.outcome_count or len(definition.variables)
    shape = len(node.arguments), len(node.givens or ())
    if shape == (before_bar, len(definition.variables) - before_bar) and not node.keywords:
        return
    head = definition.head.text
    if compiler.definition is not None and compiler.standard:
        caller = compiler.definition.name.replace("{n}", str(compiler.level))
        raise InputError(
            f"the standard {caller} calls {node.text}, but this scene replaces {name} by {head}",
            node,
            f"give the scene its own {caller} too",
        )
    hint = "write _ to sum an outcome out" if 0 < shape[0] < definition.outcome_count else None
    if definition.outcome_count and node.givens is None and before_bar < len(definition.variables):
        hint = "put | between the outcomes and what is given"
    raise InputError(f"this call does not fit {head}", node, hint)


def _definition(compiler: Compiler, node: tree.Call, scene: str, name: str) -> Code:
    model, arguments = names.model_of(compiler, scene), compiler.together(node.arguments)

    def run(frame: Frame) -> Value:
        try:
            return model(frame).functions[name](arguments(frame))
        except InputError as error:
            raise _located(error, node) from None

    return run


def _located(error: InputError, node: Node) -> InputError:
    """A long recursion need not leave a place for every level."""
    del error.places[20:-20]
    return error.at(node)


def outcome_pattern(node: tree.Call) -> tuple[str, ...]:
    return tuple(
        OPEN
        if isinstance(outcome, tree.Open)
        else SUMMED
        if isinstance(outcome, tree.Name) and outcome.name == "_"
        else FIXED
        for outcome in node.arguments
    )


def _agent(compiler: Compiler, node: tree.Call, scene: str, name: str) -> Code:
    model, givens = names.model_of(compiler, scene), compiler.together(node.givens or ())
    pattern = outcome_pattern(node)
    fixed_nodes = [n for n, kind in zip(node.arguments, pattern, strict=True) if kind == FIXED]
    plain = pattern == (FIXED,)
    fixed = compiler.compile(fixed_nodes[0]) if plain else compiler.together(fixed_nodes)

    def run(frame: Frame) -> Value:
        try:
            agent = model(frame).agents[name]
            if plain:
                return agent.probability(fixed(frame), givens(frame))
            return agent.read(pattern, fixed(frame), givens(frame))
        except InputError as error:
            raise _located(error, node) from None

    return run


def _language_model(compiler: Compiler, node: tree.Call, scene: str) -> Code:
    name = node.name
    if len(node.arguments) != 1 or len(node.givens or ()) != 1 or node.keywords:
        hint = f'at the start of a text, write {name}(… | "")'
        raise InputError(f"this call does not fit {name}(text | context)", node, hint)
    compiler.is_leaf = False
    is_open = isinstance(node.arguments[0], tree.Open)
    model, arguments = names.model_of(compiler, scene), compiler.together(node.children()[is_open:])
    read: Callable[..., Value] = (
        language_models.next_token if is_open else language_models.continuation
    )

    def run(frame: Frame) -> Value:
        try:
            return read(model(frame), name, *arguments(frame))
        except InputError as error:
            raise error.at(node) from None

    return run


def _at(compiler: Compiler, node: tree.Call) -> Code:
    if len(node.arguments) != 1 or not node.keywords:
        raise InputError("at takes an expression and settings", node, "write at(…, alpha=2)")
    for name, setting in node.keywords.items():
        compiler.scope.require_parameter(name, setting)
        if isinstance(setting, tree.Constant) and isinstance(setting.value, str):
            compiler.mentions.append((setting, setting.value))
    compiler.is_leaf = False
    body = compiler.compile(node.arguments[0])
    settings = {name: compiler.compile(setting) for name, setting in node.keywords.items()}

    def run(frame: Frame) -> Value:
        try:
            model = frame[0].changed({name: code(frame) for name, code in settings.items()})
            return body([model, *frame[1:]])
        except InputError as error:
            raise error.at(node) from None

    return run


@cache
def _signature(function: BuiltIn) -> inspect.Signature:
    parameters = list(inspect.signature(function.run).parameters.values())[1:]
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


def _built_in(compiler: Compiler, node: tree.Call, scene: str, function: BuiltIn) -> Code:
    signature = _signature(function)
    try:
        signature.bind(*node.arguments, **node.keywords)
    except TypeError:
        hint = "for several values, write a list" if function.fold else None
        raise InputError(f"this call does not fit {node.name}{signature}", node, hint) from None
    model, call = names.model_of(compiler, scene), function.run
    compiler.is_leaf &= not function.of_scene
    nodes = node.arguments
    if function.takes_agent and nodes:
        nodes = (_agent_name(compiler, nodes[0], scene), *nodes[1:])
    keywords = {name: compiler.compile(value) for name, value in node.keywords.items()}
    if function.fold and nodes:
        items = _fold_items(compiler, node)

        def fold(frame: Frame) -> Value:
            try:
                return call(frame[0], items(frame))
            except InputError as error:
                raise error.at(node) from None

        return fold
    if function.fold:
        raise InputError(f"{node.name} takes its list without a name", node)
    arguments = compiler.together(nodes)

    def run(frame: Frame) -> Value:
        try:
            if keywords:
                named = {name: code(frame) for name, code in keywords.items()}
                return call(model(frame), *arguments(frame), **named)
            return call(model(frame), *arguments(frame))
        except InputError as error:
            raise error.at(node) from None

    return run


def _agent_name(compiler: Compiler, node: Node, scene: str) -> Node:
    spec = compiler.scope.specs[scene]
    if isinstance(node, tree.Name) or names.qualifier(compiler, node) == scene:
        assert isinstance(node, tree.Name | tree.Attribute)
        name = names.with_level(compiler, node.name, node)
        definition = own_entry(spec, name, compiler.standard)
        if name in spec.language_models or (definition and definition.outcome_count):
            return tree.constant(name, node)
    hint = did_you_mean(node.text, ["S1_word", *spec.definitions, *spec.language_models])
    raise InputError("expected the name of an agent or language model", node, hint)


def _fold_items(compiler: Compiler, node: tree.Call) -> Items:
    [argument] = node.arguments
    items = _all_at_once(compiler, node, compiler.items(argument, node.name == "sum"))
    if node.name == "count" and _lists_members(compiler, argument):
        return lambda frame: (None for _ in items(frame))  # `true` may be a world or a word
    if not compiler.scope.in_claim or node.name not in _VACUOUS_IF_EMPTY:
        return items

    def watched(frame: Frame) -> Iterator[Value]:
        folds = frame[0].engine.folds
        folds.setdefault(node, False)
        members: Iterable[Value] = items(frame)
        for member in members:
            folds[node] = True
            yield member

    return watched


def _all_at_once(compiler: Compiler, node: tree.Call, items: Items) -> Items:
    # A standard agent's product follows the words of one text, and its `any` cannot fail.
    replaced = any("meaning" in spec.definitions for spec in compiler.scope.specs.values())
    harmless = compiler.standard and (node.name == "product" or not replaced)
    if compiler.scope.stops_early or harmless or node.name not in ("all", "any", "product"):
        return items
    return lambda frame: [_defined(frame, item, node.name) for item in items(frame)]


def _defined(frame: Frame, item: Value, fold: str) -> Value:
    return frame[0].numbers.number(item) if fold == "product" else logic.truth(frame[0], item)


def _lists_members(compiler: Compiler, node: Node) -> bool:
    if isinstance(node, tree.Comprehension):
        element = node.element.name if isinstance(node.element, tree.Name) else None
        binding = [loop for loop in node.loops if element in loop.variables]
        return bool(binding) and _lists_members(compiler, binding[-1].items)
    if isinstance(node, tree.Name | tree.Attribute):
        is_domain = any(spec.is_domain(node.name) for spec in compiler.scope.specs.values())
        return is_domain and node.name not in compiler.slots
    return isinstance(node, tree.Call) and node.name in ("completions", "tokens", "argmax")
