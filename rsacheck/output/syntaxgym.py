"""Results on SyntaxGym suites, for a terminal and as JSON."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from click import style

from rsacheck.language_models.settings import Provenance
from rsacheck.output import json_format, profiles
from rsacheck.output.text import one_line, table
from rsacheck.provers.results import ReportedError
from rsacheck.tools.syntaxgym.scoring import ItemResult, SuiteResult


def suite_lines(
    results: Sequence[SuiteResult], model: Provenance | str, bits: bool
) -> Iterator[str]:
    rows = [["suite", "correct", "accuracy", "by prediction", "failing items"]]
    for result in results:
        failing = ", ".join(str(each.item.number) for each in result.items if not each.correct)
        count = f"{result.correct}/{len(result.items)}"
        each_count = " ".join(f"{n}/{len(result.items)}" for n in _by_prediction(result))
        rows.append([result.suite.name, count, f"{_accuracy(result):.1%}", each_count, failing])
    if len(results) > 1:
        rows.append(["mean", "", f"{sum(map(_accuracy, results)) / len(results):.1%}", "", ""])
    header, *lines = table(rows)
    yield from (style(header, bold=True), *lines)
    for result in results:
        for each in result.items:
            title = one_line(f"{result.suite.name}, item {each.item.number}")
            if not each.clear:
                yield style(f"{title} turns on less than the margin of measurement", fg="yellow")
            if bits and not each.correct:
                yield from ("", style(title, bold=True), *_item_lines(each))
    yield profiles.source_line(model)


def _by_prediction(result: SuiteResult) -> list[int]:
    return [*map(sum, zip(*(each.holds for each in result.items), strict=True))]


def _accuracy(result: SuiteResult) -> float:
    return result.correct / len(result.items)


def _item_lines(result: ItemResult) -> list[str]:
    rows = [
        [str(region), f"{bits:6.2f}", result.item.conditions[region.condition].text]
        for region, bits in result.bits.items()
    ]
    return table(rows, "  ")


def suites_json(
    results: Sequence[SuiteResult],
    model: Provenance | str | None,
    problems: Sequence[ReportedError],
) -> json_format.Json:
    return {
        "version": 1,
        "model": profiles.model_json(model) if model else None,
        "suites": list(map(_suite_json, results)),
        "errors": list(map(json_format.problem, problems)),
    }


def _suite_json(result: SuiteResult) -> json_format.Json:
    return {
        "name": result.suite.name,
        "correct": result.correct,
        "items": len(result.items),
        "file": result.suite.file,
        "correct_by_prediction": _by_prediction(result),
        "within_margin": [each.item.number for each in result.items if not each.clear],
        "failing": [
            {
                "item": each.item.number,
                "sentences": {name: s.text for name, s in each.item.conditions.items()},
                "bits": {
                    str(region): bits if math.isfinite(bits) else None
                    for region, bits in each.bits.items()
                },
            }
            for each in result.items
            if not each.correct
        ],
    }
