"""How each number in a claim comes about, from the claim down to meanings and priors.

It asks the evaluator for every value that it shows, and only arranges them.
"""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from rsacheck.errors import InputError, Undecided
from rsacheck.evaluation import logic
from rsacheck.evaluation.calls import REPLACEABLE, own_entry
from rsacheck.evaluation.compiler import Compiler
from rsacheck.evaluation.model import Model
from rsacheck.evaluation.program import Scope
from rsacheck.model.scenes import Definition, Entry, Settings, Table, at_level
from rsacheck.numbers.arithmetic import is_zero
from rsacheck.proving.ladder import RUNGS, Ladder, Rung
from rsacheck.showing import display
from rsacheck.showing.evidence import assignments
from rsacheck.syntax import tree
from rsacheck.syntax.source import Scalar
from rsacheck.syntax.tree import Node
from rsacheck.values import UNKNOWN, Value, brief, is_exact, tokens

_MOST_ITEMS = 8
_SMALL_MODEL = 20_000


@dataclass
class Step:
    title: str
    lines: list[list[str]] = field(default_factory=list)


@dataclass
class Derivation:
    claim: list[str]
    steps: list[Step]
    left_out: int
    empty_rows: list[str]


@dataclass(frozen=True)
class _Context:
    model: Model
    scope: Scope
    bindings: dict[str, Value] = field(default_factory=dict)
    definition: Definition | None = None
    level: int | None = None

    def value(self, node: Node) -> Value:
        compiler = Compiler(self.scope, tuple(self.bindings), self.definition, self.level)
        return compiler.finish(node).run(self.model, tuple(self.bindings.values()))

    def holds(self, node: Node) -> bool:
        return logic.decided(self.model, self.value(node))

    def text(self, value: Value) -> str:
        if value is UNKNOWN:
            return "undecided"
        settled = display.settled(self.model.numbers, value, [])
        shown = display.show(settled, 4).text
        return shown.partition(" (")[0] if display.is_number(settled) else shown

    def cases(self, loops: tuple[tree.Loop, ...]) -> Iterator[_Context]:
        if not loops:
            yield self
            return
        loop = loops[0]
        for item in self.value(loop.items):
            values = item if len(loop.variables) > 1 else (item,)
            inner = replace(
                self, bindings=self.bindings | dict(zip(loop.variables, values, strict=True))
            )
            if all(map(inner.holds, loop.conditions)):
                yield from inner.cases(loops[1:])


def derive(ladder: Ladder, claim: Node, settings: Settings, most_steps: int) -> Derivation:
    trial = Ladder(ladder.scenes)
    trial.decide(claim, settings)
    # Normal forms show more values exactly, and a small model can afford them.
    first = trial.engines[Rung.TABLES]
    small = first.stack.size < _SMALL_MODEL and not first.measured and not first.used_tables

    def task(model: Model) -> Derivation:
        context = _Context(model, ladder.scope)
        context.value(claim)
        empty = [
            _qualified(each, agent.describe(givens), model)  # type: ignore[arg-type]
            for each in model.engine.models.values()
            for agent in each.agents.values()
            for givens, row in agent.rows.values.items()
            if not row
        ]
        writer = _Writer(model)
        head = [claim.text, writer.render(claim, context, True)]
        steps: list[Step] = []
        while writer.pending and len(steps) < most_steps:
            steps.append(writer.pending.popleft()())
        return Derivation(head, steps, len(writer.pending), empty)

    return trial.climb(task, settings, RUNGS[RUNGS.index(Rung.FORMS if small else Rung.BALLS) :])


def _qualified(model: Model, call: str, base: Model) -> str:
    changed = {n: v for n, v in model.overrides.items() if base.overrides.get(n) is not v}
    call = f"{model.key}.{call}" if model.key else call
    return f"{call} at {assignments(changed)}" if changed else call


