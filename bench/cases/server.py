"""Many streamed answers at once. checks/survival/load.py has the other loads, and the soak."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from harness import Setup
from serving import instant_model, served

AT_ONCE = 500


def run(setup: Setup) -> None:
    def lines(name: str) -> list[Any]:
        with (setup.data / "qa/xquad-en" / name).open(encoding="utf-8") as file:
            return [json.loads(line) for line in file]

    files = {f"{each['id']}.txt": each["text"].encode() for each in lines("corpus.jsonl")}
    questions = [each["question"] for each in lines("questions.jsonl")]
    room = {"LAZARET_SERVER__ANSWERS_AT_ONCE_FOR_A_USER": str(AT_ONCE)}
    with instant_model() as model, served(setup, model | room) as server:
        scope = {
            "collections": [server.collection("Articles", files)],
            "options": {"depth": "single-pass"},
        }

        def answer(number: int) -> str:
            question = f"{questions[number % len(questions)]} (ticket {number})"
            return server.send("ask", {"question": question, **scope}, accept="text/event-stream")

        streams: list[str] = []
        with ThreadPoolExecutor(AT_ONCE) as pool:
            cost = server.measure(lambda: streams.extend(pool.map(answer, range(AT_ONCE))))

    right = sum(
        "event: answer" in events and set(re.findall(r"ticket (\d+)", events)) == {str(number)}
        for number, events in enumerate(streams)
    )
    quick = sum("the server is busy, so" in events for events in streams)
    refused = sum('"code":"unavailable"' in events for events in streams)
    print(f"\n{AT_ONCE} streamed answers at once, over {len(files)} files, from an instant model")
    print(f"  {right} whole and uncrossed, of which {quick} were searched the quick way")
    print(f"  {refused} refused, having waited for queues.wait_seconds")
    print(f"  {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s CPU, {cost.peak_mib:.0f} MiB at most")
