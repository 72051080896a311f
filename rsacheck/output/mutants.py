"""The result of `mutate`, for a terminal and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import assert_never

from click import style

from rsacheck.output import json_format
from rsacheck.output.json_format import Json
from rsacheck.output.text import not_a_command, one_line, pad, problem_lines, width
from rsacheck.tools.mutation.results import Campaign, Fate, Mutant

_MOST_CATCHERS_SHOWN = 3
_NOTHING_TO_COUNT = "no change to a scene moves a probability, so there is nothing to catch"


def _names(mutant: Mutant) -> list[str]:
    return list(dict.fromkeys(name for _, name in mutant.catchers))


def _entry(mutant: Mutant) -> Json:
    edit = mutant.edit
    return {
        "file": edit.file,
        "line": edit.line,
        "column": edit.column,
        "kind": str(edit.kind),
        "change": edit.change,
        "before": edit.before,
        "after": edit.splice.text,
        "outcome": str(mutant.fate),
        "caught_by": _names(mutant),
        "findings": [{"file": file, "name": name} for file, name in mutant.catchers],
        "moves": mutant.moves,
        "reason": mutant.reason,
    }


def document(run: Campaign) -> Json:
    return {
        "version": 1,
        "mutants": [_entry(mutant) for mutant in run.mutants if mutant.fate.counts],
        "caught": run.count(Fate.CAUGHT),
        "total": run.total,
        "not_counted": [_entry(mutant) for mutant in run.mutants if not mutant.fate.counts],
        "sampled": run.sampled,
        "seed": run.seed,
        "left_out": list(map(json_format.finding, run.left_out)),
        "errors": list(map(json_format.problem, run.baseline.errors)),
    }


def _remarks(mutant: Mutant) -> list[str]:
    match mutant.fate:
        case Fate.CAUGHT:
            names = _names(mutant)
            shown = (
                names if len(names) <= _MOST_CATCHERS_SHOWN + 1 else names[:_MOST_CATCHERS_SHOWN]
            )
            more = f" and {len(names) - len(shown)} more" if shown != names else ""
            return [f"by {', '.join(shown)}{more}"]
        case Fate.SURVIVED | Fate.UNDECIDED | Fate.NO_EFFECT | Fate.ERROR:
            return list(filter(None, (mutant.moves, mutant.reason)))
    assert_never(mutant.fate)


def _section(title: str, mark: str, mutants: Sequence[Mutant]) -> Iterator[str]:
    if not mutants:
        return
    places = [one_line(f"{mutant.edit.file}:{mutant.edit.line}") for mutant in mutants]
    widths: dict[str, int] = {}
    for place, mutant in zip(places, mutants, strict=True):
        widths[mutant.edit.file] = max(widths.get(mutant.edit.file, 0), width(place))
    yield style(title, bold=True)
    for place, mutant in zip(places, mutants, strict=True):
        yield f"  {mark} {pad(place, widths[mutant.edit.file])}  {one_line(mutant.edit.change)}"
        yield from (style(f"      {one_line(remark)}", dim=True) for remark in _remarks(mutant))
    yield ""


def _left_out(run: Campaign) -> Iterator[str]:
    if run.left_out:
        yield style("Left out, as they do not pass before any change", bold=True)
        for finding in run.left_out:
            said = ": ".join(filter(None, (finding.verdict, finding.message)))
            yield one_line(f"  {finding.file}:{finding.line}  {finding.name}  ({said})")
        yield ""
    for problem in run.baseline.errors:
        yield from problem_lines(problem)


def _percent(share: Fraction) -> str:
    """A percentage, rounded down so that a score never seems to meet a bound that it misses."""
    return f"{share * 1000 // 1 / 10:g}%"


def _summary(run: Campaign, least: Fraction | None) -> Iterator[str]:
    idle, broken = run.count(Fate.NO_EFFECT), run.count(Fate.ERROR)
    skipped = [f"{idle} that move{'s' * (idle == 1)} no probability"] if idle else []
    skipped += [f"{broken} that only cause{'s' * (broken == 1)} an error"] if broken else []
    if skipped:
        yield f"Not counted: {', '.join(skipped)}"
    if run.sampled:
        yield one_line(f"Sampled with seed {run.seed} (see --sample): {', '.join(run.sampled)}")
    if not run.total:
        has_findings = len(run.left_out) < len(run.baseline.findings)
        yield style(_NOTHING_TO_COUNT if has_findings else "no finding to try", fg="red", bold=True)
        return
    caught = run.count(Fate.CAUGHT)
    score = f"{caught} of {run.total} mutants caught ({_percent(Fraction(caught, run.total))})"
    if least is not None and run.gate_status(least):
        score += f", under the {float(least * 100):g}% required"
    yield style(score, fg="red" if run.exit_status(least) else "green", bold=True)


def lines(run: Campaign, least: Fraction | None, with_caught: bool) -> Iterator[str]:
    """The lines of the report. The survivors come last, where a terminal leaves them in view."""

    def section(title: str, mark: str, colour: str, fate: Fate) -> Iterator[str]:
        mutants = [mutant for mutant in run.mutants if mutant.fate is fate]
        return _section(title, style(mark, fg=colour), mutants)

    parts = (
        section("Caught", "✓", "green", Fate.CAUGHT) if with_caught else (),
        section("Undecided, and counted as not caught", "?", "yellow", Fate.UNDECIDED),
        section("Survived", "✗", "red", Fate.SURVIVED),
        _left_out(run),
        _summary(run, least),
    )
    return (not_a_command(line) for part in parts for line in part)
