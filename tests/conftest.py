import json
import os
import textwrap

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import rsacheck
from rsacheck.cli.main import program

os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # as the program does, for torch

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def write(tmp_path):
    """Write a dedented file into the test's folder, and return its path."""

    def write(text, name="findings.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture
def check(write):
    """The result of one claim about a scene (a mapping), with any further keys of a finding."""

    def check(claim, scene=None, **keys):
        finding = {"claim": claim, **{key.rstrip("_"): value for key, value in keys.items()}}
        document = {**({"scene": scene} if scene else {}), "findings": {"f": finding}}
        report = rsacheck.verify(write(json.dumps(document, ensure_ascii=False)))
        assert len(report.findings) == 1, report.errors
        return report.findings[0]

    return check


@pytest.fixture
def cli():
    """Run a command. The result has `exit_code`, `stdout` and `output`."""
    return lambda *arguments: CliRunner().invoke(program, [str(each) for each in arguments])
