"""Dale and Reiter's (1995) algorithms for choosing the content of a referring expression."""

from __future__ import annotations

import itertools
from collections import Counter

from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.running.clock import clock
from rsacheck.base.values.identity import unmarked
from rsacheck.base.values.kinds import Value, is_exact
from rsacheck.base.values.printing import brief, describe
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.functions.context import SceneView
from rsacheck.language.functions.declaration import built_in


class _Context:
    """A referent among the scene's other worlds, its distractors."""

    def __init__(self, model: SceneView, referent: Value) -> None:
        worlds = model.domain("worlds")
        self.referent = model.member(worlds, referent)
        records = {world: model.attributes(world) for world in worlds.members}
        self.fields = {world: record.fields if record else {} for world, record in records.items()}
        self.distractors = frozenset(worlds.members) - {self.referent}

    def attributes(self, names: Value) -> list[str]:
        known = {name for fields in self.fields.values() for name in fields}
        for name in as_list(names):
            if not isinstance(name, str) or name not in known:
                hint = did_you_mean(brief(name), known)
                raise InputError(f"{describe(name)} is not an attribute of any world", hint=hint)
        return list(dict.fromkeys(map(str, as_list(names))))

    def values(self, world: Value, attribute: str) -> tuple[Value, ...]:
        """A world's values of an attribute, from the basic level to the most specific."""
        value = unmarked(self.fields[world].get(attribute, ()))
        return value if isinstance(value, tuple) else (value,)

    def ruled_out(self, attribute: str, value: Value) -> frozenset[Value]:
        return frozenset(d for d in self.distractors if value not in self.values(d, attribute))

    def best(self, attribute: str, remaining: frozenset[Value]) -> tuple[Value, frozenset[Value]]:
        """The least specific of the values that rule out the most, and what it rules out."""
        values = self.values(self.referent, attribute)
        options = [(value, self.ruled_out(attribute, value) & remaining) for value in values]
        return max(options, key=lambda option: len(option[1]), default=((), frozenset()))


@built_in(reads=("worlds",))
def incremental_algorithm(
    model: SceneView, w: Value, attributes: Value, head: Value | None = None
) -> tuple[Value, ...]:
    context = _Context(model, w)
    remaining, chosen = context.distractors, {}
    for attribute in context.attributes(attributes):
        value, ruled_out = context.best(attribute, remaining)
        if ruled_out:
            chosen[attribute] = value
            remaining -= ruled_out
    if head is not None and (noun := context.attributes((head,))[0]) not in chosen:
        nouns = context.values(context.referent, noun)
        if not nouns:
            raise InputError(f"{brief(w)} has no {noun} to serve as the head noun")
        chosen[noun] = nouns[0]
    return tuple(chosen.values())


@built_in(reads=("worlds",))
def greedy_heuristic(model: SceneView, w: Value, attributes: Value) -> tuple[Value, ...]:
    context = _Context(model, w)
    names, remaining, chosen = context.attributes(attributes), context.distractors, []
    while remaining and names:
        options = (context.best(attribute, remaining) for attribute in names)
        value, ruled_out = max(options, key=lambda option: len(option[1]))
        if not ruled_out:
            break
        chosen.append(value)
        remaining -= ruled_out
    return tuple(chosen)


@built_in(reads=("worlds",))
def full_brevity(model: SceneView, w: Value, attributes: Value) -> tuple[Value, ...]:
    context = _Context(model, w)
    options = [
        [
            (value, context.ruled_out(name, value))
            for value in context.values(context.referent, name)
        ]
        for name in context.attributes(attributes)
    ]
    if frozenset().union(*(out for each in options for _, out in each)) != context.distractors:
        return ()
    for size in range(len(options) + 1):
        found = []
        for slots in itertools.combinations(options, size):
            for description in itertools.product(*slots):
                clock.check()
                if frozenset().union(*(out for _, out in description)) == context.distractors:
                    found.append(tuple(value for value, _ in description))
        if found:
            return tuple(found)
    return ()


@built_in(reads=("worlds",))
def distinguishes(model: SceneView, values: Value, w: Value) -> bool:
    """Whether the values rule out every distractor. Each mention is of one attribute."""
    context = _Context(model, w)
    values = as_list(unmarked(values))
    for value in values:
        if not is_exact(value) or not any(
            value in context.values(world, name)
            for world, fields in context.fields.items()
            for name in fields
        ):
            raise InputError(f"{describe(value)} is not an attribute value of any world")
    readings = []
    for value, mentions in Counter(values).items():
        options = [
            context.ruled_out(name, value)
            for name in context.fields[context.referent]
            if value in context.values(context.referent, name)
        ]
        if not options:
            return False
        readings.append(itertools.combinations(options, min(mentions, len(options))))
    answers = set()
    for reading in itertools.product(*readings):
        clock.check()
        answers.add(frozenset().union(*itertools.chain(*reading)) == context.distractors)
        if len(answers) > 1:
            message = f"{brief(w)} has a value of {brief(values)} under several attributes"
            hint = "the answer depends on which is meant, so give each attribute its own values"
            raise InputError(message, hint=hint)
    return answers.pop()
