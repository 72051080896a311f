"""Which rows of a table are data: headers, units, totals, and quotation marks that join rows."""

import json
import random
import re

import pytest

import rsacheck

HEADLESS = [
    "1,2\n3,4\n",
    "dress,0.25\nhat,0.5\n",
    "dress;0,25\nhat;0,5\n",
    "dress,50%\nhat,20%\n",
    "dress,NA\nhat,0.5\n",
    "dress,TRUE\nhat,FALSE\n",
    "a,1,2,3\nb,5,2,7\n",
    "word,3\nthe,9\n",
    "a,1,2,3,4\nb,5,6,7,8\n",
    "object,10,20\ndress,5,3\n",
    "0.5\n0.25\n",
    "red,dress\nblue,hat\nred,cup\n",
    "s01,dress\ns02,hat\n",
    "2024-03-04,dress\n2024-03-05,hat\n",
    "1,2,3,4\n2,5,3,1\n3,1,1,2\n",
    "dress,-Inf\nhat,-2.3\ncup,-1\n",
    "dress,yes\nhat,no\ncup,no\n",
    "Is it red?\nIt is blue!\n",
    "The cat sleeps.\nThe dogs bark.\n",
]
WORDS = [
    ("item,rt\n,ms\na,300\nb,400\n", 2),
    ("item,rt\nname,reaction time\na,300\nb,400\n", 2),
    ("item;p\nText;%\na;0,5\nb;0,7\n", 2),
    ("id,Q1\nResponse ID,Rate it from 1 to 7\nR_1,3\nR_2,5\n", 2),
    ("item,rating\n,1-7\na,1\nb,5\nc,3\n", 2),
    ("item,n\na,1\nb,4\nTotal,=SUM(B2:B3)\n", 4),
    ("item,rt\n1,300\n2,400\n3,900\nmedian,400\n", 5),
    ("item,rt\na,3\nb,9\nc,8\n,ms\n", 5),
    ("item,rt\na,300\nb,410\nc,520\nMean (SD),410 (110)\n", 5),
    ("event,rt\n1,300\n2,410\nEND OF FILE,\n", 4),
    ("event,rt\n1,300\nEND OF FILE,\n", 3),
    ("Person,P01\nDate,Monday\n\nitem,rt\na,510\nb,430\n", 2),
]
SUMMARIES = [
    ("item,p\na,0.5\nb,2\nTotal,2.5\n", 4),
    ("item,p\na,0.33\nb,0.33\nc,0.33\nx,1.00\n", 5),
    ("item,p\na,33%\nb,33%\nc,33%\nx,100%\n", 5),
    ("item,n\nTotal,7\na,3\nb,4\n", 2),
    ("item,n\na,3\nb,4\n,7\n", 4),
    ("item,n\nall,30\nnone,10\nsome,60\nAll,100\n", 5),
    ("item,rt\na,300\nb,401\nc,350\nx,350.3\n", 5),
    ("id,item,n\n1,a,3\n2,b,4\n,,7\n", 4),
    ("id,n\n1,3\n2,4\n3,9\n99,16\n", 5),
    ("x,y\n1,10\n5,20\n2,40\n8,70\n", 5),
    ("item,x,y\na,1,10\nb,5,20\nc,2,40\nYhteensä,8,70\n", 5),
    *(
        (f"item,rt\na,300\nb,410\nc,520\n{foot}\n", 5)
        for foot in ("(all),1230", "**Mean**,410", "colMeans,410", "x,1230\ny,410")
    ),
    ("rt\n300\n410\n520\n1230\n", 5),
    ("item,n\na,10\nb,4\nc,25\nx,39\nSource: lab,\n", 5),
    ("o,a,b,All\nx,3,1,4\ny,1,2,3\nAll,4,3,7\n", 4),
    ("u,v\na,1.5\nb,4.5\nc,2.5\nd,5.5\nAll,3.5\n", 6),
    ("item,n,rating\na,10,2\nb,12,5\nc,9,4\nd,11,6\nTotal,42,4.25\n", 6),
    ("n,m,item\n1,3,a\n5,4,b\n6,7,Total\n", 4),
]
HONEST = [
    "item,n\na,1\nb,2\nc,3\n",
    "item,x,y\na,1,2\nb,2,4\nc,3,6\n",
    "adjective,rating\nkind,6.1\nrude,2.2\ntotal,4.9\nMean,1.8\n",
    "item,rt\na,300\nb,410\nc,520\nd,410\n",
    "utterance,p\nnone,0.2\nsome,0.3\nall,0.5\n",
    "utterance,p\nNone,0.2\nSome,0.3\nAll,0.5\n",
    "word,n\nthe,50\nof,30\ntotal,7\n",
    "word,rt\nyou,300\nmean,350\nit,400\n",
    "word,rt\nTotal,300\nchaos,350\nfell,400\n",
    "zone,word,rt\n1,what,310\n2,you,290\n3,mean,420\n",
    "zone,word,rt\n1,the,310\n2,grand,290\n3,total,420\n",
    "rating,n\nPoor,3\nGood,9\nAverage,4\n",
    "word,x,y,z\ntotal,6,5,7\nnone,7,2,1\ncup,1,1,6\n",
    "size,n\nS,3\nL,9\nM,4\n",
    "id,sex,age\n1,F,20\n2,F,31\n3,M,24\n",
    "id,answer,rt\n1,y,300\n2,y,500\n3,n,400\n",
    "scale,n\npartial,1\ntotal,4\npartial,2\ntotal,9\n",
    ",rt\ncount,3\nmean,350\nstd,50\nmin,300\n50%,350\nmax,400\n",
    "item,n,note\na,3,x\nb,4,y\nc,7,\n",
    "item,n,total\na,3,4\nb,4,9\n",
    "utterance,0,1,2\nnone,1,0,0\nsome,0,1,1\nall,0,0,1\n",
    "adjective,1,2,3,4\nbig,0,3,9,2\nsmall,7,1,1,0\n",
    "u,0,1,2\nnone,1,0,0\nsome,0,1,1\n",
    "utterance,50,51,500,1000\ncheap,1,1,0,0\ndear,0,0,1,1\n",
    "item,n,comment\na,1,ok\nb,2,fine\nc,7,Mean\n",
    "rt,n\n300,1\n400,2\nNA,3\n",
    "rt,kind,person\n,preload,7\n500,key,7\n650,key,7\n710,key,7\n",
    "land,2019,2020\na,3,9\nb,5,1\n",
    ",0,1\n0,0.5,0.7\n1,0.2,0.1\n",
    '"","FALSE","TRUE"\n"a",3,9\n"b",5,1\n',
    "n,0.5\n3,9\n5,1\n",
    "utterance,world\nsome,a\n1,b\n2,c\n",
    "rt,kind\nnull,instructions\n512,trial\n430,trial\n",
    "id,age,rt\n5f3a,REVOKED,9\n60bc,24,4\n61de,31,3\n",
    "n,choice\n1,(none)\n2,3\n3,5\n4,[skipped]\n",
    "word,kind\nthe,det\nword,noun\n",
    "d1,d2\nhat,cup\ncup,hat\n",
    'id,comment\n1,"fine,\nthanks, really"\n2,none\n',
    'comment,n\n"long\nlines",1\nshort,2\n',
]


