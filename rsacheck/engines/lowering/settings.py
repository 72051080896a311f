"""Lowers `at`, which evaluates a term under other settings."""

from __future__ import annotations

from typing import Any

from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.constants import ZERO
from rsacheck.engines.graph.nodes import Declined, Node
from rsacheck.engines.lowering import trials
from rsacheck.engines.lowering.choices import case_by_case
from rsacheck.engines.lowering.columns import Column, Lowered, Numeric, single
from rsacheck.engines.lowering.places import Place, Trials
from rsacheck.language.resolution import terms


def at(term: terms.At, place: Place) -> Lowered:
    settings = {name: place.lower(each) for name, each in term.settings.items()}
    varying = {n: v.node for n, v in settings.items() if isinstance(v, Numeric) and v.node.varies}
    inputs = {name: each for name, each in place.inputs if name not in settings} | varying
    scenes = place.model.engine.scenes.values()
    shaping = {name for scene in scenes for name in (*scene.shaping, scene.spec.trial)}
    varying = {name: _finite(each) for name, each in varying.items()}
    if shaping & varying.keys() or any(
        not place.reserved.issuperset(each.axes) for each in varying.values()
    ):
        raise Declined
    place.lowering.set_to.update(dict.fromkeys(varying.values()))
    columns = {name: place.column(each) for name, each in settings.items() if name not in varying}
    trial = next((s.spec.trial for s in scenes if s.spec.trial in columns), None)
    if trial and place.trials:
        if trial != place.trials.name:
            raise Declined
        place = place.with_trials(None)
    many = Trials(trial, columns.pop(trial)) if trial and columns[trial].axes else None

    def in_one_case(case: list[Column]) -> Lowered:
        values: dict[str, Any] = {n: each.value for n, each in zip(columns, case, strict=True)}
        model = None if None in values.values() else place.attempt(place.model.changed)(values)  # type: ignore[arg-type]
        if model is None:
            return single(None)
        inside = place.under(model, tuple(inputs.items()))  # type: ignore[arg-type]
        return trials.across(term.body, many, inside) if many else inside.lower(term.body)

    return case_by_case([*columns.values()], in_one_case, place) if columns else in_one_case([])


def _finite(value: Node) -> Node:
    """NaN in place of an infinity, which no parameter may be."""
    return value if value.finite else build.add(value, build.multiply(ZERO, value))
