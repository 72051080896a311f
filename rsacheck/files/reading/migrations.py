"""Scene files that earlier releases saved, and that today's rules would refuse.

Each is known by its whole layout, as rsacheck wrote it, and keeps the meaning that it had.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from rsacheck.language.model.scenes import SAVED_FIT, SceneSpec
from rsacheck.language.resolution.inheritance import hider
from rsacheck.language.syntax.source import Scalar
from rsacheck.language.syntax.yaml_nodes import YamlList, YamlMap, YamlNode


def migrated(own: SceneSpec, base: SceneSpec, node: YamlNode) -> SceneSpec:
    """Adapts `own`, the entries written in the node, if an earlier release saved that file."""
    is_whole_file = isinstance(node, YamlMap) and not node.bracketed and node.column == 0
    pairs = node.pairs() if isinstance(node, YamlMap) and is_whole_file else []
    keys = {key.text: value for key, value in pairs if isinstance(key, Scalar) and not key.style}
    if [*keys] == ["description", "extends", "parameters"] and own.description == SAVED_FIT:
        return replace(own, fit=base.fit)  # it left its fit to be inherited
    if not _is_saved_counterexample(keys, own.description):
        return own
    # It holds all that its finding's scene had, whether or not that is still read.
    return replace(
        own,
        lexicon={} if hider(own, "lexicon") else own.lexicon,
        prior=None if hider(own, "prior") else own.prior,
        cost=None if hider(own, "cost") else own.cost,
        inherited_names=frozenset(own.parameters),
    )


def _is_saved_counterexample(keys: dict[str, YamlNode], description: str) -> bool:
    if [*keys][:4] != ["description", "worlds", "lexicon", "utterances"] or "extends" in keys:
        return False
    worlds, lexicon = keys["worlds"], keys["lexicon"]
    return (
        re.fullmatch(r"A counterexample to .*\.", description, re.DOTALL) is not None
        and isinstance(worlds, YamlList)
        and _are_numbered(worlds.items, "w")
        and isinstance(lexicon, YamlMap)
        and not lexicon.bracketed
        and _are_numbered(lexicon.items[::2], "x")
    )


def _are_numbered(names: Sequence[YamlNode], letter: str) -> bool:
    return all(
        isinstance(name, Scalar) and name.text == f"{letter}{number}"
        for number, name in enumerate(names, 1)
    )
