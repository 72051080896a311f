"""Runaway input gets a refusal or an honest verdict, and each limit can be raised."""

import json
import os
import re
import subprocess
import sys
from dataclasses import asdict

import pytest
from paths import ROOT

from rsacheck.limits import LIMIT_NAMES, NESTING, Limits, raised

SCENE = {"worlds": ["a", "b"], "lexicon": {"x": ["a"], "y": ["a", "b"]}}
PROVED, REFUTED, REFUSED, UNKNOWN = range(4)
TOO_DEEP = f"past the limit of {NESTING} levels"
DOUBLED_TEXT = {"f(n)": "x if n == 0 else append(f(n - 1), f(n - 1))"}


def document(claim, scene=None, **keys):
    finding = {"claim": claim, **{key.rstrip("_"): value for key, value in keys.items()}}
    return json.dumps({"scene": {**SCENE, **(scene or {})}, "findings": {"f": finding}})


def grammar(text):
    return {"language_models": {"g": {"kind": "pcfg", "text": text}}}


def cases(names, table):
    return pytest.mark.parametrize(names, table.values(), ids=table)


@pytest.fixture
def verifies(cli, write):
    """Assert the status and a part of the message, in text and in JSON."""

    def verifies(text, status, message="", *options):
        path = write(text)
        for output_format in ("text", "json"):
            result = cli("verify", path, "--format", output_format, *options)
            assert result.exit_code == status, result.output[-2000:]
            assert message in result.output
        json.loads(result.stdout)
        return path

    return verifies


REFUSALS = {
    "exponent": ("1e999999999999", "limit digits"),
    "range": ("range(0, 10^12)", "limit list_length"),
    "subsets": ("subsets(range(1, 60))", "limit list_length"),
    "subsets of lists": ("subsets([range(i, i + 9999) for i in range(1, 12)])", "list_length"),
    "level": ("L100000000(a | x)", "limit depth"),
    "choose": ("choose(10^9, 10^8)", "limit digits"),
    "places": ("round(1/3, 10^9)", "limit digits"),
    "signs": ("-" * 500 + "1", TOO_DEEP),
    "powers": ("1^" * 500 + "1", TOO_DEEP),
    "loops": ("sum(1" + " for i in [1]" * 500 + ")", TOO_DEEP),
    "chain": ("1+" * 300_000 + "1", "limit expression_length"),
}


@pytest.mark.slow
@cases("expression, message", REFUSALS)
def test_a_runaway_expression_is_refused_everywhere(cli, write, verifies, expression, message):
    claim = verifies(document(f"{expression} == 0"), REFUSED, message)
    results = [cli("explain", claim), cli("eval", claim, expression)]
    for scene in ({"domains": {"d": expression}}, {"lexicon": {"x": {"a": expression}}}):
        results.append(cli("show", verifies(document("L0(a | x) > 0", scene), REFUSED, message)))
    assert all(each.exit_code == REFUSED and message in each.output for each in results)


@pytest.mark.slow
def test_fifty_thousand_brackets(verifies):
    verifies(document("(" * 50_000 + "true" + ")" * 50_000), REFUSED, TOO_DEEP)


@pytest.mark.slow
def test_a_long_chain_is_not_nesting(verifies):
    verifies(document("+".join("1" * 5_000) + " == 5000"), PROVED)


def test_a_huge_number_is_refused_wherever_it_is_written(cli, write, verifies):
    huge = "1e999999999999"
    write(f"v\n{huge}\n", "table.csv")
    for text in (
        document("true", {"parameters": {"alpha": huge}}),
        document("true", {"worlds": ["a", "b", huge]}),
        document("t[0].v > 0", {"data": {"t": "table.csv"}}),
        document("true", grammar(f"S -> 'p' [{huge}]")),
        document("true", with_={"alpha": huge}),
        document("true", for_all=f"alpha > {huge}"),
    ):
        verifies(text, REFUSED, "limit digits")
    assert "limit digits" in cli("show", write(document("true")), "--with", f"alpha={huge}").output


@cases(
    "expression, status, printed",
    {
        "tower": ("10^10^10^10", PROVED, "too large or too uncertain"),
        "exp": ("exp(exp(exp(10)))", PROVED, "≈10^(4.07694e+9565)"),
        "tiny": ("exp(-exp(exp(10)))", PROVED, "≈10^(-4.07694e+9565)"),
        "long": ("7^100000", PROVED, "≈6.36798e+84509"),
        "round": ("round(10^10^10)", UNKNOWN, "which way a number rounds"),
        "floor": ("floor(exp(10^6))", UNKNOWN, "which way a number rounds"),
    },
)
def test_a_huge_value_gets_an_honest_verdict(cli, verifies, expression, status, printed):
    path = verifies(document(f"{expression} > 0"), status)
    assert printed in cli("eval", path, expression).output
    for arguments in (("explain", path), ("eval", path, expression, "--format", "json")):
        assert cli(*arguments).exit_code in (PROVED, UNKNOWN)


