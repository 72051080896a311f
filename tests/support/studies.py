"""Hypothesis strategies of small scenes with their own entries, and of claims about them."""

from hypothesis import strategies as st

from rsacheck.provers.checking.sampling import small_scenes

SPEAKERS = [
    {},
    {"S{n}(u | w)": "exp(alpha * (log(L{n-1}(w | u)) - cost(u))) * bonus{n}"},
    {"S1(u | w)": "L0(w | u)^alpha + noise * meaning(u, w)"},
    {"S2(u | w)": "sqrt(L1(w | u))", "L0(w | u)": "meaning(u, w) + noise"},
]
# `@` marks where a scene's name may stand.
NUMBERS = [
    "@L0(w1 | @utterances[0])",
    "@S1(@utterances[0] | w1)",
    "@S2(@utterances[-1] | w1)",
    "@L1(w1 | @utterances[-1])",
    "@L2(@worlds[-1] | @utterances[0])",
    "@S1_inc(@utterances[0] | w1)",
    "at(@S1(@utterances[0] | w1), alpha=3)",
    "max(@L1(w | @utterances[0]) for w in @worlds)",
    "sum(@prior(w) * @meaning(x1, w) for w in @worlds)",
    "entropy(@S1(* | w1))",
    "count(@steps_up) / 4",
    "@bonus2 - @cost(x1)",
    "exp(1) + 1e-70 - exp(1)",
    "1/2",
]


@st.composite
def own_entries(draw):
    """All that a scene says besides its worlds, lexicon and utterances."""
    return {
        "parameters": {
            "alpha": draw(st.sampled_from(["1", "2", "5/2"])),
            "noise": draw(st.sampled_from(["0", "1/10"])),
            "k1": "2",
        },
        "cost": draw(st.sampled_from(["0", "1/3", "log(2)"])),
        "domains": {"steps_up": "range(1, reach1)"},
        "define": {"bonus{n}": "1 + noise * {n}", "reach{n}": "k{n} + 1 if {n} == 1 else 1"}
        if draw(st.booleans())
        else {"bonus{n}": "1", "reach1": "k1"},
        "agents": draw(st.sampled_from(SPEAKERS)),
    }


def scenes():
    data = small_scenes(3, 3, 3, 2, True, True).map(lambda scene: scene.as_mapping())
    return st.builds(lambda made, own: {**made, **own}, data, own_entries())


def claims():
    number, relation = st.sampled_from(NUMBERS), st.sampled_from([">", "<=", "==", "!="])
    return st.builds("{} {} {}".format, number, relation, number)


def bare(claim):
    return claim.replace("@", "")
