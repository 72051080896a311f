"""`for_scenes`, against a brute-force enumerator and the naive agents."""

import itertools
import json
import re
from functools import cache

import pytest
from naive import Game
from paths import CASES

import rsacheck
from rsacheck.provers.proving import symmetry, wording

LAWS = CASES / "all_scenes" / "laws.yaml"
SMALL = {"worlds": 2, "words": 2, "utterances": 3, "length": 2}
NEVER_LIES = "all(S1_inc(u | w) == 0 for u in utterances for w in worlds if meaning(u, w) == 0)"


def subsets(items, most):
    return [c for size in range(1, most + 1) for c in itertools.combinations(items, size)]


@cache
def every_scene(worlds, words, utterances, length):
    """Triples of worlds, lexicon and utterances, from the language reference alone."""
    found = []
    for n, k in itertools.product(range(1, worlds + 1), range(1, words + 1)):
        ws, xs = [f"w{i + 1}" for i in range(n)], [f"x{i + 1}" for i in range(k)]
        texts = [u for size in range(1, length + 1) for u in itertools.permutations(xs, size)]
        for us in subsets(texts, utterances):
            if {x for u in us for x in u} != set(xs):
                continue
            for extensions in itertools.product(subsets(ws, n), repeat=k):
                lexicon = dict(zip(xs, map(list, extensions), strict=True))
                true_of = [set(ws).intersection(*(lexicon[x] for x in u)) for u in us]
                if all(true_of) and set().union(*true_of) == set(ws):
                    found.append((ws, lexicon, [" ".join(u) for u in us]))
    return found


def shape(scene):
    """The same for two scenes just if one is a renaming of the other."""
    worlds, lexicon, utterances = scene
    return min(
        (
            tuple(sorted(tuple(map(order.index, u.split())) for u in utterances)),
            tuple(sorted(tuple(w in lexicon[x] for x in order) for w in worlds)),
        )
        for order in itertools.permutations(lexicon)
    )


def scenes_counted(result):
    return int(re.search(r"([0-9,]+) (sampled )?scene", result.summary)[1].replace(",", ""))


def found_scene(result):
    scene = result.counterexample["scene"]
    return scene["worlds"], scene["lexicon"], scene["utterances"]


def size(scene):
    return len(scene[0]), len(scene[2])


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [(1, 1, 1, 1), (3, 2, 9, 3), (2, 3, 2, 3), (3, 3, 3, 1)])
def test_every_scene_is_counted_once(check, sizes):
    bounds, expected = dict(zip(SMALL, sizes, strict=True)), every_scene(*sizes)
    named, unnamed = (check(c, for_scenes=bounds) for c in ("w1 in worlds", "count(worlds) > 0"))
    assert (named.verdict, named.method) == ("proved", "exhaustive")
    assert scenes_counted(named) == len(expected)
    assert scenes_counted(unnamed) == len(set(map(shape, expected)))
    assert "up to renaming" in unnamed.summary
    assert "up to renaming" not in named.summary
    assert list(map(int, re.findall("[0-9]+", named.conditions))) == list(sizes)


def best(row):
    return [outcome for outcome, p in row.items() if p == max(row.values())]


def true_words(game, w):
    return sum(game.meaning(x, w) for x in game.lexicon)


def size_of(game, u):
    return sum(game.meaning(u, w) for w in game.worlds)


TRUE_WORDS = {"define": {"n(w)": "sum(meaning(x, w) for x in words if x != STOP)"}}

