"""Checks `lazaret ask --web` on the saved real pages in DATA/documents.

One server on loopback is the search service, and the proxy that every page comes through, so no
name is looked up and nothing leaves the machine.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# A page, a question that it answers, and words of the answer.
CASES = [
    ("wikipedia_mozilla.html", "When was the Mozilla community created?", "1998"),
    ("v8_blog.html", "What is the ABI between Wasm and the runtime?", "writev"),
    ("cp1252.html", "Wie viel betrug der Preis?", "15,50 €"),
    ("two_columns_health_report.pdf", "What is the assigned HALex score?", "0.47"),
]
MENU_WORDS = ["Random article", "Create account", "Edit this page on GitHub"]
PAGES = {f"http://site{number}.example/{name}": name for number, (name, *_) in enumerate(CASES)}
SECONDS_TO_ARRIVE = 30


class Web(ThreadingHTTPServer):
    def __init__(self, documents: Path) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.documents = documents
        self.requests: list[tuple[str, set[str]]] = []
        # No page is served until all have been asked for, which only parallel fetches get past.
        self.all_asked = threading.Barrier(len(PAGES), timeout=SECONDS_TO_ARRIVE)


class Handler(BaseHTTPRequestHandler):
    server: Web

    def do_GET(self) -> None:
        self.server.requests.append((self.path, {name.lower() for name in self.headers}))
        if self.path.startswith("/search?"):
            results = [{"url": url, "title": name, "content": ""} for url, name in PAGES.items()]
            self.reply("application/json", json.dumps({"results": results}).encode())
        elif name := PAGES.get(self.path):
            self.server.all_asked.wait()
            kind = "application/pdf" if name.endswith(".pdf") else "text/html"
            self.reply(kind, (self.server.documents / name).read_bytes())
        else:
            self.send_error(404)

    def reply(self, kind: str, body: bytes) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Set-Cookie", "visitor=1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


def ask(binary: Path, home: str, web: Web, question: str) -> Record:
    address = f"http://127.0.0.1:{web.server_port}"
    environment = {name: value for name, value in os.environ.items() if "LAZARET" not in name} | {
        "LAZARET_HOME": home,
        "LAZARET_ENCODERS": "off",
        "LAZARET_SEARXNG_URL": address,
        "LAZARET_WEB__PROXY": address,
        "LAZARET_WEB__PROXY_CHECKS_ADDRESSES": "true",
        "LAZARET_WEB__LIMITS__SECONDS": str(2 * SECONDS_TO_ARRIVE),
    }
    command = [str(binary), "ask", "--web", "--json", question]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    answer: Record = json.loads(done.stdout)
    return answer


def faults(answer: Record, web: Web, page: str, words: str) -> list[str]:
    citations = answer["citations"]
    cited = [c for c in citations if words in c["quote"] and c["source"].endswith(page)]
    headers = {name for _, names in web.requests for name in names}
    expectations = {
        "all pages are fetched side by side and used": len(answer["web"]["pages"]) == len(PAGES),
        "one search and the results are all that is requested": len(web.requests) == len(PAGES) + 1,
        f"it cites {words!r} from {page}": bool(cited),
        "each citation has its URL and time": all(
            c["web"] and c["web"]["url"] in PAGES and c["web"]["fetched_at"] for c in citations
        ),
        "no cookie or referrer is sent": not headers & {"cookie", "referer", "authorization"},
    }
    return [expectation for expectation, met in expectations.items() if not met]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("binary", "data"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    arguments = parser.parse_args()
    passed = 0
    with Web(arguments.data / "documents") as web, tempfile.TemporaryDirectory() as home:
        threading.Thread(target=web.serve_forever, daemon=True).start()
        for page, question, words in CASES:
            web.requests.clear()
            unmet = faults(ask(arguments.binary, home, web, question), web, page, words)
            passed += not unmet
            for expectation in unmet:
                print(f"{question} Expected that {expectation}.")
        answer = ask(arguments.binary, home, web, " ".join(MENU_WORDS))
        menus = [words for words in MENU_WORDS if words in answer["answer"]]
        web.shutdown()
    print(f"questions answered from the right page: {passed}/{len(CASES)}")
    print(f"menu entries quoted: {len(menus)}/{len(MENU_WORDS)}", *menus)
    return 0 if passed == len(CASES) and not menus else 1


if __name__ == "__main__":
    sys.exit(main())
