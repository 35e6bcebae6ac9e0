"""The question sets as folders of files, each split into a tuning half and a reporting half."""

import json
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import databases
from harness import Setup, measure

Half = Literal["tuning", "reporting"]
Json = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """Questions to put to a folder. Those whose article is not in it have no `answers`."""

    folder: Path
    questions: list[Json]

    def replies(self, setup: Setup, command: Sequence[str], env: Mapping[str, str]) -> list[Json]:
        """What `command` replies to each question, once all vectors are built."""
        batch = self.folder.with_suffix(".jsonl")
        batch.write_text("".join(json.dumps(question) + "\n" for question in self.questions))
        with databases.fresh() as database:
            env = {**setup.fresh_home(), **database, **env}
            measure([setup.binary, "index", self.folder], env)
            cost = measure([setup.binary, *command, "--batch", batch, self.folder], env)
        return [json.loads(line) for line in cost.output.split("\n") if line]


def holds_answer(quote: str, question: Json) -> bool:
    """Whether `quote` has one of the answers word for word, white space aside."""
    quote = " ".join(quote.split())
    return any(" ".join(answer.split()) in quote for answer in question["answers"])


def whole(setup: Setup, name: str, half: Half) -> Trial:
    """A set's questions over all of its documents."""
    corpus, questions = load(setup, name)
    return Trial(_write(setup.scratch / name, corpus), _half(questions, half))


def half_absent(setup: Setup, name: str, half: Half, most: int) -> Trial:
    """A set without every second article, and up to `most` of its answerable questions."""
    corpus, questions = load(setup, name)
    titles = sorted({document["title"] for document in corpus})
    kept_titles = titles[::2] if half == "tuning" else titles[1::2]
    kept = [document for document in corpus if document["title"] in kept_titles]
    present = {document["id"] for document in kept}
    answerable = [question for question in questions if question["answers"]]
    chosen = sorted(
        _half(answerable, half), key=lambda question: zlib.crc32(question["id"].encode())
    )[:most]
    return Trial(
        _write(setup.scratch / f"{name}-halved", kept),
        [each if each["relevant"][0] in present else {**each, "answers": []} for each in chosen],
    )


def _half(questions: Sequence[Json], half: Half) -> list[Json]:
    """Questions about one document are alike, so documents are dealt out, most asked first."""
    asked = Counter(question["relevant"][0] for question in questions)
    dealt = {document for document, _ in asked.most_common()[half == "reporting" :: 2]}
    return [question for question in questions if question["relevant"][0] in dealt]


def load(setup: Setup, name: str) -> tuple[list[Json], list[Json]]:
    """A set's documents and questions."""

    def lines(file: str) -> list[Json]:
        with (setup.data / "qa" / name / file).open(encoding="utf-8") as source:
            return [json.loads(line) for line in source]

    return lines("corpus.jsonl"), lines("questions.jsonl")


def _write(folder: Path, corpus: Sequence[Json]) -> Path:
    folder.mkdir(exist_ok=True)
    for number, document in enumerate(corpus):
        (folder / f"{number:04}.txt").write_text(document["text"], encoding="utf-8")
    return folder
