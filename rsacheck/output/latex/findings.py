"""A run as a table of findings."""

from __future__ import annotations

import re

from rsacheck.language.syntax.parser import parse
from rsacheck.language.syntax.source import standalone
from rsacheck.output.latex import prose
from rsacheck.output.latex.formulas import Notation
from rsacheck.provers.results import FindingResult, RunReport

_SHARES = (0.22, 0.54, 0.13)  # of the line


def _wrapping(plain: str) -> str:
    """Text that may be broken after an underscore or a slash, as a long name must be."""
    return r"\allowbreak{}".join(map(prose.escaped, re.split(r"(?<=[_/])(?=\D)", plain)))


def _row(finding: FindingResult) -> str:
    notation = Notation(finding.defined)
    written = [each for each in finding.claims if each]  # a malformed one may have no text
    claims = [notation.inline(parse(standalone(each))) for each in written]
    below = [
        _wrapping(prose.with_symbols(each, finding.defined))
        for each in (finding.conditions, finding.summary)
        if each
    ]
    below += [_wrapping(finding.message)] if finding.message else []
    said = [_wrapping(finding.says)] if finding.says else []
    lines = [*said, *claims, *(rf"{{\footnotesize {each}}}" for each in below)]
    verdict = str(finding.verdict)
    if finding.expect == "refuted":
        verdict += ", as expected" if finding.ok else ", expected to be refuted"
    verdict += f"; {finding.lean}" if finding.lean else ""
    verdict = prose.escaped(verdict) if finding.ok else rf"\textbf{{{prose.escaped(verdict)}}}"
    return _cells(_wrapping(finding.name), r" \par ".join(lines), verdict)


def _cells(*cells: str) -> str:
    return " & ".join(rf"\raggedright {each}" for each in cells) + r" \tabularnewline[1ex]"


def _across(text: str) -> str:
    return rf"\multicolumn{{3}}{{p{{0.95\linewidth}}}}{{\raggedright {text}}} \tabularnewline"


def report(run: RunReport) -> str:
    columns = "".join(rf"p{{{share}\linewidth}}" for share in _SHARES)
    lines = [rf"\begin{{longtable}}{{{columns}}}", r"\hline"]
    lines += [prose.row(["Finding", "Claim", "Verdict"]), r"\hline", r"\endhead"]
    has_several_files, file = len({each.file for each in run.findings}) > 1, None
    for finding in run.findings:
        if has_several_files and finding.file != file:
            lines.append(_across(rf"\textit{{{_wrapping(file := finding.file)}}}") + "*")
        lines.append(_row(finding))
    lines += (_across(rf"\textbf{{error}} {_wrapping(e.located())}") for e in run.other_errors)
    return "\n".join([*lines, r"\hline", r"\end{longtable}"])
