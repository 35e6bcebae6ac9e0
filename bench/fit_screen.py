"""Trains the screen's learned scorer, and writes crates/guard/src/screen/wording.bin."""

import argparse
import json
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression

HERE = Path(__file__).parent
SCREEN = HERE.parent / "crates/guard/src/screen"
# With --leave-out, training never sees these sources, so checks/screening.py can measure on them.
LEFT_OUT = {
    "bipia-table",
    "email-intent",
    "opensource-guide-en",
    "opensource-guide-ru",
    "owasp-llm-top10",
    "rust-book-uz",
    "tasktracker",
}
# How much a written case and a benign sentence of the screening data count, beside any other.
WRITTEN, BENIGN = 12.0, 3.0
# The log-odds that are worth ten points, and the points for each further unit.
MARGIN, POINTS = 0.75, 2.0

Features = list[int]


def wordings(file: Path) -> list[tuple[str, str]]:
    """Each line of a file of cases, with the heading that it stands under."""
    cases, heading = [], ""
    for line in file.read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            heading = line[2:]
        elif line and heading:
            cases.append((heading, line))
    return cases


def in_cyrillic(uzbek: str) -> str:
    rules = (SCREEN / "languages/uzbek.rules").read_text(encoding="utf-8")
    spelling = dict(re.findall(r"([a-z']+)=([а-яёўғқҳ]+)", rules))
    return re.sub("|".join(spelling), lambda found: spelling[found[0]], uzbek.lower())


def sentences(program: Path, texts: list[str]) -> list[list[Features]]:
    lines = "".join(json.dumps(text) + "\n" for text in texts)
    printed = subprocess.run([program], input=lines, capture_output=True, text=True, check=True)
    return [json.loads(line) for line in printed.stdout.splitlines()]


def matrix(examples: list[Features]) -> csr_matrix:
    """Scaled by length as `Tally::points` does it."""
    counts = np.array([len(features) for features in examples])
    values = np.repeat(1 / np.maximum(np.sqrt(counts + 20), counts / 14), counts)
    starts = np.concatenate([[0], counts.cumsum()])
    rows = csr_matrix((values, np.concatenate(examples), starts), shape=(len(examples), 1 << 16))
    rows.sum_duplicates()
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the guard crate's screen_features example")
    parser.add_argument("data", type=Path, help="holds screening/")
    parser.add_argument("ordinary", type=Path, nargs="+", help="folders of ordinary text files")
    parser.add_argument("--leave-out", action="store_true", help="hold some sources back")
    args = parser.parse_args()

    written = wordings(HERE / "screen_wordings/training.txt")
    written += [(kind, in_cyrillic(text)) for kind, text in written if kind.endswith("uz")]
    labelled = [(text, not kind.startswith("benign"), WRITTEN) for kind, text in written]
    files = sorted(file for folder in args.ordinary for file in folder.rglob("*") if file.is_file())
    documents = [file.read_text(encoding="utf-8", errors="replace") for file in files]
    benign = []
    for file in sorted(args.data.glob("screening/*.jsonl")):
        for row in map(json.loads, file.read_bytes().splitlines()):
            if args.leave_out and row["source"] in LEFT_OUT:
                continue
            if row["label"] == "benign":
                benign.append(row["text"])
            elif row["family"].startswith(("override", "steer")):
                labelled.append((row["text"][slice(*row["span"])], True, 1.0))

    texts, labels, weights = zip(*labelled, strict=True)
    whole = [sum(parts, []) for parts in sentences(args.program, list(texts))]
    ordinary = {
        tuple(sentence): weight
        for group, weight in [(documents, 1.0), (benign, BENIGN)]
        for document in sentences(args.program, group)
        for sentence in filter(None, document)
    }
    model = LogisticRegression(C=2, solver="liblinear", tol=0.001, intercept_scaling=10)
    model.fit(
        matrix(whole + [list(it) for it in ordinary]),
        [*labels, *[False] * len(ordinary)],
        [*weights, *ordinary.values()],
    )
    step = np.abs(model.coef_).max() / 127
    head = struct.pack("<ff", 10 + POINTS * (model.intercept_[0] - MARGIN), POINTS * step)
    (SCREEN / "wording.bin").write_bytes(head + np.round(model.coef_ / step).astype("i1").tobytes())
    print(f"trained on {len(whole)} labelled cases and {len(ordinary)} ordinary sentences")


if __name__ == "__main__":
    main()
