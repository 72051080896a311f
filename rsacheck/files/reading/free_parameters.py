"""The entries of a scene's `fit`: ranges, lists and priors."""

from __future__ import annotations

from dataclasses import replace

from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.values.intervals import Interval
from rsacheck.files.reading import shapes
from rsacheck.files.reading.quantifiers import read_range
from rsacheck.language.functions.priors import DIRICHLET, FAMILIES
from rsacheck.language.model.scenes import ForEach, Free, Prior
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.parser import is_name, parse_with_hint
from rsacheck.language.syntax.tree import Syntax
from rsacheck.language.syntax.yaml_nodes import YamlList, YamlNode

_HINT = (
    "write one on each line, as in - 0 <= alpha <= 20, - depth in [1, 2, 3], "
    "or - keen[p in people] ~ gamma(2, 1)"
)


def read_fit(node: YamlNode) -> tuple[Free, ...]:
    found: dict[str, Free] = {}
    for item in node.items if isinstance(node, YamlList) else [node]:
        each = _entry(parse_with_hint(shapes.scalar(item, "an entry of fit"), _HINT), found)
        earlier = found.get(each.parameter)
        found[each.parameter] = _merged(earlier, each) if earlier else each
    for each in found.values():
        if isinstance(each.values, Interval) and not each.prior:
            _check_ends(each, each.values)
    return tuple(found.values())


def _subject(node: Syntax) -> tuple[tree.Name, ForEach | None]:
    """The parts of `name` or `name[variable in items]`."""
    index = None
    if isinstance(node, tree.Index):
        if (member := shapes.membership(node.position)) is None:
            hint = f"write {node.items.text}[u in utterances]"
            raise InputError("an indexed parameter names what it runs over", node.position, hint)
        index = ForEach(*member, node.position)
        node = node.items
    if not isinstance(node, tree.Name) or not is_name(node.name):
        raise InputError(f"{node.text} cannot be a parameter", node, _HINT)
    return node, index


def _declares(node: Syntax) -> bool:
    return isinstance(node, tree.Index) and shapes.membership(node.position) is not None


def _entry(written: Syntax, earlier: dict[str, Free]) -> Free:
    if member := shapes.membership(written):
        return Free(*member, written)
    if not isinstance(written, tree.Comparison):
        raise InputError("this is not a range, a list or a prior", written, _HINT)
    if written.operators == ("~",):
        name, index = _subject(written.operands[0])
        prior = _prior(written, index is not None)
        return Free(name.name, Interval(None, None), written, index=index, prior=prior)
    operands, index = [*written.operands], None
    for place, each in enumerate(operands):
        if _declares(each) or (isinstance(each, tree.Index) and place == 1 < len(operands) - 1):
            if written.operators == ("in",):
                hint = "give it a range; or sum over each member's values in observe"
                raise InputError("an indexed parameter cannot have a list", written, hint)
            operands[place], index = _subject(each)
    try:
        given = read_range(replace(written, operands=tuple(operands)), (), earlier)
    except InputError as error:
        error.hint = _HINT
        raise
    name = _subject(next(e for e in operands if e.text == given.parameter))[0]
    operands = operands if "<" in written.operators[0] else operands[::-1]
    ends = (end if end in given.formulas else None for end in (operands[0], operands[-1]))
    return Free(name.name, given.interval, written, (next(ends), next(ends)), index)


def _prior(written: tree.Comparison, is_indexed: bool) -> Prior:
    call, known = written.operands[1], ", ".join(FAMILIES)
    if not isinstance(call, tree.Call) or call.scene or call.name not in FAMILIES:
        hint = did_you_mean(getattr(call, "name", call.text), FAMILIES) or f"they are {known}"
        raise InputError(f"{call.text} is not one of the priors", call, hint)
    names = FAMILIES[call.name].arguments
    given = dict(zip(names, call.arguments, strict=False)) | call.keywords
    if (
        call.givens
        or given.keys() != {*names}
        or len(call.arguments) + len(call.keywords) > len(names)
    ):
        raise InputError(f"this call does not fit {call.name}({', '.join(names)})", call)
    if call.name == DIRICHLET.name and not is_indexed:
        raise InputError(
            "dirichlet is for several shares", call, "write share[k in types] ~ dirichlet(1)"
        )
    return Prior(call.name, tuple(map(given.__getitem__, names)), written)


def _merged(one: Free, other: Free) -> Free:
    """A range and a prior for one name."""
    name, (ranged, believed) = (
        one.parameter,
        sorted((one, other), key=lambda each: bool(each.prior)),
    )
    if ranged.prior or not believed.prior or believed.has_range or not ranged.has_range:
        hint = f'give it one range, as in "0 <= {name} <= 1", and at most one prior'
        raise InputError(f"{name} is fitted twice", other.written, hint)
    indexes = ["".join(e.index.written.text.split()) if e.index else "" for e in (one, other)]
    if indexes[0] != indexes[1]:
        hint = f"write {name}[{(one.index or other.index).written.text}] in both"  # type: ignore[union-attr]
        raise InputError(
            f"the range and the prior of {name} differ in their index", other.written, hint
        )
    if believed.prior.family == DIRICHLET.name:
        raise InputError("shares that total 1 take no range", ranged.written, "remove it")
    return replace(ranged, prior=believed.prior)


def _check_ends(free: Free, interval: Interval) -> None:
    name, written = free.parameter, free.written
    if any(
        end is None and not formula
        for end, formula in zip((interval.low, interval.high), free.ends, strict=True)
    ):
        hint = f"give it both ends, as in 0 <= {name} <= 20, or a prior"
        raise InputError(f"the range of {name} is unbounded", written, hint)
    if not {"<", ">"}.isdisjoint(getattr(written, "operators", ())):
        hint = "write <= on both sides; a point where the model is undefined is left out anyway"
        raise InputError(f"the range of {name} is open, and a fit needs its ends", written, hint)
