"""Reports for CI systems: JUnit XML and GitHub's annotations."""

from __future__ import annotations

import re
from collections import Counter
from typing import Any
from xml.etree import ElementTree

from click import unstyle

from rsacheck.base.errors import Span
from rsacheck.output import text
from rsacheck.provers.results import FindingResult, ReportedError, RunReport, Verdict

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_IN_MESSAGE, _IN_PROPERTY = "%\n", "%\n:,"  # what an annotation must escape
_ANNOTATIONS_OF_A_KIND = 10  # GitHub drops a step's later ones without a word
FILE_CASE = "(file)"  # the name of a test that stands for a file's own error


def in_full(finding: FindingResult) -> str:
    return unstyle("\n".join(text.finding_in_full(finding)))


def _headline(finding: FindingResult) -> str:
    return ": ".join(filter(None, (finding.verdict, finding.summary, finding.message)))


def _element(
    parent: ElementTree.Element, tag: str, content: str = "", **attributes: object
) -> ElementTree.Element:
    safe = {name: _NOT_IN_XML.sub("\ufffd", str(value)) for name, value in attributes.items()}
    element = ElementTree.SubElement(parent, tag, safe)
    element.text = _NOT_IN_XML.sub("\ufffd", content) or None
    return element


class Distinct:
    """Makes names unique, since readers of test reports keep only one case of each name."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def of(self, name: str) -> str:
        key = _NOT_IN_XML.sub("\ufffd", name)
        self._uses[key] += 1
        return name if self._uses[key] == 1 else self.of(f"{name} ({self._uses[key]})")


def junit(report: RunReport) -> str:
    root = ElementTree.Element("testsuites", name="rsacheck")
    suites: dict[str, tuple[ElementTree.Element, Distinct]] = {}

    def new_case(name: str, span: Span | None) -> ElementTree.Element:
        file = _NOT_IN_XML.sub("\ufffd", span.file) if span else "rsacheck"
        if file not in suites:
            suites[file] = _element(root, "testsuite", name=file), Distinct()
        suite, names = suites[file]
        where: dict[str, Any] = {"file": file, "line": span.line} if span else {}
        return _element(suite, "testcase", name=names.of(name), classname=file, **where)

    for each in report.findings:
        case = new_case(each.name, Span(each.file, each.line))
        if not each.ok:
            tag = "error" if each.verdict == Verdict.ERROR else "failure"
            _element(case, tag, in_full(each), message=_headline(each), type=each.verdict)
        elif each.verdict == Verdict.SKIPPED:
            _element(case, "skipped", message=each.message)
        else:
            _element(case, "system-out", in_full(each))
    for problem in report.other_errors:
        case = new_case(FILE_CASE, problem.span)
        _element(case, "error", problem.located(), message=problem.message, type="error")
    for parent in (root, *root):
        for total, tag in (
            ("tests", "testcase"),
            ("failures", "failure"),
            ("errors", "error"),
            ("skipped", "skipped"),
        ):
            parent.set(total, str(sum(1 for _ in parent.iter(tag))))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(
        root, encoding="unicode"
    )


def _annotation(level: str, span: Span | None, title: str, message: str) -> str:
    def escaped(plain: object, special: str) -> str:
        clean = "\n".join(map(text.one_line, str(plain).split("\n")))
        return re.sub(f"[{special}]", lambda match: f"%{ord(match[0]):02X}", clean)

    where = {"file": span.file, "line": span.line, "col": span.column} if span else {}
    properties = ",".join(
        f"{key}={escaped(v, _IN_PROPERTY)}" for key, v in {**where, "title": title}.items()
    )
    return f"::{level} {properties}::{escaped(message, _IN_MESSAGE)}"


def _finding_annotation(level: str, finding: FindingResult) -> str:
    parts = [_headline(finding), finding.says, *finding.claims, *finding.details]
    title = f"{finding.name}: {finding.verdict}"
    return _annotation(
        level, Span(finding.file, finding.line), title, "\n".join(filter(None, parts))
    )


def _errors(report: RunReport) -> list[str]:
    """The error annotations: unexpected verdicts first, then bad input, then the undecided."""
    failed = [each for each in report.findings if not each.ok and not each.problem]
    titles: dict[ReportedError, str] = {}  # a broken scene is one problem, for all its findings
    for each in report.findings:
        if each.problem:
            titles.setdefault(each.problem, f"{each.name}: {each.verdict}")
    titles |= dict.fromkeys(report.other_errors, "rsacheck")
    undecided = sorted(failed, key=lambda each: each.verdict == Verdict.SKIPPED)
    return [
        *(_finding_annotation("error", each) for each in failed if each.surprising),
        *(_annotation("error", each.span, title, each.message) for each, title in titles.items()),
        *(_finding_annotation("error", each) for each in undecided if not each.surprising),
    ]


def github(report: RunReport) -> str:
    """The text report for the log, then annotations for the findings that most need a look."""
    # Without colours, which would hide a line's leading `::` until they are stripped for the log.
    lines = [text.not_a_command(unstyle(line)) for line in text.report_lines(report)]
    skipped = (each for each in report.findings if each.ok and each.verdict == Verdict.SKIPPED)
    kinds = {
        "failures": _errors(report),
        "skips": [_finding_annotation("warning", each) for each in skipped],
    }
    for marks in kinds.values():
        lines += marks[:_ANNOTATIONS_OF_A_KIND]
    for kind, marks in kinds.items():
        if len(marks) > _ANNOTATIONS_OF_A_KIND:
            shown = f"{_ANNOTATIONS_OF_A_KIND} of {len(marks):,} {kind} are annotated"
            lines.append(_annotation("notice", None, "rsacheck", f"{shown}; the log has them all"))
    return "\n".join(lines)
