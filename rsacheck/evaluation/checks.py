"""The checks that keep a typo from passing: every name must be one of the scene's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from rsacheck.errors import InputError, Place, did_you_mean
from rsacheck.evaluation.compiler import Compiled, Compiler
from rsacheck.evaluation.functions.registry import BUILT_INS
from rsacheck.evaluation.model import Model
from rsacheck.evaluation.scene import Scene
from rsacheck.model.scenes import BUILT_IN_DOMAINS, Definition, SceneSpec, Table
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node
from rsacheck.values import MISSING, STOP, TEXT, Value, brief, names_in, tokens

_SOME_HIGH_LEVEL = 1000
_USUAL_SLIPS = {
    "uniform": "for a uniform prior, leave the prior out or write 1",
    "u": "u is bound only by a head or a loop; the cost key's variable is word",
    "e": "write exp(1)",
}


def compile_scene(scene: Scene) -> list[Compiled]:
    """Compile all that the scene's author wrote, used or not."""
    spec, program = scene.spec, scene.program
    compiled = []
    entries = [(e, ()) for e in spec.domains.values()] + [
        (spec.cost, ("word",)),
        (spec.prior, ("w",)),
    ]
    for entry, variables in entries + [(entry, ("w",)) for entry in spec.lexicon.values()]:
        for node in entry.expressions() if entry else ():
            if not isinstance(node, tree.Constant):
                compiled.append(program.expression(node, variables))
    for definition in spec.definitions.values():
        if not definition.standard:
            compiled.extend(program.expression(node) for node in definition.domains)
            compiled.append(_compile_definition(scene, definition))
    return compiled


def _compile_definition(scene: Scene, definition: Definition) -> Compiled:
    def at(level: int) -> Compiled:
        compiler = Compiler(scene.program, definition.variables, definition, level, strict=True)
        return compiler.finish(definition.body)

    if not definition.is_template:
        return scene.program.function(definition.name)
    try:
        return at(_SOME_HIGH_LEVEL)
    except InputError:
        return at(1)


def literal_names(spec: SceneSpec) -> set[str]:
    """The names that are known before any domain is evaluated."""
    values = [STOP, *spec.lexicon, *spec.defaults.values(), *spec.attributes.values()]
    values += [(table.value, MISSING) for table in spec.data.values()]
    values += [word for model in spec.language_models.values() for word in model.vocabulary]
    for entry in spec.domains.values():
        if isinstance(entry.content, Table):
            values.extend(entry.content.keys)
    names = names_in(values)
    known = set(names)
    for entry in spec.domains.values():
        if isinstance(entry.content, Node):
            names |= names_in(_declared(entry.content, known, spec))
    return names


def _declared(node: Node, known: set[str], spec: SceneSpec) -> Iterator[Value]:
    """The text that a domain's expression lists as members, words or attributes."""
    match node:
        case tree.Constant():
            yield node.value
        case tree.ListOf():
            for item in node.items:
                yield from (
                    [item.name] if isinstance(item, tree.Name) else _declared(item, known, spec)
                )
        case tree.Conditional() | tree.Sum():
            for branch in node.children():
                if branch is not getattr(node, "condition", None):
                    yield from _declared(branch, known, spec)
        case tree.Call(name="grid" | "phrases" | "record" | "subsets"):
            yield from node.keywords
            for argument in node.children():
                listed = list(_declared(argument, known, spec))
                if node.name == "record" and isinstance(argument, tree.Name):
                    listed.append(argument.name)
                # Among subsets of known things, one unknown thing is a typo.
                if node.name != "subsets" or known.isdisjoint(listed):
                    yield from listed


def doubtful_names(spec: SceneSpec) -> set[str]:
    """Names listed in a domain's `subsets`: ending up in a member does not vouch for them."""
    expressions = [node for entry in spec.domains.values() for node in entry.expressions()]
    return {
        name
        for expression in expressions
        for node in tree.walk(expression)
        if isinstance(node, tree.Call) and node.name == "subsets"
        for name in tree.free_names(node)
    }


