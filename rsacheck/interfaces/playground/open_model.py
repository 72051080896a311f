"""The visitor's files, and each thing that the page asks about them."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from click import unstyle

from rsacheck.base.errors import InputError, Span
from rsacheck.base.running.clock import clock
from rsacheck.base.values.intervals import Interval
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.files.reading import shapes
from rsacheck.files.reading.files import files_asked_for, read_source
from rsacheck.files.reading.findings import OWN_KEYS, holds_scenes, is_findings, read_findings_file
from rsacheck.files.reading.quantifiers import read_ranges
from rsacheck.files.reading.scenes import read_scene
from rsacheck.interfaces.api.scenes import load_scene
from rsacheck.interfaces.playground.sliders import sliders, with_sliders
from rsacheck.language.model.findings import Finding
from rsacheck.language.resolution.dependencies import depends_on
from rsacheck.language.syntax.source import standalone
from rsacheck.language.syntax.yaml_nodes import YamlMap, YamlNode, read_yaml
from rsacheck.output import derivation, json_format, regions, text
from rsacheck.output.json_format import Json
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.provers.checking.outcomes import checked_settings
from rsacheck.provers.proving.ladder import Ladder
from rsacheck.provers.results import FindingResult, ReportedError
from rsacheck.tools.explaining.overview import overviews
from rsacheck.tools.regions.survey import can_be_mapped, survey_region

_MOST_STEPS = 60


def problem(error: ReportedError) -> Json:
    return json_format.problem(error) | {"width": error.span.width if error.span else 1}


def _reads(path: Path, wanted: Path, has_findings: bool) -> bool:
    """Whether a file is of that kind, and is the wanted one or reads it, if only to fail."""
    with files_asked_for() as read, suppress(InputError):
        if holds_scenes(root := read_yaml(read_source(path))) != has_findings:
            return False
        if path != wanted and has_findings:
            read_findings_file(path, root, may_be_empty=True)
        elif path != wanted:
            read_scene(root, {})
    return wanted.resolve() in map(Path.resolve, read)


def _main_file(recent: Sequence[str]) -> Path:
    """The findings file that is open or reads the open file; or failing that, such a scene."""
    shown = Path(recent[0])
    paths = [Path(each) for each in recent if each.lower().endswith((".yaml", ".yml"))]
    for has_findings, path in itertools.product((True, False), paths):
        if _reads(path, shown, has_findings):
            return path
    hint = "name it under data in a scene; or if it is YAML, end its name in .yaml"
    raise InputError("no model reads this file", Span(str(shown)), hint)


def _names_findings(root: YamlNode) -> bool:
    """Whether it has a key such as `Findings`, which is a slip in a findings file."""
    keys = root.items[::2] if isinstance(root, YamlMap) else ()
    return any(getattr(key, "text", "").lower() in OWN_KEYS for key in keys)


class OpenModel:
    """The files of the working folder. `recent` names them, the one that is open first."""

    def __init__(self, recent: Sequence[str], moved: Mapping[str, str]) -> None:
        self.path = _main_file(recent)
        root = read_yaml(read_source(self.path))
        self.findings: list[Finding] = []
        self.checker: FileChecker | None = None
        if is_findings(root) and (holds_scenes(root) or _names_findings(root)):
            self.checker = FileChecker(read_findings_file(self.path, root, may_be_empty=True))
            self.scenes: Mapping[str, ReadyScene] = self.checker.sound_scenes
            self.findings = self.checker.file.findings
        else:
            self.scenes = load_scene(self.path).ladder.scenes
        self.sliders = [*sliders([*self.scenes.values()], self.findings)]
        self.moved = {
            each.name: shapes.constant(standalone(moved[each.name], f"<{each.name}>"), each.name)
            for each in self.sliders
            if each.name in moved
        }
        self.findings = [with_sliders(each, self.moved) for each in self.findings]

    def outline(self) -> Json:
        problems = []
        if self.checker:
            whole = Span(str(self.path))
            scenes = self.checker.programs.values()
            broken = [ReportedError.of(e, whole) for e in scenes if isinstance(e, InputError)]
            problems = self.checker.problems() if self.findings else broken
        return {
            "file": str(self.path),
            "description": self.checker.file.description if self.checker else "",
            "problems": [*map(problem, problems)],
            "findings": [each.name for each in self.findings],
            "sliders": [*map(asdict, self.sliders)],
        }

    def verdict(self, number: int) -> Json:
        assert self.checker
        finding = self.findings[number]
        result = self.checker.check(finding)
        return json_format.finding(result) | {
            "error": problem(result.problem) if result.problem else None,
            "scene": _counterexample(result),
            "range": None if result.problem else self._usual_range(finding),
        }

    def _usual_range(self, finding: Finding) -> str | None:
        """A range for the finding's bar: its own, or a slider's that its claims depend on."""
        if not self.scenes or not can_be_mapped(finding):
            return None
        if finding.ranges:
            return finding.ranges[0].written.text
        with suppress(InputError):
            claims = [*map(Ladder(self.scenes).resolve, finding.claims)]
            for each in self.sliders:
                if each.scale and each.scale[3] != 1 and depends_on(claims, each.name):
                    return each.as_range
        return None

    def explanation(self, number: int) -> Json:
        assert self.checker
        result, outcomes = self.checker.examine(self.findings[number])
        lines = derivation.reasoning_lines(result, outcomes, _MOST_STEPS)
        return {"text": unstyle("\n".join(lines)).strip("\n")}

    def region(self, number: int, over: str) -> Json:
        assert self.checker
        finding = self.findings[number]
        free = self.checker.file.parameters - {*finding.settings}
        with clock.running():
            ranges = read_ranges([standalone(over, "<range>")], free)
            found = survey_region(self.checker, finding, ranges)
        [name], (low, high), crossings = found.box, found.window(), found.crossings()

        def share(end: Any, otherwise: int) -> float:
            inside = end is not None and low < high
            return float(min(max((end - low) / (high - low), 0), 1)) if inside else otherwise

        parts = [
            {
                "verdict": "crossing" if each in crossings else regions.word_for(verdict),
                "text": each.describe(name),
                "from": share(each.low, 0),
                "to": share(each.high, 1),
            }
            for each, verdict in found.intervals
        ]
        left, right = regions.ends_of(Interval(low, high))
        return {
            "scope": regions.scope(found),
            "axis": [left, name, right],
            "parts": parts,
            "problems": [problem(found.problem)] if found.problem else [],
        }

    def tables(self, scene: int) -> Json:
        """The equations and the agents' tables of one scene. Each cell has its text and its bar."""
        names = [*self.scenes]
        if not names or (self.checker and not self.checker.file.scenes):
            return {"scenes": [], "scene": 0, "trial": "", "equations": [], "tables": []}
        scene = min(scene, len(names) - 1)
        with clock.running():
            ladder = Ladder(self.scenes)
            _, overview = [*overviews(ladder, checked_settings(ladder, self.moved))][scene]
            tables = [
                {
                    "head": table.head,
                    "header": table.header,
                    "rows": [[(cell, table.shades.get(cell)) for cell in r] for r in table.rows],
                    "note": table.note,
                }
                for table in map(overview.table, overview.agents())
            ]
            found = {"trial": overview.which_trial, "equations": overview.equations()}
        return found | {"scenes": names, "scene": scene, "tables": tables}


def _counterexample(result: FindingResult) -> list[list[str]] | None:
    scene = (result.counterexample or {}).get("scene")
    if not scene:
        return None
    return [*text.scene_table(scene), ["utterances", ", ".join(scene["utterances"])]]
