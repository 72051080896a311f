"""Every place at which a scene can be changed, in whichever file it was written."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.domains import Domain, Unlisted
from rsacheck.base.values.identity import Members
from rsacheck.base.values.kinds import STOP, TEXT, Value
from rsacheck.base.values.printing import brief, source_text
from rsacheck.base.values.texts import join
from rsacheck.files.reading import shapes
from rsacheck.language.model.scenes import Entry, Table
from rsacheck.language.resolution.inheritance import hider
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.source import Scalar
from rsacheck.language.syntax.tree import Syntax
from rsacheck.language.syntax.yaml_nodes import YamlList, YamlMap, YamlNode
from rsacheck.tools.mutation import language_models, layout, nudges
from rsacheck.tools.mutation.edits import Change, EditKind, Site, listed
from rsacheck.tools.mutation.equations import Nudge, Rewriter, swappable_calls
from rsacheck.tools.mutation.probes import Subject

_Entry = Callable[[int], tuple[str, str]]  # a `key: value` to add, and the change in words


def _yaml(place: object) -> YamlNode:
    assert isinstance(place, Scalar | YamlList | YamlMap)
    return place


class SceneSites:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.spec = subject, subject.program.spec
        self.swaps = swappable_calls(subject.program)

    def __iter__(self) -> Iterator[Site]:
        spec = self.spec
        for text, entry in spec.lexicon.items():
            yield from self._meaning(brief(text), entry)
        for entry in spec.domains.values():
            if entry.attributes and isinstance(entry.place, YamlMap):
                yield self._attributes(entry.place)
        yield from self._utterances()
        yield from self._prior()
        yield from self._cost()
        yield from self._parameters()
        for definition in spec.definitions.values():
            if not definition.standard:
                yield from self._expression(EditKind.EQUATION, definition.name, definition.body)
        for name, node in (("observe", spec.observe), ("weight", spec.weight)):
            yield from self._expression(EditKind.EQUATION, name, node) if node else ()
        for name in spec.language_models:
            if isinstance(written := spec.written[name][2], YamlMap):
                yield from language_models.sites(name, written)

    def _domain(self, name: str) -> Domain:
        """The scene's domain of this name, or an empty one if it cannot be computed."""
        ladder = self.subject.ladder
        try:
            return (
                ladder.climb(lambda model: model.pooled.domain(name), {})
                if ladder
                else Domain(name, ())
            )
        except (InputError, Undecided):
            return Domain(name, ())

    @cached_property
    def _worlds(self) -> Domain:
        return self._domain("worlds")

    @cached_property
    def _said(self) -> Domain:
        found = self._domain("utterances")
        # Of a set that is not listed, a few texts stand for all.
        return (
            Domain(found.name, (*map(join, found.sample(100)),))
            if isinstance(found, Unlisted)
            else found
        )

    def _expression(self, kind: EditKind, subject: str, node: Syntax) -> Iterator[Site]:
        nudge = nudges.degree if kind is EditKind.LEXICON else nudges.scaled
        changes = list(Rewriter(subject, self.swaps).changes(node, nudge))
        yield from listed(kind, _yaml(node.origin), changes)

    def _values(self, kind: EditKind, subject: str, entry: Entry) -> Iterator[Site]:
        """The sites in an entry that is an expression, or a mapping to expressions."""
        table = entry.content
        if not isinstance(table, Table):
            yield from self._expression(kind, subject, table)
            return
        cells = list(zip(table.keys, table.values or (), strict=False))
        joint = " in " if kind is EditKind.LEXICON else " of "
        for key, node in cells:
            if not isinstance(node, tree.Constant):
                yield from self._expression(kind, subject + joint + brief(key), node)
        constants = [cell for cell in cells if isinstance(cell[1], tree.Constant)]
        nudge: Nudge = nudges.degree if kind is EditKind.LEXICON else nudges.scaled

        def change(number: int) -> Change | None:
            (key, node), which = constants[number // 2], number % 2
            changes = [*Rewriter(subject + joint + brief(key), {}).changes(node, nudge)]
            return changes[which] if which < len(changes) else None

        yield Site(kind, _yaml(entry.place), 2 * len(constants), change, "values")

    def _meaning(self, word: str, entry: Entry) -> Iterator[Site]:
        yield from self._values(EditKind.LEXICON, f"the meaning of {word}", entry)
        table, node, worlds = entry.content, entry.place, self._worlds.members
        if not (isinstance(table, Table) and isinstance(node, YamlList | YamlMap)):
            return
        written = Members(table.keys)

        def flip(number: int) -> Change | None:
            world = worlds[number]
            if (key := written.find(world)) is None:
                cell = layout.as_yaml(world) + (": 1" if isinstance(node, YamlMap) else "")
                return layout.with_entry(node, cell), f"{word} is true of {brief(world)}"
            if isinstance(node, YamlMap):
                return None
            item = node.items[written.positions[key]]
            return layout.without_item(node, item), f"{word} is false of {brief(world)}"

        yield Site(EditKind.LEXICON, node, len(worlds), flip, self._worlds_in_brief)

    @cached_property
    def _worlds_in_brief(self) -> str:
        """A label for the worlds, since scenes that share an entry may differ in their worlds."""
        return f"{len(self._worlds.members)} {brief(self._worlds.members[:1000])}"

    def _attributes(self, members: YamlMap) -> Site:
        cells = [
            (member, field.text, value)
            for member, fields in members.pairs()
            if isinstance(fields, YamlMap)
            for field, value in fields.pairs()
            if isinstance(field, Scalar)
        ]
        known: dict[str, dict[str, None]] = {}
        for _, field, value in cells:
            known.setdefault(field, {})[layout.as_yaml(shapes.literal(value))] = None

        def change(number: int) -> Change | None:
            (member, field, node), which = cells[number // 2], number % 2
            value = shapes.literal(node)
            old, values = layout.as_yaml(value), list(known[field])
            after = values.index(old)
            others = [*values[after + 1 :], *values[:after]]
            if {*values} != {"0", "1"}:  # a feature that is there or not is only flipped
                others = nudges.scaled(value, old) or others
            if which >= len(others):
                return None
            words = f"the {field} of {brief(shapes.literal(member))}: {old} → {others[which]}"
            return layout.replaced(node, others[which]), words

        return Site(EditKind.ATTRIBUTE, members, 2 * len(cells), change)

    def _utterances(self) -> Iterator[Site]:
        entry, said = self.spec.domains.get("utterances"), self._said.members
        if entry is None:

            def unlisted(number: int) -> tuple[str, str]:
                others = layout.as_yaml(said[:number] + said[number + 1 :])
                return f"utterances: {others}", f"without the utterance {brief(said[number])}"

            yield from self._new_keys(EditKind.UTTERANCE, "lexicon", len(said), unlisted)
        elif isinstance(entry.content, Table) and isinstance(entry.place, YamlList):
            node, keys = entry.place, entry.content.keys
            unsaid = [text for text in self.spec.lexicon if self._said.find(text) is None]

            def dropped(number: int) -> Change:
                words = f"without the utterance {brief(keys[number])}"
                return layout.without_item(node, node.items[number]), words

            def added(number: int) -> Change:
                words = f"with the utterance {brief(unsaid[number])}"
                return layout.with_entry(node, layout.as_yaml(unsaid[number])), words

            yield Site(EditKind.UTTERANCE, node, len(keys), dropped)
            yield Site(EditKind.UTTERANCE, node, len(unsaid), added, brief(tuple(unsaid[:1000])))
        elif isinstance(entry.content, Syntax):
            yield from self._expression(EditKind.UTTERANCE, "the utterances", entry.content)

    def _prior(self) -> Iterator[Site]:
        if self.spec.prior:
            yield from self._values(EditKind.PRIOR, "the prior", self.spec.prior)
        elif not hider(self.spec, "prior"):
            worlds = self._worlds.members

            def doubled(number: int) -> tuple[str, str]:
                weights = layout.as_yaml(f"2 if w == {source_text(worlds[number])} else 1")
                return f"prior: {weights}", f"the prior of {brief(worlds[number])} is doubled"

            yield from self._new_keys(EditKind.PRIOR, "worlds", len(worlds), doubled)

    def _cost(self) -> Iterator[Site]:
        entry = self.spec.cost
        if entry:
            yield from self._values(EditKind.COST, "the cost", entry)
        if hider(self.spec, "cost") or (entry and not isinstance(entry.content, Table)):
            return
        priced = Members(entry.content.keys if entry and isinstance(entry.content, Table) else ())
        free = [word for word in self._said.words if word != STOP and priced.find(word) is None]

        def price(number: int) -> tuple[str, str]:
            return f"{layout.as_yaml(free[number])}: 1", f"the cost of {brief(free[number])}: 0 → 1"

        def in_new_key(number: int) -> tuple[str, str]:
            cell, words = price(number)
            return f"cost: {{{cell}}}", words

        if entry is None:
            yield from self._new_keys(EditKind.COST, "utterances", len(free), in_new_key)
        elif isinstance(node := entry.place, YamlMap):
            yield _insertions(EditKind.COST, node, "", len(free), price, brief(tuple(free[:1000])))

    def _parameters(self) -> Iterator[Site]:
        for name, parameter in self.spec.parameters.items():
            if name not in self.spec.written:
                yield from self._standard_parameter(name, parameter.value)
                continue
            node = _yaml(self.spec.written[name][2])
            old = layout.as_yaml(parameter.value)
            others = nudges.scaled(parameter.value, old) or self._siblings(parameter.value)
            changes = [(layout.replaced(node, new), f"{name}: {old} → {new}") for new in others]
            yield from listed(EditKind.PARAMETER, node, changes)

    def _siblings(self, value: Value) -> Sequence[str]:
        """The names that are listed beside this one, in the first domain that has it."""
        for entry in self.spec.domains.values():
            if isinstance(entry.content, Table) and value in entry.content.keys:
                others = (key for key in entry.content.keys if isinstance(key, TEXT))
                return [layout.as_yaml(key) for key in others if key != value]
        return ()

    def _standard_parameter(self, name: str, value: Value) -> Iterator[Site]:
        scene, values = self.spec.place, nudges.scaled(value)
        if not (isinstance(scene, YamlMap) and self.subject.has_agents):
            return
        given = layout.value_under(scene, "parameters")

        def setting(number: int) -> tuple[str, str]:
            entry = f"{name}: {values[number]}"
            words = f"{name}: {brief(value)} → {values[number]}"
            return entry if given else f"parameters: {{{entry}}}", words

        if isinstance(given, YamlMap):
            yield _insertions(EditKind.PARAMETER, given, "", len(values), setting, name)
        else:
            yield from self._new_keys(EditKind.PARAMETER, "worlds", len(values), setting)

    def _new_keys(self, kind: EditKind, near: str, count: int, entry: _Entry) -> Iterator[Site]:
        """Changes to what the scene leaves to its default, which matters only to an agent."""
        if isinstance(scene := self.spec.place, YamlMap) and self.subject.has_agents:
            near = next(
                (key for key in (near, "worlds") if layout.value_under(scene, key)), "extends"
            )
            yield _insertions(kind, scene, near, count, entry)


def _insertions(
    kind: EditKind, mapping: YamlMap, near: str, count: int, entry: _Entry, variant: str = ""
) -> Site:
    def change(number: int) -> Change:
        text, words = entry(number)
        return layout.with_entry(mapping, text, near), words

    return Site(kind, mapping, count, change, variant)
