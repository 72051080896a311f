"""Which edits `diff` takes for a weakening, and `--accept`. Each finding holds on both sides."""

import json
import os
from pathlib import Path

import pytest
from repositories import append, commit, enter_dresses, git

SCENE = {
    "parameters": {"alpha": 1, "k": 2},
    "worlds": ["a", "b"],
    "lexicon": {"x": ["a", "b"], "y": ["b"]},
}
LEANS = "L1(a | x) > L1(b | x)"
SMALL = {"worlds": 2, "words": 2, "utterances": 2, "length": 1}
LAW = "count(worlds) > 0"


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    enter_dresses(tmp_path, monkeypatch)


def save(finding, scene=SCENE, name="f.yaml"):
    Path(name).write_text(json.dumps({"scene": scene, "findings": {"f": finding}}))


@pytest.fixture
def edited(cli):
    """The status and the change, when a finding that was committed is replaced."""

    def edited(old, new, *options, scenes=(SCENE, SCENE)):
        save(old, scenes[0])
        commit()
        save(new, scenes[1])
        assert cli("verify", "f.yaml").exit_code == 0
        result = cli("diff", "HEAD", "f.yaml", "--format", "json", *options)
        return result.exit_code, next(iter(json.loads(result.stdout)["changes"]), None)

    return edited


def over(ranges, claim="k^2 >= 0", **keys):
    return {"claim": claim, "for_all": ranges, **keys}


def refuted(ranges):
    return over(ranges, "k < 1", expect="refuted")


def scenes(claim=LAW, expect="holds", **bounds):
    return {"claim": claim, "expect": expect, "for_scenes": {**SMALL, **bounds}}


def no_law(**bounds):
    return scenes("count(worlds) > 9", "refuted", **bounds)


def setting(**settings):
    return {"claim": LEANS, "with": settings}


