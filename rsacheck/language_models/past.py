"""The keys and values of the contexts that a network has read, so that each token is fed once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
import transformers

from rsacheck.language_models.packing import Row
from rsacheck.language_models.tokenization import Tokens


def attention_mask(paths: Sequence[Sequence[int]], size: int, first_fed: int = 0) -> torch.Tensor:
    """Each token of a tree attends to itself and its ancestors. Only those fed have a row."""
    related = torch.zeros(size - first_fed, size, dtype=torch.bool)
    for path in map(torch.tensor, paths):
        related[path[path >= first_fed, None] - first_fed, path] = True
    hidden = torch.full(related.shape, torch.finfo(torch.float32).min)
    return hidden.masked_fill(related.tril(first_fed), 0)[None, None]


class Past:
    """A tree of tokens, in the order in which they were fed. It suits a model that reads trees."""

    def __init__(self) -> None:
        self.cache = transformers.DynamicCache()
        self.size = 0
        self._places: dict[tuple[int, int], int] = {}  # by the place of its parent, and the token

    def inputs(self, contexts: Sequence[Tokens]) -> dict[str, Any]:
        """The inputs of a pass that feeds what is new, and keeps each context's last logits."""
        row, first = Row(), self.size
        for context in contexts:
            path = row.paths[context] = []
            for depth, token in enumerate(context):
                key = path[-1] if path else -1, token
                place = self._places.get(key)
                # A last token is fed even if it is known, since its logits were not kept.
                if place is None or (place < first and depth == len(context) - 1):
                    place, self.size = self.size, self.size + 1
                    self._places.setdefault(key, place)
                    row.tokens.append(token)
                    row.depths.append(depth)
                path.append(place)
        return {
            "input_ids": torch.tensor([row.tokens]),
            "position_ids": torch.tensor([row.depths]),
            "attention_mask": attention_mask([*row.paths.values()], self.size, first),
            "logits_to_keep": torch.tensor([path[-1] - first for path in row.paths.values()]),
        }
