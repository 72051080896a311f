"""The model against people, with a panel for each scene."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rsacheck.fitting.predictions import Cell
from rsacheck.fitting.study import Fit
from rsacheck.output import figures, text
from rsacheck.output.values import outcome_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_MARKERS = "os^Dvp"
_PANEL_INCHES = 2.3
_MOST_WITH_BARS = 150
_Z = 1.959964


def figure(fits: Sequence[Fit]) -> Figure:
    rows = math.ceil(len(fits) / 4)
    columns = math.ceil(len(fits) / rows)
    panels = [(fit, fit.agreement) for fit in fits if fit.agreement]
    responses = [*dict.fromkeys(_response(cell) for _, each in panels for cell in each.cells)]
    named = sorted(responses) if 1 < len(responses) <= len(figures.COLOURS) else []

    def draw(canvas: Any) -> None:
        grid, marks = canvas.subplots(rows, columns, squeeze=False), dict[str, Any]()
        for place, axes in enumerate(grid.flat):
            if place >= len(panels):
                axes.remove()
                continue
            fit, agreement = panels[place]
            marks |= _draw_cells(axes, agreement.cells, named)
            axes.set_title(textwrap.fill(text.one_line(fit.scene), 28), fontsize=9)
            axes.set_ylabel("people (proportion)" if place % columns == 0 else "")
            axes.set_xlabel("model (probability)" if place + columns >= len(panels) else "")
            if agreement.r is not None:
                label = f"r = {agreement.r:.3f}".replace("-", "−")
                axes.text(0.04, 0.97, label, transform=axes.transAxes, va="top")
        if named:
            labels = [textwrap.shorten(each, 30, placeholder="…") for each in named]
            look = {"frameon": False, "handletextpad": 0.1, "columnspacing": 1}
            handles = [marks[each] for each in named]
            canvas.legend(handles, labels, loc="outside lower center", ncols=3 * columns, **look)

    side = _PANEL_INCHES if len(fits) > 1 else 3.2
    inches = side * columns + 0.2, (side + 0.1) * rows + 0.2 + 0.3 * bool(named)
    return figures.drawn(draw, inches)


def _response(cell: Cell) -> str:
    return text.one_line(", ".join(map(outcome_text, cell.response)))


def _draw_cells(axes: Any, cells: Sequence[Cell], named: Sequence[str]) -> dict[str, Any]:
    axes.plot([0, 1], [0, 1], color="#999999", linewidth=0.7, linestyle="--", zorder=0)
    is_crowded, marks = len(cells) > _MOST_WITH_BARS, {}
    for place, name in enumerate(named or [""]):
        own = [each for each in cells if not named or _response(each) == name]
        model, people, n = np.array([(c.model, c.people, c.weight) for c in own]).reshape(-1, 3).T
        colour = figures.COLOURS[place]
        if not is_crowded:  # Wilson's 95% interval
            middle = (people + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
            half = (
                _Z
                * np.sqrt(np.abs(people * (1 - people)) / n + (_Z / (2 * n)) ** 2)
                / (1 + _Z**2 / n)
            )
            axes.vlines(model, middle - half, middle + half, colour, linewidth=0.6, alpha=0.5)
        look = {"s": 6, "alpha": 0.3} if is_crowded else {"s": 16, "edgecolor": "white"}
        marks[name] = axes.scatter(
            model,
            people,
            color=colour,
            marker=_MARKERS[place],
            linewidth=0.3 * (not is_crowded),
            zorder=3,
            **look,
        )
    ticks, labels = [0, 0.25, 0.5, 0.75, 1], ["0", ".25", ".5", ".75", "1"]
    axes.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")
    axes.set(xticks=ticks, yticks=ticks, xticklabels=labels, yticklabels=labels)
    return marks
