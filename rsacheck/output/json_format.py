"""Reports as JSON."""

from __future__ import annotations

import json
import math
from dataclasses import asdict
from typing import Any

from rsacheck.provers.results import FindingResult, ReportedError, RunReport, Shown

Json = dict[str, Any]


def dumps(document: Json) -> str:
    return json.dumps(document, indent=2, allow_nan=False)


def number(shown: Shown) -> Json:
    """A number as JSON. A value that is not a finite number also carries its `text`."""
    extra = {"text": shown.text} if shown.approx is None else {}
    return {"exact": shown.exact, "approx": shown.approx, **extra}


def problem(error: ReportedError) -> Json:
    span = error.span
    where = (span.file, span.line, span.column) if span else (None, None, None)
    return {**dict(zip(("file", "line", "column"), where, strict=True)), "message": error.message}


def finding(result: FindingResult) -> Json:
    return {
        "file": result.file,
        "line": result.line,
        "name": result.name,
        "verdict": str(result.verdict),
        "ok": result.ok,
        "method": result.method,
        "message": result.message,
        "values": {key: number(shown) for key, shown in result.values.items()},
        "counterexample": result.counterexample,
        "witness": result.witness,
        "claims": result.claims,
        "says": result.says or None,
        "source": result.source or None,
        "expect": result.expect,
        "conditions": result.conditions or None,
        "summary": result.summary or None,
        "margin": result.margin if result.margin is None or math.isfinite(result.margin) else None,
        "details": result.details,
        "error": problem(result.problem) if result.problem else None,
        "lean": result.lean,
        "language_models": list(map(asdict, result.language_models)),
    }


def report(run: RunReport) -> Json:
    findings, errors = list(map(finding, run.findings)), list(map(problem, run.errors))
    return {"version": 1, "findings": findings, "errors": errors}
