"""Every depth, by induction: one step from any table that meets the claim and its invariant.

An agent at some far level is replaced by a table of free weights. It has the zeros on which the
levels settle, and the step must keep those too.
"""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from rsacheck.arithmetic.interface import ZERO
from rsacheck.base.values.printing import brief
from rsacheck.engines.evaluation.model import Model
from rsacheck.language.model.findings import Finding
from rsacheck.language.model.scenes import LEVEL, SceneSpec, Settings
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.levels import at_level, in_force
from rsacheck.language.resolution.terms import Owner, Term
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.checking.unbounded import variants
from rsacheck.provers.checking.unbounded.variants import DoesNotApply, Tail
from rsacheck.provers.proving import points
from rsacheck.provers.proving.ladder import Ladder
from rsacheck.provers.proving.ranges import RangeDecision, checked_box, typical_point

_LONGEST_REACH = 3  # in levels, of one entry or one claim
_MOST_WEIGHTS, _MOST_CELLS = 12, 400
_LEVELS_TO_SETTLE = 5
_Cell: TypeAlias = tuple[int, ...]  # a position in each of an agent's domains, the outcomes first
_Entry = terms.DefinitionCall | terms.AgentRead | terms.AgentName


class _Table(NamedTuple):
    """One family of agents, such as `L{n}`, and the cells in which it is above 0."""

    family: str
    domains: tuple[str, ...]
    outcomes: int
    sizes: tuple[int, ...]
    support: tuple[_Cell, ...]

    def call(self, level: int | str, arguments: Sequence[str]) -> str:
        own, givens = ", ".join(arguments[: self.outcomes]), ", ".join(arguments[self.outcomes :])
        return f"{self.family.replace('{n}', str(level))}({own}{' | ' * bool(givens)}{givens})"

    def members(self, cell: _Cell) -> list[str]:
        return [f"({domain})[{i}]" for domain, i in zip(self.domains, cell, strict=True)]

    def has_its_support(self, level: int) -> str:
        cells = itertools.product(*map(range, self.sizes))
        return " and ".join(
            f"{self.call(level, self.members(e))} {'>' if e in self.support else '=='} 0"
            for e in cells
        )


