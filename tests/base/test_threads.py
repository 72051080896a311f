"""Threads that check at the same time do not change each other's results."""

import itertools
import json
import math
import multiprocessing
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import ExitStack, closing, contextmanager, suppress
from fractions import Fraction

import mpmath
import pytest
from flint import ctx
from hypothesis import configuration

import rsacheck
from rsacheck.arithmetic.precision import precision
from rsacheck.base.errors import LimitReached
from rsacheck.base.running.clock import clock
from rsacheck.base.running.workers import in_parallel
from rsacheck.limits import raised

PATIENCE = 30  # only a failing test waits so long
SCENE = {"worlds": ["a", "b"], "lexicon": {"x": ["a"], "y": ["a", "b"]}}
ENDLESS = "sum(count(subsets(range(a, a + 12))) for a in range(1, 10^5)) > 0"
SQUARES = "sum(i * i for i in range(1, 30000))"
SUM_OF_SQUARES = 30000 * 30001 * 60001 // 6


def started(function, *arguments, **keywords):
    """In a daemon, so that a deadlock fails its test without hanging the run."""
    future = Future()

    def run():
        try:
            future.set_result(function(*arguments, **keywords))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def elsewhere(function, *arguments, **keywords):
    return started(function, *arguments, **keywords).result(PATIENCE)


def evaluated(expression):
    return rsacheck.load_scene(SCENE).eval(expression)


@contextmanager
def busy(block, step=clock.check):
    """Another thread repeats a step within a block."""
    inside, done = threading.Event(), threading.Event()

    def run():
        with block():
            inside.set()
            while not done.is_set():
                step()

    future = started(run)
    assert inside.wait(PATIENCE)
    try:
        yield
    finally:
        done.set()
        future.result(PATIENCE)


@pytest.fixture
def findings(write):
    names = (f"{number}.yaml" for number in itertools.count())
    return lambda **finding: write(json.dumps({"findings": {"f": finding}}), next(names))


def test_a_timeout_stops_only_its_own_thread(findings):
    runaway = started(rsacheck.verify, findings(claim=ENDLESS), timeout=0.2)
    scene = rsacheck.load_scene(SCENE)
    while not runaway.done():
        assert scene.eval(SQUARES) == SUM_OF_SQUARES
    [result] = runaway.result().findings
    assert result.verdict == "unknown"
    assert "not decided in 0.2 s" in result.message


@pytest.mark.parametrize("block", [clock.running, lambda: precision(10)])
def test_endless_work_blocks_no_other_thread(block):
    with busy(block):
        assert elsewhere(evaluated, SQUARES) == SUM_OF_SQUARES


def test_raised_limits_belong_to_their_thread():
    with raised(digits=30_000):
        assert evaluated("1e20000 / 1e19999") == 10
        with pytest.raises(rsacheck.InputError, match="digits = 10,000"):
            elsewhere(evaluated, "1e20000 / 1e19999")


def test_each_thread_keeps_its_precision():
    def step():
        clock.check()
        assert ctx.prec == 10

    expected = float(mpmath.fsum(mpmath.sqrt(i) for i in range(1, 20001)))
    with busy(lambda: precision(10), step):
        value = elsewhere(evaluated, "sum(sqrt(i) for i in range(1, 20000))")
    assert value == pytest.approx(expected, rel=1e-14)


def test_the_users_precision_is_ignored_and_restored(monkeypatch):
    monkeypatch.setattr(ctx, "prec", 5)
    assert evaluated("sqrt(2)") == math.sqrt(2)
    with clock.running():
        assert ctx.prec == 53
    assert ctx.prec == 5


@pytest.mark.slow
def test_what_others_use_meanwhile_does_not_count():
    kept = []

    def hog():
        with clock.running():
            kept.append(b"x" * 60_000_000)
            time.sleep(0.6)

    with raised(megabytes=30), clock.running(0.5):
        other = started(hog)
        while not kept:
            clock.check()
        time.sleep(0.03)
        clock.check()
    other.result(PATIENCE)


def test_waiting_for_workers_counts_but_blocks_no_one():
    with pytest.raises(LimitReached, match="not decided"), clock.running(0.3):
        list(in_parallel(time.sleep, [PATIENCE], 1))
    with clock.running(), clock.aside():
        assert elsewhere(evaluated, "L0(a | y)") == Fraction(1, 2)


def test_workers_start_while_another_thread_has_the_turn():
    with busy(clock.running):
        assert elsewhere(list, in_parallel(evaluated, ["1 + 1", "2 * 3"], 2)) == [2, 6]


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_users_own_fork_finds_the_turn_free():
    with busy(clock.running, lambda: time.sleep(0.01)):
        child = multiprocessing.get_context("fork").Process(target=evaluated, args=["1"])
        child.start()
        child.join(PATIENCE)
        child.kill()
    assert child.exitcode == 0


def test_stopping_workers_spares_those_of_another_thread():
    first, second = in_parallel(abs, [-1, -2], 1), in_parallel(abs, range(-20, 0), 1)
    with closing(first), closing(second):
        assert next(first) == 1
        assert elsewhere(next, second) == 20
        first.close()
        assert elsewhere(list, second) == list(range(19, 0, -1))


@pytest.mark.slow
def test_threads_that_sample_leave_the_home_of_hypothesis_as_it_was(findings):
    def home():
        folder = configuration.storage_directory(intent_to_write=False)
        return str(getattr(folder, "path", folder))

    before = home()
    bounds = {"worlds": 6, "words": 6, "utterances": 6, "length": 2, "examples": 30}
    path = findings(
        claim="all(sum(L0(w | u) for w in worlds) == 1 for u in utterances)", for_scenes=bounds
    )
    for run in [started(rsacheck.verify, path) for _ in range(2)]:
        assert run.result(PATIENCE).ok
    assert home() == before


def test_ctrl_c_at_any_step_frees_the_turn(monkeypatch):
    def work():
        with clock.running(), precision(99):
            with clock.aside(), clock.turn():
                clock.check()
            clock.check()

    def other():
        with clock.running():
            return ctx.prec

    def interrupt(frame, event, argument):
        if next(steps) == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(ctx, "prec", 77)
    for step in itertools.count():
        steps, caught = itertools.count(), None
        try:
            sys.setprofile(interrupt)  # at each call and return, as a signal is delivered
            work()
            sys.setprofile(None)
        except KeyboardInterrupt as error:
            caught = error  # a notebook keeps the traceback too
        assert (ctx.prec, clock.is_running, elsewhere(other)) == (77, False, 53), step
        if caught is None:
            break
    assert step > 50


def test_a_block_can_go_on_an_exit_stack():
    with suppress(ZeroDivisionError), ExitStack() as stack:
        stack.enter_context(clock.running())
        assert clock.is_running
        raise ZeroDivisionError
    assert not clock.is_running


def test_threads_that_build_scenes_do_not_wait_for_each_other(write):
    path = write("""
        scene:
          worlds: range(1, 140)
          domains: {slow: "[sum(v for v in worlds) + w for w in worlds]"}
        findings:
          f: count(slow) == 140
        """)
    runs = [started(lambda: all(rsacheck.verify(path).ok for _ in range(5))) for _ in range(2)]
    assert all(run.result(PATIENCE) for run in runs)
