"""Data as labs keep it: many files, workbooks, and the exports of experiment software."""

import datetime
import json
import math
import pickle
from fractions import Fraction as F
from pathlib import Path

import openpyxl
import pytest
from repositories import commit, enter_dresses

import rsacheck


@pytest.fixture
def people(write, tmp_path):
    write("trial,rt\n1,0.5\n2,0.25\n", "data [1]/p02.csv")
    write("rt;trial;note\n0,75;1;late\n", "data [1]/p10.csv")
    write('{"trial": 1, "rt": 2}\n', "data [1]/p01.jsonl")
    write("ignored", "data [1]/~$p01.csv")

    def people(file="*p*", **options):
        folder = tmp_path / "data [1]"
        paths = [folder / each for each in file] if isinstance(file, list) else folder / file
        return rsacheck.load_scene({"data": {"d": {"file": paths, **options}}})

    return people


def test_a_pattern_reads_its_files_in_order_of_name(people):
    found = people(file_column="who").eval("[[r.who, r.rt, r.note] for r in d]")
    quarter = F(1, 4)
    assert found == [
        ["p01", 2, "NA"],
        ["p02", 2 * quarter, "NA"],
        ["p02", quarter, "NA"],
        ["p10", 3 * quarter, "late"],
    ]
    assert people(["p10.csv", "p0*"]).eval("[r.trial for r in d]") == [1, 1, 1, 2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"file": "q*.csv"}, "no file matches"),
        ({"file": ["p02.csv", "p*.csv"]}, "named twice"),
        ({"file_column": "trial"}, "already has a column"),
        ({"skip": [3]}, "has no row 3"),
        ({"skip": [0]}, "counts rows from 1"),
        ({"sheet": "one"}, "no workbook"),
        ({"encoding": "rot13"}, "no encoding"),
        ({"format": "gorilla"}, "must be pcibex"),
    ],
)
def test_a_bad_entry_is_refused(people, options, cause):
    with pytest.raises(rsacheck.InputError, match=cause):
        people(**options)


def test_a_bad_cell_names_its_own_file(people, write):
    write("trial,rt\n1,0.5\n2,\n", "data [1]/p05.csv")
    with pytest.raises(rsacheck.InputError, match=r"p05\.csv:3:3: "):
        people().eval("sum(r.rt for r in d)")


def test_a_loaded_scene_keeps_the_files_that_matched(people, write):
    saved = pickle.dumps(scene := people())
    write("trial,rt\n1,9\n", "data [1]/p99.csv")
    assert pickle.loads(saved).eval("count(d)") == 4
    with pytest.raises(rsacheck.InputError, match="has changed"):
        rsacheck.load_scene({"extends": scene})


