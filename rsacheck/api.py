"""The Python interface: scenes to evaluate, and findings to verify."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping, Sequence
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, assert_never

from flint import arb, fmpq

from rsacheck.checking import runs
from rsacheck.checking.findings import FileChecker
from rsacheck.checking.outcomes import checked_settings
from rsacheck.errors import InputError, Span, Undecided, did_you_mean
from rsacheck.model.findings import Range
from rsacheck.model.scenes import MAIN, Settings
from rsacheck.proving.ladder import Ladder, checked_scene
from rsacheck.reading import shapes
from rsacheck.reading.files import read_source
from rsacheck.reading.findings import is_findings, read_findings_file
from rsacheck.reading.scenes import read_scene
from rsacheck.reading.writing import quoted_yaml
from rsacheck.resolution.fits import reads_best
from rsacheck.resolution.program import resolved
from rsacheck.resolution.unread import slips
from rsacheck.results import Report
from rsacheck.running.clock import clock
from rsacheck.showing import display, sharpening
from rsacheck.syntax import tree
from rsacheck.syntax.parser import parse
from rsacheck.syntax.source import Source, standalone
from rsacheck.syntax.tree import Node
from rsacheck.syntax.yaml_nodes import YamlMap, read_yaml
from rsacheck.values.cells import refuse_bad_cells
from rsacheck.values.intervals import Interval
from rsacheck.values.kinds import Distribution, Record, Symbolic, Unknown, Value, is_truth_value
from rsacheck.values.printing import text_of

if TYPE_CHECKING:
    from rsacheck.fitting.float_functions import FloatFunction


class Scene:
    """A checked scene. Get one from `load_scene`."""

    def __init__(self, ladder: Ladder, definition: Mapping[str, Any] | str) -> None:
        self.ladder = ladder
        self.definition = definition  # the mapping or the path that it was loaded from
        self._in_use = threading.Lock()

    def __repr__(self) -> str:
        return f"load_scene({self.definition!r})"

    @property
    def worlds(self) -> list[Any]:
        return list(self.eval("worlds"))

    @property
    def utterances(self) -> list[Any]:
        return list(self.eval("utterances"))

    def eval(self, expression: str, /, **parameters: object) -> Any:
        """The value of an expression, under the scene's parameters or those given.

        A rational is a `Fraction` and any other number a `float`; a list is a `list`; a record or
        a distribution is a `dict`. A comparison is certified, or else raises `Undecided`.
        """
        return _to_python(self.value(expression, parameters))

    def function(self, expression: str, /, *names: str, **parameters: object) -> FloatFunction:
        """A quick function of floats for the named parameters, with a `gradient`. It is no proof.

        The other parameters have the scene's values, or those given.
        """
        from rsacheck.fitting.float_functions import FloatFunction
        from rsacheck.proving.ranges import checked_box

        with self._in_use, clock.running():
            term, settings = (
                self.ladder.resolve(parse(standalone(expression))),
                self.settings(parameters),
            )
        if not names or len(set(names)) < len(names):
            raise InputError(
                "name each parameter that is to vary, once", hint='as in function("…", "alpha")'
            )
        places = [tree.placed(tree.Name(name), standalone(name, "<parameter>")) for name in names]
        checked_box(
            self.ladder, [Range(each.text, Interval(None, None), each) for each in places], settings
        )
        return FloatFunction(self.ladder, term, names, settings)

    def value(self, expression: str, parameters: Mapping[str, object]) -> Value:
        with self._in_use, clock.running():
            term = self.ladder.resolve(parse(standalone(expression)))
            self.ladder.start_afresh()
            if reads_best(term) and self.ladder.maxima is None:
                from rsacheck.fitting.claims import sharpened
                from rsacheck.fitting.store import Fits

                self.ladder.maxima = partial(sharpened, Fits(self.ladder))
            value = sharpening.evaluate(self.ladder, term, self.settings(parameters), thorough=True)
            refuse_bad_cells([value])  # to print a row is to read all of it
            return value

    def parse(self, expression: str) -> Node:
        node = parse(standalone(expression))
        self.ladder.resolve(node)
        return node

    def settings(self, parameters: Mapping[str, object]) -> Settings:
        given = {
            name: shapes.constant(standalone(_scalar_text(value), f"<{name}>"), name)
            for name, value in parameters.items()
        }
        return checked_settings(self.ladder, given)


def load_scene(source: str | os.PathLike[str] | Mapping[str, Any]) -> Scene:
    """Read a scene from a YAML file or a mapping. A findings file gives its own scenes."""
    return scene_for(source, ())


def scene_for(source: str | os.PathLike[str] | Mapping[str, Any], readers: Sequence[Node]) -> Scene:
    """The expressions that are to be evaluated may read parameters that nothing else does."""
    if isinstance(source, Mapping):
        root = read_yaml(Source("<scene>", quoted_yaml(_as_yaml(source))))
    else:
        root = read_yaml(read_source(Path(source)))
        if isinstance(root, YamlMap) and is_findings(root) and _has_key(root, "findings"):
            checker = FileChecker(read_findings_file(Path(source), root))
            return Scene(checker.whole_ladder(), os.fspath(source))
    with clock.running():
        program = resolved(read_scene(root, {}))
        for error in slips({MAIN: program}, readers).values():
            raise error
        scene = checked_scene(program)
    return Scene(
        Ladder({MAIN: scene}), source if isinstance(source, Mapping) else os.fspath(source)
    )


def scenes_to_fit(path: Path, name: str | None) -> tuple[Scene, list[str]]:
    """A file's scenes that have `fit`, or the one with this name; and their keys."""
    root = read_yaml(read_source(path))
    if not is_findings(root):
        loaded = load_scene(path)
    else:
        file = read_findings_file(path, root, may_be_empty=True)
        specs = file.scenes
        if name is not None and name not in specs:
            raise InputError(
                f'there is no scene called "{name}"', Span(str(path)), did_you_mean(name, specs)
            )
        checker = FileChecker(file)
        chosen = [k for k, s in specs.items() if name in (None, k) and getattr(s, "fit", True)]
        loaded = Scene(checker.whole_ladder(chosen or None), os.fspath(path))
    keys = [
        key for key, scene in loaded.ladder.scenes.items() if scene.spec.fit and name in (None, key)
    ]
    if not keys:
        hint = "list a scene's free parameters, as in fit: [0 <= alpha <= 20]"
        raise InputError("there is nothing to fit here", Span(str(path)), hint)
    return loaded, keys


