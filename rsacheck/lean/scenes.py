"""The Lean definitions of one file's scenes, each written when a claim first needs it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from rsacheck.evaluation.scene import Scene
from rsacheck.lean.expressions import Translator
from rsacheck.lean.source import (
    READER,
    SETTINGS,
    LeftOut,
    Names,
    Rank,
    Source,
    apply,
    binding,
    comment,
    indented,
    listed,
    literal,
    string,
    table,
)
from rsacheck.model.scenes import MAIN, Entry, Table
from rsacheck.resolution import terms
from rsacheck.resolution.terms import Function, Owner, Term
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

    def call(self, reader: str, *arguments: Source) -> Source:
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

    def definition(self, variables: Sequence[str], body: Source) -> str:
        reader = f" ({READER} : Reader)" if self.reads_rows else ""
        return f"def {self.name}{reader} {_binders(variables)} : Value :=\n{indented(body)}"


def _binders(variables: Sequence[str]) -> str:
    return f"({SETTINGS} : Table)" + (f" ({' '.join(variables)} : Value)" if variables else "")


class Definitions:
    def __init__(self, scenes: Mapping[str, Scene]) -> None:
        self.scenes = scenes
        self.keys: dict[Owner, str] = {scene.program: key for key, scene in scenes.items()}
        self.names = Names()
        self.defined: dict[_Key, Defined] = {}  # each stands after those that it needs
        self.open: list[_Draft] = []

    def claims(self, claims: Sequence[Term]) -> tuple[list[Source], list[Defined]]:
        """The claims in Lean, and every definition that they rest on, in order."""
        self.open = [draft := _Draft(None, "")]
        sources = list(map(Translator(self, CLAIM, in_claim=True).source, claims))
        needed = set(draft.needs)
        for key, defined in reversed(self.defined.items()):
            if key in needed:
                needed.update(defined.needs)
        return sources, [defined for key, defined in self.defined.items() if key in needed]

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

    def _written(self, scene: str, node: Node, *variables: str, reader: str = READER) -> Source:
        """An expression under one of a scene's keys."""
        body = self.scenes[scene].program.body(node, *variables)
        return Translator(self, reader).source(body.term)

    def _constant(self, owner: Owner, name: str, body: Source) -> Callee:
        key = self.keys[owner], "value", name
        return self._define(key, name, lambda draft: draft.definition((), body))

    def parameter(self, scene: Owner, name: str) -> Callee:
        if name in scene.spec.unset:
            raise LeftOut("it reads a trial, or a parameter that has no value of its own")
        default = literal(scene.spec.defaults[name])
        return self._constant(scene, name, apply("cases", string(name), SETTINGS, default))

    def data(self, scene: Owner, name: str) -> Callee:
        return self._constant(scene, name, literal(scene.spec.data[name].value))

    def domain(self, scene: Owner, name: str) -> Callee:
        return self._domain(self.keys[scene], name)

    def _domain(self, scene: str, name: str) -> Callee:
        spec = self.scenes[scene].spec

        def members() -> Source:
            if name in spec.domains:
                content = spec.domains[name].content
                if isinstance(content, Table):
                    return literal(tuple(content.keys))
                return self._written(scene, content, reader=CLAIM)
            if name in ("words", "prefixes"):
                return apply(f"{name}Of", self._members(scene, "utterances"))
            if name == "worlds":
                return Source("undefined")
            entries = listed(map(literal, spec.lexicon))
            worlds = self._members(scene, "worlds") if "worlds" in spec.domains else literal(())
            return apply("entriesOf", entries, self.attributes(self.scenes[scene].program), worlds)

        return self._define((scene, "domain", name), name, lambda d: d.definition((), members()))

    def _members(self, scene: str, name: str) -> Source:
        return self._domain(scene, name).call(CLAIM)

    def attributes(self, scene: Owner) -> Source:
        records = scene.spec.attributes
        if not records:
            return listed(())

        def write(draft: _Draft) -> str:
            rows = (f"({literal(k).text}, {literal(v).text})" for k, v in records.items())
            return f"def {draft.name} : Table := [\n  " + ",\n  ".join(rows) + "]"

        return Source(
            self._define((self.keys[scene], "attributes", ""), "attributes", write).defined.name
        )

    def entry(self, scene: Owner, name: str) -> Callee:
        """A definition or an agent."""

        def write(draft: _Draft) -> str:
            function = scene.function(name)
            definition = function.definition
            draft.may_recur = not definition.outcome_count
            body = Translator(self, SCORE if definition.outcome_count else READER).source(
                function.term
            )
            variables = [self.variable(each) for each in definition.variables]
            written = "" if isinstance(function.term, terms.Cases) else definition.body.text
            heading = comment(f"{definition.head.text}: {written}")
            if definition.outcome_count:
                return f"{heading}\n{self._agent(function, draft, body)}"
            if variables:
                body = Source(f"needs [{', '.join(variables)}] <| {body.text}")
            if draft.recurs:
                inputs = " ".join([READER, SETTINGS, *variables])
                step = f"(fun {draft.name} {inputs} => {body.text})"
                body = apply("repeated", "deepest", f"(fun {inputs} => inexact)", step, inputs)
            return f"{heading}\n{draft.definition(variables, body)}"

        return self._define((self.keys[scene], "entry", name), name, write)

    def _agent(self, agent: Function, draft: _Draft, score: Source) -> str:
        count = agent.definition.outcome_count
        variables = [self.variable(each.name) for each in agent.variables]
        domains = list(map(Translator(self, CLAIM).source, agent.domains))
        pairs = list(zip(variables, domains, strict=True))
        outcomes, givens = listed(map(Source, variables[:count])), variables[count:]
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

    def built_in(self, call: terms.BuiltInCall, reader: str, arguments: Sequence[Source]) -> Source:
        """A call of `completions`, or of the `meaning`, `cost` or `prior` that the keys give."""
        scene, name = self.keys[call.scene], call.function.name
        if name == "completions":
            return apply("completionsIn", self._members(scene, "utterances"), *arguments)
        if name == "meaning" and any(d.key and d.key[1] == "lexicon" for d in self.open):
            # An entry that reads another goes straight to it, so that `meaning` need not recur.
            for text in self.scenes[scene].spec.lexicon:
                if literal(text) == arguments[0]:
                    w = self.variable("w")
                    degree = apply("degree", self._word(scene, text).call(reader, Source(w)), w)
                    member = apply("member", self._members(scene, "worlds"), arguments[1])
                    return binding(member, w, degree)
        write = {"meaning": self._meaning, "cost": self._cost, "prior": self._prior}[name]
        callee = self._define((scene, "built in", name), name, lambda draft: write(scene, draft))
        return callee.call(reader, *arguments)

    def _weights(self, scene: str, entry: Entry, otherwise: str) -> Source:
        content = entry.content
        if isinstance(content, Node):
            return self._written(scene, content, "w")
        if content.values is None:
            return literal(tuple(content.keys))
        weights = (self._written(scene, node, "w") for node in content.values)
        pairs = zip(map(literal, content.keys), weights, strict=True)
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
            (literal(text), self._word(scene, text).call(READER, Source(w)))
            for text in self.scenes[scene].spec.lexicon
        )
        body = apply(
            "meaningIn", worlds, self.attributes(self.scenes[scene].program), lexicon, u, w
        )
        return draft.definition([u, w], binding(apply("member", worlds, w), w, body))

    def _prior(self, scene: str, draft: _Draft) -> str:
        w, entry = self.variable("w"), self.scenes[scene].spec.prior
        weight = self._weights(scene, entry, "undefined") if entry else literal(1)
        weights = Source(f"fun {w} => {weight.text}", Rank.OPERATOR)
        return draft.definition([w], apply("priorIn", self._members(scene, "worlds"), weights, w))

    def _cost(self, scene: str, draft: _Draft) -> str:
        u, program = self.variable("u"), self.scenes[scene].program

        def listed_cost(text: Value, node: Node) -> tuple[Source, Source]:
            body = program.body(node, "word")
            known = {body.variables[0]: literal(text)}
            return literal(text), Translator(self, READER, known).source(body.term)

        costs = table(listed_cost(*pair) for pair in self.scenes[scene].listed_costs.items())
        rule = program.spec.cost.content if program.spec.cost else None
        other = self._written(scene, rule, "word") if isinstance(rule, Node) else literal(0)
        others = Source(f"fun {self.variable('word')} => {other.text}", Rank.OPERATOR)
        return draft.definition([u], apply("costIn", costs, others, u))
