"""However the program is stopped, it shows no traceback and leaves no worker or scratch folder."""

import concurrent.futures
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from rsacheck.base.running import workers

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="processes are read from /proc"),
]

ENDLESS = """
findings:
  scenes:
    claim: count(worlds) > 0
    for_scenes: {worlds: 9, words: 4, utterances: 5, length: 2}
  sum: sum((i * j) % 7 for i in range(1, 10^6) for j in range(1, 10^6)) > 0
"""
WITH_METHOD = (
    "import multiprocessing, rsacheck.__main__; multiprocessing.set_start_method({!r}); "
    "rsacheck.__main__.main()"
)
PARALLEL = {
    "findings": ("verify", "findings.yaml", "--jobs", "2"),
    "scenes": ("verify", "findings.yaml::scenes", "--jobs", "2"),
    "explore": ("explore", "findings.yaml::scenes", "--jobs", "2"),
}


def living(group):
    """Each process of the group, with the processor time it has had, in ticks."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            if int(fields[2]) == group and fields[0] != "Z":
                found[int(path.parent.name)] = int(fields[11])
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def busy_workers(process):
    def busy():
        return [
            pid for pid, ticks in living(process.pid).items() if pid != process.pid and ticks > 4
        ]

    wait_until(lambda: len(busy()) >= 2)
    return busy()


@pytest.fixture
def scratch():
    """Not under `tmp_path`, since a fork server's socket needs a short path."""
    with tempfile.TemporaryDirectory() as folder:
        yield folder


@pytest.fixture
def start(write, tmp_path, scratch):
    """Start the program in a process group of its own, as a shell would."""
    write(ENDLESS)
    started = []

    def start(*arguments, stdout=subprocess.DEVNULL, method=None):
        program = ["-c", WITH_METHOD.format(method)] if method else ["-m", "rsacheck"]
        process = subprocess.Popen(
            [sys.executable, *program, *arguments],
            cwd=tmp_path,
            env={**os.environ, "TMPDIR": scratch},
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            process_group=0,
            # A test run in the background would hand down its own indifference to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        started.append(process)
        return process

    yield start
    for process in started:
        if living(process.pid):
            os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def ending(scratch):
    def ending(process):
        _, errors = process.communicate(timeout=60)
        wait_until(lambda: not living(process.pid))
        assert "Traceback" not in errors
        assert not os.listdir(scratch)
        return process.returncode, errors.strip()

    return ending


def test_ctrl_c_in_one_process(start, ending):
    process = start("verify", "findings.yaml::sum")
    wait_until(lambda: living(process.pid)[process.pid] > 80)
    os.killpg(process.pid, signal.SIGINT)
    assert ending(process) == (130, "interrupted")


@pytest.mark.parametrize("work", PARALLEL)
def test_ctrl_c_stops_the_workers(start, ending, work):
    process = start(*PARALLEL[work])
    busy_workers(process)
    os.killpg(process.pid, signal.SIGINT)
    assert ending(process) == (130, "interrupted")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_workers_end_with_a_killed_parent(start, ending, how):
    process = start(*PARALLEL["findings"])
    busy_workers(process)
    process.send_signal(how)
    assert ending(process)[0] == -how


@pytest.mark.parametrize("method", [None, "spawn", "forkserver"])
@pytest.mark.parametrize("which", [-2, -1])
def test_a_killed_worker_gives_no_verdict(start, ending, method, which):
    """Unless it forks, Python's pool may not watch the worker that it started last."""
    process = start(*PARALLEL["findings"], method=method)
    wait_until(lambda: sum(ticks > 60 for ticks in living(process.pid).values()) >= 2)
    os.kill(sorted(busy_workers(process))[which], signal.SIGKILL)
    status, errors = ending(process)
    assert status == 3
    assert "a worker process was killed" in errors


@pytest.mark.parametrize(
    "arguments",
    [
        (*PARALLEL["findings"], "--timeout", "0.2"),
        (*PARALLEL["explore"], "--timeout", "0.2", "--format", "json"),
        ("eval", "findings.yaml", "range(1, 1000)"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_closed_pipe(start, ending, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    process = start(*arguments, stdout=writing)
    os.close(writing)
    assert ending(process) == (141, "")


def test_windows_gets_no_more_workers_than_it_can_wait_for(monkeypatch):
    def pool(count, *_):
        raise LookupError(count)

    monkeypatch.setattr(concurrent.futures, "ProcessPoolExecutor", pool)
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32"))
    with pytest.raises(LookupError, match="61"):
        next(workers.in_parallel(abs, [1], 128))