@pytest.mark.parametrize(
    "title", ["", "Pilot study\n", "Results\n\n", "Study 1, pilot, March\n\n", "Results{s}{s}{s}\n"]
)
@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize(("mark", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_how_it_is_saved_changes_nothing(table, title, separator, mark, end):
    text = title.format(s=separator) + "item,said,n,p\na,né,3,0.5\nb,no,1,0.25\n".replace(
        ",", separator
    )
    found = table(mark + text.replace("\n", end)).eval("[[r.item, r.said, r.n, r.p] for r in rows]")
    assert found == [["a", "né", 3, F(1, 2)], ["b", "no", 1, F(1, 4)]]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_an_encoding_is_named_and_never_guessed(table, encoding):
    content = "word\tn\ncafé\t1\n".encode(encoding)
    with pytest.raises(rsacheck.InputError, match=f"encoding: {encoding}"):
        table(content)
    scene = table(content, encoding=encoding)
    assert rsacheck.load_scene({"extends": scene}).eval("rows[0].word") == "café"


def test_skip_counts_as_a_spreadsheet_does(table):
    text = '"Pilot" study\n\nitem,note\n"two\nlines",x\na,y\nEND\n\n'
    assert table(text, skip=[1, 4, -1]).eval("[r.item for r in rows]") == ["a"]


@pytest.fixture
def workbook(tmp_path):
    def workbook(rows, others=(), **options):
        book = openpyxl.Workbook()
        book.active.title = "Data"
        for row in rows:
            book.active.append(row)
        for name in others:
            book.create_sheet(name)
        book.save(tmp_path / "t.xlsx")
        return rsacheck.load_scene({"data": {"d": {"file": tmp_path / "t.xlsx", **options}}})

    return workbook


def test_a_workbooks_cells(workbook):
    day = datetime.datetime(2026, 3, 4)
    rows = [
        ["Our study"],
        [],
        ["p", "when", "ok", "id"],
        [0.1, day, True, "007"],
        [1.234, day.replace(hour=9), False, None],
    ]
    scene = pickle.loads(pickle.dumps(workbook(rows, text="id")))
    assert scene.eval("[[r.p, r.when, r.ok, r.id] for r in d]") == [
        [F(1, 10), "2026-03-04", True, "007"],
        [F(1234, 1000), "2026-03-04T09:00:00", False, "NA"],
    ]


@pytest.mark.parametrize("cell", [None, "#DIV/0!", "=B2*2"])
def test_a_bad_cell_of_a_workbook_names_its_sheet(workbook, cell):
    with pytest.raises(rsacheck.InputError, match="sheet Data, cell B3"):
        workbook([["a", "n"], ["x", 1], ["y", cell], ["z", 5]]).eval("sum(r.n for r in d)")


def test_one_of_several_sheets_must_be_named(workbook):
    with pytest.raises(rsacheck.InputError, match="sheet: Data or Notes"):
        workbook([["n"], [1]], ["Notes"])
    assert workbook([["n"], [1]], ["Notes"], sheet="Data").eval("d[0].n") == 1


IBEX = """\
#
# Results on Monday January 04 2027 10:00:00 UTC.
# USER AGENT: invented
#
# The lines below this comment are in groups of 2.
# The formats of the lines in each of these groups are as follows:
#
# Line 1:
#     Col. 1: Time results were received.
#     Col. 2: Sentence (or sentence MD5).
# Line 2:
#     Col. 1: Time results were received.
#     Col. 2: Answer.
#     Col. 3: Time taken to answer.
17,Well%2C "some" did
17,5,900
17,All did
17,2,700
# Columns below this comment are as follows:
# 1. Time results were received.
# 2. Answer.
18,7
"""


def test_ibex_names_its_columns_in_comments(table, refused):
    scene = table(IBEX, format="pcibex")
    assert scene.eval("[r.Answer for r in rows]") == ["NA", 5, "NA", 2, 7]
    assert scene.eval('rows[0]["Sentence (or sentence MD5)"]') == 'Well, "some" did'
    with refused("has 3 cells, but its comments name 2", 23):
        table(IBEX + "18,yes, no\n", format="pcibex")


@pytest.mark.parametrize(
    ("text", "line"),
    [('[{"a": 1},\n2]', 2), ('{"a": [1]}', 1), ('[{"a": 1},\n{"a" 2}]', 2)],
)
def test_a_json_file_is_one_array_of_objects(table, refused, text, line):
    with refused("array of objects", line):
        table(text, "table.json")


def test_a_cell_of_a_json_array_knows_its_line(table, refused):
    scene = table(json.dumps([{"a": 1, "rt": 2}, {"a": 2, "rt": None}], indent=1), "table.json")
    with refused("NA", 8):
        scene.eval("sum(r.rt for r in rows)")


def test_parse(table, refused):
    cells = [
        '{""Q0"":0.10,""Q1"":""sure"",""Q2"":null}',
        "['left', -0.5, None, (1, True)]",
        "__import__('os')",
    ]
    scene = table("n,cell\n" + "".join(f'{7**n},"{cell}"\n' for n, cell in enumerate(cells)))
    assert scene.eval("parse(rows[0].cell)") == {"Q0": F(1, 10), "Q1": "sure", "Q2": "NA"}
    assert scene.eval("parse(rows[1].cell)") == ["left", F(-1, 2), "NA", [1, True]]
    assert scene.eval("parse(rows[0].cell).Q1 == sure and parse(rows[1].cell)[0] == left")
    with refused("neither JSON nor a Python list", 4):
        scene.eval("parse(rows[2].cell)")


def test_surprisals_of_a_list_has_one_number_for_each_item(table):
    model = {"kind": "ngram", "order": 2, "text": "a b c\na c c"}
    scene = table("word\na\nb c\nSTOP x\n", scene={"language_models": {"lm": model}})
    assert scene.eval('surprisals(lm, [a, "b c", STOP])') == pytest.approx([0, 1, math.log2(3 / 2)])


def test_diff_lists_a_file_that_comes_to_match(cli, tmp_path, monkeypatch, write):
    enter_dresses(tmp_path, monkeypatch)
    write("n\n1\n", "data/a.csv")
    write("scene: {data: {d: data/*.csv}}\nfindings:\n  f: min(r.n for r in d) == 1\n")
    commit()
    Path("data/a.csv").rename("data/b.csv")
    [change] = json.loads(cli("diff", "HEAD", "--format", "json").stdout)["changes"]
    assert change["kinds"] == ["inputs"]
    assert "data/a.csv is no longer read" in cli("diff", "HEAD").stdout


@pytest.mark.slow
def test_mutate_and_a_saved_counterexample_follow_a_pattern(cli, write, tmp_path):
    write("n\n1\n", "data/a.csv")
    write("n\n2\n", "data/b.csv")
    path = write("""
        scene:
          data: {d: {file: [data/a*.csv, data/b.csv]}}
          worlds: [a, b]
          lexicon: {x: [a, b], y: [b]}
        findings:
          f: L1(a | x) * count(d) == 3/2
          law:
            claim: count(worlds) < count(d)
            for_scenes: {worlds: 2, words: 1, utterances: 1, length: 1}
            expect: refuted
    """)
    assert cli("mutate", path).exit_code == 0
    assert cli("explore", f"{path}::law", "--save", tmp_path / "out/c.yaml").exit_code == 0
    assert rsacheck.load_scene(tmp_path / "out/c.yaml").eval("count(d)") == 2
    again = cli("explore", f"{path}::law", "--save", path, "--force")
    assert (again.exit_code, "already read" in again.output) == (2, True)


def test_a_frames_cells_are_taken_as_they_are():
    pd, np = pytest.importorskip("pandas"), pytest.importorskip("numpy")
    small = pd.Series([0.1, np.nan, 0.3], dtype="float32")
    frame = pd.DataFrame(
        {"id": ["1.10", None, "2.10"], "said": ["a\rb", None, "c;d"], "p": small.astype("category")}
    )
    scene = rsacheck.load_scene(
        {"data": {"d": frame.set_axis([10, 20, 30]), "one": frame[["said"]]}}
    )
    assert scene.eval("[r.p for r in d]") == [F(1, 10), "NA", F(3, 10)]
    assert scene.eval("[r.said for r in one]") == ["a b", "NA", "c;d"]
    assert scene.table("d")["id"].dropna().tolist() == ["1.10", "2.10"]
    with pytest.raises(rsacheck.InputError, match='index 20, column "p"'):
        scene.eval("sum(r.p for r in d)")


@pytest.mark.slow
def test_predictions_keep_ids_as_written(write):
    pytest.importorskip("pandas")
    path = write("who,item,p,y\n007,1.10,0.50,1\n12,1.2,0.25,0\n", "t.csv")
    scene = {
        "data": {"d": path},
        "for_each": "t in d",
        "observe": "q if t.y else 1 - q",
        "fit": "0 <= q <= 1",
    }
    found = rsacheck.fit(scene).predictions()
    assert found[["who", "item", "p"]].values.tolist() == [
        ["007", "1.10", 0.5],
        ["12", "1.2", 0.25],
    ]


def test_a_person_who_gave_no_answer_adds_no_row(write, tmp_path):
    write("said,rt\ndress,300\n", "all/p1.csv")
    write("said,rt\n", "all/p2.csv")
    scene = rsacheck.load_scene({"data": {"rows": str(tmp_path / "all/*.csv")}})
    assert scene.eval("count(rows)") == 1


def test_a_name_that_pcibex_gives_twice_spoils_only_itself(table, refused):
    text = (
        "# Columns below this comment are as follows:\n# 1. Label.\n# 2. RT.\n# 3. Label.\na,7,b\n"
    )
    scene = table(text, format="pcibex")
    assert scene.eval("rows[0].RT") == 7
    with refused("two columns are called", 5):
        scene.eval("rows[0].Label == a")