@pytest.mark.parametrize("text", HEADLESS)
def test_a_table_without_a_header_is_refused(table, refused, text):
    with refused("no header", 1):
        table(text)


@pytest.mark.parametrize(("text", "line"), WORDS)
def test_words_where_the_others_have_numbers_are_refused(table, refused, text, line):
    with refused("words where all the others have numbers.*rows: all", line):
        table(text)


@pytest.mark.parametrize(("text", "line"), SUMMARIES)
def test_a_row_about_the_others_is_refused(table, refused, text, line):
    with refused("is the (total|mean) of the others.*rows: all", line):
        table(text)


@pytest.mark.parametrize(("text", "line"), [*WORDS, *SUMMARIES])
def test_the_skip_that_a_refusal_gives_settles_it(table, text, line):
    with pytest.raises(rsacheck.InputError) as caught:
        table(text)
    skip = json.loads(re.search(r"skip: (\[.*?\])", caught.value.hint)[1])
    assert table(text, skip=skip).eval("count(rows)") == rows_under_the_header(text) - len(skip)


def honest_table(seed):
    """Of ratings, counts and times. Its rows, and their total as a spreadsheet would show it."""
    chance = random.Random(seed)
    kinds = [
        (lambda: chance.randint(1, 7), 0),
        (lambda: chance.uniform(1, 7), 2),
        (lambda: chance.randint(0, 40), 0),
        (lambda: chance.lognormvariate(6, 0.4), 0),
        (lambda: chance.lognormvariate(0, 0.4), 3),
    ]
    columns, size = chance.choices(kinds, k=chance.randint(1, 3)), chance.randint(4, 50)
    numbers = [[draw() for draw, _ in columns] for _ in range(size)]
    numbers.append([*map(sum, zip(*numbers, strict=True))])
    *rows, total = [
        ",".join(f"{x:.{p}f}" for x, (_, p) in zip(r, columns, strict=True)) for r in numbers
    ]
    prefix = chance.choice(["", "item"])
    header = ",".join(["item", *"xyz"[: len(columns)]])
    return [header, *(f"{prefix}{n},{row}" for n, row in enumerate(rows, 1))], total


