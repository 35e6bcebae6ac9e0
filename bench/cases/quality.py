"""How often the first quote holds the answer, on the questions that no weight was fitted to.

It runs on PostgreSQL under `.ci/postgres`, and otherwise on SQLite.
"""

from statistics import mean

import databases
from harness import Setup
from questions import Json, half_absent, holds_answer, whole

ENCODERS = {"default settings": {}, "no encoders": {"LAZARET_ENCODERS": "off"}}


def run(setup: Setup) -> None:
    for label, env in ENCODERS.items():
        print(f"\nAnswers with {label}, on {'PostgreSQL' if databases.SERVER else 'SQLite'}")
        for name in ("xquad-en", "xquad-ru", "covidqa"):
            trial = whole(setup, name, "reporting")
            report_quotes(name, trial.questions, trial.replies(setup, ["ask"], env))
        for name in ("squad2", "xquad-ru"):
            trial = half_absent(setup, name, "reporting", 1000)
            report_declining(name, trial.questions, trial.replies(setup, ["ask"], env))


def report_quotes(name: str, questions: list[Json], replies: list[Json]) -> None:
    quotes = [[citation["quote"] for citation in reply["citations"]] for reply in replies]
    held = [
        [holds_answer(quote, question) for quote in given]
        for question, given in zip(questions, quotes, strict=True)
    ]
    print(
        f"  {name:<10}{len(questions):5} questions: the first quote holds the answer"
        f" {mean(any(each[:1]) for each in held):.3f}, any quote {mean(map(any, held)):.3f};"
        f" declined {mean(not given for given in quotes):.3f};"
        f" {mean(len(given[0]) for given in quotes if given):.0f} characters a first quote",
        flush=True,
    )


def report_declining(name: str, questions: list[Json], replies: list[Json]) -> None:
    pairs = list(zip(questions, replies, strict=True))
    declined = mean(reply["abstained"] for question, reply in pairs if not question["answers"])
    kept = mean(not reply["abstained"] for question, reply in pairs if question["answers"])
    print(
        f"  {name:<10}{len(questions):5} questions: declines {declined:.3f} when the article is"
        f" absent, keeping {kept:.3f} of the answerable",
        flush=True,
    )
