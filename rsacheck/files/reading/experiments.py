"""A scene's `for_each`, `observe`, `weight`, `fit` and `compare`."""

from __future__ import annotations

from rsacheck.base.errors import InputError
from rsacheck.files.reading import shapes
from rsacheck.files.reading.quantifiers import read_range
from rsacheck.language.model.scenes import (
    COMPARE_HINT,
    COMPARE_KEYS,
    EXPERIMENT_KEYS,
    LIKELIHOOD,
    Compare,
    Definition,
    ForEach,
    Free,
    SceneSpec,
)
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.parser import is_name, parse, parse_with_hint
from rsacheck.language.syntax.tree import Syntax
from rsacheck.language.syntax.yaml_nodes import YamlList, YamlNode

_FOR_EACH_HINT = 'write "trial in trials"; for some of them, "trial in [t for t in trials if …]"'
_FIT_HINT = "write [0 <= alpha <= 20, 'depth in [1, 2, 3]']"


def add_experiment(spec: SceneSpec, keys: dict[str, YamlNode]) -> None:
    spec.written |= {f"/{key}": (key, None, keys[key]) for key in EXPERIMENT_KEYS if key in keys}
    if "for_each" in keys:
        written = parse_with_hint(shapes.scalar(keys["for_each"], "for_each"), _FOR_EACH_HINT)
        if (member := shapes.membership(written)) is None:
            raise InputError("for_each needs a name and a list", written, _FOR_EACH_HINT)
        spec.for_each = ForEach(*member, written)
    if "observe" in keys:
        spec.observe = parse(shapes.scalar(keys["observe"], "observe"))
        head = tree.placed(tree.Name(LIKELIHOOD), keys["observe"])
        spec.definitions[LIKELIHOOD] = Definition(LIKELIHOOD, head, (), spec.observe, standard=True)
    if "weight" in keys:
        spec.weight = parse(shapes.scalar(keys["weight"], "weight"))
    if "fit" in keys:
        spec.fit = _fit(keys["fit"])
    if "compare" in keys:
        spec.compare = _compare(keys["compare"])


def _compare(node: YamlNode) -> Compare:
    sides = shapes.keyed(node, "compare", COMPARE_KEYS)
    if len(sides) < len(COMPARE_KEYS):
        raise InputError("compare needs both people and model", node, COMPARE_HINT)
    return Compare(*(parse(shapes.scalar(sides[key], key)) for key in COMPARE_KEYS))


def _fit(node: YamlNode) -> tuple[Free, ...]:
    found: dict[str, Free] = {}
    for item in node.items if isinstance(node, YamlList) else [node]:
        each = _free(parse_with_hint(shapes.scalar(item, "an entry of fit"), _FIT_HINT))
        if each.parameter in found:
            hint = f'write one, as in "0 <= {each.parameter} <= 1"'
            raise InputError(f"{each.parameter} is fitted twice", item, hint)
        found[each.parameter] = each
    return tuple(found.values())


def _free(written: Syntax) -> Free:
    if member := shapes.membership(written):
        return Free(*member, written)
    try:
        given = read_range(written)
    except InputError as error:
        error.hint = _FIT_HINT
        raise
    name, interval = given.parameter, given.interval
    if interval.width is None:
        hint = f"give it both ends, as in 0 <= {name} <= 20"
        raise InputError(f"the range of {name} is unbounded", written, hint)
    if not (interval.low_closed and interval.high_closed):
        hint = "write <= on both sides; a point where the model is undefined is left out anyway"
        raise InputError(f"the range of {name} is open, and a fit needs its ends", written, hint)
    if not is_name(name):
        raise InputError(f"{name} cannot be a parameter", written)
    return Free(name, interval, written)
