"""A text's surprisal as a table with bars, and as JSON."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import asdict

from click import style

from rsacheck.language_models.settings import Provenance
from rsacheck.output import json_format
from rsacheck.output.text import one_line, table
from rsacheck.provers.results import Shown
from rsacheck.tools.explaining.profiles import Profile, ScoredWord

_BAR_CELLS = 24


def profile_lines(profile: Profile) -> Iterator[str]:
    exact = isinstance(profile.model, str)
    tallest = max([1.0, *(w.bits for w in profile.words if w.bits and math.isfinite(w.bits))])
    rows = [["word", "  bits", "", "probability" if exact else "tokens"]]
    rows += [
        [word.text, f"{_decimal(word.bits):>6}", _bar(word.bits, tallest), _parts(word)]
        for word in profile.words
    ]
    header, *lines = table(rows)
    yield from (style(header, bold=True), *lines, "")
    rates = [f"{_decimal(profile.bits_per_word)} a word"]
    rates += [] if exact else [f"{_decimal(profile.bits_per_token)} a token"]
    rates += [f"{_decimal(profile.bits_per_character)} a character"]
    perplexity = _decimal(profile.perplexity, ".4g" if profile.perplexity > 1e9 else ".1f")
    yield f"{_decimal(profile.bits)} bits: {', '.join(rates)}; perplexity {perplexity} a word"
    yield source_line(profile.model)


def source_line(model: Provenance | str) -> str:
    source = "computed exactly with" if isinstance(model, str) else "measured with"
    return style(one_line(f"{source} {model}"), dim=True)


def model_json(model: Provenance | str) -> json_format.Json:
    return {"description": model} if isinstance(model, str) else asdict(model)


def _decimal(number: float | None, form: str = ".2f") -> str:
    return "–" if number is None else "∞" if number == math.inf else format(number, form)


def _bar(bits: float | None, tallest: float) -> str:
    eighths = round(8 * _BAR_CELLS * min(max(bits or 0, 0) / tallest, 1))
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()


def _parts(word: ScoredWord) -> str:
    if word.probability:
        return word.probability.text
    return " + ".join(f"{text.replace(' ', '␣')} {_decimal(bits)}" for text, bits in word.tokens)


def profile_json(profile: Profile) -> json_format.Json:
    return {
        "version": 1,
        "model": model_json(profile.model),
        "words": [
            {
                "word": word.text,
                "bits": bits_json(word.bits),
                "probability": json_format.number(word.probability) if word.probability else None,
                "tokens": [{"token": text, "bits": bits_json(bits)} for text, bits in word.tokens],
            }
            for word in profile.words
        ],
        "bits": bits_json(profile.bits),
        "bits_per_word": bits_json(profile.bits_per_word),
        "bits_per_token": bits_json(profile.bits_per_token),
        "bits_per_character": bits_json(profile.bits_per_character),
        "perplexity": bits_json(profile.perplexity),
    }


def bits_json(value: float | None) -> json_format.Json | None:
    if value is None:
        return None
    return json_format.number(Shown("infinity", None, value if math.isfinite(value) else None))