WEAKER = {
    "a trivial claim": (LEANS, "1 == 1"),
    "a looser sign": (LEANS, LEANS.replace(">", ">=")),
    "a way out": (LEANS, f"{LEANS} or true"),
    "fewer places": ("1/2 ~= 0.50", "1/2 ~= 0.5"),
    "brackets that count": ("(1 + 2) * 3 > 0", "1 + 2 * 3 > 0"),
    "brackets on the right": ("3 - 2 - 1 >= 0", "3 - (2 - 1) >= 0"),
    "brackets round an or": ("(true or false) and true", "true or false and true"),
    "a quoted name": ('"x" == x', "x == x"),
    "a named argument": ("at(k, k=3) > 0", "at(k, alpha=3) > 0"),
    "a filter": ("all(i > 0 for i in [1, 2])", "all(i > 0 for i in [1, 2] if i > 1)"),
    "a dropped claim": ([LEANS, "1 < 2"], ["1 < 2"]),
    "a claim replaced by a copy": ([LEANS, "1 < 2"], ["1 < 2", "1 < 2"]),
    "a dropped control": tuple({"claim": c, "expect": "refuted"} for c in (["1>2", "2>3"], "1>2")),
    "a higher low end": (over("k > 0"), over("k > 1")),
    "a new high end": (over("k > 0"), over("0 < k < 9")),
    "an end that opens": (over("0 <= k <= 3"), over("0 <= k < 3")),
    "a shifted range": (over("0 < k < 3"), over("1 < k < 9")),
    "no range": (over("k > 0"), "k^2 >= 0"),
    "one range of two": (over(["k > 0", "alpha > 0"]), over("k > 0")),
    "another parameter's range": (over("k > 0"), over("alpha > 0")),
    "a new range that misses the old point": ("k^2 >= 0", over("k > 2")),
    "refuted in a wider range": (refuted("0 < k < 2"), refuted("0 < k < 3")),
    "refuted at a further end": (refuted("0 < k < 2"), refuted("0 < k <= 2")),
    "refuted in a new range": ({"claim": "k < 1", "expect": "refuted"}, refuted("k > 0")),
    "refuted outside the range": (refuted("3 < k < 4"), {"claim": "k < 1", "expect": "refuted"}),
    "another setting": (setting(alpha=2), setting(alpha=3)),
    "a new setting": (LEANS, setting(alpha=3)),
    "no setting": (setting(alpha=3), LEANS),
    "true for 1": (setting(k=1), setting(k=True)),
    **{f"fewer {n}": (scenes(**{n: SMALL[n] + 1}), scenes()) for n in SMALL},
    "one bound for another": (scenes(), scenes(worlds=1, words=3)),
    "no scenes": (scenes(), LAW),
    "scenes for the scene": (LAW, scenes()),
    "a new assumption": (scenes(), scenes(assume="count(worlds) > 1")),
    "another assumption": (scenes(assume="count(words) > 0"), scenes(assume="count(words) > 1")),
    "a sample": (scenes(), scenes(examples=5)),
    "a smaller sample": (scenes(examples=6), scenes(examples=5)),
    "uniform priors": (scenes(examples=5, priors=True), scenes(examples=5)),
    "no degrees": (scenes(examples=5, graded=True), scenes(examples=5)),
    "a proof without priors": (scenes(examples=5, priors=True), scenes()),
    "refuted in more scenes": (no_law(), no_law(worlds=3)),
    "a false claim rewritten": ("1 > 2", "1 == 1"),
    "a false range narrowed": (over("k > 0", "k > 1"), over("k > 1", "k > 1")),
}
NO_WEAKER = {
    "spacing": (LEANS, "L1( a|x )>\n  L1(b | x)"),
    "spare brackets": (LEANS, f"(({LEANS}))"),
    "brackets on the left": ("1 * 2 / 3 - 4 + 5 > 0", "(((1 * 2) / 3) - 4) + 5 > 0"),
    "brackets round an and": ("1 < 2 and 2 < 3 and 3 < 4", "(1 < 2 and 2 < 3) and 3 < 4"),
    "other quotes and powers": ('"x" == x and 2^2 > 0', "'x' == x and 2**2 > 0"),
    "notes": (LEANS, {"claim": LEANS, "says": "It leans.", "source": "Ours", "expect": "holds"}),
    "a further claim": (LEANS, ["1 < 2", LEANS]),
    "another order": ([LEANS, "1 < 2"], ["1 < 2", LEANS]),
    "a wider range": (over("1 < k < 2"), over("k > 0")),
    "an end that closes": (over("k > 0"), over("k >= 0")),
    "a range respelt": (over(["k > 1/2", "alpha > 0"]), over(["0 < alpha", "0.5 < k"])),
    "a new range around the old point": ("k^2 >= 0", over("k >= 2")),
    "refuted in a narrower range": (refuted("k > 0"), refuted("0 < k < 2")),
    "a setting respelt": (setting(alpha="1/2", k=1), setting(k=1, alpha=0.5)),
    "more scenes": (scenes(), scenes(worlds=3)),
    "an assumption respaced": (scenes(assume="count(words)>1"), scenes(assume="count(words) > 1")),
    "a larger sample": (scenes(examples=5), scenes(examples=6, priors=True)),
    "a proof for a sample": (scenes(examples=5), scenes()),
    "refuted in fewer scenes": (no_law(worlds=3), no_law()),
    "a claim that could not be read": ("1 <", "1 < 2"),
}


@pytest.mark.slow
@pytest.mark.parametrize("edit", WEAKER)
def test_a_weakening_fails_until_it_is_accepted(cli, edited, edit):
    status, change = edited(*WEAKER[edit])
    assert (status, "weakened" in change["kinds"], change["accepted"]) == (1, True, False)
    assert change["breaks"] and change["weakenings"]
    assert cli("diff", "HEAD", "f.yaml", "--accept", "f.yaml::f").exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize("edit", NO_WEAKER)
