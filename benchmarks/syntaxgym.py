"""The time to score SyntaxGym suites with GPT-2, against minicons on the same sentences.

python benchmarks/syntaxgym.py SUITE.json...    (needs the lm extra, and minicons)

Both models are loaded and warm before the clock starts, and both score every token. The time for
rsacheck includes reading the suites and judging their predictions. minicons gets each of several
batch sizes, with the sentences sorted by length to spare it padding, and its best time counts.
"""

import sys
import time
from pathlib import Path

from minicons.scorer import IncrementalLMScorer

from rsacheck.base.running.workers import core_count
from rsacheck.language_models.neural import NeuralModel
from rsacheck.language_models.settings import Checkpoint, Reading
from rsacheck.tools.syntaxgym.scoring import run_suite
from rsacheck.tools.syntaxgym.suites import read_suite

MODEL = "openai-community/gpt2"
BATCH_SIZES = (8, 32)
TARGET = 1.5


def main(paths: list[Path]) -> int:
    ours, theirs = (
        NeuralModel(Checkpoint(MODEL), Reading(bos=False)),
        IncrementalLMScorer(MODEL, "cpu"),
    )
    ours.score([["Warming up"]])
    theirs.token_score(["Warming up"])

    fed, started = ours.network.tokens_fed, time.perf_counter()
    results = [run_suite(read_suite(path), ours) for path in paths]
    seconds, fed = time.perf_counter() - started, ours.network.tokens_fed - fed

    items = [item for result in results for item in result.suite.items]
    texts = [sentence.text for item in items for sentence in item.conditions.values()]
    texts.sort(key=lambda text: len(theirs.tokenizer.encode(text)))
    times = []
    for size in BATCH_SIZES:
        started = time.perf_counter()
        batches = (texts[start : start + size] for start in range(0, len(texts), size))
        rows = [
            row
            for batch in batches
            for row in theirs.token_score(batch, surprisal=True, base_two=True)
        ]
        times.append(time.perf_counter() - started)
        print(f"minicons, batches of {size}: {times[-1]:.2f} s")

    difference = max(
        abs(mine - other)
        for (score,), row in zip(ours.score([[text] for text in texts]), rows, strict=True)
        for (_, mine), (_, other) in zip(score.tokens, row, strict=True)
        if mine is not None
    )
    print(f"rsacheck: {seconds:.2f} s, {min(times) / seconds:.2f} times as fast")
    print(f"{len(texts)} sentences, {sum(map(len, rows)):,} tokens, of which {fed:,} were fed")
    print(f"largest difference: {difference:.5f} bits a token; {core_count()} cores")
    print(", ".join(f"{r.suite.name} {r.correct}/{len(r.items)}" for r in results))
    return int(min(times) / seconds < TARGET)


if __name__ == "__main__":
    sys.exit(main([Path(name) for name in sys.argv[1:]]) if sys.argv[1:] else __doc__)
