"""Reports for CI systems: JUnit XML and GitHub's annotations."""

from __future__ import annotations

import re
from itertools import groupby
from xml.etree import ElementTree

from click import unstyle

from rsacheck.errors import Span
from rsacheck.output import text
from rsacheck.results import FindingResult, Problem, Report, Verdict

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_IN_MESSAGE, _IN_PROPERTY = "%\n", "%\n:,"  # what an annotation must escape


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


def junit(report: Report) -> str:
    root = ElementTree.Element("testsuites", name="rsacheck")
    for file, findings in groupby(report.findings, key=lambda finding: finding.file):
        suite = _element(root, "testsuite", name=file)
        for each in findings:
            case = _element(
                suite, "testcase", name=each.name, classname=file, file=file, line=each.line
            )
            if not each.ok:
                tag = "error" if each.verdict == Verdict.ERROR else "failure"
                _element(case, tag, in_full(each), message=_headline(each), type=each.verdict)
            elif each.verdict == Verdict.SKIPPED:
                _element(case, "skipped", message=each.message)
            else:
                _element(case, "system-out", in_full(each))
    for problem in report.other_errors:
        file = problem.span.file if problem.span else "rsacheck"
        case = _element(
            _element(root, "testsuite", name=file), "testcase", name="(file)", classname=file
        )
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


def _problem_annotation(problem: Problem, title: str) -> str:
    return _annotation("error", problem.span, title, problem.message)


def github(report: Report) -> str:
    """The text report for the log, then an annotation for each finding that needs a look."""
    # Without colours, which would hide a line's leading `::` until they are stripped for the log.
    lines = [text.not_a_command(unstyle(line)) for line in text.report_lines(report)]
    for each in report.findings:
        span, title = Span(each.file, each.line), f"{each.name}: {each.verdict}"
        if each.problem:
            lines.append(_problem_annotation(each.problem, title))
        elif not each.ok or each.verdict == Verdict.SKIPPED:
            message = "\n".join(
                filter(None, [_headline(each), each.says, *each.claims, *each.details])
            )
            lines.append(_annotation("warning" if each.ok else "error", span, title, message))
    lines += [_problem_annotation(problem, "rsacheck") for problem in report.other_errors]
    return "\n".join(lines)
