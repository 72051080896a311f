"""A scene's overview for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from click import style

from rsacheck.output.text import one_line, table
from rsacheck.tools.explaining.overview import Branch, Overview


def branch_lines(branches: list[Branch], indent: str = "") -> Iterator[str]:
    for branch in branches:
        last = branch is branches[-1]
        whole = f"  ⇒ {branch.whole}" if branch.whole else ""
        yield one_line(
            f"{indent}{'└─' if last else '├─'} {branch.word}  {branch.probability}{whole}"
        )
        yield from branch_lines(branch.children, indent + ("   " if last else "│  "))


def overview_lines(overview: Overview, agents: Sequence[str] = ()) -> Iterator[str]:
    """The lines of the whole overview, or only of the tables of the agents that are named."""
    if not agents:
        yield from map(one_line, filter(None, (overview.spec.description, overview.spec.source)))
        yield style("Scene", bold=True)
        yield from table(overview.facts(), "  ")
        yield ""
        yield style("Equations", bold=True)
        yield from table(overview.equations(), "  ")
    elif overview.which_trial:
        yield one_line(f"Shown for {overview.which_trial}")
    for name in agents or overview.agents():
        agent = overview.table(name)
        yield ""
        yield style(one_line(agent.head), bold=True)
        yield from table([agent.header, *agent.rows], "  ") if agent.rows else ()
        yield from [f"  ({agent.full_note})"] if agent.note else ()
    for world, branches in () if agents else overview.word_trees():
        yield ""
        yield style(one_line(f"Word by word, for {world}"), bold=True)
        yield from branch_lines(branches, "  ")