@pytest.mark.slow
def test_a_long_number_in_a_closed_form(write):
    arguments = "eval", write(document("true")), "1e5000 * alpha", "--symbolic", "alpha"
    printed = subprocess.check_output([sys.executable, "-m", "rsacheck", *arguments], text=True)
    assert "1" + "0" * 5000 in printed


@pytest.mark.slow
def test_extreme_ends_of_a_range(verifies):
    verifies(document("S1(x | a) > 1/2", for_all="1e-5000 < alpha < 1e5000"), PROVED)
    verifies(document("S1(x | a) > 0.6", for_all="0 < alpha < 1e-5000"), REFUTED)
    verifies(document("S1(x | a) < 0.6", for_all="alpha > 1e5000"), REFUTED)


@pytest.mark.slow
@cases(
    "body, status, message",
    {
        "endless": ("f(n + 1)", REFUSED, "limit depth"),
        "endless inexact": ("f(n + pi)", REFUSED, "limit depth"),
        "endless squaring": ("f(n * n)", REFUSED, "limit depth"),
        "endless nesting": ("f([n])", REFUSED, TOO_DEEP),
        "circular": ("f(n)", REFUSED, "circular definition"),
        "squaring": ("2 if n == 0 else f(n - 1) * f(n - 1)", REFUTED, ""),
        "list": ("[1] if n == 0 else f(n - 1) + f(n - 1)", REFUSED, "limit list_length"),
        "tree": ("[1] if n == 0 else [f(n - 1), f(n - 1)]", REFUSED, "limit list_length"),
        "text": (DOUBLED_TEXT["f(n)"], REFUSED, "limit list_length"),
        "phrase": ("x if n == 0 else phrases([f(n - 1)], [f(n - 1)])[0]", REFUSED, "list_length"),
    },
)
def test_runaway_definitions(verifies, body, status, message):
    verifies(document("f(60) == f(61)", {"define": {"f(n)": body}}), status, message)


@pytest.mark.slow
def test_endless_recursion_toward_a_fixed_point(check):
    with raised(depth=2_000):
        result = check("f(60) > 0", {"define": {"f(n)": "f(sqrt(n) + 1)"}})
    assert result.verdict in ("unknown", "error")
    assert "not decided in" not in result.message


def test_vast_numbers_of_phrases_before_an_empty_slot(verifies):
    verifies(document(f"phrases({'range(1, 999), ' * 5}[]) == []"), PROVED)


@pytest.mark.parametrize("output_format", ["text", "json", "csv", "latex"])
def test_a_value_too_long_to_print(cli, write, output_format):
    path = write(document("true", {"define": DOUBLED_TEXT}))
    result = cli("eval", path, "[f(18) for i in range(1, 200)]", "--format", output_format)
    assert result.exit_code == REFUSED
    assert "limit file_bytes" in result.output


@pytest.mark.slow
def test_long_chains_of_definitions_and_scenes(verifies):
    chain = {"d0": "0", **{f"d{i + 1}": f"d{i} + 1" for i in range(1_100)}}
    verifies(document("d1100 == 1100", {"define": chain}), PROVED)
    scenes = {**{f"s{i}": {"extends": f"s{i + 1}"} for i in range(150)}, "s150": SCENE}
    verifies(
        json.dumps({"scenes": scenes, "findings": {"f": "s0.L0(a | x) > 0"}}), REFUSED, TOO_DEEP
    )


def aliases(first, levels, width):
    lines = (f"    a{i + 1}: &a{i + 1} [{f'*a{i}, ' * width}]\n" for i in range(levels))
    return f"findings: {{f: true}}\nscene:\n  define:\n    a0: &a0 {first}\n{''.join(lines)}"


@cases(
    "text, message",
    {
        "brackets": ("findings: " + "[" * 100_000 + "]" * 100_000, TOO_DEEP),
        "dashes": ("findings:\n" + "- " * 100_000 + "x", TOO_DEEP),
        "wide aliases": (aliases("[1]", 12, 9), "limit alias_size"),
        "deep aliases": (aliases("[1]", 2_000, 1), TOO_DEEP),
        "aliased expression": (aliases("1+" * 900 + "1", 4, 9), "limit alias_size"),
        "categories": (
            document(
                "true",
                grammar(
                    "".join(f"S{i} -> S{i + 1} [1]\n" for i in range(1_500)) + "S1500 -> 'p' [1]"
                ),
            ),
            "limit list_length",
        ),
    },
)
def test_runaway_files(cli, verifies, text, message):
    assert message in cli("show", verifies(text, REFUSED, message)).output


