"""Hypothesis strategies of scenes, for property tests of your own."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from hypothesis.errors import InvalidArgument
from hypothesis.strategies import DrawFn, SearchStrategy, composite

from rsacheck.files.writing import inherited_entries
from rsacheck.interfaces.api.scenes import Scene, load_scene
from rsacheck.provers.checking.sampling import small_scenes

__all__ = ["scenes"]


def scenes(
    *,
    worlds: int = 4,
    words: int = 4,
    utterances: int = 4,
    length: int = 2,
    priors: bool = False,
    graded: bool = False,
    base: str | os.PathLike[str] | Mapping[str, Any] | None = None,
) -> SearchStrategy[Scene]:
    """Scenes with at most that many worlds, words and utterances, as in `for_scenes`.

    `priors` and `graded` also vary the prior and the degrees. `base`, a scene file or a mapping,
    supplies everything else: parameters, cost, definitions and agents.
    """
    sizes = {"worlds": worlds, "words": words, "utterances": utterances, "length": length}
    for name, size in sizes.items():
        if type(size) is not int or size < 1:
            raise InvalidArgument(f"{name}={size!r} must be a whole number, 1 or more")
    if base is None or (isinstance(base, Mapping) and "extends" not in base):
        rest = {key: value for key, value in (base or {}).items() if key != "prior"}
    else:
        ladder = load_scene(base).ladder
        rest = inherited_entries(ladder.scope.specs[ladder.scope.home])

    @composite  # under `map`, a failing example would print as this function's call
    def loaded(draw: DrawFn) -> Scene:
        scene = draw(small_scenes(worlds, words, utterances, length, priors, graded))
        return load_scene({**rest, **scene.as_mapping()})

    return loaded()
