"""A region as a figure. This needs the `plot` extra."""

from __future__ import annotations

import io
import textwrap
import warnings
from typing import Any

from flint import fmpq

from rsacheck.checking.partitions import percent, verdict_of
from rsacheck.errors import InputError
from rsacheck.regions.survey import Region
from rsacheck.results import Verdict
from rsacheck.showing import display

FORMATS = ("png", "pdf", "svg", "eps")

# Okabe and Ito's colours, which stay apart under colour blindness; the shades also differ in grey.
_LINES = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00")
_DASHES = ("-", "--", "-.", ":")
_SHADES = {
    Verdict.PROVED: "#BFDDEF",
    Verdict.REFUTED: "#FDF1E3",
    Verdict.UNKNOWN: "#777777",
    Verdict.ERROR: "#CC79A7",
}
_STYLE = {
    "text.parse_math": False,  # a claim's text stays text
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.hashsalt": "rsacheck",
    "pdf.fonttype": 42,
}


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        hint = 'in rsacheck\'s folder, run: pip install ".[plot]"'
        raise InputError("plots need the plot extra", hint=hint) from None


def figure_bytes(region: Region, file_format: str) -> bytes:
    require_matplotlib()
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    style: Any = _STYLE
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(5.6, 3.5 if len(region.box) == 1 else 4.4), layout="constrained")
        axes = figure.subplots()
        lines, labels = (_draw_curves if len(region.box) == 1 else _draw_map)(axes, region)
        patches = [Patch(facecolor=_SHADES[v], edgecolor="#999999", linewidth=0.5) for v in labels]
        names = [textwrap.fill(line.get_label(), 45) for line in lines]
        figure.legend(
            [*lines, *patches],
            [*names, *labels.values()],
            loc="outside lower center",
            ncols=2 if lines else 4,
            frameon=False,
        )
        buffer = io.BytesIO()
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
        figure.savefig(buffer, format=file_format, dpi=200, metadata=undated)
    return buffer.getvalue()


def _axis_name(name: str) -> str:
    return "α (alpha)" if name == "alpha" else name


def _draw_curves(axes: Any, region: Region) -> tuple[list[Any], dict[Verdict, str]]:
    low, high = region.window()
    labels = {}
    for interval, verdict in region.intervals:
        start = low if interval.low is None else max(low, interval.low)
        end = high if interval.high is None else min(high, interval.high)
        if end - start > (high - low) / 10**6:
            axes.axvspan(float(start), float(end), color=_SHADES[verdict], linewidth=0)
            labels[verdict] = f"claim {verdict}" if verdict != Verdict.ERROR else "claim undefined"
    lines = []
    for place, (side, points) in enumerate(region.curves().items()):
        look = {"color": _LINES[place % len(_LINES)], "linestyle": _DASHES[place % len(_DASHES)]}
        lines += axes.plot(*zip(*points, strict=True), linewidth=1.8, label=side, **look)
    [name] = region.box
    for place, crossing in enumerate([x for x in region.crossings() if low <= x <= high][:6]):
        axes.axvline(float(crossing), color="#333333", linewidth=0.8)
        height = 1.02 + 0.06 * (place % 2)
        label = f"{'α' if name == 'alpha' else name} ≈ {display.decimal(crossing, 5)}"
        axes.text(float(crossing), height, label, transform=axes.get_xaxis_transform(), ha="center")
    axes.set(xlabel=_axis_name(name), ylabel="value" if lines else "")
    if not lines:
        axes.set_yticks([])
    if high > low:
        axes.set_xlim(float(low), float(high))
    return lines, labels


def _draw_map(axes: Any, region: Region) -> tuple[list[Any], dict[Verdict, str]]:
    from matplotlib.collections import PolyCollection

    def ends(interval: Any) -> tuple[float, float]:
        return float(interval.at(fmpq(0))), float(interval.at(fmpq(1)))

    corners, colours = [], []
    for cell in region.cells:
        (left, right), (bottom, top) = map(ends, cell.box.values())
        corners.append([(left, bottom), (right, bottom), (right, top), (left, top)])
        colours.append(_SHADES[verdict_of(cell)])
    axes.add_collection(
        PolyCollection(corners, facecolors=colours, edgecolors=colours, linewidths=0.2)
    )
    (x_name, xs), (y_name, ys) = region.box.items()
    axes.set(xlabel=_axis_name(x_name), ylabel=_axis_name(y_name), xlim=ends(xs), ylim=ends(ys))
    axes.set_title(
        textwrap.fill(" and ".join(c.text for c in region.finding.claims), 70), fontsize=9
    )
    shares = {verdict: region.share(verdict) for verdict in _SHADES}
    return [], {
        verdict: f"{verdict} ({percent(share)})" for verdict, share in shares.items() if share
    }
