"""Expressions in which every name has its one meaning. Each keeps its syntax, for messages."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from typing import Literal as OneOf
from typing import Protocol, TypeAlias, assert_never

from rsacheck.base.caching import by_identity, cached_property
from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import Rational, Value
from rsacheck.language.functions.declaration import BuiltIn
from rsacheck.language.model.scenes import Definition, SceneSpec
from rsacheck.language.syntax.tree import Constant, Syntax


class Owner(Protocol):
    """The scene to which a name belongs."""

    spec: SceneSpec

    def __hash__(self) -> int: ...

    def function(self, name: str) -> Function: ...

    def at_every_level(self, template: Definition) -> Function: ...

    def domain_sources(self, name: str) -> Sequence[Term]: ...

    def key_sources(self, key: str) -> Sequence[Term]: ...

    @property
    def listed_texts(self) -> set[str]: ...

    def body(self, node: Syntax, *variables: str) -> Body: ...


@by_identity
class Variable:
    """One binding, by a head or a loop. Two of the same name are two variables."""

    name: str


@by_identity
class _Term:
    node: Syntax


@by_identity
class Literal(_Term):
    """A number, a truth value, quoted text, or a bare name that stands for its own text."""

    value: Value


@by_identity
class Pi(_Term):
    pass


@by_identity
class Local(_Term):
    variable: Variable


@by_identity
class Parameter(_Term):
    scene: Owner
    name: str


@by_identity
class DomainRead(_Term):
    scene: Owner
    name: str


@by_identity
class Data(_Term):
    scene: Owner
    name: str


@by_identity
class Agreed(_Term):
    """A bare name that several scenes have. They must give it one value."""

    name: str
    readings: tuple[Term, ...]
    hint: str


@by_identity
class DefinitionCall(_Term):
    scene: Owner
    name: str  # with its level filled in
    arguments: tuple[Term, ...]


class OutcomeSlot(Enum):
    """What an outcome's place in a call holds."""

    FIXED = "fixed"
    SUMMED = "_"
    OPEN = "*"


@by_identity
class AgentRead(_Term):
    scene: Owner
    name: str
    pattern: tuple[OutcomeSlot, ...]
    fixed: tuple[Term, ...]  # one for each `FIXED`
    givens: tuple[Term, ...]


@by_identity
class LanguageModelRead(_Term):
    scene: Owner
    name: str
    text: Term | None  # None for `*`
    context: Term


@by_identity
class AgentName(_Term):
    """An agent or language model, as the first argument of a function that takes one."""

    scene: Owner
    name: str
    is_language_model: bool


@by_identity
class BuiltInCall(_Term):
    scene: Owner
    function: BuiltIn
    arguments: tuple[Term, ...]
    keywords: dict[str, Term]


@by_identity
class Levelled(_Term):
    """A name or a call whose level is computed, as in `L{depth}(w | u)`."""

    name: str  # with its braces
    levels: tuple[Term, ...]
    parts: tuple[Term, ...]  # the arguments, which its term has at every level
    at: Callable[[tuple[int, ...]], Term]
    possible: tuple[Term, ...]  # they read all that it may, but are not for evaluating


class SummaryKind(Enum):
    BEST = "best"  # the least upper bound
    POSTERIOR = "posterior"  # a record of its mean, sd and interval
    # The body of these is the log-likelihood.
    LOG_MARGINAL = "log_marginal"
    LOO = "loo"
    HELD_OUT = "held_out"


@by_identity
class FitSummary(_Term):
    """One value for all that its body comes to, as the parameters of the scene's `fit` vary."""

    scene: Owner
    body: Term
    kind: SummaryKind = SummaryKind.BEST


@by_identity
class Limit(_Term):
    body: Term
    parameter: str
    target: Term


@by_identity
class Integral(_Term):
    loop: Comprehension  # its one variable runs between the two items of its list


@by_identity
class At(_Term):
    body: Term
    settings: dict[str, Term]


@by_identity
class If(_Term):
    condition: Term
    then: Term
    otherwise: Term


@by_identity
class Cases(_Term):
    subject: Local
    keys: tuple[Constant, ...]
    branches: tuple[Term, ...]
    otherwise: Term | None


@by_identity
class ListOf(_Term):
    items: tuple[Term, ...]


@by_identity
class Loop:
    variables: tuple[Variable, ...]
    items: Term
    conditions: tuple[Term, ...]


@by_identity
class Comprehension(_Term):
    loops: tuple[Loop, ...]
    element: Term


@by_identity
class Field(_Term):
    owner: Term
    name: str
    scenes: tuple[Owner, ...]  # whose attributes count


@by_identity
class Index(_Term):
    items: Term
    position: Term
    scenes: tuple[Owner, ...]
    from_end: bool  # only a written -1 counts so: a computed one is more likely an off-by-one


@by_identity
class Sum(_Term):
    """Its first operand has a sign too, if that is written. So `-x` is a sum of one."""

    operands: tuple[Term, ...]
    signs: tuple[OneOf["+", "-", ""], ...]


