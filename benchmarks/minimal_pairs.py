"""The time of one claim over many minimal pairs with GPT-2, against minicons on their sentences.

python benchmarks/minimal_pairs.py PAIRS.jsonl    (BLiMP's format; needs the lm extra, and minicons)

Both models are loaded and warm before the clock starts. The time for rsacheck is that of `verify`,
with reading the files. minicons gets the sentences sorted by length, at its best batch size.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from minicons.scorer import IncrementalLMScorer

import rsacheck
from rsacheck.language_models.neural import NeuralModel
from rsacheck.language_models.settings import Checkpoint

MODEL = "openai-community/gpt2"
BATCH_SIZES = (16, 32, 64, 128)
ROUNDS = 3
CLAIM = 'sum(lm(r.sentence_good | "") > lm(r.sentence_bad | "") for r in pairs) == {}'


def minicons_count(scorer: IncrementalLMScorer, pairs: list[list[str]], size: int) -> int:
    texts = [text for pair in pairs for text in pair]
    texts.sort(key=lambda text: len(scorer.tokenizer.encode(text)))
    scores: dict[str, float] = {}
    for start in range(0, len(texts), size):
        batch = texts[start : start + size]
        found = scorer.sequence_score(batch, lambda logs: logs.sum().item(), bos_token=True)
        scores |= zip(batch, found, strict=True)
    return sum(scores[good] > scores[bad] for good, bad in pairs)


def main(table: Path) -> None:
    rows = map(json.loads, table.read_text(encoding="utf-8").splitlines())
    pairs = [[row["sentence_good"], row["sentence_bad"]] for row in rows]
    ours, theirs = NeuralModel(Checkpoint(MODEL)), IncrementalLMScorer(MODEL, "cpu")
    ours.score([["Warming up"], ["Warming down"]])
    count = minicons_count(theirs, pairs, BATCH_SIZES[0])
    models = {"lm": {"kind": "transformers", "model": MODEL}}
    scene = {"data": {"pairs": str(table)}, "language_models": models}
    times: dict[int | None, list[float]] = {size: [] for size in (None, *BATCH_SIZES)}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "pairs.yaml")
        file.write_text(json.dumps({"scene": scene, "findings": {"f": CLAIM.format(count)}}))
        for size in [*times] * ROUNDS:
            ours.network.forget()
            started = time.perf_counter()
            agrees = (
                minicons_count(theirs, pairs, size) == count if size else rsacheck.verify(file).ok
            )
            times[size].append(time.perf_counter() - started)
            assert agrees
    mine = min(times.pop(None))
    best = min(times, key=lambda size: min(times[size]))
    print(f"{count} of {len(pairs)} pairs; rsacheck {mine:.2f} s")
    peer = min(times[best])
    print(f"minicons {peer:.2f} s in batches of {best}; ratio {mine / peer:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve()) if sys.argv[1:] else sys.exit(__doc__)
