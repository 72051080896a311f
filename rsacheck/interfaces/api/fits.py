"""Scenes fitted to their trials."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rsacheck.base.errors import InputError, Span, did_you_mean
from rsacheck.files.reading.findings import FindingsFile
from rsacheck.files.writing import fitted_entries
from rsacheck.interfaces.api import outgoing
from rsacheck.interfaces.api.arguments import refuse_clashes, seconds, texts, whole_number
from rsacheck.interfaces.api.errors import public
from rsacheck.interfaces.api.origins import Origin, is_in_memory
from rsacheck.interfaces.api.pictures import Picture
from rsacheck.interfaces.api.scenes import Scene, Written, load_scene, loaded, origin_of
from rsacheck.language.model.findings import MOST_STARTS
from rsacheck.language.model.scenes import SceneSpec
from rsacheck.output.fits import data, plots, tables
from rsacheck.output.progress import progress_bar
from rsacheck.provers.checking.runs import split_target
from rsacheck.provers.fitting import study
from rsacheck.provers.proving.ladder import Ladder

if TYPE_CHECKING:
    from pandas import DataFrame


class _Fields(dict[str, Any]):
    """A document whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*self]


class Posterior(_Fields):
    """Estimates of the posterior. An indexed parameter has a mapping."""

    mean: dict[str, Any]
    mean_error: dict[str, Any]
    interval: dict[str, Any]
    probabilities: dict[str, list[dict[str, Any]]]
    log_marginal_likelihood: float | None
    log_marginal_likelihood_error: float | None
    effective_sample_size: int
    r_hat: float | None
    divergences: int | None


class Fit(_Fields):
    """One scene's fit, as in the JSON of `rsacheck fit`."""

    scene: str
    parameters: dict[str, Any]
    standard_errors: dict[str, Any]
    not_determined: list[str]
    at_bound: list[str]
    log_likelihood: float | None
    trials: float | None
    aic: float | None
    bic: float | None
    upper_bound: float | None
    proved: bool
    r: float | None
    posterior: Posterior | None


class Fitting:
    """The result of `fit`. Its `fits` has a `Fit` for each scene."""

    def __init__(self, scene: Scene, found: list[study.SceneFit], by: Sequence[str]) -> None:
        self._scene, self._found, self._by = scene, found, by
        self.fits: list[Fit] = [Fit(data.document(each)) for each in found]
        for each in self.fits:
            each["posterior"] = each.posterior and Posterior(each.posterior)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (self._scene, [*map(study.packed, self._found)], self._by)

    def __repr__(self) -> str:
        from click import unstyle

        return unstyle(tables.as_text(self._found, tables.IN_PYTHON))

    def _repr_html_(self) -> str:
        from rsacheck.output.html import notebook

        return notebook.fits(_own_ladder(self._scene), self._found, self._by)

    @public
    def table(self) -> DataFrame:
        """A row for each scene."""
        return outgoing.data_frame(data.summary_rows(self._found))

    @public
    def predictions(self) -> DataFrame:
        """Each trial with its `probability`; for several scenes, once for each `scene`."""
        outgoing.require_pandas()
        found = study.with_predictions(_own_ladder(self._scene), self._found)
        trials, added = data.predictions(found)
        return outgoing.data_frame(outgoing.record_columns(trials) | added)

    @public
    def plot(self, by: str | Sequence[str] | None = None) -> Picture:
        """The model against people. `by` names the columns that make a condition."""
        columns = self._by if by is None else texts("by", by, "condition")
        found = study.beside_people(_own_ladder(self._scene), self._found, columns)
        return Picture(plots.figure(found))

    def _named(self, name: str | None) -> study.SceneFit:
        named = {each.scene: each for each in self._found}
        if name is None and len(named) == 1:
            [name] = named
        if name is None or name not in named:
            raise InputError(f"name one of the fitted scenes: {', '.join(named)}")
        return named[name]

    @public
    def draws(self, name: str | None = None) -> Any:
        """The posterior's draws, as ArviZ's `InferenceData`."""
        if (found := self._named(name).posterior) is None:
            raise InputError("there are no draws", hint="fit with posterior=True")
        from rsacheck.provers.fitting.posteriors.sampling import quietly, require_extra

        arviz, draws = require_extra("ArviZ's format"), found.draws
        blocks, cases = draws.problem.space.blocks, draws.problem.cases
        arrays = {
            e.name: draws.parameters[e.name][:, slice(None) if e.members else 0] for e in blocks
        }
        arrays |= {n: np.array([data.plain(e[n]) for e in cases])[draws.cases] for n in cases[0]}
        members = {f"{each.name}_member": [*each.keys] for each in blocks if each.members}
        with quietly():
            return arviz.from_dict(
                {n: x.reshape(draws.chains, -1, *x.shape[1:]) for n, x in arrays.items()},
                coords=members,
                dims={each.removesuffix("_member"): [each] for each in members},
            )

    @public
    def scene(self, name: str | None = None) -> Scene:
        """A scene that extends the one of this name, with the fitted values."""
        key = (found := self._named(name)).key
        entries = fitted_entries(self._scene.ladder.scenes[key].spec, found.settings)
        return load_scene({"extends": self._scene._as_part(key), **entries})


