"""A neural model as a scene sees it: texts in, probabilities with their margins out."""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.errors import InputError, Located, MissingExtra
from rsacheck.base.values.kinds import Number, Value
from rsacheck.base.values.printing import abridged, spelling_of
from rsacheck.language.model.scenes import LanguageModel
from rsacheck.language_models.settings import Checkpoint, Provenance, Reading
from rsacheck.language_models.stretches import Stretch, items, words

if TYPE_CHECKING:
    from numpy import ndarray as Array

    from rsacheck.language_models.network import Network, Request, TokenStep, Tracker
    from rsacheck.language_models.tokenization import Encoding

Asked: TypeAlias = tuple[Value, Value | None]  # a text and its context, or None for word by word

_NATS_PER_BIT = math.log(2)
_INSTALL = 'in rsacheck\'s folder, run: pip install ".[lm]"'


@dataclass(frozen=True)
class Score:
    """The bits of one stretch of a text: those of its tokens, and any boundary correction."""

    tokens: tuple[tuple[str, float | None], ...]  # None where nothing precedes the token
    corrections: tuple[float, ...] = ()
    margin_of_each: float = 0

    @property
    def bits(self) -> float:
        return math.fsum([*(bits or 0 for _, bits in self.tokens), *self.corrections])

    @property
    def margin(self) -> float:
        measured = sum(bits is not None for _, bits in self.tokens) + len(self.corrections)
        return self.margin_of_each * measured


def _import_fault() -> str | None:
    """Why the lm extra does not load, or "" if it is not installed. Only that may be skipped."""
    for module in ("torch", "transformers", "rsacheck.language_models.loading"):
        try:
            import_module(module)
        except Exception as error:  # a missing shared library is an OSError, for one
            absent = isinstance(error, ModuleNotFoundError) and error.name == module
            return "" if absent else abridged(f"{type(error).__name__}: {error}", 200)
    return None


