"""Fits for people to read: the columns of their tables, the notes, and both as text."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from click import style
from flint import fmpq

from rsacheck.base.values.kinds import RATIONAL, Value, is_truth_value
from rsacheck.base.values.printing import brief
from rsacheck.output import text
from rsacheck.output.fits.data import by_label, plain
from rsacheck.provers.fitting.study import GAP, SceneFit

if TYPE_CHECKING:
    from rsacheck.provers.fitting.posteriors.summaries import PosteriorSummary

# How each interface spells the options that ask for a proof, and for more time.
ON_THE_COMMAND_LINE = {"prove": "--prove", "timeout": "--timeout"}
IN_PYTHON = {"prove": "prove=True", "timeout": "timeout="}
IN_A_REPORT = {"prove": "rsacheck fit --prove", "timeout": "--timeout"}


_MOST_MEMBERS = 8


def _places(error: float | None) -> int | None:
    """The number of decimal places that shows two digits of an error."""
    return min(12, max(0, 1 - math.floor(math.log10(error)))) if error else None


def estimate_figures(fit: SceneFit, name: str, value: Value) -> tuple[str, str]:
    error = fit.uncertainty.errors.get(name)
    if fit.log_likelihood is None:
        return "", ""
    if not isinstance(value, RATIONAL) or is_truth_value(value):
        return brief(value), ""
    if (places := _places(error)) is None:
        return f"{float(fmpq(value)):.6g}", ""
    return f"{float(fmpq(value)):.{places}f}", f"{error:.{places}f}"


def posterior_figures(found: PosteriorSummary, name: str) -> list[str]:
    low, high = found.interval[name]
    return [f"{x:.{_places((high - low) / 4) or 0}f}" for x in (found.mean[name], low, high)]


def _rounded_up(bound: float) -> str:
    return f"{math.ceil(bound * 1000) / 1000:.3f}" if abs(bound) < 1e12 else "none"


def comparison(fits: Sequence[SceneFit]) -> dict[str, list[str]]:
    """The columns of the table that compares the fits, without any that is wholly blank."""

    def column(numbers: Sequence[float | None], places: int = 2) -> list[str]:
        return ["" if each is None else f"{each:.{places}f}" for each in numbers]

    columns = {"scene": [each.scene for each in fits], "k": [str(e.free_count) for e in fits]}
    columns["log-likelihood"] = column([each.log_likelihood for each in fits], 3)
    columns["proved at most"] = [
        "" if e.upper_bound is None else _rounded_up(e.upper_bound) for e in fits
    ]
    for name, numbers in (("AIC", [e.aic for e in fits]), ("BIC", [e.bic for e in fits])):
        columns[name] = column(numbers)
        least = min((each for each in numbers if each is not None), default=0)
        if len(fits) > 1 and fits[0].is_comparable:
            columns[f"Δ{name}"] = column(
                [None if each is None else each - least for each in numbers]
            )
    columns["r"] = column([each.agreement.r if each.agreement else None for each in fits], 3)
    columns["log marginal (estimate)"] = [
        f"{p.log_marginal_likelihood:.3f} ± {math.ceil(p.error * 1000) / 1000:.3f}"
        if p and math.isfinite(p.error)
        else ""
        for p in (each.posterior for each in fits)
    ]
    return {name: cells for name, cells in columns.items() if any(cells)}


def _aligned(columns: dict[str, list[str]], words: Sequence[str], indent: str = "") -> list[str]:
    """The lines of a table, with every column aligned right except those named in `words`."""
    padded = []
    for name, cells in columns.items():
        size = max(map(len, (name, *cells)))
        padded.append([each if name in words else each.rjust(size) for each in (name, *cells)])
    return text.table([*zip(*padded, strict=True)], indent)


def rows_shown(fit: SceneFit) -> dict[str, str]:
    """The labels that a table shows, each with a remark. Of many members it shows three."""
    shown, numbers = dict[str, str](), by_label(fit)
    doubted = fit.uncertainty.doubts.keys() | fit.at_bound
    for name in fit.parameters:
        labels = [f"{name}[{key}]" for key in fit.members.get(name, ())] or [name]
        if len(labels) <= _MOST_MEMBERS:
            shown |= dict.fromkeys(labels, "")
            continue
        labels.sort(
            key=fit.posterior.mean.__getitem__ if fit.posterior else lambda e: plain(numbers[e])
        )
        shown[labels[0]], shown[labels[len(labels) // 2]] = (
            f"the least of {len(labels):,}",
            "the median",
        )
        count = len(doubted.intersection(labels))
        shown[labels[-1]] = (
            "the greatest" + f"; {count:,} in all are at a bound or in doubt" * bool(count)
        )
    return shown


def parameter_columns(fit: SceneFit) -> dict[str, list[str]]:
    shown, numbers = rows_shown(fit), by_label(fit)
    names, found = [*shown], fit.posterior
    estimates = [estimate_figures(fit, name, numbers[name]) for name in names]
    columns = {"parameter": names, "estimate": [each[0] for each in estimates]}
    columns["s.e."] = [each[1] for each in estimates]
    columns |= {key: [""] * len(names) for key in ("posterior mean", "95% interval", "")}
    for row, name in enumerate(names):
        if found and name in found.probabilities:
            pairs = sorted(found.probabilities[name], key=lambda pair: -pair[1])[:4]
            columns[""][row] = ", ".join(f"P({brief(value)}) ≈ {p:.3f}" for value, p in pairs)
        elif found and name in found.mean:
            mean, low, high = posterior_figures(found, name)
            columns["posterior mean"][row], columns["95% interval"][row] = mean, f"{low} to {high}"
        if name in fit.uncertainty.doubts:
            columns[""][row] = "; ".join(
                filter(None, (fit.uncertainty.doubts[name], columns[""][row]))
            )
        elif name in fit.at_bound:
            columns[""][row] = f"at its {fit.at_bound[name]} bound"
        columns[""][row] = "; ".join(filter(None, (shown[name], columns[""][row])))
    return {name: cells for name, cells in columns.items() if any(cells)}


def notes(fits: Sequence[SceneFit], advice: dict[str, str]) -> Iterator[str]:
    if not fits[0].is_comparable:
        yield "These scenes do not have the same trials, so their fits cannot be compared."
    for fit in (each for each in fits if each.trials is not None and not each.has_counts):
        yield f"{fit.scene} has no BIC, since its weights are not whole counts."
    if all(each.log_likelihood is None for each in fits):
        pass
    elif fits[0].upper_bound is None:
        searched = "These are the best points that a search found."
        yield f"{searched} {advice['prove']} shows that none is better."
    elif all(each.is_proved for each in fits):
        yield f"Proved: nothing in the ranges is better by more than {GAP}."
    for fit in fits:
        if fit.upper_bound is not None and not fit.is_proved:
            gap = fit.gap
            reached = (
                f"a point may be better by up to {_rounded_up(gap)}"
                if gap < 1e12
                else "no bound was reached"
            )
            yield f"Not proved for {fit.scene}: {reached}. {advice['timeout']} allows longer."
    yield from _notes_on_posteriors(fits)


def _notes_on_posteriors(fits: Sequence[SceneFit]) -> Iterator[str]:
    found = [(each, each.posterior) for each in fits if each.posterior]
    if used := {"sampling" if own.checks else "quadrature" for _, own in found}:
        has_priors = any(each.prior for _, own in found for each in own.draws.problem.free)
        prior = "the priors in fit" if has_priors else "a uniform prior on the ranges"
        yield f"Posterior figures are estimates by {' and '.join(sorted(used))}, under {prior}."
    for fit, own in found:
        if checks := own.checks:
            yield (
                f"{fit.scene}: {len(own.draws):,} draws, R-hat at most {checks.r_hat:.3f}, an "
                f"effective size of at least {checks.effective_size:,.0f}, and no divergence."
            )
        if fit.why_not_beside_people:
            yield f"{fit.scene} is not drawn beside people: {fit.why_not_beside_people}."


def as_text(fits: Sequence[SceneFit], advice: dict[str, str] = ON_THE_COMMAND_LINE) -> str:
    lines = _aligned(comparison(fits), ["scene"])
    for fit in (each for each in fits if each.parameters):
        lines += ["", style(text.one_line(fit.scene), bold=True)]
        lines += _aligned(parameter_columns(fit), ("parameter", ""), "  ")
    lines += ["", *map(text.one_line, notes(fits, advice))]
    return "\n".join(map(text.not_a_command, lines))
