"""The server at rest and in use: its size, start and memory, and what it adds to a model's time."""

import json
import statistics
import time
from functools import partial
from typing import Any

import targets
from harness import Setup
from serving import instant_model, served

QUESTIONS = 100
SETTLING_SECONDS = 5


def run(setup: Setup) -> None:
    def lines(name: str) -> list[Any]:
        with (setup.data / "qa/xquad-en" / name).open(encoding="utf-8") as file:
            return [json.loads(line) for line in file]

    files = {f"{each['id']}.txt": each["text"].encode() for each in lines("corpus.jsonl")}
    with instant_model() as model, served(setup, model) as server:
        server.call("me")
        start_ms = (time.perf_counter() - server.started) * 1000
        scope = {
            "collections": [server.collection("Articles", files)],
            "options": {"depth": "single-pass"},
        }
        answers = [
            server.measure(partial(server.call, "ask", {"question": each["question"], **scope}))
            for each in lines("questions.jsonl")[:QUESTIONS]
        ]
        time.sleep(SETTLING_SECONDS)
        idle_mib, peak_mib = server.mib("VmRSS"), server.mib("VmHWM")

    added = [answer.seconds * 1000 for answer in answers]
    median, slow = statistics.median(added), statistics.quantiles(added, n=20)[-1]
    cpu_ms = statistics.mean(answer.cpu_seconds for answer in answers) * 1000
    print(f"\n{QUESTIONS} single-pass answers over {len(files)} files, from an instant model")
    print(f"  {median:.0f} ms each, {slow:.0f} ms at p95, {cpu_ms:.0f} ms CPU")
    print(f"  {peak_mib:.0f} MiB at the peak, {idle_mib:.0f} MiB after {SETTLING_SECONDS} s idle")
    targets.under("Added to a warm single-pass answer", median, 150, "ms")
    targets.under("Server start, to its first reply", start_ms, 300, "ms")
    targets.under("Idle memory, with the encoders loaded", idle_mib, 120, "MiB")
    targets.under(
        "Installed size, without encoders", setup.binary.stat().st_size / 2**20, 70, "MiB"
    )