def test_what_takes_nothing_away_passes(edited, edit):
    status, change = edited(*NO_WEAKER[edit])
    assert (status, change["weakenings"] if change else []) == (0, [])


def test_a_false_finding_cannot_be_turned_into_a_control(edited):
    status, change = edited("1 > 2", {"claim": "1 > 2", "expect": "refuted"})
    assert (status, "flipped" in change["breaks"]) == (1, True)


def test_a_proof_that_becomes_an_observation(edited):
    status, change = edited(scenes(), scenes(worlds=3, examples=5))
    assert (status, change["old"]["verdict"], change["new"]["verdict"]) == (1, "proved", "observed")
    assert "it was proved, and is now only observed" in change["weakenings"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "old", "new", "status"),
    [
        ("leans", {"leans": LEANS}, {"leans": "true"}, 1),
        ("leans", {"leans": LEANS}, {"leans": f"( {LEANS} )"}, 0),
        ("gap > 0", {"gap": "L1(a | x) - L1(b | x)"}, {"gap": "1"}, 1),
        ("p", {"p": "q(1)", "q(n)": "n < 2"}, {"p": "q(1)", "q(n)": "n == n"}, 1),
        ("p(a) > p(b)", {"p(w)": "0.9 * L1(w | x) + 0.05"}, {"p(w)": "0.8 * L1(w | x) + 0.1"}, 1),
        ("gap(x) > 0", {"gap(u)": "L1(a | u) - L1(b | u)"}, {"gap(u)": "L1(a | u)"}, 1),
        ("miss < 1", {"miss": "abs(L1(a | x) - 1)"}, {"miss": "abs(L1(a | x) - 1) / 9"}, 1),
        ("abs(L1(a | x) - 1) < 1", {}, {"abs(z)": "0"}, 1),
        ("size > 0", {"size": "2"}, {"size": "3"}, 1),
        ("size > 0", {"size": "2", "other": "1"}, {"size": "2", "other": "2"}, 0),
        ("meaning(x, a)", {"meaning(u, w)": "u == x or w == b"}, {"meaning(u, w)": "u != y"}, 0),
    ],
)
def test_a_claim_stated_under_define(edited, claim, old, new, status):
    base = {"worlds": ["a", "b"], "utterances": ["x", "y"]} if "meaning" in claim else SCENE
    both = [{**base, "define": each} for each in (old, new)]
    assert edited(claim, claim, scenes=both)[0] == status


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "gaps", "status"),
    [
        ("m.gap > 0", {"m": "L1(a | x)", "n": "L0(b | x)"}, 0),
        ("m.gap > 0", {"m": "L1(a | x)", "n": "1", "further": "L1(b | x)"}, 0),
        ("m.gap > 0", {"m": "1", "n": "L1(a | x)"}, 1),
        ("m.twice(1) > 0", {"m": "1", "n": "L1(a | x)"}, 1),
    ],
)
def test_only_the_definition_in_the_scene_that_is_read_counts(cli, write, claim, gaps, status):
    def with_gaps(gaps):
        defined = {key: {"gap": gap, "twice(i)": "2 * i * gap"} for key, gap in gaps.items()}
        scenes = {key: {**SCENE, "define": each} for key, each in defined.items()}
        write(json.dumps({"scenes": scenes, "findings": {"f": claim}}), "f.yaml")

    with_gaps({"m": "L1(a | x)", "n": "1"})
    commit()
    with_gaps(gaps)
    assert cli("diff", "HEAD", "f.yaml").exit_code == status


def test_a_renamed_file_may_gain_a_claim(cli):
    save(LEANS)
    commit()
    os.remove("f.yaml")
    save([LEANS, "1 < 2"], name="g.yaml")
    assert cli("diff", "HEAD").exit_code == 0


