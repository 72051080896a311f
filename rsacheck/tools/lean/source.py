"""Lean source text. Users' text enters it only through `string`, `comment` and `Names`."""

from __future__ import annotations

import re
from collections.abc import Container, Hashable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from importlib import resources

from flint import fmpq

from rsacheck.base.values.cells import BadCell
from rsacheck.base.values.kinds import RATIONAL, Record, Value, Verbatim, Word, is_truth_value
from rsacheck.base.values.printing import rational_text
from rsacheck.base.values.texts import read_word
from rsacheck.language.functions.arguments import as_list

READER = "ρ"

# Lean's keywords change with its version, so only names that cannot be one go without «».
_PLAIN = re.compile(
    r"[A-Za-z]'*|[A-Z][0-9]+(_[a-z]+)?|alpha|worlds?|words?|utterances|prefixes|meaning|prior|cost"
)
_DECLARED = re.compile(
    r"(?m)^(?:noncomputable )?(?:def|abbrev|structure|inductive|theorem|namespace) (\w+)"
)
_PARTS = ("start", "intervals", "forms", "numbers", "language", "functions")
_BREAK = re.compile(r'"(?:\\.|[^"\\])*"|«[^»]*»|(?P<here>(?:[,;]|=>|<\||&&|\|\|| then| else) )')
LOOKALIKES = "no translation: words that differ only as true does from 1, or in spelling"
_WIDTH = 100
_ALSO_RESERVED = (READER, "aClaim", "aScore", "Findings", "Together", "Model", "score", "List")


class LeftOut(Exception):
    """A finding has no theorem. The message says why."""


class LeanRank(IntEnum):
    """How tightly a term binds."""

    OPERATOR = 0
    APPLICATION = 1
    ATOM = 2


@dataclass(frozen=True)
class LeanTerm:
    text: str
    rank: LeanRank = LeanRank.ATOM

    def at(self, rank: LeanRank) -> str:
        return self.text if self.rank >= rank else f"({self.text})"


@cache
def prelude_part(name: str) -> str:
    return resources.files(__package__).joinpath(f"prelude/{name}.lean").read_text(encoding="utf-8")


def prelude() -> str:
    return "\n".join(map(prelude_part, _PARTS))


@cache
def _declared() -> list[str]:
    return _DECLARED.findall(prelude())


def apply(function: str, *arguments: LeanTerm | str) -> LeanTerm:
    parts = [each if isinstance(each, str) else each.at(LeanRank.ATOM) for each in arguments]
    return LeanTerm(" ".join([function, *parts]), LeanRank.APPLICATION if parts else LeanRank.ATOM)


def infix(left: LeanTerm, operator: str, right: LeanTerm) -> LeanTerm:
    return LeanTerm(
        f"{left.at(LeanRank.APPLICATION)} {operator} {right.at(LeanRank.APPLICATION)}",
        LeanRank.OPERATOR,
    )


def binding(head: LeanTerm, variable: str, body: LeanTerm) -> LeanTerm:
    return LeanTerm(f"{head.text} fun {variable} => {body.text}", LeanRank.OPERATOR)


def listed(items: Iterable[LeanTerm]) -> LeanTerm:
    return LeanTerm(f"[{', '.join(item.text for item in items)}]")


def table(pairs: Iterable[tuple[LeanTerm, LeanTerm]]) -> LeanTerm:
    return listed(LeanTerm(f"({key.text}, {value.text})") for key, value in pairs)


def string(text: str) -> LeanTerm:
    def spelled(character: str) -> str:
        if character in '"\\':
            return f"\\{character}"
        if 0xD800 <= ord(character) <= 0xDFFF:
            raise LeftOut("it has text that is not valid Unicode")
        plain = character.isprintable() or ord(character) > 0xFFFF
        return character if plain else f"\\u{ord(character):04x}"

    return LeanTerm(f'"{"".join(map(spelled, text))}"')


def literal(value: Value) -> LeanTerm:
    if isinstance(value, Verbatim) or (isinstance(value, Word) and value.rivalled):
        raise LeftOut(LOOKALIKES)
    if is_truth_value(value):
        return LeanTerm("yes" if value else "no")
    if isinstance(value, RATIONAL):
        digits = rational_text(abs(fmpq(value)))
        size = LeanTerm(
            digits.replace("/", " / "), LeanRank.OPERATOR if "/" in digits else LeanRank.ATOM
        )
        return LeanTerm(f"-{size.at(LeanRank.ATOM)}", LeanRank.OPERATOR) if value < 0 else size
    if isinstance(value, str):
        words = value.split()
        if len(words) == 1 or isinstance(value, BadCell):
            return string(value)
        return apply("phrase", listed(literal(read_word(word)) for word in words))
    if isinstance(value, Record):
        return apply("record", table((literal(k), literal(v)) for k, v in value.fields.items()))
    return apply("list", listed(map(literal, as_list(value))))


def indented(term: LeanTerm) -> str:
    """A definition's body, broken into lines after commas, arrows and connectives."""
    lines, start = [""], 0
    ends = [match.end() for match in _BREAK.finditer(term.text) if match["here"]]
    for end in [*ends, len(term.text)]:
        if lines[-1] and len(lines[-1]) + end - start > _WIDTH:
            lines.append("")
        lines[-1] += term.text[start:end]
        start = end
    return "  " + "\n    ".join(line.rstrip(" ") for line in lines)


def _escaped(text: str, also: str = "") -> str:
    return "".join(c if c.isprintable() and c not in also else f"\\u{{{ord(c):x}}}" for c in text)


def comment(text: str) -> str:
    """A line comment, which nothing but a line break can end."""
    return f"-- {_escaped(' '.join(text.split()))}".rstrip()


class Names:
    """Gives each thing one identifier. A name that is taken gains a prime."""

    def __init__(self, reserved: Iterable[str] | None = None) -> None:
        if reserved is None:
            reserved = [*_declared(), *_ALSO_RESERVED]
        self.taken = set(reserved)
        self.given: dict[Hashable, str] = {}

    def of(self, thing: Hashable, wanted: str, avoiding: Container[str] = ()) -> str:
        if thing not in self.given:
            name = _escaped(wanted, "«»")
            if name[:1] in ("", "_"):  # Lean keeps such names for itself
                name = f"'{name}"
            while name in self.taken or name in avoiding:
                name += "'"
            self.taken.add(name)
            self.given[thing] = name if _PLAIN.fullmatch(name) else f"«{name}»"
        return self.given[thing]
