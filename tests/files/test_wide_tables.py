"""A wide table's columns are read when they are used, and are then those of a narrow one."""

import csv
import io
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

import rsacheck
from rsacheck.base.values.identity import cache_key
from rsacheck.files.reading.files import reading_from
from rsacheck.files.reading.tables import entry
from rsacheck.language.syntax.source import Source
from rsacheck.language.syntax.yaml_nodes import read_yaml

ODD = [
    *("", "NA", "N/A", "NaN", "null", "-99", "-99.0", "1", "1.0", "007", "0.25", "1.200", "1,200"),
    *("0,5", "1e3", "53e91204", "1/2", "1/0", ".5/2", "50%", "−1", "+1", "1.", "9" * 21, "9" * 60),
    *("TRUE", "true", "False", "WAHR", "STOP", "a STOP", "a  b", "a\nb", "a\xa0b", "list 1.10"),
    *("trial 12", "trial 012", "a true", '["a b", "c"]', "#REF!", "2020-01-02", "é", "id7", "١٢"),
]
CELLS = st.sampled_from(ODD) | st.text("019.,-+e/ a", max_size=5)
COLUMNS = st.lists(CELLS, min_size=1, max_size=3).flatmap(
    lambda cells: st.lists(st.sampled_from(cells), min_size=4, max_size=4)
)
OPTIONS = [
    "",
    "missing: [-99, a]",
    "missing: [null]",
    "decimal: comma",
    "decimal: point",
    "text: x",
]


def read(text, options, fewest):
    node = read_yaml(Source("scene.yaml", f"file: t.csv\nrows: all\n{options}"))
    with reading_from({"t.csv": text}), patch.object(entry, "FEWEST_LAZY_COLUMNS", fewest):
        try:
            table = entry.read_data(node)
        except rsacheck.InputError as error:
            return error.message
    keys = [*map(cache_key, table.rows)]
    cells = [
        (name, cache_key(cell), getattr(cell, "hint", None), getattr(cell, "message", None))
        for row in table.rows
        for name, cell in row.fields.items()
    ]
    return table.names, [*map(keys.index, keys)], cells


@settings(max_examples=100)
@given(st.tuples(COLUMNS, COLUMNS), st.sampled_from(",;\t"), st.sampled_from(OPTIONS))
def test_lazy_columns_have_the_names_and_values_of_plain_ones(columns, separator, options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("x", "y"), *zip(*columns, strict=True)])
    assert read(text.getvalue(), options, 1) == read(text.getvalue(), options, 100)


def test_a_table_is_read_once_and_only_in_the_columns_that_are_used(tmp_path):
    rows = [["n", *(f"junk{c}" for c in range(40))]]
    rows += [[str(n * n), *[f"id{n}", f"0.{n}"] * 20] for n in range(1, 6)]
    (tmp_path / "t.csv").write_text("\n".join(map(",".join, rows)))
    (tmp_path / "base.yaml").write_text("data: {t: t.csv}\ndefine:\n  size(row): row.n")
    (tmp_path / "both.yaml").write_text(
        "scenes: {a: {extends: base.yaml}, b: {extends: base.yaml}}\n"
        "findings: {total: sum(a.size(row) for row in b.t) == 55}"
    )
    with patch.object(entry, "TextColumn", wraps=entry.TextColumn) as reader:
        assert rsacheck.verify(tmp_path / "both.yaml").ok
    assert [call.args[0] for call in reader.call_args_list] == ["n"]