def test_renamed_files_that_differ_only_in_a_range_are_told_apart(cli):
    save(over("k > 1"), name="a.yaml")
    save(over("k > 0"), name="b.yaml")
    commit()
    os.rename("a.yaml", "z.yaml")
    os.rename("b.yaml", "y.yaml")
    assert cli("diff", "HEAD").exit_code == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("findings", "weight", "status"),
    [({"f": LEANS}, 1, 0), ({"f": LEANS}, 100, 3), ({"g": "1 < 2"}, 1, 3)],
)
def test_mending_a_scene_that_is_now_refused_hides_no_loss(cli, write, findings, weight, status):
    save(LEANS, {**SCENE, "prior": {"a": 1, "b": weight}, "define": {"prior(w)": 1}})
    commit()
    mended = {**SCENE, "prior": {"a": 1, "b": weight}}
    write(json.dumps({"scene": mended, "findings": findings}), "f.yaml")
    assert cli("diff", "HEAD", "f.yaml").exit_code == status


@pytest.mark.slow
def test_a_move_hides_no_weakening(cli):
    save(over("k > 0"))
    commit()
    os.remove("f.yaml")
    save(over("k > 1"), name="g.yaml")
    assert cli("diff", "HEAD").exit_code == 1
    for file in ("f.yaml", "g.yaml"):
        assert cli("diff", "HEAD", "--accept", f"{file}::f").exit_code == 0
    os.remove("g.yaml")
    save(over("k > 0", ["k^2 >= 0", "k > 0"]), name="findings/f.yaml")
    assert cli("diff", "HEAD").exit_code == 0


@pytest.fixture
def two_lost(write):
    write("findings: {one: 1 < 2, two: 2 < 3, kept: 3 < 4}", "a.yaml")
    write("findings: {one: 4 < 5}", "b.yaml")
    commit()
    write("findings: {one: 1 == 1, kept: 3 < 4}", "a.yaml")


@pytest.mark.slow
@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_each_change_is_accepted_by_itself_and_listed(cli, two_lost, output_format):
    def diff(*accepted):
        options = [f"--accept={each}" for each in accepted]
        return cli("diff", "HEAD", *options, "--format", output_format)

    assert "--accept a.yaml" in diff().output
    assert diff("a.yaml::one").exit_code == diff("b.yaml::one", "a.yaml::two").exit_code == 1
    result = diff("./a.yaml::one", f"{Path.cwd()}/a.yaml::two")
    assert (result.exit_code, "2 accepted" in result.output) == (0, True)
    assert "accepted: it held, and was deleted" in result.output
    assert "accepted: it may have been weakened" in result.output


def test_accepting_from_a_subfolder_and_in_a_deleted_file(cli, two_lost, monkeypatch):
    git("checkout", "a.yaml")
    os.remove("b.yaml")
    monkeypatch.chdir("scenes")
    result = cli("diff", "HEAD", "..", "--accept", "../b.yaml::one", "--format", "json")
    [change] = json.loads(result.stdout)["changes"]
    assert (result.exit_code, change["accepted"], change["breaks"]) == (0, True, None)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("accepted", "message"),
    [("a.yaml::onw", 'did you mean "one"'), ("c.yaml::one", "names none"), ("a.yaml", "::NAME")],
)
def test_accept_must_name_a_finding(cli, two_lost, accepted, message):
    result = cli("diff", "HEAD", "--accept", accepted)
    assert (result.exit_code, message in result.output) == (2, True)


def test_accept_excuses_no_finding_that_fails(cli):
    target = "findings/dresses.yaml::incremental_prefers_bare_noun"
    result = cli("diff", "HEAD", "--accept", target)
    assert (result.exit_code, "Nothing to accept" in result.output) == (0, True)
    append("scenes/dresses.yaml", "parameters: {alpha: 2}\n")
    result = cli("diff", "HEAD", "--accept", target)
    assert (result.exit_code, "Not accepted" in result.output) == (1, True)


