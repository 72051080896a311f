"""Write further workloads: NAME.yaml and any tables for rsacheck, NAME.json for further_numpy.py.

    python further.py FOLDER SEED [NAME...]

Each findings file claims that one number lies within 1e-6, relative, of NumPy's answer.
A NAME is MODEL-SIZE, at any size; without names, each model is written at the sizes in SIZES.
"""

import sys
from itertools import chain
from pathlib import Path

import further_numpy
from writing import block, listed, mapped, write


def write_table(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")


def channel(words, rng, path):
    """Bergen and Goodman (2015): each of three words may be misheard as a similar one."""
    count = 5 * words**2
    slots = [[f"{role}{i}" for i in range(words)] for role in ("subject", "verb", "object")]
    true_of = [
        [[w for w in range(count) if w % words == i or rng.random() < 0.2] for i in range(words)]
        for _ in slots
    ]
    prior = [rng.randint(1, 9) for _ in range(count)]
    d = {"words": words, "true_of": true_of, "prior": prior, "noise": 0.1, "alpha": 2, "meant": 0}
    entries = [
        (x, listed(f"e{w}" for w in ws))
        for slot, rows in zip(slots, true_of, strict=True)
        for x, ws in zip(slot, rows, strict=True)
    ]
    scene = block(f"""
        parameters: {{alpha: {d["alpha"]}, noise: {d["noise"]}}}
        worlds: {listed(f"e{w}" for w in range(count))}
        prior: {mapped((f"e{w}", x) for w, x in enumerate(prior))}
        lexicon: {mapped(entries)}
        utterances: phrases({", ".join(map(listed, slots))})
        define:
          sound(word): {mapped((x, i) for slot in slots for i, x in enumerate(slot))}
          confusion(x, y): noise^abs(sound(x) - sound(y))
        agents:
          Noise(heard in utterances | u): >
            product(confusion(tokens(u)[i], tokens(heard)[i]) for i in range(0, 2))
          L0(w | heard in utterances): >
            prior(w) * sum(Noise(heard | u) * meaning(u, w) for u in utterances)
          S1(u | w): exp(alpha * sum(Noise(heard | u) * log(L0(w | heard)) for heard in utterances))
          L1(w | heard in utterances): >
            prior(w) * sum(S1(u | w) * Noise(heard | u) for u in utterances)
        """)
    return d, scene, 'L1(e0 | "subject0 verb0 object0")'


def knowledge(objects, rng, path):
    """Goodman and Stuhlmüller (2013): numerals from a speaker who has seen only some objects."""
    d = {
        "objects": objects,
        "rate": rng.randint(50, 70) / 100,
        "alpha": 3,
        "said": objects // 3,
        "meant": objects // 2,
    }
    scene = block(f"""
        parameters: {{alpha: {d["alpha"]}, total: {objects}, rate: {d["rate"]}}}
        worlds: range(0, {objects})
        utterances: range(0, {objects})
        prior: choose(total, w) * rate^w * (1 - rate)^(total - w) / 2 + 1 / (2 * (total + 1))
        domains:
          counts: range(0, {objects})
        define:
          meaning(u, w): w >= u
          hypergeometric(seen, access, w): >
            choose(w, seen) * choose(total - w, access - seen) / choose(total, access)
            if seen <= access and seen <= w and access - seen <= total - w else 0
        agents:
          Belief(w | seen in counts, access in counts): prior(w) * hypergeometric(seen, access, w)
          S1(u | seen in counts, access in counts): >
            exp(alpha * sum(Belief(w | seen, access) * log(L0(w | u)) for w in worlds))
          L1(w, access in counts | u): >
            prior(w)
            * sum(hypergeometric(seen, access, w) * S1(u | seen, access) for seen in counts)
        """)
    return d, scene, f"L1({d['meant']}, _ | {d['said']})"


def questions(count, rng, path):
    """Hawkins et al. (2015): questions about stock, chosen by the value of their answers."""
    items, goals = [f"item{i}" for i in range(count)], [f"goal{i}" for i in range(count)]
    rates = [rng.randint(20, 80) / 100 for _ in items]
    values = [[rng.randint(1, 50) / 10 for _ in items] for _ in goals]
    worth = [mapped(zip(items, row, strict=True)) for row in values]
    d = {"rates": rates, "values": values, "alpha": 3, "cost": 0.1}
    scene = block(f"""
        parameters: {{alpha: {d["alpha"]}, effort: {d["cost"]}}}
        worlds: subsets(items)
        utterances: range(0, 2)
        prior: product(rate(x) if x in w else 1 - rate(x) for x in items)
        domains:
          items: {listed(items)}
          goals: {listed(goals)}
          questions: "[q for q in subsets(items) if 1 <= count(q) <= 2]"
        define:
          rate(x): {mapped(zip(items, rates, strict=True))}
          worth(g, x): {mapped(zip(goals, worth, strict=True))}
          payoff(g, x, w): worth(g, x) if x in w else -1
          answer(q, w): count(x for x in q if x in w)
          chance(u, q): sum(prior(w) for w in worlds if answer(q, w) == u)
          value_before(g): max(sum(prior(w) * payoff(g, x, w) for w in worlds) for x in items)
          value_after(g, q, u): >
            max(sum(L0(w | q, u) * payoff(g, x, w) for w in worlds) for x in items)
          gain(q, g): sum(chance(u, q) * value_after(g, q, u) for u in utterances) - value_before(g)
        agents:
          L0(w | q in questions, u): prior(w) * (answer(q, w) == u)
          Questioner(q in questions | g in goals): exp(alpha * (gain(q, g) - effort * count(q)))
          Answerer(g in goals | q in questions): Questioner(q | g)
        """)
    return d, scene, "Answerer(goal0 | [item0, item1])"


def generics(properties, rng, path):
    """Tessler and Goodman (2019): a prevalence prior and 20 rated generics for each property."""
    bins, names = min(100, 4 * properties), [f"property{i}" for i in range(properties)]
    d = {"bins": bins, "alpha": 2.5, "cost": 0.5, "lapse": 0.05}
    for column, low, high in [("mix", 10, 90), ("a", 100, 600), ("b", 100, 600)]:
        d[column] = [rng.randint(low, high) / 100 for _ in names]
    d["property"] = [i for i in range(properties) for _ in range(20)]
    d["bin"] = [rng.randrange(bins) for _ in d["property"]]
    d["rating"] = [round(0.6 * i / bins + rng.uniform(0, 0.4), 2) for i in d["bin"]]
    write_table(
        Path(f"{path}-priors.csv"),
        "property,mix,a,b",
        zip(names, d["mix"], d["a"], d["b"], strict=True),
    )
    trials = zip((names[i] for i in d["property"]), d["bin"], d["rating"], strict=True)
    write_table(Path(f"{path}-trials.csv"), "property,bin,rating", trials)
    scene = block(f"""
        parameters: {{alpha: {d["alpha"]}, lapse: {d["lapse"]}}}
        worlds: range(1/{2 * bins}, {2 * bins - 1}/{2 * bins}, 1/{bins})
        utterances: [generic, silence]
        cost: {{generic: {d["cost"]}}}
        data:
          priors: {{file: {path.name}-priors.csv, key: property}}
          trials: {path.name}-trials.csv
        domains:
          thresholds: range(0, {bins - 1}/{bins}, 1/{bins})
          properties: "[row.property for row in priors]"
        define:
          predicted(trial): >
            lapse / 2 + (1 - lapse) * S2(generic | (trial.bin + 1/2) / {bins}, trial.property)
        agents:
          Stable(w | f in properties): w^(priors[f].a - 1) * (1 - w)^(priors[f].b - 1)
          Transient(w): (1 - w)^49
          Prevalence(w | f in properties): >
            priors[f].mix * Stable(w | f) + (1 - priors[f].mix) * Transient(w)
          L0(w | u, t in thresholds, f in properties): Prevalence(w | f) * (u == silence or w > t)
          S1(u | w, t in thresholds, f in properties): softmax_score(L0(w | u, t, f), cost(u))
          L1(w, t in thresholds | u, f in properties): Prevalence(w | f) * S1(u | w, t, f)
          S2(u | w, f in properties): L1(w, _ | u, f)
        """)
    return d, scene, "correlation([predicted(r) for r in trials], [r.rating for r in trials])"


def convention(count, rng, path):
    """Hawkins et al. (2023): a partner's lexicon, learnt from a fading memory of 30 rounds."""
    words, objects = [f"label{i}" for i in range(count)], [f"tangram{i}" for i in range(4)]
    said = [0, *(rng.randrange(count) for _ in range(29))]
    history = [(u, u % 4 if rng.random() < 0.9 else rng.randrange(4)) for u in said]
    d = {
        "words": count,
        "objects": 4,
        "history": history,
        "alpha": 2,
        "slack": 0.1,
        "memory": 0.9,
        "simplicity": 0.5,
    }
    rounds = (
        f"'record(said={words[u]}, target={objects[w]}, age={29 - i})'"
        for i, (u, w) in enumerate(history)
    )
    scene = block(f"""
        parameters: {mapped((name, d[name]) for name in ("alpha", "slack", "memory", "simplicity"))}
        worlds: {listed(objects)}
        utterances: {listed(words)}
        domains:
          lexica: grid({", ".join(f"{x}=worlds" for x in words)})
        define:
          history: {listed(rounds)}
          named(lex): count(w for w in worlds if any(lex[u] == w for u in utterances))
        agents:
          L0(w | u, lex in lexica): 1 if lex[u] == w else slack
          S1(u | w, lex in lexica): L0(w | u, lex)^alpha
          Belief(lex in lexica): >
            exp(-simplicity * named(lex))
            * product(S1(r.said | r.target, lex)^(memory^r.age) for r in history)
          L1(w | u): exp(alpha * sum(Belief(lex) * log(S1(u | w, lex)) for lex in lexica))
        """)
    return d, scene, f"L1({objects[history[0][1]]} | label0)"


def colours(steps, rng, path):
    """Zaslavsky et al. (2018): the complexity of naming a CIELAB grid with Gaussian terms."""
    terms = [
        [rng.randint(5, 95), rng.randint(-70, 70), rng.randint(-70, 70), rng.randint(18, 35)]
        for _ in range(3 * steps)
    ]
    d = {"steps": steps, "terms": terms, "alpha": 1.5}
    foci = (
        (f"term{i}", "'record(L={}, a={}, b={}, width={})'".format(*term))
        for i, term in enumerate(terms)
    )
    axis = f"range(-80, 80, 160/{steps - 1})"
    scene = block(f"""
        parameters: {{alpha: {d["alpha"]}}}
        worlds: grid(L=range(0, 100, 100/{steps - 1}), a={axis}, b={axis})
        utterances: {listed(f"term{i}" for i in range(len(terms)))}
        prior: 1 + sqrt(w.a^2 + w.b^2) / 50
        define:
          focus(u): {mapped(foci)}
          distance(x, y): sqrt((x.L - y.L)^2 + (x.a - y.a)^2 + (x.b - y.b)^2)
          meaning(u, w): exp(-distance(w, focus(u))^2 / (2 * focus(u).width^2))
          complexity: sum(prior(w) * kl(S1(* | w), Usage(*)) for w in worlds)
        agents:
          Usage(u): sum(prior(w) * S1(u | w) for w in worlds)
        """)
    return d, scene, "complexity"


def numbers(largest, rng, path):
    """After Krifka (2007): round numbers are cheap and vague. Ten levels, each with lapses."""
    said = largest // 2
    d = {
        "largest": largest,
        "weber": rng.randint(2, 4) / 100,
        "lapse": 0.02,
        "alpha": 1.2,
        "depth": 10,
        "said": said,
        "meant": said + 1,
    }
    scene = block(f"""
        parameters: {mapped((name, d[name]) for name in ("alpha", "weber", "lapse"))}
        worlds: range(1, {largest})
        utterances: range(1, {largest})
        prior: 1 / w
        cost: (4 - roundness(word)) / 4
        define:
          roundness(u): sum(u % base == 0 for base in [5, 10, 50, 100])
          spread(u): 1/2 + weber * u * roundness(u)
          meaning(u, w): >
            normal_cdf((w + 1/2 - u) / spread(u)) - normal_cdf((w - 1/2 - u) / spread(u))
        agents:
          Literal(w | u): prior(w) * meaning(u, w)
          L0(w | u): (1 - lapse) * Literal(w | u) + lapse * prior(w)
          Ideal{{n}}(u | w): softmax_score(L{{n-1}}(w | u), cost(u))
          S{{n}}(u | w): (1 - lapse) * Ideal{{n}}(u | w) + lapse / count(utterances)
        """)
    never_certain = "all(S10(u | w) < 1 - lapse / 2 for u in utterances for w in worlds)"
    return d, scene, f"L10({d['meant']} | {said})", never_certain


def incremental(values, rng, path):
    """Cohn-Gordon et al. (2019): the accuracy of word-by-word agents at level 2."""
    features, count = ["size", "color", "material", "kind"], 4 * values**2
    objects = [[rng.randrange(values) for _ in features] for _ in range(count)]
    fidelity, prior = [0.8, 0.95, 0.85, 0.99], [rng.randint(1, 9) for _ in objects]
    costs = [[rng.randrange(5) / 10 for _ in range(values)] for _ in features]
    d = {
        "values": values,
        "objects": objects,
        "fidelity": fidelity,
        "prior": prior,
        "costs": costs,
        "alpha": 2,
    }
    slots = [[f"{f}{v}" for v in range(values)] for f in features]
    worlds = (
        (f"o{i}", mapped((f, f"{f}{v}") for f, v in zip(features, o, strict=True)))
        for i, o in enumerate(objects)
    )
    entries = (
        (x, f"{p} if w.{f} == {x} else 1 - {p}")
        for f, p, slot in zip(features, fidelity, slots, strict=True)
        for x in slot
    )
    scene = block(f"""
        parameters: {{alpha: {d["alpha"]}}}
        worlds: {mapped(worlds)}
        prior: {mapped((f"o{i}", x) for i, x in enumerate(prior))}
        lexicon: {mapped(entries)}
        utterances: phrases({", ".join(map(listed, slots))})
        cost: {mapped(zip(chain(*slots), chain(*costs), strict=True))}
        define:
          accuracy: >
            sum(prior(w) * S2_inc(u | w) * L2_inc(w | u) for w in worlds for u in utterances)
        """)
    return d, scene, "accuracy"


SIZES = {
    channel: [3, 12],
    knowledge: [9, 200],
    questions: [4, 15],
    generics: [3, 1000],
    convention: [3, 8],
    colours: [4, 40],
    numbers: [20, 1000],
    incremental: [2, 11],
}


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    write(SIZES, further_numpy.answer, *sys.argv[1:])