def check_mentions(
    compiled: Iterable[Compiled], names: set[str], specs: Mapping[str, SceneSpec]
) -> None:
    for each in compiled:
        for node, text in each.mentions:
            for word in tokens(text):
                if isinstance(word, str) and word not in names:
                    raise _unknown_name(word, node, names, specs)


def _unknown_name(
    name: str, node: Node, names: set[str], specs: Mapping[str, SceneSpec]
) -> InputError:
    known = [*sorted(names), "true", "false"]
    if not isinstance(node, tree.Constant):
        for spec in specs.values():
            if found := spec.definition(name):
                return InputError(
                    f"{name} needs its arguments", node, f"it is {found[0].head.text}"
                )
            if name in spec.language_models or name in BUILT_INS:
                return InputError(f"{name} needs its arguments", node, f"write {name}(…)")
            known += [*spec.parameters, *spec.definitions, *spec.domains, *spec.data]
        known += [*BUILT_IN_DOMAINS, *specs]
    hyphenated = [each for each in sorted(names) if name in each.replace("'", "-").split("-")]
    hint = f'quote it: "{hyphenated[0]}"' if hyphenated else did_you_mean(name, known)
    hint = (
        _USUAL_SLIPS.get(name, hint)
        or "a name must be a variable, a parameter, or listed in the scene"
    )
    return InputError(f'"{name}" is not a name in the scene', node, hint)


def evaluated_names(model: Model) -> set[str]:
    """Evaluate the domains, check them against the scene's own names, and return their names."""
    spec = model.scene.spec
    names: set[str] = set()
    for name in spec.domains:
        domain = model.domain(name)
        names |= names_in(domain.words) | names_in(m for m in domain.members if type(m) is not str)
    for definition in spec.definitions.values():
        for node in () if definition.standard else definition.domains:
            if not (
                isinstance(node, tree.Name) and node.name in ("words", "prefixes", "utterances")
            ):
                names |= names_in(model.domain_of(node).members)
    taken = dict.fromkeys([*model.attribute_words(), STOP], "word")
    taken |= {word: "word" for text in spec.lexicon for word in tokens(text)}
    if "utterances" in spec.domains:
        _check_utterances(model)
        taken |= dict.fromkeys(model.domain("utterances").words, "word")
    elif any(STOP in tokens(text) for text in spec.lexicon):
        raise InputError("STOP ends every utterance, so it has no lexicon entry", spec.place)
    if "worlds" in spec.domains:
        taken |= dict.fromkeys(model.domain("worlds").members, "world")
    check_own_names(spec, taken)
    return names


def _check_utterances(model: Model) -> None:
    domain, place = model.domain("utterances"), model.scene.spec.domains["utterances"].place
    if STOP in domain.words:
        raise InputError("STOP ends every utterance by itself", place, "leave it out")
    if set(map(type, domain.members)) != {str}:
        for utterance in domain.members:
            if not isinstance(utterance, TEXT):
                hint = "write its words with spaces between; for structured choices, use a domain"
                raise InputError(f"the utterance {brief(utterance)} is not text", place, hint)


def own_names(spec: SceneSpec) -> Iterator[tuple[str, str, Place]]:
    for name, parameter in spec.parameters.items():
        if not parameter.span().built_in:
            yield "parameter", name, parameter
    for name, definition in spec.definitions.items():
        if not definition.standard and not definition.outcome_count:
            yield "definition", name, definition.head
    for name, entry in spec.domains.items():
        if name not in ("worlds", "utterances"):
            yield "domain", name, entry.place
    for name, table in spec.data.items():
        yield "data set", name, table


def check_own_names(spec: SceneSpec, taken: Mapping[Value, str]) -> None:
    for kind, name, place in own_names(spec):
        if name in taken:
            raise InputError(
                f'the {kind} "{name}" has the name of a {taken[name]}', place, "rename it"
            )
