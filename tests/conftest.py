import json
import os
import textwrap
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

import rsacheck
from rsacheck.interfaces.cli.main import program

os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # as the program does, for torch
if "PYTEST_XDIST_WORKER" in os.environ:  # the other workers have the other cores
    os.environ.setdefault("OMP_NUM_THREADS", "1")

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


@pytest.fixture
def table(tmp_path):
    """A scene whose `rows` are a table of this content, with these options."""

    def table(content, name="table.csv", scene=None, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        entry = {"file": str(path), **options} if options else str(path)
        return rsacheck.load_scene({"data": {"rows": entry}, **(scene or {})})

    return table


@pytest.fixture
def refused():
    """Expect an error with this message at this line, and perhaps column, of a table."""

    @contextmanager
    def refused(message, line, column=None):
        with pytest.raises(rsacheck.InputError, match=message) as caught:
            yield
        span = caught.value.span()
        assert (Path(span.file).stem, span.line) == ("table", line)
        assert span.column == (column or span.column)

    return refused
