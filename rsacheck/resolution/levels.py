"""Names with a level in them: `S{n}` stands for `S1`, `S2` and so on."""

from __future__ import annotations

import re

from rsacheck.model.scenes import LEVEL, Definition, SceneSpec


def at_level(name: str, level: int) -> str:
    """`L{n-1}` at level 3 is `L2`."""
    return LEVEL.sub(lambda match: str(level + int(match[1] or 0)), name)


def level_in(name: str, template: str) -> int | None:
    """The level at which a head such as `S{n}` has this name."""
    before, _, after = template.partition("{n}")
    if not (name.startswith(before) and name.endswith(after)):
        return None
    digits = name[len(before) : len(name) - len(after)]
    return int(digits) if re.fullmatch("[1-9][0-9]{0,30}", digits) else None


def could_be(name: str, levelled: str) -> bool:
    """Whether a name such as `k{n-1}` is this one at some level."""
    return bool(re.fullmatch("-?[0-9]+".join(map(re.escape, LEVEL.split(levelled)[::2])), name))


def in_force(spec: SceneSpec, name: str) -> tuple[Definition, int | None] | None:
    """The entry for a name, and its level. A child's wins, and then one for just that level."""
    found: list[tuple[Definition, int | None]] = []
    if name in spec.definitions:
        found.append((spec.definitions[name], None))
    for template in spec.templates:
        if (level := level_in(name, template.name)) is not None:
            found.append((template, level))
    return max(found, key=lambda each: each[0].generation, default=None)
