"""Compiles bare names and attributes."""

from __future__ import annotations

from collections.abc import Callable
from operator import itemgetter
from typing import TYPE_CHECKING

from rsacheck.errors import InputError, did_you_mean
from rsacheck.evaluation import logic
from rsacheck.model.scenes import LEVEL, MAIN, SceneSpec, at_level
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node
from rsacheck.values import Value, brief, describe

if TYPE_CHECKING:
    from rsacheck.evaluation.compiler import Code, Compiler, Frame
    from rsacheck.evaluation.model import Model


def with_level(compiler: Compiler, name: str, node: Node) -> str:
    if not LEVEL.search(name):
        return name
    if compiler.level is None:
        raise InputError("{n} stands only in an entry whose own name has {n}", node)
    return at_level(name, compiler.level)


def model_of(compiler: Compiler, scene: str) -> Callable[[Frame], Model]:
    if scene == compiler.scope.home:
        return itemgetter(0)
    return lambda frame: frame[0].peers[scene]


def qualifier(compiler: Compiler, node: Node) -> str | None:
    """The scene that a value is written to come from, as in `english.worlds`."""
    if isinstance(node, tree.Name):
        return compiler.scene_of_variable.get(node.name)
    if isinstance(node, tree.Attribute) and isinstance(node.owner, tree.Name):
        name = node.owner.name
        return name if name in compiler.scope.specs and name not in compiler.slots else None
    return None


def _reader(spec: SceneSpec, name: str) -> Callable[[Model], Value] | None:
    if name in spec.parameters:
        return lambda model: model.parameters[name]
    found = spec.definition(name)
    if found and not found[0].variables:
        return lambda model: model.functions[name](())
    if spec.is_domain(name):
        return lambda model: model.domain(name).members
    if name in spec.data:
        return lambda model: spec.data[name].value
    return None


def hides_text(compiler: Compiler, node: Node) -> bool:
    """Whether this is a bare name that stands for something other than its own text."""
    if not isinstance(node, tree.Name) or node.name in compiler.slots:
        return False
    return node.name == "pi" or any(_reader(s, node.name) for s in compiler.scope.specs.values())


def compile_name(compiler: Compiler, node: tree.Name) -> Code:
    if node.name == "_":
        raise InputError("_ stands only for an outcome of an agent", node)
    if node.name in compiler.slots:
        return itemgetter(compiler.slots[node.name])
    name = with_level(compiler, node.name, node)
    if LEVEL.fullmatch(node.name):
        return lambda frame: int(name)
    return _global(compiler, name, node, list(compiler.scope.specs))


def _global(compiler: Compiler, name: str, node: Node, scenes: list[str]) -> Code:
    specs = compiler.scope.specs
    readers = {scene: read for scene in scenes if (read := _reader(specs[scene], name))}
    if not readers:
        if name == "pi":
            return lambda frame: frame[0].numbers.pi()
        compiler.mentions.append((node, name))
        return lambda frame: name
    is_parameter = any(name in specs[scene].parameters for scene in readers)
    compiler.is_leaf &= is_parameter
    if MAIN in readers and not is_parameter:  # the file's own `scene` comes first
        readers = {MAIN: readers[MAIN]}
    if is_parameter and list(readers) == [compiler.scope.home]:
        return lambda frame: frame[0].parameters[name]
    sources = [(model_of(compiler, scene), read) for scene, read in readers.items()]

    def run(frame: Frame) -> Value:
        try:
            first, *others = [read(model(frame)) for model, read in sources]
            for other in others:
                same = is_parameter and first is other
                if not same and not logic.decided(frame[0], logic.equal(frame[0], first, other)):
                    hint = f"say whose, as in {list(readers)[-1]}.{name}"
                    raise InputError(f"{name} differs between the file's scenes", hint=hint)
        except InputError as error:
            raise error.at(node) from None
        return first

    return run


def compile_attribute(compiler: Compiler, node: tree.Attribute) -> Code:
    scene = qualifier(compiler, node)
    if scene is not None:
        return _global(compiler, node.name, node, [scene])
    owner, field, name = compiler.compile(node.owner), field_reader(compiler, node.owner), node.name

    def run(frame: Frame) -> Value:
        try:
            return field(frame[0], owner(frame), name)
        except InputError as error:
            raise error.at(node) from None

    return run


def field_reader(compiler: Compiler, owner_node: Node) -> Callable[[Model, Value, str], Value]:
    scene, home = qualifier(compiler, owner_node), compiler.scope.home
    scenes = list(compiler.scope.specs) if scene is None else [scene]

    def read(model: Model, owner: Value, name: str) -> Value:
        models = [model if key == home else model.peers[key] for key in scenes]
        records = [record for each in models if (record := each.attributes(owner))]
        values = [record.fields[name] for record in records if name in record.fields]
        if not values:
            known = [field for record in records for field in record.fields]
            hint = did_you_mean(name, known) or (f"it has {', '.join(known)}" if known else None)
            raise InputError(f'{describe(owner)} has no attribute "{name}"', hint=hint)
        if any(value is not values[0] and value != values[0] for value in values[1:]):
            hint = f"take it from one, as in {scenes[-1]}.worlds"
            raise InputError(f"{brief(owner)}.{name} differs between the file's scenes", hint=hint)
        return values[0]

    return read
