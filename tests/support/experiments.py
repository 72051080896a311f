"""Invented experiments, and a plain float version of their speakers."""

import math
import random

SIZES, COLORS, NOUNS = ["big", "small"], ["red", "blue", "green"], ["pin", "cup"]

GRADED = {
    "data": {"trials": "trials.csv"},
    "for_each": "trial in trials",
    "parameters": {"alpha": 4, "x_size": 0.8, "x_color": 0.95, "price": 0.25},
    "worlds": ["target", "d1", "d2"],
    "domains": {"sizes": SIZES, "colors": COLORS},
    "utterances": "unique(u for w in worlds for u in "
    'phrases(["", parts(w)[0]], ["", parts(w)[1]], [parts(w)[2]]))',
    "cost": "price * (word in sizes + colors)",
    "define": {
        "parts(w)": 'split(trial[w], "_")',
        "graded(x, word, w)": "x if word in parts(w) else 1 - x",
        "degree(word, w)": "graded(x_size, word, w) if word in sizes "
        "else graded(x_color, word, w) if word in colors else word in parts(w)",
        "meaning(u, w)": "product(degree(word, w) for word in tokens(u))",
    },
    "observe": "S1_inc(trial.said | target)",
}


def speaker(display, by_words, alpha=4, x_size=0.8, x_color=0.95, price=0.25):
    """Of the display's first object."""
    phrases = {
        tuple(filter(None, (size, color, noun)))
        for own_size, own_color, noun in display
        for size in ("", own_size)
        for color in ("", own_color)
    }

    def meaning(phrase, thing):
        fidelity = dict.fromkeys(SIZES, x_size) | dict.fromkeys(COLORS, x_color)
        return math.prod(
            fidelity.get(word, 1) if word in thing else 1 - fidelity.get(word, 1) for word in phrase
        )

    def choice(options):
        """Each option has the phrases that it leads to, and its number of adjectives."""
        scores = {}
        for option, (reached, length) in options.items():
            degrees = [sum(meaning(each, thing) for each in reached) for thing in display]
            share = degrees[0] / sum(degrees)
            scores[option] = share**alpha * math.exp(-alpha * price * length) if share else 0
        return {option: score / (sum(scores.values()) or 1) for option, score in scores.items()}

    def next_word(prefix):
        going = [each for each in phrases if each[: len(prefix)] == prefix]
        words = {each[len(prefix)] for each in going}
        return choice(
            {w: ([e for e in going if e[len(prefix)] == w], w not in NOUNS) for w in words}
        )

    if not by_words:
        found = choice({each: ([each], len(each) - 1) for each in phrases})
    else:  # a noun ends every phrase, so STOP is certain
        found = {
            each: math.prod(next_word(each[:i])[word] for i, word in enumerate(each))
            for each in phrases
        }
    return {" ".join(each): found[each] for each in sorted(phrases)}


def simulated(displays, trials, by_words, seed=0):
    """The text of trials.csv, and each trial's display and response."""
    chance, shown = random.Random(seed), []
    while len(shown) < displays:
        display = [tuple(map(chance.choice, (SIZES, COLORS, NOUNS))) for _ in range(3)]
        if len(set(display)) == 3:
            shown.append((display, speaker(display, by_words)))
    rows = []
    for display, row in chance.choices(shown, k=trials):
        rows.append((display, chance.choices([*row], row.values())[0]))
    lines = [f"{i},{','.join(map('_'.join, d))},{said}" for i, (d, said) in enumerate(rows)]
    return "\n".join(["id,target,d1,d2,said", *lines, ""]), rows


def log_likelihood(rows, by_words, **parameters):
    known = {}
    for display, _ in rows:
        if tuple(display) not in known:
            known[tuple(display)] = speaker(display, by_words, **parameters)
    return sum(math.log(known[tuple(display)][said]) for display, said in rows)
