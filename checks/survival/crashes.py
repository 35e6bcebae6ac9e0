"""Kills a server with SIGKILL during each phase of its work, and checks that nothing is lost.

After each kill, a replica that takes no jobs sees what the crash left, which tells where the kill
landed. A worker then finishes the jobs.
"""

import random
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import work
from rig import (
    Caller,
    Installation,
    Process,
    Reply,
    arguments,
    installation,
    reply_on,
    require,
    until,
)
from work import Draft, Report

MISSED = "missed: "


@dataclass
class Round:
    site: Installation
    dice: random.Random
    server: Process
    ada: Caller
    collection: str
    stored: list[Report] = field(default_factory=list)

    def send(self, sections: int, sentences: int = 1) -> str:
        self.stored.append(Report.made_up(self.dice, sections, sentences))
        return str(self.stored[-1].send(self.ada, self.collection).ok()["id"])

    def crash(self, within_seconds: float) -> None:
        time.sleep(self.dice.uniform(0, within_seconds))
        self.server.kill()
        self.server = self.site.start("serve", "--no-jobs")
        self.ada = self.ada.at(self.server.port)

    def crash_during(self, request: Callable[[Caller], Reply], seconds: float) -> Reply:
        with ThreadPoolExecutor(1) as pool:
            reply = pool.submit(request, self.ada)
            self.crash(seconds)
            return reply.result()


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def upload(it: Round) -> str:
    usual = seconds_of(lambda: it.send(3))
    report = Report.made_up(it.dice, 20)
    body = report.text.encode()
    sent = it.dice.choice([it.dice.randrange(len(body)), len(body), len(body)])
    connection = it.ada.begin("POST", report.path(it.collection), len(body), "*/*")
    connection.send(body[:sent])
    it.crash(usual)
    if reply_on(connection).status == 202:
        it.stored.append(report)
        return MISSED + "just after the reply"
    arrived = work.with_unacknowledged(it.ada, it.collection, [report])
    it.stored += arrived
    if sent < len(body):
        require(not arrived, "part of a file was queued")
        return "in mid-body"
    return "queued, before the reply" if arrived else "sent, not yet queued"


def reading(it: Round) -> str:
    first = it.send(400, 6)
    usual = seconds_of(lambda: work.await_stage(it.ada, first, "indexing"))
    second = it.send(400, 6)
    it.crash(usual)
    stage = work.stage(it.ada, second)
    return "while reading" if stage == "reading" else MISSED + stage


def embedding(it: Round) -> str:
    sent = it.send(400)
    boat = it.stored[0].boats[-1]

    def has_vectors() -> bool:
        found = work.search(it.ada, it.collection, boat)
        # Its words are found although its vectors are not all there.
        require(any(boat in hit["text"] for hit in found["hits"]), "a file is half indexed")
        return not any(re.match(r"(\d+) of \1 ", each["detail"]) for each in found["notices"])

    work.await_stage(it.ada, sent, "indexing")
    if it.dice.random() < 0.6:
        until(has_vectors, "the first vectors")
    it.crash(0.3)
    if work.stage(it.ada, sent) == "ready":
        return MISSED + "already embedded"
    return "with vectors stored" if has_vectors() else "before the first vector"


def answering(it: Round) -> str:
    work.await_stage(it.ada, it.send(3))
    chat = f"chats/{it.ada.create('chats')}/messages"

    def ask(ada: Caller, ticket: int) -> Reply:
        asked = work.question(it.collection, it.stored[0].boats[0], ticket)
        return ada.call(chat, asked, stream=True)

    require(work.is_own_answer(ask(it.ada, 1), 1), "no first answer")
    model = it.site.model
    until(lambda: not model.calls, "the first call to end")
    model.may_finish.clear()
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(ask, it.ada, 2)
        until(lambda: model.calls, "the model to be called")
        model.may_finish.set()
        it.crash(0.02)
    kept = it.ada.items(chat)
    for ticket, message in enumerate(kept, 1):
        require(f"ticket {ticket}" in message["answer"]["answer"], message)
    if second.result().event("answer"):
        require(len(kept) == 2, f"an answer was given, and {len(kept)} of 2 are kept")
        return MISSED + "just after the answer"
    require(len(kept) in (1, 2), kept)
    return "in mid-stream" if len(kept) == 1 else "kept, before the last event"


