"""Fits for other programs: JSON and CSV."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import repeat
from typing import Any, cast

from flint import fmpq

from rsacheck.base.values.kinds import MISSING, RATIONAL, Record, Value, is_truth_value
from rsacheck.base.values.printing import brief, text_of
from rsacheck.output import json_format
from rsacheck.output.values import csv_document, record_rows
from rsacheck.provers.fitting.study import SceneFit
from rsacheck.provers.fitting.uncertainty import Doubt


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


def by_label(fit: SceneFit) -> dict[str, Value]:
    """The parameters by label: a member of an indexed one goes by a label such as `keen[ann]`."""
    found: dict[str, Value] = {}
    for name, value in fit.parameters.items():
        keys = fit.members.get(name, ())
        found |= {f"{name}[{k}]": cast(Record, value).fields[k] for k in keys} or {name: value}
    return found


def _nested(labelled: Mapping[str, Any]) -> dict[str, Any]:
    """Values by label, with a mapping for each indexed parameter."""
    found: dict[str, Any] = {}
    for label, value in labelled.items():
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
            "r_hat": found.checks and found.checks.r_hat,
            "divergences": found.checks and found.checks.divergences,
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
        for name, value in by_label(fit).items():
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
        draws = fit.posterior.draws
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
