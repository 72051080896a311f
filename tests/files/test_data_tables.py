"""CSV tables as R and spreadsheets save them: read right, or refused with the cause."""

import csv
import io
from decimal import Decimal
from fractions import Fraction as F

import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import rsacheck
from rsacheck.files.reading.tables.numerals import read_numeral
from rsacheck.limits import raised

ROWS = [{"item": "café", "rating": F(1, 10)}, {"item": "red hat", "rating": F(-5, 4)}]


@pytest.mark.parametrize(
    "text",
    [
        "item,rating\ncafé,0.1\nred hat,-1.25",
        "\ufeffitem,rating\r\ncafé,0.1\r\nred hat,-1.25\r\n",
        "item,rating\rcafé,0.1\rred hat,-1.25\r",
        "item;rating\ncafé;0,1\nred hat;-1,25\n;\n",
        "sep=;\nitem;rating\ncafé;0.1\nred hat;-1.25\n",
        "item\trating\ncafé\t1e-1\nred hat\t−1.25\n",
        '"item","rating"\n"café","0,1"\n"red hat","-1,25"\n',
        '"item" "rating"\n"café" 0.1\n"red hat" -1.25\n',
        "item|rating\ncafé|0.1\nred hat|-1.25\n",
        "sep=;;\nitem;rating\ncafé;0,1\nred hat;-1,25\n",
        "item,rating,\ncafé,0.1\nred hat,-1.25,\n",
        "item,rating,\ncafé,0.1,\nred hat,-1.25,check this\n",
        'item,rating\nWhich?,How good?\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n'
        "café,0.1\nred hat,-1.25\n",
        "\n item , rating ,\ncafe\u0301 , .1 ,\n\n,,\nred\xa0 hat, -1.250,\n",
    ],
)
def test_every_dialect_gives_the_same_rows(table, text):
    assert table(text).eval("rows") == ROWS


def test_a_file_from_r(table):
    scene = table('"","seen","time"\n"1",TRUE,NA\n"2",FALSE,310\n"3",NA,\n')
    assert scene.eval("[r.seen for r in rows]") == [True, False, "NA"]
    assert scene.eval("sum(r.time for r in rows if r.time != NA)") == 310
    with pytest.raises(rsacheck.InputError, match="empty cell"):
        scene.eval("sum(r.time for r in rows)")


def test_words_that_look_special_stay_words(table):
    scene = table("word,n\nnone,1\nnull,2\nnan,3\n2,4\ntotal,5\n")
    assert scene.eval("[r.word for r in rows]") == ["none", "null", "nan", 2, "total"]


def test_a_column_name_may_hold_spaces(table):
    assert table("item,mean rating\na,2\n").eval('rows[0]["mean rating"]') == 2


def test_the_decimal_mark_can_be_named(table):
    assert table('x,y\n"1,200",1\n', decimal="comma").eval("rows[0].x") == F(6, 5)
    assert table("x;y\n1.200;1\n", decimal="point").eval("rows[0].x") == F(6, 5)


