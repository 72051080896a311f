"""A bad cell is refused at its own place, and only when it is used."""

from fractions import Fraction as F

import pytest

import rsacheck

BAD_CELLS = [
    ('n,x\n1,5\n2,"1,200"\n', 3, 3, "thousands"),
    ("n;x\n1;5\n2;1.200\n", 3, 3, "thousands"),
    ("n;x\n1;5\n2;1.234.567\n", 3, 3, "thousands"),
    ("n;x\n1;5\n2;1.234,5\n", 3, 3, "thousands"),
    ("n;x\n1;5\n2;1 200\n", 3, 3, "thousands"),
    ('n,x,y\n1,5,"1,2"\n2,"1,200",3\n', 3, 3, "thousands"),
    ('n,x,p\n1,3,0.5\n2,"1,2",0.7\n', 3, 3, "could be a list"),
    ("n;x\n1;0.5\n2;0,5\n", 3, 3, "one decimal mark"),
    ("n,x\n1,50%\n2,1\n", 2, 3, "percent"),
    ("n,x\n1,1\n2, $3\n", 3, 4, "not a plain number"),
    ("n,x\n1,1\n2,0.5-\n", 3, 3, "not a plain number"),
    ("n,x\n1,1\n2,０．５\n", 3, 3, "not a plain number"),
    ("n,x\n1,1\n2,#DIV/0!\n", 3, 3, "not a number"),
    ("n,x\n1,1\n2,53e91204\n", 3, 3, "limit digits"),
    ("n,x,x\n1,1,2\n2,3,4\n", 1, 5, "two columns"),
    ('n,note,x\n1,"two\nlines",5\n\n2,"5% and\n""5%""",5%\n', 6, 9, "percent"),
    ("n,note,x\n1,a\u2028b,5\n2,c,5%\n", 3, 5, "percent"),
]


@pytest.mark.parametrize(("text", "line", "column", "message"), BAD_CELLS)
def test_a_bad_cell_spoils_only_what_reads_it(table, refused, text, line, column, message):
    scene = table(text, scene={"agents": {"A(r in rows)": "r.n"}})
    assert scene.eval("sum(r.n for r in rows)") == 3
    assert scene.eval("A(rows[1])") == F(2, 3)
    assert scene.eval("rows[0] != rows[1] and rows[1] == rows[1]")
    for use in ("sum(r.x for r in rows)", 'count(r for r in rows if r["x"] == 7)', "rows"):
        with refused(message, line, column):
            scene.eval(use)


def test_rows_that_differ_only_in_a_bad_cell_are_not_taken_for_one(table, refused):
    scene = table("n,x\n1,5%\n1,7%\n", scene={"agents": {"A(r in rows)": 1}})
    assert scene.eval("A(rows[0])") == F(1, 2)
    with refused("percent", 2):
        scene.eval("rows[0] == rows[1]")


def test_a_long_cell_does_no_harm(table):
    assert table(f"audio,n\n{'A' * 200_000},4\n").eval("rows[0].n") == 4


@pytest.mark.parametrize(
    "use",
    [
        "sum(r.rt for r in rows if r.n > 1)",
        "mean([r.rt for r in rows if r.n > 1])",
        "all(r.rt > 0 for r in rows if r.n > 1)",
        "count(r for r in rows if r.n > 2 and r.rt)",
        "twice(rows[2].rt)",
        "A(rows[1] | 1)",
    ],
)
@pytest.mark.parametrize(
    ("cell", "message"),
    [("NA", "row.rt != NA"), ("", "empty cell"), ("NaN", "NA"), ("?", r"missing: \['\?'\]")],
)
def test_a_cell_is_placed_where_its_use_fails(table, refused, use, cell, message):
    scene = table(
        f"n,rt\n1,{cell}\n2,300\n3,{cell}\n",
        scene={
            "define": {"twice(x)": "2 * x"},
            "agents": {"A(r in rows | k in [1])": "r.rt if r.n > k else 0"},
        },
    )
    with refused(message, 4, 3):
        scene.eval(use)


def test_so_is_one_in_a_column_of_words_or_of_text(table, refused):
    scene = table("n,word,item\n1,hat,1.1\n2,cup,1.10\n", text="item")
    with refused('"word" holds text', 3, 3):
        scene.eval("sum(r.word for r in rows if r.n == 2)")
    with refused('"item" is listed under text', 2, 7):
        scene.eval("sum(r.item for r in rows)")
    with pytest.raises(rsacheck.InputError) as caught:
        scene.eval("rows[0].n + hat")
    assert caught.value.span().file == "<expression>"


def test_so_is_one_in_a_prior(table, refused):
    scene = {"worlds": ["a", "b"], "prior": "rows[w].p"}
    with refused("NA", 3, 3):
        table("w,p\na,0.5\nb,\n", scene=scene, key="w")


