"""A name has one meaning, and what a user wrote takes effect or is an error."""

import json
from decimal import Decimal
from fractions import Fraction as F

import pytest

import rsacheck

GAME = {"worlds": ["a", "b"], "lexicon": {"some": ["a", "b"], "every": ["b"]}}
UNGLOSSED = {"worlds": ["a", "b"], "utterances": ["some", "every"]}
SMALL = {"worlds": 2, "words": 2, "utterances": 2, "length": 1}


@pytest.fixture
def report(write):
    return lambda **document: rsacheck.verify(write(json.dumps(document)))


@pytest.fixture
def child(write):
    def child(base, own):
        write(json.dumps(base), "base.yaml")
        return rsacheck.load_scene(write(json.dumps({"extends": "base.yaml", **own}), "child.yaml"))

    return child


@pytest.mark.parametrize(
    ("base", "own", "expression", "value"),
    [
        (
            {"agents": {"S1(u | w)": "u == some"}},
            {"agents": {"S{n}(u | w)": 1}},
            "S1(some | a)",
            F(1, 2),
        ),
        ({"agents": {"S{n}(u | w)": 1}}, {"agents": {"S1(u | w)": "u == some"}}, "S1(some | a)", 1),
        ({"define": {"k2": 7}}, {"define": {"k{n}": "{n}"}}, "k2", 2),
        ({"define": {"prior(w)": "w == a"}}, {"prior": {"a": 1, "b": 3}}, "L0(a | some)", F(1, 4)),
        ({"prior": {"a": 1, "b": 3}}, {"define": {"prior(w)": "w == a"}}, "L0(a | some)", 1),
        ({"define": {"cost(u)": 5}}, {"cost": 2}, "cost(some)", 2),
    ],
)
def test_the_child_wins(child, base, own, expression, value):
    assert child(GAME | base, own).eval(expression) == value


def test_a_childs_lexicon_wins_over_a_meaning_that_its_base_defines(child):
    scene = child(UNGLOSSED | {"define": {"meaning(u, w)": 1}}, {"lexicon": GAME["lexicon"]})
    assert scene.eval("L0(b | every)") == 1


@pytest.mark.parametrize(
    "own",
    [
        {"prior": {"a": 1, "b": 2}, "define": {"prior(w)": 1}},
        {"cost": 1, "define": {"cost(u)": 0}},
        {"define": {"meaning(u, w)": 1}},
    ],
)
def test_a_key_that_a_definition_hides_is_refused(own):
    with pytest.raises(rsacheck.InputError, match="would be ignored"):
        rsacheck.load_scene(GAME | own)


@pytest.mark.parametrize("name", ["alhpa", "Alpha", "alpa", "alfa", "α", "cost", "prior", "nosie"])
def test_a_parameter_that_looks_like_a_slip_is_refused(report, name):
    scene = GAME | {"parameters": {name: 2, "noise": 0}}
    [error] = report(scene=scene, findings={"f": "noise == 0"}).errors
    assert f'nothing reads the parameter "{name}"' in error.message
    assert report(scene=scene, findings={"f": f"noise == 0 and {name} == 2"}).ok


@pytest.mark.parametrize(
    "names", ["x y", "cost1 cost2", "cost_a cost_b", "lo hi", "beta zeta", "costA costB"]
)
def test_a_spare_parameter_is_allowed(report, names):
    scene = GAME | {"parameters": dict.fromkeys(names.split(), 1)}
    assert report(scene=scene, findings={"f": f"{names.split()[0]} == 1"}).ok


@pytest.mark.parametrize(
    ("key", "value"), [("for_all", "alpha > 0"), ("expect", "refuted"), ("with", {"alpha": 2})]
)
def test_a_key_that_lost_its_indent_spoils_its_finding(report, key, value):
    found = report(scene=GAME, findings={"f": {"claim": "alpha > 0"}, key: value})
    assert {each.verdict for each in found.findings} == {"error"}


@pytest.mark.parametrize("written", ["True", "TRUE", "T", "yes"])
@pytest.mark.parametrize("claim", ["a.old != true", "a.old not in [true]", "[a.old] != [true]"])
def test_another_languages_truth_value_is_not_compared(check, written, claim):
    result = check(claim, {"worlds": {"a": {"old": written}}})
    assert result.verdict == "error"
    assert "write true" in result.message