# A claim, its scene, and the same claim about a naive game.
ORDER_FREE = [
    (
        NEVER_LIES,
        None,
        lambda g: all(
            g.meaning(u, w) or not p
            for w in g.worlds
            for u, p in g.incremental_speaker(1, w).items()
        ),
    ),
    (
        "all(argmax(S1_inc(* | w)) == argmax(S1(* | w)) for w in worlds)",
        None,
        lambda g: all(best(g.incremental_speaker(1, w)) == best(g.speaker(1, w)) for w in g.worlds),
    ),
    (
        "all(L1(* | u) == L0(* | u) for u in utterances)",
        None,
        lambda g: all(g.listener(1, u) == g.listener(0, u) for u in g.utterances),
    ),
    (
        "max(n(w) for w in worlds) == min(n(w) for w in worlds)",
        TRUE_WORDS,
        lambda g: len({true_words(g, w) for w in g.worlds}) == 1,
    ),
]
# Most are true of the one renaming that a careless search would try.
ORDER_BOUND = [
    (claim, scene, lambda g: true_words(g, "w1") <= true_words(g, g.worlds[-1]))
    for claim, scene in [
        ("n(worlds[0]) <= n(worlds[-1])", TRUE_WORDS),
        ("all(n(w1) <= n(w) for w in worlds)", TRUE_WORDS),
        ("all(n(v) <= n(w) for w in worlds for v in worlds if record(w1=1, w2=0)[v])", TRUE_WORDS),
        (
            "all(n(v) <= n(w) for w in worlds for v in worlds if first(v))",
            {"define": {**TRUE_WORDS["define"], "first(w)": {"w1": True, "else": False}}},
        ),
        (
            "all(n(target) <= n(w) for w in worlds)",
            {**TRUE_WORDS, "parameters": {"target": "w1"}},
        ),
        (
            "[w for w in worlds if n(w) < 2] + [w for w in worlds if n(w) == 2] == worlds",
            TRUE_WORDS,
        ),
        (
            "at(ranked, k=1) == at(ranked, k=2)",
            {
                **TRUE_WORDS,
                "parameters": {"k": 1},
                "domains": {
                    "ranked": "[w for w in worlds if n(w) < k] + [w for w in worlds if n(w) >= k]"
                },
            },
        ),
    ]
] + [
    (
        "all(meaning(utterances[0], w) for w in worlds) or count(utterances) > 2",
        None,
        lambda g: size_of(g, g.utterances[0]) == len(g.worlds) or len(g.utterances) > 2,
    ),
    (
        'all(u != "x2 x1" for u in utterances)',
        None,
        lambda g: ("x2", "x1") not in g.utterances,
    ),
    ("worlds[0] in worlds", None, lambda g: True),
]


@pytest.mark.parametrize(("claim", "scene", "holds"), ORDER_FREE + ORDER_BOUND)
def test_verdicts_agree_with_brute_force(check, claim, scene, holds):
    failures = [each for each in every_scene(*SMALL.values()) if not holds(Game(*each))]
    result = check(claim, scene, for_scenes=SMALL)
    assert result.verdict == ("refuted" if failures else "proved"), result.message
    if failures:
        assert found_scene(result) in failures
        assert size(found_scene(result)) == min(map(size, failures))


@pytest.mark.parametrize(
    "claim",
    [
        "any(1 / (2 - n(w)) > 0 for w in worlds) or true",
        "1 in [1 if n(w) < 2 else [1] for w in worlds]",
    ],
)
def test_a_claim_undefined_in_only_some_orders_is_an_error(check, claim):
    bounds = {**SMALL, "assume": "any(n(w) < 2 for w in worlds)"}
    result = check(claim, TRUE_WORDS, for_scenes=bounds)
    assert result.verdict == "error"
    assert "in the scene {worlds: [w1, w2]" in result.message


@pytest.mark.parametrize(
    ("claim", "scene"),
    [
        ("all(u in beam(S1_word, w, 1) for w in worlds for u in greedy(S1_word, w))", None),
        ("all(count(greedy(S1_word, w)) < 3 for w in worlds)", None),
        ("all(S1(u | w) <= 1/2 or u == x1 for u in utterances for w in worlds)", None),
        ("all(max(S1(u | w) for u in utterances) > 1/4 for w in worlds)", {"cost": {"x2": 1}}),
        ("all(entropy(S1(* | w)) < 2 for w in worlds)", {"cost": "1/2"}),
        ("all(S1(u | w) > 0 for u in utterances for w in worlds)", None),
    ],
)
def test_renaming_changes_no_verdict(check, monkeypatch, claim, scene):
    quick = check(claim, scene, for_scenes=SMALL)
    monkeypatch.setattr(symmetry, "is_symmetric", lambda *_: False)
    slow = check(claim, scene, for_scenes=SMALL)
    assert quick.verdict == slow.verdict
    assert quick.verdict in ("proved", "refuted"), quick.message
    if quick.counterexample:
        assert size(found_scene(quick)) == size(found_scene(slow))


@pytest.mark.parametrize(
    "claim",
    [
        "S{k}_inc(u | w) == 0 or meaning(u, w) > 0",
        "(L{k}(w | u) > 0) == (L{k-1}(w | u) > 0)",
        "argmax(S{k}(* | w)) == argmax(S{k}(* | w))",
    ],
)
def test_a_computed_level_is_searched_up_to_renaming(check, claim):
    law = f"all({claim} for k in [1, 2] for u in utterances for w in worlds)"
    written_out = check("all(S2(u | w) <= 1 for u in utterances for w in worlds)", for_scenes=SMALL)
    result = check(law, for_scenes=SMALL)
    assert (result.verdict, result.summary) == ("proved", written_out.summary)
    assert "up to renaming" in result.summary


