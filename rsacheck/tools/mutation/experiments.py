"""A scene's trials before and after a change, in groups that are alike in all that is compared."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from rsacheck.base.values.identity import cache_key
from rsacheck.base.values.kinds import Record, Value
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.trials import evaluated, trials_of
from rsacheck.language.model.scenes import LIKELIHOOD
from rsacheck.language.resolution import dependencies
from rsacheck.language.resolution.program import Program
from rsacheck.language.resolution.terms import Term
from rsacheck.language.syntax.tree import Syntax

OBSERVED: Final = "<observe>"  # in place of an agent's name: each trial's probability and weight


def is_observed(program: Program) -> bool:
    definition = program.definition(LIKELIHOOD)
    return definition is not None and definition.standard


def experiment_nodes(program: Program) -> list[Syntax]:
    spec = program.spec
    nodes = spec.observe, spec.weight, spec.for_each.items if spec.for_each else None
    return [node for node in nodes if node]


def roots_of(program: Program, agent: str) -> list[Term]:
    if agent == OBSERVED:
        return [program.body(node).term for node in experiment_nodes(program)]
    function = program.function(agent)
    return [function.term, *function.domains]


def in_trial(model: Model, written: Syntax | None) -> Value:
    """The value of `observe` or `weight`."""
    return evaluated(model, written) if written else 1


@dataclass
class TrialGroup:
    trial: Value  # the group's first trial
    before: int = 0  # how many trials the group has before the change
    after: int = 0


def groups(agent: str, before: Model, after: Model) -> list[TrialGroup]:
    roots: list[Term] = []
    for program in (before.scene.program, after.scene.program):
        roots += roots_of(program, agent)
        roots += [program.body(program.spec.weight).term] if program.spec.weight else []
    reading = dependencies.trial_reading(tuple(roots), before.scene.spec.trial)
    found: dict[Hashable, TrialGroup] = {}
    for model in (before, after):
        for trial in trials_of(model):
            seen = reading.of(trial) if reading else ()
            # A wide table's rows have keys that hold within that table only.
            key = cache_key(Record({**seen.fields}) if isinstance(seen, Record) else seen)
            group = found.setdefault(key, TrialGroup(trial))
            group.before += model is before
            group.after += model is after
    return list(found.values())


def spread(found: Sequence[TrialGroup], first: int) -> Iterator[TrialGroup]:
    """Yields all the groups, starting with about `first` that are spread evenly over the list."""
    stride = -(-len(found) // first)
    for start in range(stride):
        yield from found[start::stride]