@pytest.mark.parametrize(
    "text",
    ['append("sone", every)', 'phrases(["sone"], [every])[0]', 'tokens("sone every")[0]'],
)
def test_a_misspelling_is_refused_on_every_route(check, text):
    for claim in (f"{text} != some", f"differs({text})", f"{text} not in utterances"):
        result = check(claim, GAME | {"define": {"differs(t)": "t != some"}})
        assert (result.verdict, "sone" in result.message) == ("error", True)


@pytest.mark.parametrize("head", ["meaning(u, w)", "prior(w)"])
def test_a_negative_weight_is_refused_under_define(check, head):
    define = {"meaning(u, w)": 1, head: "x if w == b else 1"}
    scene = UNGLOSSED | {"parameters": {"x": 1}, "define": define}
    for keys in ({"with_": {"x": -1}}, {"for_all": "-1 <= x <= 1"}):
        result = check("meaning(some, a) * prior(a) > 0", scene, **keys)
        assert (result.verdict, "negative" in result.message) == ("error", True)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("[A(true), A(1)]", [F(1, 4), F(3, 4)]),
        ("[f(true), f(1), f(true)]", [1, 3, 1]),
        ("[B(1), B(0)]", [F(2, 3), F(1, 3)]),
        ("[x == y for x in both for y in both]", [True, False, False, True]),
        ("true == 1 and true + 1 == 2", True),
        ("A(*) == A(*) and kl(A(*), A(*)) == 0", True),
    ],
)
def test_true_and_one_can_be_two_members(expression, value):
    scene = {
        "domains": {"both": [True, 1]},
        "define": {"f(x)": {"true": "sum([1])", "1": 3}},
        "agents": {"A(x in both)": "f(x)", "B(x in [false, true])": "1 + x"},
    }
    assert rsacheck.load_scene(scene).eval(expression) == value


def test_a_corpus_has_words_and_no_numbers(write):
    write("007\n7\n7\n7\n", "corpus.txt")
    path = write("language_models: {g: {kind: ngram, order: 1, file: corpus.txt}}", "scene.yaml")
    found = rsacheck.load_scene(path).eval('[g(007 | ""), g("007" | ""), g(7 | "")]')
    assert found == [F(1, 8), F(1, 8), F(3, 8)]


def test_a_levelled_name_carries_a_dependency(check):
    scene = {
        "parameters": {"k1": 2},
        "define": {"size{n}": "k{n}"},
        "agents": {"A(x in range(1, size1))": 1},
    }
    assert check("A(1) == 1/5", scene, with_={"k1": 5}).verdict == "proved"
    assert "shapes a domain" in check("A(1) > 0", scene, for_all="1 <= k1 <= 3").message


def test_each_scene_keeps_its_own_agents_and_domains_in_generated_scenes(report):
    scenes = {
        "flat": {"agents": {"L1(w | u)": 1}, "domains": {"parts": "subsets(worlds)"}},
        "usual": GAME,
    }
    claims = {
        "proved": "all(flat.L1(w | x1) * count(worlds) == 1 for w in flat.worlds)",
        "refuted": "all(usual.L1(w | u) == flat.L1(w | u) for w in worlds for u in utterances)",
    }
    claims["proved"] += " and count(flat.parts) == 2^count(usual.worlds)"
    findings = {name: {"claim": claim, "for_scenes": SMALL} for name, claim in claims.items()}
    assert [each.verdict for each in report(scenes=scenes, findings=findings).findings] == [*claims]


def test_an_idle_range_says_so(check):
    assert (
        "does not depend on alpha" in check("L0(a | some) > 0", GAME, for_all="alpha > 0").summary
    )
    assert "depend" not in check("S1(some | b) > 0", GAME, for_all="alpha > 0").summary


def test_a_wide_enclosure_is_narrowed_and_never_a_float_zero(check):
    scene = rsacheck.load_scene(GAME)
    assert scene.eval("(exp(1) + 1e-200) - exp(1 + 0 * pi)") == pytest.approx(1e-200, abs=0)
    assert scene.eval("exp(1e-100) - 1") == pytest.approx(1e-100, abs=0)
    assert abs(scene.eval("exp(-938)") / Decimal(-938).exp() - 1) < 1e-15
    assert [each.approx for each in check("exp(-938) > 0").values.values()] == [None]


