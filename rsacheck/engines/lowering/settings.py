"""Lowers `at`, which evaluates a term under other settings."""

from __future__ import annotations

from typing import Any

from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.constants import ZERO
from rsacheck.engines.graph.nodes import Declined, Node
from rsacheck.engines.lowering import trials
from rsacheck.engines.lowering.choices import case_by_case, provided
from rsacheck.engines.lowering.columns import (
    Column,
    Items,
    Keyed,
    Lowered,
    Numeric,
    Parts,
    definedness,
    single,
)
from rsacheck.engines.lowering.places import Place, Trials
from rsacheck.language.resolution import terms

_MOST_MODELS = 50  # past that, a setting that differs by cell becomes an input


def at(term: terms.At, place: Place) -> Lowered:
    settings = {name: place.lower(each) for name, each in term.settings.items()}
    scenes = place.model.engine.scenes.values()
    shaping = {name for scene in scenes for name in (*scene.shaping, scene.spec.trial)}
    checked = shaping.union(*(scene.weighing for scene in scenes))
    varying: dict[str, Lowered] = {}
    for name, value in settings.items():
        if isinstance(value, Numeric) and (value.node.varies or not value.node.rational):
            if not value.node.varies and name in checked:
                raise Declined
            varying[name] = value._replace(node=_finite(value.node))
        elif isinstance(value, Parts | Keyed | Items):
            varying[name] = value
        elif isinstance(value, Column) and name not in checked:
            values = value.compact.values
            if len(values.items) > _MOST_MODELS and float not in values.types:
                varying[name] = value
    if shaping & varying.keys():
        raise Declined
    inputs = {name: each for name, each in place.inputs if name not in settings} | varying
    sound = build.multiply(*map(definedness, varying.values()))
    columns = {name: place.column(each) for name, each in settings.items() if name not in varying}
    trial = next((s.spec.trial for s in scenes if s.spec.trial in columns), None)
    if trial and place.trials:
        if trial != place.trials.name:
            raise Declined
        place = place.with_cells(None, place.inputs)
    many = Trials(trial, columns.pop(trial)) if trial and columns[trial].axes else None

    def in_one_case(case: list[Column]) -> Lowered:
        values: dict[str, Any] = {n: each.value for n, each in zip(columns, case, strict=True)}
        model = None if None in values.values() else place.attempt(place.model.changed)(values)  # type: ignore[arg-type]
        if model is None:
            return single(None)
        inside = place.under(model, tuple(inputs.items()))  # type: ignore[arg-type]
        return trials.across(term.body, many, inside) if many else inside.lower(term.body)

    found = case_by_case([*columns.values()], in_one_case, place) if columns else in_one_case([])
    return provided(found, sound, place)


def _finite(value: Node) -> Node:
    """NaN in place of an infinity, which no parameter may be."""
    return value if value.finite else build.add(value, build.multiply(ZERO, value))
