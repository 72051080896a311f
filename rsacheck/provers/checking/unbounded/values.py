"""A claim at each value of some lists, one of which may be every whole number from some start."""

from __future__ import annotations

import time
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from rsacheck.base.errors import InputError, LimitReached, PastLimit, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.base.values.kinds import RATIONAL, UNKNOWN, Value, as_member, is_exact
from rsacheck.base.values.printing import text_of
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.model.findings import Choice, Finding, OverValues
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.checking.arguments import argument_of
from rsacheck.provers.checking.outcomes import Outcome, at_point
from rsacheck.provers.checking.ranges import over_range
from rsacheck.provers.checking.unbounded import variants
from rsacheck.provers.checking.unbounded.depths import Induction
from rsacheck.provers.checking.unbounded.sizes import by_classes
from rsacheck.provers.checking.unbounded.variants import DoesNotApply, Tail
from rsacheck.provers.evidence.viewpoint import assignments
from rsacheck.provers.proving import points
from rsacheck.provers.proving.any_prior import AnyPrior
from rsacheck.provers.proving.ladder import Decision, Ladder, merge_folds, read
from rsacheck.provers.proving.ranges import (
    NoPointAdmitted,
    admitted_point,
    checked_box,
    typical_point,
)

_FIRST_FEW, _FARTHEST = 3, 4_096
_SECONDS_OF_SEARCH = 10


