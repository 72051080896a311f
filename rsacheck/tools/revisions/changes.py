"""What became of each finding between two sides, and whether that may pass."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from rsacheck.base.caching import cached_property
from rsacheck.provers.results import FindingResult, ReportedError, Shown, Verdict
from rsacheck.tools.revisions import statements
from rsacheck.tools.revisions.sides import Checked


@dataclass
class Change:
    before: Checked | None
    after: Checked | None
    accepted: bool = False

    @property
    def unseen(self) -> list[str]:
        return self.before.unseen if self.before else []

    @cached_property
    def old(self) -> FindingResult | None:
        """The result at the revision. It is unknown if it was computed from stand-in files."""
        result = self.before.result if self.before else None
        if result is None or not self.unseen:
            return result
        stated = ("file", "line", "name", "claims", "says", "source", "expect", "conditions")
        unknown = FindingResult(**{name: getattr(result, name) for name in stated})
        return replace(unknown, message=f"{', '.join(self.unseen)} cannot be seen at the revision")

    @property
    def new(self) -> FindingResult | None:
        return self.after.result if self.after else None

    @property
    def results(self) -> list[FindingResult]:
        return [result for result in (self.old, self.new) if result]

    @property
    def latest(self) -> FindingResult:
        return self.results[-1]

    @cached_property
    def kinds(self) -> list[str]:
        old, new = self.old, self.new
        unseen = ["unseen"] if self.unseen else []
        if old is None or new is None:
            return ["added" if new else "removed", *unseen]
        moved_values = (
            bool(self.values)
            or old.counterexample != new.counterexample
            or (old.claims == new.claims and old.summary != new.summary)
        )
        tests = {
            "verdict": not unseen and (old.verdict, old.ok) != (new.verdict, new.ok),
            "expect": old.expect != new.expect,
            "reworded": bool(self.rewordings),
            "weakened": bool(self.weakenings),
            "values": not unseen and moved_values,
            "inputs": bool(self.changed_inputs),
            "moved": old.file != new.file,
        }
        return [kind for kind, applies in tests.items() if applies] + unseen

    @property
    def changed_inputs(self) -> list[str]:
        """In words, the files that have come to match a table's pattern, or ceased to."""
        if self.before is None or self.after is None:
            return []
        old, new = self.before.matches, self.after.matches
        return [
            f"{file} {'is now' if file in new else 'is no longer'} read"
            for file in sorted(old ^ new)
        ]

    @property
    def rewordings(self) -> list[tuple[str, str, str]]:
        if self.old is None or self.new is None:
            return []
        old, new = (
            {
                "claim": "; ".join(r.claims),
                "conditions": r.conditions,
                "says": r.says,
                "source": r.source,
            }
            for r in (self.old, self.new)
        )
        return [(part, old[part], new[part]) for part in old if old[part] != new[part]]

    @property
    def values(self) -> list[tuple[str, Shown, Shown]]:
        if self.old is None or self.new is None:
            return []
        shared = [
            (k, self.old.values[k], v) for k, v in self.new.values.items() if k in self.old.values
        ]
        return [(key, old, new) for key, old, new in shared if _identity(old) != _identity(new)]

    @cached_property
    def weakenings(self) -> list[str]:
        """The ways in which the finding may now say less, whether or not it held before."""
        before, after = self.before, self.after
        if before is None or after is None:
            return []
        found = statements.weakenings(before.statement, after.statement)
        if (before.result.verdict, after.result.verdict) == (Verdict.PROVED, Verdict.OBSERVED):
            found.append("it was proved, and is now only observed")
        return found

    @property
    def _flipped(self) -> bool:
        if self.before is None or self.after is None:
            return False
        old, new = self.before.statement.finding, self.after.statement.finding
        return not old.error and not new.error and old.expect_refuted != new.expect_refuted

    @cached_property
    def objection(self) -> str | None:
        """Why this change fails the gate, unless it is accepted."""
        before, old, new = self.before, self.old, self.new
        if before is None or old is None:
            return None
        if new is None:
            return "it held, and was deleted" if old.ok else None
        if self._flipped and (self.unseen or not before.in_doubt):
            return f"its expect was flipped from {old.expect} to {new.expect}"
        if old.ok and (not new.ok or new.verdict == Verdict.SKIPPED != old.verdict):
            return "it held, and no longer does"
        return "it may have been weakened" if self.weakenings else None

    @property
    def _doubtful(self) -> bool:
        """Whether it is unknown if the finding held, and the change would fail the gate if so."""
        if self.objection or self.before is None or not self.before.in_doubt:
            return False
        new = self.new
        return new is None or not new.ok or new.verdict == Verdict.SKIPPED or self._flipped

    @property
    def can_be_accepted(self) -> bool:
        """Whether `--accept` can let the change through. It cannot if the finding now fails."""
        return bool(self.objection or self._doubtful) and (self.new is None or self.new.ok)

    @property
    def breaks(self) -> str | None:
        return None if self.accepted else self.objection

    @property
    def undecided(self) -> bool:
        return self._doubtful and not self.accepted

    @property
    def standing(self) -> str:
        tests = {
            "broken": self.breaks,
            "undecided": self.undecided,
            "accepted": self.accepted,
            "checked only now": self.kinds == ["unseen"],
            "changed": self.kinds,
        }
        return next((name for name, applies in tests.items() if applies), "unchanged")


