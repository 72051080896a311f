"""A comparison of fits, as one table."""

from __future__ import annotations

from collections.abc import Sequence

from rsacheck.output.fits.data import by_label, plain
from rsacheck.output.fits.tables import comparison, estimate_figures, posterior_figures, rows_shown
from rsacheck.output.latex import prose
from rsacheck.provers.fitting.study import SceneFit


def as_latex(fits: Sequence[SceneFit]) -> str:
    columns = {
        prose.escaped(name): [
            prose.escaped(c)
            if name == "scene" or c == "none"
            else c and f"${c}$".replace("±", r"\pm")
            for c in cells
        ]
        for name, cells in comparison(fits).items()
    }
    shown = [
        {n: x for n, x in by_label(fit).items() if rows.get(n) == ""}
        for fit in fits
        for rows in [rows_shown(fit)]
    ]
    for name in dict.fromkeys(name for numbers in shown for name in numbers):
        cells = columns[f"{prose.escaped(name)} "] = []
        for fit, numbers in zip(fits, shown, strict=True):
            value, error = (
                estimate_figures(fit, name, numbers[name]) if name in numbers else ("", "")
            )
            is_number = value and not isinstance(plain(numbers[name]), str | bool)
            if not value and fit.posterior and name in fit.posterior.interval:
                value, *ends = posterior_figures(fit.posterior, name)
                is_number, error = True, "${}$ to ${}$".format(*ends)
            cells.append(
                (f"${value}$" if is_number else prose.escaped(value)) + (error and f" ({error})")
            )
    rows = zip(*columns.values(), strict=True)
    return prose.tabular("l" + "r" * (len(columns) - 1), [*map(str.strip, columns)], rows)
