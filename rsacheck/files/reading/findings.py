"""A findings file's YAML to its scenes and findings. One bad part does not hide the others."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import field
from pathlib import Path

from rsacheck.base.caching import by_identity, cached_property
from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.files.reading import shapes
from rsacheck.files.reading.disk import DiskCopy
from rsacheck.files.reading.files import files_asked_for, read_source
from rsacheck.files.reading.quantifiers import read_quantifier
from rsacheck.files.reading.scene_bounds import read_for_scenes
from rsacheck.files.reading.scenes import read_scene, sharing_parts
from rsacheck.language.model.findings import (
    FEWEST_DRAWS,
    FINDING_KEYS,
    MOST_DRAWS,
    MOST_STARTS,
    AtPoint,
    Exists,
    Finding,
    ForAll,
    ForScenes,
    OverValues,
    Quantifier,
)
from rsacheck.language.model.scenes import MAIN, SCENE_KEYS, SceneSpec
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.source import Scalar
from rsacheck.language.syntax.tree import Constant, Syntax, walk
from rsacheck.language.syntax.yaml_nodes import YamlList, YamlMap, YamlNode, read_yaml

OWN_KEYS = ("scene", "scenes", "findings")  # which no scene has
FILE_KEYS = ("description", "source", *OWN_KEYS, "optional")


class NoFindings(InputError):
    pass


class NotFindings(NoFindings):
    """The file is a scene. In a folder, it is passed over."""


@by_identity
class FindingsFile:
    path: Path
    disk: DiskCopy  # enough to read it again, with all that it names
    description: str = ""
    source: str = ""
    optional: bool = False
    scenes: dict[str, SceneSpec | InputError] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    inputs: list[Path] = field(default_factory=list)  # the files that its scenes name

    @property
    def readable_scenes(self) -> dict[str, SceneSpec]:
        return {key: each for key, each in self.scenes.items() if isinstance(each, SceneSpec)}

    @cached_property
    def defined(self) -> frozenset[str]:
        specs = self.readable_scenes.values()
        return frozenset(self.parameters.union(*(spec.definitions for spec in specs)))

    @cached_property
    def parameters(self) -> set[str]:
        specs = self.readable_scenes.values()
        return {"alpha", *(name for spec in specs for name in spec.settable)}


def is_findings(root: YamlNode) -> bool:
    keys = (
        {key.text for key in root.items[::2] if isinstance(key, Scalar)}
        if isinstance(root, YamlMap)
        else set()
    )
    return not (keys - set(FILE_KEYS) and keys <= set(SCENE_KEYS))


def holds_scenes(root: YamlNode) -> bool:
    """Whether the YAML has a key that only a findings file has."""
    keys = root.items[::2] if isinstance(root, YamlMap) else ()
    return any(getattr(key, "text", None) in OWN_KEYS for key in keys)


def read_findings_file(
    path: Path, root: YamlNode | None = None, may_be_empty: bool = False
) -> FindingsFile:
    disk = DiskCopy()
    with disk.recording():
        root = root or read_yaml(read_source(path))
    if not is_findings(root):
        hint = "write claims about it in a findings file, or look at it with rsacheck show"
        raise NotFindings("this file is a scene, and has no findings", root, hint)
    keys = shapes.keyed(root, "a findings file", FILE_KEYS)
    file = FindingsFile(
        path, disk, shapes.free_text(keys, "description"), shapes.free_text(keys, "source")
    )
    file.optional = "optional" in keys and shapes.truth_value(keys["optional"], "optional")
    siblings = {name.text: node for name, node in shapes.named(keys.get("scenes"), "scenes")}
    main = {MAIN: keys["scene"]} if "scene" in keys else {}
    with files_asked_for() as file.inputs, disk.recording(), sharing_parts():
        for key, node in {**main, **siblings}.items():
            try:
                file.scenes[key] = read_scene(node, siblings, ((id(node),),))
            except InputError as error:
                file.scenes[key] = error.with_traceback(None)  # or it keeps the chain's frames
    for name, node in shapes.mapping(keys.get("findings"), "findings"):
        title = shapes.scalar(name, "a finding's name")
        file.findings.append(_finding(title, node, siblings, file.parameters))
    _refuse_stray_keys(file.findings, file.parameters)
    if not file.findings and not may_be_empty:
        hint = "under findings, write name: claim"
        raise NoFindings("this file has no findings", keys.get("findings", root), hint)
    return file


def _could_be_the_key(
    key: str, finding: Finding, owner: Finding | None, parameters: Collection[str]
) -> bool:
    """Whether a finding named like a key may be that key: starts, assume and exists may not be."""
    if key in ("starts", "draws"):
        return all(isinstance(each, Constant) for each in finding.claims)
    if key == "invariant":
        return bool(owner and owner.choices)
    if key == "assume":
        return bool(owner and not isinstance(owner.quantifier, AtPoint))
    return key != "exists" or all(
        isinstance(each, tree.Comparison) and any(end.text in parameters for end in each.operands)
        for each in finding.claims
    )


def _refuse_stray_keys(findings: list[Finding], parameters: Collection[str]) -> None:
    """A key that lost its indent spoils the finding above it too, which now says something else."""
    # A stray `scene` fails by itself, since a scene's name is no claim.
    keys = {key.replace("_", ""): key for key in FINDING_KEYS if key != "scene"}
    for near in ("foral", "forrall", "forscene", "forsenes", "forallscenes"):
        keys[near] = "for_scenes" if "s" in near else "for_all"
    owner = None
    for finding in findings:
        key = keys.get(re.sub("[-_ ]", "", finding.name.lower()))
        if key is None or not _could_be_the_key(key, finding, owner, parameters):
            owner = finding
            continue
        message = f'a finding cannot be called "{finding.name}", since {key} is a key of a finding'
        hint = "indent it under its finding, beside claim; or if it is a finding, rename it"
        finding.error = InputError(message, finding.place, hint)
        if owner is not None and owner.error is None:
            owner.error = finding.error


def _finding(
    name: Scalar, node: YamlNode, scenes: Collection[str], parameters: Collection[str]
) -> Finding:
    finding = Finding(name.text, name, ())
    try:
        keys: dict[str, YamlNode] = (
            shapes.keyed(node, "a finding", FINDING_KEYS)
            if isinstance(node, YamlMap)
            else {"claim": node}
        )
        if "claim" not in keys:
            raise InputError("this finding has no claim", name)
        finding.says, finding.source = (
            shapes.free_text(keys, "says"),
            shapes.free_text(keys, "source"),
        )
        finding.claims = _claims(keys["claim"])
        given = keys.get("with")
        if isinstance(given, Scalar) and given.text:
            if given.text != "fitted":
                hint = 'write "with: {alpha: 2}", or "with: fitted"'
                raise InputError("with must be a mapping, or fitted", given, hint)
            finding.is_fitted, given = True, None
        if "starts" in keys:
            finding.starts = shapes.whole_number(keys["starts"], "starts")
            if finding.starts > MOST_STARTS:
                raise InputError(f"starts is past the limit of {MOST_STARTS:,}", keys["starts"])
        if "draws" in keys:
            finding.draws = shapes.whole_number(keys["draws"], "draws")
            if not FEWEST_DRAWS <= finding.draws <= MOST_DRAWS:
                message = f"draws must be from {FEWEST_DRAWS} to the limit of {MOST_DRAWS:,}"
                raise InputError(message, keys["draws"])
        for parameter, value in shapes.named(given, "with"):
            finding.settings[parameter.text] = shapes.parameter_value(value, parameter.text)
            finding.setting_places[parameter.text] = parameter
        expect = shapes.free_text(keys, "expect") if "expect" in keys else "holds"
        if expect not in ("holds", "refuted"):
            raise InputError("expect must be holds or refuted", keys["expect"])
        finding.expect_refuted = expect == "refuted"
        finding.quantifier = _quantifier(keys, parameters, finding.settings)
        if "scene" in keys:
            _choose_scene(finding, keys["scene"], scenes)
    except InputError as error:
        finding.error = error
    return finding


def _quantifier(
    keys: dict[str, YamlNode], parameters: Collection[str], settings: dict[str, Constant]
) -> Quantifier:
    if "exists" in keys and (
        other := next((k for k in ("for_all", "for_scenes") if k in keys), None)
    ):
        hint = "write a finding for each, or set a value under with"
        raise InputError(f"exists cannot stand beside {other}", keys["exists"], hint)
    inner: AtPoint | ForAll | Exists | OverValues = AtPoint()
    if key := next((each for each in ("exists", "for_all") if each in keys), None):
        reals, choices, prior = read_quantifier(keys[key], key, parameters, settings)
        inner = (Exists if key == "exists" else ForAll)(reals, _assumption(keys))
        inner = OverValues(inner, choices, prior) if choices or prior else inner
    elif "assume" in keys:
        hint = "write it inside for_scenes" if "for_scenes" in keys else "add for_all or exists"
        raise InputError("assume needs a range to narrow", keys["assume"], hint)
    if "invariant" in keys:
        if key == "exists" or not (
            isinstance(inner, OverValues) and any(e.is_endless for e in inner.choices)
        ):
            hint = "add for_all: n in range(1, inf)"
            raise InputError(
                "an invariant is for an induction over a level", keys["invariant"], hint
            )
        inner.invariant = shapes.expression(keys["invariant"])
    if "for_scenes" not in keys:
        return inner
    if not isinstance(inner, AtPoint | ForAll):
        hint = "write priors: true inside for_scenes, or a finding for each value"
        raise InputError(
            "beside for_scenes, for_all takes only ranges of real numbers", keys["for_all"], hint
        )
    return ForScenes(read_for_scenes(keys["for_scenes"]), inner)


def _assumption(keys: dict[str, YamlNode]) -> Syntax | None:
    node = keys.get("assume")
    if isinstance(node, YamlList) and not shapes.unquoted_comprehension(node):
        raise InputError("assume takes one expression", node, "join them with and")
    return None if node is None else shapes.expression(node)


def _choose_scene(finding: Finding, node: YamlNode, scenes: Collection[str]) -> None:
    """Sets the finding's scene on every node, so that any part of a claim can be read alone."""
    name = shapes.scalar(node, "a finding's scene").text
    if name not in scenes:
        hint = did_you_mean(name, scenes) or "a finding's scene is one of the names under scenes"
        raise InputError(f'there is no scene called "{name}"', node, hint)
    finding.scene = name
    for root in (
        *finding.expressions,
        *filter(None, [getattr(finding.quantifier, "invariant", None)]),
    ):
        for part in walk(root):
            part.home = name


def _claims(node: YamlNode) -> tuple[Syntax, ...]:
    if not isinstance(node, YamlList) or shapes.unquoted_comprehension(node):
        return (shapes.expression(node),)
    if not node.items:
        raise InputError("this list of claims is empty", node)
    return tuple(map(shapes.expression, node.items))
