"""Whether a finding might mean a scene that has an error, and so cannot be asked."""

from __future__ import annotations

from collections.abc import Mapping

from rsacheck.base.errors import InputError
from rsacheck.language.model.findings import Finding
from rsacheck.language.model.scenes import MAIN
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.names import Scope
from rsacheck.language.resolution.resolver import Resolver
from rsacheck.language.resolution.terms import Owner
from rsacheck.language.syntax import tree


def may_mean(finding: Finding, broken: str, sound: Mapping[str, Owner]) -> bool:
    parts = [part for node in finding.expressions for part in tree.walk(node)]
    named = {part.scene for part in parts if isinstance(part, tree.Call)}
    named |= {part.name for part in parts if isinstance(part, tree.Name)}
    if broken in named or finding.scene is not None:
        return broken in (finding.scene, *named)
    try:
        roots = [*map(Resolver(Scope(sound), vocabulary=()).term, finding.expressions)]
    except InputError:
        return True
    if not dependencies.scenes_touched(roots) or broken == MAIN:  # any bare name may be its
        return True
    for term in terms.walk(*roots):
        is_bare = isinstance(term.node, tree.Name) or getattr(term.node, "scene", "") is None
        if is_bare and (touched := dependencies.scenes_touched([term])):
            # The file's own scene comes first, but all scenes must agree on a parameter.
            is_settled = touched == [sound.get(MAIN)] and not isinstance(term, terms.Parameter)
            if not is_settled and named.isdisjoint(sound):
                return True
    return False
