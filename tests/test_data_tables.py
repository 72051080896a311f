"""CSV tables as R and spreadsheets save them: read right, or refused with the cause."""

from fractions import Fraction as F

import pytest

import rsacheck

ROWS = [{"item": "café", "rating": F(1, 10)}, {"item": "red hat", "rating": F(-5, 4)}]


@pytest.fixture
def table(tmp_path):
    def table(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        entry = {"file": str(path), **options} if options else str(path)
        return rsacheck.load_scene({"data": {"rows": entry}})

    return table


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
    ("content", "line", "message"),
    [
        ("", 1, "no rows"),
        ("a,b\n", 1, "no rows"),
        ("1,2\n3,4\n", 1, "name the columns"),
        ("a,a\n1,2\n", 1, "two columns"),
        ("Results\na,b\n1,2\n", 2, "title"),
        ("a,b\n1,2\na,b\n", 3, "header is repeated"),
        ("a,b\nx,0,5\n", 2, "decimal comma"),
        ("a,b\nx\n", 2, "1 cells"),
        ('a,b\n"x,1\n', 2, "quotes"),
        ('a,b\nx,"1,200"\n', 2, "thousands"),
        ("a;b\nx;1.200\n", 2, "thousands"),
        ("a;b\n0.5;0,5\n", 2, "one decimal mark"),
        ("a,b\nx,50%\n", 2, "percent"),
        ("a,b\nx,1\ny,0.5-\n", 3, "not a plain number"),
        ("a,b\nx,1\ny,０．５\n", 3, "not a plain number"),
        ("a,b\nx,1\ny,#DIV/0!\n", 3, "not a number"),
        ("a;b\nx;0,5\ny;0,25\nz;unsure\n", 4, "not a number"),
        ("a,b\nx,0.5\ny,2\nTotal,2.5\n", 4, "totals"),
        ("a,b\ncafé,1\n".encode("cp1252"), 2, "UTF-8"),
    ],
)
def test_what_is_ambiguous_is_refused(table, content, line, message):
    with pytest.raises(rsacheck.InputError, match=message) as caught:
        table(content)
    span = caught.value.span()
    assert (span.file.endswith("table.csv"), span.line) == (True, line)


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
