"""A suite's file, read and checked before any model is loaded."""

from __future__ import annotations

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, Located, did_you_mean
from rsacheck.files.reading.files import read_source
from rsacheck.tools.syntaxgym.formulas import Formula, parse_formula, regions_in
from rsacheck.tools.syntaxgym.located_json import LocatedJson, read_json

# How the bits of a region's tokens become one number.
METRICS: dict[str, Callable[[Sequence[float]], float]] = {
    "sum": sum,
    "mean": statistics.fmean,
    "median": statistics.median,
    "max": max,
    "min": min,
    "range": lambda bits: max(bits) - min(bits),
}


@by_identity
class Sentence:
    regions: dict[int, str]  # trimmed, in order
    place: Located

    @property
    def stretches(self) -> list[str]:
        """Regions are joined by one space, even before punctuation."""
        stretches: list[str] = []
        for content in self.regions.values():
            stretches.append(f" {content}" if content and any(stretches) else content)
        return stretches

    @property
    def text(self) -> str:
        return "".join(self.stretches)


@dataclass(frozen=True)
class Item:
    number: int
    conditions: dict[str, Sentence]


@dataclass(frozen=True)
class Suite:
    name: str
    file: str
    metric: str
    predictions: list[Formula]
    items: list[Item]


def read_suite(path: Path) -> Suite:
    root = read_json(read_source(path))
    predictions = list(map(_prediction, root["predictions"].members()))
    meta = root["meta"] if root.has("meta") else root
    name = meta["name"].text() if meta.has("name") else path.stem
    metric = meta["metric"].text() if meta.has("metric") else "sum"
    if metric not in METRICS:
        raise InputError(f"metric must be one of {', '.join(METRICS)}", meta["metric"])
    items = [_item(node, predictions) for node in root["items"].members()]
    return Suite(name, str(path), metric, predictions, items)


def _prediction(node: LocatedJson) -> Formula:
    written = node if isinstance(node.value, str) else node["formula"]
    try:
        return parse_formula(written.text())
    except InputError as error:
        raise error.at(written) from None


def _item(node: LocatedJson, predictions: list[Formula]) -> Item:
    item = Item(node["item_number"].whole_number(), {})
    for condition in node["conditions"].members():
        name = condition["condition_name"]
        if name.text() in item.conditions:
            raise InputError(f'the condition "{name.text()}" is repeated', name)
        item.conditions[name.text()] = _sentence(condition)
    for region in (region for formula in predictions for region in regions_in(formula)):
        lacks = f"a prediction reads {region}, but item {item.number} has no such"
        sentence = item.conditions.get(region.condition)
        if sentence is None:
            hint = did_you_mean(region.condition, item.conditions)
            raise InputError(f"{lacks} condition", node, hint)
        if region.number is not None and region.number not in sentence.regions:
            raise InputError(f"{lacks} region", sentence.place)
    return item


def _sentence(condition: LocatedJson) -> Sentence:
    regions: dict[int, str] = {}
    for region in condition["regions"].members():
        number = region["region_number"]
        if number.whole_number() in regions:
            raise InputError(f"region {number.value} is repeated", number)
        regions[number.value] = region["content"].text().strip()
    return Sentence(dict(sorted(regions.items())), condition)