class _Writer:
    def __init__(self, base: Model) -> None:
        self.base = base
        self.pending: deque[Callable[[], Step]] = deque()
        self.seen: set[object] = set()
        # The outcomes of each row that were asked for, with None for one that is summed out.
        self.wanted: dict[object, list[tuple[Value, ...]]] = {}

    def render(self, node: Node, context: _Context, numeric: bool) -> str:
        """The expression with its variables filled in, and its calls too if `numeric`."""
        try:
            return self._render(node, context, numeric)
        except (InputError, Undecided):  # a part that the evaluation never reached
            return "…"

    def _render(self, node: Node, context: _Context, numeric: bool) -> str:
        match node:
            case tree.Name(name="_") | tree.Open() | tree.Constant():
                return node.text
            case tree.Conditional():
                branch = node.then if context.holds(node.condition) else node.otherwise
                return self._render(branch, context, numeric)
            case tree.Cases():
                chosen = context.bindings[node.variable]
                pairs = zip(node.keys, node.branches, strict=True)
                matching = (
                    b for key, b in pairs if logic.equal(context.model, key.value, chosen) is True
                )
                return self._render(next(matching, node.otherwise or node), context, numeric)
            case tree.Comprehension():
                return f"[{self._items(node, context, numeric)}]"
            case tree.Name() | tree.Attribute() | tree.Index():
                if isinstance(node, tree.Name) and node.name not in context.bindings:
                    self._follow(tree.Call(None, node.name, (), None, {}), context)
                return context.text(context.value(node))
            case tree.Call():
                return self._call(node, context, numeric)
            case tree.ListOf():
                return f"[{', '.join(self.render(item, context, numeric) for item in node.items)}]"
        return self._operators(node, context, numeric)

    def _operators(self, node: Node, context: _Context, numeric: bool) -> str:
        assert isinstance(node.origin, Scalar)
        written, position, parts = node.origin.text, node.start, []
        stopped = False
        for place, child in enumerate(node.children()):
            stopped = stopped and isinstance(node, tree.Chain) and node.operators[place - 1] == "*"
            text = "…" if stopped else self.render(child, context, numeric)
            before = written[position : child.start]
            tight = isinstance(node, tree.Power | tree.Unary) or "/" in before
            compound = (text.startswith("-") and bool(before or tight)) or (
                tight and "/" in text and "(" not in text
            )
            parts += [before, f"({text})" if compound and not before.endswith("(") else text]
            position = child.end
            stopped = stopped or (
                isinstance(node, tree.Product) and numeric and text in ("0", "false")
            )
        return " ".join("".join([*parts, written[position : node.end]]).split())

    def _items(self, node: tree.Comprehension, context: _Context, numeric: bool) -> str:
        cases = list(context.cases(node.loops))
        shown = [self.render(node.element, case, numeric) for case in cases[:_MOST_ITEMS]]
        more = [f"… {len(cases) - _MOST_ITEMS} more"] if len(cases) > _MOST_ITEMS else []
        return ", ".join(shown + more)

    def _call(self, node: tree.Call, context: _Context, numeric: bool) -> str:
        name = at_level(node.name, context.level or 0)
        if name == "at" and node.keywords:
            settings = {key: context.value(value) for key, value in node.keywords.items()}
            inner = replace(context, model=context.model.changed(settings))
            text = self._render(node.arguments[0], inner, numeric)
            return f"({text})" if numeric else f"at({text}, {assignments(settings, '=')})"
        followed = self._follow(node, context)
        textual = name in ("append", "tokens", "steps", "completions") or node.keywords
        if followed and numeric:
            for argument in node.children():
                self.render(argument, context, True)
        if textual or (followed and numeric) or (node.givens is not None and numeric):
            return context.text(context.value(node))
        if len(node.arguments) == 1 and isinstance(node.arguments[0], tree.Comprehension):
            return f"{name}({self._items(node.arguments[0], context, numeric)})"
        groups = (node.arguments, node.givens or ())
        texts = [
            ", ".join(self.render(each, context, numeric) for each in group) for group in groups
        ]
        return f"{f'{node.scene}.' if node.scene else ''}{name}({' | '.join(filter(None, texts))})"

    def _follow(self, node: tree.Call, context: _Context) -> bool:
        """Queue a step for a call of one of the scene's own functions."""
        name = at_level(node.name, context.level or 0)
        standard = bool(context.definition and context.definition.standard)
        specs = context.scope.specs
        owners = [key for key, spec in specs.items() if own_entry(spec, name, standard)]
        scene = node.scene or (context.scope.home if not owners else owners[0])
        model = context.model if scene == context.scope.home else context.model.peers[scene]
        definition = own_entry(model.scene.spec, name, standard)
        bare = not node.arguments
        if (definition is None and (bare or name not in REPLACEABLE)) or (
            bare and definition and definition.variables
        ):
            return False
        is_agent = bool(definition and definition.outcome_count)
        arguments = tuple(map(context.value, (node.givens or ()) if is_agent else node.arguments))
        key = model, name, model.engine.stack.identity(arguments)
        if is_agent and all(each.text != "*" for each in node.arguments):
            outcome = tuple(None if n.text == "_" else context.value(n) for n in node.arguments)
            if outcome not in self.wanted.setdefault(key, []):
                self.wanted[key].append(outcome)
        if key not in self.seen:
            self.seen.add(key)
            if is_agent:
                self.pending.append(
                    lambda: self._row(model, name, arguments, self.wanted.get(key, []))
                )
            else:
                self.pending.append(lambda: self._function(model, name, arguments, definition))
        return True

    def _inside(self, model: Model, name: str, values: tuple[Value, ...]) -> tuple[Node, _Context]:
        program = model.scene.program
        definition = program.definition(name)
        bindings = dict(zip(definition.variables, values, strict=True))
        return definition.body, _Context(model, program, bindings, definition, program.level(name))

    def _equation(self, body: Node, context: _Context) -> str:
        forms = [self.render(body, context, False), self.render(body, context, True)]
        return " = ".join(dict.fromkeys([*forms, context.text(context.value(body))]))

    def _function(
        self, model: Model, name: str, arguments: tuple[Value, ...], definition: Definition | None
    ) -> Step:
        plain = _Context(model, model.scene.program)
        call = f"{name}({', '.join(map(plain.text, arguments))})" if arguments else name
        if definition:
            equation = self._equation(*self._inside(model, name, arguments))
        else:
            equation = self._from_table(plain, name, arguments)
        return Step(f"{_qualified(model, call, self.base)} = {equation}")

    def _from_table(self, context: _Context, name: str, arguments: tuple[Value, ...]) -> str:
        spec, semantics = context.model.scene.spec, context.model.semantics
        if name == "prior":
            value = context.text(semantics.prior(*arguments))
            weight = self._entry(spec.prior, context, "w", arguments[0])
            return f"{value}, " + (f"the weight {weight} normalised" if weight else "uniform")
        text = arguments[0]
        if name == "meaning":
            entry, listed = spec.lexicon.get(text), text in spec.lexicon
            variable, argument, sign = "w", arguments[1], " * "
            values = [
                semantics.meaning(each, argument)
                for each in (text, *tokens(text))[: 1 if listed else None]
            ]
        else:
            entry, listed = spec.cost, text in context.model.scene.listed_costs
            variable, argument, sign = "word", text, " + "
            values = [
                semantics.costs.get((each,))
                for each in (text, *tokens(text))[: 1 if listed else None]
            ]
        total, *parts = map(context.text, values)
        if len(parts) > 1:
            words = sign.join(map(brief, tokens(text)))
            return f"{sign.join(parts)} = {total}, from {words}"
        return (not is_zero(values[0]) and self._entry(entry, context, variable, argument)) or total

    def _entry(self, entry: Entry | None, context: _Context, variable: str, argument: Value) -> str:
        content = entry.content if entry else None
        if isinstance(content, Table):
            content = dict(zip(content.keys, content.values or (), strict=False)).get(argument)
        if content is None or isinstance(content, tree.Comprehension):
            return ""
        return self._equation(content, replace(context, bindings={variable: argument}))

    def _row(
        self, model: Model, name: str, givens: tuple[Value, ...], wanted: list[tuple[Value, ...]]
    ) -> Step:
        agent, plain = model.agents[name], _Context(model, model.scene.program)
        givens = agent.members(agent.given_domains, givens)
        scores, row = agent.scores(givens), agent.row(givens)
        title = _qualified(model, agent.describe(givens), self.base)
        if not row:
            return Step(f"{title} is empty: every score is 0, so other agents read it as zeros")
        joint = agent.definition.outcome_count > 1
        matches = [
            [o for o in scores if _fits(o if joint else (o,), each)]
            for each in wanted[:_MOST_ITEMS]
        ]
        zeros = [each if joint else each[0] for each in wanted if is_exact(each)]
        shown = dict.fromkeys([*itertools.chain(*matches), *zeros][:_MOST_ITEMS])
        shown |= dict.fromkeys(
            itertools.islice((o for o in scores if o not in shown), _MOST_ITEMS - len(shown))
        )
        total = plain.text(model.numbers.add(scores.values()))
        step = Step(f"{title}: each score over their total, {total}")
        for outcome in shown:
            parts = outcome if joint else (outcome,)
            equation = self._equation(*self._inside(model, name, (*parts, *givens)))
            step.lines.append(
                [", ".join(map(brief, parts)), plain.text(row.get(outcome, 0)), f"score {equation}"]
            )
        if rest := [score for outcome, score in scores.items() if outcome not in shown]:
            step.lines.append(
                [
                    f"{len(rest)} more",
                    "",
                    f"scores that sum to {plain.text(model.numbers.add(rest))}",
                ]
            )
        for each, outcomes in zip(wanted, matches, strict=False):
            if None in each:
                label = ", ".join("_" if part is None else brief(part) for part in each)
                total = plain.text(model.numbers.add(row[outcome] for outcome in outcomes))
                step.lines.append(
                    [label, total, f"the sum over its {len(outcomes)} possible outcomes"]
                )
        return step


def _fits(outcome: tuple[Value, ...], pattern: tuple[Value, ...]) -> bool:
    return all(part is None or part == value for value, part in zip(outcome, pattern, strict=True))
