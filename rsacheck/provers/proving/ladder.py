"""Evaluation in ever stronger arithmetics, until one of them decides."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import partial
from typing import TypeVar

from rsacheck.arithmetic.balls import Balls
from rsacheck.arithmetic.forms import NormalForms
from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.arithmetic.precision import precision
from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, OutOfMemory, Undecided, Undefined
from rsacheck.base.values.cells import WrongKind
from rsacheck.base.values.kinds import UNKNOWN, Truth, Value, is_truth_value
from rsacheck.base.values.printing import describe
from rsacheck.engines.evaluation.calls import whole_levels
from rsacheck.engines.evaluation.claims import Claims
from rsacheck.engines.evaluation.frames import Compiled
from rsacheck.engines.evaluation.model import Engine, Model
from rsacheck.engines.evaluation.rows import blame_cell
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.engines.evaluation.workspace import Maxima
from rsacheck.engines.lowering.shortcut import ArrayShortcut, MeasuringShortcut
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import dependencies
from rsacheck.language.resolution.terms import Levelled, Term
from rsacheck.language.syntax.tree import Syntax
from rsacheck.limits import limits


class Rung(Enum):
    TABLES = auto()  # balls, with large agents computed in arrays
    BALLS = auto()
    FORMS = auto()
    FINE_BALLS = auto()
    FINE_FORMS = auto()
    FINEST_BALLS = auto()


RUNGS = tuple(Rung)

# The precision of its balls and the longest rational that it keeps, both in bits; and for normal
# forms, how many products of terms one expansion may take.
_ARITHMETICS: dict[Rung, Callable[[], Arithmetic]] = {
    Rung.TABLES: partial(Balls, 192, 2_048),
    Rung.BALLS: partial(Balls, 192, 2_048),
    Rung.FORMS: partial(NormalForms, 192, 8_192, 20_000),
    Rung.FINE_BALLS: partial(Balls, 2_048, 1 << 16),
    Rung.FINE_FORMS: partial(NormalForms, 2_048, 1 << 16, 200_000),
    Rung.FINEST_BALLS: partial(Balls, 1 << 15, 1 << 19),
}

_Result = TypeVar("_Result")
_Fold = TypeVar("_Fold")


class EmptyRow(Undefined):
    pass


@by_identity
class Decision:
    truth: Truth
    method: str
    folds: dict[Syntax, bool]
    observed: bool = False  # it rests on a measurement or a sample, so it is no proof
    reason: str | None = None  # why the truth is unknown


def merge_folds(known: dict[_Fold, bool], more: Mapping[_Fold, bool]) -> None:
    """A fold is vacuous only if it had no item anywhere."""
    for fold, had_items in more.items():
        known[fold] = known.get(fold, False) or had_items


def refuse_vacuous(decision: Decision) -> None:
    for fold, had_items in decision.folds.items():
        if not had_items and decision.truth is not UNKNOWN:
            hint = "check its list and its if; to claim that there are none, use count(…) == 0"
            raise InputError("this is empty every time, so the claim is vacuous", fold, hint)


def read(compiled: Compiled, node: Syntax, model: Model, arguments: Sequence[Value] = ()) -> Value:
    """Evaluate on a claim's behalf, for which an empty row is an error and not zeros."""
    stack = model.engine.stack
    stack.empty_row = None
    try:
        value = compiled.run(model, arguments)
    except InputError as error:
        if isinstance(error, WrongKind):
            blame_cell(error, compiled.term)
        if not stack.empty_row:
            raise
    if stack.empty_row:
        raise EmptyRow(
            f"this reads {stack.empty_row}, a row that is empty: all its scores are 0",
            node,
            "an empty row has no probabilities, so nothing is proved of it",
        )
    return value


def read_claim(compiled: Compiled, claim: Syntax, model: Model) -> Truth:
    value = read(compiled, claim, model)
    if value is not UNKNOWN and not is_truth_value(value):
        hint = 'compare it with something, as in "… > 0"'
        raise InputError(
            f"a claim must be true or false, but this is {describe(value)}", claim, hint
        )
    return UNKNOWN if value is UNKNOWN else bool(value)


def _is_full(engine: Engine) -> bool:
    return engine.stack.size > limits.values // 8 or bool(engine.arrays and engine.arrays.is_full)


