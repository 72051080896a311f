"""Strategies of scores and models, and the graph's thresholds set so that they reach it."""

from contextlib import ExitStack, contextmanager
from unittest import mock

from hypothesis import strategies as st

from rsacheck.engines.graph import bounded, building, nodes, running, sums
from rsacheck.engines.lowering import (
    choices,
    columns,
    comparisons,
    expressions,
    lists,
    shortcut,
    weights,
)
from rsacheck.provers.checking.sampling import small_scenes

THRESHOLDS = {
    "as they are": {},
    "no plain parts": {
        (expressions, "FEW_CELLS"): 1,
        (comparisons, "FEW_PAIRS"): 0,
        (weights, "FEW_WORLDS"): 0,
        (building, "SMALLEST_FACTORED"): 0,
        (sums, "SMALLEST_GROUPED"): 0,
        (lists, "FEWEST_INDEXED"): 0,
    },
}
THRESHOLDS["in blocks"] = THRESHOLDS["no plain parts"] | {
    (running, "BLOCK"): 8,
    (running, "_BLOCKS_IN_A_PRODUCT"): 2,
    (bounded, "_FEWEST_USES"): 0,
    (nodes, "SMALLEST_STREAMED"): 6,
    (nodes, "SMALLEST_LARGE"): 8,
    (nodes, "LARGEST_STORED"): 20,
    (columns, "LARGEST_COLUMN"): 4,
    (choices, "LARGEST_COLUMN"): 4,
}
THRESHOLDS["sparse"] = THRESHOLDS["no plain parts"] | {(nodes, "SMALLEST_LARGE"): 8}
thresholds = st.sampled_from([*THRESHOLDS])


@contextmanager
def graph_at_any_size(name="no plain parts"):
    with ExitStack() as stack:
        for (module, constant), value in (THRESHOLDS[name] | {(shortcut, "LEAST_WORK"): 0}).items():
            stack.enter_context(mock.patch.object(module, constant, value))
        yield


ATOMS = [
    *("L0(w | u)", "L0(w | u)", "meaning(u, w)", "prior(w)", "cost(u)", "alpha", "noise", "t"),
    *("size(w)", "length(u)", "0", "1", "1/3", "-2", "900", "L0(w1 | u)", "J(w, _ | u)"),
    *("J(_, t | u)", "by_case(w, L0(w | u))", "entropy(L0(* | u))", "mean(J(_, * | u))"),
    *("variance(J(w, * | u))", "kl(L0(* | u), L0(* | utterances[0]))", "count(tokens(u))"),
    *("[length(u), size(w), 5][t]", "([size(w), 7][t - 1] if t > 0 else 2)"),
    *("probability(size(v) > t for v in L0(* | u))", "normal_pdf(L0(w | u), t, alpha + 1)"),
    "expected(s * size(v) for v, s in J(*, * | u) if s > 0 or v != w)",
    *("down(t, L0(w | u))", "[noise, L0(w | u), 2][t]", "floor(size(w) / 2 + t)", "choose(3, t)"),
    *("extension(u, w)", "S1_inc(u | w)", "at(L0(w | u) * alpha, alpha=t)", "Deep(w | u, t)"),
]
TESTS = [
    *("w == w1", "u in completions(x1)", "x1 in tokens(u)", "w in argmax(L0(* | u))", "t >= 1"),
    *("size(w) == t", "L0(* | u) == L0(* | utterances[0])", "[t, w] == [size(w), w]"),
]
NUMBERS = [
    *("({} + {})", "({} - {})", "({} * {})", "({} * {})", "({} / {})", "({})^({})", "({})^alpha"),
    *("({})^2", "({})^-1", "exp({})", "exp(alpha * ({} - {}))", "log({})", "sqrt({})", "abs({})"),
    *("surprisal({})", "normal_cdf({})", "max({}, {})", "min({}, {})", "unused({})"),
    *("softmax_score({}, {})", "exp({} * log({}))", "sum({} for w in worlds)", "mean([{}, {}])"),
    *("max({} for u in utterances)", "product({} for t in ts)", "mean({} for w in worlds)"),
    *("expected({} for w in L0(* | u))", "expected({} for t in J(_, * | u) if t >= noise)"),
    *("normal_pdf({}, 1, {})", "lgamma({})", "logistic({})", "beta_pdf({}, {}, 3/2)"),
    *("beta_cdf({}, {}, 2)", "variance([{} for t in ts])"),
    "sum(L0(v | u) * {} for v in worlds if size(v) % 2 == size(w) % 2)",
    *("(normal_cdf({}) - normal_cdf({}))", "sqrt({})^2", "2^log2({})", "(1/3)^(-{})"),
    "sum(L0(v | u) * log({}) for v in worlds)",
    "correlation([{} for t in ts], [{} + t for t in ts])",
]
GUARDED = [
    *("({1} if {0} else {2})", "({1} if {0} else 0)", "(({0}) * {1})", "(1 * ({0}))"),
    *("sum({1} for u in utterances if {0})", "count(w for w in worlds if {0})"),
    "min({1} for t in ts if {0})",
]
RELATIONS = [
    *("{} > 0", "{} > {}", "{} >= {}", "{} == {}", "{} != {}", "not {} < {}", "{} ~= 0.5"),
    *("any({} > {} for w in worlds)", "all({} <= {} for t in ts)", "({} > 0 and {} > 0)"),
    *("(w == w1 or {} > {})", "{} in [0, {}]"),
]


