"""Scenes and claims that are made from a user's own, for the sake of a proof."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from flint import fmpq

from rsacheck.base.errors import InputError, Located
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.kinds import UNKNOWN
from rsacheck.engines.evaluation.claims import Claims
from rsacheck.files.reading.definitions import read_definition
from rsacheck.language.model.findings import Finding, Range
from rsacheck.language.model.scenes import SceneSpec, Settings
from rsacheck.language.resolution.program import Program
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.parser import parse
from rsacheck.language.syntax.source import standalone
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.proving.ladder import Decision, Ladder
from rsacheck.provers.proving.ranges import RangeDecision, checked_box, decide_range
from rsacheck.provers.proving.scenes import checked_scene

_NEWEST = 10**6  # a generation, so that such an entry wins over the scene's own


class DoesNotApply(Exception):
    """A method of proof cannot take this claim. The message says why."""


class Tail(NamedTuple):
    """What a method has shown: the claim holds past `checked`, if it does up to there."""

    checked: int
    method: str
    argument: list[str]
    decision: RangeDecision
    first_claims: Sequence[tuple[int, Syntax, Ladder]] = ()  # to be proved too, each at one number


def expression(text: str, home: str | None) -> Syntax:
    found = parse(standalone(text, "<proof>"))
    for part in tree.walk(found):
        part.home = home
    return found


def unused_prefix(ladder: Ladder) -> str:
    specs = [each.spec for each in ladder.scenes.values()]
    names = [
        *ladder.claims.names,
        *(n for e in specs for n in (*e.settable, *e.definitions, *e.domains)),
    ]
    prefixes = ("proof" + "_" * count for count in itertools.count(1))
    return next(each for each in prefixes if not any(str(n).startswith(each) for n in names))


def with_entries(
    spec: SceneSpec,
    place: Located,
    parameters: Iterable[str],
    definitions: Mapping[str, str],
    agents: Mapping[str, str],
) -> SceneSpec:
    """The scene with further entries, each by its head. Each new parameter is 1."""
    made = [
        replace(
            read_definition(standalone(head), standalone(body), each is agents), generation=_NEWEST
        )
        for each in (definitions, agents)
        for head, body in each.items()
    ]
    return replace(
        spec,
        parameters=spec.parameters | {name: tree.constant(1, place) for name in parameters},
        definitions=spec.definitions | {each.name: each for each in made},
    )


def with_scenes(ladder: Ladder, specs: Mapping[str, SceneSpec]) -> Ladder:
    scenes = dict(ladder.scenes)
    for key, spec in specs.items():
        scenes[key] = checked_scene(Program(spec)).with_defaults(ladder.scenes[key].defaults)
    return Ladder(scenes, Claims(scenes, about=ladder.claims.about))


def at_least(name: str, low: int, is_closed: bool, place: Syntax) -> Range:
    return Range(name, Interval(fmpq(low), None, is_closed, False), place)


def over_ranges(
    ladder: Ladder,
    claims: Sequence[Syntax],
    settings: Settings,
    ranges: Sequence[Range],
    conditions: Sequence[Syntax],
) -> RangeDecision:
    """An error in a made-up claim is not the user's, so it only keeps the claim from a proof."""
    try:
        if ranges:
            box = checked_box(ladder, ranges, settings)
            return decide_range(ladder, claims, settings, box, conditions)
        found = [ladder.decide(each, settings) for each in claims]
        return RangeDecision(
            next((e for e in found if e.truth is not True or e.observed), found[0])
        )
    except InputError as error:
        return RangeDecision(Decision(UNKNOWN, "", {}, reason=error.message))


def plain_ranges(finding: Finding) -> list[Range]:
    """The finding's ranges, for a proof that states their ends as conditions of its own."""
    return [replace(each, formulas=()) for each in finding.ranges]
