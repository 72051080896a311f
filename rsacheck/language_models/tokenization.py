"""Between stretches of text and a model's tokens."""

from __future__ import annotations

import re
import unicodedata
from collections import deque
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Any, TypeAlias

from flint import fmpq

from rsacheck.base.caching import cached_property, collector_paused
from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.running.clock import clock
from rsacheck.base.values.identity import cache_key
from rsacheck.base.values.kinds import STOP, Value, numeral
from rsacheck.base.values.printing import abridged, text_of
from rsacheck.base.values.texts import read_word, token_text
from rsacheck.language_models.settings import Reading
from rsacheck.language_models.stretches import (
    CHOSEN,
    MESSAGE,
    Stretch,
    as_reply,
    following,
    in_context,
)

Tokens: TypeAlias = tuple[int, ...]

# Stand-ins for earlier text. Encoded alone, a stretch might get the space of a first word.
_ANCHORS = ("a", "\n", "0")
_CHARACTERS_LOOKED_BACK = 64
_CONTEXTS_KEPT = 1_000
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
        self.plain, self.encode = lru_cache(4096)(self._plain), lru_cache(4096)(self._encode)
        self.label = lru_cache(maxsize=None)(self._label)
        self._contexts: dict[Hashable, Tokens] = {}
        self._outcomes_by_id: dict[int, int] = {}

    @cached_property
    def _beginning(self) -> int | None:
        """The token that begins a text. A model without one uses the token that ends a text."""
        bare, dressed = self.plain(_ANCHORS[0]), self.backend.encode(_ANCHORS[0])
        if dressed[:1] != [*bare[:1]] and dressed[0] < self.size:
            return int(dressed[0])
        return self.end if self.backend.bos_token_id is None else int(self.backend.bos_token_id)

    @property
    def _beginning_marks_a_turn(self) -> bool:
        """Whether the first token is in each turn of a chat, but is not put before plain text."""
        if not self.backend.chat_template or self._beginning in self.backend.encode(_ANCHORS[0]):
            return False
        return self.plain(self._chat("user", "assistant", "user")).count(self._beginning) > 1

    def _chat(self, *roles: str, message: str = _ANCHORS[0]) -> str:
        turns = [{"role": role, "content": message} for role in roles]
        options = {"tokenize": False, "add_generation_prompt": True}
        return str(self.backend.apply_chat_template(turns, **options))

    def stretches(self, text: Value, context: Value, reading: Reading) -> list[Stretch]:
        if reading.is_chat:
            return as_reply(text, context, lambda message: self._chat("user", message=message))
        if self.takes_a_message(reading):
            return as_reply(text, context, str)
        return in_context(text, context, reading.is_verbatim)

    def takes_a_message(self, reading: Reading) -> bool:
        """Whether a text is the reply to its context, and does not continue it."""
        return reading.is_chat

    def message_tokens(self, message: str, reading: Reading) -> Tokens | None:
        """The tokens before a reply, unless they are just those of the message as a text."""
        return None

    def first(self, reading: Reading) -> int | None:
        if isinstance(reading.bos, str):
            return self._tokens[reading.bos]
        return self._beginning if reading.bos else None

    def check(self, reading: Reading) -> None:
        if isinstance(reading.bos, str) and reading.bos not in self._tokens:
            hint = did_you_mean(reading.bos, ["true", "false", *self.backend.all_special_tokens])
            hint = hint or "bos is true, false or a token, as the vocabulary spells it"
            raise InputError(f'the model has no token "{reading.bos}"', hint=hint)
        if reading.bos and self.first(reading) is None:
            raise InputError("this model has no token to begin a text", hint="set bos: false")
        if reading.is_chat and not self.backend.chat_template:
            raise InputError("this model has no chat template", hint="remove chat")
        if reading.bos is True and self._beginning_marks_a_turn:
            first = self.pieces[self.first(reading) or 0]
            message = f"this model's first token, {first}, marks a turn of a chat"
            others = [each for each in self.backend.all_special_tokens if each != first]
            example = next((f', as in bos: "{each}"' for each in others if "text" in each), "")
            hint = f"for a reply, write chat: true; for plain text, name its first token{example}"
            raise InputError(message, hint=hint)
        if reading.stride and self.window and reading.stride >= self.window:
            message = f"the stride must be less than the model's window, {self.window:,}"
            raise InputError(message, hint=f"{self.window // 2} is usual")

    def _plain(self, text: str) -> Tokens:
        try:
            text.encode()
        except UnicodeEncodeError:
            raise InputError("this text is not valid Unicode") from None
        return tuple(self.backend.encode(text, add_special_tokens=False, verbose=False))

    def _encode(self, stretches: tuple[Stretch, ...], reading: Reading) -> Encoding:
        opening = None
        if self.takes_a_message(reading):
            if not (stretches and (stretches[0] or "").startswith(MESSAGE)):
                hint = "write lm(reply | message); for plain text, use a model that continues it"
                raise InputError("this model scores a reply, so it needs a message", hint=hint)
            message = (stretches[0] or "").removeprefix(MESSAGE)
            opening = self.message_tokens(message, reading)
            stretches = "" if opening else message, *stretches[1:]
        whole = "".join(filter(None, stretches))
        if "⟨" not in whole and not reading.stride and len(whole) > (self.window or 0):
            self._check_length(len(self.plain(whole)), whole)  # early, as it is slow to cut
        tokens = list(opening or ())
        ends, before = [len(tokens)], deque[str]()
        for stretch in stretches:
            clock.check()
            if stretch and stretch[0] == CHOSEN:
                stretch, before = stretch[1:], before or deque(_ANCHORS[:1])
            for part in [self._end()] if stretch is None else self._parts(stretch):
                if isinstance(part, int):
                    tokens.append(part)
                    before = deque(_ANCHORS[:1])
                elif part:
                    tokens += self._following("".join(before), part)
                    before.append(part)
                    while sum(map(len, before)) - len(before[0]) > _CHARACTERS_LOOKED_BACK:
                        before.popleft()
            ends.append(len(tokens))
        if (first := self.first(reading)) is not None:
            is_written = (
                tokens[:1] == [first] and whole and not whole.lstrip().startswith((CHOSEN, "⟨"))
            )
            if not is_written:
                tokens, ends = [first, *tokens], [end + 1 for end in ends]
            ends = [max(end, 1) for end in ends]
        if not reading.stride:
            self._check_length(len(tokens), whole)
        places = [range(start, end) for start, end in pairwise(ends)]
        return Encoding(tuple(tokens), places, None in stretches)

    def context(self, text: Value, reading: Reading) -> Tokens:
        """A context's tokens, cached since a speaker asks once for each token of the vocabulary."""
        key = cache_key(text), reading
        if key not in self._contexts:
            if len(self._contexts) > _CONTEXTS_KEPT:
                self._contexts.clear()
            stretches = self.stretches("", text, reading)
            self._contexts[key] = self.encode(tuple(stretches), reading).tokens
        return self._contexts[key]

    def _end(self) -> int:
        if self.end is None:
            raise InputError("this model has no token to end a text, so it cannot score STOP")
        return self.end

    def _check_length(self, length: int, text: str) -> None:
        if self.window and length > self.window:
            message = f'"{abridged(text, 50)}" is too long: it has {length:,} tokens'
            hint = f"to score it in overlapping windows, set a stride, such as {self.window // 2}"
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

    def spelt(self, chosen: str) -> str:
        """A text of outcomes, with what its named tokens stand for in place of their names."""
        anchor, found = self.plain(_ANCHORS[0]), ""
        for kind, parts in groupby((each for each in self._parts(chosen) if each != ""), type):
            if kind is int:  # together, since one character may take several
                found += self.backend.decode([*anchor, *parts]).removeprefix(
                    self.backend.decode(anchor)
                )
            else:
                found += "".join(map(str, parts))
        return found

    def _following(self, before: str, text: str) -> Tokens:
        """The text's tokens after a context. If a token would straddle both, each keeps its own."""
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
    def pieces(self) -> dict[int, str]:
        return {i: piece for piece, i in self.backend.get_vocab().items() if i < self.size}

    @cached_property
    def _tokens(self) -> dict[str, int]:
        return {piece: token for token, piece in self.pieces.items()}

    @cached_property
    def boundaries(self) -> frozenset[int]:
        """The tokens that show a word to be over: those that start with a space, and the end."""
        start = "".join(self.backend.tokenize("a a")).removesuffix("a")[-1:]
        if start not in _SPACE_MARKS:
            return frozenset()
        marked = {token for token, piece in self.pieces.items() if piece.startswith(start)}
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
        piece = self.pieces.get(token, "")
        writable = _is_word(piece) and not re.fullmatch("#[0-9]+", piece)
        return f"⟨{piece}⟩" if writable else f"⟨#{token}⟩"

    @cached_property
    def _named(self) -> dict[str, int]:
        return {self._name(token): token for token in range(self.size)}

    @cached_property
    @collector_paused()
    def outcomes(self) -> tuple[Value, ...]:
        """A value for each token, each different, which scores as that token after any context.

        It is a word if that word is read as the token. Otherwise it is the token's ⟨name⟩.
        """
        tokens, anchor = list(self.pieces), self.plain(_ANCHORS[0])
        texts = [text.strip() for text in self.backend.batch_decode([[each] for each in tokens])]
        spellings = [following(_ANCHORS[0], text) for text in texts]
        words = {
            token: spelling
            for token, spelling, text in zip(tokens, spellings, texts, strict=True)
            if _is_word(text) and text != STOP and "⟨" not in text
        }
        options = {"add_special_tokens": False, "return_attention_mask": False}
        read = self.backend([_ANCHORS[0] + each for each in words.values()], **options)
        found: dict[int, Value] = {}
        for (token, spelling), read_as in zip(words.items(), read["input_ids"], strict=True):
            if read_as == [*anchor, token]:
                with suppress(InputError):
                    word = read_word(text := spelling.strip())
                    if isinstance(word, str):
                        found[token] = token_text(word, spelling)
                    elif not isinstance(word, bool) and text_of(word) == text:  # 01 would be 1
                        found[token] = numeral(fmpq(word), spelling)
        outcomes = [
            found[token] if token in found else token_text(name, f" {name}")
            for name, token in self._named.items()
        ]
        if self.end is not None:
            outcomes[self.end] = token_text(STOP, f" {STOP}")
        self._outcomes_by_id = {id(each): token for token, each in enumerate(outcomes)}
        return tuple(outcomes)

    def token_of(self, outcome: Value) -> int | None:
        return self._outcomes_by_id.get(id(outcome))


def _is_word(text: str) -> bool:
    return text.split() == [text] and text.isprintable() and unicodedata.is_normalized("NFC", text)