def verify(
    *paths: str | os.PathLike[str], keyword: str | None = None, timeout: float | None = None
) -> Report:
    """Check findings files, folders of them, or `FILE::NAME`. Bad input goes in the report."""
    return runs.check(
        *runs.select([os.fspath(path) for path in paths], keyword), runs.Options(timeout)
    )


def _has_key(root: YamlMap, name: str) -> bool:
    return any(getattr(key, "text", None) == name for key, _ in root.pairs())


def _scalar_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _as_yaml(value: object, depth: int = 0) -> object:
    """A float stands for the decimal that Python prints: 0.1 is 1/10."""
    if depth > 100:
        raise InputError("this mapping is nested too deeply, or holds itself", Span("<scene>"))
    if isinstance(value, Mapping):
        result = {_scalar_text(key): _as_yaml(item, depth + 1) for key, item in value.items()}
        if len(result) < len(value):
            raise InputError(f"a key is repeated among {list(value)}", Span("<scene>"))
        return result
    if isinstance(value, list | tuple | range):
        return [_as_yaml(item, depth + 1) for item in value]
    if value is None or isinstance(value, set | frozenset):
        raise InputError(
            f"{value!r} cannot stand in a scene", Span("<scene>"), "use text, a number or a list"
        )
    return _scalar_text(value)


def _to_python(value: Value, as_key: bool = False) -> Any:
    match value:
        case int() | fmpq():
            exact = fmpq(value)
            return bool(value) if is_truth_value(value) else Fraction(int(exact.p), int(exact.q))
        case float():
            return value
        case str():
            return str(value)
        case tuple():
            return (tuple if as_key else list)(_to_python(item, as_key) for item in value)
        case Record():
            fields = ((name, _to_python(item, as_key)) for name, item in value.fields.items())
            return tuple(fields) if as_key else dict(fields)
        case Distribution():
            return dict(
                zip(_keys(value.outcomes), map(_to_python, value.probabilities), strict=True)
            )
        case arb():
            return _from_ball(value)
        case Symbolic() | Unknown():
            raise AssertionError("this value was not settled")
    assert_never(value)


def _keys(outcomes: Sequence[Value]) -> list[Any]:
    """Python takes `True` for 1, so where both are outcomes, the truth values are given as text."""
    keys = [_to_python(outcome, True) for outcome in outcomes]

    def spelt(key: Any) -> Any:
        if isinstance(key, tuple):
            return tuple(map(spelt, key))
        return text_of(key) if isinstance(key, bool) else key

    return keys if len(set(keys)) == len(keys) else list(map(spelt, keys))


def _from_ball(ball: arb) -> float | Decimal:
    if not sharpening.is_sharp(ball, sharpening.FEWEST_BITS):
        raise Undecided(f"no digits of this number could be found: it is {display.decimal(ball)}")
    try:
        near = display.nearest_float(ball)
        return Decimal(display.decimal(ball, 17)) if near is None else near
    except InvalidOperation:
        raise Undecided("this number is too large or too small to write down") from None
