"""The checks that keep a typo from passing: every name must be one of the scene's."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from rsacheck.base.errors import InputError, Located, did_you_mean
from rsacheck.base.values.kinds import MISSING, STOP, Quoted, Value, names_in
from rsacheck.base.values.texts import tokens
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.functions.declaration import Declares
from rsacheck.language.model.scenes import BUILT_IN_DOMAINS, CRITERIA, LIKELIHOOD, SceneSpec, Table
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.dependencies import reads_neural_model
from rsacheck.language.resolution.levels import in_force, level_clash
from rsacheck.language.resolution.program import Program
from rsacheck.language.resolution.terms import Term
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.tree import Syntax

_USUAL_SLIPS = {
    "uniform": "for a uniform prior, leave the prior out or write 1",
    "u": "u is bound only by a head or a loop; the cost key's variable is word",
    "e": "write exp(1)",
    LIKELIHOOD: "give the scene for_each and observe, or define it",
    **dict.fromkeys(CRITERIA, "it stands only in a claim about a scene that has fit"),
}

Mention = tuple[Syntax, str]  # text that must be made of the scene's names


def _is_bare(term: Term) -> bool:
    return isinstance(term, terms.Literal) and not isinstance(term.node, tree.Constant)


def mentions(root: Term) -> Iterator[Mention]:
    for term in terms.walk(root):
        if isinstance(term, terms.Literal) and _is_bare(term) and isinstance(term.value, str):
            yield term.node, term.value
        elif isinstance(term, terms.Cases):
            yield from ((key, name) for key in term.keys for name in _spelt_names(key.value))
        elif isinstance(term, terms.At):
            yield from (each for setting in term.settings.values() for each in _quoted(setting))
        # A neural model's tokens are not known beforehand.
        elif isinstance(term, terms.Comparison) and not any(
            map(reads_neural_model, terms.walk(term))
        ):
            yield from (each for operand in term.operands for each in _quoted(operand))


def _spelt_names(value: Value) -> list[str]:
    return sorted(names_in([value]))


def _quoted(term: Term) -> Iterator[Mention]:
    """The quoted text that becomes part of a term's value."""
    if isinstance(term, terms.Literal) and isinstance(term.value, Quoted):
        yield term.node, term.value
    elif isinstance(term, terms.ListOf | terms.Sum) or (
        isinstance(term, terms.BuiltInCall) and term.function.passes_text
    ):
        for child in terms.children(term):
            yield from _quoted(child)


def check_mentions(
    readings: Sequence[Term], names: Collection[str], specs: Mapping[str, SceneSpec]
) -> None:
    """Refuses an entry unless one of its readings uses known names alone."""
    errors = [next(_unknown_names(mentions(term), names, specs), None) for term in readings]
    if all(errors) and errors[-1]:
        raise errors[-1]


def _unknown_names(
    found: Iterable[Mention], names: Collection[str], specs: Mapping[str, SceneSpec]
) -> Iterator[InputError]:
    may_be_token = any(spec.neural and spec.lists_a_vocabulary for spec in specs.values())
    for node, text in found:
        for word in () if may_be_token and isinstance(node, tree.Constant) else tokens(text):
            if isinstance(word, str) and word not in names:
                yield _unknown_name(word, node, names, specs)


def _unknown_name(
    name: str, node: Syntax, names: Collection[str], specs: Mapping[str, SceneSpec]
) -> InputError:
    known = [*sorted(names), "true", "false"]
    if not isinstance(node, tree.Constant):
        for spec in specs.values():
            if found := in_force(spec, name):
                hint = f"it is {found[0].head.text}"
                return InputError(f"{name} needs its arguments", node, hint)
            if name in spec.language_models or name in BUILT_INS:
                return InputError(f"{name} needs its arguments", node, f"write {name}(…)")
            known += [*spec.settable, *spec.definitions, *spec.domains, *spec.data]
        known += [*BUILT_IN_DOMAINS, *specs]
    hyphenated = [each for each in sorted(names) if name in each.replace("'", "-").split("-")]
    close = f'quote it: "{hyphenated[0]}"' if hyphenated else did_you_mean(name, known)
    hint = (
        _USUAL_SLIPS.get(name, close)
        or "a name must be a variable, a parameter, or listed in the scene"
    )
    return InputError(f'"{name}" is not a name in the scene', node, hint)