def test_a_finding_may_not_move_to_another_scene(cli):
    def save_in(chosen):
        findings = {"f": {"claim": LEANS, "scene": chosen}}
        scenes = {"one": SCENE, "two": SCENE}
        Path("f.yaml").write_text(json.dumps({"scenes": scenes, "findings": findings}))

    save_in("one")
    commit()
    save_in("two")
    result = cli("diff", "HEAD", "f.yaml")
    assert (result.exit_code, "its scene changed" in result.output) == (1, True)


def some(ranges, claim="k^2 >= 0", **keys):
    return {"claim": claim, "exists": ranges, **keys}


def nowhere(ranges, claim="k < 0"):
    return some(ranges, claim, expect="refuted")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        (over("k > 0"), over("k > 0", assume="k > 1"), 1),
        (over("k > 0", assume="k > 1"), over("k > 0", assume="k > 2"), 1),
        (over("k > 0", assume="k > 1"), over("k > 0", assume="(k>1)"), 0),
        (over("k < log(3)"), over("k < log(2)"), 1),
        (over("k < log(3)"), over("k < 1"), 1),
        (over("k < log(2)"), over("k < 1"), 0),
        (over("k <= 1"), over("k < log(3)"), 0),
        (over(["alpha > 0", "k >= alpha"]), over(["alpha > 0", "k > alpha"]), 1),
        (over(["alpha > 0", "k > alpha"]), over(["alpha > 0", "k >= alpha / 2"]), 0),
        (over(["alpha > 0", "k > 0"]), over(["alpha > 0", "k > alpha"]), 1),
        (over("k > 0"), some("k > 0"), 1),
        (some("k > 0"), over("k > 0"), 0),
        ("k^2 >= 0", some("k > 0"), 1),
        (some("k > 1"), some("k > 0"), 1),
        (some("k > 0"), some("k > 1"), 0),
        (nowhere("k > 0"), nowhere("k > 1"), 1),
        (nowhere("k > 1"), nowhere("k > 0"), 0),
        (nowhere("k > 0"), nowhere("k > 0", ["k < 0", "k > 1"]), 1),
    ],
)
def test_side_conditions(edited, old, new, status):
    assert edited(old, new)[0] == status


def test_a_definition_that_ends_a_range(edited):
    scenes = [{**SCENE, "define": {"limit": value}} for value in ("log(3)", "log(2)")]
    assert edited(over("k < limit"), over("k < limit"), scenes=scenes)[0] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (over("0 < k < 1"), over("0 < k < limit")),
        (over("0 < k < limit"), over("0 < k < limit")),
        (over("k > 0", assume="k < limit"), over("k > 0", assume="k < limit")),
        (over("k > 0", assume="k < alpha"), over("k > 0", assume="k < alpha")),
    ],
)
def test_a_limit_that_the_model_reads_too(edited, old, new):
    scenes = [
        {**SCENE, "parameters": {"alpha": x, "k": 2}, "cost": "limit", "define": {"limit": x}}
        for x in (2, "1/100")
    ]
    assert edited(old, new, scenes=scenes)[0] == 1


