"""How each number in a claim comes about, from the claim down to meanings and priors.

It asks the evaluator for every value that it shows, and only arranges them.
"""

from __future__ import annotations

import itertools
import math
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace

from rsacheck.arithmetic.interface import is_zero
from rsacheck.base.errors import Undecided
from rsacheck.base.values.identity import Members, cache_key
from rsacheck.base.values.kinds import TEXT, Number, Text, Value
from rsacheck.base.values.printing import brief
from rsacheck.base.values.texts import tokens
from rsacheck.engines.evaluation.agents import Agent
from rsacheck.engines.evaluation.frames import Arguments
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.trials import in_words, place_of
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.model.scenes import LIKELIHOOD, Entry, SceneSpec, Settings, Table
from rsacheck.language.resolution import fits, terms
from rsacheck.language.resolution.fits import is_criterion, parts_of_criterion
from rsacheck.language.resolution.terms import Body, OutcomeSlot, Term
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.evidence.viewpoint import assignments
from rsacheck.provers.proving.ladder import RUNGS, Ladder, Rung
from rsacheck.tools.explaining.experiments import best_point, counted_trials
from rsacheck.tools.explaining.rendering import (
    MOST_ITEMS,
    Rank,
    Renderer,
    Surroundings,
    qualified,
)

_SMALL_MODEL = _LONGEST_ROW = 20_000
_MOST_TRIALS = 5

_Pattern = tuple[Value | None, ...]  # an outcome, with None for a part that is summed out


@dataclass
class DerivationStep:
    title: str
    lines: list[list[str]] = field(default_factory=list)


@dataclass
class Derivation:
    claim: list[str]
    steps: list[DerivationStep]
    left_out: int
    empty_rows: list[str]


def derive(ladder: Ladder, claim: Syntax, settings: Settings, most_steps: int) -> Derivation:
    trial = Ladder(ladder.scenes, ladder.claims)
    trial.maxima = ladder.maxima
    trial.decide(claim, settings)
    # Normal forms show more values exactly, and a small model can afford them.
    first, term = trial.engines[Rung.TABLES], trial.resolve(claim)
    small = first.stack.size < _SMALL_MODEL and not first.measured and not trial.used_tables
    small = small and not fits.reads_fit(term)  # whose value is a ball
    rough: list[Derivation] = []

    def task(model: Model) -> Derivation:
        context, writer = Surroundings(model), _Writer(model)
        context.value(term)
        empty = [
            writer.title(each, agent.describe(as_list(givens)))  # type: ignore[arg-type]
            for each in list(model.engine.models.values())
            for agent in each.agents.values()
            for givens, row in agent.rows.values.items()
            if not row
        ]
        head = [claim.text, writer.renderer.render(term, context, True).text]
        steps: list[DerivationStep] = []
        while writer.pending and len(steps) < most_steps:
            steps.append(writer.pending.popleft()())
        rough.append(Derivation(head, steps, len(writer.pending), empty))
        if not writer.renderer.all_sharp and small:
            raise Undecided("an enclosure is too wide to give digits")
        return rough[-1]

    try:
        return trial.climb(task, settings, RUNGS[RUNGS.index(Rung.FORMS) if small else 0 :])
    except Undecided:
        if not rough:
            raise
        return rough[-1]


