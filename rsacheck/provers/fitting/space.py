"""The parameters of a `fit` that vary continuously, and their coordinates in a box.

A range between two numbers is its own coordinate. Any other parameter has one from 0 to 1: how far
it is between its ends, or for a share, how much it takes of what the earlier ones leave.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from flint import arb, fmpq

from rsacheck.arithmetic.balls import Balls
from rsacheck.arithmetic.interface import NEGATIVE, POSITIVE, ZERO, Arithmetic
from rsacheck.arithmetic.precision import precision
from rsacheck.base.errors import InputError, Undefined, did_you_mean
from rsacheck.base.values.identity import unmarked
from rsacheck.base.values.intervals import Interval
from rsacheck.base.values.kinds import RATIONAL, Record, Value, as_member, is_exact, is_truth_value
from rsacheck.base.values.printing import brief, field_name
from rsacheck.engines.boxes.pieces import LARGEST_END
from rsacheck.engines.evaluation.model import Model
from rsacheck.engines.graph import building as build
from rsacheck.engines.graph.arithmetic import GraphArithmetic, as_step
from rsacheck.engines.graph.axes import Axes, Axis
from rsacheck.engines.graph.constants import ONE
from rsacheck.engines.graph.nodes import Node
from rsacheck.engines.graph.sums import total
from rsacheck.engines.lowering.columns import Keyed, Lowered, Numeric, as_node
from rsacheck.engines.lowering.places import Place
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.functions.priors import DIRICHLET, FAMILIES
from rsacheck.language.model.findings import Range
from rsacheck.language.model.scenes import Free, Settings
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.terms import Body, Owner
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.proving.ladder import Ladder, Rung, read
from rsacheck.provers.proving.ranges import checked_box

_UNIT = Interval(fmpq(0), fmpq(1), True, True)
MOST_COORDINATES = 100_000
_FIRST_AXIS = -100  # the numbers of the parameters' own axes count down from here


class Setup(NamedTuple):
    """What a parameter's ends and its prior's arguments come to. None is no end."""

    low: Any
    high: Any
    arguments: Sequence[Any]
    cuts: Sequence[Any]  # the ends of its range, before the prior's support narrows them


def from_box(numbers: Arithmetic, share: Any, low: Any, high: Any) -> Any:
    """The parameter at a coordinate between 0 and 1. It rises with the coordinate."""
    if low is not None and high is not None:
        rest = numbers.multiply(numbers.subtract(1, share), low)
        return numbers.add((rest, numbers.multiply(share, high)))
    parts, rest = [end for end in (low, high) if end is not None], numbers.subtract(1, share)
    parts += [numbers.divide(share, rest)] if high is None else []
    return numbers.add(
        parts + ([numbers.divide(numbers.negate(rest), share)] if low is None else [])
    )


class ParameterBlock:
    """One entry of `fit`, with a coordinate for each of its members."""

    def __init__(
        self, free: Free, scene: Owner, members: Sequence[Value] | None, number: int
    ) -> None:
        assert isinstance(free.values, Interval)
        self.free, self.name, self.members = free, free.parameter, members
        self.family = FAMILIES[free.prior.family] if free.prior else None
        self.keys = tuple(map(field_name, members or ()))
        self.count = max(1, len(self.keys)) - (self.family is DIRICHLET)
        self.axis = Axis(len(self.keys), _FIRST_AXIS - 2 * number)
        self.coordinate_axis = Axis(self.count, self.axis.number - (self.family is DIRICHLET))
        self.cuts = [
            scene.body(formula, *free.variables) if formula else end
            for formula, end in zip(free.ends, (free.values.low, free.values.high), strict=True)
        ]
        self.arguments = (
            [scene.body(e, *free.variables) for e in free.prior.arguments] if free.prior else []
        )
        self.bodies = [each for each in (*self.cuts, *self.arguments) if isinstance(each, Body)]
        self.reads = dependencies.parameters_read(each.term for each in self.bodies)
        self.own_side: Interval | None = None  # if its values are their own coordinates

    @property
    def axes(self) -> Axes:
        return () if self.members is None else (self.coordinate_axis,)

    @property
    def labels(self) -> list[str]:
        """Of each member's value. Shares have one more than they have coordinates."""
        return [f"{self.name}[{key}]" for key in self.keys] or [self.name]

    @property
    def is_bounded(self) -> bool:
        support = self.family.ends(*self.arguments) if self.family else self.cuts
        return all(pair != (None, None) for pair in zip(self.cuts, support, strict=True))

    def as_input(self, values: Node) -> Lowered:
        if self.members is None:
            return Numeric(values)
        return Keyed(self.keys, self.axis, values)

    def setup(self, numbers: Arithmetic, value_of: Callable[[Body], Any]) -> Setup:
        cuts = [numbers.number(value_of(e)) if isinstance(e, Body) else e for e in self.cuts]
        if self.family is None:
            return Setup(cuts[0], cuts[1], (), cuts)
        arguments = self.family.checked(numbers, [*map(value_of, self.arguments)])
        ends = []
        for cut, end, sign in zip(
            cuts, self.family.ends(*arguments), (POSITIVE, NEGATIVE), strict=True
        ):
            if cut is None or end is None:
                ends.append(end if cut is None else cut)
            elif isinstance(cut, RATIONAL) and isinstance(end, RATIONAL):
                ends.append((max if sign == POSITIVE else min)(cut, end))
            else:
                ends.append(numbers.extreme(cut, end, sign))
        return Setup(ends[0], ends[1], arguments, cuts)

    def mass(self, numbers: Arithmetic, setup: Setup) -> Any:
        """What the prior gives to the range."""
        assert self.family is not None
        below, above = (
            whole if cut is None else self.family.cdf(numbers, end, *setup.arguments)
            for whole, cut, end in zip((0, 1), setup.cuts, setup, strict=False)
        )
        return numbers.subtract(above, below)


