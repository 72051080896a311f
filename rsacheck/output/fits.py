"""Fits as text, JSON, CSV and LaTeX."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any, cast

from click import style
from flint import fmpq

from rsacheck.base.values.kinds import MISSING, RATIONAL, Record, Value, is_truth_value
from rsacheck.base.values.printing import brief, text_of
from rsacheck.output import json_format, text
from rsacheck.output.latex import prose
from rsacheck.output.values import csv_document, record_rows
from rsacheck.provers.fitting.study import GAP, SceneFit
from rsacheck.provers.fitting.uncertainty import Doubt

if TYPE_CHECKING:
    from rsacheck.provers.fitting.posteriors.summaries import PosteriorSummary

# How each interface spells the options that ask for a proof, and for more time.
ON_THE_COMMAND_LINE = {"prove": "--prove", "timeout": "--timeout"}
IN_PYTHON = {"prove": "prove=True", "timeout": "timeout="}
IN_A_REPORT = {"prove": "rsacheck fit --prove", "timeout": "--timeout"}


_MOST_MEMBERS = 8


def plain(value: Value) -> Any:
    if is_truth_value(value):
        return bool(value)
    if isinstance(value, RATIONAL):
        return float(fmpq(value))
    if isinstance(value, Record):
        return {name: plain(each) for name, each in value.fields.items()}
    return str(value) if isinstance(value, str) else brief(value)


def _finite(number: float | None) -> float | None:
    return number if number is not None and math.isfinite(number) else None


def _numbers(fit: SceneFit) -> dict[str, Value]:
    """The parameters by label: a member of an indexed one goes by a label such as `keen[ann]`."""
    found: dict[str, Value] = {}
    for name, value in fit.parameters.items():
        keys = fit.members.get(name, ())
        found |= {f"{name}[{k}]": cast(Record, value).fields[k] for k in keys} or {name: value}
    return found


def _nested(by_label: Mapping[str, Any]) -> dict[str, Any]:
    """The same, with a mapping for each indexed parameter."""
    found: dict[str, Any] = {}
    for label, value in by_label.items():
        name, _, key = label.partition("[")
        (found.setdefault(name, {}) if key else found)[key[:-1] if key else name] = value
    return found


def document(fit: SceneFit) -> dict[str, Any]:
    found, posterior = fit.posterior, None
    if found:
        posterior = {
            "mean": _nested(found.mean),
            "mean_error": _nested(found.mean_error),
            "interval": _nested({name: [*ends] for name, ends in found.interval.items()}),
            "probabilities": {
                name: [{"value": plain(value), "probability": p} for value, p in pairs]
                for name, pairs in found.probabilities.items()
            },
            "log_marginal_likelihood": _finite(found.log_marginal_likelihood),
            "log_marginal_likelihood_error": _finite(found.error),
            "effective_sample_size": round(found.effective_sample_size),
            "r_hat": found.whole.checks and found.whole.checks.r_hat,
            "divergences": found.whole.checks and found.whole.checks.divergences,
        }
    return {
        "scene": fit.scene,
        "parameters": {name: plain(value) for name, value in fit.parameters.items()},
        "standard_errors": _nested(fit.uncertainty.errors),
        "not_determined": [n for n, why in fit.uncertainty.doubts.items() if why is Doubt.OPEN],
        "at_bound": [*fit.at_bound],
        "log_likelihood": fit.log_likelihood,
        "trials": fit.trials,
        "aic": fit.aic,
        "bic": fit.bic,
        "upper_bound": _finite(fit.upper_bound),
        "proved": fit.is_proved,
        "r": fit.agreement and fit.agreement.r,
        "posterior": posterior,
    }


def as_json(fits: Sequence[SceneFit]) -> str:
    return json_format.dumps({"version": 1, "fits": [*map(document, fits)]})


def _places(error: float | None) -> int | None:
    """The number of decimal places that shows two digits of an error."""
    return min(12, max(0, 1 - math.floor(math.log10(error)))) if error else None


def _estimate(fit: SceneFit, name: str, value: Value) -> tuple[str, str]:
    error = fit.uncertainty.errors.get(name)
    if fit.log_likelihood is None:
        return "", ""
    if not isinstance(value, RATIONAL) or is_truth_value(value):
        return brief(value), ""
    if (places := _places(error)) is None:
        return f"{float(fmpq(value)):.6g}", ""
    return f"{float(fmpq(value)):.{places}f}", f"{error:.{places}f}"


def _posterior_figures(found: PosteriorSummary, name: str) -> list[str]:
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


def _rows_shown(fit: SceneFit) -> dict[str, str]:
    """The labels that a table shows, each with a remark. Of many members it shows three."""
    shown, numbers = dict[str, str](), _numbers(fit)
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
    shown, numbers = _rows_shown(fit), _numbers(fit)
    names, found = [*shown], fit.posterior
    estimates = [_estimate(fit, name, numbers[name]) for name in names]
    columns = {"parameter": names, "estimate": [each[0] for each in estimates]}
    columns["s.e."] = [each[1] for each in estimates]
    columns |= {key: [""] * len(names) for key in ("posterior mean", "95% interval", "")}
    for row, name in enumerate(names):
        if found and name in found.probabilities:
            pairs = sorted(found.probabilities[name], key=lambda pair: -pair[1])[:4]
            columns[""][row] = ", ".join(f"P({brief(value)}) ≈ {p:.3f}" for value, p in pairs)
        elif found and name in found.mean:
            mean, low, high = _posterior_figures(found, name)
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
    found = [(each, each.posterior.whole) for each in fits if each.posterior]
    if used := {"sampling" if whole.is_sampled else "quadrature" for _, whole in found}:
        has_priors = any(each.prior for _, whole in found for each in whole.problem.free)
        prior = "the priors in fit" if has_priors else "a uniform prior on the ranges"
        yield f"Posterior figures are estimates by {' and '.join(sorted(used))}, under {prior}."
    for fit, whole in found:
        if checks := whole.checks:
            yield (
                f"{fit.scene}: {whole.count:,} draws, R-hat at most {checks.r_hat:.3f}, an "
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


def summary_rows(fits: Sequence[SceneFit]) -> list[dict[str, Any]]:
    """A row for each scene."""
    rows = []
    for fit in fits:
        whole = document(fit)
        posterior = whole["posterior"] or {}
        row = {
            key: whole[key] for key in ("scene", "log_likelihood", "aic", "bic", "upper_bound", "r")
        }
        row |= {key: value for key, value in posterior.items() if key.startswith("log_marginal")}
        found = fit.posterior
        for name, value in _numbers(fit).items():
            low, high = found.interval.get(name, (None, None)) if found else (None, None)
            estimate = None if fit.log_likelihood is None else plain(value)
            row[f"{name}.estimate" if name in whole else name] = estimate
            row[f"{name}.se"] = fit.uncertainty.errors.get(name)
            row[f"{name}.mean"] = found.mean.get(name) if found else None
            row |= {f"{name}.low": low, f"{name}.high": high}
        rows.append({key: value for key, value in row.items() if value is not None})
    return rows


def as_csv(fits: Sequence[SceneFit]) -> str:
    rows = summary_rows(fits)
    names = [*dict.fromkeys(name for row in rows for name in row)]
    cells = ([_cell(row.get(name, MISSING)) for name in names] for row in rows)
    return csv_document([names, *cells])


def _cell(value: Any) -> str:
    return text_of(value) if isinstance(value, bool) else str(value)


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
        {n: x for n, x in _numbers(fit).items() if rows.get(n) == ""}
        for fit in fits
        for rows in [_rows_shown(fit)]
    ]
    for name in dict.fromkeys(name for numbers in shown for name in numbers):
        cells = columns[f"{prose.escaped(name)} "] = []
        for fit, numbers in zip(fits, shown, strict=True):
            value, error = _estimate(fit, name, numbers[name]) if name in numbers else ("", "")
            is_number = value and not isinstance(plain(numbers[name]), str | bool)
            if not value and fit.posterior and name in fit.posterior.interval:
                value, *ends = _posterior_figures(fit.posterior, name)
                is_number, error = True, "${}$ to ${}$".format(*ends)
            cells.append(
                (f"${value}$" if is_number else prose.escaped(value)) + (error and f" ({error})")
            )
    rows = zip(*columns.values(), strict=True)
    return prose.tabular("l" + "r" * (len(columns) - 1), [*map(str.strip, columns)], rows)


FORMATS: dict[str, Callable[[Sequence[SceneFit]], str]] = {
    "text": as_text,
    "json": as_json,
    "csv": as_csv,
    "latex": as_latex,
}


def predictions(fits: Sequence[SceneFit]) -> tuple[list[Record], dict[str, list[Any]]]:
    """The trials of each scene in turn, and the columns to add to them."""
    rows = [(fit.scene, trial, p) for fit in fits for trial, p in fit.predictions]
    trials = [t if isinstance(t, Record) else Record({"trial": t}) for _, t, _ in rows]
    added: dict[str, list[Any]] = {"scene": [row[0] for row in rows]} if fits[1:] else {}
    added["probability"] = [row[2] for row in rows]
    while any(name in each.fields for each in trials for name in added):
        added = {f"model_{name}": cells for name, cells in added.items()}
    return trials, added


def predictions_csv(fits: Sequence[SceneFit]) -> str:
    trials, added = predictions(fits)
    columns = (
        [name, *(MISSING if c != c else str(c) for c in cells)] for name, cells in added.items()
    )
    rows = zip(record_rows(trials), *columns, strict=True)
    return csv_document([[*own, *more] for own, *more in rows]) + "\n"


def draws_csv(fits: Sequence[SceneFit]) -> str:
    """A row for each draw; for several scenes, under each `scene`."""
    tables = []
    for fit in fits:
        assert fit.posterior is not None
        draws = fit.posterior.whole.draws
        chain, draw = zip(
            *(divmod(i, len(draws) // draws.chains) for i in range(len(draws))), strict=True
        )
        table: dict[str, Sequence[Any]] = {".scene": [fit.scene] * len(draws)} if fits[1:] else {}
        table |= {".chain": chain, ".draw": draw} | {n: x.tolist() for n, x in draws.columns()}
        cases = [draws.problem.cases[each] for each in draws.cases.tolist()]
        tables.append(table | {name: [plain(each[name]) for each in cases] for name in cases[0]})
    names = [*dict.fromkeys(name for table in tables for name in table)]
    rows = (
        [*row]
        for table in tables
        for row in zip(*(map(_cell, table.get(n, repeat(MISSING))) for n in names), strict=False)
    )
    return csv_document([names, *rows]) + "\n"
