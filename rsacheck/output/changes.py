"""A difference between two revisions as text, JSON or Markdown."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from click import style

from rsacheck.output import json_format, markdown, text
from rsacheck.provers.results import FindingResult, Shown
from rsacheck.tools.revisions.changes import Change, Difference


def _state(result: FindingResult | None) -> str:
    if result is None:
        return "absent"
    expected = " (expected refuted)" if result.expect == "refuted" else ""
    numbers = result.summary or result.message
    return f"{result.verdict}{expected}{f': {numbers}' if numbers else ''}"


def _moved(old: Shown, new: Shown) -> str:
    alike = old.text == new.text  # they differ past the digits shown
    return " → ".join(
        (each.exact or repr(each.approx)) if alike else each.text for each in (old, new)
    )


def _details(change: Change) -> list[str]:
    old, new = change.old, change.new
    lines = [*change.weakenings, *change.changed_inputs]
    lines += [
        f"{part}: {before or '(none)'} → {after or '(none)'}"
        for part, before, after in change.rewordings
    ]
    lines += [f"{key}: {_moved(before, after)}" for key, before, after in change.values]
    if (
        old
        and new
        and old.margin is not None
        and new.margin is not None
        and old.margin != new.margin
    ):
        lines.append(f"margin: {old.margin:+.3g} → {new.margin:+.3g}")
    return lines + ([f"moved from {old.file}"] if old and "moved" in change.kinds else [])


def _title(change: Change) -> str:
    words = {
        "verdict": "verdict changed",
        "values": "values moved",
        "expect": "expect changed",
        "inputs": "inputs changed",
        "unseen": f"checked only now, since {change.old and change.old.message}",
    }
    if change.undecided:
        return "whether it held is unknown"
    title = change.objection or ", ".join(words.get(kind, kind) for kind in change.kinds)
    return f"accepted: {title}" if change.accepted else title


def _mark(change: Change) -> str:
    return "✗" if change.breaks else "?" if change.undecided else "~"


def _notes(difference: Difference) -> Iterator[str]:
    for path in difference.unseen:
        yield (
            f"Undecided: what {path} stated cannot be seen in {difference.revision}; "
            f"to let it through, pass --accept {shlex.quote(path)}"
        )
    yield from difference.notes
    waiting = (each for each in difference.changes if each.can_be_accepted and not each.accepted)
    if change := next(waiting, None):
        target = shlex.quote(f"{change.latest.file}::{change.latest.name}")
        yield f"If a change is deliberate, name it, as in --accept {target}"
    for problem in difference.old_errors:
        where = f"{problem.span.file}: " if problem.span else ""
        yield f"In {difference.revision}, not compared: {where}{problem.message}"


def _text_lines(difference: Difference) -> Iterator[str]:
    for change in difference.changes:
        mark = style(_mark(change), fg="red" if change.breaks else "yellow")
        yield f"{mark} " + text.one_line(
            f"{change.latest.file}::{change.latest.name}  {_title(change)}"
        )
        shown = {"was": change.old, "now": change.new}
        if change.standing == "checked only now":  # its title says as much
            del shown["was"]
        sides = [f"{when}  {_state(result)}" for when, result in shown.items() if result]
        yield from (f"    {text.one_line(line)}" for line in [*sides, *_details(change)])
    yield from map(text.one_line, _notes(difference))
    for problem in difference.errors:
        yield from text.problem_lines(problem)
    yield from [""] if difference.changes or difference.errors else []
    yield style(
        text.one_line(difference.tally()),
        fg="red" if difference.exit_status else "green",
        bold=True,
    )


def as_text(difference: Difference) -> str:
    return "\n".join(map(text.not_a_command, _text_lines(difference)))


def as_json(difference: Difference) -> str:
    changes = [
        {
            "file": change.latest.file,
            "name": change.latest.name,
            "kinds": change.kinds,
            "breaks": change.breaks,
            "undecided": change.undecided,
            "accepted": change.accepted,
            "weakenings": change.weakenings,
            "unseen": change.unseen,
            "old": change.old and json_format.finding(change.old),
            "new": change.new and json_format.finding(change.new),
        }
        for change in difference.changes
    ]
    return json_format.dumps(
        {
            "version": 1,
            "revision": difference.revision,
            "ok": not difference.exit_status,
            "changes": changes,
            "unchanged": difference.unchanged,
            "errors": list(map(json_format.problem, difference.errors)),
            "old_errors": list(map(json_format.problem, difference.old_errors)),
            "unseen": difference.unseen,
            "notes": difference.notes,
        }
    )


def as_markdown(difference: Difference) -> str:
    rows = [
        [
            [_mark(c)],
            [c.latest.name, c.latest.file],
            [_title(c)],
            [_state(c.old)],
            [_state(c.new)],
            _details(c),
        ]
        for c in difference.changes
    ]
    header = ["", "finding", "change", "was", "now", "details"]
    notes = list(_notes(difference))
    return markdown.document(difference.tally(), header, rows, difference.errors, notes)


FORMATS = {"text": as_text, "json": as_json, "markdown": as_markdown}
