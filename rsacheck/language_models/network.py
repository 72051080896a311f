"""A loaded model: its forward passes, and the bits that they have measured so far."""

from __future__ import annotations

import inspect
import math
from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

import torch
from numpy import ndarray as Array

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError
from rsacheck.base.running.clock import clock
from rsacheck.language_models import packing, sensitivity
from rsacheck.language_models.past import Past, attention_mask
from rsacheck.language_models.tokenization import Tokenizer, Tokens

Tracker = Callable[[int, int], None]  # passes done, and passes in all

# Architectures that know a token's place from its position id and the mask alone. Others count
# along the row (ALiBi, recurrence, local attention), so a tree would mislead them.
TREE_READERS = frozenset(
    {"gpt2", "gpt_neox", "gptj", "llama", "mistral", "olmo", "opt", "phi", "qwen2", "qwen3"}
)
_PASS_TOKENS = 384  # enough to keep a processor busy, and too few for attention to matter
_SLAB_ROWS = 8  # distributions are worked on a few at a time, which then stay in the cache
_KEPT_ROWS = 128
_KEPT_LONG_ROWS = 16
_KEPT_TOKENS = 1_024  # in the tree of keys and values
_KEPT_WINDOWS = 1_000
_LEAST_SHARE = 1e-6  # that float32 can tell from nothing, beside 1
_BITS_PER_NAT = 1 / math.log(2)


@dataclass(slots=True)
class TokenStep:
    """A token after those on the way to it. It is measured once, so it has one value."""

    token: int
    bits: float = math.nan
    boundary_bits: float = math.nan  # of any word boundary in its place
    following: dict[int, TokenStep] = field(default_factory=dict)


class Request(NamedTuple):
    tokens: Tokens
    after: Tokens = ()  # a token to score as well, which is no part of the text
    stride: int | None = None


