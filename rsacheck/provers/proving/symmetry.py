"""Whether renaming worlds and words can change a claim's value. In doubt, the answer is yes.

A renaming changes two things: names, and the order of the domains. So the claim may use no
generated name, and a list that is in domain order may go only where order does not count.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import Final, assert_never

from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import Value, names_in
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.functions.declaration import Order
from rsacheck.language.model.scenes import Settings, Table
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.levels import filled, outline
from rsacheck.language.resolution.program import Program
from rsacheck.language.resolution.terms import Function, OutcomeSlot, Owner, Term

GENERATED_NAME: Final = re.compile("[wx][1-9][0-9]*")

# How a value's order can change. Any other kind names a built-in domain: the value is some of that
# domain's members in its order, or a distribution over them. Two such are equal just if as sets.
_STABLE: Final = ""  # a renaming changes only the names in it
_LOOSE: Final = "?"  # a list of stable items, in an order that may change

_Entry = terms.AgentName | terms.DefinitionCall | terms.DomainRead | terms.Parameter | terms.Data


class _MayDepend(Exception):
    pass


def generated_names(
    programs: Iterable[Program], claims: Sequence[Term], settings: Settings
) -> set[str]:
    """The names such as `w1` and `x2` that are written anywhere. The scenes have no worlds yet."""
    values: list[Value] = [*settings.values()]
    found = [*dependencies.reach(claims)]
    for program in programs:
        spec = program.spec
        values += [*spec.defaults.values(), *spec.attributes.values()]
        values += [name for table in spec.data.values() for name in table.names]
        for entry in filter(None, (*spec.domains.values(), spec.cost)):
            values += entry.content.keys if isinstance(entry.content, Table) else ()
        found += program.written_terms()
    for term in found:
        if isinstance(term, terms.Literal):
            values.append(term.value)
        elif isinstance(term, terms.Cases):
            values += [key.value for key in term.keys]
        elif isinstance(term, terms.BuiltInCall):
            values += term.keywords  # as in record(w1=…)[w]
    return set(filter(GENERATED_NAME.fullmatch, names_in(values)))


def is_symmetric(programs: Sequence[Program], claims: Sequence[Term], settings: Settings) -> bool:
    has_language_models = any(program.spec.language_models for program in programs)
    if has_language_models or generated_names(programs, claims, settings):
        return False
    try:
        _Analysis().stable(*claims)
    except (_MayDepend, RecursionError):
        return False
    return True


class _Analysis:
    def __init__(self) -> None:
        self.kinds: dict[Term, str] = {}  # of the bodies of entries
        self.assumed: set[Term] = set()  # met again while being analysed
        self.templates: dict[tuple[Owner, str], Function] = {}  # at every level

    def stable(self, *parts: Term) -> str:
        if any(self.kind(part) != _STABLE for part in parts):
            raise _MayDepend
        return _STABLE

    def kind(self, term: Term) -> str:
        match term:
            case terms.Literal() | terms.Pi() | terms.Local() | terms.Parameter() | terms.Data():
                return _STABLE
            case terms.Invalid():  # undefined under every renaming alike
                return _STABLE
            case terms.Product() | terms.Power() | terms.Not() | terms.Logic():
                return self.stable(*terms.children(term))
            case terms.ListOf() | terms.Field() | terms.Index():
                return self.stable(*terms.children(term))
            case terms.Sum():
                return self._spread(term.operands)
            case terms.DomainRead():
                # Not a kind of its own: under `at`, one domain can come in two orders.
                is_own = term.name in term.scene.spec.domains
                return _either(map(self._once, dependencies.sources(term))) if is_own else term.name
            case terms.Agreed():
                if (kind := _either(map(self.kind, term.readings))) == _LOOSE:
                    raise _MayDepend
                return kind
            case terms.DefinitionCall():
                self.stable(*term.arguments)
                return self._once(term.scene.function(term.name).term)
            case terms.AgentRead():
                self.stable(*terms.children(term))
                pairs = zip(self._agent(term), term.pattern, strict=False)
                opened = [kind for kind, how in pairs if how is OutcomeSlot.OPEN]
                return _STABLE if not any(opened) else opened[0] if len(opened) == 1 else _LOOSE
            case terms.AgentName(is_language_model=False):
                self._agent(term)
                return _STABLE
            case terms.AgentName() | terms.LanguageModelRead() | terms.FitSummary():
                raise _MayDepend
            case terms.Levelled():
                try:
                    return self._levelled(term)
                except InputError:  # at a level that may never be picked
                    raise _MayDepend from None
            case terms.BuiltInCall():
                return self._built_in(term)
            case terms.Integral():
                raise _MayDepend
            case terms.Limit():
                self.stable(term.target)
                return self.kind(term.body)
            case terms.At():
                self.stable(*term.settings.values())
                return self.kind(term.body)
            case terms.If() | terms.Cases():
                chooser, *branches = terms.children(term)
                self.stable(chooser)
                return _either(map(self.kind, branches))
            case terms.Comprehension():
                return self._comprehension(term)
            case terms.Comparison():
                return self._comparison(term)
        assert_never(term)

    def _spread(self, parts: Sequence[Term]) -> str:
        kinds = list(map(self.kind, parts))  # all of them, since a later one may depend on order
        return _LOOSE if any(kinds) else _STABLE

    def _once(self, body: Term) -> str:
        if body in self.kinds:
            self.assumed.add(body)
            return self.kinds[body]
        self.kinds[body] = _STABLE
        kind = self.kind(body)
        if kind != _STABLE and body in self.assumed:
            raise _MayDepend
        self.kinds[body] = kind
        return kind

    def _agent(self, term: terms.AgentRead | terms.AgentName) -> list[str]:
        """The kinds of its domains."""
        function = term.scene.function(term.name)
        self._once(function.term)
        return list(map(self._once, function.domains))

    def _levelled(self, term: terms.Levelled) -> str:
        """Analyses each level that has an entry of its own, and one that stands for the rest."""
        self.stable(*term.levels)
        shape = outline(term.name)
        if not _has_one_number(term.name) or shape in ("w0", "x0", *map(outline, BUILT_INS)):
            raise _MayDepend
        entries = [each for each in term.possible if isinstance(each, _Entry)]
        names = [each.name for each in entries if outline(each.name) == shape]
        levels = {0, *(int(re.sub("[^0-9]", "", name)) for name in names)}
        beyond = max(levels) + 1
        for scene in dict.fromkeys(each.scene for each in entries):
            self._require_alike(scene, filled(term.name, [beyond]))
        picked = (term.at((level,)) for level in sorted({*levels, beyond}))
        return _either([self.kind(each) for each in picked if not isinstance(each, terms.Invalid)])

    def _require_alike(self, scene: Owner, name: str) -> None:
        """Requires that an entry with `{n}` has at every level the kinds that it has at this."""
        heads = [each.name for each in scene.spec.templates if outline(each.name) == outline(name)]
        if not all(map(_has_one_number, heads)):
            raise _MayDepend
        if not heads:
            return
        one = scene.function(name)
        if (key := (scene, one.definition.name)) not in self.templates:
            self.templates[key] = scene.at_every_level(one.definition)
        every = self.templates[key]
        bodies = every.term, *every.domains
        if any(isinstance(part, terms.Invalid) for part in terms.walk(*bodies)):
            raise _MayDepend  # it hides its arguments, and may be valid at some level
        if [*map(self._once, bodies)] != [*map(self._once, (one.term, *one.domains))]:
            raise _MayDepend

    def _comprehension(self, term: terms.Comprehension) -> str:
        kinds = [self.kind(loop.items) for loop in term.loops]
        self.stable(term.element, *(each for loop in term.loops for each in loop.conditions))
        [first, *others], [variable, *more] = kinds, term.loops[0].variables
        if not others and not more and terms.is_variable(term.element, variable):
            return first
        return _LOOSE if any(kinds) else _STABLE

    def _comparison(self, term: terms.Comparison) -> str:
        kinds = list(map(self.kind, term.operands))
        for place, link in enumerate(term.links):
            left, right = kinds[place : place + 2]
            if link.operator in ("in", "not in"):
                # `in` stops at a match, and in a loose list a later item may not be comparable.
                unaffected = left == _STABLE and right != _LOOSE
            else:
                sides = term.operands[place : place + 2]
                short = any(
                    isinstance(side, terms.ListOf) and len(side.items) < 2 for side in sides
                )
                unaffected = short or left == right != _LOOSE
            if not unaffected:
                raise _MayDepend
        return _STABLE

    def _built_in(self, term: terms.BuiltInCall) -> str:
        if any(map(self._once, dependencies.sources(term))):
            raise _MayDepend
        arguments = terms.children(term)
        match term.function.order:
            case Order.MATTERS:
                raise _MayDepend
            case Order.KEPT:
                return self.stable(*arguments)
            case Order.OF_UTTERANCES:
                self.stable(*arguments)
                return "utterances"
            case Order.IGNORED:
                for argument in arguments:
                    self.kind(argument)
                return _STABLE
            case Order.FOLLOWED:
                return self.kind(arguments[0])
            case Order.SPREAD:
                return self._spread(arguments)
        assert_never(term.function.order)


def _has_one_number(name: str) -> bool:
    """Whether a name's only number is its level, so that the level can be read off it."""
    return bool(re.fullmatch(r"[^0-9{}]*\{[^{}]*\}[^0-9{}]*", name))


def _either(kinds: Iterable[str]) -> str:
    found = set(kinds) or {_STABLE}
    return found.pop() if len(found) == 1 else _LOOSE
