"""The first and the second question on a PDF of over 100 pages, whole process."""

import json
import sys
import textwrap
from pathlib import Path

import pymupdf

from harness import Cost, Setup, compare, measure

PEER = Path(__file__).parent.parent / "peers" / "first_answer.py"
PAGES = 150
LINES_PER_PAGE = 44


def run(setup: Setup) -> None:
    english = setup.scratch / "papers.pdf"
    typeset_papers(setup, english)
    time_questions(
        setup,
        english,
        "What regulates the antiviral activity of IFITM3?",
        "What is the strongest risk factor for childhood pneumonia?",
    )
    time_questions(
        setup,
        setup.data / "documents/german_maths_117_pages.pdf",
        "Wann heißt ein topologischer Raum kompakt?",
        "Was ist ein Homöomorphismus?",
    )


def time_questions(setup: Setup, pdf: Path, first: str, second: str) -> None:
    def ask(question: str, home: dict[str, str], *flags: str) -> Cost:
        cost = measure([setup.binary, "ask", question, pdf, "--json", *flags], home)
        answer = json.loads(cost.output)
        if answer["abstained"] or any(note["kind"] == "words_only" for note in answer["notices"]):
            raise RuntimeError(f"no full answer to time: {cost.output}")
        return cost

    used = setup.fresh_home()
    ask(first, used)
    full = {
        "lazaret ask": lambda: ask(first, setup.fresh_home()),
        "lazaret ask, a second question": lambda: ask(second, used),
        "PyMuPDF, bm25s, onnxruntime": lambda: measure([sys.executable, PEER, "all", first, pdf]),
    }
    compare(f"First answer on {pdf.name}", full, setup.rounds)
    quick = {
        "lazaret ask --quick": lambda: ask(first, setup.fresh_home(), "--quick"),
        "PyMuPDF, bm25s, onnxruntime on the top 20": lambda: measure(
            [sys.executable, PEER, "top", first, pdf]
        ),
    }
    compare(f"Quick first answer on {pdf.name}", quick, setup.rounds)


def typeset_papers(setup: Setup, path: Path) -> None:
    """Fills the pages with the papers of covidqa: English prose, about 850 tokens a page."""
    with (setup.data / "qa/covidqa/corpus.jsonl").open(encoding="utf-8") as corpus:
        text = "\n".join(json.loads(line)["text"] for line in corpus)
    paragraphs = text.encode("ascii", "ignore").decode().split("\n")
    lines = [line for each in paragraphs if each for line in [*textwrap.wrap(each, 95), ""]]
    document = pymupdf.open()  # type: ignore[no-untyped-call]
    for start in range(0, PAGES * LINES_PER_PAGE, LINES_PER_PAGE):
        page = document.new_page()
        page.insert_text((60, 80), lines[start : start + LINES_PER_PAGE], fontsize=10)
    document.save(path, deflate=True)  # type: ignore[no-untyped-call]