class Network:
    def __init__(self, module: Any, tokenizer: Tokenizer, revision: str) -> None:
        self.module, self.tokenizer, self.revision = module, tokenizer, revision
        self.tokens_fed = self.passes = 0
        self._longest_batched = min(tokenizer.window or math.inf, _short_context(module.config))
        self.forget()

    def forget(self) -> None:
        self._root = TokenStep(-1)
        # Whole distributions after recent contexts, since a speaker weighs many words after one.
        self._rows: dict[Tokens, tuple[torch.Tensor, float]] = {}
        self._after_a_window = lru_cache(_KEPT_LONG_ROWS)(lambda fed: self._alone(fed, 1)[0])
        self._past = Past()
        self._side_by_side: Sequence[Tokens] = ()  # the contexts that were last asked for together
        self._window = lru_cache(_KEPT_WINDOWS)(self._new_window)

    def steps(self, tokens: Tokens) -> list[TokenStep]:
        """The steps of these tokens, as far as they are measured. The first token has no bits."""
        if not tokens:
            return []
        steps = [self._root.following.setdefault(tokens[0], TokenStep(tokens[0]))]
        for token in tokens[1:]:
            if token not in steps[-1].following:
                break
            steps.append(steps[-1].following[token])
        return steps

    def awaits_a_batch(self, request: Request) -> bool:
        tokens = request.tokens + request.after
        is_short = len(request.tokens) <= self._longest_batched
        return is_short and len(self.steps(tokens)) < len(tokens)

    def measure(
        self, requests: Sequence[Request], progress: Tracker | None = None
    ) -> list[list[TokenStep]]:
        """Measures each request's tokens. The last token is only predicted, so it is not fed."""
        lasts: dict[Tokens, list[int]] = defaultdict(list)
        for request in filter(self.awaits_a_batch, requests):
            *before, last = request.tokens + request.after
            lasts[tuple(before)].append(last)
        for context in lasts.keys() & self._rows.keys():
            if len(self.steps(context)) == len(context):
                self._finish(context, lasts.pop(context))
        self._feed(lasts, progress)
        return [
            self.steps(each.tokens + each.after)
            if len(each.tokens) <= self._longest_batched
            else self._in_windows(each, progress)
            for each in requests
        ]

    def _windows(self, length: int, stride: int | None) -> list[int]:
        """Where each window over a text starts. Without a stride there is one window."""
        window = self.tokenizer.window
        return [*range(0, max(length - window, 0) + stride, stride)] if window and stride else [0]

    def _in_windows(self, request: Request, progress: Tracker | None) -> list[TokenStep]:
        """Each token is scored in the first window that holds it."""
        text, tokens = request.tokens, request.tokens + request.after
        starts = self._windows(len(tokens), request.stride)
        size = (request.stride and self.tokenizer.window) or len(tokens)
        steps = [TokenStep(tokens[0])]
        for done, start in enumerate(starts):
            clock.check()
            if progress:
                progress(done, len(starts))
            end = start + size
            steps += self._window(text[start:end], len(steps) - start, tokens[len(steps) : end])
        return steps

    def _new_window(self, fed: Tokens, first: int, scored: Tokens) -> list[TokenStep]:
        logs = self._alone(fed, len(fed) - first + 1)[: len(scored)]
        own = logs[range(len(scored)), scored].tolist()
        return [*map(TokenStep, scored, map(_bits, own), self._boundary_bits(logs))]

    def _alone(self, tokens: Tokens, last_rows: int) -> torch.Tensor:
        [rows] = packing.chains([tokens], len(tokens))
        return self.log_probabilities(rows, last_rows)[0, -last_rows:]

    def next_logs(self, contexts: Sequence[Tokens], stride: int | None) -> list[Array]:
        """The logarithm of each next token's probability, after each context."""
        rows = {each: self._rows[each][0] for each in contexts if each in self._rows}
        for each in set(contexts) - rows.keys():
            start = self._windows(len(each) + 1, stride)[-1]
            if start or len(each) > self._longest_batched:
                rows[each] = self._after_a_window(each[start:])
        new = sorted(set(contexts) - rows.keys())
        if len(new) == 1 and new[0][:-1] in self._side_by_side:
            # A speaker reads its own prompt first, and then its listener reads the rivals.
            new = [*{each + new[0][-1:] for each in self._side_by_side} - self._rows.keys()]
            new = sorted(each for each in new if len(each) <= self._longest_batched)
        if 1 < len(contexts) <= _SLAB_ROWS:
            self._side_by_side = contexts
        for first in range(0, len(new), _SLAB_ROWS):
            clock.check()
            logs = self._continued(lot := new[first : first + _SLAB_ROWS])
            _bits(logs.min().item())
            rows |= zip(lot, logs, strict=True)
            for each, boundary_bits in zip(lot, self._boundary_bits(logs), strict=True):
                self._keep_row(each, rows[each], boundary_bits)
        return [rows[each].numpy() for each in contexts]

    def _continued(self, contexts: Sequence[Tokens]) -> torch.Tensor:
        """The row after each context. If it can, it feeds only tokens that it has not read."""
        window = getattr(self.module.config, "sliding_window", None) or math.inf
        room = min(_KEPT_TOKENS, window, self._longest_batched) - sum(map(len, contexts))
        if room < 0 or not (self.reads_trees and self._may_skip_rows):
            return torch.cat([self._alone(each, 1) for each in contexts])
        past, self._past = self._past if self._past.size <= room else Past(), Past()
        key = "cache" if "cache" in self._keywords else "past_key_values"  # by the release
        logs = self._run(past.inputs(contexts), **{key: past.cache, "use_cache": True})[0]
        self._past = past  # only now, since a pass that is cut short leaves it in disorder
        return logs

    def bits_of_an_unmarked_start(self, first: int) -> float:
        """The bits of a text's starting with no space, as a first word does, or being empty."""
        end = self.tokenizer.end
        [steps] = self.measure(
            [Request((first,), (self.tokenizer.a_boundary() if end is None else end,))]
        )
        rest = 1 - 2 ** -steps[1].boundary_bits + (0 if end is None else 2 ** -steps[1].bits)
        return -math.log2(max(rest, _LEAST_SHARE))

    def _feed(self, lasts: dict[Tokens, list[int]], progress: Tracker | None = None) -> None:
        passes = list(packing.chains(lasts, _PASS_TOKENS))
        if sum(map(len, passes)) > 1 and self.reads_trees:
            window = getattr(self.module.config, "sliding_window", None) or _PASS_TOKENS
            passes = list(packing.trees(lasts, min(window, _PASS_TOKENS)))
        for done, rows in enumerate(passes):
            clock.check()
            if progress:
                progress(done, len(passes))
            for row, logs in zip(rows, self.log_probabilities(rows), strict=True):
                self._record(row, logs, lasts)

    def _boundary_bits(self, logs: torch.Tensor) -> list[float]:
        shares = [slab.exp() @ self._boundary_mask for slab in torch.split(logs, _SLAB_ROWS)]
        return torch.cat(shares).log2().neg().tolist()

    def _record(self, row: packing.Row, logs: torch.Tensor, lasts: dict[Tokens, list[int]]) -> None:
        boundaries = self._boundary_bits(logs)
        for context, path in row.paths.items():
            step = self.steps(context[:1])[0]
            for place, token in zip(path, context[1:], strict=False):
                if token not in step.following:
                    bits = _bits(logs[place, token].item())
                    step.following[token] = TokenStep(token, bits, boundaries[place])
                step = step.following[token]
            self._keep_row(context, logs[path[-1]].clone(), boundaries[path[-1]])
            self._finish(context, lasts[context])

    def _keep_row(self, context: Tokens, logs: torch.Tensor, boundary_bits: float) -> None:
        self._rows[context] = logs, boundary_bits
        if len(self._rows) > _KEPT_ROWS:
            del self._rows[next(iter(self._rows))]

    def _finish(self, context: Tokens, tokens: list[int]) -> None:
        logs, boundary_bits = self._rows[context]
        following = self.steps(context)[-1].following
        for token in tokens:
            following.setdefault(token, TokenStep(token, _bits(logs[token].item()), boundary_bits))

    @cached_property
    def _keywords(self) -> Container[str]:
        return inspect.signature(self.module.forward).parameters

    @property
    def _may_skip_rows(self) -> bool:
        return "logits_to_keep" in self._keywords

    @cached_property
    def _boundary_mask(self) -> torch.Tensor:
        mask = torch.zeros(self.tokenizer.size)
        mask[list(self.tokenizer.boundaries)] = 1
        return mask

    def log_probabilities(self, rows: Sequence[packing.Row], last_rows: int = 0) -> torch.Tensor:
        """Runs one forward pass. Padding goes on the right, where no earlier token can see it."""
        width = max(len(row.tokens) for row in rows)
        padded = [row.tokens + row.tokens[-1:] * (width - len(row.tokens)) for row in rows]
        inputs = {"input_ids": torch.tensor(padded)}
        inputs["attention_mask"] = torch.ones_like(inputs["input_ids"])
        if rows[0].branches:
            [row] = rows
            mask = attention_mask([*row.paths.values()], width)
            inputs |= {"position_ids": torch.tensor([row.depths]), "attention_mask": mask}
        return self._run(inputs, **({"logits_to_keep": last_rows} if self._may_skip_rows else {}))

    def _run(self, inputs: dict[str, torch.Tensor], **options: Any) -> torch.Tensor:
        """The logarithms of the probabilities. The first of the inputs holds the tokens."""
        count = next(iter(inputs.values())).numel()
        self.passes += 1
        self.tokens_fed += count
        try:
            with torch.inference_mode():
                placed = {name: each.to(self.module.device) for name, each in inputs.items()}
                logits = self.module(
                    **placed, **{"use_cache": False, **options}
                ).logits.contiguous()
                for slab in logits.view(-1, logits.shape[-1]).split(_SLAB_ROWS):
                    slab.copy_(torch.log_softmax(slab, -1))
                return logits.cpu()  # type: ignore[no-any-return]
        except torch.OutOfMemoryError:
            raise InputError(f"the device has too little memory for {count:,} tokens") from None

    @cached_property
    def margin(self) -> float:
        """The margin of error of each token's measurement, in bits."""
        tokens = [*filter(None, [self.tokenizer.end]), *self.tokenizer.plain(sensitivity.PROBE)]
        fed = tuple(
            each % self.tokenizer.size for each in tokens[: int(min(64, self._longest_batched))]
        )
        return sensitivity.margin_of(self.module, lambda: self._sensitivity_probe(fed))

    def _sensitivity_probe(self, text: Tokens) -> torch.Tensor:
        return self._alone(text, len(text))

    def _agree(self, left: torch.Tensor, right: torch.Tensor) -> bool:
        return torch.allclose(left, right, 0, self.margin / _BITS_PER_NAT, equal_nan=True)

    def _probe(self) -> tuple[Tokens, Tokens]:
        """Two sequences that part after their second token."""
        a, b, c, d = (self.tokenizer.size * fifth // 5 for fifth in range(1, 5))
        return (a, b, c, d, a), (a, b, d, c, b)

    @cached_property
    def _probed(self) -> torch.Tensor:
        return self.log_probabilities(next(packing.chains(self._probe(), _PASS_TOKENS)))

    @property
    def is_causal(self) -> bool:
        """Whether later tokens leave earlier scores alone, which a masked model does not."""
        return self._agree(self._probed[0, :2], self._probed[1, :2])

    @cached_property
    def reads_trees(self) -> bool:
        """Whether the model reads trees. This is tried, as releases read masks differently."""
        if self.module.config.model_type in TREE_READERS:
            with suppress(RuntimeError, ValueError, TypeError, IndexError):
                [row] = next(packing.trees(self._probe(), _PASS_TOKENS))
                logs = self.log_probabilities([row])[0]
                return self._agree(logs[torch.tensor(list(row.paths.values()))], self._probed)
        return False


def _short_context(config: Any) -> float:
    """The length past which a model may change how it marks positions, in a whole batch."""
    config = config.get_text_config()
    rotary = getattr(config, "rope_parameters", None) or getattr(config, "rope_scaling", None) or {}
    kinds = [rotary, *(each for each in rotary.values() if isinstance(each, dict))]
    key, lengths = "original_max_position_embeddings", [math.inf]
    for each in kinds:
        if each.get("rope_type", each.get("type")) in ("longrope", "su") or "long_mscale" in each:
            lengths.append(each.get(key) or getattr(config, key, None) or 0)
    return min(lengths)


def _bits(log: float) -> float:
    if not math.isfinite(log):
        raise InputError("the model gave a score that is not a finite number")
    return -log * _BITS_PER_NAT
