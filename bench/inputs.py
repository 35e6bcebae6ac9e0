"""Generated inputs that several benchmarks use. Each is written once, and kept."""

import itertools
import json
import textwrap
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pymupdf

from harness import Setup

LINES_PER_PAGE = 44
# It stands in the middle of every input, so that a reply can be checked.
QUESTION, ANSWER = "When does the night ferry leave Marstal?", "17:30"
FACT = f"The night ferry leaves Marstal at {ANSWER}."


def papers(setup: Setup, corpus: str, pages: int) -> Path:
    """A PDF of a question set's English prose, at about 850 tokens a page."""
    return setup.cached(f"{corpus}-{pages}/papers.pdf", partial(_typeset, setup, corpus, pages))


def abstracts(setup: Setup, files: int) -> Path:
    """A folder of text files, each with the start of an abstract."""
    return setup.cached(f"abstracts-{files}", partial(_write_abstracts, setup, files))


def sales(setup: Setup, rows: int) -> Path:
    """A CSV file, whose `quantity` is 3 in every row."""
    return setup.cached(f"sales-{rows}/sales.csv", partial(_write_sales, rows))


def _texts(setup: Setup, corpus: str) -> Iterator[str]:
    with (setup.data / "qa" / corpus / "corpus.jsonl").open(encoding="utf-8") as file:
        texts = [json.loads(line)["text"].encode("ascii", "ignore").decode() for line in file]
    yield from texts
    # Marked, since text that only repeats may be stored or encoded once.
    for edition in itertools.count(2):
        yield from (text.replace(". ", f" (v{edition}). ") for text in texts)


def _typeset(setup: Setup, corpus: str, pages: int, path: Path) -> None:
    paragraphs = (each for text in _texts(setup, corpus) for each in text.split("\n") if each)
    lines = (line for each in paragraphs for line in [*textwrap.wrap(each, 95), ""])
    document = pymupdf.open()  # type: ignore[no-untyped-call]
    for number in range(pages):
        text = list(itertools.islice(lines, LINES_PER_PAGE))
        planted = [FACT, ""] if number == pages // 2 else []
        document.new_page().insert_text((60, 80), planted + text, fontsize=10)
    document.save(path, deflate=True)  # type: ignore[no-untyped-call]


def _write_abstracts(setup: Setup, files: int, folder: Path) -> None:
    folder.mkdir()
    for number, text in enumerate(itertools.islice(_texts(setup, "scifact"), files)):
        planted = f"\n\n{FACT}" if number == files // 2 else ""
        (folder / f"{number}.txt").write_text(textwrap.shorten(text, 500) + planted)


def _write_sales(rows: int, path: Path) -> None:
    lines = (f"{n},Customer {n * 7 % 5000},3,{n % 977}.25\n" for n in range(rows))
    path.write_text("order_id,customer,quantity,amount\n" + "".join(lines))