def commit(it: Round) -> str:
    work.await_stage(it.ada, it.send(3))
    folder, boat = it.dice.random() < 0.4, it.stored[0].boats[0]
    trial, draft = (Draft.approved(it.ada, it.collection, boat, folder) for _ in range(2))
    first = it.crash_during(draft.commit, seconds_of(lambda: trial.commit(it.ada).ok()))
    require([note["state"] for note in trial.notes(it.ada)] == ["committed"], "a note is lost")
    before = draft.notes(it.ada)
    again = draft.commit(it.ada).ok()
    require(draft.commit(it.ada, "another key").status == 409, "an approval was used twice")
    notes = draft.notes(it.ada)
    require([note["id"] for note in notes] == [again["id"]], f"not written once: {notes}")
    files = list((it.site.folder / "notes" / draft.notebook).glob("*.md"))
    if again["state"] == "uncertain":
        require(folder and not files and first.status != 200, (again, files, first))
        return "approval used, file not written"
    require(again["state"] == "committed" and "ticket 1" in again["body"], again)
    require(len(files) == folder, files)
    if first.status == 200:
        require(first.ok()["id"] == again["id"] and before, "an acknowledged note is lost")
        return MISSED + "just after the reply"
    return "written, before the reply" if before else "before the write"


PHASES = [upload, reading, embedding, answering, commit]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--kills", type=int, default=5, help="how many must land inside a phase")
    parser.add_argument("--only", nargs="+", choices=[phase.__name__ for phase in PHASES])
    args = parser.parse_args()
    landed = {it: Counter[str]() for it in PHASES if not args.only or it.__name__ in args.only}
    collections: dict[str, list[Report]] = {}

    def hits(counts: Counter[str]) -> int:
        return sum(count for place, count in counts.items() if not place.startswith(MISSED))

    with installation(args, queues__hold_seconds="1") as site:
        ada = site.user("ada")
        while sum(map(hits, landed.values())) < args.kills:
            require(len(collections) < 50 + 5 * args.kills, f"the kills keep missing: {landed}")
            phase = min(landed, key=lambda phase: hits(landed[phase]))
            seed = f"{args.seed} {len(collections)}"
            # Embedding would only make the other phases' rounds slow.
            site.settings["encoders"] = "english" if phase in (upload, embedding) else "off"
            server = site.start("serve")
            ada = ada.at(server.port)
            if not collections:
                work.allow_notes(ada)
            it = Round(site, random.Random(seed), server, ada, ada.create("collections", name=seed))
            try:
                landed[phase][phase(it)] += 1
                worker = site.start("worker")
                work.require_whole(it.ada, it.collection, it.stored)
            except AssertionError as failure:
                failure.add_note(f"in the round seeded '{seed}', during {phase.__name__}")
                raise
            collections[it.collection] = it.stored
            worker.kill()
            it.server.kill()

        # No later crash may have harmed an earlier round's files.
        ada = ada.at(site.start("serve", "--no-jobs").port)
        for collection, reports in collections.items():
            sources = {it["source"]: it for it in ada.items(f"collections/{collection}/sources")}
            for report in reports:
                work.require_stored(ada, sources[report.name], report)
        if not site.postgres:
            with closing(sqlite3.connect(Path(site.settings["home"]) / "lazaret.db")) as database:
                require(database.execute("PRAGMA integrity_check").fetchone() == ("ok",), "damaged")
    files = sum(map(len, collections.values()))
    print(f"{len(collections)} rounds and {files} files, with nothing lost. The kills landed:")
    for phase, counts in landed.items():
        places = "; ".join(f"{count} {place}" for place, count in sorted(counts.items()))
        print(f"  {phase.__name__:<10}{hits(counts):4}  ({places})")


if __name__ == "__main__":
    main()
