"""The Lean definitions of one file's scenes, each written when a claim first needs it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from rsacheck.base.values.kinds import TEXT, Value
from rsacheck.base.values.printing import source_text, text_of
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.language.model.scenes import Entry, Settings, Table, qualified_name
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Function, OutcomeSlot, Owner, Term
from rsacheck.language.syntax.tree import Syntax
from rsacheck.tools.lean.expressions import BLANK, Levels, Translator
from rsacheck.tools.lean.source import (
    READER,
    LeanRank,
    LeanTerm,
    LeftOut,
    Names,
    apply,
    binding,
    comment,
    indented,
    listed,
    literal,
    table,
)

CLAIM, SCORE = "aClaim", "aScore"
_Key = tuple[str, str, Value]  # a scene, a kind of entry, and its name
_Parameter = tuple[str, str]  # a scene, and the name of one of its parameters


@dataclass(frozen=True)
class Defined:
    name: str
    text: str
    reads_rows: bool  # so it must be told whether a claim or a score is reading
    parameters: tuple[_Parameter, ...]  # all that it reads, which are its first arguments
    needs: tuple[_Key, ...]


@dataclass(frozen=True)
class DefinedCallee:
    definitions: Definitions
    defined: Defined

    def call(self, reader: str, *arguments: LeanTerm) -> LeanTerm:
        caller, defined = self.definitions.open[-1], self.defined
        caller.parameters.update(defined.parameters)
        caller.reads_rows |= defined.reads_rows and reader == READER
        parameters = map(self.definitions.name_of, defined.parameters)
        return apply(defined.name, *[reader] * defined.reads_rows, *parameters, *arguments)


class _Draft:
    def __init__(self, key: _Key | None, name: str, name_of: Callable[[_Parameter], str]) -> None:
        self.key, self.name, self.name_of = key, name, name_of
        self.reads_rows = self.may_recur = self.recurs = False
        self.parameters: set[_Parameter] = set()
        self.passes_itself: tuple[_Parameter, ...] = ()
        self.needs: list[_Key] = []

    def inputs(self, variables: Sequence[str]) -> list[str]:
        return [*map(self.name_of, sorted(self.parameters)), *variables]

    def definition(self, variables: Sequence[str], body: LeanTerm, part: str = "") -> str:
        inputs = self.inputs(variables)
        reader = f" ({READER} : Reader)" if self.reads_rows and not part else ""
        binders = f" ({' '.join(inputs)} : Value)" if inputs else ""
        return f"def {self.name}{part}{reader}{binders} : Value :=\n{indented(body)}"


def _needing(values: Sequence[LeanTerm], body: LeanTerm) -> LeanTerm:
    for value in reversed(values):
        body = LeanTerm(f"need {value.at(LeanRank.ATOM)} <| {body.text}", LeanRank.OPERATOR)
    return body


def _let(values: Mapping[str, LeanTerm], body: LeanTerm) -> LeanTerm:
    start = "".join(f"let {name} : Value := {value.text}; " for name, value in values.items())
    return LeanTerm(start + body.text, LeanRank.OPERATOR) if values else body


class Definitions:
    def __init__(self, scenes: Mapping[str, ReadyScene], levels: Levels) -> None:
        self.scenes, self.levels = scenes, levels
        self.keys: dict[Owner, str] = {scene.program: key for key, scene in scenes.items()}
        self.names = Names()
        self.defined: dict[_Key, Defined] = {}  # each stands after those that it needs
        self.open: list[_Draft] = []

    def claims(
        self, claims: Sequence[Term], settings: Settings
    ) -> tuple[list[LeanTerm], list[str]]:
        """The claims in Lean, and every definition that they rest on, in order."""
        sources, needed = [], set[_Key]()
        for claim in claims:
            self.open = [draft := _Draft(None, "", self.name_of)]
            body = Translator(self, CLAIM, in_claim=True).source(claim)
            read = sorted(draft.parameters)
            sources.append(_let({self.name_of(p): self._value(p, settings) for p in read}, body))
            needed.update(draft.needs)
        for key, defined in reversed(self.defined.items()):
            if key in needed:
                needed.update(defined.needs)
        return sources, [defined.text for key, defined in self.defined.items() if key in needed]

    def _value(self, parameter: _Parameter, settings: Settings) -> LeanTerm:
        spec, name = self.scenes[parameter[0]].spec, parameter[1]
        if name in settings:
            return literal(settings[name])
        return LeanTerm("undefined") if name in spec.unset else literal(spec.defaults[name])

    def variable(self, name: str) -> str:
        return self.names.of(("variable", name), name)

    def name_of(self, parameter: _Parameter) -> str:
        return self.names.of(("parameter", parameter), qualified_name(*parameter))

    def _define(self, key: _Key, label: str, write: Callable[[_Draft], str]) -> DefinedCallee:
        if (caller := self.open[-1]).key == key and caller.may_recur:
            caller.recurs = caller.reads_rows = True
            return DefinedCallee(self, Defined(caller.name, "", True, caller.passes_itself, ()))
        if key not in self.defined:
            if any(draft.key == key for draft in self.open):
                raise LeftOut(f"no translation: {label} recurs through an agent or another entry")
            draft = _Draft(key, self.names.of(key, qualified_name(key[0], label)), self.name_of)
            self.open.append(draft)
            text = write(draft)
            parameters = tuple(sorted(draft.parameters))
            if draft.recurs:  # only now is it known what it must pass to itself
                draft.passes_itself = parameters
                text = write(draft)
            self.open.pop()
            self.defined[key] = Defined(
                draft.name, text, draft.reads_rows, parameters, tuple(draft.needs)
            )
        self.open[-1].needs.append(key)
        return DefinedCallee(self, self.defined[key])

    def _written(self, scene: str, node: Syntax, *variables: str, reader: str = READER) -> LeanTerm:
        """Translates an expression that is written under one of a scene's keys."""
        body = self.scenes[scene].program.body(node, *variables)
        return Translator(self, reader).source(body.term)

    def parameter(self, scene: Owner, name: str) -> LeanTerm:
        parameter = self.keys[scene], name
        self.open[-1].parameters.add(parameter)
        return LeanTerm(self.name_of(parameter))

    def at(self, settings: Mapping[str, LeanTerm], body: Callable[[], LeanTerm]) -> LeanTerm:
        """Translates an `at`. A setting reaches every scene that has a parameter of its name."""
        draft = self.open[-1]
        outer, draft.parameters = draft.parameters, set()
        inside = body()
        changed = sorted(each for each in draft.parameters if each[1] in settings)
        draft.parameters = outer | draft.parameters.difference(changed)
        values = {self.name_of(each): settings[each[1]] for each in changed}
        if len(values) > 1:  # all at once, since one value may read another's old one
            inside = apply(f"(fun ({' '.join(values)} : Value) => {inside.text})", *values.values())
        else:
            inside = _let(values, inside)
        return _needing([*settings.values()], inside)

    def data(self, scene: Owner, name: str) -> DefinedCallee:
        def write(draft: _Draft) -> str:
            return draft.definition((), literal(scene.spec.data[name].value))

        return self._define((self.keys[scene], "data", name), name, write)

    def domain(self, scene: Owner, name: str) -> DefinedCallee:
        return self._domain(self.keys[scene], name)

    def _domain(self, scene: str, name: str) -> DefinedCallee:
        spec = self.scenes[scene].spec

        def members() -> LeanTerm:
            if name in spec.domains:
                content = spec.domains[name].content
                if isinstance(content, Table):
                    return literal(tuple(content.keys))
                return self._written(scene, content, reader=CLAIM)
            if name in ("words", "prefixes"):
                return apply(f"{name}Of", self._members(scene, "utterances"))
            if name == "worlds":
                return LeanTerm("undefined")
            entries = listed(map(literal, spec.lexicon))
            worlds = self._members(scene, "worlds") if "worlds" in spec.domains else literal(())
            return apply("entriesOf", entries, self.attributes(self.scenes[scene].program), worlds)

        return self._define((scene, "domain", name), name, lambda d: d.definition((), members()))

    def _members(self, scene: str, name: str) -> LeanTerm:
        return self._domain(scene, name).call(CLAIM)

    def attributes(self, scene: Owner) -> LeanTerm:
        records = scene.spec.attributes
        if not records:
            return listed(())

        def write(draft: _Draft) -> str:
            rows = (f"({literal(k).text}, {literal(v).text})" for k, v in records.items())
            return f"def {draft.name} : Table := [\n  " + ",\n  ".join(rows) + "]"

        return LeanTerm(
            self._define((self.keys[scene], "attributes", ""), "attributes", write).defined.name
        )

    def entry(self, scene: Owner, name: str) -> DefinedCallee:
        """The Lean definition of one of a scene's definitions or agents."""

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
            for variable in reversed(variables):  # a leaf is cheaper to redo than to remember
                given = binding(apply("given", variable), variable, body)
                body = _needing([LeanTerm(variable)], body) if function.is_leaf else given
            if draft.recurs:
                inputs = " ".join([READER, *draft.inputs(variables)])
                step = f"(fun {draft.name} {inputs} => {body.text})"
                body = apply("repeated", "deepest", f"(fun {inputs} => undecided)", step, inputs)
            return f"{heading}\n{draft.definition(variables, body)}"

        return self._define((self.keys[scene], "entry", name), name, write)

    def _agent(self, agent: Function, draft: _Draft, score: LeanTerm) -> str:
        count = agent.definition.outcome_count
        variables = [self.variable(each.name) for each in agent.variables]
        domains = list(map(Translator(self, CLAIM).source, agent.domains))
        pairs = list(zip(variables, domains, strict=True))
        givens = variables[count:]
        own_score = apply(f"{draft.name}.score", *draft.inputs(variables))
        row = listed([own_score])
        read = apply(
            "share", READER, own_score, apply(f"{draft.name}.total", *draft.inputs(givens))
        )
        for variable, domain in reversed(pairs[:count]):
            row = binding(apply("each", domain), variable, row)
            read = binding(apply("over", domain, variable), variable, read)
        for variable, domain in reversed(pairs[count:]):
            read = binding(apply("member", domain, variable), variable, read)
        draft.reads_rows = True
        return "\n".join(
            [
                draft.definition(variables, score, ".score"),
                draft.definition(givens, apply("rowTotal", row), ".total"),
                draft.definition(variables, read),
            ]
        )

    def distribution(
        self, scene: Owner, name: str, pattern: tuple[OutcomeSlot, ...]
    ) -> DefinedCallee:
        """Defines a distribution, whose arguments are the fixed outcomes and then the givens."""
        agent = scene.function(name)
        variables = [self.variable(each.name) for each in agent.variables]
        kinds = dict(zip(variables, pattern, strict=False))
        opened = [each for each in kinds if kinds[each] is OutcomeSlot.OPEN]

        def write(draft: _Draft) -> str:
            asked = (
                BLANK if kinds.get(v) is OutcomeSlot.SUMMED else LeanTerm(v) for v in variables
            )
            outcome = apply("oneList", listed(map(LeanTerm, opened)))
            probability = self.entry(scene, name).call(READER, *asked)
            body = listed([apply("list", listed([outcome, probability]))])
            for variable in reversed(opened):
                domain = Translator(self, CLAIM).source(agent.domains[variables.index(variable)])
                body = binding(apply("each", domain), variable, body)
            body = apply("outcomes", body)
            if OutcomeSlot.FIXED in pattern:
                body = apply("conditioned", READER, body)
            inputs = [v for v in variables if kinds.get(v, OutcomeSlot.FIXED) is OutcomeSlot.FIXED]
            return draft.definition(inputs, body)

        marks = ", ".join("·" if each is OutcomeSlot.FIXED else each.value for each in pattern)
        label = f"{name}({marks})"
        return self._define((self.keys[scene], "distribution", label), label, write)

    def built_in(
        self, call: terms.BuiltInCall, reader: str, arguments: Sequence[LeanTerm]
    ) -> LeanTerm:
        """A call of `completions`, or of the `meaning`, `cost` or `prior` that the keys give."""
        scene, name = self.keys[call.scene], call.function.name
        if name == "completions":
            return apply("completionsIn", self._members(scene, "utterances"), *arguments)
        if name == "meaning" and any(d.key and d.key[1] == "lexicon" for d in self.open):
            # An entry that reads another goes straight to it, so that `meaning` need not recur.
            for text in self.scenes[scene].spec.lexicon:
                if literal(text) == arguments[0]:
                    w = self.variable("w")
                    degree = apply("degree", self._word(scene, text).call(reader, LeanTerm(w)), w)
                    member = apply("member", self._members(scene, "worlds"), arguments[1])
                    return binding(member, w, degree)
        write = {"meaning": self._meaning, "cost": self._cost, "prior": self._prior}[name]
        callee = self._define((scene, "built in", name), name, lambda draft: write(scene, draft))
        return callee.call(reader, *arguments)

    def _weights(self, scene: str, entry: Entry, otherwise: str) -> LeanTerm:
        content = entry.content
        if isinstance(content, Syntax):
            return self._written(scene, content, "w")
        if content.values is None:
            return literal(tuple(content.keys))
        weights = (self._written(scene, node, "w") for node in content.values)
        pairs = zip(map(literal, content.keys), weights, strict=True)
        return apply("cases", self.variable("w"), table(pairs), otherwise)

    def _word(self, scene: str, text: Value) -> DefinedCallee:
        def write(draft: _Draft) -> str:
            body = self._weights(scene, self.scenes[scene].spec.lexicon[text], "0")
            return draft.definition([self.variable("w")], body)

        label = text_of(text) if isinstance(text, TEXT) else source_text(text)
        return self._define((scene, "lexicon", text), f"lexicon {label}", write)

    def _meaning(self, scene: str, draft: _Draft) -> str:
        u, w = self.variable("u"), self.variable("w")
        worlds = self._members(scene, "worlds")
        lexicon = table(
            (literal(text), self._word(scene, text).call(READER, LeanTerm(w)))
            for text in self.scenes[scene].spec.lexicon
        )
        attributes = self.attributes(self.scenes[scene].program)
        body = apply("meaningIn", self._every_world(scene), attributes, lexicon, u, w)
        return draft.definition([u, w], binding(apply("member", worlds, w), w, body))

    def _every_world(self, scene: str) -> LeanTerm:
        """The worlds of all trials, since an attribute of any trial's world is a word in all."""
        for_each = self.scenes[scene].spec.for_each
        if for_each is None or self.scenes[scene].display is None:
            return apply("membersOf", self._members(scene, "worlds"))
        trial = self.variable("each trial")
        own = self.at({for_each.variable: LeanTerm(trial)}, lambda: self._members(scene, "worlds"))
        trials = self._written(scene, for_each.items, reader=CLAIM)
        return binding(apply("each", trials), trial, apply("membersOf", own))

    def _prior(self, scene: str, draft: _Draft) -> str:
        w, entry = self.variable("w"), self.scenes[scene].spec.prior
        weight = self._weights(scene, entry, "undefined") if entry else literal(1)
        weights = LeanTerm(f"fun {w} => {weight.text}", LeanRank.OPERATOR)
        return draft.definition([w], apply("priorIn", self._members(scene, "worlds"), weights, w))

    def _cost(self, scene: str, draft: _Draft) -> str:
        u, program = self.variable("u"), self.scenes[scene].program

        def listed_cost(text: Value, node: Syntax) -> tuple[LeanTerm, LeanTerm]:
            body = program.body(node, "word")
            known = {body.variables[0]: literal(text)}
            return literal(text), Translator(self, READER, known).source(body.term)

        costs = table(listed_cost(*pair) for pair in self.scenes[scene].listed_costs.items())
        rule = program.spec.cost.content if program.spec.cost else None
        other = self._written(scene, rule, "word") if isinstance(rule, Syntax) else literal(0)
        others = LeanTerm(f"fun {self.variable('word')} => {other.text}", LeanRank.OPERATOR)
        return draft.definition([u], apply("costIn", costs, others, u))
