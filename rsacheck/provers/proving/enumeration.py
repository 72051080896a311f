"""Every scene within some bounds, smallest first, and if asked only one of each renaming."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import perm

from rsacheck.base.running.clock import clock
from rsacheck.language.model.findings import SceneBounds
from rsacheck.language.model.small_scenes import FULLY_TRUE, SmallScene, Utterance, in_order
from rsacheck.limits import check_length

Renaming = tuple[int, ...]
Lexicon = tuple[int, ...]  # for each world, the words that are true of it, as bits


@dataclass(frozen=True)
class Batch:
    """The scenes with these utterances and this many worlds: they differ in their lexicon.

    `symmetries` are the renamings of words that keep the utterances, or None to take every scene.
    """

    worlds: int
    words: int
    utterances: tuple[Utterance, ...]
    symmetries: tuple[Renaming, ...] | None

    def scenes(self) -> Iterator[SmallScene]:
        return map(self.scene, self.lexicons())

    def scene(self, lexicon: Lexicon) -> SmallScene:
        words = range(self.words)
        degrees = (tuple(FULLY_TRUE * (world >> x & 1) for x in words) for world in lexicon)
        return SmallScene(self.utterances, tuple(degrees))

    def _covers(self) -> dict[int, int]:
        """For each world that there could be, the utterances that are true of it, as bits."""
        check_length(1 << self.words, "the set of possible worlds")
        needs = [sum(1 << word for word in utterance) for utterance in self.utterances]
        return {
            world: sum(1 << place for place, need in enumerate(needs) if world & need == need)
            for world in range(1 << self.words)
        }

    def in_single_words(self) -> Batch:
        """The batch with a word of its own for each utterance, up to a renaming of worlds."""
        words = tuple(range(len(self.utterances)))
        return Batch(self.worlds, len(words), tuple(zip(words)), (words,))

    def single_word_lexicons(self, lexicons: Iterable[Lexicon]) -> list[Lexicon]:
        """For each lexicon, the one of `in_single_words` whose utterances mean the same."""
        covers = self._covers()
        return [tuple(sorted(map(covers.__getitem__, lexicon))) for lexicon in lexicons]

    def lexicons(self) -> Iterator[Lexicon]:
        covers, everything = self._covers(), (1 << len(self.utterances)) - 1
        possible = [world for world, covered in covers.items() if covered]
        images = [
            {
                world: sum(1 << new for old, new in enumerate(renaming) if world >> old & 1)
                for world in possible
            }
            for renaming in (self.symmetries or ())[1:]
        ]
        choices: Iterator[tuple[int, ...]]
        if self.symmetries is None:
            choices = itertools.product(possible, repeat=self.worlds)
        else:
            choices = itertools.combinations_with_replacement(possible, self.worlds)
        for worlds in choices:
            clock.check()
            covered = 0
            for world in worlds:
                covered |= covers[world]
            if covered == everything and all(
                worlds <= tuple(sorted(map(image.__getitem__, worlds))) for image in images
            ):
                yield worlds


def batches(bounds: SceneBounds, up_to_renaming: bool) -> Iterator[Batch]:
    """Every batch within the bounds: fewest worlds first, then utterances, then words."""
    for worlds in range(1, bounds.worlds + 1):
        for size in range(1, bounds.utterances + 1):
            found = False
            for words in range(1, min(bounds.words, size * bounds.length) + 1):
                for utterances, symmetries in _languages(
                    words, size, bounds.length, up_to_renaming
                ):
                    found = True
                    yield Batch(worlds, words, utterances, symmetries)
            if not found:  # these words make no more utterances
                break


@lru_cache(maxsize=64)
def _languages(
    words: int, size: int, length: int, up_to_renaming: bool
) -> list[tuple[tuple[Utterance, ...], tuple[Renaming, ...] | None]]:
    """The sets of `size` utterances that use all of `words` words."""
    lengths = range(1, min(length, words) + 1)
    check_length(sum(perm(words, each) for each in lengths), "the set of possible utterances")
    possible = [u for each in lengths for u in itertools.permutations(range(words), each)]
    found: list[tuple[tuple[Utterance, ...], tuple[Renaming, ...] | None]] = []
    for utterances in itertools.combinations(possible, size):
        clock.check()
        if len(set().union(*utterances)) == words:
            symmetries = _symmetries_if_first(utterances, words) if up_to_renaming else None
            if symmetries or not up_to_renaming:
                found.append((utterances, symmetries))
                check_length(len(found), "the set of possible languages")
    return sorted(found, key=lambda language: sum(map(len, language[0])))


def _symmetries_if_first(utterances: tuple[Utterance, ...], words: int) -> tuple[Renaming, ...]:
    """The renamings that keep the utterances, identity first; none if one makes them earlier."""
    symmetries = []
    for renaming in itertools.permutations(range(words)):
        clock.check()
        image = in_order(tuple(renaming[word] for word in utterance) for utterance in utterances)
        if image < utterances:
            return ()
        if image == utterances:
            symmetries.append(renaming)
    return tuple(symmetries)


def renamings(scene: SmallScene) -> list[SmallScene]:
    worlds = itertools.permutations(range(len(scene.degrees)))
    words = itertools.permutations(range(len(scene.degrees[0])))
    return list(dict.fromkeys(scene.renamed(*pair) for pair in itertools.product(worlds, words)))
