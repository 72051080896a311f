"""The neural models around one finding: what to batch beforehand, and which were read."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from rsacheck.errors import InputError
from rsacheck.language_models.neural import NeuralModel
from rsacheck.model.findings import Finding
from rsacheck.model.scenes import SceneSpec
from rsacheck.reading.findings import FindingsFile
from rsacheck.results import FindingResult
from rsacheck.syntax import tree
from rsacheck.values import TEXT, Value


def neural_models(file: FindingsFile) -> list[tuple[str, str, NeuralModel]]:
    """Each with the key of its scene, and its name there."""
    return [
        (scene, name, model)
        for scene, spec in file.scenes.items()
        if isinstance(spec, SceneSpec)
        for name, model in spec.language_models.items()
        if isinstance(model, NeuralModel)
    ]


@contextmanager
def measuring(file: FindingsFile, finding: Finding, result: FindingResult) -> Iterator[None]:
    models = neural_models(file)
    for scene, name, model in models:
        model.was_read, model.expected = False, list(_literal_texts(finding, scene, name))
    try:
        yield
    except InputError:
        models = []  # an error or a skip rests on no measurement
        raise
    finally:
        read = (model.provenance() for _, _, model in models if model.was_read)
        result.language_models = list(dict.fromkeys(read))


@contextmanager
def no_new_models(file: FindingsFile) -> Iterator[None]:
    """Showing the side of an `or` that was never read is not worth loading a model for."""
    unread = [model for _, _, model in neural_models(file) if not model.was_read]
    for model in unread:
        model.withheld = True
    try:
        yield
    finally:
        for model in unread:
            model.withheld = False


def _literal_texts(finding: Finding, scene: str, name: str) -> Iterator[tuple[Value, Value]]:
    """Pairs of a text and its context. A wrong guess costs only time."""
    for call in (node for claim in finding.claims for node in tree.walk(claim)):
        if not isinstance(call, tree.Call) or call.scene not in (None, scene):
            continue
        parts = call.children()
        texts = [text for part in parts if (text := _literal(part)) is not None]
        if len(parts) != 2 or len(texts) != 2:
            continue
        if call.name == name:
            yield texts[0], texts[1]
        elif call.name in ("surprisals", "perplexity") and texts[0] == name:
            yield texts[1], ""


def _literal(node: tree.Node) -> Value:
    if isinstance(node, tree.Constant) and isinstance(node.value, TEXT):
        return node.value
    return node.name if isinstance(node, tree.Name) else None
