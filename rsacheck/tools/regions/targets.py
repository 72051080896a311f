"""What `region` surveys: one finding in full, or a bar for each finding of a file or a folder."""

from __future__ import annotations

from collections.abc import Sequence

from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.running.clock import clock
from rsacheck.files.reading.quantifiers import read_ranges
from rsacheck.language.syntax.source import Scalar
from rsacheck.provers.checking.outcomes import Progress, no_progress
from rsacheck.provers.checking.runs import Selection, select, select_one, split_target
from rsacheck.provers.results import ReportedError
from rsacheck.tools.regions.robustness import Robustness, survey_findings
from rsacheck.tools.regions.survey import RegionMap, survey_region


def survey_target(
    target: str, over: Sequence[Scalar], resolution: int | None, progress: Progress = no_progress
) -> RegionMap | Robustness:
    path, name = split_target(target)
    selections, problems = ([], []) if name else select([target])
    if path.is_dir() or any(each.findings[1:] for each in selections):
        if resolution is not None:
            raise InputError("a resolution is for the map of one finding", hint="name the finding")
        return _bars(target, selections, problems, over, progress)
    checker, finding = select_one(target, selections[0].checker if selections else None)
    ranges = read_ranges(over, checker.file.parameters - {*finding.settings})
    with clock.running():
        return survey_region(checker, finding, ranges, resolution, progress)


def _bars(
    target: str,
    selections: Sequence[Selection],
    problems: Sequence[ReportedError],
    over: Sequence[Scalar],
    progress: Progress,
) -> Robustness:
    if len(over) != 1:
        hint = f'such as "0 < alpha <= 10"; or name one finding, as in {target}::NAME'
        raise InputError("the findings of a file or a folder need one range", hint=hint)
    known = {name for each in selections for name in each.checker.file.parameters}
    [parameter_range] = read_ranges(over, known)
    found = survey_findings(selections, parameter_range, progress)
    found.problems[:0] = problems
    if not found.bars and not found.problems:
        name = parameter_range.parameter
        meant = None if name in known else did_you_mean(name, known)
        raise InputError(f"no inequality here depends on {name}", over[0], meant)
    return found
