"""The first and the second question on a PDF of over 100 pages, whole process."""

import json
import sys
from pathlib import Path

import inputs
import targets
from harness import Cost, Setup, compare, measure

PEER = Path(__file__).parent.parent / "peers" / "first_answer.py"
PAGES = 150


def run(setup: Setup) -> None:
    full, quick = time_questions(
        setup,
        inputs.papers(setup, "covidqa", PAGES),
        "What regulates the antiviral activity of IFITM3?",
        "What is the strongest risk factor for childhood pneumonia?",
    )
    work = f"First answer on a {PAGES}-page PDF"
    targets.faster(work, full[0], "PyMuPDF, bm25s, int8 onnxruntime", full[-1], times=2)
    targets.faster(f"{work}, --quick", quick[0], "the same, on the top 20", quick[-1], times=2)
    time_questions(
        setup,
        setup.data / "documents/german_maths_117_pages.pdf",
        "Wann heißt ein topologischer Raum kompakt?",
        "Was ist ein Homöomorphismus?",
    )


def time_questions(
    setup: Setup, pdf: Path, first: str, second: str
) -> tuple[list[Cost], list[Cost]]:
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
    quick = {
        "lazaret ask --quick": lambda: ask(first, setup.fresh_home(), "--quick"),
        "PyMuPDF, bm25s, onnxruntime on the top 20": lambda: measure(
            [sys.executable, PEER, "top", first, pdf]
        ),
    }
    return (
        compare(f"First answer on {pdf.name}", full, setup.rounds),
        compare(f"Quick first answer on {pdf.name}", quick, setup.rounds),
    )
