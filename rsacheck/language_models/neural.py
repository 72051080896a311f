"""A neural model as a scene sees it: texts in, probabilities with their margins out."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from flint import arb

from rsacheck.errors import InputError, MissingExtra, Place
from rsacheck.language_models.settings import MARGIN_BITS, Checkpoint, Provenance
from rsacheck.language_models.stretches import Stretch, in_context, words
from rsacheck.values import Number, Value, abridged

if TYPE_CHECKING:
    from rsacheck.language_models.network import Network, Tracker
    from rsacheck.language_models.tokenization import Encoding, Tokens

_INSTALL = 'in rsacheck\'s folder, run: pip install ".[lm]"'


@dataclass(frozen=True)
class Score:
    """The bits of one stretch of a text: those of its tokens, and any boundary correction."""

    tokens: tuple[tuple[str, float | None], ...]  # None where nothing precedes the token
    corrections: tuple[float, ...] = ()

    @property
    def bits(self) -> float:
        return math.fsum([*(bits or 0 for _, bits in self.tokens), *self.corrections])

    @property
    def margin(self) -> float:
        measured = sum(bits is not None for _, bits in self.tokens) + len(self.corrections)
        return MARGIN_BITS * measured


def _ball(bits: float, margin: float) -> arb:
    return (arb(2) ** (-arb(bits) - margin)).union(arb(2) ** (-arb(bits) + margin))


def _import_fault() -> str | None:
    """Why the lm extra does not load, or "" if it is not installed. Only that may be skipped."""
    for module in ("torch", "transformers", "rsacheck.language_models.loading"):
        try:
            import_module(module)
        except Exception as error:  # a missing shared library is an OSError, for one
            absent = isinstance(error, ModuleNotFoundError) and error.name == module
            return "" if absent else abridged(f"{type(error).__name__}: {error}", 200)
    return None


class NeuralModel:
    """Nothing is imported or loaded until a probability is asked for."""

    neural = True
    vocabulary: Collection[Value] = ()

    def __init__(
        self,
        checkpoint: Checkpoint,
        bos: bool = True,
        word_boundary: bool = False,
        place: Place | None = None,
    ) -> None:
        self.checkpoint, self.bos, self.word_boundary = checkpoint, bos, word_boundary
        self.place = place
        self.was_read = self.withheld = False
        # Texts with their contexts, which join the next batch since they will probably be read.
        self.expected: list[tuple[Value, Value]] = []

    def __str__(self) -> str:
        return f"the neural model {self.checkpoint.name}"

    @property
    def network(self) -> Network:
        if self.withheld:
            raise InputError(f"{self.checkpoint.name} was not needed, so it is not measured")
        if (fault := _import_fault()) is not None:
            name = self.checkpoint.name
            if not fault:
                raise MissingExtra(f"{name} needs the lm extra; {_INSTALL}")
            message = f"{name} needs the lm extra, which is installed but does not load ({fault})"
            raise InputError(message, self.place, _INSTALL)
        from rsacheck.language_models.loading import load

        try:
            network = load(self.checkpoint)
        except InputError as error:
            raise InputError(error.message, self.place, error.hint) from None
        self.was_read = True
        return network

    def provenance(self) -> Provenance:
        name, device = self.checkpoint.name, self.checkpoint.device
        return Provenance(name, self.network.revision, device, self.bos, self.word_boundary)

    def probability(self, text: Value, context: Value) -> Number:
        before, *stretches = in_context(text, context)
        if stretches and not before and not self.bos:
            raise _no_context()
        scores = self.score([[before, *stretches]])[0][1:]
        return math.prod(map(_probability, scores, stretches))

    def word_probabilities(self, text: Value) -> list[Number]:
        stretches, first = words(text), 0 if self.bos else 1
        return list(map(_probability, self.score([stretches])[0][first:], stretches[first:]))

    def next_tokens(self, context: Value) -> list[tuple[Value, Number]]:
        """Of single tokens, so the trailing-space correction, which is of words, has no part."""
        network = self.network
        tokens = network.tokenizer.encode(in_context("", context), self.bos).tokens
        if not tokens:
            raise _no_context()
        row, spread = network.next_bits(tokens), _ball(0, MARGIN_BITS)
        # Forming the power in float64 is quicker, and errs by far less than the margin.
        return [
            (outcome, spread * 2.0**-bits if bits < 1000 else _ball(bits, MARGIN_BITS))
            for outcome, bits in zip(network.tokenizer.outcomes, row, strict=True)
        ]

    def score(
        self, texts: Sequence[Sequence[Stretch]], progress: Tracker | None = None
    ) -> list[list[Score]]:
        """Score each stretch of each text, all in one batch."""
        network = self.network
        encodings = [network.tokenizer.encode(text, self.bos) for text in texts]
        wanted = list(map(self._wanted, encodings))
        expected, self.expected = self.expected, []
        for text, context in expected:
            with suppress(InputError):  # it is reported where it is read, if it ever is
                encoding = network.tokenizer.encode(in_context(text, context), self.bos)
                wanted.append(self._wanted(encoding))
        network.measure(wanted, progress)
        return [self._scores(network, encoding) for encoding in encodings]

    def _wanted(self, encoding: Encoding) -> Tokens:
        """The correction also needs what the model expects after the last token."""
        if self.word_boundary and encoding.tokens and not encoding.stops:
            return (*encoding.tokens, self.network.tokenizer.a_boundary())
        return encoding.tokens

    def _scores(self, network: Network, encoding: Encoding) -> list[Score]:
        steps, tokenizer = network.steps(self._wanted(encoding)), network.tokenizer
        scores = []
        for places in encoding.stretches:
            tokens = [encoding.tokens[place] for place in places]
            bits = [steps[place].bits if place else None for place in places]
            corrections = []
            if self.word_boundary and places:
                # The boundary after a word is paid for by that word, and not by the next.
                if places[0] and tokens[0] in tokenizer.boundaries:
                    corrections.append(-steps[places[0]].boundary_bits)
                after = places[-1] + 1
                if after < len(steps) and steps[after].token in tokenizer.boundaries:
                    corrections.append(steps[after].boundary_bits)
            labels = map(tokenizer.label, tokens)
            scores.append(Score(tuple(zip(labels, bits, strict=True)), tuple(corrections)))
        return scores


def _probability(score: Score, stretch: Stretch) -> arb:
    if not score.tokens:
        raise InputError(f'"{abridged(str(stretch).strip())}" has no token to score')
    if score.tokens[0][1] is None:
        raise _no_context()
    return _ball(score.bits, score.margin)


def _no_context() -> InputError:
    hint = "give it a context, or set bos: true"
    return InputError("with bos: false, the first word of a text has no score", hint=hint)
