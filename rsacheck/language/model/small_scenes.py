"""The small scenes that a `for_scenes` claim is about."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import fmpq

from rsacheck.base.errors import Located
from rsacheck.base.values.kinds import Rational
from rsacheck.base.values.printing import rational_text
from rsacheck.language.model.scenes import Entry, Table
from rsacheck.language.syntax.tree import constant

Utterance: TypeAlias = tuple[int, ...]  # words are numbered from 0

FULLY_TRUE = 10  # degrees are in tenths


def in_order(utterances: Any) -> tuple[Utterance, ...]:
    """Sorts utterances, shortest first and then by word."""
    return tuple(sorted(utterances, key=lambda utterance: (len(utterance), utterance)))


@dataclass(frozen=True)
class SmallScene:
    utterances: tuple[Utterance, ...]
    degrees: tuple[tuple[int, ...], ...]  # for each world, of each word
    prior: tuple[int, ...] | None = None

    @property
    def world_names(self) -> list[str]:
        return [f"w{world + 1}" for world in range(len(self.degrees))]

    @property
    def utterance_texts(self) -> list[str]:
        return [" ".join(f"x{word + 1}" for word in utterance) for utterance in self.utterances]

    @property
    def lexicon(self) -> dict[str, dict[str, Rational]]:
        worlds = self.world_names
        return {
            f"x{word + 1}": {
                world: 1 if degree == FULLY_TRUE else fmpq(degree, FULLY_TRUE)
                for world, degree in zip(worlds, column, strict=True)
                if degree
            }
            for word, column in enumerate(zip(*self.degrees, strict=True))
        }

    def is_well_formed(self) -> bool:
        """Every utterance is true of some world, and every world has a true utterance."""
        truth = [[all(world[x] for x in u) for u in self.utterances] for world in self.degrees]
        return bool(truth) and all(map(any, truth)) and all(map(any, zip(*truth, strict=True)))

    def renamed(self, worlds: tuple[int, ...], words: tuple[int, ...]) -> SmallScene:
        """The scene with only these worlds and words, renumbered in this order."""
        kept = (u for u in self.utterances if set(u) <= set(words))
        return SmallScene(
            in_order(tuple(map(words.index, utterance)) for utterance in kept),
            tuple(tuple(self.degrees[world][word] for word in words) for world in worlds),
            self.prior and tuple(self.prior[world] for world in worlds),
        )

    def as_mapping(self) -> dict[str, Any]:
        """The scene as a scene file would hold it."""
        lexicon = {
            word: list(row)
            if all(degree == 1 for degree in row.values())
            else {world: rational_text(degree) for world, degree in row.items()}
            for word, row in self.lexicon.items()
        }
        prior = (
            {"prior": dict(zip(self.world_names, self.prior, strict=True))} if self.prior else {}
        )
        return {
            "worlds": self.world_names,
            "lexicon": lexicon,
            "utterances": self.utterance_texts,
            **prior,
        }

    def entries(self, place: Located) -> tuple[dict[str, Entry], dict[Any, Entry], Entry | None]:
        """The `worlds` and `utterances`, the lexicon and the prior, as a scene's entries."""

        def entry(keys: list[str], weights: Any = ()) -> Entry:
            values = [constant(weight, place) for weight in weights]
            return Entry(place, Table(keys, [place] * len(keys), values or None))

        domains = {"worlds": entry(self.world_names), "utterances": entry(self.utterance_texts)}
        lexicon = {
            word: entry(list(row), () if set(row.values()) <= {1} else row.values())
            for word, row in self.lexicon.items()
        }
        return domains, lexicon, entry(self.world_names, self.prior) if self.prior else None