Scaling: TypeAlias = OneOf["*", "/", "%"]


@by_identity
class Product(_Term):
    operands: tuple[Term, ...]
    operators: tuple[Scaling, ...]


@by_identity
class Power(_Term):
    base: Term
    exponent: Term


@by_identity
class Not(_Term):
    operand: Term


@by_identity
class Logic(_Term):
    operands: tuple[Term, ...]
    operator: OneOf["and", "or"]


Relation: TypeAlias = OneOf["<", "<=", ">", ">=", "==", "!=", "in", "not in", "~="]


@by_identity
class Link:
    operator: Relation
    printed: tuple[Rational, Rational] = 0, 0  # for `~=`: the decimal, and half its last place
    # Bare names on either side (0 or 1) that stand for a value, and could be taken for text.
    hiding: tuple[tuple[int, Syntax], ...] = ()


@by_identity
class Comparison(_Term):
    operands: tuple[Term, ...]
    links: tuple[Link, ...]


@by_identity
class Invalid(_Term):
    """A bad call in an entry for all scenes or levels. It is an error only once reached."""

    error: InputError


Term: TypeAlias = (
    Literal
    | Pi
    | Local
    | Parameter
    | DomainRead
    | Data
    | Agreed
    | DefinitionCall
    | AgentRead
    | LanguageModelRead
    | AgentName
    | BuiltInCall
    | Levelled
    | FitSummary
    | Limit
    | Integral
    | At
    | If
    | Cases
    | ListOf
    | Comprehension
    | Field
    | Index
    | Sum
    | Product
    | Power
    | Not
    | Logic
    | Comparison
    | Invalid
)


@by_identity
class Body:
    variables: tuple[Variable, ...]
    term: Term


@by_identity
class Function(Body):
    """A definition or an agent, at one level."""

    name: str
    definition: Definition
    domains: tuple[Term, ...]  # of an agent's variables
    stands_for: str | None  # the key of the scene that it replaces

    @property
    def gives_weights(self) -> bool:
        return self.stands_for in ("lexicon", "prior") and bool(self.variables)

    @cached_property
    def is_leaf(self) -> bool:
        return is_leaf(self.term)


def children(term: Term) -> tuple[Term, ...]:
    match term:
        case Literal() | Pi() | Local() | Parameter() | DomainRead() | Data():
            return ()
        case AgentName() | Invalid():
            return ()
        case Sum() | Product() | Logic() | Comparison():
            return term.operands
        case BuiltInCall():
            return *term.arguments, *term.keywords.values()
        case DefinitionCall():
            return term.arguments
        case AgentRead():
            return *term.fixed, *term.givens
        case LanguageModelRead():
            return (term.context,) if term.text is None else (term.text, term.context)
        case Agreed():
            return term.readings
        case Levelled():
            return *term.levels, *term.parts
        case FitSummary():
            return (term.body,)
        case Limit():
            return term.body, term.target
        case Integral():
            return (term.loop,)
        case At():
            return term.body, *term.settings.values()
        case If():
            return term.condition, term.then, term.otherwise
        case Cases():
            return term.subject, *term.branches, *filter(None, [term.otherwise])
        case ListOf():
            return term.items
        case Comprehension():
            parts = (part for loop in term.loops for part in (loop.items, *loop.conditions))
            return *parts, term.element
        case Field():
            return (term.owner,)
        case Index():
            return term.items, term.position
        case Power():
            return term.base, term.exponent
        case Not():
            return (term.operand,)
    assert_never(term)


def walk(*terms: Term) -> Iterator[Term]:
    pending = [*reversed(terms)]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(children(current)))


def free_variables(term: Term) -> set[Variable]:
    used: set[Variable] = set()
    bound: set[Variable] = set()
    for part in walk(term):
        if isinstance(part, Local):
            used.add(part.variable)
        elif isinstance(part, Comprehension):
            bound.update(*(loop.variables for loop in part.loops))
    return used - bound


def is_leaf(term: Term) -> bool:
    """Whether the term has no loop, and calls nothing of its scene's."""
    light = Literal | Pi | Local | Parameter | If | Cases | ListOf | Field | Index
    operator = Sum | Product | Power | Not | Logic | Comparison
    return all(
        isinstance(part, light | operator)
        or (isinstance(part, BuiltInCall) and not part.function.of_scene)
        for part in walk(term)
    )


def is_variable(term: Term, variable: Variable) -> bool:
    return isinstance(term, Local) and term.variable is variable


def is_whole_row(term: Term) -> bool:
    """Whether it reads an agent with an outcome left open, as `L1(* | u)` does."""
    return isinstance(term, AgentRead) and OutcomeSlot.OPEN in term.pattern


def arguments_of(term: Term, function: str) -> tuple[Term, ...]:
    """The arguments, if the term calls that built-in function with none named; or else ()."""
    is_call = isinstance(term, BuiltInCall) and term.function.name == function and not term.keywords
    return children(term) if is_call else ()
