"""A peer for vectors: all-MiniLM-L6-v2 on int8 onnxruntime.

Usage: vectors.py FOLDER, to embed each paragraph of its files.
It prints the seconds that embedding alone took.
"""

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import numpy.typing as npt
import onnxruntime
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import Tokenizer, Truncation

Vectors = npt.NDArray[np.float32]
BATCH = 4


def model_file(name: str) -> str:
    """Asks the hub only for what is not in the cache."""
    cached = try_to_load_from_cache("Xenova/all-MiniLM-L6-v2", name)
    return cached if isinstance(cached, str) else hf_hub_download("Xenova/all-MiniLM-L6-v2", name)


def onnx_embedder() -> Callable[[Sequence[str]], Vectors]:
    tokenizer = Tokenizer.from_file(model_file("tokenizer.json")).compile()
    session = onnxruntime.InferenceSession(model_file("onnx/model_quantized.onnx"))

    def embed(texts: Sequence[str]) -> Vectors:
        encodings = tokenizer.encode_batch(texts, padding=None, truncation=Truncation(256))
        tokens = [encoding.ids for encoding in encodings]
        # Texts of like length go together, so that little is padded.
        order = sorted(range(len(texts)), key=lambda index: len(tokens[index]))
        vectors = np.zeros((len(texts), 384), np.float32)
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            ids = np.zeros((len(batch), len(tokens[batch[-1]])), np.int64)
            for row, index in enumerate(batch):
                ids[row, : len(tokens[index])] = tokens[index]
            mask = (ids > 0).astype(np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            vectors[batch] = (session.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return vectors

    return embed


def main() -> None:
    files = sorted(Path(sys.argv[1]).iterdir())
    texts = [text for file in files for text in file.read_text(encoding="utf-8").split("\n\n")]
    embed = onnx_embedder()
    start = time.perf_counter()
    embed(texts)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
