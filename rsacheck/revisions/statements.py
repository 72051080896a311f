"""What a finding states, whatever its layout, and how a new statement may say less."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property

from flint import fmpq

from rsacheck.intervals import Interval
from rsacheck.model.findings import SIZES, Finding, SceneBounds
from rsacheck.model.scenes import Definition, SceneSpec
from rsacheck.reading.findings import FindingsFile
from rsacheck.resolution.levels import in_force
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node
from rsacheck.values import RATIONAL, TEXT, Value, is_truth_value, spelling_of, text_of

_POSITION = {field.name for field in fields(Node)}


def form(part: object) -> Hashable:
    """An expression less its spacing, spare brackets and choice of quotes."""
    match part:
        case tree.Constant(value=value) if isinstance(value, TEXT):
            return "constant", spelling_of(value)  # `~= 0.50` says more than `~= 0.5`
        case tree.Power():  # `^` or `**`
            return "power", form(part.operands)
        case Node():
            names = (field.name for field in fields(part) if field.name not in _POSITION)
            return type(part).__name__, *(form(getattr(part, name)) for name in names)
        case tuple():
            return tuple(map(form, part))
        case dict():
            return tuple((name, form(value)) for name, value in part.items())
    return repr(part)


@dataclass
class Statement:
    finding: Finding
    scenes: list[SceneSpec]

    @staticmethod
    def of(finding: Finding, file: FindingsFile) -> Statement:
        return Statement(finding, [s for s in file.scenes.values() if isinstance(s, SceneSpec)])

    @cached_property
    def claims(self) -> frozenset[Hashable]:
        return frozenset(map(form, self.finding.claims))

    def default(self, parameter: str) -> Interval | None:
        """The one number that the parameter is in every scene that has it."""
        values = [s.defaults[parameter] for s in self.scenes if parameter in s.defaults]
        numbers = [fmpq(v) for v in values if isinstance(v, RATIONAL) and not is_truth_value(v)]
        agreed = len(numbers) == len(values) and len(set(numbers)) == 1
        return Interval.point(numbers[0]) if agreed else None

    def definitions(self, name: str) -> list[Definition]:
        return [found[0] for scene in self.scenes if (found := in_force(scene, name))]


def weakenings(old: Statement, new: Statement) -> list[str]:
    """Each way in which the new statement may say less. No claim is taken to imply another."""
    before, after = old.finding, new.finding
    if before.error or after.error or before.expect_refuted != after.expect_refuted:
        return []  # half read, or about something else
    kept = new.claims
    lost = [claim for claim in before.claims if form(claim) not in kept]
    return [
        *(f"the claim {claim.text} was changed or dropped" for claim in lost),
        *_settings(before, after),
        *_ranges(old, new),
        *_bounds(before.bounds, after.bounds, before.expect_refuted),
        *(() if lost else _helpers(old, new)),
    ]


def _settings(before: Finding, after: Finding) -> Iterator[str]:
    def spelt(value: Value) -> str:
        return spelling_of(value) if isinstance(value, str) else text_of(value)

    old, new = ({n: spelt(s.value) for n, s in f.settings.items()} for f in (before, after))
    for name in {**old, **new}:
        if old.get(name) != new.get(name):
            yield f"its with changed for {name}"


def _ranges(old: Statement, new: Statement) -> Iterator[str]:
    """To be refuted somewhere in a wider range is to say less."""
    refuted = old.finding.expect_refuted
    before, after = ({r.parameter: r.interval for r in s.finding.ranges} for s in (old, new))
    for name in {**before, **after}:
        was, now = before.get(name) or old.default(name), after.get(name) or new.default(name)
        covered = was and now and (_includes(was, now) if refuted else _includes(now, was))
        if name not in after and not (refuted and covered):
            yield f"the range of {name} is gone"
        elif not covered:
            yield (
                f"{name} takes values that it did not, and any of them may refute the claim"
                if refuted
                else f"{name} no longer takes every value that it did"
            )


def _includes(outer: Interval, inner: Interval) -> bool:
    def reaches_as_low(outer: Interval, inner: Interval) -> bool:
        if outer.low is None or inner.low is None:
            return outer.low is None
        same_end = outer.low == inner.low and outer.low_closed >= inner.low_closed
        return same_end or outer.low < inner.low

    return reaches_as_low(outer, inner) and reaches_as_low(outer.negated(), inner.negated())


def _bounds(old: SceneBounds | None, new: SceneBounds | None, refuted: bool) -> Iterator[str]:
    if old is None or new is None:
        if old or new:
            yield "its for_scenes is gone" if old else "for_scenes replaces the scene it was about"
        return
    if form(old.assume) != form(new.assume):
        yield "its assumption changed"

    def extent(bounds: SceneBounds) -> dict[str, float]:
        sizes = {name: getattr(bounds, name) for name in (*SIZES, "priors", "graded")}
        return {**sizes, "examples": bounds.examples or math.inf}

    before, after = extent(old), extent(new)
    for name in before:
        if after[name] > before[name] if refuted else after[name] < before[name]:
            yield f"its for_scenes covers {'more' if refuted else 'less'}, by {name}"


def _helpers(old: Statement, new: Statement) -> Iterator[str]:
    """A condition or a statistic that only claims read is part of them, and not of the model."""
    assume = old.finding.bounds and old.finding.bounds.assume
    read = _definitions_read(old, [*old.finding.claims, *([assume] if assume else [])])
    changed = [
        name for name in read if _definition_forms(old, name) != _definition_forms(new, name)
    ]
    if not changed:
        return
    of_model = _definitions_read(old, (node for s in old.scenes for node in _model_expressions(s)))
    for name in changed:
        bodies = [each.body for each in old.definitions(name)]
        if name not in of_model and (any(map(_is_condition, bodies)) or _read_agent(old, bodies)):
            yield f"the definition of {name}, which states part of it, changed"


def _definition_forms(statement: Statement, name: str) -> set[Hashable]:
    return {(each.variables, form(each.body)) for each in statement.definitions(name)}


def _names(nodes: Iterable[Node]) -> Iterator[str]:
    for part in (part for node in nodes for part in tree.walk(node)):
        if isinstance(part, tree.Name | tree.Call | tree.Attribute):
            yield part.name


def _definitions_read(statement: Statement, nodes: Iterable[Node]) -> list[str]:
    """Directly or through each other, but not through an agent."""
    found: dict[str, None] = {}
    pending = list(nodes)
    while pending:
        for name in _names([pending.pop()]):
            bodies = [each.body for each in statement.definitions(name) if not each.outcome_count]
            if bodies and name not in found:
                found[name] = None
                pending += bodies
    return list(found)


def _model_expressions(scene: SceneSpec) -> Iterator[Node]:
    for agent in scene.definitions.values():
        if agent.outcome_count:
            yield from (agent.body, *agent.domains)
    for entry in (scene.prior, scene.cost, *scene.lexicon.values(), *scene.domains.values()):
        yield from entry.expressions() if entry else ()


def _is_condition(body: Node) -> bool:
    match body:
        case tree.Comparison() | tree.Logic() | tree.Unary(operator="not"):
            return True
        case tree.Call(name="all" | "any"):
            return True
        case tree.Conditional():
            return _is_condition(body.then) or _is_condition(body.otherwise)
        case tree.Cases():
            return any(map(_is_condition, body.children()))
    return False


def _read_agent(statement: Statement, bodies: list[Node]) -> bool:
    inner = (statement.definitions(name) for name in _definitions_read(statement, bodies))
    names = set(_names([*bodies, *(each.body for found in inner for each in found)]))
    if any(names & scene.language_models.keys() for scene in statement.scenes):
        return True
    return any(each.outcome_count for name in names for each in statement.definitions(name))
