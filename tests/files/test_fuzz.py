"""Whatever is read, the outcome is a result or a refusal that can be printed.

For a longer hunt, multiply the examples: `RSACHECK_FUZZ=50 pytest tests/files/test_fuzz.py`.
"""

import json
import os
import re
from contextlib import contextmanager

import pytest
from flint import arb
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from paths import ROOT

import rsacheck
from rsacheck.arithmetic.balls import Balls
from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.files.reading.grammars import read_grammar
from rsacheck.files.reading.tables.entry import read_data
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.syntax.parser import parse
from rsacheck.language.syntax.source import Source, standalone
from rsacheck.language.syntax.yaml_nodes import read_yaml
from rsacheck.language_models.pcfg import Pcfg
from rsacheck.limits import raised
from rsacheck.output.values import FORMATS

SCALE = int(os.environ.get("RSACHECK_FUZZ", "1"))
SCENE = """
parameters: {alpha: 2, noise: 1/10}
worlds:
  a: {color: red, size: 1}
  b: {color: blue, size: 2}
lexicon: {x: [a], y: [a, b], z: {b: 1/2}}
utterances: [x, y, y z]
domains: {d: "range(0, 2)"}
define:
  same(v): v
  pick(v): {a: 1, 0: [x], else: pi}
language_models:
  g: {kind: ngram, text: x y z, order: 2}
"""


def examples(count):
    return settings(max_examples=count * SCALE, phases=[Phase.explicit, Phase.generate])


@contextmanager
def result_or_refusal():
    with raised(seconds=0.3, list_length=20_000):
        try:
            with clock.running():
                yield
        except (InputError, Undecided, LimitReached) as refusal:
            assert str(refusal)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    (folder / "scene.yaml").write_text(SCENE)
    (folder / "scenes").symlink_to(ROOT / "scenes")
    (folder / "findings").mkdir()
    return folder


ATOMS = [
    *("0", "1", "2", "-1", "1/2", "0.50", "1e-400", "1e5000", "10^30", "pi", "sqrt(2)", "log(0)"),
    *("exp(exp(50))", "exp(-exp(50))", "(pi - pi)", "(pi == pi)", "true", "false", "alpha", "a"),
    *("x", '""', '"y z"', "STOP", "color", "worlds", "utterances", "d", "[]", "[1, 2]", "[[a]]"),
    *("[color, size]", "record(p=pi)", "L0(* | y)", "S1(* | a)", "g(* | x)", "S1_word", "g", "i"),
]
OPERATORS = [*"+-*/%^<", ">=", "==", "!=", "in", "and", "or"]
FORMS = [
    *("-{}", "not {}", "{}.size", "{}[{}]", "[{}, {}]", "({} if {} else {})", "{} ~= 0.5"),
    *("[{} for i in {}]", "[{} for i, j in {} if {}]", "L1({} | {})", "S1_word({} | {}, {})"),
    *("g({} | {})", "at({}, alpha={})", "record(p={})", "grid(p={}, q={})", "S1_inc({} | {})"),
    *(f"({{}} {operator} {{}})" for operator in OPERATORS),
    *(
        f"{name}({', '.join(['{}'] * count)})"
        for name in [*sorted(BUILT_INS), "same", "pick"]
        for count in (1, 2, 3)
    ),
]


@st.composite
def expressions(draw, depth=2):
    if not depth or draw(st.integers(0, 3)) == 3:
        return draw(st.sampled_from(ATOMS))
    form = draw(st.sampled_from(FORMS))
    return form.format(*(draw(expressions(depth - 1)) for _ in range(form.count("{}"))))


SPLINTERS = [
    *"()[]{}|,:*&!'\"#-\n\t\\\0;.é²٣\u2028\ufeff",
    *("", "  ", "<<: ", "&a ", "*a", "? ", "{n}", "_", "->", "1/0", "[0]", '"\\ud800"', "~"),
    *ATOMS,
]


@st.composite
def mutations(draw, texts):
    """Words are replaced by splinters or by other words of the same text."""
    parts = re.findall(r"\w+|\s+|.", draw(texts))
    places = st.sampled_from([i for i, part in enumerate(parts) if not part.isspace()])
    for _ in range(draw(st.integers(1, 3))):
        parts[draw(places)] = draw(st.sampled_from(SPLINTERS) | st.sampled_from(tuple(parts)))
    return "".join(parts)


def shipped(pattern, most=2_500):
    """Small files, without the prose in which most mutations would be lost."""
    paths = sorted(path for top in ("scenes", "findings") for path in (ROOT / top).rglob(pattern))
    texts = [path.read_text(encoding="utf-8") for path in paths if "gpt2" not in str(path)]
    texts = [re.sub(r"(?m)^( *)(#|says|source|description).*\n(\1 .*\n)*", "", t) for t in texts]
    return [text for text in texts if len(text) < most]


