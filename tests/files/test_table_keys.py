"""Looking a row up by its key."""

from fractions import Fraction as F

import pytest

import rsacheck
from rsacheck.language.functions import logic

NORMS = "word,size,p\nbig,1,0.1\nbig,2,0.9\nvery big,2,0.5\nsmall,1,0.7\nsmall,1,0.8\n"


@pytest.fixture
def norms(table):
    return table(NORMS, key=["word", "size"])


def test_a_row_is_found_by_its_cells(norms):
    assert norms.eval("rows[big, 2]") == {"word": "big", "size": 2, "p": F(9, 10)}
    assert norms.eval('rows["very big", 4/2].p') == F(1, 2)
    assert norms.eval("rows[big, exp(log(2))].p") == F(9, 10)
    assert norms.eval("sum(r.p for r in rows)") == 3


@pytest.mark.parametrize(
    ("use", "message"),
    [
        ("rows[big, 3]", "table.csv has no row with word = big and size = 3"),
        ('rows["bigg", 1]', 'did you mean "big"'),
        ("rows[0]", r"by its key, \[word, size\]"),
        ("rows[big, 1, 2]", r"by its key, \[word, size\]"),
        ("[r for r in rows][big, 1]", "give its table key"),
        ("[1, 2][0, 1]", "expected a number"),
    ],
)
def test_a_key_that_finds_no_row_is_an_error(norms, use, message):
    with pytest.raises(rsacheck.InputError, match=message):
        norms.eval(use)


def test_a_key_of_two_rows_is_an_error(norms, refused):
    with refused("two rows have word = small and size = 1: .* line 5", 6, 1):
        norms.eval("rows[small, 1].p")


def test_a_whole_number_is_a_key_and_not_a_position_wherever_the_table_goes(table):
    scene = table("item,n\n1,10\n0,20\n", key="item", scene={"define": {"get(t, k)": "t[k].n"}})
    assert scene.eval("[rows[0].n, get(rows, 0), get([r for r in rows], 0)]") == [20, 20, 10]


def test_keys_match_as_equality_does(table, refused):
    text = "item,n\n1.1,1\n1.10,2\n007,3\n"
    assert table(text, key="item", text="item").eval('[rows[1.10].n, rows["007"].n]') == [2, 3]
    with pytest.raises(rsacheck.InputError, match="no row with item = 7"):
        table(text, key="item", text="item").eval("rows[7]")
    assert table(text, key="item").eval("rows[7].n") == 3
    with refused("two spellings", 3):
        table(text, key="item").eval("rows[1.1]")
    assert table("x,n\ntrue,5\n1,9\n", key="x").eval("[rows[true].n, rows[1].n]") == [5, 9]
    assert table("x,n\nTRUE,5\nFALSE,9\n", key="x").eval("rows[1].n") == 5


def test_a_phrase_from_elsewhere_finds_only_its_own_spelling(table):
    scene = table("item,n\nlist 1.10,2\n", key="item", text="item", scene={"worlds": ["list 1.1"]})
    with pytest.raises(rsacheck.InputError, match="no row"):
        scene.eval("rows[worlds[0]]")


def test_a_bad_cell_in_the_key_could_be_the_row(table, refused):
    with refused("percent", 3):
        table("x,n\n0.5,1\n50%,2\n", key="x").eval("rows[0.5]")


TWO_SCENES = """
    scenes:
      one: {data: {t: {file: t.csv, key: k}}}
      two: {data: {t: {file: t.csv, key: %s}}}
    findings:
      f: sum(t[k].n for k in range(1, 300)) == 300 * 301
    """


def test_a_lookup_does_not_pass_over_the_table(write, monkeypatch):
    write("k,n\n" + "".join(f"{k},{2 * k}\n" for k in range(1, 301)), "t.csv")
    comparisons, equal = [], logic.equal
    monkeypatch.setattr(logic, "equal", lambda *given: comparisons.append(1) or equal(*given))
    assert rsacheck.verify(write(TWO_SCENES % "k")).exit_status == 0
    assert len(comparisons) < 300 * 30


def test_scenes_with_different_keys_have_different_tables(write):
    write("k,n\n1,2\n2,1\n", "t.csv")
    [finding] = rsacheck.verify(write(TWO_SCENES % "n")).findings
    assert "t differs between the file's scenes" in finding.message


def test_a_keyed_lexicon_over_a_range_and_in_explain(cli, write):
    write("u,w,p\nx,a,0.9\nx,b,0.1\ny,a,0.5\ny,b,0.5\n", "norms.csv")
    path = write("""
        scene:
          worlds: [a, b]
          utterances: [x, y]
          data: {norms: {file: norms.csv, key: [u, w]}}
          define:
            meaning(u, w): norms[u, w].p
        findings:
          point: L0(a | x) == 0.9
          range: {claim: S1(x | a) > 1/2, for_all: alpha > 0}
        """)
    assert [each.verdict for each in rsacheck.verify(path).findings] == ["proved", "proved"]
    assert "meaning(x, b) = 1/10" in cli("explain", f"{path}::point").stdout
