"""Collects findings files as tests, one for each finding, under `pytest --rsacheck`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from rsacheck.checking.findings import FileChecker
    from rsacheck.model.findings import Finding
    from rsacheck.results import Problem


def pytest_addoption(parser: pytest.Parser) -> None:
    explanation = "collect rsacheck findings files as tests"
    parser.getgroup("rsacheck").addoption("--rsacheck", action="store_true", help=explanation)
    parser.addini("rsacheck", explanation, type="bool", default=False)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not (parent.config.getoption("rsacheck") or parent.config.getini("rsacheck")):
        return None
    from rsacheck.checking.discovery import looks_like_findings

    return (
        FindingsFile.from_parent(parent, path=file_path) if looks_like_findings(file_path) else None
    )


def _plain(problem: Problem) -> str:
    from click import unstyle

    from rsacheck.output.text import problem_lines

    return unstyle("\n".join(problem_lines(problem)))


class FindingsFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from rsacheck.checking.runs import select
        from rsacheck.output.text import one_line

        selections, problems = select([str(self.path)])
        for selection in selections:
            for finding in selection.findings:
                yield FindingItem.from_parent(
                    self, name=one_line(finding.name), checker=selection.checker, finding=finding
                )
            problems += selection.checker.problems()
        for problem in problems:  # as tests, since a collection error would stop all the others
            yield ProblemItem.from_parent(self, name="(file)", problem=problem)


class FindingItem(pytest.Item):
    def __init__(self, *, checker: FileChecker, finding: Finding, **rest: Any) -> None:
        super().__init__(**rest)
        self.checker, self.finding = checker, finding

    def runtest(self) -> None:
        from rsacheck.output.ci import in_full

        result = self.checker.check(self.finding)
        if result.verdict == "skipped":
            pytest.skip(result.message or "")
        if not result.ok:
            pytest.fail(in_full(result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.finding.place.span().line - 1, self.name


class ProblemItem(pytest.Item):
    def __init__(self, *, problem: Problem, **rest: Any) -> None:
        super().__init__(**rest)
        self.problem = problem

    def runtest(self) -> None:
        pytest.fail(_plain(self.problem), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
