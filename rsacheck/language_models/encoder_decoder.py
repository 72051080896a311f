"""A model that takes its context in an encoder, made to look like one that reads left to right.

Its sequence is the encoder's tokens, then `REPLY`, then the decoder's. Only the last are scored.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any, Final

import torch

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError
from rsacheck.language_models import packing
from rsacheck.language_models.network import Network
from rsacheck.language_models.settings import Reading
from rsacheck.language_models.tokenization import Tokenizer, Tokens

REPLY: Final = -1
_KEPT_MESSAGES = 32


class EncoderTokenizer(Tokenizer):
    decoder_start: int

    def takes_a_message(self, reading: Reading) -> bool:
        return True

    def first(self, reading: Reading) -> None:
        return None

    def check(self, reading: Reading) -> None:
        if reading.stride or isinstance(reading.bos, str):
            key = "stride" if reading.stride else "bos"
            message = f"this model takes its context in an encoder, so it has no {key}"
            raise InputError(message, hint=f"remove {key}")
        super().check(Reading(bos=False, is_chat=reading.is_chat))

    @cached_property
    def opening(self) -> Tokens:
        """What the decoder is given before any text, as in training."""
        target = self.backend(text_target="a")["input_ids"]
        marks = takewhile(set(self.backend.all_special_ids).__contains__, target)
        return REPLY, self.decoder_start, *marks

    def message_tokens(self, message: str, reading: Reading) -> Tokens:
        bare = self._known(self.plain(message), message)
        return *(bare if reading.is_chat else self.backend.encode(message)), *self.opening


class EncoderDecoder(Network):
    tokenizer: EncoderTokenizer
    is_causal, reads_trees = True, False

    def forget(self) -> None:
        super().forget()
        self._encoded = lru_cache(_KEPT_MESSAGES)(self._encode)

    def _encode(self, message: Tokens) -> Any:
        self.tokens_fed += len(message)
        with torch.inference_mode():
            return self.module.get_encoder()(torch.tensor([message], device=self.module.device))

    def log_probabilities(self, rows: Sequence[packing.Row], last_rows: int = 0) -> torch.Tensor:
        found = torch.zeros(len(rows), max(len(row.tokens) for row in rows), self.tokenizer.size)
        for logs, row in zip(found, rows, strict=True):
            start = row.tokens.index(REPLY) + 1
            inputs = {"decoder_input_ids": torch.tensor([row.tokens[start:]])}
            encoded = self._encoded(tuple(row.tokens[: start - 1]))
            logs[start : len(row.tokens)] = self._run(inputs, encoder_outputs=encoded)[0]
        return found

    def _sensitivity_probe(self, text: Tokens) -> torch.Tensor:
        self._encoded.cache_clear()  # or the encoder's rounding would go unseen
        return self._alone((*text, *self.tokenizer.opening, *text), len(text))
