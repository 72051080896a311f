"""The Lean definitions of one file's scenes, each written when a claim first needs it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from rsacheck.evaluation.scene import Scene
from rsacheck.lean.expressions import Translator
from rsacheck.lean.terms import (
    READER,
    SETTINGS,
    LeftOut,
    Names,
    Rank,
    Term,
    apply,
    binding,
    comment,
    indented,
    listed,
    literal,
    string,
    table,
)
from rsacheck.model.scenes import MAIN, Definition, Entry, Table
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node
from rsacheck.values import TEXT, Value, source_text, text_of

CLAIM, SCORE = "aClaim", "aScore"
_Key = tuple[str, str, Value]  # a scene, a kind of entry, and its name


@dataclass(frozen=True)
class Defined:
    name: str
    text: str
    reads_rows: bool  # so it must be told whether a claim or a score is reading
    needs: tuple[_Key, ...]


@dataclass(frozen=True)
class Callee:
    definitions: Definitions
    defined: Defined

    def call(self, reader: str, *arguments: Term) -> Term:
        if not self.defined.reads_rows:
            return apply(self.defined.name, SETTINGS, *arguments)
        if reader == READER:
            self.definitions.open[-1].reads_rows = True
        return apply(self.defined.name, reader, SETTINGS, *arguments)


class _Draft:
    def __init__(self, key: _Key | None, name: str) -> None:
        self.key, self.name = key, name
        self.reads_rows = self.may_recur = self.recurs = False
        self.needs: list[_Key] = []

    def definition(self, variables: Sequence[str], body: Term) -> str:
        reader = f" ({READER} : Reader)" if self.reads_rows else ""
        return f"def {self.name}{reader} {_binders(variables)} : Value :=\n{indented(body)}"


def _binders(variables: Sequence[str]) -> str:
    return f"({SETTINGS} : Table)" + (f" ({' '.join(variables)} : Value)" if variables else "")


class Definitions:
    def __init__(self, scenes: Mapping[str, Scene]) -> None:
        self.scenes = scenes
        self.names = Names()
        self.defined: dict[_Key, Defined] = {}  # each stands after those that it needs
        self.open: list[_Draft] = []

    def claims(self, claims: Sequence[Node]) -> tuple[list[Term], list[Defined]]:
        """The claims as terms, and every definition that they rest on, in order."""
        self.open = [draft := _Draft(None, "")]
        specs = {key: scene.spec for key, scene in self.scenes.items()}
        terms = list(map(Translator(self, specs, CLAIM, in_claim=True).term, claims))
        needed = set(draft.needs)
        for key, defined in reversed(self.defined.items()):
            if key in needed:
                needed.update(defined.needs)
        return terms, [defined for key, defined in self.defined.items() if key in needed]

    def variable(self, name: str) -> str:
        return self.names.of(("variable", name), name)

    def _define(self, key: _Key, label: str, write: Callable[[_Draft], str]) -> Callee:
        if (caller := self.open[-1]).key == key and caller.may_recur:
            caller.recurs = caller.reads_rows = True
            return Callee(self, Defined(caller.name, "", True, ()))
        if key not in self.defined:
            if any(draft.key == key for draft in self.open):
                raise LeftOut(f"{label} recurs through an agent or another entry: no translation")
            draft = _Draft(
                key, self.names.of(key, label if key[0] == MAIN else f"{key[0]}.{label}")
            )
            self.open.append(draft)
            text = write(draft)
            self.open.pop()
            self.defined[key] = Defined(draft.name, text, draft.reads_rows, tuple(draft.needs))
        self.open[-1].needs.append(key)
        return Callee(self, self.defined[key])

    def _within(self, scene: str, *variables: str, reader: str = READER) -> Translator:
        terms = {name: Term(self.variable(name)) for name in variables}
        return Translator(self, {scene: self.scenes[scene].spec}, reader, terms)

    def value(self, scene: str, name: str) -> Callee:
        """What a bare name stands for: a parameter, a definition, a domain or a data table."""
        spec = self.scenes[scene].spec
        found = spec.definition(name)
        if name in spec.parameters:
            body = apply("cases", string(name), SETTINGS, literal(spec.defaults[name]))
        elif found and not found[0].variables:
            return self.entry(scene, name)
        elif spec.is_domain(name):
            return self._domain(scene, name)
        else:
            body = literal(spec.data[name].value)
        return self._define((scene, "value", name), name, lambda draft: draft.definition((), body))

    def _domain(self, scene: str, name: str) -> Callee:
        spec = self.scenes[scene].spec

        def members() -> Term:
            if name in spec.domains:
                content = spec.domains[name].content
                if isinstance(content, Table):
                    return literal(tuple(content.keys))
                return self._within(scene, reader=CLAIM).term(content)
            if name in ("words", "prefixes"):
                return apply(f"{name}Of", self._members(scene, "utterances"))
            if name == "worlds":
                return Term("undefined")
            entries = listed(map(literal, spec.lexicon))
            worlds = self._members(scene, "worlds") if "worlds" in spec.domains else literal(())
            return apply("entriesOf", entries, self.attributes(scene), worlds)

        return self._define((scene, "domain", name), name, lambda d: d.definition((), members()))

    def _members(self, scene: str, name: str) -> Term:
        return self._domain(scene, name).call(CLAIM)

    def attributes(self, scene: str) -> Term:
        records = self.scenes[scene].spec.attributes
        if not records:
            return listed(())

        def write(draft: _Draft) -> str:
            rows = (f"({literal(k).text}, {literal(v).text})" for k, v in records.items())
            return f"def {draft.name} : Table := [\n  " + ",\n  ".join(rows) + "]"

        return Term(self._define((scene, "attributes", ""), "attributes", write).defined.name)

    def entry(self, scene: str, name: str) -> Callee:
        """A definition or an agent."""

        def write(draft: _Draft) -> str:
            program = self.scenes[scene].program
            definition = program.definition(name)
            reader = SCORE if definition.outcome_count else READER
            within = self._within(scene, *definition.variables, reader=reader)
            within = replace(within, standard=definition.standard, level=program.level(name))
            draft.may_recur = not definition.outcome_count
            body = within.term(definition.body)
            variables = [self.variable(each) for each in definition.variables]
            written = "" if isinstance(definition.body, tree.Cases) else definition.body.text
            heading = comment(f"{definition.head.text}: {written}")
            if definition.outcome_count:
                return f"{heading}\n{self._agent(scene, definition, draft, body)}"
            if variables:
                body = Term(f"needs [{', '.join(variables)}] <| {body.text}")
            if draft.recurs:
                inputs = " ".join([READER, SETTINGS, *variables])
                step = f"(fun {draft.name} {inputs} => {body.text})"
                body = apply("repeated", "deepest", f"(fun {inputs} => inexact)", step, inputs)
            return f"{heading}\n{draft.definition(variables, body)}"

        return self._define((scene, "entry", name), name, write)

    def _agent(self, scene: str, definition: Definition, draft: _Draft, score: Term) -> str:
        spec, count = self.scenes[scene].spec, definition.outcome_count
        variables = [self.variable(each) for each in definition.variables]
        domains = [
            self._members(scene, node.name)
            if isinstance(node, tree.Name) and spec.is_domain(node.name)
            else self._within(scene, reader=CLAIM).term(node)
            for node in definition.domains
        ]
        pairs = list(zip(variables, domains, strict=True))
        outcomes, givens = listed(map(Term, variables[:count])), variables[count:]
        row = apply("scored", outcomes, apply(f"{draft.name}.score", SETTINGS, *variables))
        for variable, domain in reversed(pairs[:count]):
            row = binding(apply("each", domain), variable, row)
        own_row = apply(f"{draft.name}.row", SETTINGS, *givens)
        read = apply("normalised", READER, own_row, listed(domains[:count]), outcomes)
        for variable, domain in reversed(pairs[count:]):
            read = binding(apply("member", domain, variable), variable, read)
        draft.reads_rows = True
        return (
            f"def {draft.name}.score {_binders(variables)} : Value :=\n{indented(score)}\n"
            f"def {draft.name}.row {_binders(givens)} : List Value :=\n{indented(row)}\n"
            f"{draft.definition(variables, read)}"
        )

    def built_in(self, scene: str, name: str, reader: str, arguments: Sequence[Term]) -> Term:
        """A call of `completions`, or of the `meaning`, `cost` or `prior` that the keys give."""
        if name == "completions":
            return apply("completionsIn", self._members(scene, "utterances"), *arguments)
        if name == "meaning" and any(d.key and d.key[1] == "lexicon" for d in self.open):
            # An entry that reads another goes straight to it, so that `meaning` need not recur.
            for text in self.scenes[scene].spec.lexicon:
                if literal(text) == arguments[0]:
                    w = self.variable("w")
                    degree = apply("degree", self._word(scene, text).call(reader, Term(w)), w)
                    member = apply("member", self._members(scene, "worlds"), arguments[1])
                    return binding(member, w, degree)
        write = {"meaning": self._meaning, "cost": self._cost, "prior": self._prior}[name]
        callee = self._define((scene, "built in", name), name, lambda draft: write(scene, draft))
        return callee.call(reader, *arguments)

    def _weights(self, scene: str, entry: Entry, otherwise: str) -> Term:
        within, content = self._within(scene, "w"), entry.content
        if isinstance(content, Node):
            return within.term(content)
        if content.values is None:
            return literal(tuple(content.keys))
        pairs = zip(map(literal, content.keys), map(within.term, content.values), strict=True)
        return apply("cases", self.variable("w"), table(pairs), otherwise)

    def _word(self, scene: str, text: Value) -> Callee:
        def write(draft: _Draft) -> str:
            body = self._weights(scene, self.scenes[scene].spec.lexicon[text], "0")
            return draft.definition([self.variable("w")], body)

        label = text_of(text) if isinstance(text, TEXT) else source_text(text)
        return self._define((scene, "lexicon", text), f"lexicon {label}", write)

    def _meaning(self, scene: str, draft: _Draft) -> str:
        u, w = self.variable("u"), self.variable("w")
        worlds = self._members(scene, "worlds")
        lexicon = table(
            (literal(text), self._word(scene, text).call(READER, Term(w)))
            for text in self.scenes[scene].spec.lexicon
        )
        body = apply("meaningIn", worlds, self.attributes(scene), lexicon, u, w)
        return draft.definition([u, w], binding(apply("member", worlds, w), w, body))

    def _prior(self, scene: str, draft: _Draft) -> str:
        w, entry = self.variable("w"), self.scenes[scene].spec.prior
        weight = self._weights(scene, entry, "undefined") if entry else literal(1)
        weights = Term(f"fun {w} => {weight.text}", Rank.OPERATOR)
        return draft.definition([w], apply("priorIn", self._members(scene, "worlds"), weights, w))

    def _cost(self, scene: str, draft: _Draft) -> str:
        u, within = self.variable("u"), self._within(scene, "word")
        entry = self.scenes[scene].spec.cost
        costs = table(
            (literal(text), replace(within, variables={"word": literal(text)}).term(node))
            for text, node in self.scenes[scene].listed_costs.items()
        )
        rule = entry.content if entry else None
        other = within.term(rule) if isinstance(rule, Node) else literal(0)
        others = Term(f"fun {self.variable('word')} => {other.text}", Rank.OPERATOR)
        return draft.definition([u], apply("costIn", costs, others, u))