class ValuesRun:
    """Checks one claim, or under `exists` all of them together."""

    def __init__(
        self, ladder: Ladder, finding: Finding, claims: Sequence[Syntax], settings: Settings
    ) -> None:
        assert isinstance(finding.quantifier, OverValues)
        self.ladder, self.claims, self.settings = ladder, claims, settings
        self.whole, self.sought = finding.quantifier, finding.is_existential
        self.finding = replace(finding, quantifier=self.whole.over_reals)
        self.folds: dict[Syntax, bool] = {}
        self.example: list[Outcome] = []  # at the first values that are admitted
        self.open: Outcome | None = None
        self.error: InputError | None = None  # under `exists`, a witness elsewhere makes up for it
        self.tail: Tail | None = None
        self.is_observed, self.count = False, 0

    def outcomes(self) -> list[Outcome]:
        self._check_choices()
        found = self._over(self.whole.choices, {})
        if found is None and self.error:
            raise self.error
        if found is None and self.open:
            return [self.open]
        if not (shown := found or self.example):
            last = self.finding.conditions[-1]
            raise InputError("this holds at none of the values, so the claim is vacuous", last)
        for each in shown:
            folds = each.decision.folds if self.sought and found else self.folds
            each.decision = replace(each.decision, folds=folds)
            if found is None and self.whole.choices:
                method = self.tail.method if self.tail else "each value"
                each.decision = Decision(not self.sought, method, folds, self.is_observed)
                each.argument = partial(self._argument, each.argument)
        return shown

    def _argument(self, first: Callable[[], list[str]]) -> list[str]:
        if self.tail is None:
            return [f"Each of the {self.count:,} values is checked. At the first:", *first()]
        name = next(each.parameter for each in self.whole.choices if each.is_endless)
        lines = [f"Each {name} up to {self.tail.checked} is checked.", *self.tail.argument]
        return [*lines, *argument_of(self.tail.decision)]

    def _check_choices(self) -> None:
        ladder, choices = self.ladder, self.whole.choices
        varied = [each.parameter for each in choices] + self.finding.varied
        for place, each in enumerate(choices):
            ladder.scope.require_outside_trials(each.parameter, each.written)
            if each.parameter in self.settings:
                raise InputError(
                    f"{each.parameter} has both a range and a value", each.written, "remove one"
                )
            read = dependencies.reach([ladder.resolve(each.items)]) if self.whole.prior else ()
            if any(getattr(getattr(e, "function", e), "name", None) == "prior" for e in read):
                raise InputError(
                    "these values depend on the prior, which ranges",
                    each.items,
                    "state that under assume",
                )
            for later in varied[place:]:
                if dependencies.depends_on([ladder.resolve(each.items)], later):
                    message = f"these values depend on {later}, which may only follow them"
                    raise InputError(message, each.items, "state that under assume")

    def _values(self, choice: Choice, chosen: Settings) -> Sequence[Value]:
        task = partial(read, self.ladder.compile(choice.items), choice.items)
        try:
            found = self.ladder.climb(task, self.settings | chosen)
            items = [found] if choice.is_endless else as_list(found)
        except InputError as error:
            raise error.at(choice.items) from None
        is_whole = (
            all(isinstance(as_member(each), int) and type(each) is not bool for each in items[:1])
            if is_exact(found)
            else False
        )
        if choice.is_endless and not is_whole:
            raise InputError("such a range starts at a whole number", choice.items)
        if not items or not all(map(is_exact, items)):
            raise InputError("this list needs some values, and they must be exact", choice.items)
        if choice.parameter == "alpha" and not all(isinstance(each, RATIONAL) for each in items):
            raise InputError("alpha must be a number", choice.items)
        return [*map(as_member, items)]

    def _over(self, choices: Sequence[Choice], chosen: Settings) -> list[Outcome] | None:
        """The outcomes at the first values that have the truth which is sought, if any do."""
        if not choices:
            return self._at(chosen)
        first, values = choices[0], self._values(choices[0], chosen)
        if first.is_endless:
            return self._from(first.parameter, int(values[0]), chosen)  # type: ignore[arg-type]
        each = (self._over(choices[1:], chosen | {first.parameter: value}) for value in values)
        return next(filter(None, each), None)

    def _with_prior(self, settings: Settings) -> tuple[Ladder, Finding, AnyPrior | None]:
        if self.whole.prior is None:
            return self.ladder, self.finding, None
        roots = [*map(self.ladder.resolve, self.finding.expressions)]
        prior = AnyPrior(self.ladder, roots, settings, self.whole.prior)
        reals = replace(self.whole.over_reals, ranges=(*prior.ranges, *self.finding.ranges))
        return prior.ladder, replace(self.finding, quantifier=reals), prior

    def _decided(
        self, claims: Sequence[Syntax], settings: Settings, is_brief: bool = False
    ) -> list[Outcome]:
        """None if the conditions rule them out. A brief look is at one point of the ranges."""
        ladder, finding, prior = self._with_prior(settings)
        if finding.ranges and not is_brief:
            with suppress(NoPointAdmitted):
                return over_range(ladder, finding, claims, settings, prior)
            return []
        box = checked_box(ladder, finding.ranges, settings)
        point: points.Point = typical_point(ladder, box, claims)
        if box and finding.conditions:
            try:
                point = admitted_point(ladder, settings, box, finding.conditions)
            except NoPointAdmitted:
                return []
        settings = settings | points.settings_near(point)
        for each in finding.conditions:
            if (premise := ladder.decide(each, settings)).truth is False and not premise.observed:
                return []
            if premise.truth is not True or premise.observed:
                reason = "could not tell whether the conditions hold"
                return [Outcome(claims[0], Decision(UNKNOWN, "", {}, reason=reason), None)]
        found = [at_point(ladder, each, settings) for each in claims]
        failed = [each for each in found if each.decision.truth is False]
        return failed or [each for each in found if each.decision.truth is UNKNOWN] or found

    def _at(self, chosen: Settings) -> list[Outcome] | None:
        clock.check()
        where = assignments(chosen)
        try:
            found = self._decided(self.claims, self.settings | chosen)
        except InputError as error:
            error.message = f"at {where}: {error.message}" if where else error.message
            if not self.sought:
                raise
            self.error = self.error or error
            return None
        self.count += bool(found)
        for each in found:
            merge_folds(self.folds, each.decision.folds)
            self.is_observed |= each.decision.observed
            is_sought = each.decision.truth is self.sought
            lead, _, rest = each.preface.partition("at ")
            places = ", ".join(filter(None, (where, rest)))
            lead = lead if each.preface or is_sought or each.decision.truth is UNKNOWN else "e.g. "
            each.preface = f"{lead}at {places}" if places else ""
            if is_sought:
                entry = each.counterexample or each.witness or {}
                own = {n: text_of(x) for n, x in chosen.items()} | entry.get("parameters", {})
                entry = entry | {"parameters": own}
                each.counterexample, each.witness = (None, entry) if self.sought else (entry, None)
        truth = found[0].decision.truth if found else None
        if truth is UNKNOWN:
            self.open = self.open or found[0]
        elif truth is not self.sought:
            self.example = self.example or found
        return found if truth is self.sought else None

    def _from(self, name: str, start: int, chosen: Settings) -> list[Outcome] | None:
        def up_to(last: int, first: int = start) -> list[Outcome] | None:
            each = (self._at(chosen | {name: n}) for n in range(first, last + 1))
            return next(filter(None, each), None)

        checked, reason, details = start + _FIRST_FEW - 1, "", list[str]()
        if found := up_to(checked):
            return found
        try:
            for tail in () if self.sought or self.open else self._tails(name, start, chosen):
                if tail.decision.decision.truth is True and not tail.decision.decision.observed:
                    if found := up_to(tail.checked, checked + 1):
                        return found
                    self._check_the_start(tail, name, start, chosen)
                    self.tail = tail._replace(checked=max(tail.checked, checked))
                    return None
                is_false = tail.decision.decision.truth is False
                details = details or (
                    tail.argument if is_false and tail.method == "induction" else []
                )
                reason = reason or f"no proof by {tail.method} was found"
                reason += "" if is_false or "(" in reason else f" ({tail.decision.decision.reason})"
        except (DoesNotApply, Undecided, InputError) as why:
            reason = f"no method of proof applies, since {getattr(why, 'message', why)}"
        found, how_far = self._search(name, checked + 1, chosen)
        if found is None:
            truth = "fails" if self.sought else "holds"
            reason = "; ".join(filter(None, (reason, f"it {truth} for {how_far}")))
            own = Outcome(
                self.claims[0], Decision(UNKNOWN, "", {}, reason=reason), None, details=details
            )
            self.open = self.open or own
        return found

    def _tails(self, name: str, start: int, chosen: Settings) -> Iterator[Tail]:
        settings, claim = self.settings | chosen, self.claims[0]
        roots = [*map(self.ladder.resolve, (claim, *self.finding.conditions))]
        reached = [*dependencies.reach(roots)]
        is_level = any(
            dependencies.depends_on(e.levels, name)
            for e in reached
            if isinstance(e, terms.Levelled)
        )
        is_size = any(name in self.ladder.scenes[key].shaping for key in self.ladder.claims.about)
        if is_size and (is_level or self.whole.prior):
            raise DoesNotApply(
                f"{name} is a size, and {'a level too' if is_level else 'the prior is any'}"
            )
        ladder, finding, _ = self._with_prior(settings)
        if is_size:
            yield by_classes(ladder, finding, claim, name, start, settings)
        elif is_level:
            claims = [claim, *filter(None, [self.whole.invariant])]
            yield from Induction(ladder, finding, claims, name, settings).tails(start)
        else:
            ranges = [variants.at_least(name, start, True, claim), *finding.ranges]
            found = variants.over_ranges(ladder, [claim], settings, ranges, finding.conditions)
            yield Tail(
                start, "real numbers", [f"It holds for every real {name} from {start}."], found
            )

    def _check_the_start(self, tail: Tail, name: str, start: int, chosen: Settings) -> None:
        """An induction starts from levels that meet the invariant, and that have their zeros."""
        invariant, settings = self.whole.invariant, self.settings | chosen
        for n in range(start, tail.checked + 1) if invariant and tail.first_claims else ():
            assert invariant is not None
            for each in self._decided([invariant], settings | {name: n}):
                if each.decision.truth is not True or each.decision.observed:
                    verdict = "fails" if each.decision.truth is False else "is not decided"
                    raise DoesNotApply(
                        f"the invariant {verdict} at {name} = {n} {each.preface}".strip()
                    )
        finding = self._with_prior(settings)[1]
        for n, claim, ladder in tail.first_claims:
            own = settings | {name: n}
            if (
                variants.over_ranges(
                    ladder, [claim], own, finding.ranges, finding.conditions
                ).decision.truth
                is not True
            ):
                raise DoesNotApply(
                    "the zeros of the first levels were not shown to be the same throughout"
                )

    def _search(self, name: str, first: int, chosen: Settings) -> tuple[list[Outcome] | None, str]:
        """Looks far ahead by doubling, and then at each number for as long as there is time."""
        deadline = time.monotonic() + _SECONDS_OF_SEARCH

        def is_sought(n: int) -> bool:
            self.ladder.start_afresh()
            try:
                found = self._decided(self.claims, self.settings | chosen | {name: n}, True)
            except (PastLimit, Undecided):
                raise LimitReached from None
            except InputError:
                return not self.sought  # the full check then names it
            return bool(found) and found[0].decision.truth is self.sought

        below, far, last = first - 1, first, first - 1
        with suppress(LimitReached):
            while far - first < _FARTHEST and time.monotonic() < deadline - _SECONDS_OF_SEARCH / 2:
                if is_sought(far):
                    far = below + 1 + bisect_left(range(below + 1, far), True, key=is_sought)
                    if found := self._at(chosen | {name: far}):
                        return found, ""
                below, far = far, 2 * far - first + 1
        with suppress(LimitReached):
            while last - first < _FARTHEST and time.monotonic() < deadline:
                if is_sought(last + 1) and (found := self._at(chosen | {name: last + 1})):
                    return found, ""
                last += 1
        beyond = f", and for some up to {below:,}" if below > last else ""
        is_partial = self.finding.ranges or self.whole.prior
        return (
            None,
            f"{name} up to {last:,}{beyond}{', at one point of the ranges' if is_partial else ''}",
        )
