"""Reading PDFs with sight checked, beside PyMuPDF's plain text, on one core and on all."""

import json
import sys
from functools import partial
from pathlib import Path

import targets
from harness import Command, Cost, Setup, compare, measure

# The peer times itself, so that starting Python does not count against it.
PEER = """
import sys, time, pymupdf
start, cpu, pages = time.perf_counter(), time.process_time(), 0
for path in sys.argv[1:]:
    for page in pymupdf.open(path):
        page.get_text()
        pages += 1
print(time.perf_counter() - start, time.process_time() - cpu, pages)
"""

REPEAT = """
import sys, pymupdf
source, book = pymupdf.open(sys.argv[1]), pymupdf.open()
while len(book) < int(sys.argv[3]):
    book.insert_pdf(source, final=False)
book.select(range(int(sys.argv[3])))
book.save(sys.argv[2], garbage=1)
"""

ONE_CORE = ["taskset", "--cpu-list", "0"]


def peer(files: list[Path]) -> Cost:
    cost = measure([sys.executable, "-c", PEER, *files])
    seconds, cpu_seconds, _ = cost.output.split()[-3:]
    return Cost(float(seconds), float(cpu_seconds), cost.peak_mib)


def ours(setup: Setup, files: list[Path], prefix: Command) -> Cost:
    env = {**setup.fresh_home(), "LAZARET_OCR__ENABLED": "false"}
    return measure([*prefix, setup.binary, "read", "--json", *files], env)


def race(setup: Setup, title: str, files: list[Path]) -> Cost:
    pages = measure([sys.executable, "-c", PEER, *files]).output.split()[-1]
    contenders = {
        "lazaret read, all cores": partial(ours, setup, files, []),
        "lazaret read, one core": partial(ours, setup, files, ONE_CORE),
        "PyMuPDF get_text, without starting Python": partial(peer, files),
    }
    work = f"Read {title}, {int(pages):,} pages"
    cost, _, theirs = compare(work, contenders, setup.rounds)
    targets.faster(work, cost, "PyMuPDF, once started", theirs, times=2)
    return cost


def repeat(source: Path, pages: int, book: Path) -> None:
    measure([sys.executable, "-c", REPEAT, source, book, str(pages)])


def run(setup: Setup) -> None:
    folder = setup.data / "documents"
    cases = [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]
    names = [case["file"] for case in cases if "must_contain" in case]
    # The peer does no OCR, so scans are left out and OCR is off.
    files = [folder / name for name in names if name.endswith(".pdf") and "scan" not in name]
    race(setup, f"{len(files)} PDFs", files)

    source = folder / "three_columns_federal_register.pdf"
    books = [setup.cached(f"{pages}.pdf", partial(repeat, source, pages)) for pages in (200, 2000)]
    usual, tenfold = (race(setup, "one PDF in three columns", [book]) for book in books)
    targets.linear("Read a PDF, 200 to 2,000 pages", usual, tenfold)
