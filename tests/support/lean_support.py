"""What the tests of the Lean export share. Those that run Lean are skipped without it."""

import shutil

import pytest

import rsacheck
from rsacheck.tools.lean.document import MODULE
from rsacheck.tools.lean.process import Answer, ask, find_lean
from rsacheck.tools.lean.recheck import RECHECKED, recheck

needs_lean = pytest.mark.skipif(not shutil.which("lean"), reason="Lean is not installed")
MODELS = "/-! # The models -/"


def accepted(*exports):
    """Whether Lean accepts each export, with the compiled prelude in place of its own copy."""
    texts = [f"import {MODULE}\nnamespace RSA\n{each.partition(MODELS)[2]}" for each in exports]
    answers = dict(ask(find_lean(), texts))
    assert set(answers.values()) <= {Answer.ACCEPTED, Answer.REJECTED}
    return [answers[place] is Answer.ACCEPTED for place in range(len(texts))]


def edited(text, old, new):
    assert text.count(old) == 1
    return text.replace(old, new)


def rechecked(*paths, jobs=1):
    report = rsacheck.verify(*paths)
    assert [(each.name, each.message) for each in report.findings if not each.ok] == []
    recheck(report, jobs=jobs)
    assert [(each.name, each.lean) for each in report.findings if each.lean != RECHECKED] == []
    assert report.ok
    return report
