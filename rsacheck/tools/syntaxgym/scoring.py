"""A language model's accuracy on a suite."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from rsacheck.base.errors import InputError
from rsacheck.language.model.scenes import LanguageModel
from rsacheck.language_models.neural import Score
from rsacheck.language_models.scoring import scores_of
from rsacheck.tools.syntaxgym.formulas import RegionBits, decide, regions_in
from rsacheck.tools.syntaxgym.suites import METRICS, Item, Sentence, Suite

if TYPE_CHECKING:
    from rsacheck.language_models.network import Tracker


@dataclass(frozen=True)
class ItemResult:
    item: Item
    holds: list[bool]  # for each prediction
    clear: bool  # no error within the margins could change whether it is correct
    bits: dict[RegionBits, float]  # of what the predictions read

    @property
    def correct(self) -> bool:
        return all(self.holds)


@dataclass(frozen=True)
class SuiteResult:
    suite: Suite
    items: list[ItemResult]

    @property
    def correct(self) -> int:
        return sum(item.correct for item in self.items)


def run_suite(suite: Suite, model: LanguageModel, progress: Tracker | None = None) -> SuiteResult:
    sentences = [each for item in suite.items for each in item.conditions.values()]
    texts, places = [each.stretches for each in sentences], [each.place for each in sentences]
    scored = scores_of(model, texts, places, progress)
    scores = {
        sentence: dict(zip(sentence.regions, regions, strict=True))
        for sentence, regions in zip(sentences, scored, strict=True)
    }
    return SuiteResult(suite, [_judge(suite, item, scores) for item in suite.items])


def _judge(suite: Suite, item: Item, scores: dict[Sentence, dict[int, Score]]) -> ItemResult:
    def read(region: RegionBits) -> tuple[float, float]:
        sentence = item.conditions[region.condition]
        whole = scores[sentence]
        parts = list(whole.values()) if region.number is None else [whole[region.number]]
        tokens = [[bits for _, bits in part.tokens if bits is not None] for part in parts]
        if suite.metric != "sum" and not any(tokens):
            message = f"{region} has no scored token, so it has no {suite.metric}"
            raise InputError(message, sentence.place)
        total = sum(map(METRICS[suite.metric], filter(None, tokens)), 0.0)
        return total, sum(part.margin for part in parts)

    answers = [decide(formula, read) for formula in suite.predictions]
    clear = (False, True) in answers or all(sure for _, sure in answers)
    bits = {region: read(region)[0] for each in suite.predictions for region in regions_in(each)}
    return ItemResult(item, [holds for holds, _ in answers], clear, bits)