def test_what_is_too_large_is_refused_before_it_is_read(verifies):
    """Reading would meet the other fault first."""
    many = "findings: {f: 1, f: 2}\nscene: {worlds: [" + "a, " * 100 + "]}"
    verifies(many, REFUSED, "limit yaml_nodes", "--limit", "yaml_nodes=100")
    rules = "?\n" + "".join(f"S{i} -> S{i + 1} [1]\n" for i in range(1_500))
    verifies(document("true", grammar(rules)), REFUSED, "limit list_length")
    verifies(document("1" * 600_000 + " > 0"), REFUSED, "limit expression_length")


@pytest.mark.skipif(sys.platform == "win32", reason="no named pipes")
def test_only_regular_files_are_read(cli, verifies, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name in ("pipe", "."):
        model = {"g": {"kind": "pcfg", "file": name}}
        for scene in ({"extends": name}, {"data": {"t": name}}, {"language_models": model}):
            verifies(document("true", scene), REFUSED, "is not a regular file")
        assert cli("show", tmp_path / name).output.endswith("is not a regular file\n")


def test_huge_bounds_on_scenes(verifies):
    bounds = dict.fromkeys(("worlds", "words", "utterances", "length"), 60)
    verifies(document("true", for_scenes={**bounds, "worlds": "9" * 5_000}), REFUSED, "the limit")

    def search(claim):
        return json.dumps({"findings": {"f": {"claim": claim, "for_scenes": bounds}}})

    verifies(search("count(words) < 3"), REFUTED)
    verifies(search("count(worlds) > 0"), UNKNOWN, "not decided in", "--timeout", "0.2")


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="memory is not watched")
@pytest.mark.parametrize(
    "megabytes, verdict", [(30, "--limit megabytes=N"), (900, "2 proved")], ids=["low", "raised"]
)
def test_the_limit_on_memory(write, megabytes, verdict):
    """In a new process, which has no freed memory to reuse. The next finding is not harmed."""
    hoard = {"f(n, kept)": "f(n + 1, range(n, n + 10^5)) if n < 60 else true"}
    findings = {"hoards": "f(1, [])", "next": "sum(i for i in range(1, 10^5)) > 0"}
    path = write(json.dumps({"scene": {"define": hoard}, "findings": findings}))
    command = [sys.executable, "-m", "rsacheck", "verify", path, f"--limit=megabytes={megabytes}"]
    output = subprocess.run(command, capture_output=True, encoding="utf-8", check=False).stdout
    assert verdict in output
    assert re.search(r"proved +next", output)


# An input, a value of the limit that stops it, and one that does not.
RAISED = {
    "file_bytes": (document("true"), 20, 1e3),
    "yaml_nodes": (document("true"), 10, 1e3),
    "alias_size": (aliases("[1]", 2, 9), 50, 1e4),
    "expression_length": (document("1 + " * 50 + "1 > 0"), 150, 1e3),
    "digits": (document("1e20000 > 0"), 10_000, 30_000),
    "list_length": (document("count([i for i in range(1, 500)]) > 0"), 400, 1e30),
    "categories": (document("true", grammar("S -> A [1]\nA -> B [1]\nB -> 'p' [1]")), 1, 2),
    "depth": (document("f(0)", {"define": {"f(n)": "n > 21000 or f(n + 1)"}}), 20_000, 30_000),
    "values": (document("L20(a | y) > 0"), 50, 1e6),
    "seconds": (document("sum(i for i in range(1, 10^4)) > 0"), 1e-9, 100),
    "range_steps": (document("S1(x | a) > 1/2", for_all="alpha > 0"), 1, 1e6),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted({*LIMIT_NAMES} - {"megabytes"}))
def test_each_limit_stops_the_work_until_it_is_raised(cli, write, name):
    text, low, high = RAISED[name]
    stopped, passed = (cli("verify", write(text), f"--limit={name}={n}") for n in (low, high))
    assert stopped.exit_code in (REFUSED, UNKNOWN)
    assert f"--limit {name}=N" in stopped.output
    assert passed.exit_code == PROVED, passed.output


def test_a_raised_limit_reaches_the_workers(cli, write):
    path = write("findings: {one: 1e20000 > 0, two: 1e20000 > 1}")
    assert cli("verify", path, "--jobs", 2, "--limit", "digits=30000").exit_code == PROVED


@pytest.mark.parametrize(
    "given", ["depht=5", "depth=0", "depth=nan", "depth=inf", "depth=", "depth"]
)
def test_a_bad_limit_is_refused(cli, write, given):
    assert cli("verify", write(document("true")), "--limit", given).exit_code == REFUSED


def test_the_documented_defaults():
    page = (ROOT / "docs" / "limits.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `(\w+)` \| ([\d,]+) \|", page)
    assert {name: int(value.replace(",", "")) for name, value in rows} == asdict(Limits())
    assert f"| {NESTING} levels |" in page
