"""Checks that a small real model does no worse than no model.

Usage: real_model.py BINARY QA_FOLDER CACHE_FOLDER, after `.ci/real-model.sh CACHE_FOLDER`.
QA_FOLDER holds corpus.jsonl and questions.jsonl.
"""

import argparse
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# Smaller than the default, so that a prompt is now and then refused and packed again.
WINDOW = 1280
LONGEST_REPLY = 80


def records(text: str) -> list[Record]:
    return [json.loads(line) for line in text.split("\n") if line]


@contextmanager
def llama_server(cache: Path) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command: list[str | Path]
    command = [cache / "llm/bin/llama-server", "--model", cache / "model.gguf", "--jinja"]
    options = f"--host 127.0.0.1 --port {port} -c {WINDOW} -n {LONGEST_REPLY} -np 1 -t 1 --temp 0"
    server = subprocess.Popen([*command, *options.split()], stderr=subprocess.DEVNULL)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(300):
            try:
                direct.open(f"http://127.0.0.1:{port}/health", timeout=5).close()
                break
            except OSError:
                time.sleep(0.2)
        else:
            sys.exit("llama-server did not start")
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


def ask(binary: Path, folder: Path, settings: dict[str, str], *flags: str) -> list[Record]:
    inherited = {name: value for name, value in os.environ.items() if "LAZARET" not in name}
    ours = {"LAZARET_HOME": str(folder / "home"), "LAZARET_ENCODERS": "off"}
    command = [str(binary), "ask", "--batch", "batch.jsonl", "corpus", *flags]
    environment = inherited | ours | settings
    done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, check=True)
    return records(done.stdout.decode())


def count_gold(questions: list[Record], answers: list[Record], with_citations: bool) -> int:
    def holds(question: Record, answer: Record) -> bool:
        quotes = [citation["quote"] for citation in answer["citations"] if with_citations]
        text = " ".join([answer["answer"], *quotes]).lower()
        return any(gold.lower() in text for gold in question["answers"])

    return sum(holds(*pair) for pair in zip(questions, answers, strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("binary", "data", "cache"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("--questions", type=int, default=10)
    arguments = parser.parse_args()
    questions = records((arguments.data / "questions.jsonl").read_text())
    questions = random.Random(1).sample([q for q in questions if q["answers"]], arguments.questions)

    with tempfile.TemporaryDirectory() as scratch, llama_server(arguments.cache) as url:
        folder = Path(scratch)
        (folder / "corpus").mkdir()
        for number, document in enumerate(records((arguments.data / "corpus.jsonl").read_text())):
            (folder / f"corpus/{number}.txt").write_text(document["text"])
        (folder / "batch.jsonl").write_text("".join(json.dumps(q) + "\n" for q in questions))
        quoted = ask(arguments.binary, folder, {})
        model = {"LAZARET_MODEL": "openai:small", "LAZARET_MODEL_URL": url}
        written = ask(arguments.binary, folder, model, "--depth", "single-pass")

    total = len(questions)
    for name, answers in (("no model", quoted), ("small model", written)):
        alone, cited = (count_gold(questions, answers, both) for both in (False, True))
        print(f"{name}: gold in the answer {alone}/{total}, or its citations {cited}/{total}")
    by_the_model = sum(answer["kind"] == "written" for answer in written)
    print(f"written by the model: {by_the_model}/{total}")
    no_worse = count_gold(questions, written, True) >= count_gold(questions, quoted, True)
    return 0 if no_worse and 2 * by_the_model > total else 1


if __name__ == "__main__":
    sys.exit(main())
