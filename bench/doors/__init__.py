"""The ways into Lazaret. Each is a function that goes through the features it has, in order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

# A feature's name, and what uses it and gives back the reply.
Steps = Iterator[tuple[str, Callable[[], object]]]

SQL = "SELECT sum(quantity) FROM sales"
MEMORY = "Give times by the 24-hour clock."


@dataclass(frozen=True)
class Material:
    """A folder with papers.pdf, sales.csv, and an offer.txt that the screen holds."""

    folder: Path

    @property
    def papers(self) -> Path:
        return self.folder / "papers.pdf"

    @property
    def offer(self) -> Path:
        return self.folder / "offer.txt"

    def contents(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}
