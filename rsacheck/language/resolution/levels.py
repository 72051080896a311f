"""Names with a level in them: `S{n}` stands for `S1`, `S2` and so on."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable

from rsacheck.base.errors import InputError
from rsacheck.language.model.scenes import LEVEL, Definition, SceneSpec
from rsacheck.language.syntax import tree

_BRACES = re.compile(r"\{[^{}]*\}")


def at_level(name: str, level: int) -> str:
    """`L{n-1}` at level 3 is `L2`."""
    return LEVEL.sub(lambda match: str(level + int(match[1] or 0)), name)


def reads_level(node: tree.Syntax) -> bool:
    """Whether it may mean something else at each level of the entry that it stands in."""
    return any(isinstance(part, tree.Name) and part.name == "n" for part in tree.walk(node))


def level_clash(node: tree.Syntax) -> InputError:
    message = "in an entry whose name has {n}, n is the level, but this scene has another n"
    return InputError(message, node, "for the level, write {n}; for the other, rename it")


def filled(name: str, levels: Iterable[int]) -> str:
    """The name with a level in place of each pair of braces, whatever they hold."""
    each = iter(levels)
    return _BRACES.sub(lambda _: str(next(each)), name)


def outline(name: str) -> str:
    """What a name has in common with itself at every other level."""
    return re.sub("[0-9]+", "0", _BRACES.sub("0", name))


def names_at_any_level(spec: SceneSpec, name: str) -> list[str]:
    """Entries that, between them, read all that a name with braces may read at any level.

    One level stands for all those of an entry with `{n}`, since the names in it are followed too.
    """
    plain = (*spec.settable, *spec.domains, *spec.data, *spec.language_models, *spec.definitions)
    outlines, found = [outline(name)], []
    for wanted in outlines:
        found += [each for each in plain if "{" not in each and outline(each) == wanted]
        for template in (each for each in spec.templates if outline(each.name) == wanted):
            names = (at_level(template.name, n) for n in range(1, len(spec.definitions) + 2))
            own = (each for each in names if (in_force(spec, each) or [None])[0] is template)
            found += itertools.islice(own, 1)
            for part in (p for root in (template.body, *template.domains) for p in tree.walk(root)):
                if isinstance(part, tree.Name | tree.Call) and part.levels:
                    outlines += {outline(part.name)}.difference(outlines)
    return found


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
