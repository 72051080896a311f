"""The time of a pragmatic greedy decode of 20 GPT-2 tokens, against a script in torch.

python benchmarks/decoding.py    (needs the lm extra)

The script caches its keys and values, and feeds both prompts in one batch. Both models are loaded
and warm before the clock starts. The time for rsacheck is that of `verify`, with reading the file.
"""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import transformers

import rsacheck
from rsacheck.language_models.neural import NeuralModel
from rsacheck.language_models.settings import Checkpoint

MODEL, TOKENS, ALPHA, ROUNDS = "openai-community/gpt2", 20, 2, 5
PROMPTS = [f"There is a {colour} bus outside. Look at the" for colour in ("red", "yellow")]
SCENE = {
    "language_models": {"lm": {"kind": "transformers", "model": MODEL}},
    "parameters": {"alpha": ALPHA},
    "worlds": {"target": {"prompt": PROMPTS[0]}, "other": {"prompt": PROMPTS[1]}},
    "define": {"chance(t, prefix, w)": "lm(t | append(w.prompt, prefix))"},
    "agents": {
        "Hearer(w | t in vocabulary(lm), prefix)": "chance(t, prefix, w)",
        "Talker(t in vocabulary(lm) | prefix, w)": (
            f"(t == STOP) if count(tokens(prefix)) == {TOKENS} "
            "else chance(t, prefix, w) * Hearer(w | t, prefix)^alpha"
        ),
    },
}


@torch.inference_mode()
def by_hand(model: Any, tokenizer: Any) -> str:
    fed = torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(each)] for each in PROMPTS])
    past, said = None, []
    for _ in range(TOKENS):
        found = model(fed, past, use_cache=True, logits_to_keep=1)
        logs, past = found.logits[:, -1].log_softmax(-1), found.past_key_values
        said.append(int((logs[0] + ALPHA * logs.log_softmax(0)[0]).argmax()))
        fed = torch.tensor([said[-1:]] * len(PROMPTS))
    return str(tokenizer.decode(said))


def main() -> None:
    model = transformers.AutoModelForCausalLM.from_pretrained(MODEL).eval()
    tokenizer, ours = (
        transformers.AutoTokenizer.from_pretrained(MODEL),
        NeuralModel(Checkpoint(MODEL)),
    )
    ours.score([["Warming up"]])
    text = by_hand(model, tokenizer)
    claim = f"greedy(Talker, target) == [{json.dumps(text.strip())}]"
    mine, theirs = [], []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "decode.yaml")
        file.write_text(json.dumps({"scene": SCENE, "findings": {"f": claim}}))
        for _ in range(ROUNDS):
            ours.network.forget()
            started = time.perf_counter()
            report = rsacheck.verify(file)
            mine.append(time.perf_counter() - started)
            assert report.ok, report
            by_hand(model, tokenizer)
            theirs.append(time.perf_counter() - started - mine[-1])
    print(f"{text!r}\nrsacheck {min(mine):.2f} s ({mine[0]:.2f} s at first, to name the tokens)")
    print(f"torch {min(theirs):.2f} s; ratio {min(mine) / min(theirs):.2f}")


if __name__ == "__main__":
    main()
