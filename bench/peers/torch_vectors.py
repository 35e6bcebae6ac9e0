"""A peer for vectors: all-MiniLM-L6-v2 on sentence-transformers.

Usage: torch_vectors.py FOLDER, to embed each paragraph of its files.
It prints the seconds that embedding alone took.
"""

import sys
import time
from pathlib import Path

from sentence_transformers import SentenceTransformer

# On a CPU this is faster than the default of 32.
BATCH = 8


def main() -> None:
    files = sorted(Path(sys.argv[1]).iterdir())
    texts = [text for file in files for text in file.read_text(encoding="utf-8").split("\n\n")]
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    start = time.perf_counter()
    model.encode(texts, batch_size=BATCH)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
