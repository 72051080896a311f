"""The shapes that a YAML node may take: keys, text, constants, values and expressions."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.values.identity import told_apart
from rsacheck.base.values.kinds import Record, Value
from rsacheck.base.values.printing import brief, field_name
from rsacheck.base.values.texts import read_quoted, read_text
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.parser import is_name, parse
from rsacheck.language.syntax.source import Scalar
from rsacheck.language.syntax.tree import Constant, Syntax
from rsacheck.language.syntax.yaml_nodes import COMMA_HINT, PlainItems, YamlList, YamlMap, YamlNode

_LARGEST_COUNT = 10**9
_LOOP = re.compile(r"\S\s+for\s+[^\s\"']+(\s+in\b|$)")


def is_blank(node: YamlNode) -> bool:
    return isinstance(node, Scalar) and not node.text and not node.style


def scalar(node: YamlNode, what: str) -> Scalar:
    if not isinstance(node, Scalar):
        kind = "list" if isinstance(node, YamlList) else "mapping"
        hint = 'text that holds ": " or starts with [ or { needs quotes'
        raise InputError(f"{what} must be text, not a {kind}", node, hint)
    return node


def mapping(node: YamlNode | None, what: str) -> list[tuple[YamlNode, YamlNode]]:
    if node is None or is_blank(node):
        return []
    if not isinstance(node, YamlMap):
        raise InputError(f"{what} must be a mapping", node, "write each entry as name: value")
    return node.pairs()


def keyed(node: YamlNode, what: str, allowed: Sequence[str]) -> dict[str, YamlNode]:
    """A mapping whose keys are among those allowed."""
    result = {}
    for key, value in mapping(node, what):
        name = scalar(key, "a key")
        if name.text not in allowed:
            hint = did_you_mean(name.text, allowed) or f"the keys are {', '.join(allowed)}"
            if name.text == "alpha":
                hint = "write it under parameters in a scene, or under with in a finding"
            if name.in_brackets and is_blank(value):
                hint = COMMA_HINT
            if "\xa0" in name.text:
                hint = "it holds a no-break space; replace it with a plain one"
            raise InputError(f'{what} has no key "{name.text}"', name, hint)
        result[name.text] = value
    return result


def named(node: YamlNode | None, what: str) -> list[tuple[Scalar, YamlNode]]:
    """A mapping whose keys can stand as names in an expression."""
    pairs = [(scalar(key, "a name"), value) for key, value in mapping(node, what)]
    for name, _ in pairs:
        if not is_name(name.text):
            hint = "use letters, digits and _, and no keyword"
            if re.search("[:=]", name.text):
                hint = "write name: value, with a space after the colon"
            raise InputError(f'"{name.text}" cannot be a name under {what}', name, hint)
    return pairs


def free_text(keys: dict[str, YamlNode], key: str) -> str:
    return scalar(keys[key], key).text.strip() if key in keys else ""


def literal(node: YamlNode) -> Value:
    """Text, a number or a truth value; a list of literals; or a record of them."""
    if isinstance(node, Scalar):
        if node.text.isidentifier() and node.text not in ("true", "false"):
            return node.text
        if is_blank(node):
            raise InputError("a value is missing here", node)
        try:
            return read_text(node.text.removesuffix("\n") if node.style == ">" else node.text)
        except InputError as error:
            raise error.at(node) from None
    if isinstance(node, YamlMap):
        return record(node.pairs())
    if unquoted_comprehension(node):
        raise InputError("a list of values is needed here, not an expression", node)
    return tuple(map(literal, node.items))


def record(pairs: Sequence[tuple[YamlNode, YamlNode]]) -> Record:
    return Record({scalar(key, "an attribute").text: literal(value) for key, value in pairs})


def distinct_literals(nodes: Sequence[YamlNode], what: str) -> Sequence[Value]:
    names = (
        nodes.texts
        if isinstance(nodes, PlainItems)
        else [e.text for e in nodes if type(e) is Scalar]
    )
    distinct = set(names)
    if (
        len(distinct) == len(nodes)
        and distinct.isdisjoint(("true", "false"))
        and all(map(str.isidentifier, names))
    ):
        return names  # as nearly every long list is
    values = told_apart(list(map(literal, nodes)))
    if len(set(values)) < len(values):
        seen = set()
        for value, node in zip(values, nodes, strict=True):
            if value in seen:
                raise InputError(f"{brief(value)} is repeated in {what}", node, "remove one")
            seen.add(value)
    return values


def constant(node: YamlNode, what: str) -> Constant:
    value = literal(scalar(node, what))
    if isinstance(value, str) and re.fullmatch(r"[-+]?[0-9]*,[0-9]+", value):
        raise InputError(f"{what} has a decimal comma", node, f"write {value.replace(',', '.')}")
    if isinstance(value, str) and re.search(r"[()*/^+]|^[-.0-9]+( |%|$)", value):
        hint = "put an expression under define"
        raise InputError(f"{what} must be a number, a truth value or a name", node, hint)
    return tree.constant(value, node)


def parameter_value(node: YamlNode, name: str) -> Constant:
    """A constant; or for an indexed parameter, a mapping of them."""
    what = f"the parameter {name}"
    if not isinstance(node, YamlMap) or not node.items:
        return constant(node, what)
    keys, values = zip(*node.pairs(), strict=True)
    names = map(field_name, distinct_literals(keys, what))
    fields = {
        key: constant(each, f"{name}[{key}]").value for key, each in zip(names, values, strict=True)
    }
    return tree.constant(Record(fields), node)


def truth_value(node: YamlNode, what: str) -> bool:
    value = literal(node)
    if not isinstance(value, bool):
        raise InputError(f"{what} must be true or false", node)
    return value


def whole_number(node: YamlNode, what: str) -> int:
    value = literal(node)
    if type(value) is not int or value < 1:
        raise InputError(f"{what} must be a whole number, 1 or more", node)
    if value > _LARGEST_COUNT:
        raise InputError(f"{what} is past the limit of {_LARGEST_COUNT:,}", node)
    return value


def unquoted_comprehension(node: YamlNode) -> Syntax | None:
    """Parses an unquoted `[x for x in xs]`, which YAML takes for a list of one text."""
    if not (isinstance(node, YamlList) and node.bracketed):
        return None
    if isinstance(node.items, PlainItems) and "for" not in " ".join(node.items.texts):
        return None
    plain = [item.text for item in node.items if isinstance(item, Scalar) and not item.style]
    if not any("for" in text and (_LOOP.search(text) or text.startswith("for ")) for text in plain):
        return None
    written = node.as_written()
    if not re.search(r"\S\s+for\s+[\w\s,()]+\sin\s", written.text):
        return None
    try:
        parsed = parse(written)
    except InputError as error:
        error.hint = "quote the whole expression; or if this is a list of texts, quote each"
        raise
    return parsed if isinstance(parsed, tree.Comprehension) else None


def membership(written: Syntax) -> tuple[str, Syntax] | None:
    """The parts of `name in items`."""
    if isinstance(written, tree.Comparison) and written.operators == ("in",):
        name, items = written.operands
        if isinstance(name, tree.Name) and is_name(name.name):
            return name.name, items
    return None


def expression(node: YamlNode) -> Syntax:
    """An expression, or a list of them."""
    if isinstance(node, YamlMap):
        hint = 'an expression that holds ": " needs quotes'
        raise InputError("an expression is needed here, not a mapping", node, hint)
    if isinstance(node, YamlList):
        items = unquoted_comprehension(node) or tree.ListOf(tuple(map(expression, node.items)))
        return tree.placed(items, node) if isinstance(items, tree.ListOf) else items
    try:
        return parse(node)
    except InputError:
        # YAML has eaten the quotes of `["red dress", hat]`.
        if node.style in ("'", '"') and re.fullmatch(r"[\w' ]*", node.text):
            return tree.constant(read_quoted(node.text), node)
        raise
