"""Reading Office files, web pages and mail, beside markitdown.

markitdown is timed twice: as a whole process, and from after its imports and set-up. It has no
reader for EML and passes such a file on as plain text, so for mail it is given the HTML bodies,
which Python's `email` takes out. It reads no picture, so OCR is off.
"""

import dataclasses
import sys
from email.message import EmailMessage
from functools import partial
from pathlib import Path

import docx
import openpyxl
import pptx

import targets
from harness import Cost, Setup, compare, measure

PEER = """
import email, email.policy, io, sys, time
from markitdown import MarkItDown
converter = MarkItDown()
start, cpu_start = time.perf_counter(), time.process_time()
for path in sys.argv[1:]:
    if path.endswith(".eml"):
        with open(path, "rb") as file:
            body = email.message_from_binary_file(file, policy=email.policy.default).get_body()
        html = io.BytesIO(body.get_content().encode())
        print(converter.convert_stream(html, file_extension=".html").markdown)
    else:
        print(converter.convert(path).markdown)
print(time.perf_counter() - start, time.process_time() - cpu_start)
"""

SENTENCE = "Ferry {} leaves the northern pier at five, and the office closes half an hour later. "


def write_large_files(page: str, folder: Path) -> None:
    folder.mkdir()
    document = docx.Document()
    for number in range(5000):
        document.add_paragraph(SENTENCE.format(number) * 3).add_run("Note.").bold = True
    document.save(str(folder / "5000_paragraphs.docx"))

    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()
    for number in range(20_000):
        sheet.append([number, f"Pier {number % 40}", number * 0.25, f"Ferry {number}", number % 7])
    workbook.save(folder / "20000_rows.xlsx")

    deck = pptx.Presentation()
    for number in range(300):
        for shape in deck.slides.add_slide(deck.slide_layouts[1]).placeholders:
            shape.text = SENTENCE.format(number)
    deck.save(str(folder / "300_slides.pptx"))

    (folder / "20_articles.html").write_text(page * 20, encoding="utf-8")

    message = EmailMessage()
    message["Subject"] = "Articles"
    message.set_content(page * 5, subtype="html")
    (folder / "5_articles.eml").write_bytes(message.as_bytes())


def race(title: str, paths: list[Path], setup: Setup, rounds: int) -> None:
    peer_runs: list[Cost] = []

    def whole_peer() -> Cost:
        peer_runs.append(measure([sys.executable, "-c", PEER, *paths]))
        return peer_runs[-1]

    def peer_after_imports() -> Cost:
        seconds, cpu_seconds = map(float, peer_runs[-1].output.splitlines()[-1].split())
        return dataclasses.replace(peer_runs[-1], seconds=seconds, cpu_seconds=cpu_seconds)

    ours: list[str | Path] = [setup.binary, "read", "--format", "markdown", *paths]
    contenders = {
        "lazaret, whole process": lambda: measure(ours, {"LAZARET_OCR__ENABLED": "false"}),
        "markitdown, whole process": whole_peer,
        "markitdown, after its imports": peer_after_imports,
    }
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    cost, whole, bare = compare(f"{title} ({megabytes:.2f} MB)", contenders, rounds)
    # On a few small files, Lazaret's time is that of starting a process, so starts count for both.
    if len(paths) > 1:
        targets.faster(title, cost, "markitdown", whole, times=10)
    else:
        targets.faster(title, cost, "markitdown, once started", bare, times=10)


def run(setup: Setup) -> None:
    samples = setup.data / "documents"
    for extension in ("docx", "xlsx", "pptx", "html", "eml"):
        paths = sorted(path for path in samples.glob(f"*.{extension}") if path.stem != "password")
        race(f"Read {len(paths)} sample {extension.upper()} files", paths, setup, rounds=1)
    page = (samples / "wikipedia_mozilla.html").read_text(encoding="utf-8")
    for path in sorted(setup.cached("large", partial(write_large_files, page)).iterdir()):
        race(f"Read {path.name}", [path], setup, min(setup.rounds, 3))
