"""The server: its start and memory, what it adds to a model's time, and many answers at once."""

import http.client
import json
import os
import re
import statistics
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harness import Setup

AT_ONCE = 500
LONG_CHAT = 500


class InstantModel(BaseHTTPRequestHandler):
    """Repeats the question at once, so that a crossed answer shows."""

    def do_POST(self) -> None:
        prompt = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"][-1]
        asked = re.findall(r"ticket \d+", prompt["content"])
        choice = {"delta": {"content": f"See {asked[-1:]} [1]."}, "finish_reason": "stop"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


class ModelServer(ThreadingHTTPServer):
    request_queue_size = AT_ONCE


@dataclass(frozen=True)
class Api:
    address: str
    token: str

    def call(self, path: str, body: object = None, accept: str = "application/json") -> str:
        connection = http.client.HTTPConnection(self.address, timeout=300)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        method = "GET" if body is None else "POST"
        connection.request(method, f"/api/v1/{path}", data, {**headers, "Accept": accept})
        reply = connection.getresponse()
        text = reply.read().decode()
        connection.close()
        if reply.status >= 300:
            raise RuntimeError(f"{path}: {text}")
        return text

    def milliseconds(self, path: str, body: object = None) -> float:
        start = time.perf_counter()
        self.call(path, body)
        return (time.perf_counter() - start) * 1000


def run(setup: Setup) -> None:
    model = ModelServer(("127.0.0.1", 0), InstantModel)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    env = {
        **os.environ,
        **setup.fresh_home(),
        "LAZARET_MODEL": "openai:instant",
        "LAZARET_MODEL_URL": f"http://127.0.0.1:{model.server_port}/v1",
        "LAZARET_SERVER__LOG": "error",
        "LAZARET_SERVER__ANSWERS_AT_ONCE_FOR_A_USER": str(AT_ONCE),
    }
    add = [str(setup.binary), "user", "add", "ada@example.com", "--password-stdin"]
    subprocess.run(add, env=env, input=b"amber ferry lantern", check=True, capture_output=True)
    token = subprocess.check_output([setup.binary, "token", "create", "ada@example.com"], env=env)

    start = time.perf_counter()
    serve = [str(setup.binary), "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(serve, env=env, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            api = Api(server.stdout.readline().split("/")[-2], token.decode().strip())
            api.call("me")
            print(f"\nThe server\n  start to first reply: {time.perf_counter() - start:.3f} s")
            use(api, setup.data, Path(f"/proc/{server.pid}/status"))
        finally:
            server.terminate()
            model.shutdown()


def use(api: Api, data: Path, status: Path) -> None:
    def memory(field: str) -> str:
        return f"{int(status.read_text().split(field)[1].split()[0]) / 1024:.0f} MiB"

    def lines(name: str) -> list[Any]:
        return [json.loads(line) for line in (data / "qa/xquad-en" / name).open(encoding="utf-8")]

    collection = json.loads(api.call("collections", {"name": "Articles"}))["id"]
    for number, document in enumerate(lines("corpus.jsonl")):
        api.call(f"collections/{collection}/uploads?name={number}.txt", document["text"].encode())
    uploads = f"collections/{collection}/uploads?limit=1000"
    while any(each["stage"] != "ready" for each in json.loads(api.call(uploads))["items"]):
        time.sleep(0.1)

    questions = [line["question"] for line in lines("questions.jsonl")]

    def asking(number: int) -> dict[str, object]:
        question = f"{questions[number % len(questions)]} (ticket {number})"
        options = {"depth": "single-pass"}
        return {"question": question, "collections": [collection], "options": options}

    added = [api.milliseconds("ask", asking(number)) for number in range(100)]
    median, slow = statistics.median(added), statistics.quantiles(added, n=20)[-1]
    print(f"  added to a single-pass answer over 120 files: {median:.0f} ms, p95 {slow:.0f} ms")
    time.sleep(3)
    print(f"  idle memory, with the encoders loaded: {memory('VmRSS:')}")

    chat = f"chats/{json.loads(api.call('chats', {}))['id']}/messages"
    turns = [api.milliseconds(chat, asking(number)) for number in range(LONG_CHAT)]
    first, last = statistics.median(turns[:50]), statistics.median(turns[-50:])
    print(f"  a message in a chat of {LONG_CHAT}: {first:.0f} ms at first, {last:.0f} ms at last")

    def is_own_answer(number: int) -> bool:
        events = api.call("ask", asking(number), "text/event-stream")
        return (
            set(re.findall(r"ticket (\d+)", events)) == {str(number)} and "event: answer" in events
        )

    start = time.perf_counter()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        right = sum(pool.map(is_own_answer, range(AT_ONCE)))
    seconds, peak = time.perf_counter() - start, memory("VmHWM:")
    print(
        f"  {AT_ONCE} streams at once: {right} whole and uncrossed in {seconds:.1f} s, peak {peak}"
    )