THREES = {"worlds": 3, "words": 3, "utterances": 3, "length": 2}
# Only scenes large enough for lanes can count against a claim.
LARGE = "count(worlds) < 3 or count(utterances) < 3"
PAIRS = "for u in utterances for w in worlds"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "scene", "verdict"),
    [
        (f"all((L2(w | u) > 0) == (L0(w | u) > 0) {PAIRS})", None, "proved"),
        (f"all(L{{k}}(w | u) <= 1 for k in range(1, 2) {PAIRS})", None, "proved"),
        (f"any(L1(w | u) < 1 and L1(w | u) > 0 {PAIRS})", None, "refuted"),
        # The rest hold of one-word utterances only.
        ("all(count(tokens(u)) == 1 for u in utterances)", None, "refuted"),
        ("count(words) == count(utterances) + 1", None, "refuted"),
        ("all(cost(u) == 1 for u in utterances)", {"cost": 1}, "refuted"),
        (f"all((S1_inc(u | w) == S1(u | w)) {PAIRS})", None, "refuted"),
    ],
)
def test_languages_share_lanes_only_if_wording_cannot_matter(
    check, monkeypatch, claim, scene, verdict
):
    quick = check(f"{LARGE} or {claim}", scene, for_scenes=THREES)
    monkeypatch.setattr(wording, "ignores_wording", lambda *_: False)
    slow = check(f"{LARGE} or {claim}", scene, for_scenes=THREES)
    assert quick.verdict == verdict, quick.message
    assert (quick.summary, quick.counterexample) == (slow.summary, slow.counterexample)


FEWEST = "min(size(v) for v in worlds)"


@pytest.mark.parametrize(
    ("read", "entries"),
    [
        ("f{k}", {"f{n}": FEWEST, "f3": "size(worlds[0])"}),
        ("f{k}", {"f{n}": "g{n-1}", "g{n}": FEWEST, "g2": "size(worlds[0])"}),
        ("f{k}", {"f{n}": "size(g{n-1}[0])", "g{n}": "[]", "g0": "[]", "g2": "worlds"}),
        ("f{k}", {"f{n}": "size(g{n-2}[0])", "g{n}": "worlds"}),
        ("size(f{k}[0])", {"f{n}": "g{n-1}", "g{n}": "[]", "g0": "[]", "g2": "worlds"}),
        ("size(w{k-2})", {}),
    ],
)
def test_one_level_that_reads_the_order_keeps_every_renaming(check, read, entries):
    """At level 3 each reads the first world, which has the fewest words in just one renaming."""
    define = {"size(w)": "count(x for x in words if x != STOP and meaning(x, w) > 0)", **entries}
    bounds = {"worlds": 2, "words": 2, "utterances": 2, "length": 1}
    claim = f"all({read} == {FEWEST} for k in [3])"
    assert check(claim, {"define": define}, for_scenes=bounds).verdict == "refuted"


def test_one_agent_that_reads_the_order_keeps_every_renaming(check):
    scene = {"agents": {"L3(w | u)": "w == worlds[0]"}}
    law = "all(L{k}(w | u) <= 1 for k in [1, 3] for u in utterances for w in worlds)"
    result = check(law, scene, for_scenes=SMALL)
    assert result.summary == f"in all {len(list(every_scene(*SMALL.values())))} scenes"


@pytest.mark.slow
def test_the_sample_cases_pass(cli):
    assert cli("verify", CASES / "all_scenes", CASES / "generation").exit_code == 0


@pytest.mark.parametrize(
    ("name", "expected"),
    [("speakers_always_agree", (1, 3)), ("listeners_of_a_prefix_agree", (2, 2))],
)
def test_a_smallest_counterexample_is_saved_and_replays(cli, check, tmp_path, name, expected):
    [result] = rsacheck.verify(f"{LAWS}::{name}").findings
    assert size(found_scene(result)) == expected
    saved = tmp_path / "saved.yaml"
    assert cli("explore", f"{LAWS}::{name}", "--save", saved).exit_code == 0
    [claim] = result.claims
    assert check(claim, "saved.yaml").verdict == "refuted"
    assert cli("eval", saved, claim).stdout.strip() == "false"
    assert cli("show", saved).exit_code == 0


def test_assume_keeps_just_the_scenes_that_satisfy_it(check):
    result = check("w2 in worlds", for_scenes={**SMALL, "assume": "count(worlds) == 2"})
    assert result.verdict == "proved"
    assert scenes_counted(result) == sum(len(s[0]) == 2 for s in every_scene(*SMALL.values()))


