"""The `for_scenes` key of a finding."""

from __future__ import annotations

from rsacheck.base.errors import InputError
from rsacheck.files.reading import shapes
from rsacheck.language.model.findings import SIZES, SceneBounds
from rsacheck.language.syntax.yaml_nodes import YamlNode

BOUNDS_KEYS = (*SIZES, "assume", "examples", "priors", "graded")


def read_for_scenes(node: YamlNode) -> SceneBounds:
    keys = shapes.keyed(node, "for_scenes", BOUNDS_KEYS)
    if missing := [name for name in SIZES if name not in keys]:
        hint = "write for_scenes: {worlds: 3, words: 3, utterances: 3, length: 2}"
        raise InputError(f"for_scenes has no bound on {', '.join(missing)}", node, hint)
    worlds, words, utterances, length = (shapes.whole_number(keys[name], name) for name in SIZES)
    assume = shapes.expression(keys["assume"]) if "assume" in keys else None
    examples = shapes.whole_number(keys["examples"], "examples") if "examples" in keys else None
    priors, graded = (k in keys and shapes.truth_value(keys[k], k) for k in ("priors", "graded"))
    if graded and not examples:
        hint = "there are infinitely many such scenes, so add examples: 200"
        raise InputError("graded needs examples", node, hint)
    return SceneBounds(node, worlds, words, utterances, length, assume, examples, priors, graded)
