"""Embedding the same paragraphs in full, beside onnxruntime and sentence-transformers."""

import json
import sys
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from harness import Cost, Setup, compare, measure

PEER = Path(__file__).parent.parent / "peers" / "vectors.py"
# Paragraphs of these lengths are one passage each, and in files this short no word is left out.
LENGTHS = range(400, 1000)
PARAGRAPHS_PER_FILE = 100


def run(setup: Setup) -> None:
    with (setup.data / "qa/squad2/corpus.jsonl").open(encoding="utf-8") as corpus:
        texts = [" ".join(json.loads(line)["text"].split()) for line in corpus]
    texts = [text for text in texts if len(text) in LENGTHS]
    folder = setup.scratch / "paragraphs"
    folder.mkdir()
    for start in range(0, len(texts), PARAGRAPHS_PER_FILE):
        text = "\n\n".join(texts[start : start + PARAGRAPHS_PER_FILE])
        (folder / f"{start}.txt").write_text(text, encoding="utf-8")

    def lazaret() -> Cost:
        cost = measure([setup.binary, "index", folder, "--json"], setup.fresh_home())
        if json.loads(cost.output)["vectors"] != len(texts):
            raise RuntimeError(f"expected {len(texts)} vectors, and got {cost.output}")
        return cost

    def peer(runtime: str) -> Cost:
        cost = measure([sys.executable, PEER, runtime, folder])
        return replace(cost, seconds=float(cost.output))

    runtimes = [
        name
        for name in ("onnxruntime", "sentence-transformers")
        if find_spec(name.replace("-", "_"))
    ]
    peers = {f"{name}, embedding alone": partial(peer, name) for name in runtimes}
    title = f"Embedding {len(texts)} paragraphs"
    compare(title, {"lazaret index, whole process": lazaret, **peers}, setup.rounds)
