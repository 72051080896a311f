"""A slider for each parameter, and the finding that a moved slider makes of a written one."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from rsacheck.base.values.kinds import RATIONAL, is_truth_value
from rsacheck.base.values.printing import source_text
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.language.model.findings import Finding
from rsacheck.language.model.scenes import SceneSpec
from rsacheck.language.syntax import tree
from rsacheck.provers.evidence.display import nearest_float


@dataclass
class Slider:
    name: str
    written: str  # its value in the files, or each of them where scenes differ
    scale: tuple[float, float, float, float] | None  # start, low, high and step, of a number

    @property
    def as_range(self) -> str:
        _, low, high, _ = self.scale or (0, 0, 1, 0)
        return f"{low:g} < {self.name} <= {high:g}"


def _levels(specs: Sequence[SceneSpec], findings: Sequence[Finding]) -> set[str]:
    """The names that stand in braces, as `depth` does in `L{depth}`."""
    roots = [each.body for spec in specs for each in spec.definitions.values()]
    roots += [spec.observe for spec in specs if spec.observe]
    roots += [each for finding in findings for each in finding.expressions]
    named = (part for root in roots for part in tree.walk(root) if isinstance(part, tree.Named))
    inner = (part for each in named for level in each.levels for part in tree.walk(level))
    return {part.name for part in inner if isinstance(part, tree.Name)}


def _scale(name: str, start: float, is_whole: bool) -> tuple[float, float, float, float]:
    if is_whole:
        return start, min(1, start), max(5, 2 * start), 1
    reach = 10.0 ** math.floor(math.log10(max(abs(start), 0.1)) + 1)
    if name == "alpha":
        reach = max(reach, 10)
    return start, -reach if start < 0 else 0, reach, reach / 100


def sliders(scenes: Sequence[ReadyScene], findings: Sequence[Finding]) -> Iterator[Slider]:
    specs = [scene.spec for scene in scenes]
    whole = _levels(specs, findings).union(*(scene.shaping for scene in scenes))
    for name in dict.fromkeys(name for spec in specs for name in spec.settable):
        if any(name == spec.trial for spec in specs):
            continue
        values = [spec.defaults[name] for spec in specs if name in spec.defaults]
        first = values[0] if values else 0  # a parameter that only `fit` names has no value
        start = nearest_float(first) if isinstance(first, RATIONAL) else None
        is_number = start is not None and abs(start) < 1e15 and not is_truth_value(first)
        scale = _scale(name, start or 0, name in whole) if is_number else None
        yield Slider(name, " or ".join(dict.fromkeys(map(source_text, values))), scale)


def with_sliders(finding: Finding, moved: Mapping[str, tree.Constant]) -> Finding:
    """As if under `with`. What the finding itself sets, varies or fits stays as it was written."""
    if finding.is_fitted:
        return finding
    free = {name: value for name, value in moved.items() if name not in finding.varied}
    settings, places = free | finding.settings, free | finding.setting_places
    return replace(finding, settings=settings, setting_places=places)
