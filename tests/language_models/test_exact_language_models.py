import itertools
from collections import Counter
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rsacheck import InputError, load_scene
from rsacheck.language_models.ngrams import Ngrams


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
        rights = draw(st.lists(st.lists(symbols, max_size=2), min_size=1, max_size=3))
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
        ("S -> A A A A A A A A A A A [1]\nA -> 'a' [1/2] | [1/2]", "10 parts that may be empty"),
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


def holds(check, claim, **model):
    return check(claim, {"language_models": {"g": model}}).verdict == "proved"


def test_recursion_through_empty_rules():
    scene = pcfg("S -> 'a' S [1/3] | B S [1/6] | [1/2]\nB -> [1]")
    assert scene.eval('g(STOP | "")') == F(3, 5)
    assert scene.eval('g("a a STOP" | "")') == F(2, 5) ** 2 * F(3, 5)


def test_a_chance_of_being_empty_that_is_irrational(check):
    text = "S -> S S [1/4] | [1/2] | 'a' [1/4]"  # e = e^2 / 4 + 1/2, and p(a) = e p(a) / 2 + 1/4
    gaps = ['g(STOP | "") - (2 - sqrt(2))', 'g("a STOP" | "") - sqrt(2) / 4']
    assert holds(check, [f"abs({gap}) < 1e-30" for gap in gaps], kind="pcfg", text=text)


def test_a_treebanks_symbols_as_nltk_prints_them():
    scene = pcfg(
        """Grammar with 8 productions (start state = S)
        `` -> '``' [1.0]
        S -> `` NP|<-LRB--#--RRB-> '' [0.5] | # [0.5] # -> a comment
        # NP -> 'gone' [1.0]
        NP|<-LRB--#--RRB-> -> -LRB- # PRP$ [1.0]
        -LRB- -> '(' [1.0]
        # -> '#' [1.0]
        PRP$ -> ADVP|PRT [1.0]
        ADVP|PRT -> "her" [1.0]
        '' -> "''" [1.0]"""
    )
    assert scene.eval("""g("`` ( # her '' STOP" | "")""") == F(1, 2)


def test_a_large_grammar_is_enclosed_first_and_exact_at_need(check):
    words = " | ".join(f"'w{i}' [1/400]" for i in range(300))
    scene = {"language_models": {"g": {"kind": "pcfg", "text": f"S -> S S [1/4] | {words}"}}}
    claim = 'g("w1 w2 w3 STOP" | "") {} 2 / 4^2 / 400^3'
    assert check(claim.format("< 1.001 *"), scene).method == "enclosure"
    assert check(claim.format("=="), scene).verdict == "proved"
    assert check('g(STOP | "") == 0', scene).method == "exact"


@pytest.mark.parametrize(
    "text", ["<s> a b </s>\n<s> a </s>", "<s> a b </s> <s> a </s>", "<s> <s> a\nb </s>\na </s>"]
)
def test_marks_are_the_ends_of_sentences(text):
    assert ngram(text).eval("g(* | a)") == {"a": 0, "b": F(1, 2), "STOP": F(1, 2)}


def test_an_unknown_word(check):
    model = {"kind": "ngram", "order": 1, "text": "a a b", "unknown": "<unk>"}
    assert holds(check, 'g("<s> a </s>" | "") == 3/8 * 2/8', **model, add=1)
    assert holds(check, 'g("zebra" | "yak") == 1/8', **model, add=1)
    assert "set add" in check("true", {"language_models": {"g": model}}).message


ARPA = """\\data\\
ngram 1=4
ngram 2=2
ngram 3=1

\\1-grams:
-99 <s> -0.5
-1 </s>
-0.5 a -0.25
-inf b

\\2-grams:
-0.1 <s> a -2
-0.3 a a

\\3-grams:
-0.7 <s> a a

\\end\\
"""


def test_a_back_off_model(check, tmp_path):
    (tmp_path / "m.arpa").write_bytes(ARPA.replace("\n", "\r\n").encode("utf-8-sig"))
    claims = ['g("a a" | "") == 10^-0.8', 'g(a | "a a") == 10^-0.3', "g(STOP | a) == 10^-3.25"]
    claims += ['g(a | "<s>") == 10^-0.1', 'g("<s> a </s>" | "") == 10^-3.35']
    assert holds(check, [*claims, "g(b | a) == 0"], kind="arpa", file="m.arpa")


@pytest.mark.parametrize(
    ("old", "new", "message", "line"),
    [
        ("2=2", "2=3", "counts 3 of these", 12),
        ("-0.3 a a", "-0.3 a c", "not among the 1-grams", 14),
        ("-0.3 a a", "0.3 a a", "cannot be positive", 14),
        ("-0.3 a a", "-0,3 a a", "not an entry", 14),
        ("-0.3 a a", "-0.3 <s> a", "listed twice", 14),
        ("\\end\\", "", "cut short", 17),
    ],
)
def test_a_bad_back_off_model(check, write, old, new, message, line):
    write(ARPA.replace(old, new), "m.arpa")
    problem = check("true", {"language_models": {"g": {"kind": "arpa", "file": "m.arpa"}}}).problem
    assert (message in problem.message, problem.span.line) == (True, line)


def test_a_back_off_model_is_no_corpus():
    with pytest.raises(InputError, match="kind: arpa"):
        ngram(ARPA)


@pytest.mark.parametrize("order", [1, 2, 3])
def test_an_ngram_model_scores_a_long_text_from_short_histories(order, monkeypatch):
    corpus, text = ["a", "b", "b", "a", "b"], ["b", "a", "b", "b", "a", "a"] * 5
    lengths, conditional = [], Ngrams.conditional

    def watched(self, numbers, word, context):
        lengths.append(len(context))
        return conditional(self, numbers, word, context)

    def grams(words):
        padded = [None] * (order - 1) + words
        return [tuple(padded[start : start + order]) for start in range(len(words))]

    monkeypatch.setattr(Ngrams, "conditional", watched)
    seen, expected = grams([*corpus, "STOP"]), F(1)
    for gram in grams(text):
        expected *= F(seen.count(gram) + 1, sum(each[:-1] == gram[:-1] for each in seen) + 3)
    scene = ngram(" ".join(corpus), order, add=1)
    assert scene.eval(f'g("<s> {" ".join(text)}" | "<s>")') == expected
    assert max(lengths) <= order
    for late in ('g("a a a a <s>" | "")', 'g(a | "a <s> a a a a")'):
        with pytest.raises(InputError, match="nothing can precede it"):
            scene.eval(late)
