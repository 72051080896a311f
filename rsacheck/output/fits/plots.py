"""Plots of a fitted model's predictions against people's data, with a panel for each scene."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rsacheck.output import figures, text
from rsacheck.output.values import outcome_text
from rsacheck.provers.fitting.agreement import Pairing
from rsacheck.provers.fitting.study import SceneFit

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_MARKERS = "os^Dvp"
_PANEL_INCHES = 2.3
_MOST_WITH_BARS = 150


_Part = tuple[Callable[[Any], None], tuple[float, float]]  # what draws it, and its inches


def figure(fits: Sequence[SceneFit]) -> Figure:
    parts = [_beside_people(fits)] if any(each.agreement for each in fits) else []
    parts += [
        _posterior(each, len(fits) > 1) for each in fits if each.posterior and each.parameters
    ]
    if len(parts) == 1:
        return figures.drawn(*parts[0])
    widths, heights = zip(*(inches for _, inches in parts), strict=True)

    def draw(canvas: Any) -> None:
        places = canvas.subfigures(len(parts), 1, height_ratios=heights)
        for place, (own, _) in zip(places, parts, strict=True):
            own(place)

    return figures.drawn(draw, (max(widths), sum(heights)))


def _posterior(fit: SceneFit, is_named: bool) -> _Part:
    from rsacheck.output.fits import posterior_plots

    found = fit.posterior
    assert found is not None

    def draw(canvas: Any) -> None:
        title = f"{text.one_line(fit.scene)}: " * is_named + "posterior means and 95% intervals"
        canvas.suptitle(title, fontsize=9)
        posterior_plots.draw(canvas, found)

    return draw, posterior_plots.inches(found)


def _beside_people(fits: Sequence[SceneFit]) -> _Part:
    panels = [(fit, fit.agreement) for fit in fits if fit.agreement]
    rows = math.ceil(len(panels) / 4)
    columns = math.ceil(len(panels) / rows)
    cells = [cell for _, each in panels for cell in each.cells]
    responses = [*dict.fromkeys(map(_response, cells))]
    are_proportions = all(each.are_proportions for _, each in panels)
    labels = ("people (mean)", "model (mean)")
    if are_proportions:
        labels = ("people (proportion)", "model (probability)")
    if cells[0].predictive:
        labels = labels[0], "model, 95% predictive bars"
    named = sorted(responses) if 1 < len(responses) <= len(figures.COLOURS) else []

    def draw(canvas: Any) -> None:
        grid, marks = canvas.subplots(rows, columns, squeeze=False), dict[str, Any]()
        for place, axes in enumerate(grid.flat):
            if place >= len(panels):
                axes.remove()
                continue
            fit, agreement = panels[place]
            marks |= _draw_cells(axes, agreement.cells, named)
            _set_scale(axes, None if are_proportions else cells)
            axes.set_title(textwrap.fill(text.one_line(fit.scene), 28), fontsize=9)
            axes.set_ylabel(labels[0] if place % columns == 0 else "")
            axes.set_xlabel(labels[1] if place + columns >= len(panels) else "")
            if agreement.r is not None:
                label = f"r = {agreement.r:.3f}".replace("-", "−")
                axes.text(0.04, 0.97, label, transform=axes.transAxes, va="top")
        if named:
            titles = [textwrap.shorten(each, 30, placeholder="…") for each in named]
            look = {"frameon": False, "handletextpad": 0.1, "columnspacing": 1}
            handles = [marks[each] for each in named]
            canvas.legend(handles, titles, loc="outside lower center", ncols=3 * columns, **look)

    side = _PANEL_INCHES if len(fits) > 1 else 3.2
    inches = side * columns + 0.2, (side + 0.1) * rows + 0.2 + 0.3 * bool(named)
    return draw, inches


def _response(cell: Pairing) -> str:
    return text.one_line(", ".join(map(outcome_text, cell.response)))


def _draw_cells(axes: Any, cells: Sequence[Pairing], named: Sequence[str]) -> dict[str, Any]:
    is_crowded, marks = len(cells) > _MOST_WITH_BARS, {}
    for place, name in enumerate(named or [""]):
        own = [each for each in cells if not named or _response(each) == name]
        numbers = np.array(
            [(each.model, each.people, *(each.predictive or each.interval)) for each in own]
        )
        (model, people, low, high), colour = numbers.reshape(-1, 4).T, figures.COLOURS[place]
        if not is_crowded or (cells[0].predictive and len(cells) < 10 * _MOST_WITH_BARS):
            axes.vlines(model, low, high, colour, linewidth=0.6, alpha=0.12 if is_crowded else 0.5)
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
    return marks


def _set_scale(axes: Any, cells: Sequence[Pairing] | None) -> None:
    """Gives both axes one scale, which holds these cells or else runs from 0 to 1."""
    numbers = (
        [x for each in cells for x in (each.model, *each.interval, *(each.predictive or ()))]
        if cells
        else [0, 1]
    )
    low, high = min(numbers), max(numbers)
    margin = 0.03 * (high - low or 1)
    axes.plot([low, high], [low, high], color="#999999", linewidth=0.7, linestyle="--", zorder=0)
    axes.set(xlim=(low - margin, high + margin), ylim=(low - margin, high + margin), aspect="equal")
    if not cells:
        ticks, labels = [0, 0.25, 0.5, 0.75, 1], ["0", ".25", ".5", ".75", "1"]
        axes.set(xticks=ticks, yticks=ticks, xticklabels=labels, yticklabels=labels)