CORPUS = {"language_models": {"lm": {"kind": "ngram", "order": 2, "text": "2 cats"}}}


def test_a_number_from_a_corpus_finds_its_utterances():
    scene = rsacheck.load_scene(CORPUS | {"utterances": ["2 cats", "3 cats"]})
    assert scene.eval('completions(argmax(lm(* | ""))[0])') == ["2 cats"]


def test_a_misspelling_is_refused_beside_a_number_from_a_corpus(check):
    scene = CORPUS | {"utterances": ["2 cats"], "define": {"then(a, b)": "append(a, b)"}}
    assert "cast" in check('then(argmax(lm(* | ""))[0], "cast") not in utterances', scene).message


def test_a_language_model_never_sees_another_utterances_spelling():
    with pytest.raises(rsacheck.InputError, match="both 02 and 2"):
        rsacheck.load_scene(CORPUS | {"utterances": ["02 cats", "2 dogs"]})


@pytest.mark.parametrize(
    "base", [{"parameters": {"k1": 1}}, {"domains": {"k2": [1]}}, {"define": {"j": 1}}]
)
def test_a_childs_series_never_loses_in_silence(child, base):
    series = {"k{n}": 5} | ({"k1{n}": 6} if "define" in base else {})
    with pytest.raises(rsacheck.InputError, match="named both"):
        child(base, {"define": series})


def test_a_childs_lexicon_revives_no_older_one(child, write):
    write(json.dumps(GAME), "first.yaml")
    with pytest.raises(rsacheck.InputError, match="lacks every"):
        child({"extends": "first.yaml", "define": {"meaning(u, w)": 1}}, {"lexicon": {"some": 1}})


def test_a_parameter_of_an_entry_that_is_replaced_is_no_slip(child):
    assert child(GAME | {"parameters": {"cost": 1}, "cost": "cost"}, {"cost": 0}).eval("cost") == 1


def test_a_slip_is_found_beside_a_broken_scene(report):
    scenes = {"mine": GAME | {"parameters": {"alhpa": 2}}, "broken": {"wrolds": []}}
    assert report(scenes=scenes, findings={"f": "mine.alpha == 1"}).findings[0].verdict == "error"


@pytest.mark.parametrize(
    ("more", "claim"),
    [
        ({"lexicon": {"that is true": ["a"]}}, "a.old != true"),
        ({"define": {"c(r)": {"? {old: True}": 1, "else": 0}}}, "c(record(old=true)) == 0"),
    ],
)
def test_another_languages_truth_value_does_not_hide(more, claim):
    scene = rsacheck.load_scene({"worlds": {"a": {"old": "True"}}} | more)
    with pytest.raises(rsacheck.InputError, match="write true"):
        scene.eval(claim)


@pytest.mark.parametrize("size", [3, 60, 300])
def test_a_negative_meaning_is_refused_unread_at_any_size(check, size):
    scene = {"worlds": f"range(1, {size})", "utterances": f"range(1, {size})"}
    scene |= {"parameters": {"top": 2 * size}, "define": {"meaning(u, w)": "top - u - w"}}
    assert check("meaning(1, 1) > 0", scene).verdict == "proved"
    assert "negative" in check("meaning(1, 1) > 0", scene, with_={"top": 2 * size - 1}).message


def test_scenes_that_differ_by_a_lookalike_do_not_agree(report):
    scenes = {"one": {"parameters": {"p": True}}, "two": {"parameters": {"p": 1}}}
    assert "differs" in report(scenes=scenes, findings={"f": "p == 1"}).findings[0].message


def test_the_counterexample_is_the_scene_whose_cost_is_read(report):
    scenes = {"free": {"cost": 0}, "costly": {"cost": 1}, "odd": {"define": {"meaning(u, w)": 1}}}
    law = {"claim": "costly.cost(x1) == 0", "for_scenes": SMALL}
    [finding] = report(scenes=scenes, findings={"f": law}).findings
    assert rsacheck.load_scene(finding.counterexample["scene"]).eval("cost(x1)") == 1