class Induction:
    def __init__(
        self,
        ladder: Ladder,
        finding: Finding,
        claims: Sequence[Syntax],
        name: str,
        settings: Settings,
    ) -> None:
        """`claims` are the claim and any invariant, and `name` is their level."""
        self.ladder, self.finding, self.claims = ladder, finding, claims
        self.name, self.settings = name, settings
        self._braces = re.compile(rf"\{{\s*{re.escape(name)}\s*(?:([-+])\s*([0-9]))?\s*\}}")
        resolved = [*map(ladder.resolve, claims)]
        owners = dependencies.scenes_touched(
            e for e in terms.walk(*resolved) if isinstance(e, terms.Levelled)
        )
        if len(owners) != 1:
            raise DoesNotApply(
                "an induction is over the levels of one scene, as the claim names them"
            )
        self.scene: Owner = owners[0]
        self.key = next(key for key, each in ladder.scenes.items() if each.program is self.scene)
        self.spec: SceneSpec = self.scene.spec
        self.last_own = max(_numbers_in(self.spec.definitions), default=0)
        loops = (e for each in claims for e in tree.walk(each) if isinstance(e, tree.Comprehension))
        if any(name in loop.variables for each in loops for loop in each.loops):
            raise DoesNotApply(f"a loop has another variable called {name}")
        # The far level is past all that anything names outright.
        near = self._terms(self.last_own + 2 * _LONGEST_REACH)
        reached = dependencies.reach([*near, *map(ladder.resolve, finding.conditions)])
        names = [each.name for each in reached if isinstance(each, _Entry)]
        self.far = max(self.last_own, *_numbers_in(names), 0) + 5 * _LONGEST_REACH

    def _at_level(self, claim: Syntax, level: int) -> str:
        texts = (e.value for e in tree.walk(claim) if isinstance(e, tree.Constant))
        if any(isinstance(each, str) and "{" in each for each in texts):
            raise DoesNotApply("the claim has braces in a quoted text")
        return self._braces.sub(
            lambda m: str(level + int((m[1] or "") + (m[2] or "0"))), claim.text
        )

    def _terms(self, level: int) -> list[Term]:
        texts = (self._at_level(each, level) for each in self.claims)
        return [self.ladder.resolve(variants.expression(e, self.finding.scene)) for e in texts]

    def _frontier(self, roots: Sequence[Term]) -> set[tuple[str, int]]:
        """The entries at the far level, or just under it, that the roots rest on."""
        found, pending, seen = set(), [*roots], {*roots}
        for term in (part for root in pending for part in terms.walk(root)):
            if isinstance(term, terms.Levelled | terms.At | terms.Limit | terms.FitSummary):
                raise DoesNotApply(f"an induction cannot see through {term.node.text}")
            entry = (
                in_force(self.spec, term.name)
                if isinstance(term, _Entry) and term.scene is self.scene
                else None
            )
            if entry and entry[1] is not None and entry[1] > self.far - 3 * _LONGEST_REACH:
                template, level = entry[0], entry[1]
                texts = [each.text for each in (template.body, *template.domains)]
                reach = max(
                    (abs(int(e or 0)) for text in texts for e in LEVEL.findall(text)), default=0
                )
                if reach > _LONGEST_REACH or any(
                    map(_reads_level_as_a_number, (template.body, *template.domains))
                ):
                    raise DoesNotApply(f"{template.name} does not take the same step at each level")
                if level <= self.far:
                    found.add((template.name, level))
                    continue
            new = [each for each in dependencies.sources(term) if each not in seen]
            if dependencies.depends_on(new, self.name):
                raise DoesNotApply(f"the scene itself depends on {self.name}")
            seen.update(new)
            pending += new
        return found

    def _state(self, lead: int) -> list[str] | None:
        """The families whose tables fix all later levels, if the claim is `lead` levels on."""
        found = self._frontier([*self._terms(self.far + lead), *self._terms(self.far + lead + 1)])
        for _ in range(len(self.spec.templates)):
            following = (self.scene.function(at_level(e, self.far + 1)).term for e, _ in found)
            found |= self._frontier([*following])
        if any(level != self.far for _, level in found):
            return None
        return sorted(family for family, _ in found)

    def _table(self, family: str, level: int) -> _Table:
        function = self.scene.function(at_level(family, self.far))
        count, name = function.definition.outcome_count, at_level(family, level)
        if not count:
            raise DoesNotApply(f"{family} is no agent, so it has no table")
        box = checked_box(self.ladder, self.finding.ranges, self.settings)
        point = points.settings_near(typical_point(self.ladder, box))

        def table(home: Model) -> _Table:
            agent = home.peers[self.scene].agents[name]
            lists = [agent.model.domain(each).members for each in function.domains]
            if [each.members for each in agent.domains] != lists:
                raise DoesNotApply(f"{name} has other domains than the levels after it")
            sizes = tuple(map(len, lists))
            if math.prod(sizes) > _MOST_CELLS:
                raise DoesNotApply(f"the table of {family} is too large for an induction")

            def is_positive(cell: _Cell) -> bool:
                members = tuple(each[i] for each, i in zip(lists, cell, strict=True))
                chance = agent.row(members[count:]).get(
                    members[0] if count == 1 else members[:count], 0
                )
                return home.numbers.sign(chance, "whether a probability is 0") != ZERO

            support = tuple(filter(is_positive, itertools.product(*map(range, sizes))))
            domains = (
                e.name if isinstance(e, terms.DomainRead) else e.node.text for e in function.domains
            )
            return _Table(family, tuple(domains), count, sizes, support)

        return self.ladder.climb(table, self.settings | point)

    def tails(self, start: int) -> Iterator[Tail]:
        """A try for each number of levels that may lie between the free table and the claim."""
        if any(
            isinstance(e, terms.Levelled) or getattr(e, "name", None) == self.name
            for e in dependencies.reach(map(self.ladder.resolve, self.finding.conditions))
        ):
            raise DoesNotApply(f"a condition depends on {self.name}, or on a computed level")
        states = [(lead, e) for lead in range(_LONGEST_REACH + 1) if (e := self._state(lead))]
        if not states:
            raise DoesNotApply("no one level of agents fixes the levels after it")
        for lead, families in sorted(states, key=lambda each: len(each[1]))[:2]:
            first = max(start - lead, self.last_own, 0)
            first += not all(in_force(self.spec, at_level(each, first)) for each in families)
            for level in range(first, first + _LEVELS_TO_SETTLE):
                tables = [self._table(each, level) for each in families]
                if tables == [self._table(each, level + 1) for each in families]:
                    yield self._tail(tables, level, lead)
                    break
            else:
                raise DoesNotApply("the zeros of the levels do not settle")

    def _tail(self, tables: Sequence[_Table], level: int, lead: int) -> Tail:
        prefix, place, name = variants.unused_prefix(self.ladder), self.claims[0], self.name
        weights, agents = list[str](), dict[str, str]()
        for table in tables:
            own, rows, cells = [f"{prefix}x{i}" for i in range(len(table.sizes))], set(), []
            for cell in table.support:
                is_first = cell[table.outcomes :] not in rows  # a row is normalised anyway
                rows.add(cell[table.outcomes :])
                weights += [] if is_first else [f"{prefix}w{len(weights)}"]
                test = " and ".join(map("{} == {}".format, own, table.members(cell)))
                cells.append(f"({1 if is_first else weights[-1]} if {test} else 0)")
            head = table.call(self.far, [*map("{} in {}".format, own, table.domains)])
            agents[head] = " + ".join(cells) or "0"
        if len(weights) > _MOST_WEIGHTS:
            raise DoesNotApply(
                f"an induction would need {len(weights)} free weights, past {_MOST_WEIGHTS}"
            )
        # In a score, an empty row reads as zeros.
        for label, at in (("first", level), ("next", self.far + 1)):
            holds = " and ".join(each.has_its_support(at) for each in tables)
            agents[f"{prefix}{label}({prefix}b in [1, 2])"] = f"({prefix}b == 1) == ({holds})"
        spec = variants.with_entries(self.spec, place, weights, {}, agents)
        ladder = variants.with_scenes(self.ladder, {self.key: spec})

        def written(text: str, home: str | None = self.finding.scene) -> Syntax:
            return variants.expression(text, home)

        counts = dependencies.depends_on(self._terms(self.far), name)
        given = [written(self._at_level(each, self.far + lead)) for each in self.claims[::-1]]
        texts = [self._at_level(each, self.far + lead + 1) for each in self.claims]
        goals = [written(f"at(({e}), {name}={name} + 1)" if counts else e) for e in texts]
        ranges = [
            *self.finding.ranges,
            *[variants.at_least(name, level + lead, True, place)] * counts,
            *(variants.at_least(each, 0, False, place) for each in weights),
        ]
        home = self.key or None
        goals.append(written(f"{prefix}next(1) == 1", home))
        conditions = [*self.finding.conditions, *given]
        found = variants.over_ranges(ladder, goals, self.settings, ranges, conditions)
        families = " and ".join(
            each.family.replace("{n}", f"{{{name}{-lead or ''}}}") for each in tables
        )
        argument = [
            f"The step: let {families} be any table with the zeros that it has at level {level}, "
            f"for which the claim{' and its invariant hold' if self.claims[1:] else ' holds'} "
            f"at {name}. "
            f"Then so at {name} + 1, with the same zeros."
        ]
        if weights:
            legend = "The first cell of each of its rows has the weight 1, and the others have"
            argument.append(f"{legend} {', '.join(weights)}.")
        if found.found:
            argument = [*self._failure(ladder, tables, found, lead)]
        first_claim = level + lead, written(f"{prefix}first(1) == 1", home), ladder
        return Tail(level + lead, "induction", argument, found, [first_claim])

    def _failure(
        self, ladder: Ladder, tables: Sequence[_Table], found: RangeDecision, lead: int
    ) -> Iterator[str]:
        from rsacheck.provers.evidence.viewpoint import Viewpoint, assignments

        point = points.settings_near(found.found or {})
        own = {n: x for n, x in point.items() if n in self.spec.settable}
        where = f", at {assignments(own)}" if own else ""
        yield f"the step fails from this table{where}; rule it out under invariant:"
        view = Viewpoint(ladder, self.settings | point)

        def value(text: str) -> str:
            return brief(view.value(ladder.resolve(variants.expression(text, self.key or None))))

        for table in tables:
            for cell in table.support:
                members = table.members(cell)
                shown = table.call(f"{{{self.name}{-lead or ''}}}", [*map(value, members)])
                yield f"  {shown} = {value(table.call(self.far, members))}"


def _reads_level_as_a_number(node: Syntax) -> bool:
    is_level = isinstance(node, tree.Name) and (node.name == "n" or node.name.startswith("{"))
    return is_level or any(map(_reads_level_as_a_number, node.children()))


def _numbers_in(texts: Iterable[str]) -> Iterator[int]:
    """The numbers within names, any of which may be a level."""
    return (int(e) for text in texts for e in re.findall(r"(?<=[^\W\d])[0-9]+", text))
