"""`eval --format csv`."""

import csv
from decimal import Decimal

import pytest


@pytest.fixture
def printed(cli, write):
    write('item,word,p,ok\n007,=1+1,0.50,TRUE\n1.10,"a, ""b""",NA,FALSE\n', "t.csv")
    scene = write("data: {t: t.csv}\nworlds: [a, b]\nagents: {A(w): 1 if w == a else exp(-938)}")

    def printed(expression):
        result = cli("eval", scene, expression, "--format", "csv")
        assert result.exit_code == 0, result.output
        return list(csv.reader(result.stdout.splitlines()))

    return printed


def test_a_table_comes_out_as_written_and_its_text_stays_text(printed):
    assert printed("t") == [
        ["item", "word", "p", "ok"],
        ["007", "'=1+1", "0.50", "true"],
        ["1.10", 'a, "b"', "NA", "false"],
    ]


def test_records_give_a_column_for_each_field(printed):
    assert printed("[record(x=1/3, y=log(0)), record(y=-1/8, z=[a, b]), record(x=sqrt(2))]") == [
        ["x", "y", "z"],
        [repr(1 / 3), "-infinity", "NA"],
        ["NA", "-0.125", "[a, b]"],
        [repr(2**0.5), "NA", "NA"],
    ]
    assert printed("record(w=a, n=2)") == [["w", "n"], ["a", "2"]]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("exp(-938)", Decimal(-938).exp()),
        ("[-exp(-938)]", -Decimal(-938).exp()),
        ("A(*)", Decimal(-938).exp()),
        ("[record(p=exp(-740))]", Decimal(-740).exp()),
        ("[record(p=1/3^1000)]", 1 / Decimal(3) ** 1000),
        ("[record(p=exp(938))]", Decimal(938).exp()),
    ],
)
def test_a_number_past_the_range_of_floats_keeps_its_digits(printed, expression, expected):
    assert abs(Decimal(printed(expression)[-1][-1]) / expected - 1) < 1e-15