def _filled(forms, *parts):
    return st.builds(lambda form, *texts: form.format(*texts), st.sampled_from(forms), *parts)


def conditions(inner):
    return st.sampled_from(TESTS) | _filled(RELATIONS, inner, inner)


def numbers(most=5):
    """In `u`, `w` and `t`. They may be negative, infinite or undefined."""
    return st.recursive(
        st.sampled_from(ATOMS),
        lambda inner: (
            _filled(NUMBERS, inner, inner) | _filled(GUARDED, conditions(inner), inner, inner)
        ),
        max_leaves=most,
    )


def scores():
    return _filled(["{}", "abs({})", "exp({})", "meaning(u, w) * exp(-abs({}))"], numbers())


GAME = {
    "worlds": ["w1", "w2", "w3"],
    "lexicon": {"x1": ["w1", "w2"], "x2": {"w1": "1/4", "w2": 1, "w3": 1}, "x3": "size(w) > 0"},
    "utterances": ["x3", "x1", "x1 x2", "x2"],
}
ENTRIES = {
    "cost": "noise + 1/3",
    "domains": {"ts": [0, 1, 2], "names": ["w2"]},
    "define": {
        "size(w)": {"w1": 1, "w2": 2, "else": 5},
        "unused(x)": 1,
        "by_case(v, p)": {"w1": "p", "else": "p * p"},
        "down(n, p)": "p if n == 0 else p * down(n - 1, p) / 2",
    },
    "agents": {
        "J(w, t in ts | u)": "meaning(u, w) * (size(w) > t)",
        "Deep(w | u, t in ts)": "meaning(u, w) if t == 0 else Deep(w | u, t - 1)^2 * size(w)",
    },
}


@st.composite
def models(draw, score):
    """A scene whose agent `A(u | w, t)` has this score, under a listener `B(w, t | u)`."""
    drawn = small_scenes(3, 3, 4, 2, True, draw(st.booleans())).map(lambda each: each.as_mapping())
    data = draw(st.just(GAME) | drawn)
    parameters = {
        "alpha": draw(st.sampled_from(["1", "5/2", "2", "0", "-1", "40", "801/2"])),
        "noise": draw(st.sampled_from(["0", "1/8", "1"])),
    }
    own = {"A(u | w, t in ts)": score, "B(w, t in ts | u)": "prior(w) * A(u | w, t)"}
    return {**data, **ENTRIES, "parameters": parameters, "agents": ENTRIES["agents"] | own}
