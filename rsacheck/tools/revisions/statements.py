"""What a finding states, whatever its layout, and how a new statement may say less."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from typing import assert_never

from flint import fmpq

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, LimitReached
from rsacheck.base.running.clock import clock
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.kinds import RATIONAL, TEXT, Record, Value, is_truth_value
from rsacheck.base.values.printing import spelling_of, text_of
from rsacheck.files.reading.findings import FindingsFile
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.model.findings import (
    SIZES,
    AtPoint,
    Choice,
    Exists,
    Finding,
    ForAll,
    ForScenes,
    OverValues,
    Quantifier,
    SceneBounds,
)
from rsacheck.language.model.scenes import LIKELIHOOD, SceneSpec
from rsacheck.language.resolution.program import resolved
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.proving.ladder import Ladder
from rsacheck.provers.proving.scenes import checked_scene
from rsacheck.tools.revisions.entries import Meaning, Reference, SceneEntries
from rsacheck.tools.revisions.experiments import FIT_NAMES, ExperimentReads

_POSITION = {field.name for field in fields(Syntax)}


def form(part: object) -> Hashable:
    """An expression less its spacing, spare brackets and choice of quotes."""
    match part:
        case tree.Constant(value=value) if isinstance(value, TEXT):
            return "constant", spelling_of(value)  # `~= 0.50` says more than `~= 0.5`
        case tree.Power():  # `^` or `**`
            return "power", form(part.operands)
        case tree.Sum() | tree.Product() | tree.Logic():
            return type(part).__name__, *_from_the_left(part)
        case Syntax():
            parts = {f.name: getattr(part, f.name) for f in fields(part) if f.name not in _POSITION}
            if isinstance(part, tree.Named):  # what the braces hold is among its `levels`
                parts["name"] = re.sub(r"\{[^{}]*\}", "{}", parts["name"])
            return type(part).__name__, *map(form, parts.values())
        case Interval():
            return part.low, part.high, part.low_closed, part.high_closed
        case Record():
            return form(dict(sorted(part.fields.items())))
        case tuple():
            return tuple(map(form, part))
        case dict():
            return tuple((name, form(value)) for name, value in part.items())
    return spelling_of(part) if isinstance(part, str) else repr(part)


def _from_the_left(chain: tree.Chain) -> Iterator[Hashable]:
    """Yields a chain's parts, flattened so that `(a + b) + c` is the same as `a + b + c`."""
    first, *others = chain.operands
    if isinstance(first, tree.Chain) and type(first) is type(chain):
        yield from _from_the_left(first)
    else:
        yield form(first)
    yield from zip(chain.operators, map(form, others), strict=True)


@dataclass
class Statement:
    finding: Finding
    scenes: dict[str, SceneSpec]
    whole: bool  # every scene of its file could be read

    @staticmethod
    def of(finding: Finding, file: FindingsFile) -> Statement:
        scenes = file.readable_scenes
        return Statement(finding, scenes, len(scenes) == len(file.scenes))

    @cached_property
    def claims(self) -> frozenset[Hashable]:
        return frozenset(map(form, self.finding.claims))

    @property
    def rests_on_entries(self) -> bool:
        """Whether some of what it says may be written in a scene."""
        finding, entries = self.finding, SceneEntries(self.scenes, [*self.scenes.values()])
        read = entries.reach(entries.references(finding.claims))
        return (
            len(finding.expressions) > len(finding.claims)
            or bool(ExperimentReads(entries, finding.claims, finding.is_fitted).keys)
            or any(map(entries.of_the_claim, read))
        )

    def default(self, parameter: str) -> Interval | None:
        """The one number that the parameter is in every scene that has it."""
        values = [s.defaults[parameter] for s in self.scenes.values() if parameter in s.defaults]
        numbers = [fmpq(v) for v in values if isinstance(v, RATIONAL) and not is_truth_value(v)]
        agreed = len(numbers) == len(values) and len(set(numbers)) == 1
        return Interval.point(numbers[0]) if agreed else None

    def implies(self, condition: Syntax) -> bool:
        """Whether the condition is proved to hold throughout the finding's ranges."""
        from rsacheck.provers.proving.ranges import checked_box, decide_range

        finding = self.finding
        settings = {name: each.value for name, each in finding.settings.items()}
        with suppress(InputError, LimitReached), clock.running():
            ladder = Ladder({k: checked_scene(resolved(each)) for k, each in self.scenes.items()})
            if not finding.ranges:
                return ladder.decide(condition, settings).truth is True
            box = checked_box(ladder, finding.ranges, settings)
            ends = replace(finding, quantifier=ForAll(finding.ranges))
            found = decide_range(ladder, [condition], settings, box, ends.conditions)
            return found.decision.truth is True
        return False


