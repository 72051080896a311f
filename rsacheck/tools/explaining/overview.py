"""What there is to see of a scene: its equations, its agents' tables and its word tree."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, Undecided, did_you_mean
from rsacheck.base.values.automata import State
from rsacheck.base.values.domains import Domain, OpenPrefixes, Prefixes, Unlisted
from rsacheck.base.values.identity import marked
from rsacheck.base.values.kinds import STOP, Distribution, Record, Text, Value
from rsacheck.base.values.printing import brief
from rsacheck.base.values.text_sets import rough_count
from rsacheck.base.values.texts import join
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.evaluation.trials import in_words, place_of, trials_of
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.model.scenes import LIKELIHOOD, MAIN, Definition, Entry, Settings, Table
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.inheritance import hider
from rsacheck.language.resolution.levels import at_level
from rsacheck.language.resolution.terms import Function, OutcomeSlot, Term
from rsacheck.language.syntax import tree
from rsacheck.provers.evidence import display, sharpening
from rsacheck.provers.proving.ladder import EmptyRow, Ladder
from rsacheck.tools.explaining.experiments import counted_trials, weight_of

MOST_ROWS = 24
MOST_COLUMNS = 12
_MOST_CELLS = 20_000
_MOST_BRANCHES = 40
_PAGE_WIDTH = 120


@dataclass
class AgentTable:
    """A row for each setting of the givens, and a column for each outcome."""

    head: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    note: str = ""
    advice: str = ""  # on the command line
    shades: dict[str, float] = field(default_factory=dict)  # the number that a cell's text shows

    @property
    def full_note(self) -> str:
        return ": ".join(filter(None, (self.note, self.advice)))


@dataclass
class Branch:
    word: str
    probability: str
    whole: str = ""  # after STOP: the probability of the utterance
    children: list[Branch] = field(default_factory=list)


def written(node: tree.Syntax) -> str:
    if isinstance(node, tree.Cases):
        cases = [
            f"{brief(k.value)}: {written(b)}" for k, b in zip(node.keys, node.branches, strict=True)
        ]
        return (
            "{"
            + ", ".join(cases + ([f"else: {written(node.otherwise)}"] if node.otherwise else []))
            + "}"
        )
    if isinstance(node, tree.ListOf) and not node.text:
        return f"[{', '.join(map(written, node.items))}]"
    return node.text


def _equation(entry: Definition) -> tuple[str, str, str]:
    return entry.head.text, "∝" if entry.outcome_count else "=", written(entry.body)


def _listing(items: list[str], total: int) -> str:
    lengths = itertools.accumulate(len(item) + 2 for item in items)
    shown = items[: max(1, sum(length < 2 * _PAGE_WIDTH for length in lengths))]
    return ", ".join(shown) + (f", … ({total:,} in all)" if total > len(shown) else "")


def _entry_text(entry: Entry) -> str:
    content = entry.content
    if not isinstance(content, Table):
        return written(content)
    keys = [brief(key) for key in content.keys[:MOST_ROWS]]
    if content.values is None:
        return f"[{_listing(keys, len(content.keys))}]"
    pairs = [f"{key}: {written(value)}" for key, value in zip(keys, content.values, strict=False)]
    return "{" + _listing(pairs, len(content.keys)) + "}"


def _label(values: tuple[Value, ...]) -> str:
    """A heading for these values. It omits records' field names, which the scene's facts give."""
    return ", ".join(
        f"({_label(tuple(value.fields.values()))})" if isinstance(value, Record) else brief(value)
        for value in values
    )


def _head(agent: Function) -> str:
    return agent.name + agent.definition.head.text[len(agent.definition.name) :]


def _narrowed(table: AgentTable, outcomes: str) -> AgentTable:
    """Transposes the table if it is too wide to read, and transposing makes it narrower."""

    def width(rows: Sequence[Sequence[str]]) -> int:
        return sum(max(map(len, column)) + 2 for column in zip(*rows, strict=True))

    upright = [table.header, *table.rows]
    turned = [list(column) for column in zip(*upright, strict=True)]
    if width(upright) > _PAGE_WIDTH and width(turned) < width(upright):
        table.header, *table.rows = turned
        table.header[0] = outcomes
    return table


def overviews(ladder: Ladder, settings: Settings) -> Iterator[tuple[str, Overview]]:
    for name, scene in ladder.scenes.items():
        yield name, Overview(Ladder({MAIN: scene}), settings)


class Overview:
    """The facts, equations, tables and word trees of a ladder that has one scene."""

    def __init__(self, ladder: Ladder, settings: Settings) -> None:
        self.ladder, self.given = ladder, settings
        self.program = ladder.scenes[ladder.scope.home].program
        self.spec = self.program.spec
        self.has_worlds = "worlds" in self.spec.domains

    @cached_property
    def _trial(self) -> Value:
        def first(model: Model) -> Value:
            trials = trials_of(model)
            counted = (each for each in trials if weight_of(model, each) is not None)
            return next(counted, trials[0]) if self._can_weigh else trials[0]

        return self.ladder.climb(first, self.given)

    @cached_property
    def _can_weigh(self) -> bool:
        weight = self.spec.weight
        return weight is not None and not self._lacking([self.program.body(weight).term])

    @cached_property
    def settings(self) -> Settings:
        return self.given | {self.spec.trial: self._trial} if self.spec.trial else self.given

    @property
    def which_trial(self) -> str:
        """The trial that the domains and tables are shown for, in words, if there are trials."""
        return in_words(self.spec, self._trial) if self.spec.trial else ""

    def _lacking(self, roots: Sequence[Term]) -> list[str]:
        """The fitted parameters that these terms read, and that have no value."""
        unset = (name for name in self.spec.unset if name not in (self.spec.trial, *self.given))
        return [name for name in unset if dependencies.depends_on(roots, name)]

    def _experiment(self) -> Iterator[tuple[str, str]]:
        spec = self.spec
        if spec.for_each:
            total = len(self.ladder.climb(trials_of, self.given))
            skipped = self.ladder.climb(counted_trials, self.given)[1] if self._can_weigh else 0
            count = f"{total:,} trial{'s' * (total > 1)}"
            count += f", {skipped:,} of weight 0" if skipped else ""
            yield "for_each", f"{spec.for_each.written.text} ({count})"
        if spec.observe:
            yield "observe", spec.observe.text
        if spec.compare:
            yield "compare", f"people: {spec.compare.people.text}; model: {spec.compare.model.text}"
        if spec.weight:
            yield "weight", spec.weight.text
        if spec.fit:
            yield "fit", ", ".join(each.text for each in spec.fit)
        if spec.folds:
            yield "folds", spec.folds.text
        if spec.trial:
            yield "shown for", self.which_trial
            if isinstance(trial := self._trial, Record) and place_of(spec, trial):
                cells = [f"{name}={brief(value)}" for name, value in trial.fields.items()]
                yield spec.trial, _listing(cells, len(cells))

    def _domain(self, name: str | Term) -> Domain:
        return self.ladder.climb(lambda model: model.domain(name), self.settings)

    def _agent(self, name: str) -> Function | None:
        definition = self.program.definition(name)
        return self.program.function(name) if definition and definition.outcome_count else None

    def _read(
        self, agent: Function, outcomes: tuple[Value, ...], givens: tuple[Value, ...]
    ) -> Value:
        """The agent's probability of the outcomes, or its whole row if none are given."""
        head, count = agent.definition.head, agent.definition.outcome_count
        pattern = (OutcomeSlot.FIXED if outcomes else OutcomeSlot.OPEN,) * count
        fixed, given = (tuple(terms.Literal(head, v) for v in each) for each in (outcomes, givens))
        term = terms.AgentRead(head, self.program, agent.name, pattern, fixed, given)
        return sharpening.evaluate(self.ladder, term, self.settings)

    def facts(self) -> list[tuple[str, str]]:
        spec = self.spec
        facts = [(name, brief(self.given.get(name, v))) for name, v in spec.defaults.items()]
        facts += [
            (name, brief(self.given[name]) if name in self.given else "no value until it is fitted")
            for name in spec.unset
            if name != spec.trial
        ]
        facts += self._experiment()
        implied = ["utterances"] if self.has_worlds and (spec.lexicon or spec.attributes) else []
        for name in dict.fromkeys(
            [*(["worlds"] if self.has_worlds else []), *implied, *spec.domains]
        ):
            if isinstance(domain := self._domain(name), Unlisted):
                some = ", ".join(brief(join(words)) for words in domain.sample(3))
                sizes = f"{rough_count(domain.size)} texts of {len(domain.words):,} words"
                facts.append((name, f"{sizes}, such as {some}"))
                continue
            members = domain.members
            facts.append(
                (name, _listing([self._member(m) for m in members[:MOST_ROWS]], len(members)))
            )
        lexicon = {} if hider(spec, "lexicon") else spec.lexicon
        for text, entry in itertools.islice(lexicon.items(), MOST_ROWS):
            facts.append((f"meaning({brief(text)})", _entry_text(entry)))
        if len(lexicon) > MOST_ROWS:
            facts.append(("…", f"{len(lexicon):,} lexicon entries in all"))
        for key, weights, default in (("prior", spec.prior, "uniform"), ("cost", spec.cost, "0")):
            if (self.has_worlds or weights) and not hider(spec, key):
                facts.append((key, _entry_text(weights) if weights else default))
        facts += [
            (name, f"{len(as_list(table.value)):,} rows of {table.text}")
            for name, table in spec.data.items()
        ]
        return facts + [(name, str(model)) for name, model in spec.language_models.items()]

    def _member(self, member: Value) -> str:
        record = self.spec.attributes.get(marked(member))
        values = ", ".join(map(brief, record.fields.values())) if record else ""
        return brief(member) + (f" ({values})" if values else "")

    def goes_word_by_word(self) -> bool:
        try:
            return self.has_worlds and any(
                len(words) > 1 for words in self._domain("utterances").sample(1000)
            )
        except InputError:
            return False

    @property
    def _own_agents(self) -> list[str]:
        """The names of the scene's own agents, each at its first level."""
        own = (d for d in self.spec.definitions.values() if d.outcome_count and not d.standard)
        return [at_level(each.name, 1) for each in own]

    def agents(self) -> list[str]:
        """The scene's own agents, and the first standard ones."""
        standard = ["L0", "S1", "L1"] if self.has_worlds else []
        if self.goes_word_by_word() and not self.spec.observe:  # which says what it reads
            standard.append("S1_inc")
        standard += [
            each.name for each in terms.walk(*self._observed) if isinstance(each, terms.AgentRead)
        ]
        names = [*filter(self._suits_scene, standard), *self._own_agents]
        return list(dict.fromkeys(names))

    @cached_property
    def _observed(self) -> list[Term]:
        """The term of `observe`, and what each computed level in it or an agent resolves to."""
        found = [self.program.body(self.spec.observe).term] if self.spec.observe else []
        bodies = [self.program.function(name).term for name in self._own_agents]
        for term in terms.walk(*found, *bodies):
            if isinstance(term, terms.Levelled) and not any(map(terms.free_variables, term.levels)):
                with suppress(InputError, Undecided):
                    found.append(self.ladder.at_its_level(term, self.settings))
        return found

    def _suits_scene(self, name: str) -> bool:
        """Whether an agent's first cell can be computed: a standard one may not suit the scene."""
        agent = self._agent(name)
        if agent is None:
            return False
        try:
            count, firsts = agent.definition.outcome_count, self._firsts(agent)
            if self._lacking([agent.term]):
                return not any(
                    isinstance(t, terms.Invalid) for t in dependencies.reach([agent.term])
                )
            self._read(agent, firsts[:count], firsts[count:])
        except EmptyRow:
            return True
        except (InputError, Undecided):
            return not agent.definition.standard
        return True

    def _firsts(self, agent: Function) -> tuple[Value, ...]:
        domains = map(self._domain, agent.domains)
        return tuple(
            ""
            if isinstance(each, Prefixes | OpenPrefixes)
            else join(each.sample(1)[0])
            if isinstance(each, Unlisted)
            else each.members[0]
            for each in domains
        )

    def parameter_values(self) -> list[str]:
        values = self.spec.defaults | self.given
        return [f"{n} = {brief(values[n])}" for n in self.spec.settable if n in values]

    def definitions_in_use(self) -> list[Definition]:
        """The scene's own entries, and the standard ones that its agents use."""
        agents = [self.program.function(name) for name in self.agents()]
        reached = dependencies.reach(agent.term for agent in agents)
        calls = (
            each for each in reached if isinstance(each, terms.DefinitionCall | terms.AgentRead)
        )
        used = {
            each.definition for each in (*agents, *(self.program.function(c.name) for c in calls))
        }
        if "S1_inc" in self.agents():
            used = set(self.spec.definitions.values())
        return [
            each
            for each in self.spec.definitions.values()
            if not each.standard or (each in used and each.name != LIKELIHOOD)
        ]

    def equations(self) -> list[tuple[str, str, str]]:
        return [*map(_equation, self.definitions_in_use())]

    def own_equations(self) -> list[tuple[str, str, str]]:
        return [_equation(each) for each in self.spec.definitions.values() if not each.standard]

    def sizes(self) -> Iterator[tuple[str, int]]:
        """The head and the number of cells of each first agent. No probability is computed."""
        names = [*["L0", "S1", "L1"] * self.has_worlds, *self._own_agents]
        for agent in filter(None, map(self._agent, dict.fromkeys(names))):
            with suppress(InputError):  # a standard agent may not suit the scene
                yield _head(agent), math.prod(self._domain(term).size for term in agent.domains)

    def _row(self, agent: Function, givens: tuple[Value, ...]) -> Distribution | None:
        try:
            row = self._read(agent, (), givens)
        except EmptyRow:
            return None
        assert isinstance(row, Distribution)
        return row

    def table(self, name: str) -> AgentTable:
        agent = self._agent(name)
        if agent is None:
            raise InputError(
                f'there is no agent called "{name}"', hint=did_you_mean(name, self.agents())
            )
        definition, count = agent.definition, agent.definition.outcome_count
        table = AgentTable(_head(agent))
        if lacking := self._lacking([agent.term]):
            options = " ".join(f"--with {each}=…" for each in lacking)
            table.note = f"it needs a value for {', '.join(lacking)}"
            table.advice = f"rsacheck show takes {options}"
            return table
        if any(isinstance(self._domain(term), OpenPrefixes) for term in agent.domains):
            table.note = "it has a row for every text"
            table.advice = "read them with rsacheck eval"
            return table
        sets = (
            d.utterances if isinstance(d, Prefixes) else d for d in map(self._domain, agent.domains)
        )
        if (
            size := max((d.size for d in sets if isinstance(d, Unlisted)), default=0)
        ) > _MOST_CELLS:
            table.note = f"it is over {rough_count(size)} texts"
            table.advice = "read it with rsacheck eval"
            return table
        domains = [self._domain(term).members for term in agent.domains]
        columns, rows = math.prod(map(len, domains[:count])), math.prod(map(len, domains[count:]))
        if columns * min(rows, MOST_ROWS) > _MOST_CELLS:
            table.note = f"{rows:,} rows of {columns:,} outcomes"
            table.advice = "read them with rsacheck eval"
            return table
        outcomes = itertools.islice(itertools.product(*domains[:count]), MOST_COLUMNS)
        table.header = [", ".join(definition.variables[count:])]
        table.header += [_label(outcome) for outcome in outcomes]
        for givens in itertools.islice(itertools.product(*domains[count:]), MOST_ROWS):
            row = self._row(agent, givens)
            shown = [*map(display.show, row.probabilities[:MOST_COLUMNS])] if row else []
            table.shades |= {each.text: each.approx or 0 for each in shown}
            cells = [each.text for each in shown]
            empty = ["(empty)"] + [""] * (len(table.header) - 2)
            table.rows.append([_label(givens), *(cells or empty)])
        if rows > MOST_ROWS or columns > MOST_COLUMNS:
            table.note = f"the first of {rows:,} rows and {columns:,} outcomes"
        return _narrowed(table, ", ".join(definition.variables[:count]))

    def word_trees(self) -> Iterator[tuple[str, list[Branch]]]:
        """For each world, the words that `S1_word` may say, each with its probability."""
        agents = [self._agent(name) for name in ("S1_word", "S1_inc")]
        usual = [
            [each.name for each in agent.domains if isinstance(each, terms.DomainRead)]
            if agent
            else []
            for agent in agents
        ]
        if self._lacking([agent.term for agent in agents if agent]):
            return
        if "S1_inc" in self.agents() and usual == [
            ["words", "prefixes", "worlds"],
            ["utterances", "worlds"],
        ]:
            for world in self._domain("worlds").members[:MOST_COLUMNS]:
                budget = [_MOST_BRANCHES]
                yield (
                    brief(world),
                    self._branches(self._domain("utterances").start, "", world, budget),
                )

    def _branches(
        self, state: State, prefix: Text, world: Value, budget: list[int]
    ) -> list[Branch]:
        branches: list[Branch] = []
        for word, child in state.moves.items():
            try:
                probability = self._read(self.program.function("S1_word"), (word,), (prefix, world))
            except EmptyRow:
                break
            if probability == 0:
                continue
            if budget[0] <= 0:
                return [*branches, Branch("…", "")]
            budget[0] -= 1
            branch = Branch(brief(word), display.show(probability).text)
            if word == STOP:
                whole = self._read(self.program.function("S1_inc"), (prefix,), (world,))
                branch.whole = f"{brief(prefix)}: {display.show(whole).text}"
            else:
                branch.children = self._branches(child, join((prefix, word)), world, budget)
            branches.append(branch)
        return branches
