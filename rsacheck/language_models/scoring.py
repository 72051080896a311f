"""The bits of texts under any kind of model, as floats. No verdict rests on them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from flint import arb

from rsacheck.arithmetic.balls import Balls
from rsacheck.arithmetic.interface import is_zero
from rsacheck.arithmetic.precision import precision
from rsacheck.base.errors import InputError, Located
from rsacheck.base.values.kinds import Number
from rsacheck.base.values.texts import prose
from rsacheck.language.model.scenes import LanguageModel
from rsacheck.language_models.neural import NeuralModel, Score

if TYPE_CHECKING:
    from rsacheck.language_models.network import Tracker

_BITS = 192


def exact_probabilities(model: LanguageModel, text: str) -> Sequence[Number | None]:
    """The probability of each word, or None once the text has become impossible."""
    with precision(_BITS):
        return model.word_probabilities(Balls(_BITS, 1 << 16), prose(text, text))


def bits_of(probability: Number) -> float:
    return _bits_of_each([probability])[0]


def _bits_of_each(probabilities: Iterable[Number | None]) -> list[float]:
    with precision(_BITS):
        enclosure, unit = Balls(_BITS, 1 << 16).enclosure, arb(2).log()
        return [
            math.inf if p is None or is_zero(p) else 0.0 - float(enclosure(p).log() / unit)
            for p in probabilities
        ]


def _exact_scores(model: LanguageModel, text: Sequence[str]) -> list[Score]:
    found = iter(_bits_of_each(exact_probabilities(model, " ".join(text))))
    return [
        Score(tuple(zip(words, islice(found, len(words)), strict=True)))
        for words in map(str.split, text)
    ]


def scores_of(
    model: LanguageModel,
    texts: Sequence[Sequence[str]],
    places: Sequence[Located],
    progress: Tracker | None = None,
) -> list[list[Score]]:
    """The score of each stretch of each text. An error names its text's place."""
    if isinstance(model, NeuralModel):
        model.network  # noqa: B018  # its errors are those of no text
    found = []
    for done, (text, place) in enumerate(zip(texts, places, strict=True)):
        try:
            if isinstance(model, NeuralModel):
                model.encode(text)
            else:
                found.append(_exact_scores(model, text))
        except InputError as error:
            raise error.at(place) from None
        if progress and found:
            progress(done, len(texts))
    return model.score(texts, progress) if isinstance(model, NeuralModel) else found