def weakenings(old: Statement, new: Statement) -> list[str]:
    """Each way in which the new statement may say less. No claim is taken to imply another."""
    before, after = old.finding, new.finding
    if before.error or after.error or before.expect_refuted != after.expect_refuted:
        return []  # half read, or about something else
    kept = new.claims
    lost = [claim for claim in before.claims if form(claim) not in kept]
    return [
        *(f"the claim {claim.text} was changed or dropped" for claim in lost),
        *(["its scene changed"] if before.scene != after.scene else []),
        *_settings(before, after),
        *_search(before, after),
        *_quantifier(before, after, not kept <= old.claims),
        *_ranges(old, new),
        *_values(old, new),
        *_bounds(before.bounds, after.bounds, before.expect_refuted),
        *(() if lost else dict.fromkeys(_what_it_reads(old, new))),
    ]


def _settings(before: Finding, after: Finding) -> Iterator[str]:
    def spelt(value: Value) -> str:
        return spelling_of(value) if isinstance(value, str) else text_of(value)

    old, new = ({n: spelt(s.value) for n, s in f.settings.items()} for f in (before, after))
    for name in {**old, **new}:
        if old.get(name) != new.get(name):
            yield f"its with changed for {name}"


def _search(before: Finding, after: Finding) -> Iterator[str]:
    if before.is_fitted != after.is_fitted:
        yield f"with: fitted was {'added' if after.is_fitted else 'dropped'}"
    # Without `starts`, a best value is proved; but the fitted parameters come from another search.
    if after.draws and not before.draws:
        yield "it now trusts an estimate, by draws"
    if before.starts != after.starts and (after.starts or after.is_fitted):
        yield "its starts changed" if before.starts else "it now trusts a search, by starts"


def _quantifier(before: Finding, after: Finding, has_more_claims: bool) -> Iterator[str]:
    if form(before.assume) != form(after.assume):
        yield "its assumption changed"
    both_range = not any(isinstance(e.quantifier, AtPoint) for e in (before, after))
    is_stronger = before.is_existential and not before.expect_refuted
    if both_range and before.is_existential != after.is_existential and not is_stronger:
        yield "exists replaces for_all" if after.is_existential else "for_all replaces exists"
    is_weakened_by_a_list = after.is_existential and after.expect_refuted and after.claims[1:]
    if is_weakened_by_a_list and (has_more_claims or not before.is_existential):
        yield "under exists, it is refuted as soon as its claims never hold together"


def _asks_for_one_case(quantifier: Quantifier) -> bool:
    match quantifier:
        case Exists():
            return True
        case OverValues():
            return _asks_for_one_case(quantifier.over_reals)
        case AtPoint() | ForAll() | ForScenes():
            return False
    assert_never(quantifier)


def _ranges(old: Statement, new: Statement) -> Iterator[str]:
    """To hold somewhere in a wider range, or to be refuted somewhere in one, is to say less."""
    finding = old.finding if old.finding.ranges else new.finding
    is_about_a_point = _asks_for_one_case(finding.quantifier) != finding.expect_refuted
    inner, outer = (new, old) if is_about_a_point else (old, new)
    before, after = ({r.parameter: r for r in s.finding.ranges} for s in (old, new))
    for name in {**before, **after}:
        covered = _covers(outer, inner, name)
        if name not in after and not (is_about_a_point and covered):
            yield f"the range of {name} is gone"
        elif not covered:
            effect = "satisfy" if finding.is_existential else "refute"
            yield (
                f"{name} takes values that it did not, and any of them may {effect} the claim"
                if is_about_a_point
                else f"{name} no longer takes every value that it did"
            )


def _values(old: Statement, new: Statement) -> Iterator[str]:
    """As for ranges: of lists, whole numbers and the prior."""
    finding = old.finding if not isinstance(old.finding.quantifier, AtPoint) else new.finding
    is_about_a_point = _asks_for_one_case(finding.quantifier) != finding.expect_refuted
    inner, outer = (new, old) if is_about_a_point else (old, new)
    narrow, wide = ({e.parameter: e for e in side.finding.choices} for side in (inner, outer))
    for name in {**narrow, **wide}:
        some, every = _taken(inner, narrow.get(name), name), _taken(outer, wide.get(name), name)
        is_same = (
            name in narrow
            and name in wide
            and form(narrow[name].written) == form(wide[name].written)
        )
        if not is_same and not (some and every and _is_among(some, every)):
            yield (
                f"{name} takes values that it did not"
                if is_about_a_point
                else f"{name} no longer takes every value that it did"
            )
    had, has = (getattr(side.finding.quantifier, "prior", None) for side in (old, new))
    if bool(had) != bool(has) and (is_about_a_point or had):
        yield "it is no longer about every prior" if had else "any prior may now decide it"


