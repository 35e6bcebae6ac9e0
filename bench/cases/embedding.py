"""Embedding the same paragraphs in full, beside onnxruntime and sentence-transformers."""

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import targets
from harness import Cost, Setup, compare, measure

PEERS = Path(__file__).parent.parent / "peers"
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

    def peer(python: Path, script: str) -> Cost:
        cost = measure([python, PEERS / script, folder])
        return replace(cost, seconds=float(cost.output))

    peers = {"int8 onnxruntime": (partial(peer, Path(sys.executable), "vectors.py"), 1)}
    if setup.torch_python:
        peers["sentence-transformers"] = (partial(peer, setup.torch_python, "torch_vectors.py"), 5)
    else:
        print("\nsentence-transformers is left out: give --torch-python")
    title = f"Embedding {len(texts)} paragraphs"
    contenders = {f"{name}, embedding alone": run for name, (run, _) in peers.items()}
    ours, *costs = compare(
        title, {"lazaret index, whole process": lazaret, **contenders}, setup.rounds
    )
    for (name, (_, times)), theirs in zip(peers.items(), costs, strict=True):
        targets.faster(title, ours, name, theirs, times)
