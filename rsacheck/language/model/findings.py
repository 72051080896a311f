"""A finding as it was written."""

from __future__ import annotations

from dataclasses import field
from typing import TypeAlias, assert_never

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, Located
from rsacheck.base.values.intervals import Interval
from rsacheck.language.syntax.tree import Constant, Syntax

FINDING_KEYS = (
    *("claim", "says", "source", "scene", "with", "expect"),
    *("for_all", "exists", "assume", "for_scenes", "starts", "draws", "invariant"),
)
USUAL_EXAMPLES = 2_000  # of a hunt past a finding's bounds
FINEST_RESOLUTION = 4096  # of a region's map
MOST_STARTS = 10_000
FEWEST_DRAWS, USUAL_DRAWS, MOST_DRAWS = 400, 4_000, 1_000_000
SIZES = ("worlds", "words", "utterances", "length")  # the bounds of `for_scenes`


@by_identity
class Range:
    parameter: str
    interval: Interval
    written: Syntax
    formulas: tuple[
        Syntax, ...
    ] = ()  # ends that are no plain numbers, and that the interval ignores


@by_identity
class SceneBounds:
    """The scenes that a `for_scenes` claim is about."""

    place: Located
    worlds: int
    words: int
    utterances: int
    length: int
    assume: Syntax | None = None
    examples: int | None = None
    priors: bool = False
    graded: bool = False

    @property
    def has_every_prior(self) -> bool:
        return self.priors and not self.examples


@by_identity
class AtPoint:
    """The claims are about the scene's own parameters, or those under `with`."""


@by_identity
class ForAll:
    ranges: tuple[Range, ...]
    assume: Syntax | None = None


@by_identity
class Exists:
    ranges: tuple[Range, ...]
    assume: Syntax | None = None


@by_identity
class Choice:
    """A parameter that takes each value of a list, or if it is endless each whole number."""

    parameter: str
    items: Syntax  # of an endless one, the first
    written: Syntax
    is_endless: bool = False


@by_identity
class OverValues:
    """`for_all` or `exists` with lists, whole numbers or the prior among its ranges."""

    over_reals: ForAll | Exists  # which may have no range
    choices: tuple[Choice, ...]  # an endless one comes last
    prior: Syntax | None = None  # where it says that the prior is any
    invariant: Syntax | None = None


@by_identity
class ForScenes:
    bounds: SceneBounds
    in_each: AtPoint | ForAll


# What a finding's claims range over. Whatever depends on the kind matches on all of these.
Quantifier: TypeAlias = AtPoint | ForAll | Exists | OverValues | ForScenes


@by_identity
class Finding:
    name: str
    place: Located
    claims: tuple[Syntax, ...]
    scene: str | None = None  # whose its bare names are
    says: str = ""
    source: str = ""
    settings: dict[str, Constant] = field(default_factory=dict)
    setting_places: dict[str, Located] = field(default_factory=dict)
    is_fitted: bool = False  # it says `with: fitted`
    starts: int | None = None  # of a search that it trusts
    draws: int | None = None  # from a posterior
    expect_refuted: bool = False
    quantifier: Quantifier = field(default_factory=AtPoint)
    error: InputError | None = None  # why it could not be read

    @property
    def _over_parameters(self) -> ForAll | Exists | None:
        match quantifier := self.quantifier:
            case AtPoint():
                return None
            case ForAll() | Exists():
                return quantifier
            case OverValues():
                return quantifier.over_reals
            case ForScenes(in_each=inner):
                return inner if isinstance(inner, ForAll) else None
        assert_never(quantifier)

    @property
    def ranges(self) -> tuple[Range, ...]:
        return self._over_parameters.ranges if self._over_parameters else ()

    @property
    def choices(self) -> tuple[Choice, ...]:
        return self.quantifier.choices if isinstance(self.quantifier, OverValues) else ()

    @property
    def varied(self) -> list[str]:
        """The parameters that take many values."""
        return [each.parameter for each in self.choices] + [each.parameter for each in self.ranges]

    @property
    def assume(self) -> Syntax | None:
        """The assumption about the parameters. One about scenes is among the `bounds`."""
        return self._over_parameters.assume if self._over_parameters else None

    @property
    def is_existential(self) -> bool:
        return isinstance(self._over_parameters, Exists)

    @property
    def bounds(self) -> SceneBounds | None:
        return self.quantifier.bounds if isinstance(self.quantifier, ForScenes) else None

    @property
    def conditions(self) -> tuple[Syntax, ...]:
        """What a point of the ranges' intervals must meet, in order."""
        ranges = (each.written for each in self.ranges if each.formulas)
        return *ranges, *filter(None, [self.assume])

    @property
    def expressions(self) -> tuple[Syntax, ...]:
        of_scenes = self.bounds.assume if self.bounds else None
        lists = (each.items for each in self.choices)
        return *self.claims, *self.conditions, *filter(None, [of_scenes]), *lists