def _taken(side: Statement, choice: Choice | None, name: str) -> range | list[Hashable] | None:
    """The values of a parameter, where they are written as plain numbers or names."""
    if choice is None:
        own = None if name in side.finding.settings else side.default(name)
        return (
            [str(own.low)]
            if own and all(e.parameter != name for e in side.finding.ranges)
            else None
        )
    parts = [choice.items] if choice.is_endless else choice.items.children()
    if isinstance(choice.items, tree.ListOf):
        return [each.text if re.fullmatch("[0-9]+", each.text) else form(each) for each in parts]
    is_range = choice.is_endless or (
        getattr(choice.items, "name", "") == "range" and len(parts) == 2
    )
    if not is_range or not all(re.fullmatch("[0-9]{1,15}", each.text) for each in parts):
        return None
    return range(int(parts[0].text), 10**18 if choice.is_endless else int(parts[1].text) + 1)


def _is_among(some: range | list[Hashable], every: range | list[Hashable]) -> bool:
    if isinstance(some, range):
        if isinstance(every, range):
            return every.start <= some.start and some.stop <= every.stop
        return len(some) <= len(every) and all(str(each) in every for each in some)
    if isinstance(every, range):
        return all(isinstance(e, str) and e.isdigit() and int(e) in every for e in some)
    return all(each in every for each in some)


def _covers(outer: Statement, inner: Statement, name: str) -> bool:
    wide, narrow = (
        next((each for each in side.finding.ranges if each.parameter == name), None)
        for side in (outer, inner)
    )
    if wide and (wide.formulas or (narrow and narrow.formulas)):
        is_same = narrow is not None and form(wide.written) == form(narrow.written)
        return is_same or inner.implies(wide.written)
    one, other = (r.interval if r else s.default(name) for r, s in ((wide, outer), (narrow, inner)))
    return bool(one and other and one.includes(other))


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


def _what_it_reads(old: Statement, new: Statement) -> Iterator[str]:
    """Yields the changes in what the old claims read, so that a further claim changes nothing."""
    claims = old.finding.expressions
    specs = [*old.scenes.values(), *new.scenes.values()]
    before, after = (
        ExperimentReads(SceneEntries(side.scenes, specs), claims, old.finding.is_fitted)
        for side in (old, new)
    )
    if not (old.whole and new.whole):  # a scene's error is reported instead
        return
    changed = list(_experiments(before, after))
    for key, part in changed:
        yield f"the {part} that it reads{f' in {key}' if key else ''} changed"
    stated = {*new.finding.settings, *new.finding.varied}
    stated.update([LIKELIHOOD] if any(part == "observe" for _, part in changed) else [])
    limiting = {
        name: message
        for side in (old, new)
        for name, message in _changed_limits(side.finding, before.entries, after.entries, stated)
    }
    yield from limiting.values()
    roots = [*before.entries.references(claims), *before.behind_the_keys()]
    for reference in sorted(before.entries.reach(roots)):
        if reference.name not in (*stated, *limiting):
            yield from _part_of_the_claim(reference, before.entries, after.entries)


def _forms(meanings: Mapping[str, Meaning]) -> set[Hashable]:
    return {(each.kind, form(each.content)) for each in meanings.values()}


def _part_of_the_claim(
    reference: Reference, before: SceneEntries, after: SceneEntries
) -> Iterator[str]:
    name, own, now = reference.name, before.of_the_claim(reference), after.meant(reference)
    kept = {key: now[key] for key in own if key in now} or now  # unless its scene was renamed
    if own and _forms(own) != _forms(kept):
        kind = next(iter(own.values())).kind
        what = f"definition of {name}" if kind == "definition" else f"{kind} {name}"
        yield f"the {what}, which states part of it, changed"
    elif not before.meant(reference) and now and (name in BUILT_INS or name in (*FIT_NAMES, "pi")):
        yield f"a definition now hides the built-in {name}"


def _changed_limits(
    finding: Finding, before: SceneEntries, after: SceneEntries, stated: Collection[str]
) -> Iterator[tuple[str, str]]:
    """Yields each changed name that a range's end or an assumption reads, with a message."""
    conditions = finding.expressions[len(finding.claims) :]
    generated = ("worlds", "utterances", "meaning", "prior") if finding.bounds else ()
    read = before.reach(before.references(conditions), into_agents=True)
    for reference in sorted(each for each in read if each.name not in (*stated, *generated)):
        was = before.meant(reference)
        if was and _forms(was) != _forms(after.meant(reference)):
            is_lexicon = reference.name == "meaning" and all(e.kind == "key" for e in was.values())
            name = "the lexicon" if is_lexicon else reference.name
            yield reference.name, f"{name}, which limits its range, changed"


def _experiments(before: ExperimentReads, after: ExperimentReads) -> Iterator[tuple[str, str]]:
    """Yields the scene's key and the part's name for each part of an experiment that differs."""
    renamed = [key for key in after.keys if key not in before.scenes]
    for key in dict.fromkeys([*before.keys, *(k for k in after.keys if k in before.scenes)]):
        successor = key if key in after.scenes else next(iter(renamed), None)
        was, now = before.parts(key), {} if successor is None else after.parts(successor)
        yield from ((key, p) for p in was | now if form(was.get(p)) != form(now.get(p)))
