"""What one confined process for each file costs, over many small files."""

import sys
from functools import partial
from pathlib import Path

import targets
from harness import Cost, Setup, compare, measure

MARKITDOWN = """
import sys
from pathlib import Path
from markitdown import MarkItDown
converter = MarkItDown()
for path in sorted(Path(sys.argv[1]).iterdir()):
    print(converter.convert(path).markdown)
"""


def write(count: int, folder: Path) -> None:
    folder.mkdir()
    for number in range(count):
        text = f"Shop {number} opens at nine and closes at five.\n" * 20
        (folder / f"{number}.txt").write_text(text)


def ours(setup: Setup, folder: Path) -> Cost:
    return measure([setup.binary, "read", "--json", folder])


def run(setup: Setup) -> None:
    few, many = (setup.cached(str(count), partial(write, count)) for count in (1000, 10_000))
    contenders = {
        "lazaret read, 10,000 files": partial(ours, setup, many),
        "lazaret read, 1,000 files": partial(ours, setup, few),
    }
    tenfold, usual = compare("Read small text files", contenders, setup.rounds)
    peer = partial(measure, [sys.executable, "-c", MARKITDOWN, many])
    (theirs,) = compare("The same 10,000", {"markitdown": peer}, rounds=1)
    targets.faster("Read 10,000 small text files", tenfold, "markitdown", theirs, times=10)
    targets.linear("Read small files, 1,000 to 10,000", usual, tenfold)
