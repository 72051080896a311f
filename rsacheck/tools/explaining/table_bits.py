"""The surprisal of each row of a table. No verdict rests on anything here."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial

from rsacheck.files.reading.tables.as_written import WrittenTable
from rsacheck.language.model.scenes import LanguageModel
from rsacheck.language_models.neural import NeuralModel, Score
from rsacheck.language_models.scoring import scores_of
from rsacheck.language_models.stretches import following
from rsacheck.provers.checking.outcomes import Progress

_CHARACTERS_IN_A_BATCH = 20_000


def _texts(table: WrittenTable, column: int, groups: Sequence[int] | None) -> list[list[int]]:
    """The rows of each text, in their order. Without groups, each row is one."""
    texts: dict[object, list[int]] = {}
    for place, row in enumerate(table.rows):
        if row[column].strip():
            key = place if groups is None else tuple(row[each].strip() for each in groups)
            texts.setdefault(key, []).append(place)
    return [*texts.values()]


def _stretches(cells: Sequence[str], model: LanguageModel) -> tuple[str, ...]:
    cells = [unicodedata.normalize("NFC", cell) for cell in cells]
    if not isinstance(model, NeuralModel) or model.reading.is_verbatim:
        return tuple(cells)
    words = [cell.strip() for cell in cells]
    return tuple(map(following, ["", *words], words))


def _batches(texts: Sequence[tuple[str, ...]]) -> Iterator[list[tuple[str, ...]]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += sum(map(len, text))
        if size > _CHARACTERS_IN_A_BATCH:
            yield batch
            batch, size = [], 0
    yield from filter(None, [batch])


def _bits(score: Score) -> float | None:
    return None if not score.tokens or score.tokens[0][1] is None else score.bits


def bits_of_rows(
    table: WrittenTable,
    name: str,
    groups: Sequence[str] | None,
    model: LanguageModel,
    progress: Progress,
) -> list[float | None]:
    """The surprisal of each row in bits, or None for a row that is blank or has no score."""
    column = table.column(name)
    readers: dict[tuple[str, ...], list[list[int]]] = {}  # a text that many have read counts once
    for rows in _texts(table, column, None if groups is None else [*map(table.column, groups)]):
        text = _stretches([table.rows[row][column] for row in rows], model)
        readers.setdefault(text, []).append(rows)
    found: list[float | None] = [None] * len(table.rows)
    total, done = sum(map(len, readers)), 0

    def report(words: int, passes_done: int, passes: int) -> None:
        progress(table.file, done + words * passes_done / passes, total)

    # In sorted order, texts that begin alike share a batch.
    for batch in _batches(sorted(readers)):
        words = sum(map(len, batch))
        report(words, 0, 1)
        places = [table.locate(readers[text][0][0], name) for text in batch]
        for text, scores in zip(
            batch, scores_of(model, batch, places, partial(report, words)), strict=True
        ):
            for rows in readers[text]:
                for row, score in zip(rows, scores, strict=True):
                    found[row] = _bits(score)
        done += words
        if isinstance(model, NeuralModel):
            model.network.forget()
    return found