def test_a_word_that_may_mean_missing_is_not_counted_as_present(table, refused):
    text, present = "n,rt\n1,300\n2,null\n", "count(r for r in rows if r.rt != NA)"
    with refused(r"missing: \[null\]", 3, 3):
        table(text).eval(present)
    assert table(text, missing=["null"]).eval(present) == 1
    assert table(text).eval('count(r for r in rows if r.rt != "null")') == 1


def test_a_formatted_number_among_words_is_not_taken_to_differ_from_numbers(table, refused):
    scene = table("n;x\n1;unsure\n2;unsure\n3;0,5\n")
    assert scene.eval("count(r for r in rows if r.x == unsure)") == 2
    with refused("not a plain number", 4, 3):
        scene.eval("count(r for r in rows if r.x == 0.5)")


@pytest.mark.parametrize("cells", [("WAHR", "FALSCH"), ("TRUE", "timeout")])
def test_a_truth_value_that_stays_text_is_not_taken_for_false(table, refused, cells):
    scene = table("n;ok\n1;{}\n2;{}\n".format(*cells))
    assert scene.eval(f'count(r for r in rows if r.ok == "{cells[0]}")') == 1
    with refused("not a truth value", 2, 3):
        scene.eval("count(r for r in rows if r.ok == true)")


def test_a_column_of_choices_casts_no_doubt_on_a_decimal_point(table):
    scene = table('rt,chosen\n1.234,"1,2"\n2.500,"2,3"\n')
    assert scene.eval("sum(r.rt for r in rows)") == F(3734, 1000)


def test_a_negative_zero_is_no_second_name(table):
    assert table("n,x\n1,0.0\n2,-0.0\n4,0.5\n").eval("sum(r.n for r in rows if r.x == 0)") == 3


ITEMS = "item,n\n1.1,1\n1.10,2\n1.2,4\n"


@pytest.mark.parametrize(
    ("scene", "use"),
    [
        ({}, 'sum(r.n for r in rows if r.item == "1.1")'),
        ({}, "sum(r.n for r in rows if r.item != 1.10)"),
        ({}, "sum(r.n for r in rows if r.item in [1.1, 1.2])"),
        ({}, "sum(r.item == s.item for r in rows for s in rows)"),
        ({"define": {"f(x)": {"1.1": 1, "else": 0}}}, "sum(f(r.item) for r in rows)"),
        ({"worlds": [1.1, 1.2]}, "sum(prior(r.item) for r in rows)"),
        ({"agents": {"A(x in [1.1, 1.2])": 1}}, "sum(A(r.item) for r in rows)"),
        ({"agents": {"A(y in [0] | x in [1.1, 1.2])": 1}}, "sum(A(0 | r.item) for r in rows)"),
        (
            {"worlds": ["a"], "lexicon": {"1.1": 1, "1.2": 1}},
            "sum(meaning(r.item, a) for r in rows)",
        ),
        ({"worlds": "[r.item for r in rows]"}, "count(worlds)"),
    ],
)
def test_two_spellings_of_a_number_are_refused_as_names(table, scene, use):
    with pytest.raises(rsacheck.InputError, match=r"table.csv:[23]:1: .*two spellings.*text: \["):
        table(ITEMS, scene=scene).eval(use)


def test_two_spellings_are_one_number_in_arithmetic(table):
    scene = table(ITEMS, scene={"define": {"square(x)": "x^2"}})
    assert scene.eval("sum(square(r.item) for r in rows)") == F(121 + 121 + 144, 100)
    assert scene.eval("count(r for r in rows if r.item <= 1.1)") == 2
    assert scene.eval("count(r for r in rows if r.item == 11/10)") == 2
    assert scene.eval("log(rows[0].item) == log(rows[1].item)")
    assert scene.eval("sum(r.n for r in rows if r.item == 1.2)") == 4


def test_words_among_numbers_are_words_like_any_other(table):
    scene = {
        "worlds": ["a", "b"],
        "utterances": "[r.u for r in rows]",
        "define": {"meaning(u, w)": "rows[u][w]"},
    }
    scene = table("u,a,b\n1,1,0\n2,0,1\nsome,1,1\nvery many,0,1\n", key="u", scene=scene)
    assert scene.eval('[S1(some | a), S1("very many" | b)]') == [F(1, 3), F(2, 5)]


def test_text_columns_match_by_spelling(table):
    scene = table(ITEMS, text=["item"], scene={"worlds": "[r.item for r in rows]"})
    assert scene.eval("[r.n for r in rows if r.item == 1.10]") == [2]
    assert scene.eval('[r.n for r in rows if r.item in ["1.1", "1.20"]]') == [1]
    assert scene.eval("prior(1.10)") == F(1, 3)


def test_phrases_that_differ_only_in_the_spelling_of_a_number_stay_apart(table):
    scene = table("item,n\nlist 1.1,1\nlist 1.10,2\n")
    assert scene.eval('[r.n for r in rows if r.item == "list 1.10"]') == [2]