STANDINGS = ("broken", "undecided", "accepted", "changed", "checked only now", "unchanged")


def _identity(value: Shown) -> object:
    """A key for comparing values. It ignores the digits shown, which vary with the context."""
    return value.text if value.approx is None else value.exact or value.approx or value.text


@dataclass
class Difference:
    revision: str
    changes: list[Change]
    unchanged: int
    errors: list[ReportedError]  # that are new in the working tree
    old_errors: list[ReportedError]
    unseen: list[str] = field(default_factory=list)  # paths whose old findings are not known
    notes: list[str] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        if self.errors:
            return 2
        if any(change.breaks for change in self.changes):
            return 1
        return 3 if self.unseen or any(change.undecided for change in self.changes) else 0

    def tally(self) -> str:
        counts = Counter(change.standing for change in self.changes)
        counts.update({"undecided": len(self.unseen), "unchanged": self.unchanged})
        parts = [f"{counts[standing]} {standing}" for standing in STANDINGS if counts[standing]]
        parts += [f"{len(self.errors)} in error"] if self.errors else []
        return f"Against {self.revision}: {', '.join(parts)}"


def _keeps_its_claims(before: Checked, after: Checked) -> bool:
    return frozenset() < before.statement.claims <= after.statement.claims


def _wording(each: Checked) -> object:
    return each.statement.claims, each.result.conditions, each.result.expect


def _file_name(each: Checked) -> str:
    return Path(each.result.file).name


class _Match(NamedTuple):
    """What two findings of one name must share, and a further test of the old and the new."""

    key: Callable[[Checked], object] = lambda each: None
    test: Callable[[Checked, Checked], bool] = lambda before, after: True


# How a finding is recognised, best first: in place, in a file that moved, in any other file.
_MATCHES = (
    _Match(lambda each: each.result.file),
    _Match(lambda each: (_file_name(each), _wording(each))),
    _Match(_wording),
    _Match(_file_name, _keeps_its_claims),
    _Match(lambda each: each.statement.claims),
    _Match(test=_keeps_its_claims),
    _Match(_file_name),
)


def paired(old: list[Checked], new: list[Checked]) -> list[Change]:
    left = dict(enumerate(old))
    partners: dict[int, Checked] = {}
    for key, test in _MATCHES:
        waiting = defaultdict(list)
        for index, before in left.items():
            waiting[before.result.name, key(before)].append(index)
        for place, after in enumerate(new):
            indices = waiting[after.result.name, key(after)] if place not in partners else []
            if (found := next((i for i in indices if test(left[i], after)), None)) is not None:
                indices.remove(found)
                partners[place] = left.pop(found)
    changes = [Change(partners.get(place), after) for place, after in enumerate(new)]
    return changes + [Change(before, None) for before in left.values()]