# From a block, its coordinates and its setup, to its values and a number that goes with them.
Transform: TypeAlias = Callable[[ParameterBlock, Node, Setup], tuple[Node, Node]]


def _broken_stick(numbers: Arithmetic, parts: Sequence[Any]) -> Iterator[Any]:
    rest: Any = 1
    for part in parts:
        yield numbers.multiply(rest, part)
        rest = numbers.multiply(rest, numbers.subtract(1, part))
    yield rest


def in_a_box(block: ParameterBlock, coordinates: Node, setup: Setup) -> tuple[Node, Node]:
    """The `Transform` of a box. Its number is defined where the range is not empty."""
    numbers = GraphArithmetic()
    if block.own_side:
        return coordinates, ONE
    if block.family is DIRICHLET:
        parts = [build.part(coordinates, block.coordinate_axis, i) for i in range(block.count)]
        return build.stack(block.axis, [*map(as_step, _broken_stick(numbers, parts))]), ONE
    is_open = setup.low is None or setup.high is None
    width = ONE if is_open else build.weight(numbers.subtract(setup.high, setup.low))
    return from_box(numbers, coordinates, setup.low, setup.high), width


class Space:
    def __init__(self, ladder: Ladder, key: str, settings: Settings) -> None:
        self.ladder, self.key, self.settings = ladder, key, settings
        self.scene = ladder.scenes[key]
        self.free: Sequence[Free] = self.scene.spec.fit or ()
        self.fitted = {each.parameter for each in self.free}
        ranged = (each for each in self.free if isinstance(each.values, Interval))
        # Parameters with the same members share an axis, so what they make is made once for each.
        self._indexes: dict[tuple[str, ...], int] = {}
        self.blocks = [*map(self._block, ranged)]
        self.names = tuple(name for each in self.blocks for name in each.labels[: each.count])
        if len(self.names) > MOST_COORDINATES:
            message = f"this fit is past the limit of {MOST_COORDINATES:,} parameters"
            raise InputError(message, self.free[-1].written)
        self.sides = tuple(e.own_side or _UNIT for e in self.blocks for _ in range(e.count))
        self.starts = [*itertools.accumulate((each.count for each in self.blocks), initial=0)]

    def listed(self, written: Syntax) -> list[Value]:
        """The values of a parameter, or the members that index one."""
        term = self.scene.program.body(written).term
        for name in self.fitted:
            if dependencies.depends_on([term], name):
                raise InputError(f"this list depends on {name}, which is fitted", term.node)
        code = self.ladder.claims.code(term)
        try:
            items = as_list(self.ladder.climb(lambda m: read(code, term.node, m), self.settings))
            if not items or not all(map(is_exact, items)):
                raise InputError("a fit's list needs some values, and they must be exact")
            if len({(is_truth_value(x), unmarked(as_member(x))) for x in items}) < len(items):
                raise InputError(f"a value is repeated in {brief(items)}")
        except InputError as error:
            raise error.at(term.node) from None
        return [*map(as_member, items)]

    def _block(self, free: Free) -> ParameterBlock:
        members = self.listed(free.index.items) if free.index else None
        number = self._indexes.setdefault((*map(field_name, members or ()),), len(self._indexes))
        block = ParameterBlock(free, self.scene.program, members, number)
        self._check_entry(block)
        if block.reads.isdisjoint(self.fitted):
            setups = self.setups(block, {})
            are_rational = all(isinstance(end, RATIONAL) for each in setups for end in each[:2])
            if (
                are_rational
                and len({each[:2] for each in setups}) == 1
                and block.family is not DIRICHLET
            ):
                low, high = map(fmpq, setups[0][:2])
                if max(-low, high) > LARGEST_END:
                    raise InputError(
                        "the end of a fit's range is past the limit of 1e15", free.written
                    )
                block.own_side = Interval(low, high, True, True)
        return block

    def _check_entry(self, block: ParameterBlock) -> None:
        free, name, scene = block.free, block.name, self.scene
        default = scene.spec.defaults.get(name)
        if block.members is None or name in scene.shaping or name == "alpha":
            if block.members and name == "alpha":
                hint = "name it otherwise, and pass it as in at(…, alpha=keen[trial.person])"
                raise InputError(
                    "alpha must be a number, so it cannot be indexed", free.written, hint
                )
            whole = Range(name, _UNIT, free.written)
            checked_box(Ladder({self.key: scene}), [whole], {}, "give it a list of values")
        elif default is not None and not isinstance(default, Record):
            hint = f"give it a mapping there, as in {name}: {{{block.keys[0]}: 1, …}}"
            raise InputError(
                f"{name} is indexed, but has one value under parameters", free.written, hint
            )
        elif default and (others := default.fields.keys() - {*block.keys}):
            message = f"{name} has a value for {min(others)}, which is no member of its index"
            raise InputError(
                message, scene.spec.parameters[name], did_you_mean(min(others), block.keys)
            )
        if block.family is DIRICHLET and not block.count:
            raise InputError("dirichlet needs two members or more", free.written)
        place = self.free.index(free)
        for later, body in itertools.product(self.free[place:], block.bodies):
            if dependencies.depends_on([body.term], later.parameter):
                message = f"this reads {later.parameter}, which does not come before {name} in fit"
                raise InputError(message, body.term.node, "reorder the entries")
        if scene.spec.trial and dependencies.depends_on(
            (e.term for e in block.bodies), scene.spec.trial
        ):
            raise InputError(
                "a range or a prior cannot read the trial", free.written, "index the parameter"
            )

    def ladder_at(self, values: Settings) -> Ladder:
        """A ladder with these defaults in the fitted scene. Settings would reach other scenes."""
        scenes = {**self.ladder.scenes, self.key: self.scene.with_defaults(values)}
        return Ladder(scenes, self.ladder.claims, checks_weights=self.fitted <= values.keys())

    def setups(self, block: ParameterBlock, values: Settings) -> list[Setup]:
        """For each member, in rationals or balls. `values` are those of the earlier parameters."""
        if not block.bodies and not block.family:
            return [Setup(block.cuts[0], block.cuts[1], (), block.cuts)] * block.count
        ladder = self.ladder_at(values)

        def of_member(model: Model, member: Value) -> Setup:
            def value_of(body: Body) -> Value:
                code = ladder.claims.code(body.term, *body.variables)
                value = read(code, body.term.node, model, [member][: len(body.variables)])
                if type(value) is float:
                    raise Undefined(
                        "an end or an argument of a prior must be finite", body.term.node
                    )
                return value

            return self._checked(block, model.numbers, block.setup(model.numbers, value_of))

        def task(model: Model) -> list[Setup]:
            members = block.members or [0]
            if any(terms.free_variables(each.term) for each in block.bodies):
                return [of_member(model, each) for each in members]
            return [of_member(model, members[0])] * len(members)

        try:
            return ladder.climb(task, self.settings, (Rung.BALLS, Rung.FINE_BALLS))
        except InputError as error:
            raise error.at((block.free.prior or block.free).written) from None

    def _checked(self, block: ParameterBlock, numbers: Arithmetic, setup: Setup) -> Setup:
        if setup.low is not None and setup.high is not None:
            is_empty = numbers.compare(setup.low, setup.high, POSITIVE | ZERO * bool(block.family))
            if is_empty is True and block.family:
                hint = "widen the range, or choose another prior"
                raise Undefined(
                    f"the prior of {block.name} has no mass in its range", block.free.written, hint
                )
            if is_empty is True:
                raise Undefined(f"the range of {block.name} is empty", block.free.written)
        return setup

    def parts(self, coordinates: Any) -> list[Any]:
        """The coordinates of each block."""
        return [coordinates[start:end] for start, end in itertools.pairwise(self.starts)]

    def values(self, coordinates: Sequence[fmpq], listed: Settings) -> Settings:
        """The parameters at a point of the box, in the order of `fit`."""
        found = dict(listed)
        for block, own in zip(self.blocks, self.parts(coordinates), strict=True):
            numbers = Balls(192, 1 << 16)
            if block.family is DIRICHLET:
                own = [*_broken_stick(numbers, own)]
            elif not block.own_side:
                ends = (
                    (_inward(e.low, True), _inward(e.high, False))
                    for e in self.setups(block, found)
                )
                own = [
                    from_box(numbers, share, *pair) for share, pair in zip(own, ends, strict=True)
                ]
            found[block.name] = (
                Record(dict(zip(block.keys, own, strict=True))) if block.members else own[0]
            )
            found[block.name] = as_member(found[block.name])
        return {each.parameter: found[each.parameter] for each in self.free}

    def lowered(
        self, place: Place, coordinates: Sequence[Node], transform: Transform = in_a_box
    ) -> tuple[Place, list[Node]]:
        """The place with the parameters as its inputs, and each block's number."""
        extras = []
        for block, own in zip(self.blocks, coordinates, strict=True):
            numbers = GraphArithmetic()
            is_needed = transform is not in_a_box or not (
                block.own_side or block.family is DIRICHLET
            )
            setup = (
                block.setup(numbers, partial(_lowered, block, place))
                if is_needed
                else Setup(None, None, (), ())
            )
            values, extra = transform(block, own, setup)
            extra = build.multiply(as_step(extra), *map(build.defined, numbers.checked))
            extras.append(total(extra, (block.axis,) if block.members else ()))
            place = place.with_cells(None, (*place.inputs, (block.name, block.as_input(values))))
        return place, extras


def _lowered(block: ParameterBlock, place: Place, body: Body) -> Node:
    bindings = {each: place.listing(block.members or (), block.axis) for each in body.variables}
    return as_node(place.inside(bindings).lower(body.term))


def _inward(end: Any, is_low: bool) -> Any:
    """A rational end that is no farther out, so that a point is surely in its range."""
    if not isinstance(end, arb):
        return end
    with precision(192):
        return (end.upper() if is_low else end.lower()).fmpq()