def literal_names(program: Program) -> set[str]:
    """The names that are known before any domain is evaluated."""
    spec = program.spec
    values: list[Value] = [STOP, *spec.lexicon, *spec.defaults.values(), *spec.attributes.values()]
    values += [(*table.names, MISSING) for table in spec.data.values()]
    values += [word for model in spec.language_models.values() for word in model.vocabulary]
    for entry in spec.domains.values():
        if isinstance(entry.content, Table):
            values.extend(entry.content.keys)
    known = names_in(values)
    expressions = [term for name in spec.domains for term in program.domain_sources(name)]
    expressions += [program.body(spec.for_each.items).term] if spec.for_each else []
    return known | names_in(value for term in expressions for value in _declared(term, known))


def _declared(term: Term, known: set[str]) -> Iterator[Value]:
    """The text that a domain's expression lists as members, words or attributes."""
    if isinstance(term, terms.Literal) and not _is_bare(term):
        yield term.value
    elif isinstance(term, terms.ListOf):
        for item in term.items:
            yield from _named_or_declared(item, known)
    elif isinstance(term, terms.If):
        yield from (*_declared(term.then, known), *_declared(term.otherwise, known))
    elif isinstance(term, terms.Sum):
        yield from (value for operand in term.operands for value in _declared(operand, known))
    elif isinstance(term, terms.BuiltInCall) and term.function.declares is not Declares.NONE:
        yield from term.keywords.keys() - term.function.signature.parameters.keys()
        how = term.function.declares
        for argument in terms.children(term):
            find = _named_or_declared if how is Declares.LISTED_OR_BARE else _declared
            listed = list(find(argument, known))
            if how is not Declares.LISTED_IF_ALL_NEW or known.isdisjoint(listed):
                yield from listed


def _named_or_declared(term: Term, known: set[str]) -> Iterator[Value]:
    yield from [term.value] if isinstance(term, terms.Literal) else _declared(term, known)


def doubtful_names(program: Program) -> set[str]:
    """Bare names that may be typos, though they end up in a member of a domain."""
    expressions = [term for name in program.spec.domains for term in program.domain_sources(name)]
    return {
        part.value
        for term in terms.walk(*expressions)
        if isinstance(term, terms.BuiltInCall)
        and term.function.declares is Declares.LISTED_IF_ALL_NEW
        for part in terms.walk(term)
        if isinstance(part, terms.Literal) and _is_bare(part) and isinstance(part.value, str)
    }


def own_names(spec: SceneSpec) -> Iterator[tuple[str, str, Located]]:
    for name, parameter in spec.parameters.items():
        if not parameter.span().built_in:
            yield "parameter", name, parameter
    for name, written in spec.unset.items():
        yield "trial" if name == spec.trial else "parameter", name, written
    for name, definition in spec.definitions.items():
        if not definition.standard and not definition.outcome_count:
            yield "definition", name, definition.head
    for name, entry in spec.further_domains.items():
        yield "domain", name, entry.place
    for name, table in spec.data.items():
        yield "data set", name, table


def check_own_names(spec: SceneSpec, taken: Mapping[Value, str]) -> None:
    """Refuses an entry named like a word or world. `taken` holds those, each with its kind."""
    for kind, name, place in own_names(spec):
        if name in taken:
            raise InputError(
                f'the {kind} "{name}" has the name of a {taken[name]}', place, "rename it"
            )
    for template in spec.templates:
        if "n" in taken and not template.standard:
            for node in (template.body, *template.domains):
                _refuse_bare_level(node, template.variables)
        for text, kind in () if template.variables else taken.items():
            if isinstance(text, str) and (in_force(spec, text) or [None])[0] is template:
                message = f'the definition "{template.name}" has the name of the {kind} {text}'
                raise InputError(message, template.head, "rename it")


def _refuse_bare_level(node: Syntax, variables: Collection[str]) -> None:
    """Refuses an `n` outside braces, where it could be the word or world `n`."""
    if isinstance(node, tree.Comprehension):
        variables = [*variables, *(name for loop in node.loops for name in loop.variables)]
    if isinstance(node, tree.Name) and node.name == "n" and "n" not in variables:
        raise level_clash(node)
    for child in node.children():
        _refuse_bare_level(child, variables)
