"""What one confined process for each file costs: many small files, and one alone."""

import sys
from pathlib import Path

from harness import Setup, compare, measure

FILES = 10_000

MARKITDOWN = """
import sys
from pathlib import Path
from markitdown import MarkItDown
converter = MarkItDown()
for path in sorted(Path(sys.argv[1]).iterdir()):
    print(converter.convert(path).markdown)
"""


def run(setup: Setup) -> None:
    for count in (1, FILES):
        folder = setup.scratch / f"notes-{count}"
        folder.mkdir()
        for number in range(count):
            text = f"Shop {number} opens at nine and closes at five.\n" * 20
            (folder / f"{number}.txt").write_text(text)
        side_by_side(setup, folder, f"Read {count:,} small text files")


def side_by_side(setup: Setup, folder: Path, title: str) -> None:
    contenders = {
        "lazaret read": lambda: measure([setup.binary, "read", "--json", folder]),
        "markitdown": lambda: measure([sys.executable, "-c", MARKITDOWN, folder]),
    }
    compare(title, contenders, setup.rounds)
