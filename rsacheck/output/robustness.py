"""The bars of many findings over one range: for a terminal, as JSON and as a figure."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from click import style
from flint import fmpq

from rsacheck.output import figures, json_format, plots, regions, text
from rsacheck.provers.evidence import display
from rsacheck.provers.results import Verdict
from rsacheck.tools.regions.robustness import Bar, Robustness

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_COLUMNS = 40
_SETTING = "◆"
_MOST_FLIPS = 3
_MOST_DRAWN = 150
_MARKER: dict[str, Any] = {
    "marker": "D",
    "markersize": 3.5,
    "color": "black",
    "linestyle": "",
    "zorder": 3,
}
# With no curves in front of them, bars take stronger shades.
_SHADES = {**plots.SHADES, Verdict.PROVED: "#9CCBE8", Verdict.REFUTED: "#D55E00"}


def _labels(found: Robustness) -> list[str]:
    several = len({bar.file for bar in found.bars}) > 1
    return [text.one_line(f"{Path(bar.file).stem}::" * several + bar.name) for bar in found.bars]


def _verdicts(bar: Bar) -> set[Verdict]:
    crossings = bar.region.crossings()
    return {verdict for each, verdict in bar.region.intervals if each not in crossings}


def _remark(bar: Bar) -> str:
    crossings = bar.region.crossings()
    flips = [
        plots.crossing_label("", each).replace(" = ", "").replace(" ≈ ", "≈") for each in crossings
    ]
    more = [f"{len(flips) - _MOST_FLIPS} more"] if flips[_MOST_FLIPS:] else []
    parts = [f"flips at {', '.join(flips[:_MOST_FLIPS] + more)}"] if flips else []
    verdicts = _verdicts(bar)
    if not flips and {Verdict.PROVED, Verdict.REFUTED} <= verdicts:
        parts.append("its verdict changes")
    parts += ["partly unknown"] * (Verdict.UNKNOWN in verdicts)
    return "; ".join(parts + ["expected to be refuted"] * bar.region.finding.expect_refuted)


def robustness_lines(found: Robustness) -> Iterator[str]:
    if found.bars:
        yield from _bar_lines(found)
    for problem in found.problems:
        yield from text.problem_lines(problem)


def _bar_lines(found: Robustness) -> Iterator[str]:
    window, labels, name = found.window(), _labels(found), found.over.parameter
    margin = max(map(text.width, labels))
    yield style(text.one_line(f"over {found.over.written.text}"), bold=True)
    spans = regions.spans(window, _COLUMNS)
    for label, bar in zip(labels, found.bars, strict=True):
        marks = regions.columns(bar.region, spans)
        for place, span in enumerate(spans):
            if bar.setting is not None and bar.setting in span:
                marks[place] = _SETTING
        line = f"  {text.pad(label, margin)}  {''.join(marks)}  {_remark(bar)}"
        yield text.not_a_command(line.rstrip())
    yield " " * (margin + 4) + regions.axis(name, window, _COLUMNS)
    seen = {verdict for bar in found.bars for verdict in _verdicts(bar)}
    key = [f"{regions.mark(v)} {regions.word_for(v)}" for v in Verdict if v in seen]
    yield f"\n  {'  '.join(key)}  │ a crossing  {_SETTING} the stated {name}"
    fragile = sum(bar.fragility[0] < math.inf for bar in found.bars)
    firm = sum(min(bar.fragility) == math.inf for bar in found.bars)
    counts = {
        "not as expected somewhere": fragile,
        "partly unknown": len(found.bars) - fragile - firm,
        "as expected throughout": firm,
        f"left out, as no inequality that depends on {name} in one scene": found.left_out,
    }
    yield "  " + ", ".join(f"{count} {what}" for what, count in counts.items() if count)


def bar_json(bar: Bar) -> json_format.Json:
    return {
        "file": bar.file,
        "name": bar.name,
        "claims": [claim.text for claim in bar.region.finding.claims],
        "expect": "refuted" if bar.region.finding.expect_refuted else "holds",
        "setting": None if bar.setting is None else json_format.number(display.show(bar.setting)),
        "intervals": regions.intervals_json(bar.region),
    }


def robustness_json(found: Robustness) -> json_format.Json:
    return {
        "parameters": [found.over.parameter],
        "errors": [*map(json_format.problem, found.problems)],
        "findings": [*map(bar_json, found.bars)],
    }


def figure(found: Robustness) -> Figure:
    window, bars = found.window(), found.bars[:_MOST_DRAWN]
    labels = _labels(found)[:_MOST_DRAWN]

    def draw(canvas: Any) -> None:
        from matplotlib.lines import Line2D
        from matplotlib.patches import Patch

        axes, seen = canvas.subplots(), set[Verdict]()
        low, high = plots.axis_limits(window.at(fmpq(0)), window.at(fmpq(1)))
        for row, bar in enumerate(bars):
            crossings = bar.region.crossings()
            for interval, verdict in bar.region.intervals:
                start = low if interval.low is None else max(low, float(interval.low))
                end = high if interval.high is None else min(high, float(interval.high))
                if interval not in crossings and start <= end:
                    width = max(end - start, (high - low) / 300)  # so that a single point shows
                    axes.barh(
                        row,
                        width,
                        0.7,
                        start,
                        zorder=1 + (width > end - start),
                        color=_SHADES[verdict],
                    )
                    seen.add(verdict)
            if bar.setting is not None and bar.setting in window:
                axes.plot(float(bar.setting), row, clip_on=False, **_MARKER)
        axes.set_yticks(range(len(bars)), labels, fontsize=8)
        axes.tick_params(axis="y", length=0)
        axes.set(xlabel=plots.axis_name(found.over.parameter), ylim=(len(bars) - 0.4, -0.6))
        if high > low:
            axes.set_xlim(low, high)
        shown = [verdict for verdict in Verdict if verdict in seen]
        keys = [Patch(color=_SHADES[v]) for v in shown]
        names = [*map(regions.word_for, shown), "as stated"]
        canvas.legend(
            [*keys, Line2D([], [], **_MARKER)],
            names,
            loc="outside lower center",
            ncols=5,
            frameon=False,
        )

    size = 4.2 + 0.065 * min(80, max(map(len, labels))), 1.1 + 0.2 * len(bars)
    return figures.drawn(draw, size)
