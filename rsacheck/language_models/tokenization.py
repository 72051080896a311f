"""Between stretches of text and a model's tokens."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeAlias

from rsacheck.caching import cached_property
from rsacheck.errors import InputError
from rsacheck.language_models.stretches import Stretch, spaced
from rsacheck.limits import clock
from rsacheck.values import STOP, Value, abridged, read_word, text_of

Tokens: TypeAlias = tuple[int, ...]

# Stand-ins for earlier text. Encoded alone, a stretch might get the space of a first word.
_ANCHORS = ("a", "\n", "0")
_SPACE_MARKS = ("Ġ", "▁", " ")  # byte-level, SentencePiece, and plain
_NAMED_TOKEN = re.compile(r"(?<!\S)\s*(⟨\S+⟩)|\s+(⟨\S+⟩)")


@dataclass(frozen=True)
class Encoding:
    tokens: Tokens
    stretches: list[range]  # the places of each stretch's tokens
    stops: bool


class Tokenizer:
    """Asks only for the tokens of texts, since byte tokens share their character offsets."""

    def __init__(self, backend: Any, size: int, window: int | None) -> None:
        self.backend, self.size, self.window = backend, size, window
        self.end: int | None = backend.eos_token_id
        # A model with no token for the beginning saw its texts begin where another had ended.
        self.beginning = self.end if backend.bos_token_id is None else backend.bos_token_id
        self.plain = lru_cache(maxsize=4096)(self._plain)
        self.label = lru_cache(maxsize=None)(self._label)

    def _plain(self, text: str) -> Tokens:
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InputError("this text is not valid Unicode") from None
        return tuple(self.backend.encode(text, add_special_tokens=False, verbose=False))

    def encode(self, stretches: Sequence[Stretch], bos: bool) -> Encoding:
        whole = "".join(filter(None, stretches))
        if "⟨" not in whole:  # refuse early, since a long text is slow to cut
            self._check_length(len(self.plain(whole)), whole)
        tokens: list[int] = []
        ends, before = [0], ""
        for stretch in stretches:
            clock.check()
            for part in [self._end()] if stretch is None else self._parts(stretch):
                if isinstance(part, int):
                    tokens.append(part)
                    before = _ANCHORS[0]
                elif part:
                    tokens += self._following(before, part)
                    before += part
            ends.append(len(tokens))
        if bos:
            if self.beginning is None:
                raise InputError("this model has no token to begin a text", hint="set bos: false")
            if tokens[:1] != [self.beginning] or not whole:  # unless the text wrote it itself
                tokens, ends = [self.beginning, *tokens], [end + 1 for end in ends]
            ends = [max(end, 1) for end in ends]
        self._check_length(len(tokens), whole)
        places = [range(start, end) for start, end in pairwise(ends)]
        return Encoding(tuple(tokens), places, None in stretches)

    def _end(self) -> int:
        if self.end is None:
            raise InputError("this model has no token to end a text, so it cannot score STOP")
        return self.end

    def _check_length(self, length: int, text: str) -> None:
        if self.window and length > self.window:
            message = f'"{abridged(text, 50)}" is too long: it has {length:,} tokens'
            hint = "shorten it, or score it in parts"
            raise InputError(f"{message}, and the model's window is {self.window:,}", hint=hint)

    def _parts(self, stretch: str) -> list[str | int]:
        """Text, and any tokens that it names as `outcomes` does."""
        parts: list[str | int] = []
        start = 0
        for match in _NAMED_TOKEN.finditer(stretch) if "⟨" in stretch else ():
            if (token := self._named.get(match[0].strip())) is not None:
                parts += stretch[start : match.start()], token
                start = match.end()
        return [*parts, stretch[start:]]

    def _following(self, before: str, text: str) -> Tokens:
        """If a token would straddle the two, each keeps its own: the context is given."""
        for anchor in (before, *_ANCHORS):
            first, both = self.plain(anchor), self.plain(anchor + text)
            if both[: len(first)] == first:
                return self._known(both[len(first) :], text)
        raise InputError(f'the model\'s tokens do not part "{abridged(text)}" from its context')

    def _known(self, tokens: Tokens, text: str) -> Tokens:
        unknown = self.backend.unk_token_id
        lost = unknown in tokens and self.backend.unk_token not in text
        if lost or max(tokens, default=0) >= self.size:
            raise InputError(f'the model has no tokens to spell "{abridged(text.strip())}"')
        return tokens

    @cached_property
    def _pieces(self) -> dict[int, str]:
        return {i: piece for piece, i in self.backend.get_vocab().items() if i < self.size}

    @cached_property
    def boundaries(self) -> frozenset[int]:
        """The tokens that show a word to be over: those that start with a space, and the end."""
        start = "".join(self.backend.tokenize("a a")).removesuffix("a")[-1:]
        if start not in _SPACE_MARKS:
            return frozenset()
        marked = {token for token, piece in self._pieces.items() if piece.startswith(start)}
        return frozenset(marked if self.end is None else marked | {self.end})

    def a_boundary(self) -> int:
        if not self.boundaries:
            message = "this model's tokens do not mark the start of a word"
            raise InputError(message, hint="it needs no correction, so leave out word_boundary")
        return next(iter(self.boundaries))

    def _label(self, token: int) -> str:
        """For display: the token's text with its space, or its name if it is part of a letter."""
        if token == self.end:
            return STOP
        anchor = self.plain(_ANCHORS[0])
        text: str = self.backend.decode([*anchor, token]).removeprefix(self.backend.decode(anchor))
        return text if text and text.isprintable() and "\ufffd" not in text else self._name(token)

    def _name(self, token: int) -> str:
        piece = self._pieces.get(token, "")
        writable = _is_word(piece) and not re.fullmatch("#[0-9]+", piece)
        return f"⟨{piece}⟩" if writable else f"⟨#{token}⟩"

    @cached_property
    def _named(self) -> dict[str, int]:
        return {self._name(token): token for token in range(self.size)}

    @cached_property
    def outcomes(self) -> list[Value]:
        """A value for each token, each different, which scores as that token after a context.

        It is a word if that word is read as the token. Otherwise it is the token's ⟨name⟩.
        """
        tokens = list(self._pieces)
        texts = [text.strip() for text in self.backend.batch_decode([[each] for each in tokens])]
        anchor = self.plain(_ANCHORS[0])
        read = self.backend(
            [_ANCHORS[0] + spaced(text) for text in texts], add_special_tokens=False
        )["input_ids"]
        outcomes: list[Value] = list(self._named)
        for token, text, read_as in zip(tokens, texts, read, strict=True):
            if read_as == [*anchor, token] and _is_word(text) and text != STOP and "⟨" not in text:
                with suppress(InputError):
                    word = read_word(text)
                    # As values, 01 and true are both 1.
                    if not isinstance(word, bool) and text_of(word) == text:
                        outcomes[token] = word
        if self.end is not None:
            outcomes[self.end] = STOP
        return outcomes


def _is_word(text: str) -> bool:
    return text.split() == [text] and text.isprintable() and unicodedata.is_normalized("NFC", text)
