"""The neural models around one finding: what to batch beforehand, and which were read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import Value
from rsacheck.files.reading.findings import FindingsFile
from rsacheck.language.model.scenes import SceneSpec
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Term
from rsacheck.provers.results import FindingResult

if TYPE_CHECKING:
    from rsacheck.language_models.neural import NeuralModel


def neural_models(file: FindingsFile) -> list[NeuralModel]:
    return [
        cast("NeuralModel", model)
        for spec in file.scenes.values()
        if isinstance(spec, SceneSpec)
        for model in spec.language_models.values()
        if model.neural
    ]


@contextmanager
def measuring(file: FindingsFile, result: FindingResult) -> Iterator[None]:
    models = neural_models(file)
    for model in models:
        model.was_read, model.expected = False, []
    try:
        yield
    except InputError:
        models = []  # an error or a skip rests on no measurement
        raise
    finally:
        read = (model.provenance() for model in models if model.was_read)
        result.language_models = list(dict.fromkeys(read))


@contextmanager
def no_new_models(file: FindingsFile) -> Iterator[None]:
    """Withholds the neural models not yet read, since evidence is not worth loading one for."""
    unread = [model for model in neural_models(file) if not model.was_read]
    for model in unread:
        model.withheld = True
    try:
        yield
    finally:
        for model in unread:
            model.withheld = False


def expect_texts(claims: Sequence[Term]) -> None:
    """Put the claims' literal texts in the next batch. A wrong guess costs only time."""
    for term in terms.walk(*claims):
        match term:
            case terms.LanguageModelRead(
                text=terms.Literal() as text, context=terms.Literal() as after
            ):
                context: Value | None
                scene, name, context = term.scene, term.name, after.value
            case terms.BuiltInCall(
                arguments=(
                    terms.AgentName(is_language_model=True) as named,
                    terms.Literal() as text,
                )
            ):
                scene, name, context = named.scene, named.name, None
            case _:
                continue
        model = scene.spec.language_models[name]
        if model.neural:
            cast("NeuralModel", model).expected.append((text.value, context))
