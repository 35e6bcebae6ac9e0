"""What people do on a server, and what must then be true of it."""

import random
import re
from dataclasses import dataclass

from rig import Caller, Json, Reply, require, until

THINGS = ["ferry", "tug", "barge", "pilot boat", "dredger", "trawler", "lifeboat", "yacht"]
PLACES = ["north quay", "old pier", "dry dock", "outer harbour", "fish market", "lighthouse"]


@dataclass(frozen=True)
class Report:
    """A file in which each section has a boat's name that stands nowhere else."""

    name: str
    text: str
    boats: tuple[str, ...]

    @staticmethod
    def made_up(dice: random.Random, sections: int, sentences: int = 1) -> "Report":
        def word() -> str:
            return "".join(dice.choice("bdfgklmnprtvz") + dice.choice("aou") for _ in range(6))

        def sentence(subject: str = "") -> str:
            return f"The {dice.choice(THINGS)}{subject} is moored at the {dice.choice(PLACES)}."

        def section(boat: str) -> str:
            others = (sentence() for _ in range(sentences - 1))
            return " ".join([f"# {boat}\n\n{sentence(f' {boat}')}", *others])

        boats = tuple(word().title() for _ in range(sections))
        return Report(f"{word()}.md", "\n\n".join(map(section, boats)), boats)

    def path(self, collection: str) -> str:
        return f"collections/{collection}/uploads?name={self.name}"

    def send(self, caller: Caller, collection: str) -> Reply:
        return caller.call(self.path(collection), self.text.encode())


def stage(caller: Caller, upload: str) -> str:
    found = caller.call(f"uploads/{upload}").ok()
    require(found["stage"] != "failed", f"an acknowledged upload failed: {found}")
    return str(found["stage"])


def await_stage(caller: Caller, upload: str, *stages: str) -> None:
    until(lambda: stage(caller, upload) in (*stages, "ready"), f"upload {upload}")


def add(caller: Caller, collection: str, report: Report) -> None:
    await_stage(caller, report.send(caller, collection).ok()["id"])


def search(caller: Caller, collection: str, boat: str) -> Json:
    """It is quick, so that it builds no vector that a worker has left out."""
    asked = {"query": f"Where is {boat} moored?", "collections": [collection], "quick": True}
    return caller.call("search", asked).ok()


def require_stored(caller: Caller, source: Json, report: Report, revisions: int = 1) -> None:
    require(source["revision"] == revisions, f"not stored once: {source}")
    original = caller.call(f"revisions/{source['revision_id']}/original")
    require(original.text == report.text, f"{report.name} is not what was sent: {original.status}")
    content = caller.call(f"revisions/{source['revision_id']}/content?limit=1")
    require(content.status == 200, f"what was read of {report.name} is gone: {content}")


def require_whole(caller: Caller, collection: str, reports: list[Report]) -> None:
    """The collection holds these and no others: each once, as it was sent, and fully indexed."""
    for upload in caller.items(f"collections/{collection}/uploads"):
        await_stage(caller, upload["id"])
    sources = {each["source"]: each for each in caller.items(f"collections/{collection}/sources")}
    names = {report.name for report in reports}
    require(set(sources) == names, f"lost {names - set(sources)}, extra {set(sources) - names}")
    for report in reports:
        require_stored(caller, sources[report.name], report)
        for boat in {report.boats[0], report.boats[-1]}:
            found = search(caller, collection, boat)
            hits = [hit for hit in found["hits"] if boat in hit["text"]]
            require(len(hits) == 1, f"{boat} of {report.name} is found {len(hits)} times")
            require(not found["notices"], f"not fully indexed: {found['notices']}")


def with_unacknowledged(caller: Caller, collection: str, reports: list[Report]) -> list[Report]:
    """Those of `reports` that arrived although their sender was not told so."""
    arrived = {upload["name"] for upload in caller.items(f"collections/{collection}/uploads")}
    return [report for report in reports if report.name in arrived]


def question(collection: str, boat: str, ticket: int) -> dict[str, object]:
    return {
        "question": f"Where is {boat} moored? (ticket {ticket})",
        "collections": [collection],
        "options": {"depth": "single-pass"},
    }


def is_own_answer(reply: Reply, ticket: int) -> bool:
    tickets = set(re.findall(r"ticket (\d+)", reply.text))
    return bool(reply.event("answer")) and tickets == {str(ticket)}


@dataclass(frozen=True)
class Draft:
    """A note that is proposed, and goes to a notebook of its own."""

    notebook: str
    approval: str
    fingerprint: str

    @staticmethod
    def approved(caller: Caller, collection: str, boat: str, folder: bool) -> "Draft":
        notebook = caller.create("notebooks", name="Findings", folder=folder)
        answer = caller.call("ask", question(collection, boat, 1) | {"save_to": notebook}).ok()
        require(answer.get("pending"), answer)
        draft = Draft(notebook, answer["pending"][0]["id"], answer["pending"][0]["fingerprint"])
        decision = {"fingerprint": draft.fingerprint, "decision": "approve"}
        caller.call(f"approvals/{draft.approval}/decision", decision).ok()
        return draft

    def commit(self, caller: Caller, key: str = "") -> Reply:
        body = {"fingerprint": self.fingerprint, "idempotency_key": key or self.approval}
        return caller.call(f"approvals/{self.approval}/commit", body)

    def notes(self, caller: Caller) -> list[Json]:
        return caller.items(f"notebooks/{self.notebook}/notes")


def allow_notes(operator: Caller) -> None:
    operator.call("settings", {"controls": {"stage": "notes"}}, "PUT").ok()
