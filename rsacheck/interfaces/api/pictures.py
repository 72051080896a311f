"""A figure that shows itself in a notebook."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rsacheck.interfaces.api.errors import public
from rsacheck.output import figures
from rsacheck.output.saving import write_files

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Picture:
    figure: Figure

    @public
    def save(self, path: str | os.PathLike[str]) -> None:
        """Saves the figure as .png, .pdf, .svg or .eps, replacing any file of that name."""
        content = figures.encoded(self.figure, figures.format_of(Path(path)))
        write_files({Path(path): content}, replace=True)

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        return figures.encoded(self.figure, "png"), {"width": figures.screen_width(self.figure)}