@pytest.mark.parametrize(
    "text",
    [
        '"word" "n"\n"1" "a b" 0.5\n"2" "c" NA\n',
        '"word"\t"n"\n"1"\t"a b"\t0.5\n"2"\t"c"\tNA\n',
        '"";"word";"n"\n"1";"a b";0,5\n"2";"c";NA\n',
        ",word,n\n1,a b,0.5\n2,c,\n",
    ],
)
def test_row_names_from_r_and_pandas(table, text):
    assert table(text).eval("rows") == [
        {"row_name": 1, "word": "a b", "n": F(1, 2)},
        {"row_name": 2, "word": "c", "n": "NA"},
    ]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ('x\n1\n""\n3\n', {}, [1, "NA", 3]),
        ('"x"\n"1" 5\n"2" 7\n', {}, [5, 7]),
        ("x\n0,5\n2\n", {"decimal": "comma"}, [F(1, 2), 2]),
        ("x,scale (1;7)\n1,2\n3,4\n", {}, [1, 3]),
        ("x;y\n0,5;1.5\n2;2.5\n", {}, [F(1, 2), 2]),
        ("x\ty\n1,250\t0,5\n", {}, [F(5, 4)]),
        ("x\n04.03.2024\n10.0.0.1\n12:30\n", {}, ["04.03.2024", "10.0.0.1", "12:30"]),
        ("x\n5f3a2b9c\n53e91204\nab12\n", {}, ["5f3a2b9c", "53e91204", "ab12"]),
        ("x,y\nTrue,1\nFalse,2\nnull,3\n", {"missing": "null"}, [True, False, "NA"]),
        ("x\n-99.0\n-99\n3\n", {"missing": [-99]}, ["NA", "NA", 3]),
        ("x;y\n0,5;a\nunsure;b\n1,5;c\n", {}, [F(1, 2), "unsure", F(3, 2)]),
        ("x,y\n007,1\n50%,2\nTRUE,3\n,4\n", {"text": "x"}, ["007", "50%", "TRUE", "NA"]),
    ],
)
def test_a_column_is_read_as_its_writer_meant(table, content, options, expected):
    assert table(content, **options).eval("[r.x for r in rows]") == expected


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        ("", 1, "no rows"),
        ("a,b\n", 1, "no rows"),
        ("Results,2 March\nitem,n\nhat,1\ncup,2\n", 2, "if it is the header"),
        ("#\n# Results on Monday\n# 1. Time.\n1700,ab12,PennController,0\n", 4, "PCIbex"),
        ("a,b\n1,2\na,b\n", 3, "repeats the header"),
        ("\ufeffa,b\n1,2\n\ufeffa,b\n3,4\n", 3, "repeats the header"),
        ("a,b\nx,0,5\n", 2, "decimal comma"),
        ('"a","b"\n"x",0,5\n"y",1,5\n', 2, "decimal comma"),
        ("a\tb\n1\tx\t5\n2\ty\t6\n", 2, "as from R"),
        ("a,b\nx\n", 2, "1 cells"),
        ('a,b\n"x,1\n', 2, "quotes"),
        ('"a" "b"\n"1" "say \\"hi\\"" 2\n', 2, "qmethod"),
        ('[\n  {"a": 1},\n  {"a": 2}\n]\n', 1, "jsonl"),
        ("a,b\ncafé,1\n".encode("cp1252"), 2, "UTF-8"),
        ("a,b\nx,1\n".encode("utf-16-le"), 1, "UTF-8"),
    ],
)
def test_a_file_that_is_no_table_is_refused(table, refused, content, line, message):
    with refused(message, line):
        table(content)


@pytest.mark.parametrize("name", ["table.XLS", "table.ods"])
def test_a_workbook_is_to_be_saved_as_csv(table, name):
    with pytest.raises(rsacheck.InputError, match=f"{name} is a workbook; save it as .xlsx"):
        table(b"PK\x03\x04\x14\x00\xff\xfe", name)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"text": ["itme"]}, 'no column "itme"; did you mean "item"'),
        ({"key": "z"}, 'no column "z"; it has item, n'),
        ({"key": ["item", "item"]}, "repeated in key"),
        ({"key": []}, "key lists nothing"),
        ({"missing": [["x"]]}, "must be text"),
        ({"rows": 3}, "rows must be all"),
        ({"decimal": "dot"}, "point or comma"),
    ],
)
def test_a_bad_option_is_refused(table, options, message):
    with pytest.raises(rsacheck.InputError, match=message):
        table("item,n\na,1\n", **options)


def test_a_table_past_the_limit_is_refused_before_its_end_is_read(table):
    with raised(list_length=10), pytest.raises(rsacheck.InputError, match="list_length"):
        table("a,b\n" + "1,2\n" * 6 + '"never closed')


@given(st.decimals(-(10**19), 10**19, places=6) | st.integers(-(10**30), 10**30))
def test_a_decimal_is_the_same_key_as_its_fraction(number):
    exact = F(number)
    read = read_numeral(f"{number:f}" if isinstance(number, Decimal) else str(number))
    assert read == fmpq(exact.numerator, exact.denominator)
    assert hash(read) == hash(fmpq(exact.numerator, exact.denominator))


TEXTS = st.text(st.sampled_from("ab ,;|\"'\n\t#é"), min_size=1).map(lambda text: f"x{text}x")


@given(
    st.lists(st.tuples(TEXTS, st.integers(1, 9)), min_size=1, max_size=3),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
)
def test_what_a_csv_writer_wrote_comes_back(table, rows, separator, quoting):
    written = io.StringIO()
    csv.writer(written, delimiter=separator, quoting=quoting).writerows([("word", "n"), *rows])
    expected = [{"word": " ".join(word.split()), "n": n} for word, n in rows]
    assert table(written.getvalue()).eval("rows") == expected


def test_priors_and_fit_come_from_a_table(write):
    write("world,salience,chosen\na,0.2,10\nb,0.3,30\nc,0.5,20\n", "data/norms.csv")
    scene = """
        worlds: [a, b, c]
        lexicon: {thing: [a, b, c]}
        data: {norms: ../data/norms.csv}
        prior: sum(row.salience for row in norms if row.world == w)
        """
    scene = rsacheck.load_scene(write(scene, "scenes/scene.yaml"))
    assert scene.eval("L0(b | thing)") == F(3, 10)
    fit = "correlation([L0(r.world | thing) for r in norms], [r.chosen for r in norms])"
    assert scene.eval(f"{fit}^2") == F(3, 28)  # 1 / (7/150 * 200), from the sums of squares
