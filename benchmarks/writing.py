"""Writes the files of a workload: its findings, and the same model as JSON for its peers."""

import json
import random
import textwrap
from pathlib import Path


def listed(items):
    return f"[{', '.join(map(str, items))}]"


def mapped(pairs):
    return "{" + ", ".join(f"{key}: {value}" for key, value in pairs) + "}"


def block(text):
    return textwrap.dedent(text).strip("\n")


def write(all_sizes, answer, folder, seed, *names):
    Path(folder).mkdir(parents=True, exist_ok=True)
    makers = {make.__name__: make for make in all_sizes}
    for name in names or [
        f"{make.__name__}-{size}" for make, sizes in all_sizes.items() for size in sizes
    ]:
        kind, size = name.split("-")
        path = Path(folder, name)
        data, scene, query, *others = makers[kind](int(size), random.Random(seed), path)
        data["kind"] = kind
        value = answer(data)
        low, high = sorted([value * (1 - 1e-6), value * (1 + 1e-6)])
        claims = [
            f"value: {low:.12e} < {query} < {high:.12e}",
            *(f"everywhere: {claim}" for claim in others),
        ]
        findings = textwrap.indent("\n".join(claims), "  ")
        path.with_suffix(".yaml").write_text(
            f"scene:\n{textwrap.indent(scene, '  ')}\nfindings:\n{findings}\n"
        )
        path.with_suffix(".json").write_text(json.dumps(data))
