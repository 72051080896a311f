"""`load_scene` and `verify`, as called from Python."""

import math
import os
import subprocess
import sys
from fractions import Fraction as F

import pytest
from paths import ROOT

import rsacheck

DRESSES = ROOT / "scenes" / "dresses.yaml"


@pytest.mark.parametrize("source", [DRESSES, str(DRESSES), ROOT / "findings" / "dresses.yaml"])
def test_a_scene_loads_from_a_path(source):
    scene = rsacheck.load_scene(source)
    assert scene.eval('S1_word(red | "", R1)') == F(4, 7)
    assert scene.worlds == ["R1", "R2", "R3"]
    assert scene.utterances == ["dress", "red dress", "red object"]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("2", F(2)),
        ("sqrt(2)^2 / 4", F(1, 2)),
        ("(2/3)^10000", F(2, 3) ** 10000),
        ("sqrt(2)", math.sqrt(2)),
        ("1 < 2", True),
        ('"red dress"', "red dress"),
        ("[red]", ["red"]),
        ("record(a=red)", {"a": "red"}),
        ("L0(* | dress)", {"R1": F(1, 2), "R2": F(1, 2), "R3": 0}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_values_have_pythons_types(expression, expected):
    value = rsacheck.load_scene(DRESSES).eval(expression)
    assert type(value) is type(expected)
    assert value == expected


def test_a_mapping_may_hold_pythons_values():
    scene = rsacheck.load_scene(
        {
            "parameters": {"x": 0.1, "y": F(1, 3), "z": 1e-7, "flag": False},
            "worlds": range(2),
            "lexicon": {"no": (0,), "yes": {1: True}},
            "define": {"texts": ["no yes", "yes"]},
        }
    )
    assert scene.eval("[x, y, z, flag]") == [F(1, 10), F(1, 3), F(1, 10**7), False]
    assert scene.eval("[L0(0 | no), L0(1 | yes), texts]") == [1, 1, ["no yes", "yes"]]


def test_parameters_apply_to_one_call():
    scene = rsacheck.load_scene(DRESSES)
    assert scene.eval('S1("red dress" | R1)', alpha=2) == F(2, 3)
    assert scene.eval('S1("red dress" | R1)') == F(1, 2)
    with pytest.raises(rsacheck.InputError, match='did you mean "alpha"'):
        scene.eval("1", alpah=2)


@pytest.mark.parametrize("scene", [{}, {"worlds": None}, {"worlds": {1, 2}}, {"world": [1]}])
def test_a_bad_mapping_is_an_input_error(scene):
    with pytest.raises(rsacheck.InputError):
        rsacheck.load_scene(scene)


def test_verify_reports_and_does_not_raise(write):
    good = write("findings:\n  one: 1 < 2\n  two: 2 < 3")
    report = rsacheck.verify(good)
    assert report.ok
    assert [(each.name, each.verdict) for each in report.findings] == [
        ("one", "proved"),
        ("two", "proved"),
    ]
    report = rsacheck.verify(good, good.with_name("absent.yaml"), keyword="two")
    assert not report.ok
    assert [each.name for each in report.findings] == ["two"]
    assert "does not exist" in report.errors[0].message


UNGUARDED = """
import os, sys
import rsacheck
from rsacheck.base.running import workers
from rsacheck.output import progress
from rsacheck.provers.checking import all_scenes, runs

workers._start_method = lambda: sys.argv[1]
workers.core_count = runs.core_count = lambda: 2
all_scenes._SECONDS_BEFORE_WORKERS = progress._QUIET_SECONDS = -1
sys.stderr.isatty = lambda: True
sys.addaudithook(lambda event, _: event == "os.fork" and os.write(1, b"forked "))
scene = rsacheck.load_scene({"define": {"least": 0}})
small = {"worlds": 3, "words": 3, "utterances": 3, "length": 1}
call = getattr(rsacheck, sys.argv[2])
keys = {"examples": 20} if sys.argv[2] == "explore" else {}
report = call(scene, claim="count(worlds) > least", for_scenes=small, **keys)
print("ok" if report.ok else report)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.parametrize("call", ["verify", "explore"])
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_script_with_no_guard_gets_workers_only_by_forking(write, call, method):
    command = [sys.executable, str(write(UNGUARDED, "script.py")), method, call]
    plain = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    done = subprocess.run(command, capture_output=True, text=True, env=plain | {"TERM": "xterm"})
    assert set(done.stdout.split()) == ({"forked", "ok"} if method == "fork" else {"ok"})
    assert "finding" in done.stderr and "Traceback" not in done.stderr