class _Writer:
    def __init__(self, base: Model) -> None:
        self.base = base
        self.renderer = Renderer(self._follow)
        self.pending: deque[Callable[[], DerivationStep]] = deque()
        self.derived_trial: dict[Model, str] = {}  # where it was written, since rows may be alike
        self.fitted: set[str] = set()  # written as the report writes them
        self.wanted: dict[Hashable, list[_Pattern]] = {}  # by step: the outcomes that were read

    def _text(self, model: Model, value: Value) -> str:
        return self.renderer.value(model, value).text

    def title(self, model: Model, call: str) -> str:
        return qualified(model, call) + self._changes(model)

    def _changes(self, model: Model) -> str:
        before = {name: cache_key(value) for name, value in self.base.overrides.items()}
        spec = model.scene.spec
        changed = [
            self.derived_trial.get(model) or _where(spec, value)
            if name == spec.trial and place_of(spec, value)
            else f"{name} = {brief(value) if name in self.fitted else self._text(model, value)}"
            for name, value in model.overrides.items()
            if before.get(name) != cache_key(value)
        ]
        return f" at {', '.join(changed)}" if changed else ""

    def _queue(self, key: Hashable, step: Callable[[], DerivationStep]) -> list[_Pattern]:
        if key not in self.wanted:
            self.wanted[key] = []
            self.pending.append(step)
        return self.wanted[key]

    def _follow(self, term: Term, context: Surroundings) -> None:
        """Queue a step for a call of one of the scene's own functions, if it is defined."""
        if isinstance(term, terms.AgentRead):
            context.value(term)
            model = context.model.peers[term.scene]
            agent = model.agents[term.name]
            givens = agent.members(agent.given_domains, tuple(map(context.value, term.givens)))
            key = agent, givens
            wanted = self._queue(key, lambda: self._row(model, agent, givens, self.wanted[key]))
            if OutcomeSlot.OPEN not in term.pattern:
                fixed = map(context.value, term.fixed)
                pattern = tuple(
                    model.member(domain, next(fixed)) if how is OutcomeSlot.FIXED else None
                    for how, domain in zip(term.pattern, agent.outcome_domains, strict=True)
                )
                wanted += [] if pattern in wanted else [pattern]
        elif isinstance(term, terms.FitSummary):
            value = context.value(term)
            key_of_best = (
                term.kind,
                _subject(term),
                context.model,
                cache_key((*context.bindings.values(),)),
            )
            self._queue(key_of_best, lambda: self._best(term, context, value))
        elif isinstance(term, terms.Sum) and is_criterion(term):
            value = context.value(term)
            self._queue(
                (term.node.text, context.model), lambda: self._criterion(term, context, value)
            )
        elif isinstance(term, terms.DefinitionCall) or (
            isinstance(term, terms.BuiltInCall) and term.function.stands_for and not term.keywords
        ):
            value, model = context.value(term), context.model.peers[term.scene]
            arguments = tuple(map(context.value, term.arguments))
            name = term.name if isinstance(term, terms.DefinitionCall) else term.function.name
            is_own = isinstance(term, terms.DefinitionCall)
            self._queue(
                (model, name, cache_key(arguments)),
                lambda: self._function(model, name, arguments, value, is_own),
            )

    def _equation(self, model: Model, body: Body, values: Arguments) -> str:
        context = Surroundings(model, dict(zip(body.variables, values, strict=True)))
        forms = [self.renderer.render(body.term, context, numeric) for numeric in (False, True)]
        forms.append(self.renderer.value(model, context.value(body.term)))
        return " = ".join(dict.fromkeys(form.text for form in forms))

    def _function(
        self, model: Model, name: str, arguments: Arguments, value: Value, is_own: bool
    ) -> DerivationStep:
        shown = ", ".join(self.renderer.argument(model, each) for each in arguments)
        result, first = self._text(model, value), arguments[0] if arguments else None
        if is_own and name == LIKELIHOOD and model.scene.program.function(name).definition.standard:
            return self._likelihood(model, value)
        if is_own:
            result = self._equation(model, model.scene.program.function(name), arguments)
        elif name == "prior":
            weight = self._weight(model, model.scene.spec.prior, arguments[0])
            result += f", the weight {weight} normalised" if weight else ", uniform"
        elif isinstance(first, TEXT) and name == "meaning":
            result = self._meaning(model, first, arguments[1], result)
        elif isinstance(first, TEXT):
            result = self._cost(model, first, result)
        return DerivationStep(
            f"{self.title(model, f'{name}({shown})' if arguments else name)} = {result}"
        )

    def _best(self, term: terms.FitSummary, context: Surroundings, value: Value) -> DerivationStep:
        model = context.model.peers[term.scene]
        ranges = ", ".join(each.text for each in model.scene.spec.fit or ())
        if term.kind is not terms.SummaryKind.BEST:
            name = self.title(model, term.node.text.removeprefix(qualified(model, "")))
            title = f"{name} = {self._text(model, value)}"
            return DerivationStep(f"{title}, {_SUMMARIES[term.kind]} {ranges}")
        title = f"{self._best_name(term, context)} = {self._text(model, value)}"
        step = DerivationStep(f"{title}, the greatest value found for {ranges}")
        if point := best_point(term, context):
            self.fitted.update(point)
            there = replace(context, model=context.model.changed(point))
            forms = [self.renderer.render(term.body, there, numeric) for numeric in (False, True)]
            equation = " = ".join(dict.fromkeys(form.text for form in forms))
            step.lines.append([f"at {assignments(point)}: {equation}"])
        return step

    def _best_name(self, term: terms.FitSummary, context: Surroundings) -> str:
        subject = _subject(term)
        model = context.model.peers[term.scene]
        name = qualified(model, subject[1]) if isinstance(subject, tuple) else term.body.node.text
        return f"best({name}){self._changes(model)}"

    def _criterion(self, term: terms.Sum, context: Surroundings, value: Value) -> DerivationStep:
        count, trials, best = parts_of_criterion(term)
        model = context.model.peers[best.scene]
        k = self._text(model, context.value(count))
        top = self.renderer.render(best, context, True).at(Rank.ATOM)
        name, price, sources = "aic", f"2 * {k}", f"{k} fitted parameter{'s' * (k != '1')}"
        if trials:
            n = self._text(model, context.value(trials))
            name, price = "bic", f"{k} * log({n})"
            sources += f", trials of total weight {n}"
        return DerivationStep(
            f"{self.title(model, name)} = {price} - 2 * {top} = {self._text(model, value)}, "
            f"from {sources} and the best {LIKELIHOOD}"
        )

    def _likelihood(self, model: Model, total: Value) -> DerivationStep:
        """The step for a likelihood: its first few terms, or else one term that is -inf."""
        spec, numbers = model.scene.spec, model.numbers
        assert spec.observe is not None
        observe = model.scene.program.body(spec.observe).term
        counted, skipped = counted_trials(model)

        def inside(trial: Value) -> Surroundings:
            return Surroundings(model.changed({str(spec.trial): trial}))

        shown = counted[:_MOST_TRIALS]
        if total == -math.inf:
            blamed = (each for each in counted if is_zero(inside(each[0]).value(observe)))
            shown = list(itertools.islice(blamed, 1)) or shown
        rule = f"log({spec.observe.text})"
        rule = f"weight * {rule}" if spec.weight else rule
        step = DerivationStep(
            f"{self.title(model, LIKELIHOOD)} = {self._text(model, total)}, the sum of {rule} over "
            f"{len(counted):,} trial{'s' * (len(counted) > 1)}"
            + (f", leaving out {skipped:,} of weight 0" if skipped else "")
        )
        summands, quiet = list[Number](), Renderer(lambda term, context: None)
        for trial, weight in shown:
            context, renderer = inside(trial), quiet if summands else self.renderer
            self.derived_trial.setdefault(context.model, _where(spec, trial))
            summands.append(numbers.multiply(weight, numbers.log(context.value(observe))))
            factor = f"{self.renderer.value(model, weight).at(Rank.PRODUCT)} * " * bool(spec.weight)
            forms = (renderer.render(observe, context, numeric).text for numeric in (False, True))
            equation = " = ".join(dict.fromkeys(f"{factor}log({form})" for form in forms))
            step.lines.append([_where(spec, trial), self._text(model, summands[-1]), equation])
        if rest := len(counted) - len(shown):
            is_finite = not isinstance(total, float)
            left = numbers.subtract(total, numbers.add(summands)) if is_finite else None
            text = "" if left is None else self._text(model, left)
            step.lines.append([f"{rest:,} more", text, "their sum" if text else ""])
        return step

    def _meaning(self, model: Model, text: Text, world: Value, total: str) -> str:
        semantics = model.semantics
        if entry := semantics.entry(text):
            return self._weight(model, entry, world) or total
        if text in model.attribute_words():
            return total
        parts = [semantics.meaning(word, world) for word in tokens(text)]
        return self._from_words(model, text, parts, " * ", total)

    def _cost(self, model: Model, text: Text, total: str) -> str:
        entry, listed = model.scene.spec.cost, model.semantics.listed_cost(text)
        if listed is None and len(tokens(text)) != 1:
            parts = [model.semantics.cost(word) for word in tokens(text)]
            return self._from_words(model, text, parts, " + ", total)
        rule = entry.content if entry and text != "STOP" else None
        node = listed or (rule if isinstance(rule, Syntax) else None)
        return (
            self._equation(model, model.scene.program.body(node, "word"), (text,))
            if node
            else total
        )

    def _from_words(
        self, model: Model, text: Text, parts: list[Number], sign: str, total: str
    ) -> str:
        if len(parts) < 2:
            return total
        shown = sign.join(self.renderer.value(model, part).at(Rank.PRODUCT) for part in parts)
        return f"{shown} = {total}, from {sign.join(map(brief, tokens(text)))}"

    def _weight(self, model: Model, entry: Entry | None, world: Value) -> str:
        """How an entry gives a world its weight, unless it just lists worlds."""
        world = model.member(model.domain("worlds"), world)
        node = entry.content if entry else None
        if isinstance(node, Table):
            keys = Members(node.keys)
            key = keys.find(world, ())
            node = None if key is None or node.values is None else node.values[keys.positions[key]]
        if node is None:
            return ""
        body = model.scene.program.body(node, "w")
        is_list = isinstance(model.scene.library.entry(node, "w").run(model, (world,)), tuple)
        return "" if is_list else self._equation(model, body, (world,))

    def _row(
        self, model: Model, agent: Agent, givens: Arguments, wanted: list[_Pattern]
    ) -> DerivationStep:
        if math.prod(domain.size for domain in agent.outcome_domains) > _LONGEST_ROW:
            return self._long_row(model, agent, givens, wanted)
        scores, row = agent.scores(givens), agent.row(givens)
        title, add = self.title(model, agent.describe(givens)), model.numbers.add
        if not row:
            return DerivationStep(
                f"{title} is empty: every score is 0, so other agents read it as zeros"
            )
        patterns = wanted[:MOST_ITEMS]
        matches = [[o for o in scores if _matches(agent.parts(o), each)] for each in patterns]
        whole = [tuple(p for p in each if p is not None) for each in wanted if None not in each]
        asked = [each if len(each) > 1 else each[0] for each in whole]
        shown = dict.fromkeys([*itertools.chain(*matches), *asked][:MOST_ITEMS])
        others = (outcome for outcome in scores if outcome not in shown)
        shown |= dict.fromkeys(itertools.islice(others, MOST_ITEMS - len(shown)))
        step = DerivationStep(
            f"{title}: each score over their total, {self._text(model, add(scores.values()))}"
        )
        for outcome in shown:
            parts = agent.parts(outcome)
            equation = self._equation(model, agent.function, (*parts, *givens))
            probability = self._text(model, row.get(outcome, 0))
            step.lines.append([", ".join(map(brief, parts)), probability, f"score {equation}"])
        if rest := [score for outcome, score in scores.items() if outcome not in shown]:
            step.lines.append(
                [f"{len(rest)} more", "", f"scores that sum to {self._text(model, add(rest))}"]
            )
        for each, outcomes in zip(patterns, matches, strict=True):
            if None in each:
                label = ", ".join("_" if part is None else brief(part) for part in each)
                total = self._text(model, add(row[outcome] for outcome in outcomes))
                step.lines.append(
                    [label, total, f"the sum over its {len(outcomes)} possible outcomes"]
                )
        return step

    def _long_row(
        self, model: Model, agent: Agent, givens: Arguments, wanted: list[_Pattern]
    ) -> DerivationStep:
        """The step for a row too long to list, which shows only the outcomes that were read."""
        step = DerivationStep(
            f"{self.title(model, agent.describe(givens))}: each score over their total"
        )
        for each in wanted[:MOST_ITEMS]:
            fixed = tuple(part for part in each if part is not None)
            pattern = tuple(
                OutcomeSlot.SUMMED if part is None else OutcomeSlot.FIXED for part in each
            )
            label = ", ".join("_" if part is None else brief(part) for part in each)
            how = (
                "the sum over its outcomes"
                if None in each
                else f"score {self._equation(model, agent.function, fixed + givens)}"
            )
            is_one = pattern == (OutcomeSlot.FIXED,)
            value = (
                agent.probability(fixed[0], givens)
                if is_one
                else agent.read(pattern, fixed, givens)
            )
            step.lines.append([label, self._text(model, value), how])
        return step


def _where(spec: SceneSpec, trial: Value) -> str:
    return in_words(spec, trial).removeprefix("the trial ").removeprefix("at ")


_SUMMARIES = {
    terms.SummaryKind.POSTERIOR: "estimated from draws, given the trials and",
    terms.SummaryKind.LOG_MARGINAL: "the log of the mean likelihood under",
    terms.SummaryKind.LOO: "each trial's log-probability given the others, summed, under",
    terms.SummaryKind.HELD_OUT: "each fold's log-likelihood at the others' best, summed, for",
}


def _subject(best: terms.FitSummary) -> tuple[terms.Owner, str] | Term:
    """What a `best` maximises, as a key that `aic`, `bic` and `best(log_likelihood)` share."""
    body = best.body
    if isinstance(body, terms.DefinitionCall) and not body.arguments:
        return best.scene, body.name
    return body


def _matches(outcome: Arguments, pattern: _Pattern) -> bool:
    return all(part is None or part == value for value, part in zip(outcome, pattern, strict=True))
