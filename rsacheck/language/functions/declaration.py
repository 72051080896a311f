"""How a built-in function is declared. Each default is the one that assumes least of it."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from enum import Enum, auto
from typing import Any, Final, TypeVar

from rsacheck.arithmetic.interface import Arithmetic
from rsacheck.base.caching import by_identity, cached_property
from rsacheck.base.values.kinds import Value
from rsacheck.base.values.text_sets import TextSet

# Under `reads`: the vocabulary of the whole file, which belongs to no one scene.
NAMES: Final = "names"


class Order(Enum):
    """What becomes of a result when worlds and words are renamed, and so listed in a new order."""

    MATTERS = auto()
    IGNORED = auto()
    KEPT = auto()  # unaffected if its arguments are
    FOLLOWED = auto()  # some of its argument's outcomes, in their order
    SPREAD = auto()  # the same items, whose order follows that of its arguments
    OF_UTTERANCES = auto()  # some of the utterances, in their order


class Declares(Enum):
    """Which bare names among its arguments join the vocabulary, where it builds a domain."""

    NONE = auto()
    LISTED = auto()
    LISTED_OR_BARE = auto()
    LISTED_IF_ALL_NEW = auto()  # among known things, one unknown thing is a typo


@by_identity
class Fold:
    """The traits of a function that gets its one argument item by item."""

    vacuous_if_empty: bool = False
    ignores_zeros: bool = False
    refuses_truth_values: bool = False  # unless they are members of a domain
    # If it can stop early: what an item that it never reached would have had to pass.
    check_item: Callable[[Arithmetic, Value], Value] | None = None


@by_identity
class BuiltIn:
    """`run` takes the `Arithmetic` and then the arguments; or the `SceneView`, if it `reads`."""

    name: str
    run: Callable[..., Value]
    reads: tuple[str, ...] = ()  # keys of the scene
    stands_for: str | None = None  # the key whose content it gives; `define` may replace it
    takes_agent: bool = False  # its first argument is the name of an agent or language model
    weighs_outcomes: bool = False  # it is written with loops over distributions, and gets sums
    fold: Fold | None = None
    order: Order = Order.MATTERS
    declares: Declares = Declares.NONE
    passes_text: bool = False  # the words of its arguments reach its result
    lists_members: bool = False  # so a `true` in its result is a word or an outcome
    elementwise: bool = False  # it only calculates, and asks nothing about its numbers
    # Takes the `SceneView` like `run`, but may give a `TextSet` in place of a long list.
    unlisted: Callable[..., Value | TextSet] | None = None
    lean: str | None = None  # its name in Lean's prelude

    @property
    def of_scene(self) -> bool:
        return bool(set(self.reads) - {NAMES})

    @cached_property
    def signature(self) -> inspect.Signature:
        parameters = list(inspect.signature(self.run).parameters.values())[1:]
        return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


DECLARED: dict[str, BuiltIn] = {}
_Function = TypeVar("_Function", bound=Callable[..., Value])


def built_in(**traits: Any) -> Callable[[_Function], _Function]:
    """Declares a built-in function, with its Python signature and name, less a final `_`."""

    def declare(run: _Function) -> _Function:
        name = run.__name__.rstrip("_")
        DECLARED[name] = BuiltIn(name, run, **traits)
        return run

    return declare