class Ladder:
    """A file's scenes, with what each arithmetic has computed about them so far."""

    def __init__(
        self,
        scenes: Mapping[str, ReadyScene],
        claims: Claims | None = None,
        checks_weights: bool = True,
    ) -> None:
        self.checks_weights = checks_weights
        self.scenes, self.claims = scenes, claims or Claims(scenes)
        self.scope = self.claims.scope
        self.engines: dict[Rung, Engine] = {}
        self.maxima: Maxima | None = None
        self._measuring: Engine | None = None
        self._narrowed: dict[tuple[str, ...], Ladder] = {}

    def about(self, roots: Iterable[Term]) -> Ladder:
        """A ladder for these terms, where a setting that spoils only other scenes is no error."""
        touched = dependencies.scenes_touched(roots) if len(self.scenes) > 1 else []
        keys = tuple(key for key, scene in self.scenes.items() if scene.program in touched)
        if len(keys) in (0, len(self.scenes)):
            return self
        if keys not in self._narrowed:
            self._narrowed[keys] = Ladder(self.scenes, Claims(self.scenes, about=keys))
            self._narrowed[keys].engines = self.engines
        return self._narrowed[keys]

    def resolve(self, node: Syntax) -> Term:
        return self.claims.resolve(node).term

    def compile(self, node: Syntax) -> Compiled:
        return self.claims.code(self.resolve(node))

    def start_afresh(self) -> None:
        """Forget all that could change a later result, and keep what can only make it quicker.

        A ball is the same whoever asked for it first, but normal forms depend on their history.
        """
        engines, self._measuring = self.engines, None
        if any(engine.built_domains for rung, engine in engines.items() if rung is not RUNGS[0]):
            engines.clear()  # a weaker arithmetic would find there what it cannot work out
            for scene in self.scenes.values():
                scene.forget_other_shapes()
        for rung, engine in list(engines.items()):
            numbers = engine.numbers
            # After arrays, the next rung finds out for itself whether it lacks digits.
            is_marked = numbers.lost_precision and not (engine.arrays and engine.arrays.used)
            if not isinstance(numbers, Balls) or is_marked or engine.stack.went_deep:
                del engines[rung]

    def size_of(self, rung: Rung) -> int:
        engine = self.engines.get(rung)
        if engine is None:
            return 0
        forms = engine.numbers.algebra.size if isinstance(engine.numbers, NormalForms) else 0
        return max(engine.stack.size, forms)

    def defaults(self) -> Settings:
        """Every scene's parameters. Where scenes differ, the last one's value stands."""
        return {n: v for scene in self.scenes.values() for n, v in scene.defaults.items()}

    def engine(self, rung: Rung) -> Engine:
        engine = self.engines.get(rung)
        # A result that rests on a measurement must not be reused by a claim that reads none.
        if engine is None or engine.measured or _is_full(engine):
            engine = self.engines[rung] = Engine(
                self.scenes, _ARITHMETICS[rung](), checks_weights=self.checks_weights
            )
            scenes = self.scenes.values()
            if rung is Rung.TABLES and all(s.has_own_tables and not s.spec.neural for s in scenes):
                engine.arrays = ArrayShortcut(engine)
        engine.inexact, engine.folds, engine.maxima = False, {}, self.maxima
        return engine

    @property
    def used_tables(self) -> bool:
        arrays = self.engines[Rung.TABLES].arrays if Rung.TABLES in self.engines else None
        return arrays is not None and arrays.used

    def climb(
        self,
        task: Callable[[Model], _Result],
        settings: Settings,
        rungs: Sequence[Rung] = RUNGS,
    ) -> _Result:
        """The first result of a task that raises `Undecided` where an arithmetic is too weak."""
        try:
            return self._climb(task, settings, rungs)
        except (OutOfMemory, MemoryError) as shortage:
            self.engines.clear()
            self._measuring = None
            raise OutOfMemory(str(shortage) or "this machine ran out of memory") from None

    def _climb(
        self, task: Callable[[Model], _Result], settings: Settings, rungs: Sequence[Rung]
    ) -> _Result:
        needs_bits = False
        for rung in rungs:
            if rung is Rung.FORMS and needs_bits and Rung.FINE_FORMS in rungs:
                continue  # its balls would be as wide
            if rung is Rung.BALLS and Rung.TABLES in rungs and not self.used_tables:
                continue  # it would be the same computation again
            engine = self.engine(rung)
            try:
                with precision(engine.numbers.precision):
                    return task(engine.model(self.scope.home, settings))
            except Undecided as undecided:
                if engine.measured:
                    return self._measure(task, settings)
                reason, needs_bits = str(undecided), engine.numbers.lost_precision
        raise Undecided(reason)

    def _measure(
        self, task: Callable[[Model], _Result], settings: Settings, in_arrays: bool = True
    ) -> _Result:
        """Runs a task that reads a neural model. No stronger arithmetic would narrow a margin."""
        from rsacheck.arithmetic.measurements import Measurements
        from rsacheck.engines.evaluation.batching import Batcher, Rehearsal

        def rehearse(numbers: Rehearsal) -> None:
            stage = Engine(self.scenes, numbers, checks_weights=False)
            stage.batcher, stage.gives_hints = numbers, False
            task(stage.model(self.scope.home, settings))

        engine = self._measuring
        if engine is None or not in_arrays or engine.stack.size > limits.values // 2:
            engine = Engine(
                self.scenes, Measurements(192, 2_048), checks_weights=self.checks_weights
            )
            if in_arrays:
                self._measuring, engine.arrays = engine, MeasuringShortcut(engine)
        engine.batcher = Batcher(rehearse)
        engine.measured, engine.folds, engine.maxima = True, {}, self.maxima
        try:
            with precision(engine.numbers.precision):
                return task(engine.model(self.scope.home, settings))
        except Undecided:
            if engine.arrays and engine.arrays.used:  # cell by cell, more of the errors cancel
                return self._measure(task, settings, False)
            raise Undecided("the comparison lies inside the margin of measurement") from None

    def at_its_level(self, term: Levelled, settings: Settings) -> Term:
        """What a term comes to, if its levels read no variable."""
        codes = [self.claims.code(level) for level in term.levels]

        def levels(model: Model) -> tuple[int, ...]:
            return whole_levels(model.numbers, (each.run(model, ()) for each in codes))

        return term.at(self.climb(levels, settings))

    def decide(self, claim: Syntax, settings: Settings, rungs: Sequence[Rung] = RUNGS) -> Decision:
        compiled = self.compile(claim)

        def task(model: Model) -> Decision:
            truth, engine = read_claim(compiled, claim, model), model.engine
            if truth is UNKNOWN:
                raise Undecided("the two sides could be neither told apart nor shown equal")
            exact = not engine.inexact and isinstance(engine.numbers, Balls)
            method = (
                "measurement" if engine.measured else "exact" if exact else engine.numbers.method
            )
            return Decision(truth, method, engine.folds, engine.measured)

        try:
            return self.climb(task, settings, rungs)
        except Undecided as undecided:
            return Decision(UNKNOWN, "", {}, reason=str(undecided))
