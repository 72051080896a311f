import itertools
from collections import Counter
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rsacheck import InputError, load_scene


def pcfg(text):
    return load_scene({"language_models": {"g": {"kind": "pcfg", "text": text}}})


def ngram(text, order=2, add=0):
    model = {"kind": "ngram", "text": text, "order": order, "add": add}
    return load_scene({"language_models": {"g": model}})


@st.composite
def finite_grammars(draw):
    """A category rewrites only to later ones, so every sentence can be listed."""
    grammar = {}
    for category in range(3):
        symbols = st.sampled_from(["a", "b", *range(category + 1, 3)])
        rights = draw(st.lists(st.lists(symbols, min_size=1, max_size=2), min_size=1, max_size=3))
        weights = [draw(st.integers(1, 4)) for _ in rights]
        grammar[category] = [(r, F(w, sum(weights))) for r, w in zip(rights, weights, strict=True)]
    return grammar


def sentences(grammar, symbol):
    if isinstance(symbol, str):
        return Counter({(symbol,): F(1)})
    result = Counter()
    for right, weight in grammar[symbol]:
        for parts in itertools.product(*(sentences(grammar, each).items() for each in right)):
            probability = weight
            for _, share in parts:
                probability *= share
            result[tuple(word for words, _ in parts for word in words)] += probability
    return result


@settings(max_examples=60)
@given(finite_grammars())
def test_prefix_probabilities_agree_with_listing_every_sentence(grammar):
    def spelled(right):
        return " ".join(f"C{s}" if isinstance(s, int) else f"'{s}'" for s in right)

    scene = pcfg(
        "\n".join(f"C{c} -> {spelled(r)} [{p}]" for c, rules in grammar.items() for r, p in rules)
    )
    language = sentences(grammar, 0)
    for words, probability in list(language.items())[:8]:
        assert scene.eval(f'g("{" ".join(words)} STOP" | "")') == probability
        prefix = words[: (len(words) + 1) // 2]
        expected = sum(p for other, p in language.items() if other[: len(prefix)] == prefix)
        assert scene.eval(f'g("{" ".join(prefix)}" | "")') == expected
        assert sum(scene.eval(f'g(* | "{" ".join(prefix)}")').values()) == 1


def test_binary_branching_gives_catalan_numbers():
    scene = pcfg("S -> S S [1/3] | 'a' [2/3]")
    exactly = [c * F(1, 3) ** n * F(2, 3) ** (n + 1) for n, c in enumerate([1, 1, 2, 5, 14])]
    for length, probability in enumerate(exactly, 1):
        assert scene.eval(f'g("{"a " * length} STOP" | "")') == probability
        assert scene.eval(f'g("{"a " * length}" | "")') == 1 - sum(exactly[: length - 1])


def test_unit_cycles_are_summed():
    scene = pcfg("A -> B [1/2] | 'a' [1/2]\nB -> A [1/2] | 'b' [1/2]")
    assert scene.eval('g(* | "")') == {"a": F(2, 3), "b": F(1, 3), "STOP": 0}
    assert scene.eval("g(STOP | b)") == 1


def test_a_critical_grammar_is_consistent():
    assert pcfg("S -> S S [1/2] | 'a' [1/2]").eval("g(STOP | a)") == F(1, 2)


def test_nltk_syntax_with_comments_start_and_rounded_weights():
    text = "# thirds\n%start T\n\nS -> 'x' [1]\nT -> 'a' [0.333] | \\\n"
    text += ' "b" [0.333] # end\nT -> S [0.333]'
    assert pcfg(text).eval('g(* | "")') == {"a": F(1, 3), "b": F(1, 3), "x": F(1, 3), "STOP": 0}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S -> S S [0.51] | 'a' [0.49]", "inconsistent"),
        ("S -> 'a' [1/2] | T [1/2]\nT -> T [1]", "inconsistent"),
        ("S -> T T T [1/2] | 'a' [1/2]\nT -> S [1]", "inconsistent"),
        ("S -> 'a' [0.5] | 'b' [0.4]", "sum to 0.9"),
        ("S -> 'a' [1/2] | [1/2]", "empty"),
        ("S -> a [1]", "quote it"),
        ("S -> 'a'", "weight"),
        ("S -> 'a' [-1] | 'b' [2]", "negative"),
        ("S -> 'STOP' [1]", "STOP"),
        ("# nothing", "no rules"),
    ],
)
def test_bad_grammars_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        pcfg(text)


def test_a_grammar_file_is_named_with_its_line(write, cli):
    write("\ufeffS -> NP [1]\r\nNP -> 'é' [1/2] | PN [1/2]\r\n", "g.pcfg")
    scene = write("language_models: {g: {kind: pcfg, file: g.pcfg}}", "scene.yaml")
    result = cli("eval", scene, 'g(é | "")')
    assert result.exit_code == 2
    assert "g.pcfg:2:19" in result.output


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ('g("b" | "b") == 0', "empty"),
        ('g("c" | "") == 0', "does not know"),
        ('g("STOP a" | "") == 0', "STOP"),
        ('g("a" | "a STOP") == 0', "STOP"),
        ('max(surprisals(g, "b a")) > 0', "empty"),
        ("g(a) > 0", "context"),
    ],
)
def test_undefined_readings_are_errors(check, claim, message):
    result = check(claim, {"language_models": {"g": {"kind": "pcfg", "text": "S -> 'a' 'b' [1]"}}})
    assert result.verdict == "error"
    assert message in result.message


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=4), min_size=1, max_size=5),
    st.integers(1, 3),
    st.sampled_from([F(1), F(1, 2)]),
    st.data(),
)
def test_ngrams_agree_with_counting(corpus, order, add, data):
    vocabulary = sorted({word for line in corpus for word in line})
    context = data.draw(st.lists(st.sampled_from(vocabulary), max_size=3))

    def history(words):
        return ([None] * order + words)[len(words) + 1 :]

    following = [
        [*line, "STOP"][place]
        for line in corpus
        for place in range(len(line) + 1)
        if history(line[:place]) == history(context)
    ]
    total = len(following) + add * (len(vocabulary) + 1)
    expected = {word: (following.count(word) + add) / total for word in [*vocabulary, "STOP"]}
    scene = ngram("\n".join(map(" ".join, corpus)), order, add)
    assert scene.eval(f'g(* | "{" ".join(context)}")') == expected


def test_an_unseen_history_is_an_empty_row_and_not_zero():
    scene = ngram("a b\nb a", order=3)
    assert scene.eval('g("a a b" | "")') == 0
    with pytest.raises(InputError, match="empty"):
        scene.eval('g(b | "a a")')


def test_a_literal_matches_the_word_that_is_spelt_like_it():
    scene = ngram("true\n1\n1\n1.0\n1.0\n1.0", order=1)  # and six of STOP
    for literal, count in {"true": 1, "1": 2, '"1"': 2, "1.0": 3, '"1.0"': 3}.items():
        assert scene.eval(f'g({literal} | "")') == F(count, 12)


def test_perplexity_is_exact_where_it_is_rational():
    assert ngram("a b\nb a\na a\nb b", 3).eval('perplexity(g, "a b")') == 2
