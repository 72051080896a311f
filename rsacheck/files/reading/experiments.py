"""A scene's `for_each`, `observe`, `weight`, `fit`, `folds` and `compare`."""

from __future__ import annotations

from rsacheck.base.errors import InputError
from rsacheck.files.reading import shapes
from rsacheck.files.reading.free_parameters import read_fit
from rsacheck.language.model.scenes import (
    COMPARE_HINT,
    COMPARE_KEYS,
    EXPERIMENT_KEYS,
    LIKELIHOOD,
    Compare,
    Definition,
    ForEach,
    SceneSpec,
)
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.parser import parse, parse_with_hint
from rsacheck.language.syntax.yaml_nodes import YamlNode

_FOR_EACH_HINT = 'write "trial in trials"; for some of them, "trial in [t for t in trials if …]"'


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
        spec.fit = read_fit(keys["fit"])
    if "folds" in keys:
        spec.folds = parse(shapes.scalar(keys["folds"], "folds"))
    if "compare" in keys:
        spec.compare = _compare(keys["compare"])


def _compare(node: YamlNode) -> Compare:
    sides = shapes.keyed(node, "compare", COMPARE_KEYS)
    if len(sides) < len(COMPARE_KEYS):
        raise InputError("compare needs both people and model", node, COMPARE_HINT)
    return Compare(*(parse(shapes.scalar(sides[key], key)) for key in COMPARE_KEYS))
