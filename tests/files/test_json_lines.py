"""Tables with a JSON object on each line."""

from fractions import Fraction as F

import pytest


@pytest.fixture
def lines(table):
    return lambda *rows, **options: table("\n".join(rows), "table.jsonl", **options)


def test_each_kind_of_value(lines):
    scene = lines(
        '\ufeff{"s": "cafe\\u0301 \\"x\\"", "n": 0.1, "ok": true, "xs": [1, "a"], '
        '"o": {"q": 2e-1}}\r',
        "",
        '{"n": NaN, "s": "a\u2028b", "ok": null, "xs": [], "late": "7"}',
    )
    assert scene.eval("rows") == [
        {
            "s": 'café "x"',
            "n": F(1, 10),
            "ok": True,
            "xs": [1, "a"],
            "o": {"q": F(1, 5)},
            "late": "NA",
        },
        {"s": "a b", "n": "NA", "ok": "NA", "xs": [], "o": "NA", "late": 7},
    ]


def test_the_options_apply(lines):
    rows = '{"id": 1.1, "rt": "none"}', '{"id": 1.10, "rt": -99}', '{"id": "007", "rt": 3}'
    scene = lines(*rows, text="id", key="id", missing=["none", -99])
    assert scene.eval('[rows[1.1].rt, rows["1.10"].rt, rows["007"].rt]') == ["NA", "NA", 3]


@pytest.mark.parametrize(
    ("one", "other"), [('"1.1"', '"1.10"'), ("1.1", "1.10"), ("1.1", '"01.1"')]
)
def test_two_spellings_are_refused_as_names(lines, refused, one, other):
    with refused("two spellings", 2, 8):
        lines(f'{{"id": {one}}}', f'{{"id": {other}}}').eval("sum(r.id == 1.1 for r in rows)")


def test_text_marks_a_missing_value_only_among_numbers(lines):
    scene = lines('{"n": 1.0, "s": "a"}', '{"n": "n/a", "s": "nan"}', '{"n": "", "s": ""}')
    assert scene.eval("[[r.n, r.s] for r in rows]") == [[1, "a"], ["NA", "nan"], ["NA", ""]]


def test_a_whole_number_may_be_written_as_a_float(lines):
    assert lines('{"x": 1}', '{"x": 1.0}').eval("sum(r.x == 1 for r in rows)") == 2


@pytest.mark.parametrize(
    ("row", "column", "message"),
    [
        ('{"n": 2, "o": {"x": 1}, "x": null}', 30, "row.x != NA"),
        ('{"n": 2}', 1, "NA"),
        ('{ "n":2 , "x" : "fast" }', 17, "fast"),
        ('{"n": 2, "x": Infinity}', 15, "not a finite number"),
        ('{"n": 2, "x": 1e99999}', 15, "limit digits"),
        ('{"n": 2, "x": 1, "x": 2}', 15, "repeated"),
        ('{"n": 2, "x": "\\ud83d"}', 15, "surrogate"),
        ('{"n": 2, "x": ' + "[" * 60 + "]" * 60 + "}", 15, "nesting"),
    ],
)
def test_a_bad_cell_is_refused_when_it_is_used(lines, refused, row, column, message):
    scene = lines('{"n": 1, "x": 5}', row)
    assert scene.eval("sum(r.n for r in rows)") == 3
    with refused(message, 2, column):
        scene.eval("sum(r.x for r in rows)")


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("", 1, "no rows"),
        ('{"a": 1}\n{"a": 2,}', 2, "not valid JSON"),
        ('{"a": 1}\n{"a": 2} {"a": 3}', 2, "one object on each line"),
        ('{\n  "a": 1\n}', 1, "one object on each line"),
        ('[{"a": 1}, {"a": 2}]', 1, "not a JSON object"),
        pytest.param("[" * 1_000_000, 1, "nesting", id="deep"),
    ],
)
def test_a_bad_line_is_refused(lines, refused, text, line, message):
    with refused(message, line):
        lines(text)
