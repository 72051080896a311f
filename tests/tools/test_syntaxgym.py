"""Formulas, suite files, and a small suite of our own under GPT-2."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rsacheck.base.errors import InputError
from rsacheck.tools.syntaxgym.formulas import decide, parse_formula
from rsacheck.tools.syntaxgym.suites import read_suite

GPT2 = "openai-community/gpt2"


def holds(text, margin=0.0):
    """Region n has n bits, and all regions together 100."""
    return decide(parse_formula(text), lambda region: (region.number or 100, margin))


def item(number, **conditions):
    return {
        "item_number": number,
        "conditions": [
            {
                "condition_name": name,
                "regions": [{"region_number": n, "content": c} for n, c in enumerate(regions, 1)],
            }
            for name, regions in conditions.items()
        ],
    }


def suite(formula="(3;%good%) < (3;%bad%)", metric="sum"):
    horse = "The horse raced past the barn"
    items = [
        item(1, good=["Once upon a ", "", " time"], bad=["Once upon a", "", "tax return"]),
        item(7, good=[horse, "", "fell"], bad=["Dear Sir", "or", "Madam"]),
    ]
    predictions = [{"type": "formula", "formula": formula}]
    document = {"meta": {"name": "tiny", "metric": metric}, "predictions": predictions}
    return json.dumps({**document, "items": items}, indent="\t")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(5;%a%) - (2;%a-b%) - (1;%a%) = 2", True),
        ("[(5;%a%) - ((2;%a%) - (1;%a%))] = 4", True),
        ("( * ; %a% ) > 99", True),
        ("1 < 2 | 1 < 2 & 2 < 1", False),
        ("2 < 1 & 1 < 2 | 1 < 2", True),
        ("1.001 = 1", True),
        ("1.0011 = 1", False),
        ("1000.01 = 1000", True),
        ("1 - -1 > 1.5", True),
        ("1 < 1", False),
        ("[" * 100 + "1 < 2" + "]" * 100, True),
        ("0" + " + 1" * 5000 + " = 5000", True),
    ],
    ids=lambda value: str(value)[:30],
)
def test_formulas(text, expected):
    assert holds(text)[0] is expected


def test_an_answer_inside_the_margin_is_flagged():
    assert holds("(1;%a%) < 1.0005", 0.001) == (True, False)
    assert holds("(1;%a%) < 1.0005 & 2 < 1", 0.001) == (False, True)
    assert holds("(1;%a%) < 1.0005 | 2 < 1", 0.001) == (True, False)


PARTS = [*"[]()<>=&|+-%;* ", "1", ".5", "1e999", "(1;%a%)", "(*;%b%)", "1 < 2"]


@given(st.lists(st.sampled_from(PARTS)).map("".join) | st.text())
def test_any_text_is_read_or_refused(text):
    with suppress(InputError):
        assert holds(text)[0] in (True, False)


def joined(operands, operators):
    """Strategies of a formula with the same one in Python."""
    return st.builds(
        lambda a, operator, b, brackets: (
            f"{brackets[0]}{a[0]} {operator} {b[0]}{brackets[1]}",
            f"({a[1]} {operator.replace('=', '==')} {b[1]})",
        ),
        operands,
        st.sampled_from(operators),
        operands,
        st.sampled_from(["[]", "()"]),
    )


REGIONS = st.integers(1, 4).map(lambda n: (f"({n};%c%)", str(n)))
AMOUNTS = st.recursive(REGIONS, lambda inner: joined(inner, "+-"), max_leaves=4)


@given(st.recursive(joined(AMOUNTS, "<>="), lambda inner: joined(inner, "&|"), max_leaves=4))
def test_formulas_agree_with_python(pair):
    assert holds(pair[0])[0] is eval(pair[1])


@pytest.mark.parametrize(
    ("text", "message", "on_line"),
    [
        (suite("(3;%good%) <"), "ends too soon", '"formula": '),
        (suite("abs(1) < 2"), 'cannot be read from "abs', '"formula": '),
        (suite("(3;%good%)"), "true or false", '"formula": '),
        (suite("1 & 2"), "between comparisons", '"formula": '),
        (suite("[" * 5000), "nesting", '"formula": '),
        (suite("(3;%god%) > 0"), 'did you mean "good"', "{"),
        (suite("(4;%good%) > 0"), "no such region", "{"),
        (suite(metric="mode"), "metric must be one of", '"mode"'),
        (suite().replace('"Madam"', "12"), "content must be text", "12"),
        (suite().replace('"item_number": 7', '"item_number": "7"'), "whole number", '"7"'),
        (suite().replace('"bad"', '"good"'), "repeated", '"good"'),
        (suite().replace('"Madam"', "Madam"), "not valid JSON", "Madam"),
        (suite().replace('"items"', '"itmes"'), 'lacks the key "items"', "{"),
        ("[" * 100_000, "nesting", "["),
        ("[]", "an object", "["),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_suite_is_refused_at_its_line(write, text, message, on_line):
    with pytest.raises(InputError) as caught:
        read_suite(write(text, "bad.json"))
    span = caught.value.span()
    assert message in caught.value.describe()
    assert span.file.endswith("bad.json") and on_line in span.source_line


def test_regions_are_trimmed_and_joined_by_one_space(write):
    text = suite().replace('"or"', '","')
    first, second = read_suite(write(text, "tiny.json")).items
    assert first.conditions["good"].text == "Once upon a time"
    assert second.conditions["bad"].text == "Dear Sir , Madam"


@pytest.mark.slow
def test_accuracy_and_failing_items(cli, write):
    pytest.importorskip("transformers")
    path = write(suite("(3;%good%) < (3;%bad%) & (2;%good%) = 0"), "tiny.json")
    for flags, fell in ([], 17.299), (["--no-bos"], 18.58):  # by minicons, and as published
        result = cli("syntaxgym", path, "--model", GPT2, "--format", "json", *flags)
        [found] = json.loads(result.stdout)["suites"]
        assert (result.exit_code, found["name"], found["correct"]) == (0, "tiny", 1)
        [failing] = found["failing"]
        assert (found["items"], failing["item"]) == (2, 7)
        assert failing["bits"]["(3;%good%)"] == pytest.approx(fell, abs=0.006)


@pytest.mark.slow
def test_a_bad_suite_does_not_stop_the_others(cli, write):
    pytest.importorskip("transformers")
    long = write(suite().replace("Madam", "a " * 2000), "long.json")
    paths = write("{", "bad.json"), long, write(suite(), "tiny.json")
    result = cli("syntaxgym", *paths, "--model", GPT2, "--failures")
    assert result.exit_code == 2
    assert "1/2" in result.stdout and "tiny, item 7" in result.stdout
    assert "bad.json:1:2: error" in result.stderr and "long.json:" in result.stderr
