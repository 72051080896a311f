"""Scenes to evaluate."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from rsacheck.base.errors import InputError
from rsacheck.base.running.clock import clock
from rsacheck.base.values.cells import refuse_bad_cells
from rsacheck.base.values.kinds import Distribution, Record, Value
from rsacheck.base.values.printing import abridged, describe
from rsacheck.files.reading import shapes
from rsacheck.files.reading.files import read_source, reading_from
from rsacheck.files.reading.findings import OWN_KEYS, FindingsFile, holds_scenes, read_findings_file
from rsacheck.files.reading.quantifiers import whole_line
from rsacheck.files.reading.scenes import read_scene
from rsacheck.interfaces.api import arguments, outgoing
from rsacheck.interfaces.api.errors import public
from rsacheck.interfaces.api.incoming import as_document, parameter_text
from rsacheck.interfaces.api.origins import Origin, SceneIn, of_document
from rsacheck.language.model.scenes import MAIN, Settings, qualified_name
from rsacheck.language.resolution.fits import reads_fit
from rsacheck.language.resolution.program import resolved
from rsacheck.language.resolution.unread import slips
from rsacheck.language.syntax.parser import parse
from rsacheck.language.syntax.source import standalone
from rsacheck.language.syntax.tree import Syntax
from rsacheck.language.syntax.yaml_nodes import read_yaml
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.provers.checking.outcomes import checked_settings
from rsacheck.provers.checking.runs import split_target
from rsacheck.provers.evidence import sharpening
from rsacheck.provers.proving.comparability import check_criteria
from rsacheck.provers.proving.ladder import Ladder
from rsacheck.provers.proving.scenes import checked_scene

if TYPE_CHECKING:
    from pandas import DataFrame

    from rsacheck.provers.fitting.float_functions import FloatFunction

Written: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]

_LONGEST_REPR = 5_000


class Scene:
    """A checked scene, or the scenes of a findings file. Get one from `load_scene`."""

    def __init__(self, origin: Origin, ladder: Ladder, is_findings: bool) -> None:
        self.origin, self.ladder, self._is_findings = origin, ladder, is_findings
        self._lock = threading.Lock()

    def __repr__(self) -> str:
        return f"load_scene({abridged(repr(self.origin), _LONGEST_REPR)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self.origin, [*self.ladder.scenes])

    def _repr_html_(self) -> str:
        from rsacheck.output.html import notebook

        with self._lock:
            return notebook.scenes(self.ladder)

    def _as_part(self, key: str | None = None) -> SceneIn:
        if key is None:
            key, *others = self.ladder.scenes
            if others:
                hint = f'load one, as in load_scene("FILE::{others[0]}")'
                raise InputError("one scene is needed here, but this has several", hint=hint)
        return SceneIn(self.origin, key if self._is_findings else None)

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters' default values. A named scene's have that name as a prefix."""
        scenes = self.ladder.scenes.items()
        return {
            qualified_name(key, name): outgoing.to_python(value)
            for key, scene in scenes
            for name, value in scene.defaults.items()
        }

    @property
    def worlds(self) -> list[Any]:
        return list(self.eval("worlds"))

    @property
    def utterances(self) -> list[Any]:
        return list(self.eval("utterances"))

    @public
    def eval(self, expression: str, /, **parameters: object) -> Any:
        """The value of an expression, under the scene's parameters or those given.

        A rational is a `Fraction` and any other number a `float`; a list is a `list`; a record or
        a distribution is a `dict`. A comparison is certified, or else raises `Undecided`.
        """
        return outgoing.to_python(self.value(expression, parameters))

    @public
    def table(self, what: str, /, **parameters: object) -> DataFrame:
        """A pandas data frame: of an agent such as "S1", a distribution, or a list of records.

        An agent has a column for each variable, and `probability`, which is NaN in an empty row.
        """
        from rsacheck.interfaces.api.tables import agent_columns, agent_named

        outgoing.require_pandas()
        if found := agent_named(self.ladder, arguments.text("a table", what, "S1")):
            with self._lock, clock.running():
                self.ladder.start_afresh()
                columns = agent_columns(self.ladder, *found, self.settings(parameters))
            return outgoing.data_frame(columns)
        value = self.value(what, parameters)
        if isinstance(value, Distribution):
            probabilities = [*map(outgoing.cell, value.probabilities)]
            columns = outgoing.columns_of("outcome", value.outcomes)
            floats = [float(p) if isinstance(p, int) else p for p in probabilities]
            return outgoing.data_frame(columns | {"probability": floats})
        items = value if isinstance(value, tuple) else (value,)
        records = [each for each in items if isinstance(each, Record)]
        if len(records) < len(items):
            hint = 'name an agent, as in table("S1"), or write [record(…) for …]'
            raise InputError(f"{describe(value)} is no table", standalone(what), hint)
        return outgoing.data_frame(outgoing.record_columns(records))

    @public
    def function(self, expression: str, /, *names: str, **parameters: object) -> FloatFunction:
        """A quick function of floats for the named parameters, with a `gradient`. It is no proof.

        The other parameters have the scene's values, or those given.
        """
        from rsacheck.provers.fitting.float_functions import FloatFunction
        from rsacheck.provers.proving.ranges import checked_box

        with self._lock, clock.running():
            term, settings = self.ladder.resolve(_parsed(expression)), self.settings(parameters)
        names = tuple(arguments.text("a parameter's name", each, "alpha") for each in names)
        if not names or len(set(names)) < len(names):
            raise InputError(
                "name each parameter that is to vary, once", hint='as in function("…", "alpha")'
            )
        lines = [whole_line(name, "<parameter>") for name in names]
        checked_box(self.ladder, lines, settings)
        made = FloatFunction(self.ladder, term, names, settings)
        made.remake = partial(self.function, expression, *names, **parameters)
        return made

    def value(self, expression: str, parameters: Mapping[str, object]) -> Value:
        with self._lock, clock.running():
            term = self.ladder.resolve(_parsed(expression))
            self.ladder.start_afresh()
            if reads_fit(term) and self.ladder.maxima is None:
                from rsacheck.provers.fitting.claims import sharpened
                from rsacheck.provers.fitting.store import Fits

                self.ladder.maxima = partial(sharpened, Fits(self.ladder))
            settings = self.settings(parameters)
            check_criteria(self.ladder, term, settings)
            value = sharpening.evaluate(self.ladder, term, settings, thorough=True)
            refuse_bad_cells([value])  # to print a row is to read all of it
            return value

    def parse(self, expression: str) -> Syntax:
        node = _parsed(expression)
        self.ladder.resolve(node)
        return node

    def settings(self, parameters: Mapping[str, object]) -> Settings:
        given = {
            name: shapes.constant(standalone(parameter_text(name, value), f"<{name}>"), name)
            for name, value in parameters.items()
        }
        return checked_settings(self.ladder, given)


