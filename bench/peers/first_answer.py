"""The peer for a first answer: PyMuPDF, bm25s and int8 onnxruntime vectors.

Usage: first_answer.py all|top QUESTION PDF. With `top`, only BM25's best 20 passages are encoded.
"""

import sys

import bm25s
import numpy as np
import pymupdf
import Stemmer
from vectors import onnx_embedder

PASSAGE_WORDS = 150


def main() -> None:
    encoded, question, path = sys.argv[1:]
    document = pymupdf.open(path)  # type: ignore[no-untyped-call]
    pages = [page.get_text().split() for page in document.pages()]  # type: ignore[no-untyped-call]
    passages = [
        " ".join(words[start : start + PASSAGE_WORDS])
        for words in pages
        for start in range(0, len(words), PASSAGE_WORDS)
    ]
    stemmer = Stemmer.Stemmer("english")
    index = bm25s.BM25()
    index.index(bm25s.tokenize(passages, stemmer=stemmer, show_progress=False), show_progress=False)
    asked = bm25s.tokenize(question, stemmer=stemmer, show_progress=False)
    most = len(passages) if encoded == "all" else min(20, len(passages))
    by_words = index.retrieve(asked, k=most, show_progress=False).documents[0]
    vectors = onnx_embedder()([question, *(passages[number] for number in by_words)])
    vector_ranks = np.argsort(np.argsort(-vectors[1:] @ vectors[0]))
    fused = 1 / (60 + vector_ranks) + 1 / (60 + np.arange(most))
    print(passages[by_words[fused.argmax()]])


if __name__ == "__main__":
    main()
