"""The code of terms that look a value up: in a scene, a record, a list or a mapping of cases."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.values.cells import BadCell, KeyedRows
from rsacheck.base.values.identity import Members
from rsacheck.base.values.kinds import Record, Value, is_exact
from rsacheck.base.values.printing import abridged, brief, describe, field_name
from rsacheck.engines.evaluation.frames import Code, Coder, Frame, located
from rsacheck.engines.evaluation.rows import keyed_row
from rsacheck.language.functions import logic
from rsacheck.language.functions.arguments import as_integer, as_list
from rsacheck.language.functions.context import FileView
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Owner


def parameter(coder: Coder, term: terms.Parameter) -> Code:
    model, name = coder.model_of(term.scene), term.name
    if name not in term.scene.spec.unset:
        return lambda frame: model(frame).parameters[name]

    def run(frame: Frame) -> Any:
        if (value := model(frame).parameters.get(name)) is not None:
            return value
        if (for_each := term.scene.spec.for_each) and name == for_each.variable:
            hint = f"pick one, as in at(…, {name}={for_each.items.text}[0])"
            raise InputError(f"{name} is read outside a trial", term.node, hint)
        hint = "give it one under parameters or with, or write with: fitted"
        raise InputError(f"{name} has no value until it is fitted", term.node, hint)

    return run


def domain(coder: Coder, term: terms.DomainRead) -> Code:
    model, name = coder.model_of(term.scene), term.name
    return located(term.node, lambda frame: model(frame).domain(name).members)


def agreed(coder: Coder, term: terms.Agreed) -> Code:
    readings = coder.together(term.readings)
    are_tables, compared = all(isinstance(each, terms.Data) for each in term.readings), False

    def run(frame: Frame) -> Value:
        nonlocal compared
        (first, *others), engine = readings(frame), frame[0].engine
        for other in () if compared else others:
            is_same = first is other or (
                logic.decided(engine.numbers, logic.equal(engine, first, other))
                and engine.are_alike(first, other)
            )
            if not is_same or getattr(first, "key", None) != getattr(other, "key", None):
                raise InputError(f"{term.name} differs between the file's scenes", hint=term.hint)
        compared = are_tables  # they never change, and a lookup must not cost a pass over them
        return first

    return located(term.node, run)


def _field_reader(coder: Coder, scenes: Sequence[Owner]) -> Callable[[Frame, Value, str], Value]:
    models = [coder.model_of(scene) for scene in scenes]

    def read(frame: Frame, owner: Value, name: str) -> Value:
        if type(owner) is Record and name in owner.fields:
            cell = owner.fields[name]
            if type(cell) is BadCell:
                raise cell.error()
            return cell
        records: list[Record] = [r for model in models if (r := model(frame).attributes(owner))]
        values = [record.fields[name] for record in records if name in record.fields]
        if not values:
            known = list(dict.fromkeys(field for record in records for field in record.fields))
            hint = did_you_mean(name, known) or (f"it has {', '.join(known)}" if known else None)
            raise InputError(f'{describe(owner)} has no attribute "{name}"', hint=hint)
        engine, first = frame[0].engine, values[0]
        if any(v is not first and (v != first or not engine.are_alike(first, v)) for v in values):
            hint = f"take it from one, as in {models[-1](frame).key}.worlds"
            raise InputError(f"{brief(owner)}.{name} differs between the file's scenes", hint=hint)
        return values[0]

    return read


def field(coder: Coder, term: terms.Field) -> Code:
    owner, read, name = coder.compile(term.owner), _field_reader(coder, term.scenes), term.name

    def run(frame: Frame) -> Value:
        try:
            return read(frame, owner(frame), name)
        except InputError as error:
            raise error.at(term.node) from None

    return run


def index(coder: Coder, term: terms.Index) -> Code:
    owner, position = coder.compile(term.items), coder.compile(term.position)
    read, from_end = _field_reader(coder, term.scenes), term.from_end
    named = term.items
    is_indexed = isinstance(named, terms.Parameter) and named.name != named.scene.spec.trial

    def run(frame: Frame) -> Value:
        try:
            holder, key = owner(frame), position(frame)
            if type(holder) is KeyedRows:
                return keyed_row(frame[0].engine, holder, key)
            if isinstance(key, str | tuple) and _is_table(holder):
                hint = "to look a row up by its cells, give its table key: [column, …]"
                raise InputError(f"an index must be a whole number, but is {brief(key)}", hint=hint)
            if isinstance(holder, Record) and is_indexed and field_name(key) not in holder.fields:
                near = isinstance(key, str) and did_you_mean(field_name(key), holder.fields)
                hint = near or f"it has one for each of {abridged(', '.join(holder.fields))}"
                raise InputError(f"{term.items.node.text} has no value for {brief(key)}", hint=hint)
            if isinstance(key, str) and not isinstance(holder, tuple):
                return read(frame, holder, str(key))
            if isinstance(holder, Record) and is_exact(key):
                return read(frame, holder, field_name(key))
            items, place = as_list(holder), as_integer(frame[0].numbers, key, "an index")
            if not (-len(items) if from_end else 0) <= place < len(items):
                hint = "items count from 0; only a written -1 counts from the end"
                raise InputError(f"{brief(items)} has no item {brief(place)}", hint=hint)
        except InputError as error:
            raise error.at(term.node) from None
        return items[place]

    return run


def _is_table(value: Value) -> bool:
    return isinstance(value, tuple) and bool(value) and isinstance(value[0], Record)


def case_chooser(term: terms.Cases) -> Callable[[FileView, Value], int | None]:
    """Makes a function that finds the position of a value's case, or None if it has none."""
    keys = Members(key.value for key in term.keys)

    def choose(context: FileView, value: Value) -> int | None:
        if type(value) is str and keys.is_plain_text:
            return keys.positions.get(value)
        if not is_exact(value):
            for place, key in enumerate(keys.members):
                if logic.decided(context.numbers, logic.equal(context, key, value)):
                    return place
            return None
        found = keys.find(value, context.words)
        if found is not None:
            return keys.positions[found]
        logic.check_quoted(context, (value,))
        for key in keys.members if isinstance(value, str | bool | tuple | Record) else ():
            logic.refuse_mock_truths(context, value, key)
        return None

    return choose


def cases(coder: Coder, term: terms.Cases) -> Code:
    subject, choose = coder.compile(term.subject), case_chooser(term)
    branches = [coder.compile(branch) for branch in term.branches]
    otherwise = coder.compile(term.otherwise) if term.otherwise else None

    def run(frame: Frame) -> Any:
        value = subject(frame)
        try:
            place = choose(frame[0].engine, value)
        except InputError as error:
            raise error.at(term.node) from None
        if place is not None:
            return branches[place](frame)
        if otherwise is None:
            message = f"there is no case for {term.subject.variable.name} = {brief(value)}"
            raise InputError(message, term.node, "add one, or an else")
        return otherwise(frame)

    return run
