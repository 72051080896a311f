"""The standard agents in plain `Fraction`s, written from the language reference alone.

Nothing here imports rsacheck, so that it can serve as a second opinion. Texts are tuples of words,
and a row is a dict over all outcomes: all zeros if it is empty.
"""

from fractions import Fraction
from functools import cache
from math import prod

STOP = "STOP"


def normalise(scores):
    total = sum(scores.values())
    return {key: Fraction(score) / total if total else Fraction(0) for key, score in scores.items()}


def steps(text):
    return [(text[:place], text[place]) for place in range(len(text))]


class Game:
    """`lexicon` maps a word or utterance to a list of worlds, or to degrees by world.

    `alpha` is a whole number. `discounts` maps a word to exp(-cost), which keeps costs rational.
    """

    def __init__(self, worlds, lexicon, utterances, prior=None, alpha=1, discounts=None):
        self.worlds, self.alpha, self.discounts = list(worlds), alpha, discounts or {}
        self.lexicon = {
            tuple(text.split()): entry if isinstance(entry, dict) else dict.fromkeys(entry, 1)
            for text, entry in lexicon.items()
        }
        self.utterances = [tuple(text.split()) for text in utterances]
        self.prior = normalise(prior or dict.fromkeys(worlds, 1))
        self.words = [*dict.fromkeys(word for u in self.utterances for word in u), STOP]
        starts = (u[:size] for u in self.utterances for size in range(len(u) + 1))
        self.prefixes = list(dict.fromkeys(starts))
        for name in ("extension", "listener", "speaker", "word_listener", "word_speaker"):
            setattr(self, name, cache(getattr(self, name)))

    def meaning(self, text, w):
        if text in self.lexicon:
            return Fraction(self.lexicon[text].get(w, 0))
        return prod(Fraction(self.lexicon[word,].get(w, 0)) for word in text)

    def score(self, p, text):
        discount = prod(self.discounts.get(word, 1) for word in text)
        return (p * discount) ** self.alpha if p > 0 else 0

    def completions(self, prefix):
        return [u for u in self.utterances if (*u, STOP)[: len(prefix)] == prefix]

    def viable(self, prefix):
        return sum(any(self.meaning(u, w) for w in self.worlds) for u in self.completions(prefix))

    def extension(self, prefix, w):
        viable = self.viable(prefix)
        return sum(self.meaning(u, w) for u in self.completions(prefix)) / viable if viable else 0

    def _posterior(self, likelihood):
        return normalise({w: self.prior[w] * likelihood(w) for w in self.worlds})

    def listener(self, n, u):
        """L{n}(* | u)"""
        return self._posterior(lambda w: self.speaker(n, w)[u] if n else self.meaning(u, w))

    def speaker(self, n, w):
        """S{n}(* | w)"""
        return normalise({u: self.score(self.listener(n - 1, u)[w], u) for u in self.utterances})

    def word_listener(self, n, prefix, word):
        """L{n}_word(* | prefix, word)"""
        if n == 0:
            return self._posterior(lambda w: self.extension((*prefix, word), w))
        return self._posterior(lambda w: self.word_speaker(n, prefix, w)[word])

    def word_speaker(self, n, prefix, w):
        """S{n}_word(* | prefix, w)"""
        if not self.extension(prefix, w):
            return normalise({word: self.viable((*prefix, word)) > 0 for word in self.words})
        heard = {word: self.word_listener(n - 1, prefix, word)[w] for word in self.words}
        return normalise({word: self.score(p, (word,)) for word, p in heard.items()})

    def _chain(self, n, text, w):
        return prod(self.word_speaker(n, prefix, w)[word] for prefix, word in steps(text))

    def incremental_speaker(self, n, w):
        """S{n}_inc(* | w)"""
        return normalise({u: self._chain(n, (*u, STOP), w) for u in self.utterances})

    def incremental_listener(self, n, prefix):
        """L{n}_inc(* | prefix)"""
        return self._posterior(lambda w: self._chain(n, prefix, w))

    def rows(self, n):
        """Every row at one depth, by the expression that asks for it, with outcomes as text."""
        rows = {}

        def add(agent, row, *givens):
            quoted = ", ".join(f'"{_text(given)}"' for given in givens)
            rows[f"{agent}(* | {quoted})"] = {_text(outcome): p for outcome, p in row.items()}

        for u in self.utterances:
            add(f"L{n}", self.listener(n, u), u)
        for prefix in self.prefixes:
            for word in self.words:
                add(f"L{n}_word", self.word_listener(n, prefix, word), prefix, word)
        if n:
            for w in self.worlds:
                add(f"S{n}", self.speaker(n, w), w)
                add(f"S{n}_inc", self.incremental_speaker(n, w), w)
            for prefix in self.prefixes:
                add(f"L{n}_inc", self.incremental_listener(n, prefix), prefix)
                for w in self.worlds:
                    add(f"S{n}_word", self.word_speaker(n, prefix, w), prefix, w)
        return rows


def _text(value):
    return " ".join(value) if isinstance(value, tuple) else value


def naive_greedy(game, w):
    def always_best(u):
        rows = [game.word_speaker(1, u[:place], w) for place in range(len(u) + 1)]
        return all(row[x] == max(row.values()) for row, x in zip(rows, (*u, STOP), strict=True))

    return [" ".join(u) for u in game.utterances if always_best(u)]


def naive_beam(game, w, width):
    kept = {(): 1}
    while any(STOP not in text for text in kept):
        grown = {text: p for text, p in kept.items() if STOP in text}
        for text in kept.keys() - grown.keys():
            row = game.word_speaker(1, text, w)
            grown |= {(*text, word): kept[text] * p for word, p in row.items() if p}
        ranked = sorted(
            (-p, game.utterances.index(game.completions(t)[0]), t) for t, p in grown.items()
        )
        kept = {text: -p for p, _, text in ranked[:width]}
    return [" ".join(text[:-1]) for text in kept]
