"""A running server with one account, for the benchmarks that go through HTTP."""

import http.client
import json
import os
import re
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote

from harness import Cost, Setup

EMAIL, PASSWORD = "ada@example.com", "amber ferry lantern"
POLL_SECONDS = 0.02

Json = dict[str, Any]


class InstantModel(BaseHTTPRequestHandler):
    """Repeats the question's ticket at once, so that a crossed answer shows."""

    def do_POST(self) -> None:
        prompt = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"][-1]
        asked = re.findall(r"ticket \d+", prompt["content"])
        choice = {"delta": {"content": f"See {asked[-1:]} [1]."}, "finish_reason": "stop"}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


class _ModelServer(ThreadingHTTPServer):
    request_queue_size = 1024


@contextmanager
def instant_model() -> Iterator[dict[str, str]]:
    """The environment for a model that takes no time."""
    with _ModelServer(("127.0.0.1", 0), InstantModel) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{model.server_port}/v1"
        try:
            yield {"LAZARET_MODEL": "openai:instant", "LAZARET_MODEL_URL": url}
        finally:
            model.shutdown()


@dataclass(frozen=True)
class Server:
    address: str
    token: str
    pid: int
    started: float

    def send(
        self, path: str, body: object = None, method: str = "", accept: str = "application/json"
    ) -> str:
        """The reply's text. A path is under /api/v1 unless it starts with a slash."""
        connection = http.client.HTTPConnection(self.address, timeout=300)
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        data = body if body is None or isinstance(body, bytes) else json.dumps(body)
        method = method or ("GET" if body is None else "POST")
        target = path if path.startswith("/") else f"/api/v1/{path}"
        connection.request(method, target, data, {**headers, "Accept": accept})
        reply = connection.getresponse()
        text = reply.read().decode(errors="replace")
        connection.close()
        if reply.status >= 300:
            raise RuntimeError(f"{path}: {text}")
        return text

    def call(self, path: str, body: object = None, method: str = "") -> Json:
        reply: Json = json.loads(self.send(path, body, method))
        return reply

    def collection(self, name: str, files: Mapping[str, bytes]) -> str:
        """The id of a new collection, once `files` are read and indexed in it."""
        collection: str = self.call("collections", {"name": name})["id"]
        for label, content in files.items():
            self.send(f"collections/{collection}/uploads?name={quote(label)}", content)
        self.wait_for_uploads(collection)
        return collection

    def wait_for_uploads(self, collection: str) -> None:
        while True:
            uploads = self.call(f"collections/{collection}/uploads?limit=1000")["items"]
            if failed := [each for each in uploads if each["stage"] == "failed"]:
                raise RuntimeError(f"an upload failed: {failed[0]}")
            if all(each["stage"] == "ready" for each in uploads):
                return
            time.sleep(POLL_SECONDS)

    def allow_notes(self) -> None:
        controls = self.call("settings")["controls"]
        self.send("settings", {"controls": {**controls, "stage": "notes"}}, "PUT")

    def mib(self, field: str) -> float:
        """`VmRSS` is the memory in use, and `VmHWM` its peak."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024

    def measure(self, action: Callable[[], object]) -> Cost:
        """What `action` takes, with the server's own CPU time and its peak so far."""
        cpu_start, start = self._cpu_seconds(), time.perf_counter()
        output = action()
        seconds = time.perf_counter() - start
        return Cost(seconds, self._cpu_seconds() - cpu_start, self.mib("VmHWM"), str(output))

    def _cpu_seconds(self) -> float:
        ticks = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[11:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


@contextmanager
def served(setup: Setup, settings: Mapping[str, str]) -> Iterator[Server]:
    """A server on a fresh data folder, unless `settings` names one."""
    unhindered = {"LAZARET_SERVER__LOG": "error", "LAZARET_SERVER__REQUESTS_A_MINUTE": "1000000"}
    env = {**os.environ, **setup.fresh_home(), **unhindered, **settings}
    add = [str(setup.binary), "user", "add", EMAIL, "--password-stdin"]
    subprocess.run(add, env=env, input=PASSWORD.encode(), check=True, capture_output=True)
    create = [str(setup.binary), "token", "create", EMAIL]
    token = subprocess.run(create, env=env, check=True, capture_output=True, text=True).stdout
    serve = [str(setup.binary), "serve", "--listen", "127.0.0.1:0"]
    started = time.perf_counter()
    with subprocess.Popen(serve, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            address = process.stdout.readline().split("/")[-2]
            yield Server(address, token.strip(), process.pid, started)
        finally:
            process.terminate()
