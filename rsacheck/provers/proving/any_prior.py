"""Scenes whose prior is any that gives each world some weight: each weight is a parameter."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from flint import fmpq

from rsacheck.base.errors import InputError
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.kinds import Value
from rsacheck.base.values.printing import text_of
from rsacheck.engines.evaluation.claims import Claims
from rsacheck.engines.evaluation.library import Library
from rsacheck.language.model.findings import Range
from rsacheck.language.model.scenes import Entry, Settings, Table
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.program import Program
from rsacheck.language.resolution.terms import Term
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.proving.ladder import Ladder
from rsacheck.provers.proving.points import Point, rational
from rsacheck.provers.proving.scenes import checked_scene

_FEW = 3


def is_weight(parameter: str) -> bool:
    return parameter.startswith("prior(")


class AnyPrior:
    """It replaces the prior of each scene that the roots read. The first world's weight is 1."""

    def __init__(
        self,
        ladder: Ladder,
        roots: Sequence[Term],
        settings: Settings,
        place: Syntax,
        stops_early: bool = True,
    ) -> None:
        touched = dependencies.scenes_touched(roots)
        keys = [key for key, each in ladder.scenes.items() if each.program in touched]
        keys = keys or [ladder.scope.home]
        _refuse_other_worlds(ladder, keys, roots, place)
        self.worlds, *others = (_worlds(ladder, key, settings) for key in keys)
        if any({*each} != {*self.worlds} for each in others):
            hint = "write a finding for each scene"
            raise InputError(
                "the scenes of this claim have different worlds, so no one prior", place, hint
            )
        # No name in a file can be one of these.
        texts = [text_of(each) for each in self.worlds]
        are_plain = len({*texts}) == len(texts) and "{" not in "".join(texts)
        self.names = [f"prior({e if are_plain else i})" for i, e in enumerate(texts) if i]
        self.ranges = [Range(each, Interval(fmpq(0), None), place) for each in self.names]
        weights = [tree.constant(1, place), *(tree.placed(tree.Name(e), place) for e in self.names)]
        scenes = dict(ladder.scenes)
        for key in keys:
            spec = scenes[key].spec
            spec = replace(
                spec,
                prior=Entry(place, Table(self.worlds, [place] * len(weights), weights)),
                parameters=spec.parameters | dict.fromkeys(self.names, tree.constant(1, place)),
                definitions={n: each for n, each in spec.definitions.items() if n != "prior"},
            )
            scene = checked_scene(Program(spec))
            scene.library = scene.library if stops_early else Library(scene.program, stops_early)
            scenes[key] = scene.with_defaults(ladder.scenes[key].defaults)
        self.ladder = Ladder(scenes, Claims(scenes, stops_early, ladder.claims.about))

    @property
    def lopsided(self) -> list[dict[str, fmpq]]:
        """Priors in which one world has nearly all the weight. With many, cuts reach none."""
        even, heavy = dict.fromkeys(self.names, fmpq(1)), fmpq(100 * len(self.worlds))
        found = [dict.fromkeys(self.names, 1 / heavy), *(even | {n: heavy} for n in self.names)]
        return found if len(self.names) > _FEW else []

    def apart(self, point: Point) -> tuple[dict[Value, int] | None, Point]:
        """A point's prior in whole weights, unless it is irrational; and its other parameters."""
        own = rational({name: point[name] for name in self.names})
        if own is None:
            return None, point
        weights = [fmpq(1), *own.values()]
        unit = reduce(fmpq.gcd, weights)
        prior = {world: int(each / unit) for world, each in zip(self.worlds, weights, strict=True)}
        return prior, {name: x for name, x in point.items() if name not in own}


def _worlds(ladder: Ladder, key: str, settings: Settings) -> tuple[Value, ...]:
    program = ladder.scenes[key].program
    return ladder.climb(lambda home: home.peers[program].domain("worlds").members, settings)


def _refuse_other_worlds(
    ladder: Ladder, keys: Sequence[str], roots: Sequence[Term], place: Syntax
) -> None:
    for scene in map(ladder.scenes.__getitem__, keys):
        if scene.varies("worlds"):
            raise InputError("each trial has its own worlds, so there is no one prior", place)
        read = dependencies.parameters_read(scene.program.domain_sources("worlds"))
        for term in dependencies.reach(roots):
            if isinstance(term, terms.At) and not read.isdisjoint(term.settings):
                raise InputError("this changes the worlds, so there is no one prior", term.node)
