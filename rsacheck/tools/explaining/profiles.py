"""A text's surprisal, word by word, for display. No verdict rests on anything here."""

from __future__ import annotations

import math
from dataclasses import dataclass

from rsacheck.base.errors import InputError
from rsacheck.base.values.texts import prose
from rsacheck.language.model.scenes import LanguageModel
from rsacheck.language_models import stretches
from rsacheck.language_models.neural import NeuralModel
from rsacheck.language_models.scoring import bits_of, exact_probabilities
from rsacheck.language_models.settings import Provenance
from rsacheck.provers.evidence.display import show
from rsacheck.provers.results import Shown


@dataclass(frozen=True)
class ScoredWord:
    text: str
    characters: int  # with the space before it
    bits: float | None  # None where it has no score
    tokens: tuple[tuple[str, float | None], ...] = ()
    probability: Shown | None = None  # where it is exact


@dataclass(frozen=True)
class Profile:
    words: list[ScoredWord]
    model: Provenance | str

    @property
    def scored(self) -> list[ScoredWord]:
        return [word for word in self.words if word.bits is not None]

    @property
    def bits(self) -> float:
        return math.fsum(word.bits or 0 for word in self.words)

    @property
    def bits_per_word(self) -> float:
        return self.bits / len(self.scored)

    @property
    def bits_per_token(self) -> float:
        return self.bits / sum(len(word.tokens) or 1 for word in self.scored)

    @property
    def bits_per_character(self) -> float | None:
        characters = sum(word.characters for word in self.scored)
        return self.bits / characters if characters else None

    @property
    def perplexity(self) -> float:
        return 2**self.bits_per_word if self.bits_per_word < 1024 else math.inf


def profile(model: LanguageModel, text: str) -> Profile:
    parts = stretches.words(
        prose(text, text), isinstance(model, NeuralModel) and model.reading.is_verbatim
    )
    if not parts:
        raise InputError("this text has no words")
    names = [(part.strip(), len(part)) for part in filter(None, parts)]
    if not isinstance(model, NeuralModel):
        words = [
            ScoredWord(*name, None)
            if p is None
            else ScoredWord(*name, bits_of(p), probability=show(p))
            for name, p in zip(names, exact_probabilities(model, text), strict=True)
        ]
        return Profile(words, str(model))
    if len(parts) == 1 and not model.reading.bos:
        raise InputError("with no beginning-of-text token, a text's only word has no score")
    words = [
        ScoredWord(*name, score.bits if place or model.reading.bos else None, score.tokens)
        for place, (name, score) in enumerate(zip(names, model.score([parts])[0], strict=True))
    ]
    return Profile(words, model.provenance())