def is_refused(table, lines):
    try:
        table("\n".join(lines))
    except rsacheck.InputError:
        return True
    return False


@pytest.mark.slow
def test_honest_tables_pass_and_no_total_does(table):
    labels, false_alarms = ["Total", "All", "", "Σ", "yhteensä", "dress", "NA", "999"], 0
    for seed in range(1000):
        (header, *rows), total = honest_table(seed)
        false_alarms += is_refused(table, [header, *rows])
        total = f"{labels[seed % len(labels)]},{total}"
        assert is_refused(table, [header, *rows, total] if seed % 3 else [header, total, *rows]), (
            seed
        )
    assert false_alarms < 10


def test_so_is_one_in_json_lines(table, refused):
    text = '{"item": "a", "n": 3}\n{"item": "b", "n": 4}\n{"item": "Total", "n": 7}\n'
    with refused("the total of the others", 3, 10):
        table(text, "table.jsonl")
    assert table(text, "table.jsonl", rows="all").eval("count(rows)") == 3


def rows_under_the_header(text):
    return len(text.replace("\n\n", "\n").splitlines()) - 1


@pytest.mark.parametrize("text", [*HEADLESS, *(text for text, _ in (*WORDS, *SUMMARIES))])
def test_rows_all_takes_each_for_data(table, text):
    assert table(text, rows="all").eval("count(rows)") == rows_under_the_header(text)


@pytest.mark.parametrize("text", HONEST)
def test_an_honest_table_raises_no_alarm(table, text):
    spanning = text.count('"') == 2
    assert table(text).eval("count(rows)") == rows_under_the_header(text) - spanning


@pytest.mark.parametrize(
    "words",
    [
        ['"Hello', "my", 'friend"', "he"],
        ['"Hello', "my", "friend"],
        ["said", '"', "no", '"', "twice"],
        ['"Hello,"', "he", '"said."Then'],
        ["a", '5"', "nail"],
    ],
)
def test_between_tabs_a_stray_quotation_mark_is_part_of_its_word(table, words):
    text = "word\trt\n" + "".join(f"{word}\t{300 + n}\n" for n, word in enumerate(words))
    assert table(text, "table.tsv").eval("[r.word for r in rows]") == words


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ('word,rt\n"Hello,310\nmy,280\nfriend",350\nhe,290\n', 1),
        ('zone;word\n1;"Hello\n2;friend"\n3;he\n', 3),
        ('word,rt\n",310\n",280\n', 1),
        ('zone,word,rt\n1,"Well,,310\n2,yes.",280\n', 3),
        ('word\n"Hello\nmy\nfriend"\n', 1),
        ('word,kind\n"Hello,intj\n\nfriend",noun\n', 1),
    ],
)
def test_elsewhere_one_that_joins_rows_is_refused(table, refused, text, column):
    with refused("quotation mark makes one row", 2, column):
        table(text, rows="all")


@pytest.mark.parametrize(
    "text", ['word\trt\nsaid\t1\n"Hello,"\t2\n', 'word,rt\nend",1\n"Hello",2\n']
)
def test_quotes_that_may_belong_to_a_word_are_not_dropped(table, refused, text):
    scene = table(text)
    assert scene.eval("sum(r.rt for r in rows)") == 3
    with refused("may belong to the text", 3, 1):
        scene.eval("[r.word for r in rows]")


@pytest.mark.parametrize(
    "text",
    [
        'word\trt\n"""Hello"\t1\n"yes, you"\t2\nhe\t3\n',
        '"word"\t"rt"\n"""Hello"\t1\n"yes, you"\t2\n"he"\t3\n',
        'word,rt\n"""Hello",1\n"yes, you",2\n"he",3\n',
    ],
)
def test_proper_quoting_is_undone(table, text):
    assert table(text).eval("[r.word for r in rows]") == ['"Hello', "yes, you", "he"]


def test_a_comma_after_a_lone_word_is_not_dropped(table, refused):
    text = "word\nHello,\nyou\n"
    assert table(text, "table.tsv").eval("rows[0].word") == "Hello,"
    with refused("needs quotes", 2):
        table(text)


@pytest.mark.parametrize(
    "text",
    ['"word","ms"\n"Hello,300\nshe,310\nsoftly",330\nand,300\n', '"word"\n"Hello\nmy\nfriend"\n'],
)
def test_a_quoted_header_does_not_vouch_for_a_stray_mark(table, refused, text):
    with refused("quotation mark makes one row", 2, 1):
        table(text)
    assert table(text, rows="all").eval("rows[0].word").startswith("Hello")


def test_a_code_for_missing_hides_no_total(table, refused):
    with refused("the total of the others", 6):
        table("item,n\na,10\nb,-99\nc,25\nd,3\nx,38\n", missing=[-99])
