"""How far a model's bits move when its arithmetic is rounded another way, as a batch makes it."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import torch

PROBE = (
    "When the ferry was late, Mara's brother (who had paid $4.50 for his ticket) walked back to "
    "the village, and told everyone he met that nobody should trust a timetable again.\n"
    '"Is that so?" she asked.'
)
_LAST_BIT = 2.0**-23
_LEAST_MARGIN = 0.001
_SAFETY = 3


def margin_of(module: Any, log_probabilities: Callable[[], torch.Tensor]) -> float:
    """A token's margin in bits. Rounding is imitated, since it depends on the machine."""
    chance = torch.Generator().manual_seed(0)

    def jitter(layer: Any, inputs: Any, output: Any) -> Any:
        if not isinstance(output, torch.Tensor) or not output.is_floating_point():
            return output
        noise = torch.randn(output.shape, generator=chance).to(output.device)
        return output + output * noise * _LAST_BIT

    plain = log_probabilities()
    with ExitStack() as hooks:
        for layer in module.modules():
            if next(layer.parameters(recurse=False), None) is not None:
                hooks.enter_context(layer.register_forward_hook(jitter))
        moves = (log_probabilities() - plain).abs().nan_to_num(0, 0)
    needed = max(_SAFETY * moves.max().item() / math.log(2), _LEAST_MARGIN)
    # A round figure is the same on most machines.
    decade = math.floor(math.log10(needed))
    return next(x for n in (1, 2, 5, 10) if (x := float(f"{n}e{decade}")) >= needed)
