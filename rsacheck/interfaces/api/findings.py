"""Findings to verify, and to explore."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.running.workers import usual_jobs
from rsacheck.files.reading.files import reading_from
from rsacheck.interfaces.api import outgoing
from rsacheck.interfaces.api.arguments import refuse_clashes, seconds, text, whole_number
from rsacheck.interfaces.api.errors import public
from rsacheck.interfaces.api.origins import NamedFrame, is_in_memory
from rsacheck.interfaces.api.scenes import Scene, Written, load_scene, origin_of
from rsacheck.language.model.findings import FINDING_KEYS, SIZES, USUAL_EXAMPLES
from rsacheck.language.model.scenes import MAIN
from rsacheck.output.progress import progress_bar
from rsacheck.provers import results
from rsacheck.provers.checking import runs

if TYPE_CHECKING:
    from pandas import DataFrame

Claim: TypeAlias = str | Sequence[str] | Mapping[str, Any]

_COLUMNS = ("file", "name", "verdict", "ok", "method", "margin", "summary", "message")


@dataclass(repr=False)
class Report(results.RunReport):
    """`findings` holds a result for each finding, and `errors` the faults of files and scenes."""

    def __repr__(self) -> str:
        from click import unstyle

        from rsacheck.output.text import report_lines

        return unstyle("\n".join(report_lines(self)))

    def __bool__(self) -> bool:
        """A report is true only if it is ok, so `assert verify(…)` fails on a refuted claim."""
        return self.ok

    def _repr_html_(self) -> str:
        from rsacheck.output.html import notebook

        return notebook.report(self)

    @public
    def table(self) -> DataFrame:
        """A row for each finding."""
        columns = {name: [getattr(each, name) for each in self.findings] for name in _COLUMNS}
        return outgoing.data_frame(columns | {"verdict": [*map(str, columns["verdict"])]})


@dataclass(repr=False)
class Exploration(Report):
    """A report of one finding. To repeat the hunt, pass its `seed`, `examples` and `sizes`."""

    seed: int = 0
    examples: int = 0
    sizes: dict[str, int] = field(default_factory=dict)
    counterexample: Scene | None = None


def target_of(
    source: Scene | Written,
    claim: Claim | None,
    keys: Mapping[str, Any],
    texts: dict[str, str],
    **options: object,
) -> str:
    """The target to give a command. With a claim, `source` is a scene and `keys` a finding's.

    `options` are the caller's own keywords.
    """
    if claim is None:
        if keys or isinstance(source, Scene):
            what = f"{next(iter(keys))} belongs to a claim" if keys else "a scene has no findings"
            raise InputError(what, hint='pass one, as in claim="S1(red | R1) > 1/2"')
        return origin_of(source, texts).path
    scene = source if isinstance(source, Scene) else load_scene(source)
    finding = {key: value for key, value in keys.items() if key in FINDING_KEYS and key != "with"}
    explicit = [key for key in ("with", "with_") if key in keys]
    settings = {key: value for key, value in keys.items() if key not in (*finding, *explicit[:1])}
    if not explicit:
        refuse_clashes(scene.ladder, {**finding, **options})
    elif settings:
        raise InputError(
            f"{next(iter(settings))} cannot stand beside {explicit[0]}", hint="put it inside"
        )
    for name in settings.keys() - scene.ladder.defaults().keys():
        if meant := did_you_mean(name, FINDING_KEYS, 0.85):
            raise InputError(f'a finding has no key "{name}"', hint=meant)
    if explicit or settings:
        finding["with"] = keys[explicit[0]] if explicit else settings
    if isinstance(claim, Mapping):
        own = {n: c if isinstance(c, Mapping) else {"claim": c} for n, c in claim.items()}
        if both := [key for each in own.values() for key in each if key in finding]:
            raise InputError(f"{both[0]} is given twice: in a finding, and for all of them")
        findings = {name: {**each, **finding} for name, each in own.items()}
    else:
        findings = {"finding": {"claim": claim, **finding}}
    return origin_of({**_scenes_of(scene), "findings": findings}, texts).path


def _scenes_of(scene: Scene) -> dict[str, Any]:
    named = {key: scene._as_part(key) for key in scene.ladder.scenes}
    main = {"scene": named.pop(MAIN)} if MAIN in named else {}
    return main | ({"scenes": named} if named else {})


@public
def verify(
    *sources: Scene | Written,
    claim: Claim | None = None,
    keyword: str | None = None,
    timeout: float | None = None,
    **keys: Any,
) -> Report:
    """Check findings files, folders of them, `FILE::NAME`, or mappings with a file's keys.

    Or check a `claim` about a scene: one, a list, or a mapping of findings by name. Further
    keywords are then a finding's keys, such as `for_all`, or parameters.

    What is wrong in a findings file or a claim goes into the report.
    """
    if not sources:
        raise InputError("there is nothing to verify", hint="pass a path, a mapping or a scene")
    texts: dict[str, str] = {}
    keyword = None if keyword is None else text("keyword", keyword, "noun")
    options = {"keyword": keyword, "timeout": timeout}
    targets = [target_of(source, claim, keys, texts, **options) for source in sources]
    jobs = None if usual_jobs() > 1 else 1
    with reading_from(texts), progress_bar() as progress:
        run = runs.RunOptions(seconds(timeout), jobs, progress=progress)
        found = runs.check(*runs.select(targets, keyword), run)
    return Report(found.findings, found.errors)


@public
def explore(
    source: Scene | Written,
    claim: Claim | None = None,
    *,
    examples: int | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    **keys: Any,
) -> Exploration:
    """Hunt for a scene that breaks a `for_scenes` finding, within its bounds and then past them.

    It takes one finding as `verify` does. `worlds`, `words`, `utterances` and `length` set the
    larger bounds.
    """
    from rsacheck.provers.checking.all_scenes import Hunt

    sizes = {name: whole_number(name, keys.pop(name, None)) for name in SIZES}
    texts: dict[str, str] = {}
    target = target_of(
        source, claim, keys, texts, examples=examples, seed=seed, timeout=timeout, **sizes
    )
    with reading_from(texts), progress_bar() as progress:
        checker, finding = runs.select_one(target)
        checker.jobs, checker.progress = usual_jobs(), progress
        count = whole_number("examples", examples) or USUAL_EXAMPLES
        hunt = Hunt.beyond(finding, sizes, count, whole_number("seed", seed, least=0))
        result, _ = checker.examine(finding, seconds(timeout), hunt)
    found = (result.counterexample or {}).get("scene")
    scene = found and load_scene(found | {"data": _with_tables(found.get("data", {}), texts)})
    return Exploration([result], [], hunt.seed, hunt.examples, hunt.sizes, scene)


def _with_tables(data: Mapping[str, Any], texts: Mapping[str, str]) -> dict[str, Any]:
    """Puts the data frames back into a counterexample, which names its tables only by path."""
    entries = {
        n: dict(each) if isinstance(each, Mapping) else {"file": each} for n, each in data.items()
    }
    for name, entry in entries.items():
        if isinstance(entry["file"], str) and is_in_memory(entry["file"]):
            entry["file"] = NamedFrame(name, texts[entry["file"]])
    return entries
