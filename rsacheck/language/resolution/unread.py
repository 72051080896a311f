"""Parameters that nothing reads. One that looks like a slip would be ignored in silence."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence

from rsacheck.base.errors import InputError
from rsacheck.language.model.findings import FINDING_KEYS
from rsacheck.language.model.scenes import BUILT_IN_DOMAINS, SCENE_KEYS
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.levels import could_be
from rsacheck.language.resolution.names import Scope
from rsacheck.language.resolution.program import Program
from rsacheck.language.resolution.resolver import Resolver
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Syntax

# A parameter may well be called `weight` or `fit`.
_TELLING_KEYS = tuple(
    key for key in SCENE_KEYS if key not in ("observe", "weight", "fit", "folds", "compare")
)
_OTHER_SPELLINGS = {"alfa": "alpha", "α": "alpha"}


def slips(programs: Mapping[str, Program], claims: Iterable[Syntax]) -> dict[str, InputError]:
    """An error for each scene with a likely slip. Any scene may read a base's parameter."""
    if all(len(program.spec.parameters) == 1 for program in programs.values()):
        return {}
    found = [term for program in programs.values() for term in program.written_terms()]
    named: set[str] = set()  # in claims that have an error, which is reported with their finding
    for claim in claims:
        try:
            found += terms.walk(Resolver(Scope(programs), vocabulary=()).term(claim))
        except InputError:
            named |= {node.name for node in tree.walk(claim) if isinstance(node, tree.Name)}
    found += [each for term in found if isinstance(term, terms.Levelled) for each in term.possible]
    parameters = (term for term in found if isinstance(term, terms.Parameter))
    read = {term.scene.spec.parameters.get(term.name) for term in parameters}
    places = {parameter.span() for parameter in read if parameter}
    errors = {}
    levelled = {
        node.name
        for program in programs.values()
        for template in program.spec.templates
        for root in (template.body, *template.domains)
        for node in tree.walk(root)
        if isinstance(node, tree.Name) and "{" in node.name
    }
    for key, program in programs.items():
        spec = program.spec
        unread = [
            name
            for name, parameter in spec.parameters.items()
            if name not in {"alpha", *named, *spec.inherited_names}
            and parameter.span() not in places
            and not any(could_be(name, each) for each in levelled)
        ]
        others = [name for name in spec.parameters if name not in unread]
        others += [*spec.definitions, *spec.domains, *spec.data, *BUILT_IN_DOMAINS]
        for name in unread:
            if hint := _hint(name, others):
                message = f'nothing reads the parameter "{name}"'
                errors[key] = InputError(message, spec.parameters[name], hint)
                break
    return errors


def _hint(name: str, others: Sequence[str]) -> str | None:
    if name in _TELLING_KEYS:
        return f"{name} is a key of the scene, so write it beside parameters, not under them"
    if name in FINDING_KEYS and name not in ("starts", "draws", "invariant"):
        return f"{name} is a key of a finding, so write it there"
    in_series = any(_are_of_a_series(name, other) for other in others)
    likely = [other for other in others if not _are_of_a_series(name, other)]
    likely += () if in_series else _TELLING_KEYS
    meant = next((other for other in likely if _is_slip(name, other)), None)
    return meant and f'did you mean "{meant}"? If not, remove it'


def _are_of_a_series(name: str, other: str) -> bool:
    """Whether two names form a series, as cost1 and cost2 do, or cost_a and cost_b."""
    spaced = (re.sub("(?<=[a-z])(?=[A-Z]$)", "_", each) for each in (name, other))
    parts, other_parts = (re.sub("[0-9]+", "0", each).split("_") for each in spaced)
    return (
        len(parts) == len(other_parts)
        and name.casefold() != other.casefold()
        and all(
            one == two or len(one) == len(two) == 1
            for one, two in zip(parts, other_parts, strict=True)
        )
    )


def _is_slip(name: str, other: str) -> bool:
    """Whether two names differ by a letter added, dropped or changed, or by a swap of two."""
    one, two = (each.casefold().replace("_", "") for each in (name, other))
    if _OTHER_SPELLINGS.get(one, one) == two:
        return True
    longest = max(len(one), len(two))
    while one and two and one[0] == two[0]:
        one, two = one[1:], two[1:]
    while one and two and one[-1] == two[-1]:
        one, two = one[:-1], two[:-1]
    # The shorter the names, the likelier that one letter is meant to be all the difference.
    if max(len(one), len(two)) == 1:
        return longest >= (5 if one and two else 4)
    return longest >= 3 and len(one) <= 3 and one == two[::-1]
