"""Truth and comparison, in Kleene's three values.

`UNKNOWN` is the value of a comparison that is defined but undecided. Where even that is in doubt,
`Undecided` is raised instead, and no `or true` can hide it.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Final

from flint import arb

from rsacheck.arithmetic.interface import NEGATIVE, POSITIVE, ZERO, Arithmetic
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.cells import TableCell, WrongKind, check_spelling
from rsacheck.base.values.identity import OWN_KEYS, Members, spelt_alike
from rsacheck.base.values.kinds import (
    RATIONAL,
    TEXT,
    UNKNOWN,
    Distribution,
    Number,
    Quoted,
    Rational,
    Record,
    Symbolic,
    Truth,
    Value,
    Verbatim,
)
from rsacheck.base.values.printing import brief, describe
from rsacheck.language.functions.context import FileView

ORDERS: Final = {"<": NEGATIVE, "<=": NEGATIVE | ZERO, ">": POSITIVE, ">=": POSITIVE | ZERO}

# How Python, R and other readers of YAML write a truth value.
_MEANT_AS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on"), "true"),
    **dict.fromkeys(("false", "f", "no", "n", "off"), "false"),
}


def truth(numbers: Arithmetic, value: Value) -> Truth:
    if value is True or value is False:
        return value
    if value is UNKNOWN:
        return UNKNOWN
    if isinstance(value, (*RATIONAL, arb, Symbolic)):
        for number in (0, 1):
            if numbers.holds(value, number, ZERO, "whether a condition is 0 or 1"):
                return bool(number)
    hint = 'compare it, as in "x > 0"'
    if isinstance(value, str) and len(value) > 1 and value.lower() in _MEANT_AS:
        hint = f"write {_MEANT_AS[value.lower()]}"
    elif isinstance(value, str):
        hint = (
            'text with a keyword in it needs quotes, as in "not terrible"; YAML removes the '
            "outermost quotes of a value, so alone it is '\"not terrible\"'"
        )
    raise WrongKind(
        f"a condition must be true or false, but this is {describe(value)}", value, hint
    )


def decided(numbers: Arithmetic, value: Value) -> bool:
    answer = truth(numbers, value)
    if not isinstance(answer, bool):
        raise Undecided("could not decide the condition of an if")
    return answer


def negation(answer: Truth) -> Truth:
    return not answer if isinstance(answer, bool) else UNKNOWN


def settle(numbers: Arithmetic, values: Iterable[Value], stop_at: bool) -> Truth:
    """`any` (which stops at true) or `all` (which stops at false)."""
    result: Truth = not stop_at
    guesses = numbers.guesses
    try:
        for value in values:
            answer = value if type(value) is bool else truth(numbers, value)
            if answer is stop_at:
                if numbers.guesses == guesses:
                    return stop_at
                result = stop_at
            elif answer is UNKNOWN:
                result = UNKNOWN
    except InputError:
        if result is UNKNOWN:  # the undecided part may have been a guard
            raise Undecided("could not tell whether an undefined part is reached") from None
        raise
    return result


def check_quoted(context: FileView, items: Iterable[Value]) -> None:
    """Refuses misspelt quoted text at once, as a comparison may end before reaching it."""
    for item in items:
        if type(item) is Quoted:
            context.require_named(item)
        elif type(item) is tuple:
            check_quoted(context, item)
        elif type(item) is Record:
            check_quoted(context, item.fields.values())


def may_mean_truth(text: str) -> bool:
    return text.lower() in _MEANT_AS


def _refuse_mock_truth(context: FileView, text: str, other: Value) -> None:
    """`True` is text, so it would silently differ from `true`. Two words may differ, though."""
    meant = _MEANT_AS.get(text.lower())
    if meant is None or not isinstance(other, RATIONAL):
        return
    if isinstance(other, bool):
        is_slip = str(other).lower() not in context.words or str(text) not in context.words
    else:
        is_slip = text.lower() == meant and other in (0, 1) and str(other) not in context.words
    if is_slip:
        hint = f"only true and false are truth values: write {meant} in place of {text}"
        raise InputError(f"{describe(text)} is compared with {describe(other)}", hint=hint)


def refuse_mock_truths(context: FileView, one: Value, other: Value) -> None:
    """Refuses text such as `True` against a truth value, in matching parts of two values."""
    if isinstance(one, Record) and isinstance(other, Record):
        for name in one.fields.keys() & other.fields.keys():
            refuse_mock_truths(context, one.fields[name], other.fields[name])
    elif isinstance(one, tuple) and isinstance(other, tuple):
        for pair in zip(one, other, strict=False):
            refuse_mock_truths(context, *pair)
    elif isinstance(one, str) and not isinstance(other, str):
        _refuse_mock_truth(context, one, other)
    elif isinstance(other, str) and isinstance(one, bool):
        _refuse_mock_truth(context, other, one)


def equal(context: FileView, left: Value, right: Value) -> Truth:
    kind = type(left)
    if kind is type(right) and (kind in OWN_KEYS or kind is bool):
        return left == right
    if left is UNKNOWN or right is UNKNOWN:
        raise Undecided("could not decide a comparison whose truth is compared")
    if isinstance(left, Distribution) and isinstance(right, Distribution):
        return equal(context, left.probabilities, _aligned(context, left, right))
    if isinstance(left, Record) and isinstance(right, Record):
        if left.fields.keys() != right.fields.keys():
            raise InputError(f"{brief(left)} and {brief(right)} have different fields")
        others = tuple(map(right.fields.__getitem__, left.fields))
        return equal(context, tuple(left.fields.values()), others)
    if isinstance(left, tuple) and isinstance(right, tuple):
        check_quoted(context, left + right)
        answers = (equal(context, *pair) for pair in zip(left, right, strict=False))
        return len(left) == len(right) and settle(context.numbers, answers, False)
    for one, other in ((left, right), (right, left)):
        if isinstance(one, tuple):
            hint = f"write [{brief(other)}] for a list of one, or use in"
            raise InputError(f"{describe(one)} is compared with {describe(other)}", hint=hint)
        if isinstance(one, Distribution) or (
            isinstance(one, Record) and not isinstance(other, str)
        ):
            raise InputError(f"{describe(one)} is compared with {describe(other)}")
        if type(one) is Quoted:
            context.require_named(one)
        elif isinstance(one, TableCell):
            one.check_comparison(other)
    if isinstance(left, str):
        return _is_text(context, left, right)
    if isinstance(right, str):
        return _is_text(context, right, left)
    if isinstance(left, RATIONAL) and isinstance(right, RATIONAL):
        same_number = context.numbers.compare(left, right, ZERO)
        if same_number is True:
            check_spelling(left, right)
        return same_number is True and not context.are_two_words(left, right)
    return context.numbers.compare(left, right, ZERO)


def _is_text(context: FileView, text: str, other: Value) -> bool:
    if isinstance(text, Verbatim) or isinstance(other, Verbatim):
        return isinstance(other, TEXT) and spelt_alike(text, other)
    if isinstance(other, str):
        return text == other
    _refuse_mock_truth(context, text, other)
    return False


def matched(context: FileView, first: Distribution, second: Distribution) -> list[Number | None]:
    """The second's probability of each of the first's outcomes, if it has that outcome."""
    outcomes, words = Members(second.outcomes), context.words
    found = [outcomes.find(outcome, words) for outcome in first.outcomes]
    return [None if o is None else second.probabilities[outcomes.positions[o]] for o in found]


def _aligned(context: FileView, first: Distribution, second: Distribution) -> tuple[Number, ...]:
    found = tuple(p for p in matched(context, first, second) if p is not None)
    if not len(found) == len(first.outcomes) == len(second.outcomes):
        raise InputError("these two distributions are over different outcomes")
    return found


def contains(context: FileView, item: Value, items: Value) -> Truth:
    if not isinstance(items, tuple):
        hint = "for the words of a text, write tokens(text)" if isinstance(items, str) else None
        raise InputError(f"in needs a list on its right, but got {describe(items)}", hint=hint)
    if type(item) is str and set(map(type, items)) <= {str}:
        return item in items
    check_quoted(context, (item, *items))
    return settle(context.numbers, (equal(context, item, each) for each in items), True)


def agrees(context: FileView, value: Value, decimal: Rational, half_unit: Rational) -> Truth:
    """`value ~= decimal`. A measurement must round so itself, and fails only with its margin."""
    numbers = context.numbers

    def rounds(number: Value) -> Truth:
        above = numbers.compare(number, decimal - half_unit, POSITIVE | ZERO)
        below = numbers.compare(number, decimal + half_unit, NEGATIVE | ZERO)
        return settle(numbers, (above, below), False)

    centre = numbers.as_measured(value)
    answer = rounds(centre)
    if centre is value or answer is True:
        return answer
    return False if rounds(value) is False else UNKNOWN
