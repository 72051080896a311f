"""Scene files: how YAML is read, what each key means, and that a typo never passes."""

from fractions import Fraction as F

import pytest

import rsacheck

BASE = "worlds: [a, b]\nlexicon: {some: [a, b], every: [b]}\n"
UNGLOSSED = "worlds: [a, b]\nutterances: [some, every]\n"


@pytest.fixture
def load(write):
    return lambda text: rsacheck.load_scene(write(text, "scene.yaml"))


MEANINGS = {
    "exact numbers": (
        "parameters: {x: 0.1, y: 1/3, z: 1e-3, q: '010'}",
        "[x, y, z, q]",
        [F(1, 10), F(1, 3), F(1, 1000), 10],
    ),
    "one number, many spellings": (
        "worlds: ['1', 2]\nlexicon: {1.0: [1.0], 2: ['2.00']}\nutterances: ['1', 1.0 2]",
        '[L0(1 | 1), meaning("2", 4/2), "1 2.0" in utterances]',
        [1, 1, True],
    ),
    "YAML's other truth values are words": (
        "worlds: [no, yes, on, null, none, True, true]",
        "worlds",
        ["no", "yes", "on", "null", "none", "True", True],
    ),
    "case counts": ("worlds: [a, A]", "a == A", False),
    "anchors and merges": (
        "worlds:\n  a: &x {size: 1, color: red}\n  b: {<<: *x, size: 2}\n  c: *x",
        "[[w.size, w.color] for w in worlds]",
        [[1, "red"], [2, "red"], [1, "red"]],
    ),
    "defaults": (
        BASE,
        "[alpha, utterances, prior(a), cost(some)]",
        [1, ["some", "every"], F(1, 2), 0],
    ),
    "parameters of each kind": (
        BASE + "parameters: {lambda: 2, flag: true, goal: b}",
        "[lambda, flag, L0(goal | every)]",
        [2, True, 1],
    ),
    "a range of worlds": (
        "worlds: range(0, 3)\nlexicon: {some: w > 0}\nprior: w + 1",
        "L0(* | some)",
        {0: 0, 1: F(2, 9), 2: F(3, 9), 3: F(4, 9)},
    ),
    "a grid of worlds": (
        "worlds: grid(price=[50, 51], upset=[0, 1])\nlexicon: {50: w.price == 50}",
        "L0(record(upset=1, price=50) | 50)",
        F(1, 2),
    ),
    "unquoted comprehensions": (
        "worlds: [2 * x for x in range(1, 3)]\nlexicon:\n  big: [w for w in worlds if w > 2]\n"
        "define:\n  sums: [x + y for x in worlds for y in worlds if x + 2 < y]",
        "[worlds, L0(4 | big), sums]",
        [[2, 4, 6], F(1, 2), [8]],
    ),
    "utterances with for and in": (
        "utterances: [tea in bed, cake for me]",
        "utterances",
        ["tea in bed", "cake for me"],
    ),
    "degrees multiply": (
        "parameters: {e: 0.1}\nworlds: [a, b]\nlexicon: {x: {a: 1 - e}, y: {a: 1/2, b: 1}}",
        '[meaning("x y", a), meaning("x y", b)]',
        [F(9, 20), 0],
    ),
    "an utterance's own entry wins": (
        "worlds: [a, b]\nlexicon: {hot: [a], dog: [a], hot dog: [b]}",
        '[meaning("hot dog", b), meaning("dog hot", b)]',
        [1, 0],
    ),
    "attribute values are words unless listed": (
        "worlds: {a: {color: red, type: hat}, b: {color: blue, type: hat}}\nlexicon: {hat: [b]}",
        "[meaning(red, a), meaning(red, b), meaning(hat, a)]",
        [1, 0, 0],
    ),
    "an attribute value of two words": (
        "worlds: {a: {color: dark red}, b: {color: red, shade: dark}}",
        'L0(* | "dark red")',
        {"a": 1, "b": 0},
    ),
    "utterances by expression": (
        BASE + """utterances: phrases(["", every], [some])""",
        "utterances",
        ["some", "every some"],
    ),
    "the prior is normalised, and enters L0": (
        BASE + "prior: {a: 1, b: 3}",
        "[prior(b), L0(b | some)]",
        [F(3, 4), F(3, 4)],
    ),
    "costs add": (
        BASE + "cost: {some: 2}",
        '[cost("some every some"), cost(every), cost(STOP)]',
        [4, 0, 0],
    ),
    "a cost for each word leaves STOP free": (
        BASE + "cost: length(word) / 2",
        '[cost("some every"), cost(STOP)]',
        [F(9, 2), 0],
    ),
    "listed costs": (
        BASE + "utterances: [some, some every]\ncost: {some: 1, some every: 5, STOP: 2}",
        '[cost("some every"), cost(STOP), S1(some | a)]',
        [5, 2, 1],
    ),
    "alpha scales the cost": (
        BASE + "parameters: {alpha: 2}\ncost: {every: log(2)}",
        "S1(every | b)",
        F(1, 2),
    ),
    "domains in every form": (
        "domains:\n  xs: [p, q]\n  ys: range(1, 2)\n  zs: {r: {height: 4}}",
        "[xs, ys, zs, r.height]",
        [["p", "q"], [1, 2], ["r"], 4],
    ),
    "nested lists": (
        BASE + 'define:\n  xs: [1 + 1, [a, "some every"]]\n  ys:\n    - "some every"\n    - a',
        "[xs, ys]",
        [[2, ["a", "some every"]], ["some every", "a"]],
    ),
    "nested cases": (
        BASE + "define:\n  f(w, k): {a: {1: 10, else: k}, else: 7}\n  g(x): {true: 1, 0.5: 2}",
        "[f(a, 1), f(a, 2), f(b, 1), g(1 < 2), g(1/2), g(sqrt(2)^-2)]",
        [10, 2, 7, 1, 2, 2],
    ),
    "an agent by cases, with no givens": (BASE + "agents:\n  P(w): {a: 1, b: 4}", "P(a)", F(1, 5)),
    "replacing meaning, cost and prior": (
        UNGLOSSED
        + "define:\n  meaning(u, w): 1\n  prior(w): {a: 3, b: 1}\n  cost(u): {some: log(2), "
        "else: 0}",
        "[L0(a | every), S1(some | a)]",
        [F(3, 4), F(1, 3)],
    ),
    "a latent threshold": (
        "worlds: [1, 2]\nutterances: [tall]\ndomains: {ts: [0, 1]}\n"
        "define:\n  meaning(u, w, t): w > t\nagents:\n  L0(w | u, t in ts): meaning(u, w, t)",
        "[L0(2 | tall, 0), L0(2 | tall, 1)]",
        [F(1, 2), 1],
    ),
    "S1 wins over S{n}": (
        BASE + "agents:\n  S1(u | w): 1\n  S{n}(u | w): (u == some) * {n} + 1",
        "[S1(some | a), S2(some | a), L1(a | every)]",
        [F(1, 2), F(3, 4), F(1, 2)],
    ),
    "levels in a user's agent": (
        BASE + "agents:\n  B0(w): {a: 1, b: 1}\n  B{n}(w): B{n-1}(w) * (1 + (w == a))",
        "B3(a)",
        F(8, 9),
    ),
    "replacing softmax_score": (
        BASE + "define:\n  softmax_score(p, c): exp(alpha * log(p))\nparameters: {alpha: 0}",
        "S1(every | a)",
        F(1, 2),
    ),
    "the standard speaker is truthful at alpha 0": (
        BASE + "parameters: {alpha: 0}",
        "S1(every | a)",
        0,
    ),
    "an unasked word needs no entry": (BASE + "utterances: [some, odd]", "L0(a | some)", F(1, 2)),
}