def _parsed(expression: str) -> Syntax:
    return parse(standalone(arguments.text("an expression", expression, "S1(* | w)")))


@public
def load_scene(source: Written) -> Scene:
    """Read a scene from a YAML file or a mapping. A findings file gives all its scenes, and
    `FILE::NAME` one.

    A mapping may hold pandas and NumPy objects, and under `extends` another scene.
    """
    is_named = isinstance(source, str) and split_target(source)[1] is not None
    return loaded(origin_of({"extends": source} if is_named else source))


def origin_of(source: Written, texts: dict[str, str] | None = None) -> Origin:
    """The origin of a path or a mapping. `texts` is shared by all the sources of one call."""
    texts = {} if texts is None else texts
    if isinstance(source, str | os.PathLike):
        return Origin(os.fspath(source), texts)
    if not isinstance(source, Mapping):
        raise InputError(f"expected a path or a mapping, but got a {type(source).__name__}")
    label = "scene" if source.keys().isdisjoint(OWN_KEYS) else "findings"
    return of_document(as_document(source), label, texts)


def loaded(
    origin: Origin,
    readers: Sequence[Syntax] = (),
    choose: Callable[[FindingsFile], Sequence[str] | None] = lambda file: None,
) -> Scene:
    """Loads the scenes that `choose` picks. A parameter that `readers` read counts as used."""
    path = Path(origin.path)
    with reading_from(origin.texts):
        root = read_yaml(read_source(path))
        if holds_scenes(root):
            file = read_findings_file(path, root, may_be_empty=True)
            return Scene(origin, FileChecker(file).whole_ladder(choose(file)), True)
        with clock.running():
            program = resolved(read_scene(root, {}))
            for error in slips({MAIN: program}, readers).values():
                raise error
            return Scene(origin, Ladder({MAIN: checked_scene(program)}), False)


def _restored(origin: Origin, keys: Sequence[str]) -> Scene:
    return loaded(origin, choose=lambda file: keys)
