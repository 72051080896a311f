"""Changes to an exact language model. A neural one is a measuring instrument, and is left alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from flint import fmpq

from rsacheck.base.values.printing import abridged, rational_text
from rsacheck.base.values.texts import read_number
from rsacheck.files.reading import shapes
from rsacheck.files.reading.files import path_named, read_source
from rsacheck.language.syntax.source import Scalar
from rsacheck.language.syntax.yaml_nodes import YamlMap
from rsacheck.tools.mutation import layout, nudges
from rsacheck.tools.mutation.edits import Change, EditKind, Site, Splice, listed

_GRAMMAR_PART = re.compile(
    r"""^[^\S\n]*(?P<head>\#|[^\s#]\S*?)[^\S\n]*(?:->|→)|(?:^|(?<=\]))[^\S\n]*\#.*"""
    r"""|\|<\S*>|"[^"\n]*"|'[^'\n]*'|(?P<bar>\|)|\[(?P<weight>[^\]\n]*)\]""",
    re.MULTILINE,
)


@dataclass(frozen=True)
class _Rule:
    right: str
    weight: fmpq
    start: int
    end: int


def sites(name: str, entry: YamlMap) -> Iterator[Site]:
    kind, file, text = (layout.value_under(entry, key) for key in ("kind", "file", "text"))
    if isinstance(file, Scalar):
        source = read_source(path_named(file), file)
        text = Scalar(source.text, source)
    if not (isinstance(kind, Scalar) and isinstance(text, Scalar)):
        return
    if kind.text.strip() == "pcfg":
        for head, rules in _rules(text.text).items():
            yield _shifts(text, head, rules)
    elif kind.text.strip() == "ngram":
        yield _corpus(name, text)
        for key, nudge in (("order", nudges.stepped), ("add", nudges.scaled)):
            if isinstance(node := layout.value_under(entry, key), Scalar):
                changes = [
                    (layout.replaced(node, new), f"the {key} of {name}: {node.text} → {new}")
                    for new in nudge(shapes.literal(node), node.text)
                ]
                yield from listed(EditKind.LANGUAGE_MODEL, node, changes)


def _rules(grammar: str) -> dict[str, list[_Rule]]:
    rules: dict[str, list[_Rule]] = {}
    head, begun = "", 0
    for part in _GRAMMAR_PART.finditer(grammar):
        if part["head"] or part["bar"]:
            head, begun = part["head"] or head, part.end()
        elif (
            part["weight"] and (weight := read_number(part["weight"].replace(" ", ""))) is not None
        ):
            right = " ".join(grammar[begun : part.start()].split())
            rules.setdefault(head, []).append(_Rule(right, fmpq(weight), *part.span("weight")))
    return rules


def _shifts(text: Scalar, head: str, rules: list[_Rule]) -> Site:
    """A category's weights must still sum to 1, so a rule gives half of its own to a neighbour."""
    pairs = [pair for at in range(len(rules) - 1) for pair in permutations(rules[at : at + 2])]

    def change(number: int) -> Change | None:
        giver, taker = pairs[number]
        half = giver.weight / 2
        parts = [
            layout.within(text, rule.start, rule.end, rational_text(rule.weight + shift))
            for rule, shift in ((giver, -half), (taker, half))
        ]
        if not (half and parts[0] and parts[1]):
            return None
        first, last = sorted(filter(None, parts), key=lambda part: part.start)
        joined = first.text + text.source.text[first.end : last.start] + last.text
        words = f"{head} -> {giver.right} gives half its weight to {head} -> {taker.right}"
        return Splice(first.start, last.end, joined), words

    return Site(EditKind.LANGUAGE_MODEL, text, len(pairs), change, head)


def _corpus(name: str, text: Scalar) -> Site:
    """Changes that each drop one line of a corpus. Of lines that are alike, one stands for all."""
    spans = {line[0].strip(): line.span() for line in re.finditer(r"\S.*", text.text)}
    lines = list(spans)

    def change(number: int) -> Change:
        line = lines[number]
        words = f'the corpus of {name}: without one line "{abridged(line, 50)}"'
        return layout.within(text, *spans[line], ""), words

    return Site(EditKind.LANGUAGE_MODEL, text, len(lines), change)
