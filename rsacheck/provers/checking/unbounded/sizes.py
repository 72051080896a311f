"""Every size: the worlds that no expression tells apart are one world, with a count.

The worlds are `range(low, high)`, where `high` grows with the size. A few at each end are kept, and
the rest are the bulk. The claim is written out again over those, with the size a real number. Only
what is known to treat all of the bulk alike is written out; anything else does not apply.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from rsacheck.base.values.identity import cache_key
from rsacheck.base.values.kinds import RATIONAL, Value, is_truth_value
from rsacheck.base.values.texts import tokens
from rsacheck.language.model.findings import Finding
from rsacheck.language.model.scenes import Entry, Settings, Table
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.terms import OutcomeSlot, Term, Variable
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.checking.unbounded import variants
from rsacheck.provers.checking.unbounded.variants import DoesNotApply, Tail
from rsacheck.provers.proving.ladder import Ladder, Rung

_MOST_AT_AN_END, _MOST_DEFINITIONS = 12, 5_000
_NEUTRAL = {"sum": "0", "count": "0", "product": "1", "all": "true", "any": "false"}


class _Written(NamedTuple):
    text: str
    line: tuple[fmpq, fmpq] | None = None  # if it is a number plus a multiple of the size
    value: Value | None = None  # if it is exact, and the same at every size


_BULK = _Written("")
_Bindings: TypeAlias = Mapping[Variable, _Written]
_Class: TypeAlias = tuple[_Written, str]  # a member, and how many it stands for


class _TooFewKept(Exception):
    pass


def _text(part: _Written) -> str:
    if part is _BULK:
        raise DoesNotApply("a world is used as a number, so no two worlds are alike")
    return part.text


def _joined(sign: str, texts: Sequence[str], empty: str) -> _Written:
    return _Written(f"({f' {sign} '.join(texts) or empty})")


class _Lumping:
    def __init__(
        self,
        ladder: Ladder,
        key: str,
        name: str,
        settings: Settings,
        ranged: Sequence[str],
        kept: int,
    ) -> None:
        self.model = ladder.engine(Rung.BALLS).unchecked_model(key, settings)
        self.scene, self.spec = self.model.scene.program, self.model.scene.spec
        self.name, self.ranged, self.kept = name, ranged, kept
        self.prefix = variants.unused_prefix(ladder)
        self.size = f"{self.prefix}{name}"
        self.definitions: dict[str, str] = {}
        self._known: dict[Hashable, _Written | None] = {}
        listed = self.scene.domain_sources("worlds")
        ends = (
            [self.written(e, {}).line for e in terms.arguments_of(listed[0], "range")]
            if len(listed) == 1
            else []
        )
        if len(ends) != 2 or not (ends[0] and ends[1]) or ends[0][1] or ends[1][1] <= 0:
            raise DoesNotApply(
                f"the worlds are not a range from a number to one that grows with {name}"
            )
        self.low, (self.high, self.slope) = ends[0][0], ends[1]
        if any(each.q > 1 for each in (self.low, self.high, self.slope)) or self.spec.attributes:
            raise DoesNotApply("the worlds are not plain whole numbers")
        self.count = self._number(self.high - self.low + 1, self.slope).text
        # From this size on, the ends are apart and the bulk is not empty.
        self.first = int(((2 * kept - self.high + self.low) / self.slope).ceil())
        ends_kept = [self._number(self.low + i, 0) for i in range(kept)]
        ends_kept += [self._number(self.high - i, self.slope) for i in range(kept)]
        self.worlds = [
            *((each, "1") for each in ends_kept),
            (_BULK, f"({self.count} - {2 * kept})"),
        ]

    def _number(self, start: Any, slope: Any) -> _Written:
        text = f"({start} + {slope} * {self.size})" if slope else f"({start})"
        return _Written(text, (fmpq(start), fmpq(slope)), None if slope else start)

    def _exact(self, value: Value, text: str) -> _Written:
        if isinstance(value, RATIONAL) and not is_truth_value(value):
            return self._number(value, 0)
        return _Written(text, None, value)

    def _named(
        self, label: Hashable, arguments: Sequence[_Written], make: Callable[[], _Written]
    ) -> _Written:
        key = (
            label,
            *(each.text if each.value is None else cache_key(each.value) for each in arguments),
        )
        if key not in self._known:
            if len(self._known) > _MOST_DEFINITIONS:
                raise DoesNotApply("the model is too large to write out for every size")
            self._known[key] = None
            found = make()
            if found is not _BULK and found.line is None and found.value is None:
                self.definitions[name := f"{self.prefix}v{len(self.definitions)}"] = found.text
                found = _Written(name)
            self._known[key] = found
        if (known := self._known[key]) is None:
            raise DoesNotApply("a definition calls itself")
        return known

    def _classes(self, domain: Term) -> list[_Class]:
        if not isinstance(domain, terms.DomainRead) or domain.scene is not self.scene:
            raise DoesNotApply(f"{domain.node.text} is not one of the scene's domains")
        if domain.name == "worlds":
            return self.worlds
        is_listed = domain.name == "utterances" and "utterances" not in self.spec.domains
        if not is_listed and dependencies.depends_on([domain], self.name):
            raise DoesNotApply(f"the {domain.name} grow with {self.name} too")
        members = self.model.domain(domain.name).members
        return [(self._exact(each, f"{domain.name}[{i}]"), "1") for i, each in enumerate(members)]

    def _member(self, domain: Term, part: _Written) -> _Written:
        classes = [each for each, _ in self._classes(domain)]
        if classes[-1] is not _BULK:
            if part.value is None:
                raise DoesNotApply("an argument of an agent is computed")
            listed = self.model.domain(domain)
            return classes[listed.positions[self.model.member(listed, part.value)]]
        if part is _BULK or (
            found := next((e for e in classes if e.line and e.line == part.line), None)
        ):
            return part if part is _BULK else found  # type: ignore[return-value]
        raise _TooFewKept if part.line else DoesNotApply("a world is computed")

    def _side_of_bulk(self, other: _Written) -> int:
        """1 if all of the bulk lies above the number, and -1 if all lies below."""
        if other is _BULK or not other.line or other.line[1] not in (0, self.slope):
            raise DoesNotApply("a world is compared with what may fall among the others")
        start, slope = other.line
        if start <= self.high - self.kept if slope else start >= self.low + self.kept:
            raise _TooFewKept
        return -1 if slope else 1

    def _compared(self, left: _Written, operator: str, right: _Written) -> str:
        if operator not in ("<", "<=", ">", ">=", "==", "!="):
            raise DoesNotApply(f"{operator} is not written out for every size")
        if left is _BULK or right is _BULK:
            gap = self._side_of_bulk(right) if left is _BULK else -self._side_of_bulk(left)
            return f"({gap} {operator} 0)"
        return f"({left.text} {operator} {right.text})"

    def _total(self, classes: Sequence[Sequence[_Class]], of: Callable[..., _Written]) -> _Written:
        texts = [
            " * ".join([*(n for _, n in each if n != "1"), _text(of(*(m for m, _ in each)))])
            for each in itertools.product(*classes)
        ]
        return _joined("+", texts, "0")

    def _agent(self, term: terms.AgentRead, bound: _Bindings) -> _Written:
        function, count = self.scene.function(term.name), len(term.pattern)
        if OutcomeSlot.OPEN in term.pattern:
            raise DoesNotApply(f"{term.node.text} is a whole distribution")
        domains, fixed = function.domains, iter(term.fixed)
        givens = [
            self._member(d, self.written(e, bound))
            for d, e in zip(domains[count:], term.givens, strict=True)
        ]

        def score(*outcomes: _Written) -> _Written:
            own = dict(zip(function.variables, (*outcomes, *givens), strict=True))
            found = self._named(function, [*own.values()], lambda: self.written(function.term, own))
            return _Written(f"({_text(found)} if {found.text} >= 0 else 1 / 0)")

        every = [*map(self._classes, domains[:count])]
        chosen = [
            [(self._member(domain, self.written(next(fixed), bound)), "1")]
            if how is OutcomeSlot.FIXED
            else own
            for how, domain, own in zip(term.pattern, domains, every, strict=False)
        ]
        total = self._named((function, "row"), givens, lambda: self._total(every, score))
        return _Written(f"({self._total(chosen, score).text} / {total.text})")

    def _weight(self, entry: Entry, world: _Written) -> _Written:
        if not isinstance(content := entry.content, Table):
            body = self.scene.body(content, "w")
            return self.written(body.term, {body.variables[0]: world})
        texts = []
        for place, key in enumerate(content.keys):
            degree = (
                self._weight(Entry(entry.place, content.values[place]), world)
                if content.values
                else self._number(1, 0)
            )
            texts.append(
                f"({_text(degree)} if {self._compared(world, '==', self._exact(key, ''))} else 0)"
            )
        return _joined("+", texts, "0")

    def _meaning(self, text: Value | None, world: _Written) -> _Written:
        if not isinstance(text, (str, *RATIONAL)):
            raise DoesNotApply("an utterance is computed")
        if entry := self.model.semantics.entry(text):
            return _Written(f"(1 * {_text(self._weight(entry, world))})")
        if len(words := tokens(text)) == 1:
            raise DoesNotApply("a word has no entry")
        return _joined("*", [self._meaning(word, world).text for word in words], "1")

    def _prior(self, world: _Written) -> _Written:
        if (entry := self.spec.prior) is None:
            return _Written(f"(1 / {self.count})")
        total = self._named(
            "prior", (), lambda: self._total([self.worlds], lambda w: self._weight(entry, w))
        )
        return _Written(f"({_text(self._weight(entry, world))} / {total.text})")

    def _items(
        self, loops: Sequence[terms.Loop], bound: _Bindings
    ) -> Iterator[tuple[_Bindings, list[str], list[str]]]:
        """For each class of items: its variables, its conditions, and the factors of its count."""
        if not loops:
            yield bound, [], []
            return
        if len(loops[0].variables) > 1:
            raise DoesNotApply("a loop has several variables")
        for member, count in self._classes(loops[0].items):
            own = {**bound, loops[0].variables[0]: member}
            tests = [_text(self.written(each, own)) for each in loops[0].conditions]
            for inner, more, counts in self._items(loops[1:], own):
                yield inner, tests + more, [count, *counts]

    def _fold(self, name: str, loop: terms.Comprehension, bound: _Bindings) -> _Written:
        texts = []
        for own, tests, counts in self._items(loop.loops, bound):
            element = self.written(loop.element, own)
            text, count = "1" if name == "count" else _text(element), " * ".join(counts)
            text = {"sum": f"{count} * {text}", "count": count, "product": f"{text}^({count})"}.get(
                name, text
            )
            if tests and name not in _NEUTRAL:
                raise DoesNotApply(f"{name} has an if")
            texts.append(
                f"({text} if {' and '.join(tests)} else {_NEUTRAL[name]})" if tests else f"({text})"
            )
        if name not in _NEUTRAL:
            return _Written(f"{name}([{', '.join(texts)}])")
        return _joined({"product": "*", "all": "and", "any": "or"}.get(name, "+"), texts, "")

    def _built_in(self, term: terms.BuiltInCall, bound: _Bindings) -> _Written:
        name, first = term.function.name, next(iter(term.arguments), None)
        if name in self.spec.definitions or term.keywords:
            raise DoesNotApply(f"{term.node.text} is not written out for every size")
        if isinstance(first, terms.Comprehension) and name in (*_NEUTRAL, "max", "min"):
            return self._fold(name, first, bound)
        if isinstance(first, terms.DomainRead) and name == "count":
            return _joined("+", [count for _, count in self._classes(first)], "0")
        given = [self.written(each, bound) for each in term.arguments]
        if name in ("meaning", "prior"):
            world = self._member(terms.DomainRead(term.node, self.scene, "worlds"), given[-1])
            return self._prior(world) if name == "prior" else self._meaning(given[0].value, world)
        is_fixed_cost = name == "cost" and not dependencies.depends_on(
            self.scene.key_sources(name), self.name
        )
        if (term.function.of_scene and not is_fixed_cost) or term.function.takes_agent:
            raise DoesNotApply(f"{term.node.text} is not written out for every size")
        return _Written(f"{name}({', '.join(map(_text, given))})")

    def _arithmetic(self, parts: Sequence[_Written], signs: Sequence[str]) -> _Written:
        lines = [each.line for each in parts if each.line]
        if len(lines) == len(parts) and {*signs} <= {"", "+", "-"}:
            signed = [
                [-x if s == "-" else x for x in line] for s, line in zip(signs, lines, strict=True)
            ]
            return self._number(*map(sum, zip(*signed, strict=True)))
        if len(lines) == len(parts) == 2 and signs[1] == "*" and not lines[0][1] * lines[1][1]:
            (a, b), (c, d) = lines
            return self._number(a * c, a * d + b * c)
        return _Written(f"({' '.join(s + _text(e) for s, e in zip(signs, parts, strict=True))})")

    def written(self, term: Term, bound: _Bindings) -> _Written:
        def parts() -> list[_Written]:
            return [self.written(each, bound) for each in terms.children(term)]

        if getattr(term, "scene", self.scene) is not self.scene and not (
            isinstance(term, terms.BuiltInCall) and not term.function.of_scene
        ):
            raise DoesNotApply("the claim reads two scenes")
        match term:
            case terms.Literal(value=value) if isinstance(value, (str, *RATIONAL)):
                return self._exact(value, term.node.text)
            case terms.Local():
                return bound[term.variable]
            case terms.Parameter(name=name):
                if name == self.name:
                    return self._number(0, 1)
                given = None if name in self.ranged else self.model.parameters.get(name)
                return _Written(name) if given is None else self._exact(given, name)
            case terms.DefinitionCall():
                function, passed = self.scene.function(term.name), parts()
                own = dict(zip(function.variables, passed, strict=True))
                return self._named(function, passed, lambda: self.written(function.term, own))
            case terms.AgentRead():
                return self._agent(term, bound)
            case terms.BuiltInCall():
                return self._built_in(term, bound)
            case terms.If():
                return _Written("({1} if {0} else {2})".format(*map(_text, parts())))
            case terms.Cases() if (subject := bound[term.subject.variable].value) is not None:
                pairs = zip(term.keys, term.branches, strict=True)
                branch = next(
                    (e for k, e in pairs if cache_key(k.value) == cache_key(subject)), None
                )
                if branch or (isinstance(subject, str) and term.otherwise):
                    return self.written(branch or term.otherwise, bound)  # type: ignore[arg-type]
            case terms.ListOf():
                return _Written(f"[{', '.join(map(_text, parts()))}]")
            case terms.Sum():
                return self._arithmetic(parts(), term.signs)
            case terms.Product():
                return self._arithmetic(parts(), ("", *term.operators))
            case terms.Power():
                return self._arithmetic(parts(), ("", "^"))
            case terms.Not():
                return _Written(f"(not {_text(*parts())})")
            case terms.Logic():
                return _joined(term.operator, [*map(_text, parts())], "")
            case terms.Comparison(
                links=[terms.Link(operator="in" | "not in" as operator)],
                operands=[item, terms.ListOf(items=items)],
            ):
                left = self.written(item, bound)
                found = _joined(
                    "or",
                    [self._compared(left, "==", self.written(e, bound)) for e in items],
                    "false",
                )
                return found if operator == "in" else _Written(f"(not {found.text})")
            case terms.Comparison():
                sides, operators = parts(), [each.operator for each in term.links]
                return _joined("and", [*map(self._compared, sides, operators, sides[1:])], "")
        raise DoesNotApply(f"{term.node.text} is not written out for every size")


def by_classes(
    ladder: Ladder, finding: Finding, claim: Syntax, name: str, start: int, settings: Settings
) -> Tail:
    roots = [*map(ladder.resolve, (claim, *finding.conditions))]
    scene = next(iter(dependencies.scenes_touched(roots)), None)
    key = next(
        (key for key, each in ladder.scenes.items() if each.program is scene), ladder.scope.home
    )
    ranged, settings = [each.parameter for each in finding.ranges], settings | {name: start}
    for kept in range(_MOST_AT_AN_END + 1):
        with suppress(_TooFewKept):
            lumping = _Lumping(ladder, key, name, settings, ranged, kept)
            texts = [_text(lumping.written(each, {})) for each in roots]
            break
    else:
        raise DoesNotApply(f"over {_MOST_AT_AN_END} worlds at one end are told apart")
    first = max(start, lumping.first)
    spec = variants.with_entries(lumping.spec, claim, [lumping.size], lumping.definitions, {})
    goal, *conditions = (variants.expression(each, key or None) for each in texts)
    ranges = [variants.at_least(lumping.size, first, True, claim), *variants.plain_ranges(finding)]
    found = variants.over_ranges(
        variants.with_scenes(ladder, {key: spec}), [goal], settings, ranges, conditions
    )
    ends = f"the first {kept} and the last {kept}" if kept > 1 else "the first and the last"
    alike = f"all worlds but {ends}" if kept else "all worlds"
    argument = [
        f"From {name} = {first}, {alike} are alike. They count as one, with {name} a real number."
    ]
    return Tail(first, "classes of worlds", argument, found)