@pytest.mark.parametrize("case", MEANINGS)
def test_what_a_scene_means(load, case):
    text, expression, expected = MEANINGS[case]
    assert load(text).eval(expression) == expected


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (BASE + "priors: 1", 3, 'did you mean "prior"'),
        (BASE + "worlds: [c]", 3, "repeated"),
        ("worlds: [1, 1.0]", 1, "repeated"),
        ("worlds: '[1, 2/2]'", 1, "repeated"),
        ("worlds: a, b", 1, "brackets"),
        ("worlds: []", 1, "empty"),
        (BASE + "utterances: [some every, some  every]", 3, "repeated"),
        (BASE + "utterances: [some STOP]", 3, "STOP"),
        ("worlds: [a]\nlexicon: {x: [b]}", 2, "not one of the worlds"),
        ("worlds: [a]\nlexicon: {x: {b: 1}}", 2, "not one of the worlds"),
        ("worlds: [a]\nlexicon: {x: a}", 2, r"write \[a\]"),
        ("worlds: [a]\nlexicon: {x: {a: -1}}", 2, "negative"),
        ("worlds: [a]\nlexicon: {x: {a: 0,5}}", 2, "point"),
        ("worlds: [x for x in [1, 2]]", 1, "quotes"),
        (BASE + "prior: {a: 1, b: 1, c: 1}", 3, "not one of the worlds"),
        (BASE + "prior: {a: 1}", 3, "leaves out"),
        (BASE + "prior: {a: 2, b: -1}", 3, "negative"),
        (BASE + "prior: {a: 0, b: 0}", 3, "0 in every world"),
        (BASE + "prior: [1, 2]", 3, "mapping"),
        (BASE + "cost: {evry: 1}", 3, 'did you mean "every"'),
        (BASE + "define:\n  f(u): {evry: 1, else: 0}", 4, 'did you mean "every"'),
        (BASE + "define:\n  f(x): {1: 1, 1.0: 2}", 4, "repeated"),
        (BASE + "define:\n  f(x): {[a, typo]: 1, else: 0}", 4, "typo"),
        (BASE + "define:\n  unused: alpah", 4, 'did you mean "alpha"'),
        (BASE + "define:\n  f(x): 1\n  f(x, y): 2", 5, "already"),
        (BASE + "parameters: {some: 1}", 3, "name of a word"),
        (BASE + "define: {a: 1}", 3, "name of a world"),
        (BASE + "domains: {every: [1]}", 3, "name of a word"),
        (BASE + "parameters:\n  alpha: 0,5", 4, "decimal comma"),
        (BASE + "parameters:\n  alpha: high", 4, "number"),
        (BASE + "agents:\n  A(t | w): 1", 4, "no domain"),
        (BASE + "agents:\n  A(t in thresholds | w): 1", 4, "thresholds"),
        (BASE + "extends: scene.yaml", 3, "extends itself"),
        (BASE + "extends: absent.yaml", 3, "does not exist"),
        ("worlds:\n\t- a", 2, "tabs"),
    ],
)
def test_a_typo_never_passes(load, text, line, message):
    with pytest.raises(rsacheck.InputError, match=message) as caught:
        load(text)
    assert caught.value.span().line == line


