"""A region as a figure."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

from flint import fmpq

from rsacheck.base.errors import InputError
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.printing import rational_text
from rsacheck.output import figures
from rsacheck.output.figures import COLOURS
from rsacheck.output.regions import word_for
from rsacheck.provers.checking.partitions import percent, verdict_of
from rsacheck.provers.evidence import display
from rsacheck.provers.results import Verdict
from rsacheck.tools.regions.survey import RegionMap

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_OF_NO_CLAIM = Verdict.ERROR, Verdict.SKIPPED
_DASHES = ("-", "--", "-.", ":")
SHADES = {  # they differ in grey too
    Verdict.PROVED: "#BFDDEF",
    Verdict.REFUTED: "#FDF1E3",
    Verdict.UNKNOWN: "#777777",
    Verdict.ERROR: "#CC79A7",
    Verdict.SKIPPED: "#EEEEEE",
}


def figure(region: RegionMap) -> Figure:
    def draw(canvas: Any) -> None:
        from matplotlib.patches import Patch

        axes = canvas.subplots()
        lines, labels = (_draw_curves if len(region.box) == 1 else _draw_map)(axes, region)
        patches = [Patch(facecolor=SHADES[v], edgecolor="#999999", linewidth=0.5) for v in labels]
        names = [textwrap.fill(line.get_label(), 45) for line in lines]
        canvas.legend(
            [*lines, *patches],
            [*names, *labels.values()],
            loc="outside lower center",
            ncols=2 if lines else 4,
            frameon=False,
        )

    return figures.drawn(draw, (5.6, 3.5 if len(region.box) == 1 else 4.4))


def axis_name(name: str) -> str:
    return "α (alpha)" if name == "alpha" else name


def axis_limits(low: fmpq, high: fmpq) -> tuple[float, float]:
    """An axis's ends. Refuses a range that floats cannot resolve, which Matplotlib would widen."""
    size = max(abs(low), abs(high))
    if size > 10**200 or 0 < high - low < max(size / 10**12, fmpq(1, 10**200)):
        raise InputError("this range is too wide or too narrow to plot")
    return float(low), float(high)


def crossing_label(name: str, crossing: Interval) -> str:
    """A label for a crossing, with only the digits that hold all over its interval."""
    ends = crossing.at(fmpq(0)), crossing.at(fmpq(1))
    if crossing.is_point and len(rational_text(ends[0])) <= 8:
        return crossing.describe(name)
    for digits in range(5, 0, -1):
        low, high = (display.decimal(end, digits) for end in ends)
        if low == high:
            return f"{name} ≈ {low}"
    return crossing.describe(name)


def _draw_curves(axes: Any, region: RegionMap) -> tuple[list[Any], dict[Verdict, str]]:
    (low, high), crossings = region.window(), region.crossings()
    limits = axis_limits(low, high)
    labels = {}
    for interval, verdict in region.intervals:
        start = low if interval.low is None else max(low, interval.low)
        end = high if interval.high is None else min(high, interval.high)
        if end - start > (high - low) / 300:
            axes.axvspan(float(start), float(end), color=SHADES[verdict], linewidth=0)
        elif start <= end and interval not in crossings:  # too narrow to be seen as a shade
            axes.axvline(float(start), color=SHADES[verdict], linewidth=1.5, clip_on=False)
        else:
            continue
        labels[verdict] = "claim " * (verdict not in _OF_NO_CLAIM) + word_for(verdict)
    lines = []
    for place, (side, points) in enumerate(region.curves().items()):
        look = {"color": COLOURS[place % len(COLOURS)], "linestyle": _DASHES[place % len(_DASHES)]}
        lines += axes.plot(*zip(*points, strict=True), linewidth=1.8, label=side, **look)
    [name] = region.box
    shown = [each for each in crossings if low <= each.at(fmpq(1, 2)) <= high]
    for place, crossing in enumerate(shown[:6]):
        x, height = float(crossing.at(fmpq(1, 2))), 1.02 + 0.06 * (place % 2)
        axes.axvline(x, color="#333333", linewidth=0.8)
        label = crossing_label("α" if name == "alpha" else name, crossing)
        axes.text(x, height, label, transform=axes.get_xaxis_transform(), ha="center")
    axes.set(xlabel=axis_name(name), ylabel="value" if lines else "")
    if not lines:
        axes.set_yticks([])
    if high > low:
        axes.set_xlim(*limits)
    return lines, labels


def _draw_map(axes: Any, region: RegionMap) -> tuple[list[Any], dict[Verdict, str]]:
    from matplotlib.collections import PolyCollection

    def ends(interval: Interval) -> tuple[float, float]:
        return float(interval.at(fmpq(0))), float(interval.at(fmpq(1)))

    (x_name, xs), (y_name, ys) = region.box.items()
    xlim, ylim = (axis_limits(each.at(fmpq(0)), each.at(fmpq(1))) for each in (xs, ys))
    corners, colours = [], []
    for cell in region.cells:
        (left, right), (bottom, top) = map(ends, cell.box.values())
        corners.append([(left, bottom), (right, bottom), (right, top), (left, top)])
        colours.append(SHADES[verdict_of(cell)])
    axes.add_collection(
        PolyCollection(corners, facecolors=colours, edgecolors=colours, linewidths=0.2)
    )
    axes.set(xlabel=axis_name(x_name), ylabel=axis_name(y_name), xlim=xlim, ylim=ylim)
    axes.set_title("\n".join(textwrap.fill(c.text, 70) for c in region.finding.claims), fontsize=9)
    shares = {verdict: region.share(verdict) for verdict in SHADES}
    return [], {
        verdict: f"{word_for(verdict)} ({percent(share)})"
        for verdict, share in shares.items()
        if share
    }
