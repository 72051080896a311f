"""A scene at one setting of its parameters, with the domains that it has there."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Self

from rsacheck.base.caching import cached_property
from rsacheck.base.errors import InputError, Undecided, did_you_mean
from rsacheck.base.values.domains import Domain, OpenPrefixes, Prefixes, Unlisted, listed_domain
from rsacheck.base.values.identity import cache_key, marked, spelt_alike, told_apart
from rsacheck.base.values.kinds import (
    RATIONAL,
    STOP,
    TEXT,
    Numeral,
    Quoted,
    Record,
    Text,
    TokenText,
    Value,
    Word,
    as_member,
    is_exact,
)
from rsacheck.base.values.printing import brief, spelling_of
from rsacheck.base.values.text_sets import TextSet, as_listed
from rsacheck.base.values.texts import read_text, spelled
from rsacheck.engines.evaluation.memo import Memo
from rsacheck.engines.evaluation.scene import Shape
from rsacheck.engines.evaluation.trials import EVERY_TRIAL, Pool, pooled_members
from rsacheck.engines.evaluation.workspace import Workspace
from rsacheck.language.functions import logic
from rsacheck.language.functions.arguments import as_list
from rsacheck.language.model.scenes import LanguageModel, Settings, Table
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.terms import Term


class Setting:
    def __init__(self, engine: Workspace, key: str, overrides: Settings) -> None:
        self.engine, self.key, self.overrides = engine, key, overrides
        self.numbers, self.scene = engine.numbers, engine.scenes[key]
        spec = self.scene.spec
        self.parameters = {n: overrides.get(n, value) for n, value in self.scene.defaults.items()}
        self.parameters |= {name: overrides[name] for name in spec.unset if name in overrides}
        self.pool: Pool | None = None
        trial = self.parameters.get(spec.trial) if spec.trial else None
        if spec.trial and isinstance(trial, Pool):
            self.pool = trial
            del self.parameters[spec.trial]
        shaping = (name for name in self.scene.shaping if name != spec.trial)
        self._shaping = tuple(cache_key(self.parameters.get(name, ())) for name in shaping)
        self.shape = self.shape_in(trial)
        self._domains = Memo(engine.stack, self._evaluate, _describe, 20)

    def shape_in(self, trial: Value | None) -> Shape:
        """The store of a trial's domains. They are exact, so every arithmetic shares them."""
        display, shapes = self.scene.display, self.scene.shapes
        if display is None or trial is None:
            key = self._shaping
        else:
            key = (
                *self._shaping,
                cache_key(
                    trial if isinstance(trial, Pool) or display.is_guess else display.of(trial)
                ),
            )
        return shapes.get(key) or shapes.setdefault(key, Shape())

    def domain_in(self, trial: Value, name: str | Term) -> Domain:
        display = self.scene.display
        if display and (less := display.of(trial)) is not trial:
            with suppress(InputError):  # which a wrong guess at the fields may be the cause of
                return self.domain_in(less, name)
        return self.shape_in(trial).domains.get(name) or self.in_trial(trial).domain(name)

    def in_trial(self, trial: Value) -> Self:
        """This setting in one trial, as a new object that is neither checked nor cached."""
        return type(self)(
            self.engine, self.key, {**self.overrides, str(self.scene.spec.trial): trial}
        )

    @cached_property
    def pooled(self) -> Self:
        """This setting with the members of all trials in each domain."""
        return self if self.scene.display is None else self.in_trial(EVERY_TRIAL)

    def language_model(self, name: str) -> LanguageModel | None:
        return self.scene.spec.language_models.get(name)

    def as_spelt(self, text: TokenText, token: Value) -> Text:
        """The text that tokens spell, by the neural model that has this one."""
        models: Any = self.scene.spec.language_models.values()
        source = next((e for e in models if e.neural and e.was_read and e.is_token(token)), None)
        return read_text(source.spelt(text)) if source else spelling_of(text).strip()

    def domain(self, name: str | Term) -> Domain:
        """The domain with this name, or the one that a term in an agent's head gives."""
        domain = self.shape.domains.get(name)
        if domain is None:
            if isinstance(name, terms.DomainRead):
                return self.domain(name.name)
            domain = self.shape.domains[name] = self._domains.get(name)
            self.engine.built_domains = True
        return domain

    def _evaluate(self, name: str | Term) -> Domain:
        spec = self.scene.spec
        if not isinstance(name, str):
            return self._domain_from(name, name)
        if name in spec.domains:
            content = spec.domains[name].content
            if isinstance(content, Table):
                return listed_domain(name, _as_words(name, tuple(content.keys)))
            return self._domain_from(name, self.scene.program.body(content).term)
        if name == "words":
            return Domain(name, (*self.domain("utterances").words, STOP))
        if name == "prefixes" and "utterances" not in spec.domains and spec.lists_a_vocabulary:
            return OpenPrefixes()
        if name == "prefixes":
            return Prefixes(self.domain("utterances"))
        if name == "utterances" and (entries := [*spec.lexicon, *self.attribute_words()]):
            return Domain(name, tuple(dict.fromkeys(entries)))
        needed = "worlds" if name == "worlds" else "lexicon or utterances"
        raise InputError(f"this scene has no {name}", hint=f"give it {needed}")

    def _domain_from(self, source: str | Term, term: Term) -> Domain:
        name = _describe(source)
        if self.pool is not None and self.scene.varies(term):
            return Domain(name, pooled_members(self, self.pool, source))
        try:
            if self.scene.spec.neural and dependencies.measures([term]):
                raise InputError(f"{name} must be exact, so it cannot depend on a neural model")
            found = self.scene.library.unlisted(term).run(self, ())
            if self.engine.stack.empty_row:
                raise InputError(f"{name} reads {self.engine.stack.empty_row}, an empty row")
            if isinstance(found, TextSet) and name != "worlds":
                return Unlisted(name, found)
            domain = Domain(name, members := as_list(as_listed(found)))
            kinds = set(map(type, domain.atoms))
            if not all(issubclass(kind, TEXT) for kind in kinds):
                raise Undecided(f"the members of {name} must be exact: text or rationals")
            if not kinds <= {str, int, Numeral, TokenText}:
                members = tuple(told_apart([*map(_plain_member, members)]))
            if (members := _as_words(name, members)) is not domain.members:
                domain = Domain(name, members)
            if not members:
                raise InputError(f"{name} is empty")
            if domain.has_repeats:
                twice = next(m for place, m in enumerate(members) if domain.positions[m] != place)
                raise InputError(f"{brief(twice)} is repeated in {name}")
        except InputError as error:
            raise error.at(term.node) from None
        return domain

    def member(self, domain: Domain, value: Value) -> Value:
        """The member of the domain that the value stands for, as the domain lists it."""
        if type(value) is str or is_exact(value):
            if (found := domain.find(value)) is not None:
                if domain.has_tokens and isinstance(value, RATIONAL):
                    _check_token(found, value)
                return found
        else:
            for member in domain.members:
                same_kind = isinstance(member, tuple) == isinstance(value, tuple)
                if same_kind and logic.decided(
                    self.numbers, logic.equal(self.engine, member, value)
                ):
                    return member
        if not self.engine.gives_hints:
            raise InputError(f"this is not one of the {domain.name}")
        if isinstance(domain, Unlisted | Prefixes) and self.domain("utterances").size > 10**5:
            raise InputError(f"{brief(value)} is not one of the {domain.name}")
        shown = brief(domain.members[:12])[1:-1] + (", …" if len(domain.members) > 12 else "")
        hint = did_you_mean(value, domain.members) if isinstance(value, str) else None
        raise InputError(f"{brief(value)} is not one of the {domain.name} ({shown})", hint=hint)

    def attributes(self, owner: Value) -> Record | None:
        if isinstance(owner, Record):
            return owner
        records = self.scene.spec.attributes
        if type(owner) is str and owner in records:
            return records[owner]
        found = self.scene.attribute_holders.find(owner) if is_exact(owner) else None
        return None if found is None else records[found]

    def attribute_words(self) -> dict[Value, list[Value]]:
        """Each text attribute value, with the worlds that have it."""
        if self.shape.attribute_words is None:
            words: dict[Value, list[Value]] = {}
            for world in (
                self.domain("worlds").members if "worlds" in self.scene.spec.domains else ()
            ):
                record = self.attributes(world)
                for value in record.fields.values() if record else ():
                    for word in value if isinstance(value, tuple) else (value,):
                        if isinstance(word, str) and word:
                            words.setdefault(word, []).append(world)
            self.shape.attribute_words = words
        return self.shape.attribute_words


def _check_token(found: Any, value: Text) -> None:
    if not spelt_alike(found, value):
        hint = 'a token such as false or 01 is written by its name, as "⟨Ġfalse⟩" is'
        raise InputError(f"no token is called {spelling_of(value).strip()}", hint=hint)


def _describe(name: str | Term) -> str:
    return name if isinstance(name, str) else name.node.text


def _as_words(name: str, members: tuple[Value, ...]) -> tuple[Value, ...]:
    are_words = name in ("utterances", "words") and set(map(type, members)) != {str}
    return tuple(m if isinstance(m, Word) else marked(m) for m in members) if are_words else members


def _plain_member(value: Value) -> Value:
    """A value as a domain's member. A quoted word becomes plain, and is not checked again."""
    if isinstance(value, Quoted):
        return str(value) if value == value.spelling else spelled(value, value.spelling)
    return as_member(value)
