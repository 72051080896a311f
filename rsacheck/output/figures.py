"""What all figures share. They need the `plot` extra."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rsacheck.base.errors import InputError, Notice

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_FORMATS = ("png", "pdf", "svg", "eps")
# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#000000", "#E69F00")
_STYLE: Any = {
    "text.parse_math": False,  # users' text stays text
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
        hint = "run: pip install matplotlib"
        raise InputError("plots need the plot extra", hint=hint) from None


def format_of(path: Path) -> str:
    """The format that the suffix names. A figure that cannot be made is refused before any work."""
    if (suffix := path.suffix.lower()[1:]) not in _FORMATS:
        raise InputError(f"a plot's name must end in one of .{', .'.join(_FORMATS)}")
    require_matplotlib()
    return suffix


@contextmanager
def _own_style(fallbacks: Sequence[str] = ()) -> Iterator[None]:
    require_matplotlib()
    import matplotlib

    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        matplotlib.rcParams["font.family"] = [*matplotlib.rcParams["font.family"], *fallbacks]
        warnings.filterwarnings("ignore", "Glyph")  # `fonts` says it once, with the remedy
        yield


def drawn(draw: Callable[[Any], None], inches: tuple[float, float]) -> Figure:
    def attempt(fallbacks: Sequence[str]) -> Figure:
        with _own_style(fallbacks):
            from matplotlib.figure import Figure

            figure = Figure(figsize=inches, layout="constrained")
            draw(figure)
        return figure

    figure = attempt(())
    from rsacheck.output.fonts import fallbacks_for

    with _own_style():
        fallbacks, lacking = fallbacks_for(figure)
    if lacking:
        message = f"no installed font has {', '.join(sorted(lacking)[:5])}, so the plot shows boxes"
        hint = "install one that does, such as Noto Sans CJK for Chinese and Japanese"
        warnings.warn(f"{message}; {hint}", Notice, stacklevel=1)
    return attempt(fallbacks) if fallbacks else figure


def encoded(figure: Figure, file_format: str) -> bytes:
    buffer = io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
    with _own_style():
        figure.savefig(buffer, format=file_format, dpi=200, metadata=undated)
    return buffer.getvalue()


def screen_width(figure: Figure) -> int:
    return round(100 * figure.get_figwidth())