def _restored(scene: Scene, found: list[study.PackedFit], by: Sequence[str]) -> Fitting:
    return Fitting(scene, [study.unpacked(_own_ladder(scene), *each) for each in found], by)


def _own_ladder(scene: Scene) -> Ladder:
    """A new ladder for the same scenes, so that a fit's memory is freed with the fit."""
    return Ladder(scene.ladder.scenes, scene.ladder.claims)


def scenes_to_fit(source: Scene | Origin, name: str | None) -> tuple[Scene, dict[str, str]]:
    """The scenes that have `fit`, or the one with this name; and their names, by key."""

    def choose(file: FindingsFile) -> list[str]:
        chosen = (
            k
            for k, each in file.scenes.items()
            if not isinstance(each, SceneSpec) or each.is_compared
        )
        return [key for key in chosen if name in (None, key)]

    scene = source if isinstance(source, Scene) else loaded(source, choose=choose)
    path, scenes = scene.origin.path, scene.ladder.scenes
    if name is not None and name not in scenes:
        message = f'there is no scene called "{name}"'
        raise InputError(message, Span(path), did_you_mean(name, scenes))
    names = study.names_of(scenes, "scene" if is_in_memory(path) else Path(path).stem)
    names = {key: each for key, each in names.items() if name in (None, key)}
    if not any(scenes[key].spec.fit for key in names):
        hint = "list a scene's free parameters, as in fit: [0 <= alpha <= 20]"
        raise InputError("there is nothing to fit here", Span(path), hint)
    return scene, names


@public
def fit(
    source: Scene | Written,
    name: str | None = None,
    *,
    prove: bool = False,
    posterior: bool = False,
    by: str | Sequence[str] | None = None,
    starts: int | None = None,
    timeout: float | None = None,
    with_: Mapping[str, object] | None = None,
    **parameters: object,
) -> Fitting:
    """Fit a scene, or each scene of a findings file that has `fit`, or the one of this name.

    The options are those of `rsacheck fit`. Further keywords set parameters that are not fitted,
    as `with_` does.
    """
    if not isinstance(source, Scene | Mapping) and name is None:
        source, name = split_target(origin_of(source).path)
    scene, names = scenes_to_fit(source if isinstance(source, Scene) else origin_of(source), name)
    if with_ is None:
        flags = {"prove": prove or None, "posterior": posterior or None}
        refuse_clashes(scene.ladder, flags | {"by": by, "starts": starts, "timeout": timeout})
    else:
        if both := sorted(parameters.keys() & dict(with_).keys()):
            raise InputError(f"{both[0]} is given twice: as a keyword, and under with_")
        parameters = {**dict(with_), **parameters}
    columns = None if by is None else texts("by", by, "condition")
    starts = whole_number("starts", starts, most=MOST_STARTS)
    with progress_bar() as progress:
        options = study.FitOptions(
            starts, prove, posterior, False, columns, seconds(timeout), progress
        )
        found = study.fit_scenes(_own_ladder(scene), names, scene.settings(parameters), options)
    return Fitting(scene, found, columns or ())