@pytest.mark.slow
@pytest.mark.parametrize("sampled", [{}, {"examples": 20}])
def test_vacuity_is_about_all_the_scenes_together(check, sampled):
    bounds = {**SMALL, **sampled}
    for result in (
        check("true", for_scenes={**bounds, "assume": "count(worlds) > 2"}),
        check("all(false for w in worlds if count(worlds) > 2)", for_scenes=bounds),
        check("any(true for w in worlds if count(worlds) > 2)", for_scenes=bounds),
    ):
        assert result.verdict == "error"
        assert "vacuous" in result.message
    pairs = "for w in worlds for v in worlds if v != w"
    assert check(f"all(prior(w) == prior(v) {pairs})", for_scenes=bounds).ok
    result = check(f"any(prior(w) == prior(v) {pairs})", for_scenes=bounds)
    assert result.verdict == "refuted", result.message
    assert size(found_scene(result)) == (1, 1)


def test_a_fold_that_no_order_reaches_is_not_vacuous(check):
    claim = "any([true, all(false for w in worlds if false)])"
    assert check(claim, for_scenes=SMALL).verdict == "proved"


def test_with_and_for_all_reach_every_scene(check):
    claim = "all(S1(u | w) <= 2/3 for u in utterances for w in worlds if n(w) == 2)"
    bounds = {"worlds": 2, "words": 2, "utterances": 2, "length": 1}
    # At best one word is twice as informative as the other: 2^alpha / (2^alpha + 1).
    assert check(claim, TRUE_WORDS, for_scenes=bounds).verdict == "proved"
    assert check(claim, TRUE_WORDS, for_scenes=bounds, with_={"alpha": 2}).verdict == "refuted"
    assert check(claim, TRUE_WORDS, for_scenes=bounds, for_all="0 < alpha < 1/2").ok
    result = check(claim, TRUE_WORDS, for_scenes=bounds, for_all="alpha > 0")
    assert result.verdict == "refuted"
    assert set(result.counterexample) == {"scene", "parameters"}


def test_a_sample_is_observed_and_never_proved(check):
    result = check(NEVER_LIES, for_scenes={**SMALL, "worlds": 4, "examples": 30, "priors": True})
    assert (result.verdict, result.method, result.ok) == ("observed", "sampling", True)
    assert scenes_counted(result) == 30


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "key"),
    [
        ("all(prior(w) == 1 / count(worlds) for w in worlds)", "priors"),
        ("all(meaning(u, w) in [0, 1] for u in utterances for w in worlds)", "graded"),
    ],
)
def test_priors_and_degrees_vary_only_if_asked(check, claim, key):
    bounds = {**SMALL, "examples": 30}
    assert check(claim, for_scenes=bounds).verdict == "observed"
    first, second = (check(claim, for_scenes={**bounds, key: True}) for _ in range(2))
    assert first.verdict == "refuted"
    assert json.dumps(first.counterexample) == json.dumps(second.counterexample)
    assert rsacheck.load_scene(first.counterexample["scene"]).eval(claim) is False


def test_an_undecided_scene_is_not_a_proof(check):
    claim = "count(worlds) == 1 or sqrt(3 + 2 * sqrt(2)) == 1 + sqrt(2)"
    result = check(claim, for_scenes={"worlds": 2, "words": 1, "utterances": 1, "length": 1})
    assert result.verdict == "unknown"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bounds", "scene", "claim", "message"),
    [
        ({"worlds": 2}, None, "true", "no bound on words"),
        ({**SMALL, "worlds": 0}, None, "true", "worlds"),
        ({**SMALL, "examples": 2, "assume": "false"}, None, "true", "no sampled scene"),
        ({**SMALL, "graded": True}, None, "true", "needs examples"),
        ({**SMALL, "assume": "count(worlds)"}, None, "true", "true or false"),
        (SMALL, None, "w3 in worlds", "w3"),
        (SMALL, None, "prior(w2) > 0", "in the scene {worlds: [w1]"),
        (SMALL, {"prior": "1"}, "true", "uniform prior"),
        (SMALL, {"parameters": {"w2": 1}}, "w2 == 1", "w2"),
        (SMALL, {"define": {"x2": 1}}, "true", "x2"),
    ],
)
def test_bad_input_is_an_error(check, bounds, scene, claim, message):
    result = check(claim, scene, for_scenes=bounds)
    assert result.verdict == "error"
    assert message in result.message
