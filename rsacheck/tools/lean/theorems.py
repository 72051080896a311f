"""Decided findings as theorems, with the definitions that they rest on."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import assert_never

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.language.model.findings import AtPoint, Exists, Finding, ForAll, ForScenes, OverValues
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution.terms import Term
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.provers.checking.outcomes import checked_settings
from rsacheck.provers.proving.ladder import Ladder
from rsacheck.provers.results import FindingResult, Verdict
from rsacheck.tools.lean.expressions import Levels
from rsacheck.tools.lean.numbers import MOST_STEPS, too_large
from rsacheck.tools.lean.rehearsal import KernelWork, rehearse
from rsacheck.tools.lean.scenes import Definitions
from rsacheck.tools.lean.source import LeftOut, Names, comment, indented

_MOST_CHARACTERS = 400_000
_MOST_DEFINITIONS = 400
_MOST_TOGETHER = 40


@by_identity
class Theorem:
    finding: str
    namespace: str
    name: str
    statement: str
    claims: dict[str, bool]  # each claim's Lean name, and the truth that rsacheck decided
    preface: str  # its comments, and the definitions of its claims
    definitions: Sequence[str]


@by_identity
class TheoremGroup:
    """Theorems of one file that the kernel proves in one go."""

    theorems: Sequence[Theorem]
    steps: float = 0


@by_identity
class Translation:
    groups: Sequence[TheoremGroup]
    left_out: dict[str, str]  # why, by the name of the finding


@by_identity
class _Rehearsed:
    finding: Finding
    ladder: Ladder
    claims: Sequence[Term]
    settings: Settings
    truths: Sequence[bool]
    work: KernelWork


def verdict(claim: str, truth: bool) -> str:
    return f"Holds {claim}" if truth else f"(Defined {claim} ∧ ¬ Holds {claim})"


def require_point_claim(finding: Finding) -> None:
    match finding.quantifier:
        case AtPoint():
            pass
        case ForAll() | Exists():
            raise LeftOut("it is about a range of parameters")
        case OverValues():
            raise LeftOut("it is about many values, or every prior")
        case ForScenes():
            raise LeftOut("it is about all scenes")
        case _:
            assert_never(finding.quantifier)
    if finding.is_fitted or finding.starts:
        raise LeftOut("it reads a fit")


def translate(
    checker: FileChecker, decided: Sequence[tuple[Finding, FindingResult]], namespace: str
) -> Translation:
    """Translates the findings of one file into theorems in a namespace of their own."""
    left_out: dict[str, str] = {}
    rehearsed = []
    drafts = cache(lambda ladder: Definitions(ladder.scenes, {}))
    for finding, result in decided:
        with _or_left_out(finding, left_out):
            rehearsed.append(_rehearsed(checker, finding, result, drafts))
    levels: Levels = {}
    for each in rehearsed:
        for term, found in each.work.levels.items():
            levels.setdefault(term, set()).update(found)
    written = []
    if rehearsed:
        definitions = Definitions(rehearsed[0].ladder.scenes, levels)
        names = Names(reserved=("Holds", "Defined", "Undefined", "Undecided"))
        for each in rehearsed:
            with _or_left_out(each.finding, left_out):
                written.append((_theorem(each, definitions, names, namespace), each.work))
    return Translation([*_grouped(written)], left_out)


@contextmanager
def _or_left_out(finding: Finding, reasons: dict[str, str]) -> Iterator[None]:
    try:
        with clock.running():
            yield
    except LeftOut as reason:
        reasons[finding.name] = str(reason)
    except RecursionError:
        reasons[finding.name] = "too large: its definitions nest too deeply"
    except LimitReached as limit:
        reasons[finding.name] = f"too large: {limit}"
    except (InputError, Undecided) as error:
        reasons[finding.name] = f"it could not be computed again: {error}"


def _rehearsed(
    checker: FileChecker,
    finding: Finding,
    result: FindingResult,
    drafts: Callable[[Ladder], Definitions],
) -> _Rehearsed:
    require_point_claim(finding)
    if result.verdict == Verdict.OBSERVED:
        raise LeftOut("it rests on a language model or an estimate")
    if result.verdict not in (Verdict.PROVED, Verdict.REFUTED):
        raise LeftOut(f"its verdict is {result.verdict}")
    ladder = checker.ladder_for(finding)
    settings = checked_settings(ladder, finding.settings, finding.setting_places)
    claims = list(map(ladder.resolve, finding.claims))
    drafts(ladder).claims(claims, settings)  # what has no translation is not run
    work = rehearse(ladder, claims, settings)
    truths = _truths(ladder, finding, result, settings)
    return _Rehearsed(finding, ladder, claims, settings, truths, work)


def _theorem(each: _Rehearsed, definitions: Definitions, names: Names, namespace: str) -> Theorem:
    finding = each.finding
    sources, needed = definitions.claims(each.claims, each.settings)
    size = sum(map(len, needed)) + sum(len(source.text) for source in sources)
    if size > _MOST_CHARACTERS or len(needed) > _MOST_DEFINITIONS:
        too_large(f"it takes {len(needed)} definitions, {size:,} characters")

    # Named first, since a theorem would hide a later claim of the same name.
    own_name = names.of(finding.name, finding.name)
    lines = [comment(finding.says)] if finding.says else []
    claims = {}
    for place, (source, truth) in enumerate(zip(sources, each.truths, strict=True)):
        label = f"{finding.name}: claim" + (f" {place + 1}" if len(sources) > 1 else "")
        name = definitions.names.of((finding.name, place), label, names.taken)
        claims[name] = truth
        lines += [comment(finding.claims[place].text), f"def {name} : Value :=", indented(source)]
    statement = " ∧ ".join(map(verdict, claims, claims.values()))
    return Theorem(finding.name, namespace, own_name, statement, claims, "\n".join(lines), needed)


def _grouped(written: Sequence[tuple[Theorem, KernelWork]]) -> Iterator[TheoremGroup]:
    """Groups theorems up to the work allowed for one claim, since a proof frees no memory."""
    theorems: list[Theorem] = []
    rows: set[Hashable] = set()
    steps = 0.0
    for theorem, work in written:
        more = work.steps * (len(work.rows - rows) + 1) / (len(work.rows) + 1)
        if theorems and (steps + more > MOST_STEPS or len(theorems) == _MOST_TOGETHER):
            yield TheoremGroup(theorems, steps)
            theorems, rows, steps, more = [], set(), 0, work.steps
        theorems.append(theorem)
        rows |= work.rows
        steps += more
    if theorems:
        yield TheoremGroup(theorems, steps)


def _truths(
    ladder: Ladder, finding: Finding, result: FindingResult, settings: Settings
) -> list[bool]:
    """What the verdict says of each claim. A failed list does not say which member is false."""
    if result.verdict == Verdict.PROVED or result.ok or len(finding.claims) == 1:
        return [result.verdict == Verdict.PROVED] * len(finding.claims)
    truths = [ladder.decide(claim, settings).truth for claim in finding.claims]
    if not all(isinstance(truth, bool) for truth in truths) or False not in truths:
        raise LeftOut("not every claim in its list is decided")
    return [truth is True for truth in truths]
