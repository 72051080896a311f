"""Finding a data table's rows: by their key, or by a cell that caused an error."""

from __future__ import annotations

from collections.abc import Hashable, Sequence

from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.running.clock import clock
from rsacheck.base.values.cells import KeyedRows, TableCell, WrongKind, refuse_bad_cells
from rsacheck.base.values.identity import unmarked
from rsacheck.base.values.kinds import Record, Value, Verbatim, is_exact, is_truth_value
from rsacheck.base.values.printing import brief, spelling_of
from rsacheck.language.functions import logic
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.functions.context import FileView
from rsacheck.language.resolution import dependencies, terms


def keyed_row(context: FileView, rows: KeyedRows, position: Value) -> Record:
    """The one row whose key cells are `==` to those asked for."""
    wanted = position if isinstance(position, tuple) else (position,)
    if len(wanted) != len(rows.key):
        message = f"a row of {rows.file} is looked up by its key, [{', '.join(rows.key)}]"
        raise InputError(f"{message}, which {brief(wanted)} does not fit")
    index = _index(rows)
    near: Sequence[int] | None = index.get(wanted) if _is_plain(wanted) else None
    if near and len(near) == 1 and _is_plain(_key_of(rows, near[0])):
        return rows[near[0]]
    near = index.get(unmarked(wanted), []) if is_exact(wanted) else range(len(rows))
    found = [row for row in near if _matches(context, _key_of(rows, row), wanted)]
    if len(found) > 1:  # `true` finds 1 only where it does not find itself
        kinds = list(map(is_truth_value, wanted))
        found = [r for r in found if list(map(is_truth_value, _key_of(rows, r))) == kinds] or found
    if len(found) == 1:
        return rows[found[0]]
    cells = " and ".join(f"{n} = {_as_asked(v)}" for n, v in zip(rows.key, wanted, strict=True))
    if not found:
        raise InputError(f"{rows.file} has no row with {cells}", hint=_near_miss(rows, wanted))
    first, second = (rows.locate(row, rows.key[0]) for row in found[:2])
    there = first.span()
    where = there.label or f"line {there.line}"
    where += f" of {there.file}" * (there.file != second.span().file)
    message = f"two rows have {cells}: this one, and that on {where}"
    raise InputError(message, second, "remove one, or add to the key a column in which they differ")


def _is_plain(key: Sequence[Value]) -> bool:
    return set(map(type, key)) <= {str, int}


def _key_of(rows: KeyedRows, row: int) -> tuple[Value, ...]:
    return tuple(map(rows[row].fields.__getitem__, rows.key))


def _index(rows: KeyedRows) -> dict[Hashable, list[int]]:
    if rows.index_by_key is None:
        index: dict[Hashable, list[int]] = {}
        for row in range(len(rows)):
            key = _key_of(rows, row)
            if not _is_plain(key):
                refuse_bad_cells(key)
                key = as_list(unmarked(key))
            index.setdefault(key, []).append(row)
        rows.index_by_key = index
    return rows.index_by_key


def _matches(context: FileView, key: Value, wanted: Value) -> bool:
    clock.check()
    return logic.decided(context.numbers, logic.equal(context, key, wanted))


def _as_asked(value: Value) -> str:
    return spelling_of(value) if getattr(value, "spelling", None) else brief(value)


def _near_miss(rows: KeyedRows, wanted: Sequence[Value]) -> str | None:
    for name, part in zip(rows.key, wanted, strict=True):
        if isinstance(part, str):
            texts = {str(cell) for row in rows if isinstance(cell := row.fields[name], str)}
            if str(part) not in texts:
                return did_you_mean(part, sorted(texts))
    return None


def blame_cell(error: WrongKind, root: terms.Term) -> None:
    """Place the error at the first cell that holds this very text, in a column that the term names.

    A column of words holds plain text, which is quick but does not know its own place.
    """
    text = error.value
    if not isinstance(text, str) or isinstance(text, TableCell):
        return
    reached = list(dependencies.reach([root]))
    literals = [term.value for term in reached if isinstance(term, terms.Literal)]
    if any(each is text for each in literals):
        return
    named = {term.name for term in reached if isinstance(term, terms.Field)}
    named |= {each for each in literals if isinstance(each, str)}
    for term in reached:
        if isinstance(term, terms.Data):
            table = term.scene.spec.data[term.name]
            for column in sorted(named & table.rows[0].fields.keys()):
                for row, record in enumerate(table.rows):
                    if record.fields[column] is text:
                        error.places.insert(0, table.locate(row, column))
                        holds = "is listed under text" if type(text) is Verbatim else "holds text"
                        error.hint = f'the column "{column}" {holds}'
                        return
