"""A scripted model on loopback. It repeats a question's ticket, so that a crossed answer shows."""

import json
import re
import select
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Literal, Self


class Model(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Call)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls: set[Call] = set()
        # While it is clear, every call waits after its first words.
        self.may_finish = threading.Event()
        self.may_finish.set()
        self.seconds_a_word = 0.0
        self.hangs: Literal["silently", "with keep-alives", "in mid-sentence"] | None = None

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.may_finish.set()
        self.shutdown()
        self.server_close()


class Call(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        with suppress(OSError, json.JSONDecodeError):
            messages = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"]
            self.server.calls.add(self)
            self.reply(json.dumps(messages))
        self.server.calls.discard(self)

    def reply(self, prompt: str) -> None:
        hangs = self.server.hangs
        if hangs != "silently":
            self.send_response(200)
            self.end_headers()
        if hangs in (None, "in mid-sentence"):
            self.say("See ")
        if hangs:
            # The socket turns readable when the caller hangs up.
            while not select.select([self.connection], [], [], 0.2)[0]:
                self.wfile.write(b": keep-alive\n\n" if hangs == "with keep-alives" else b"")
            return
        self.server.may_finish.wait()
        ticket = "".join(re.findall(r"ticket \d+", prompt)[-1:])
        for words in (ticket, " [1]", "."):
            time.sleep(self.server.seconds_a_word)
            self.say(words)
        if "save_note" in prompt:
            note = {"action": "save_note", "notebook": "chosen", "title": "Ferries", "sources": [1]}
            self.say(f"\n```note\n{json.dumps(note | {'body': f'See {ticket} [1].'})}\n```")
        self.say("", "stop")
        self.wfile.write(b"data: [DONE]\n\n")

    def say(self, words: str, finish: str | None = None) -> None:
        choice = {"delta": {"content": words}, "finish_reason": finish}
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\n".encode())

    def log_message(self, format: str, *args: object) -> None:
        pass