CLOSE = "abs(L1(a | x) - 3/4) < slack"
ALL_LIKELY = "all(L1(w | x) > 0 for w in checked)"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("claim", "old", "new"),
    [
        (CLOSE, {"define": {"slack": 0.01}}, {"define": {"slack": 0.5}}),
        (CLOSE, {"parameters": {"slack": 0.01}}, {"parameters": {"slack": 0.5}}),
        (CLOSE, {"parameters": {"slack": 0.01}}, {"define": {"slack": 0.5}}),
        (CLOSE, {"define": {"slack": 0.01}}, {"define": {"slack": 0.5}, "cost": "0 * slack"}),
        (ALL_LIKELY, {"define": {"checked": "[a, b]"}}, {"define": {"checked": "[a]"}}),
        (ALL_LIKELY, {"domains": {"checked": ["a", "b"]}}, {"domains": {"checked": ["a"]}}),
        (
            "all(n < 9 for n in checked)",
            {"domains": {"checked": "range(1, top)"}, "parameters": {"top": 5}},
            {"domains": {"checked": "range(1, top)"}, "parameters": {"top": 1}},
        ),
        (
            "L1(a | x) > strict.least",
            {"domains": {"standards": {"strict": {"least": 0.7}}}},
            {"domains": {"standards": {"strict": {"least": 0.1}}}},
        ),
        (
            "all(slack > 0 for slack in [1]) and 0 < slack",
            {"define": {"slack": 1}},
            {"define": {"slack": 2}},
        ),
    ],
)
def test_what_only_a_claim_reads_is_part_of_it(edited, claim, old, new):
    status, change = edited(claim, claim, scenes=[SCENE | old, SCENE | new])
    assert (status, "which states part of it" in change["weakenings"][0]) == (1, True)


def test_what_an_agent_reads_is_part_of_the_model(edited):
    both = [SCENE | {"parameters": {"slack": x}, "cost": "0 * slack"} for x in (0.01, 0.5)]
    assert edited(CLOSE, CLOSE, scenes=both)[0] == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("assume", "old", "new"),
    [
        ("k < max(tops)", {"domains": {"tops": [1, 9]}}, {"domains": {"tops": [1, 2]}}),
        ("k < count(worlds)", {"worlds": ["a", "b", "c"]}, {}),
        ("k < L1(a | x)", {}, {"prior": {"a": 1, "b": 9}}),
        ("k < L1(a | x)", {}, {"parameters": {"alpha": "1/2", "k": 2}}),
        ("k < L0(b | y)", {}, {"lexicon": {"x": ["a", "b"], "y": ["a", "b"]}}),
    ],
)
def test_all_that_an_assumption_reads_is_part_of_it(edited, assume, old, new):
    finding = over("k > 0", assume=assume)
    status, change = edited(finding, finding, scenes=[SCENE | old, SCENE | new])
    assert (status, "which limits its range" in change["weakenings"][0]) == (1, True)


@pytest.mark.slow
def test_a_table_that_an_assumption_reads(cli):
    Path("t.csv").write_text("top\n9\n")
    save(over("k > 0", assume="k < t[0].top"), SCENE | {"data": {"t": "t.csv"}})
    commit()
    assert cli("diff", "HEAD", "f.yaml").exit_code == 0
    Path("t.csv").write_text("top\n1\n")
    assert "t, which limits its range, changed" in cli("diff", "HEAD", "f.yaml").stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    "old",
    [
        "findings:\n  f: [1 < 2\n",
        "scene: {define: {slack: 0.01}, typo: 1}\nfindings:\n  f: 0 < slack\n",
    ],
)
def test_an_old_file_that_cannot_be_read_is_undecided(cli, old):
    Path("f.yaml").write_text(old)
    commit()
    save("0 < slack", {"define": {"slack": 5}})
    assert cli("diff", "HEAD").exit_code == 3
    assert cli("diff", "HEAD", "--accept", "f.yaml").exit_code == 0


@pytest.mark.parametrize(
    "claim", ["all(L1(a | x) > t.low for t in bars)", "L1(a | x) > get(p, low)"]
)
def test_an_attribute_that_only_a_claim_reads_is_part_of_it(edited, claim):
    scene = {
        "worlds": {"a": {"size": 1}, "b": {"size": 2}},
        "lexicon": {"x": "w.size > 0", "y": "w.size > 1"},
        "define": {"get(one, name)": "one[name]"},
    }
    scenes = [scene | {"domains": {"bars": {"p": {"size": 1, "low": x}}}} for x in (0.7, 0.1)]
    assert edited(claim, claim, scenes=scenes)[0] == 1
