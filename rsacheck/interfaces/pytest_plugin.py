"""Collects findings files as tests, one for each finding, under `pytest --rsacheck`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from rsacheck.language.model.findings import Finding
    from rsacheck.provers.checking.findings import FileChecker
    from rsacheck.provers.results import ReportedError

_IS_FINDING = "rsacheck_finding"  # a keyword, since those reach the reports of other processes


def pytest_addoption(parser: pytest.Parser) -> None:
    explanation = "collect rsacheck findings files as tests"
    parser.getgroup("rsacheck").addoption("--rsacheck", action="store_true", help=explanation)
    parser.addini("rsacheck", explanation, type="bool", default=False)


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("rsacheck") or config.getini("rsacheck"):
        config.pluginmanager.register(Gate(config))


class Gate:
    """Takes from a folder that is named beside `--rsacheck` all that `verify` would take.

    Elsewhere a project has other tools' YAML too, which is passed over.
    """

    def __init__(self, config: pytest.Config) -> None:
        self.start = config.invocation_params.dir
        asked = config.getoption("rsacheck") and config.args_source == config.ArgsSource.ARGS
        named = (self._absolute(each) for each in config.args if asked)
        self.folders = [each for each in named if os.path.isdir(each)]
        self.taken: set[str] = set()
        self.holds_findings: dict[Path, bool] = {}
        self.skipped = self.checked = 0

    def _absolute(self, path: str) -> Path:
        return Path(os.path.abspath(self.start / path))

    def _is_for_findings(self, folder: Path) -> bool:
        from rsacheck.provers.checking.discovery import looks_like_findings

        if folder not in self.holds_findings:
            inner = folder != self.start and folder.is_relative_to(self.start)
            self.holds_findings[folder] = inner and any(map(looks_like_findings, folder.iterdir()))
        return self.holds_findings[folder] or any(map(folder.is_relative_to, self.folders))

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.File | None:
        from rsacheck.provers.checking.discovery import is_yaml, looks_like_findings

        named = parent.session.isinitpath(file_path)
        if not is_yaml(file_path.name):
            return None
        if not looks_like_findings(file_path) and not self._is_for_findings(file_path.parent):
            return None
        self.taken.add(os.path.realpath(file_path))
        return FindingsCollector.from_parent(parent, path=file_path, named=named)

    @pytest.hookimpl(tryfirst=True)  # before -k and the like choose among the items
    def pytest_collection_modifyitems(
        self, session: pytest.Session, items: list[pytest.Item]
    ) -> None:
        for folder in self.folders:
            for node in self._passed_over(session, folder):
                items += session.genitems(node)

    def _passed_over(self, session: pytest.Session, folder: Path) -> Iterator[FindingsCollector]:
        """Collects the files that pytest misses, such as those under `build`, and broken links."""
        from rsacheck.base.errors import InputError
        from rsacheck.provers.checking.discovery import looks_like_findings, yaml_files

        try:
            paths = list(yaml_files(folder))
        except InputError:
            paths = []
        left_out = [self._absolute(each) for each in session.config.getoption("ignore") or ()]
        for path in paths:
            hooks = session.gethookproxy(path)
            ignored = hooks.pytest_ignore_collect(collection_path=path, config=session.config)
            if not ignored and not any(map(path.is_relative_to, left_out)):
                if os.path.realpath(path) not in self.taken:
                    yield FindingsCollector.from_parent(session, path=path, named=False)
                self.taken.add(os.path.realpath(path))
        # Beside Python's tests, a folder need have no findings.
        if not any(map(looks_like_findings, paths)) and not any(folder.rglob("*.py")):
            yield FindingsCollector.from_parent(session, path=folder, named=True)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" and _IS_FINDING in report.keywords:
            self.skipped += report.skipped
            self.checked += not report.skipped

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.skipped and not self.checked and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        from rsacheck.provers.results import NOTHING_CHECKED

        if self.skipped and not self.checked:
            terminalreporter.write_line(f"rsacheck: {NOTHING_CHECKED.message}", red=True)


def _plain(problem: ReportedError) -> str:
    from click import unstyle

    from rsacheck.output.text import problem_lines

    return unstyle("\n".join(problem_lines(problem)))


class FindingsCollector(pytest.File):
    def __init__(self, *, named: bool, **rest: Any) -> None:
        super().__init__(**rest)
        self.named = named

    def collect(self) -> Iterator[pytest.Item]:
        from rsacheck.output.ci import FILE_CASE, Distinct
        from rsacheck.output.text import one_line
        from rsacheck.provers.checking.runs import select, select_in_folder

        selections, problems = (
            select([str(self.path)]) if self.named else select_in_folder(self.path)
        )
        names = Distinct()
        for selection in selections:
            for finding in selection.findings:
                name = names.of(one_line(finding.name))
                yield FindingItem.from_parent(
                    self, name=name, checker=selection.checker, finding=finding
                )
            problems += selection.checker.problems()
        for problem in problems:  # as tests, since a collection error would stop all the others
            yield ProblemItem.from_parent(self, name=names.of(FILE_CASE), problem=problem)


class FindingItem(pytest.Item):
    def __init__(self, *, checker: FileChecker, finding: Finding, **rest: Any) -> None:
        super().__init__(**rest)
        self.checker, self.finding = checker, finding
        self.keywords[_IS_FINDING] = True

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
    def __init__(self, *, problem: ReportedError, **rest: Any) -> None:
        super().__init__(**rest)
        self.problem = problem

    def runtest(self) -> None:
        pytest.fail(_plain(self.problem), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
