"""What the templates show of a scene, and of fits."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.output.html.rendering import SECONDS_FOR_A_PART, Image, attempt, image
from rsacheck.provers.proving.ladder import Ladder
from rsacheck.tools.explaining.overview import AgentTable, Branch, Overview

if TYPE_CHECKING:
    from rsacheck.provers.fitting.study import SceneFit


@dataclass
class SceneSection:
    name: str
    description: str
    facts: list[tuple[str, str]]
    equations: list[tuple[str, str, str]]
    tables: list[AgentTable] = field(default_factory=list)
    trees: list[tuple[str, list[Branch]]] = field(default_factory=list)
    sizes: list[tuple[str, str]] = field(default_factory=list)  # of agents, in place of tables


def scene_in_full(
    name: str, overview: Overview, seconds: float = SECONDS_FOR_A_PART
) -> SceneSection:
    return SceneSection(
        name,
        overview.spec.description,
        attempt(overview.facts, seconds),
        attempt(overview.equations, seconds),
        attempt(lambda: map(overview.table, overview.agents()), seconds),
        attempt(overview.word_trees, seconds),
    )


def scene_in_brief(name: str, overview: Overview) -> SceneSection:
    """A scene's section with its agents' sizes in place of tables. It computes no probability."""
    sizes = [(head, f"{cells:,} cells") for head, cells in attempt(overview.sizes)]
    facts, description = attempt(overview.facts), overview.spec.description
    return SceneSection(name, description, facts, overview.own_equations(), sizes=sizes)


@dataclass
class FitsView:
    comparison: dict[str, list[str]]
    parameters: list[tuple[str, dict[str, list[str]]]]
    notes: list[str]
    picture: Image | None = None


def of_fits(
    ladder: Ladder, found: Sequence[SceneFit], by: Sequence[str], advice: dict[str, str]
) -> FitsView:
    """A view of the fits, with a plot against people's data or a note on why there is none."""
    from rsacheck.output.fits import plots, tables
    from rsacheck.provers.fitting.study import beside_people

    picture, notes = None, [*tables.notes(found, advice)]
    specs = {each.key: ladder.scenes[each.key].spec for each in found}
    with_trials = [each for each in found if specs[each.key].observe or specs[each.key].compare]
    try:
        with clock.running(6 * SECONDS_FOR_A_PART):
            drawn = beside_people(ladder, with_trials or found, by)
            picture = image(plots.figure(drawn))
        found = [next((one for one in drawn if one.key == each.key), each) for each in found]
    except (InputError, Undecided, LimitReached) as error:
        reason = error.describe() if isinstance(error, InputError) else error
        notes.append(f"The model is not drawn against people: {reason}.")
    parameters = [(each.scene, tables.parameter_columns(each)) for each in found if each.parameters]
    return FitsView(tables.comparison(found), parameters, notes, picture)
