"""A decided finding as a theorem, with the definitions that it rests on."""

from __future__ import annotations

from collections.abc import Sequence

from rsacheck.caching import by_identity
from rsacheck.checking.findings import FileChecker
from rsacheck.checking.outcomes import checked_settings
from rsacheck.errors import InputError, LimitReached, Undecided
from rsacheck.lean.rehearsal import rehearse
from rsacheck.lean.scenes import Defined, Definitions
from rsacheck.lean.source import SETTINGS, LeftOut, Names, comment, indented, literal, string, table
from rsacheck.limits import clock
from rsacheck.model.findings import Finding
from rsacheck.model.scenes import Settings
from rsacheck.proving.ladder import Ladder
from rsacheck.results import FindingResult, Verdict

_MOST_CHARACTERS = 200_000
_MOST_DEFINITIONS = 400


@by_identity
class Theorem:
    namespace: str
    name: str
    claims: dict[str, bool]  # each claim's Lean name, and the truth that rsacheck decided
    preface: str  # its comments, and the definitions of its claims
    definitions: Sequence[Defined]

    @property
    def statement(self) -> str:
        return " ∧ ".join(verdict(claim, truth) for claim, truth in self.claims.items())


def verdict(claim: str, truth: bool) -> str:
    return f"Holds {claim}" if truth else f"(Defined {claim} ∧ ¬ Holds {claim})"


class FileTheorems:
    """Translates the findings of one file, into a namespace of its own."""

    def __init__(self, checker: FileChecker, namespaces: Names) -> None:
        self.checker = checker
        self.namespace = namespaces.of(self, checker.file.path.name)
        self.names = Names(reserved=("Holds", "Defined", "Undefined"))
        self.definitions: Definitions | None = None

    def theorem(self, finding: Finding, result: FindingResult) -> Theorem:
        """Raises `LeftOut` if there can be none."""
        require_point_claim(finding)
        if finding.is_fitted or finding.starts:
            raise LeftOut("it reads a best fit")
        if result.verdict == Verdict.OBSERVED:
            raise LeftOut("it reads a language model")
        if result.verdict not in (Verdict.PROVED, Verdict.REFUTED):
            raise LeftOut(f"its verdict is {result.verdict}")
        try:
            with clock.running():
                return self._theorem(finding, result)
        except RecursionError:
            raise LeftOut("too large: its definitions nest too deeply") from None
        except LimitReached as limit:
            raise LeftOut(f"too large: {limit}") from None
        except (InputError, Undecided) as error:
            raise LeftOut(f"it could not be computed again: {error}") from None

    def _theorem(self, finding: Finding, result: FindingResult) -> Theorem:
        ladder = self.checker.ladder_for(finding)
        settings = checked_settings(ladder, finding.settings, finding.setting_places)
        resolved = list(map(ladder.resolve, finding.claims))
        self.definitions = self.definitions or Definitions(ladder.scenes)
        terms, needed = self.definitions.claims(resolved)
        rehearse(ladder, resolved, settings)
        size = sum(len(each.text) for each in needed) + sum(len(term.text) for term in terms)
        if size > _MOST_CHARACTERS or len(needed) > _MOST_DEFINITIONS:
            raise LeftOut(f"too large: it takes {len(needed)} definitions, {size:,} characters")

        # Named first, since a theorem would hide a later claim of the same name.
        own_name = self.names.of(finding.name, finding.name)
        lines = [comment(finding.says)] if finding.says else []
        changes = table((string(name), literal(value)) for name, value in settings.items())
        claims = {}
        for place, truth in enumerate(_truths(ladder, finding, result, settings)):
            label = f"{finding.name}: claim" + (f" {place + 1}" if len(terms) > 1 else "")
            name = self.definitions.names.of((finding.name, place), label, self.names.taken)
            claims[name] = truth
            lines += [
                comment(finding.claims[place].text),
                f"def {name} : Value :=",
                f"  let {SETTINGS} : Table := {changes.text}",
                indented(terms[place]),
            ]
        return Theorem(self.namespace, own_name, claims, "\n".join(lines), needed)


def require_point_claim(finding: Finding) -> None:
    if finding.bounds:
        raise LeftOut("it is about all scenes")
    if finding.ranges:
        raise LeftOut("it is about a range of parameters")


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
