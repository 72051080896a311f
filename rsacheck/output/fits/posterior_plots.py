"""Panels of a posterior: a histogram for each number, and intervals for each indexed parameter."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from rsacheck.base.values.printing import brief
from rsacheck.output import figures, text
from rsacheck.provers.fitting.posteriors.summaries import PosteriorSummary

_ACROSS, _ROW_INCHES = 4, 1.45
_MOST_NAMED = 25
_COLOUR = figures.COLOURS[0]


def _parts(found: PosteriorSummary) -> tuple[list[str], list[Any]]:
    blocks = found.draws.problem.space.blocks
    single = [each.name for each in blocks if not each.members]
    return [*single, *found.probabilities], [each for each in blocks if each.members]


def _heights(found: PosteriorSummary) -> list[float]:
    single, indexed = _parts(found)
    tallest = max((len(e.keys) if len(e.keys) <= _MOST_NAMED else 12 for e in indexed), default=0)
    rows = math.ceil(len(single) / _ACROSS), math.ceil(len(indexed) / 2)
    return [rows[0] * _ROW_INCHES, rows[1] * (0.7 + 0.15 * tallest)]


def inches(found: PosteriorSummary) -> tuple[float, float]:
    single, indexed = _parts(found)
    across = max(min(len(single), _ACROSS), 2 * min(len(indexed), 2), 2)
    return 1.75 * across, sum(_heights(found)) + 0.25


def draw(canvas: Any, found: PosteriorSummary) -> None:
    single, indexed = _parts(found)
    groups = [(single, _ACROSS, _histogram), (indexed, 2, _intervals)]
    heights = [each for each in _heights(found) if each]
    places = canvas.subfigures(len(heights), 1, height_ratios=heights, squeeze=False).flat
    for place, (items, most, panel) in zip(places, (e for e in groups if e[0]), strict=True):
        rows = math.ceil(len(items) / most)
        for number, item in enumerate(items, 1):
            panel(place.add_subplot(rows, math.ceil(len(items) / rows), number), found, item)


def _histogram(axes: Any, found: PosteriorSummary, name: str) -> None:
    axes.set_xlabel(name)
    if name in found.probabilities:
        labels = [text.one_line(brief(value)) for value, _ in found.probabilities[name]]
        axes.bar(labels, [p for _, p in found.probabilities[name]], color=_COLOUR, alpha=0.6)
        return
    values = found.draws.parameters[name][:, 0]
    ends = np.quantile(values, [0.001, 0.999])
    axes.hist(values, 32, range=ends, color=_COLOUR, alpha=0.35, histtype="stepfilled")
    look = {"color": _COLOUR, "clip_on": False, "zorder": 4}
    axes.plot(found.interval[name], [0, 0], linewidth=2.5, solid_capstyle="butt", **look)
    axes.plot(found.mean[name], 0, "o", markersize=5, markeredgecolor="white", **look)
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    axes.locator_params("x", nbins=4)


def _intervals(axes: Any, found: PosteriorSummary, block: Any) -> None:
    means = np.array([found.mean[label] for label in block.labels])
    order = means.argsort()
    low, high = np.array([found.interval[label] for label in block.labels])[order].T
    places = np.arange(len(order))
    if len(order) <= _MOST_NAMED:
        axes.hlines(places, low, high, _COLOUR, linewidth=1)
        axes.plot(means[order], places, "o", color=_COLOUR, markersize=3)
        axes.set_yticks(places, [text.one_line(block.keys[each])[:24] for each in order])
        axes.set(xlabel=block.name, ylim=(-0.6, len(order) - 0.4))
        return
    axes.vlines(places, low, high, _COLOUR, linewidth=min(1, 80 / len(order)), alpha=0.5)
    axes.plot(places, means[order], ".", color=_COLOUR, markersize=2.5)
    members = text.one_line(block.free.index.items.text)
    axes.set(ylabel=block.name, xlabel=f"{members[:40]}, by posterior mean", xticks=[])
