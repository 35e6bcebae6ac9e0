"""Answering at the usual size and at ten times that. Reading and tables have their own cases."""

from functools import partial
from pathlib import Path

import inputs
import targets
from harness import Cost, Setup, compare, measure, typical
from serving import instant_model, served

PAGES, FILES, MESSAGES = 200, 1000, 50


def run(setup: Setup) -> None:
    pdfs = [inputs.papers(setup, "scifact", pages) for pages in (PAGES, 10 * PAGES)]
    grow(setup, f"{10 * PAGES:,} pages", *pdfs)
    folders = [inputs.abstracts(setup, files) for files in (FILES, 10 * FILES)]
    grow(setup, f"{10 * FILES:,} files", *folders)
    long_chat(setup)


def grow(setup: Setup, size: str, usual: Path, tenfold: Path) -> None:
    homes = {usual: setup.fresh_home(), tenfold: setup.fresh_home()}

    def ask(path: Path, *flags: str) -> Cost:
        cost = measure([setup.binary, "ask", inputs.QUESTION, path, *flags], homes[path])
        if inputs.ANSWER not in cost.output:
            raise RuntimeError(f"no answer to time: {cost.output}")
        return cost

    def index(path: Path) -> Cost:
        return measure([setup.binary, "index", path], homes[path])

    for work, step, rounds in (
        ("first quick answer", lambda path: ask(path, "--quick"), 1),
        ("indexing by meaning", index, 1),
        ("a later question", ask, setup.rounds),
    ):
        sides = {"a tenth of that": partial(step, usual), size: partial(step, tenfold)}
        targets.linear(f"{size}: {work}", *compare(f"{size}: {work}", sides, rounds))


def long_chat(setup: Setup) -> None:
    with instant_model() as model, served(setup, model) as server:
        asking = {
            "question": inputs.QUESTION,
            "collections": [server.collection("Ferries", {"ferry.txt": inputs.FACT.encode()})],
            "options": {"depth": "single-pass"},
        }
        server.send("ask", asking)
        chat = f"chats/{server.call('chats', {})['id']}/messages"
        turns = [server.measure(partial(server.send, chat, asking)) for _ in range(10 * MESSAGES)]

    def total(costs: list[Cost]) -> Cost:
        seconds, cpu_seconds = (
            sum(each.seconds for each in costs),
            sum(each.cpu_seconds for each in costs),
        )
        return Cost(seconds, cpu_seconds, costs[-1].peak_mib)

    first, last = (typical(part).seconds * 1000 for part in (turns[:MESSAGES], turns[-MESSAGES:]))
    print(f"\nA message in a chat of {len(turns)}: {first:.0f} ms at first, {last:.0f} ms at last")
    targets.linear(f"{len(turns)} messages: the whole chat", total(turns[:MESSAGES]), total(turns))
