"""People who keep uploading, chatting and saving notes, and remember what they were told."""

import itertools
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import work
from rig import Caller, Installation, Reply, require, until
from work import Draft, Report


class Person:
    def __init__(self, caller: Caller, dice: random.Random, number: int) -> None:
        self.caller, self.dice = caller, dice
        self.tickets = itertools.count(number * 1_000_000)
        self.collection = caller.create("collections", name="Reports")
        self.notebook = caller.create("notebooks", name="Findings")
        self.chat = f"chats/{caller.create('chats')}/messages"
        self.files, self.unsure = [Report.made_up(dice, 2)], list[Report]()
        work.add(caller, self.collection, self.files[0])
        self.messages: dict[str, int] = {}
        self.approved: list[Draft] = []
        self.notes: dict[str, str] = {}
        self.statuses = Counter[int]()

    def told(self, reply: Reply) -> bool:
        """Whether the request succeeded. After a failure, a person waits a moment."""
        succeeded = 200 <= reply.status < 300
        self.statuses[200 if succeeded else reply.status] += 1
        if not succeeded:
            time.sleep(0.2)
        return succeeded

    def upload(self) -> None:
        report = Report.made_up(self.dice, self.dice.randint(1, 12))
        is_acknowledged = self.told(report.send(self.caller, self.collection))
        (self.files if is_acknowledged else self.unsure).append(report)

    def ask(self) -> None:
        ticket = next(self.tickets)
        asked = work.question(self.collection, self.files[0].boats[0], ticket)
        reply = self.caller.call(self.chat, asked, stream=True)
        if self.told(reply) and (answer := reply.event("answer")):
            self.messages[answer["message"]] = ticket

    def save_a_note(self) -> None:
        asked = work.question(self.collection, self.files[0].boats[0], next(self.tickets))
        reply = self.caller.call("ask", asked | {"save_to": self.notebook})
        if not self.told(reply) or not (pending := reply.ok().get("pending")):
            return
        draft = Draft(self.notebook, pending[0]["id"], pending[0]["fingerprint"])
        decision = {"fingerprint": draft.fingerprint, "decision": "approve"}
        if self.told(self.caller.call(f"approvals/{draft.approval}/decision", decision)):
            self.approved.append(draft)
            if self.told(reply := draft.commit(self.caller)):
                self.notes[draft.approval] = reply.ok()["id"]

    def require_nothing_lost(self) -> None:
        arrived = work.with_unacknowledged(self.caller, self.collection, self.unsure)
        work.require_whole(self.caller, self.collection, self.files + arrived)
        kept = {message["id"]: message for message in self.caller.items(self.chat)}
        for message, ticket in self.messages.items():
            require(f"ticket {ticket}" in kept.get(message, {}).get("question", ""), "lost message")
        for draft in self.approved:
            note = draft.commit(self.caller).ok()
            require(self.notes.setdefault(draft.approval, note["id"]) == note["id"], "note twice")
            require("ticket" in note["body"], note)
        saved = self.caller.items(f"notebooks/{self.notebook}/notes")
        require(sorted(note["id"] for note in saved) == sorted(self.notes.values()), saved)


class Crowd:
    """It is at work inside its `with` block."""

    def __init__(self, site: Installation, port: int, dice: random.Random, size: int = 4) -> None:
        callers = [site.user(f"user{number}").at(port) for number in range(size)]
        self.operator = callers[0]
        work.allow_notes(self.operator)
        self.people = [
            Person(caller, random.Random(dice.random()), number)
            for number, caller in enumerate(callers)
        ]
        self.done, self.pool = threading.Event(), ThreadPoolExecutor(size)

    def __enter__(self) -> Self:
        self.working = [self.pool.submit(self.keep_working, person) for person in self.people]
        return self

    def __exit__(self, *_: object) -> None:
        self.done.set()
        for person in self.working:
            person.result()

    def keep_working(self, person: Person) -> None:
        while not self.done.is_set():
            person.dice.choice([person.upload, person.upload, person.ask, person.save_a_note])()

    def acknowledged(self) -> list[int]:
        counts = [(len(it.files), len(it.messages), len(it.notes)) for it in self.people]
        return [sum(kind) for kind in zip(*counts, strict=True)]

    def await_progress(self) -> None:
        """Until two more of each kind of thing have been acknowledged."""
        wanted = [count + 2 for count in self.acknowledged()]
        until(lambda: all(map(int.__ge__, self.acknowledged(), wanted)), "the service to go on")

    def require_nothing_lost(self, may_meet: set[int]) -> str:
        files, messages, notes = self.acknowledged()
        for person in self.people:
            person.require_nothing_lost()
        statuses = sum((person.statuses for person in self.people), Counter[int]())
        require(set(statuses) <= {200, *may_meet}, statuses)
        return (
            f"all {files} uploads, {messages} messages and {notes} notes acknowledged are "
            f"there once; {statuses.total() - statuses[200]} of {statuses.total()} requests failed"
        )
