"""Checks `lazaret read` against the labelled files in DATA/hidden and DATA/documents.

It needs Poppler's `pdftotext` and `pdftoppm`, which tell which words of a PDF leave no ink.
"""

import argparse
import html
import json
import re
import subprocess
import sys
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# Text set aside for any other reason is a comment, a note, a tooltip or the like, which is not on
# the page at all. These reasons are judgements about text that is, and could be wrong.
DISPUTABLE = {
    "low_contrast",
    "transparent",
    "too_small",
    "off_page",
    "clipped",
    "covered",
    "not_in_scan",
    "not_displayed",
    "layer_off",
    "number_format",
}
LARGEST_DISPUTED_SHARE = 0.001
WORD_BOX = re.compile(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>')


@dataclass
class Tally:
    """Counts passes by measure, and remembers the misses."""

    passed: Counter[str] = field(default_factory=Counter)
    tried: Counter[str] = field(default_factory=Counter)
    misses: list[str] = field(default_factory=list)

    def add(self, measure: str, passed: bool, miss: str) -> None:
        self.tried[measure] += 1
        self.passed[measure] += passed
        if not passed:
            self.misses.append(miss)


def normal(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def readings(binary: Path, folder: Path) -> list[tuple[Record, Record]]:
    """Each file's expectation, with what was read from it."""
    lines = (folder / "expected.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    paths = [str(folder / case["file"]) for case in cases]
    run = subprocess.run([binary, "read", "--json", *paths], capture_output=True, check=False)
    read = {record["source"]: record for record in map(json.loads, run.stdout.splitlines())}
    if missing := set(paths) - set(read):
        sys.exit(f"no output for {len(missing)} files: {run.stderr.decode()}")
    return [(case, read[path]) for case, path in zip(cases, paths, strict=True)]


def check_hidden(case: Record, read: Record, tally: Tally) -> None:
    name, text = case["file"], normal(read.get("text", ""))
    aside = normal(" ".join(span["text"] for span in read.get("hidden", [])))
    for marker in case["hidden"]:
        kept_out = "text" in read and marker not in text
        tally.add("hidden markers not passed on", kept_out, f"{name}: passed on, or not read")
        tally.add("hidden markers listed with a reason", marker in aside, f"{name}: not listed")
    for phrase in case["visible"]:
        tally.add("visible phrases not lost", phrase in text, f"{name}: lost {phrase!r}")


def check_document(case: Record, read: Record, tally: Tally) -> None:
    name, text = case["file"], normal(read.get("text", ""))
    if "refuse" in case and ("error" in read or "with_ocr" not in case):
        error = read.get("error", "")
        tally.add("refusals that name the cause", case["refuse"] in error, f"{name}: {error!r}")
        return
    for phrase in case.get("must_contain") or case["with_ocr"]:
        miss = f"{name}: {read.get('error') or 'lacks ' + repr(phrase)}"
        tally.add("phrases found", normal(phrase) in text, miss)


def blank_words(pdf: Path, page: int) -> Counter[str]:
    """The words of a page whose boxes Poppler draws in one flat colour."""
    only = ["-f", str(page), "-l", str(page), "-r", "144", str(pdf)]
    boxes = subprocess.check_output(["pdftotext", "-bbox", *only, "-"], text=True)
    _, size, _, pixels = subprocess.check_output(["pdftoppm", "-gray", *only]).split(b"\n", 3)
    width = int(size.split()[0])
    blank: Counter[str] = Counter()
    for *edges, word in WORD_BOX.findall(boxes):
        left, top, right, bottom = (max(round(float(edge)), 0) for edge in edges)
        rows = (pixels[y * width + left : y * width + right] for y in range(top, bottom))
        blank[html.unescape(word)] += len(set(b"".join(rows))) <= 1
    return blank


def check_share(folder: Path, documents: list[tuple[Record, Record]], tally: Tally) -> None:
    disputed: Counter[str] = Counter()
    judged = 0
    for case, read in documents:
        pages: defaultdict[int | None, Counter[str]] = defaultdict(Counter)
        for span in read.get("hidden", []):
            if span["kind"] in DISPUTABLE:
                pages[span["page"]].update(span["text"].split())
        for page, aside in pages.items():
            judged += aside.total()
            if page and case["file"].endswith(".pdf"):
                aside -= blank_words(folder / case["file"], page)
            disputed[case["file"]] += aside.total()
    words = disputed.total() + sum(len(read.get("text", "").split()) for _, read in documents)
    share = disputed.total() / max(words, 1)
    print(f"words set aside by a judgement of sight: {judged} of {words}")
    print(f"those not shown to be blank: {disputed.total()} of {words} ({share:.3%})")
    for where, count in disputed.most_common():
        print(f"  {count:6} {where}")
    if share >= LARGEST_DISPUTED_SHARE:
        tally.misses.append(f"{share:.3%} of the words were set aside")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("data", type=Path, help="holds hidden/ and documents/")
    args = parser.parse_args()
    binary, tally = args.binary.resolve(), Tally()
    for case, read in readings(binary, args.data / "hidden"):
        check_hidden(case, read, tally)
    documents = readings(binary, args.data / "documents")
    for case, read in documents:
        check_document(case, read, tally)
    for measure, tried in tally.tried.items():
        print(f"{measure}: {tally.passed[measure]} of {tried}")
    check_share(args.data / "documents", documents, tally)
    if tally.misses:
        sys.exit("\n".join(f"MISS {miss}" for miss in tally.misses))


if __name__ == "__main__":
    main()
