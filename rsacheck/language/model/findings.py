"""A finding as it was written."""

from __future__ import annotations

from dataclasses import field

from rsacheck.base.caching import by_identity
from rsacheck.base.errors import InputError, Place
from rsacheck.base.values.intervals import Interval
from rsacheck.language.syntax.tree import Constant, Node

FINDING_KEYS = (
    *("claim", "says", "source", "scene", "with", "expect"),
    *("for_all", "exists", "assume", "for_scenes", "starts"),
)
USUAL_EXAMPLES = 2_000  # of a hunt past a finding's bounds
FINEST_RESOLUTION = 4096  # of a region's map
MOST_STARTS = 10_000
SIZES = ("worlds", "words", "utterances", "length")  # the bounds of `for_scenes`


@by_identity
class Range:
    parameter: str
    interval: Interval
    written: Node
    formulas: tuple[Node, ...] = ()  # ends that are no plain numbers, and that the interval ignores


@by_identity
class SceneBounds:
    """The scenes that a `for_scenes` claim is about."""

    place: Place
    worlds: int
    words: int
    utterances: int
    length: int
    assume: Node | None = None
    examples: int | None = None
    priors: bool = False
    graded: bool = False


@by_identity
class Finding:
    name: str
    place: Place
    claims: tuple[Node, ...]
    scene: str | None = None  # whose its bare names are
    says: str = ""
    source: str = ""
    settings: dict[str, Constant] = field(default_factory=dict)
    setting_places: dict[str, Place] = field(default_factory=dict)
    is_fitted: bool = False  # it says `with: fitted`
    starts: int | None = None  # of a search that it trusts
    expect_refuted: bool = False
    ranges: tuple[Range, ...] = ()
    is_existential: bool = False  # they stand under `exists`
    assume: Node | None = None  # of the parameters
    bounds: SceneBounds | None = None
    error: InputError | None = None  # why it could not be read

    @property
    def conditions(self) -> tuple[Node, ...]:
        """What a point of the ranges' intervals must meet, in order."""
        ranges = (each.written for each in self.ranges if each.formulas)
        return *ranges, *filter(None, [self.assume])

    @property
    def expressions(self) -> tuple[Node, ...]:
        of_scenes = self.bounds.assume if self.bounds else None
        return *self.claims, *self.conditions, *filter(None, [of_scenes])