class NeuralModel(LanguageModel):
    """Nothing is imported or loaded until a probability is asked for."""

    neural = True
    vocabulary: Collection[Value] = ()

    def __init__(
        self, checkpoint: Checkpoint, reading: Reading | None = None, place: Located | None = None
    ) -> None:
        self.checkpoint, self.reading, self.place = checkpoint, reading or Reading(), place
        self.fingerprint: Hashable = checkpoint.name, checkpoint.revision, self.reading
        self.was_read = self.withheld = False
        self.expected: list[Asked] = []  # these join the next batch, since they may well be read
        self._network: Network | None = None

    def __str__(self) -> str:
        return f"the neural model {self.checkpoint.name}"

    @property
    def network(self) -> Network:
        if self.withheld:
            raise InputError(f"{self.checkpoint.name} was not needed, so it is not measured")
        self._network = self._network or self._loaded()
        self.was_read = True
        return self._network

    def _loaded(self) -> Network:
        if (fault := _import_fault()) is not None:
            name = self.checkpoint.name
            if not fault:
                raise MissingExtra(f"{name} needs the lm extra; {_INSTALL}")
            message = f"{name} needs the lm extra, which is installed but does not load ({fault})"
            raise InputError(message, self.place, _INSTALL)
        from rsacheck.language_models.loading import load

        try:
            network = load(self.checkpoint)
            network.tokenizer.check(self.reading)
        except InputError as error:
            raise InputError(error.message, self.place, error.hint) from None
        return network

    def provenance(self) -> Provenance:
        network, reading = self.network, self.reading
        first = network.tokenizer.first(reading)
        return Provenance(
            *(self.checkpoint.name, network.revision, self.checkpoint.device),
            bos=first is not None,
            word_boundary=reading.word_boundary,
            first_token=None if first is None else network.tokenizer.pieces[first],
            stride=reading.stride,
            join="verbatim" if reading.is_verbatim else "spaced",
            margin=network.margin,
            chat=reading.is_chat,
        )

    @property
    def outcomes(self) -> tuple[Value, ...]:
        return self.network.tokenizer.outcomes

    def is_token(self, text: Value) -> bool:
        """Whether it is one of the outcomes itself, and not just text that is spelt like one."""
        return self.network.tokenizer.token_of(text) is not None

    def spelt(self, chosen: Value) -> str:
        return self.network.tokenizer.spelt(spelling_of(chosen))

    def probability(self, numbers: Arithmetic, text: Value, context: Value) -> Number:
        network = self.network
        if (token := network.tokenizer.token_of(text)) is not None:
            return numbers.measured(
                float(self._row(context)[token]) / -_NATS_PER_BIT, network.margin
            )
        before, *stretches = whole = self._stretches(text, context)
        if stretches and not before and not self.reading.bos:
            raise _no_context()
        scores = self.score([whole])[0][1:]
        return numbers.product(_probabilities(numbers, scores, stretches))

    def word_probabilities(self, numbers: Arithmetic, text: Value) -> list[Number]:
        stretches, first = self._stretches(text, None), 0 if self.reading.bos else 1
        return _probabilities(numbers, self.score([stretches])[0][first:], stretches[first:])

    def next_tokens(self, numbers: Arithmetic, context: Value) -> list[Number]:
        margin = self.network.margin
        bits = self._row(context).astype(float) / -_NATS_PER_BIT
        return [numbers.measured(each, margin) for each in bits.tolist()]

    @property
    def margin(self) -> float:
        return self.network.margin

    def tokens_of(self, texts: Sequence[Value]) -> Array | None:
        """Each text's place among the outcomes, if all are outcomes."""
        import numpy as np

        tokenizer = self.network.tokenizer
        if tokenizer.token_of(texts[0]) is not None and texts is tokenizer.outcomes:
            return np.arange(len(texts))
        found = [*map(tokenizer.token_of, texts)]
        return None if None in found else np.array(found)

    def next_nats(self, contexts: Sequence[Value]) -> Array:
        """The logarithm of each outcome's probability, in a row for each context."""
        import numpy as np

        return np.array(self._rows(contexts), float)

    def _row(self, context: Value) -> Any:
        return self._rows([context])[0]

    def _rows(self, contexts: Sequence[Value]) -> list[Array]:
        """The boundary correction is of words, so it has no part in the next token's chances."""
        encoded = [self.network.tokenizer.context(each, self.reading) for each in contexts]
        if not all(encoded):
            raise _no_context()
        return self.network.next_logs(encoded, self.reading.stride)

    def _stretches(self, text: Value, context: Value | None) -> list[Stretch]:
        if context is not None:
            return self.network.tokenizer.stretches(text, context, self.reading)
        if isinstance(text, tuple):
            if not self.reading.bos:  # leaving the first out would shift all the others
                raise _no_context()
            return items(text, self.reading.is_verbatim)
        return words(text, self.reading.is_verbatim)

    def encode(self, stretches: Sequence[Stretch]) -> Encoding:
        return self.network.tokenizer.encode(tuple(stretches), self.reading)

    def expect(self, text: Value, context: Value | None) -> int:
        """Queues an unmeasured text, and says how many probabilities it has; or else gives 0."""
        stretches = self._stretches(text, context)
        if not self.network.awaits_a_batch(self._request(self.encode(stretches))):
            return 0
        self.expected.append((text, context))
        return len(stretches) - (not self.reading.bos) if context is None else 1

    def score(
        self, texts: Sequence[Sequence[Stretch]], progress: Tracker | None = None
    ) -> list[list[Score]]:
        """Score each stretch of each text, all in one batch."""
        encodings = [*map(self.encode, texts)]
        requests = [*map(self._request, encodings)]
        if any(map(self.network.awaits_a_batch, requests)):
            expected, self.expected = self.expected, []
            for each in expected:
                with suppress(InputError):  # it is reported where it is read, if it ever is
                    request = self._request(self.encode(self._stretches(*each)))
                    requests += [request] * self.network.awaits_a_batch(request)
        steps = self.network.measure(requests, progress)
        return [*map(self._scores, encodings, steps)]

    def _request(self, encoding: Encoding) -> Request:
        """The correction also needs what the model expects after the last token."""
        from rsacheck.language_models.network import Request

        is_open = self.reading.word_boundary and encoding.tokens and not encoding.stops
        after = (self.network.tokenizer.a_boundary(),) if is_open else ()
        return Request(encoding.tokens, after, self.reading.stride)

    def _scores(self, encoding: Encoding, steps: Sequence[TokenStep]) -> list[Score]:
        network, scores = self.network, []
        for places in encoding.stretches:
            labels = (network.tokenizer.label(encoding.tokens[place]) for place in places)
            bits = (steps[place].bits if place else None for place in places)
            is_corrected = self.reading.word_boundary and places
            corrections = tuple(self._corrections(steps, places)) if is_corrected else ()
            scores.append(Score(tuple(zip(labels, bits, strict=True)), corrections, network.margin))
        return scores

    def _corrections(self, steps: Sequence[TokenStep], places: range) -> Iterator[float]:
        """The boundary after a word is paid for by that word, and not by the next."""
        network, first, after = self.network, places[0], places[-1] + 1
        boundaries = network.tokenizer.boundaries
        if first and steps[first].token in boundaries:
            yield -steps[first].boundary_bits
        elif first == 1 and self.reading.bos:
            yield -network.bits_of_an_unmarked_start(steps[0].token)
        if after < len(steps) and steps[after].token in boundaries:
            yield steps[after].boundary_bits


def _probabilities(
    numbers: Arithmetic, scores: Sequence[Score], stretches: Sequence[Stretch]
) -> list[Number]:
    for score, stretch in zip(scores, stretches, strict=True):
        if not score.tokens:
            raise InputError(f'"{abridged(str(stretch).strip())}" has no token to score')
        if score.tokens[0][1] is None:
            raise _no_context()
    return [numbers.measured(score.bits, score.margin) for score in scores]


def _no_context() -> InputError:
    hint = "give it a context, or set bos: true"
    return InputError("with bos: false, the first word of a text has no score", hint=hint)
