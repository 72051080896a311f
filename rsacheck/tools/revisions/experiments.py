"""What a finding reads of each scene's `for_each`, `observe`, `weight`, `fit` and `folds`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.model.scenes import CRITERIA, LIKELIHOOD, MAIN, SceneSpec
from rsacheck.language.resolution.levels import in_force
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Syntax
from rsacheck.tools.revisions.entries import Reference, SceneEntries

FIT_NAMES = (*CRITERIA, "best", "posterior")


class ExperimentReads:
    """The experiment keys that some claims read in each scene. In doubt, a key counts as read."""

    def __init__(self, entries: SceneEntries, claims: Sequence[Syntax], is_fitted: bool) -> None:
        self.entries, self.scenes = entries, entries.scenes
        self.keys: dict[str, set[str]] = defaultdict(set)  # by scene
        self.implied: list[Reference] = []  # the likelihoods that are read without being named
        named = [pair for claim in claims for pair in entries.mentions(claim, MAIN)]
        for reference, node in named:
            self._note(reference, node)
        for key in self._scenes_read(claims) if is_fitted else ():
            self._note_fit(key)
        for reference in entries.reach([*(each for each, _ in named), *self.implied]):
            for key in entries.meant(reference) if reference.name == LIKELIHOOD else ():
                self.keys[key].update(
                    ("for_each", "observe", "weight") if self.scenes[key].observe else ()
                )

    def _note(self, reference: Reference, node: Syntax) -> None:
        if reference.name not in FIT_NAMES or self._owners(reference):
            return
        likely = [reference.scene] if reference.scene in self.scenes else [*self.scenes]
        if not isinstance(node, tree.Call) and reference.name in CRITERIA:
            for key in [key for key in likely if self.scenes[key].fit is not None] or self.scenes:
                self._note_fit(key)
                self.keys[key].update(("for_each", "weight") if reference.name == "bic" else ())
                self.keys[key].update(("folds",) if reference.name == "held_out" else ())
        elif isinstance(node, tree.Call) and reference.name not in CRITERIA:
            for key in self._scenes_read(node.arguments) or likely:
                self.keys[key].add("fit")
                if reference.name == "posterior":
                    self._note_fit(key)

    def _note_fit(self, key: str) -> None:
        self.keys[key].add("fit")
        self.implied += [Reference(key, LIKELIHOOD)] if self.scenes[key].fit is not None else []

    def _scenes_read(self, nodes: Sequence[Syntax]) -> list[str]:
        mentions = (pair for node in nodes for pair in self.entries.mentions(node, MAIN))
        found: list[str] = []
        for reference, node in mentions:
            name = reference.name
            found += self._owners(reference)
            if isinstance(node, tree.Call):
                is_implicit = name in BUILT_INS and BUILT_INS[name].of_scene
            else:
                is_implicit = name in CRITERIA
            if is_implicit:
                found += [reference.scene] if reference.scene in self.scenes else self.scenes
        return list(dict.fromkeys(found))

    def _owners(self, reference: Reference) -> list[str]:
        """The scenes in which the reference may name a parameter, a definition or an agent."""
        scene, name = reference
        is_chosen = scene != MAIN and scene in self.scenes
        specs = {scene: self.scenes[scene]} if is_chosen else self.scenes
        holders = [key for key, spec in specs.items() if name in spec.settable]
        definers = [key for key, spec in specs.items() if in_force(spec, name)]
        return [MAIN] if MAIN in definers and not holders else holders + definers

    def parts(self, key: str) -> dict[str, object]:
        """The keys that are read of one scene, as they are written."""
        return {
            name: _content(self.scenes[key], name)[0] for name in sorted(self.keys.get(key, ()))
        }

    def behind_the_keys(self) -> Iterator[Reference]:
        """Yields the names that the keys read, since their entries are part of the claim too."""
        yield from self.implied
        for key, names in self.keys.items():
            for name in names:
                yield from self.entries.references(_content(self.scenes[key], name)[1], key)


def _content(spec: SceneSpec, key: str) -> tuple[object, list[Syntax]]:
    """A key's content to compare, and its expressions, which may name further entries."""
    if key == "fit":
        entries = {
            each.parameter: (
                each.values,
                each.ends,
                each.index and (each.index.variable, each.index.items),
                each.prior and (each.prior.family, each.prior.arguments),
            )
            for each in spec.fit or ()
        }
        read = [node for each in spec.fit or () for node, _ in each.expressions]
        return {name: entries[name] for name in sorted(entries)}, read
    if key == "for_each":
        trials = spec.for_each
        return ((trials.variable, trials.items), [trials.items]) if trials else (None, [])
    node = {"observe": spec.observe, "weight": spec.weight, "folds": spec.folds}[key]
    return node, [node] if node else []