@pytest.mark.slow
@examples(300)
@given(st.text(max_size=20) | mutations(expressions()))
def test_reading_expressions(text):
    with result_or_refusal():
        parse(standalone(text))


@pytest.mark.slow
@examples(600)
@given(text=expressions())
def test_evaluating_and_printing(folder, text):
    scene = rsacheck.load_scene(folder / "scene.yaml")
    with result_or_refusal():
        value = scene.value(text, {})
        assert all(isinstance(render(value), str) for render in FORMATS.values())


def verify(folder, text):
    path = folder / "findings" / "fuzzed.yaml"
    path.write_text(text, encoding="utf-8")
    with result_or_refusal():
        rsacheck.verify(path)


@pytest.mark.slow
@examples(100)
@given(
    left=expressions(),
    right=expressions(1),
    for_all=st.sampled_from([None, "alpha > 0", "0 <= noise < 1"]),
)
def test_claims(folder, left, right, for_all):
    finding = {"claim": f"{left} >= {right}", **({"for_all": for_all} if for_all else {})}
    verify(folder, json.dumps({"scene": "../scene.yaml", "findings": {"f": finding}}))


INLINE = "findings: {f: L1(a | y) > 0}\nscene:" + SCENE.replace("\n", "\n  ")


@pytest.mark.slow
@examples(150)
@given(text=mutations(st.just(INLINE) | st.sampled_from(shipped("*.yaml"))))
def test_mutated_yaml(folder, text):
    verify(folder, text)
    with result_or_refusal():
        rsacheck.load_scene(folder / "findings" / "fuzzed.yaml")


SHAPES = st.recursive(
    st.sampled_from([*ATOMS, "", "w", "w.size", "word", "f(w)", "A(w | u)", "S{n}(u | w)", "else"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["a", "b", "x", "1", "f(w)", "A(w | u)", "file"]), inner)
    ),
    max_leaves=4,
)
SCENE_KEYS = "parameters worlds lexicon utterances prior cost domains define agents data extends"
FINDING_KEYS = "claim with expect for_all for_scenes says"


@pytest.mark.slow
@examples(250)
@given(key=st.sampled_from(f"{SCENE_KEYS} {FINDING_KEYS}".split()), value=SHAPES)
def test_any_shape_under_any_key(folder, key, value):
    scene = {"worlds": ["a", "b"], "lexicon": {"x": ["a"], "y": ["a", "b"]}}
    finding = {"claim": "all(L1(w | u) >= 0 for w in worlds for u in utterances)"}
    (scene if key in SCENE_KEYS.split() else finding)[key] = value
    verify(folder, json.dumps({"scene": scene, "findings": {"f": finding}}))


CELLS = st.sampled_from(["p", "q", "1", "1,5", "1.5", "2", "NA", "total", "1e9999999", *SPLINTERS])
TABLES = st.builds(
    lambda rows, sign: "\n".join(map(sign.join, ["pq", *rows])),
    st.lists(st.tuples(CELLS, CELLS), max_size=4),
    st.sampled_from(",;\t|"),
)


@pytest.mark.slow
@examples(300)
@given(
    TABLES | mutations(st.sampled_from([*shipped("*.csv"), 'sep=;\np;q\n"a";1\nb;2\ntotal;3\n'])),
    st.sampled_from([None, "point", "comma"]),
)
def test_tables(tmp_path, text, mark):
    (path := tmp_path / "fuzzed.csv").write_bytes(text.encode(errors="surrogatepass"))
    entry = {"file": str(path), **({"decimal": mark} if mark else {})}
    with result_or_refusal():
        table = read_data(read_yaml(Source("scene.yaml", json.dumps(entry))))
        for column in table.rows[-1].fields:
            span = table.locate(len(table.rows) - 1, column).span()
            assert span.column <= len(span.source_line) + 1


RULES = st.builds(
    "{} -> {} [{}] | {} [1/2]".format,
    st.sampled_from("SAB"),
    st.sampled_from(["S", "A", "S S", "A 'x'", "S 'x' B", "'x y'", "''", "'1.0'"]),
    st.sampled_from(["0.5", "0.5", "0.505", "0", "1e-9999"]),
    st.sampled_from(["'x'", "'x'", "'y'", "A", "S"]),
)
GRAMMARS = st.lists(RULES, min_size=1, max_size=3, unique_by=lambda rule: rule[0]).map("\n".join)


@examples(200)
@given(GRAMMARS | mutations(GRAMMARS | st.sampled_from(shipped("*.pcfg", 10_000))))
def test_grammars(text):
    with result_or_refusal():
        model = Pcfg(read_grammar(standalone(text)))
        for context in ("", *list(model.words)[:2]):
            following = model.next_tokens(Balls(53, 1 << 16), context)
            assert following is None or (arb(1) - sum(following)).contains(0)
