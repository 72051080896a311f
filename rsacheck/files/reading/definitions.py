"""The entries under `define` and `agents`: a head, and a body that may be a mapping of cases."""

from __future__ import annotations

from rsacheck.base.errors import InputError
from rsacheck.files.reading import shapes
from rsacheck.language.model.scenes import LEVEL, Definition
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.parser import is_name, parse
from rsacheck.language.syntax.source import Scalar
from rsacheck.language.syntax.tree import Syntax
from rsacheck.language.syntax.yaml_nodes import COMMA_HINT, YamlMap, YamlNode

_DEFAULT_DOMAINS = {"w": "worlds", "u": "utterances", "word": "words", "prefix": "prefixes"}


def read_definition(key: YamlNode, body: YamlNode, is_agent: bool) -> Definition:
    head = parse(shapes.scalar(key, "a head"))
    form = "Name(outcomes | givens)" if is_agent else "name or name(arguments)"
    if isinstance(head, tree.Name) and not is_agent:
        head_name, parts, outcome_count = head.name, [], 0
    elif isinstance(head, tree.Call) and not head.scene and not head.keywords and head.arguments:
        head_name, parts = head.name, [*head.arguments, *(head.givens or ())]
        outcome_count = len(head.arguments) if is_agent else 0
        if head.givens is not None and not is_agent:
            raise InputError("a head with | is an agent's", head, "move this entry under agents")
    else:
        raise InputError(f"a head must have the form {form}", head)
    if LEVEL.findall(head_name) not in ([], [""]) or not is_name(head_name.replace("{n}", "1")):
        raise InputError("a head's name is a plain name, or has one {n}, as in S{n}", head)
    variables = [_variable(part, is_agent) for part in parts]
    names = tuple(name for name, _ in variables)
    for place, name in enumerate(names):
        if name in names[:place]:
            raise InputError(f"this head names {name} twice", parts[place])
    domains = tuple(domain for _, domain in variables if domain is not None)
    assert isinstance(key, Scalar)
    standard = key.source.built_in
    return Definition(head_name, head, names, _body(body, names), outcome_count, domains, standard)


def _variable(part: Syntax, is_agent: bool) -> tuple[str, Syntax | None]:
    if isinstance(part, tree.Name) and is_name(part.name):
        if not is_agent:
            return part.name, None
        if part.name not in _DEFAULT_DOMAINS:
            hint = f'write "{part.name} in some_domain"; only w, u, word and prefix have a default'
            raise InputError(f"{part.name} has no domain", part, hint)
        domain = tree.Name(_DEFAULT_DOMAINS[part.name])
        return part.name, tree.placed(domain, part.origin, part.start, part.end)
    if is_agent and (found := shapes.membership(part)):
        return found
    advice = None if is_agent else "only an agent's variables have domains"
    raise InputError("a variable's name is needed here", part, advice)


def _body(node: YamlNode, variables: tuple[str, ...]) -> Syntax:
    if not isinstance(node, YamlMap):
        return shapes.expression(node)
    if not variables:
        hint = "a mapping picks a case by the next argument: add one to the head"
        raise InputError("these cases have no argument to choose by", node, hint)
    pairs = node.pairs()
    for key, value in pairs:
        if isinstance(key, Scalar) and key.in_brackets and shapes.is_blank(value):
            raise InputError(f'the case "{key.text}" has no value', key, COMMA_HINT)
    defaults = [pair for pair in pairs if isinstance(pair[0], Scalar) and pair[0].text == "else"]
    cases = [pair for pair in pairs if pair not in defaults]
    values = shapes.distinct_literals([key for key, _ in cases], "these cases")
    keys = tuple(tree.constant(value, key) for value, (key, _) in zip(values, cases, strict=True))
    branches = tuple(_body(value, variables[1:]) for _, value in cases)
    otherwise = _body(defaults[0][1], variables[1:]) if defaults else None
    return tree.placed(tree.Cases(variables[0], keys, branches, otherwise), node)