@pytest.mark.parametrize(
    ("text", "expression", "message"),
    [
        ("utterances: [some, odd]", "S1(some | a)", '"odd" has no lexicon entry'),
        ("utterances: [some every]\ncost: {some every: 1}", 'S1_inc("some every" | b)', "ignore"),
        ("agents:\n  L1(w, k in [1, 2] | u): k", "S2(some | a)", r"S2 .* replaces L1"),
        ("define:\n  meaning(u, w, t): 1", "S1(some | a)", "replaces meaning"),
        ("define:\n  f(w): {a: 1}", "f(b)", "no case"),
        ("", "S0(some | a)", "S0"),
    ],
)
def test_some_faults_show_only_when_used(load, text, expression, message):
    scene = load((UNGLOSSED if "meaning" in text else BASE) + text)
    with pytest.raises(rsacheck.InputError, match=message):
        scene.eval(expression)


def test_a_weight_made_negative_by_a_setting_is_refused(load):
    scene = load(BASE + "parameters: {p: 1/4}\nprior: {a: p, b: 1 - p}")
    with pytest.raises(rsacheck.InputError, match="negative"):
        scene.eval("prior(a)", p=2)


@pytest.mark.parametrize("entry", ["'[w]'", "1 if w == a else [a]"])
def test_a_list_of_worlds_cannot_depend_on_the_world(load, entry):
    with pytest.raises(rsacheck.InputError, match="depends on w"):
        load(f"worlds: [a, b]\nlexicon:\n  x: {entry}").eval("meaning(x, b)")


def test_a_row_is_about_the_member_as_the_domain_spells_it(load):
    scene = load("utterances: [1.50]\nagents:\n  A(k in [0, 1] | u): length(u)^k")
    assert scene.eval("A(1 | 1.5)") == F(4, 5)


def test_a_parameter_can_shape_a_domain(load):
    scene = load("parameters: {n: 2}\nworlds: range(1, n)")
    assert scene.eval("[prior(1), at(prior(1), n=5), prior(1)]") == [F(1, 2), F(1, 5), F(1, 2)]


def test_extends_merges_by_name_and_replaces_the_rest(write):
    write("x\n5\n", "base/table.csv")
    base = """
        worlds: [a, b]
        parameters: {p: 1, q: 2}
        lexicon: {some: [a, b], every: [b]}
        cost: {some: 1}
        domains: {xs: [1], ys: [2]}
        data: {table: table.csv}
        define:
          f(x): x
          g: 3
        agents:
          A(w): 1
        """
    write(base, "base/base.yaml")
    child = """
        extends: ../base/base.yaml
        parameters: {q: 20}
        lexicon: {every: [a]}
        cost: {every: 4}
        domains: {ys: [7]}
        define:
          f(x, y): x + y
        agents:
          A(u): u == some
        """
    scene = rsacheck.load_scene(write(child, "child/child.yaml"))
    assert scene.eval("[p, q, xs, ys, f(1, 2), g, A(some)]") == [1, 20, [1], [7], 3, 3, 1]
    assert scene.eval("[meaning(some, b), meaning(every, b), table[0].x]") == [1, 0, 5]
    assert scene.eval("[cost(some), cost(every)]") == [0, 4]
