"""Runs the manual's commands, and checks its links, flags, variables and routes.

Usage: manual.py BINARY [PAGE...]

A page's `sh` and `console` blocks run in order, in a scratch folder with a copy of `examples`, a
free port and a stand-in for Ollama. A `bash` block is only parsed.
"""

import argparse
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TOP = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.MULTILINE | re.DOTALL)
LEAVES_THE_SCRATCH_FOLDER = re.compile(
    r"\b(sudo|docker|systemctl|cargo|pip|npm|python3?|psql)\b|--web\b|://(?!127\.0\.0\.1:8470)"
)
NOT_SETTINGS = {"CONFIG", "PDF_PASSWORD", "SCREENSHOTS", "CI_CACHE", "BINARY"}

# Stands in for the person at the terminal, who leaves a server running and types a password.
PRELUDE = r"""
set -euo pipefail
trap 'wait; for started in $(cat ~/started); do kill "$started"; done' EXIT
: > ~/started
lazaret() {
  case "$*" in
    serve*|worker*)
      "$BINARY" "$@" >> ~/log 2>&1 &
      echo $! >> ~/started
      disown
      if [ "$1" = serve ]; then listening; else sleep 1; fi
      kill -0 $! ;;
    "user add"*|"user password"*) "$BINARY" "$@" --password-stdin <<< "amber quay lantern" ;;
    scan*) "$BINARY" "$@" || [ $? = 1 ] ;;
    *) "$BINARY" "$@" ;;
  esac
}
listening() {
  command curl -fs --retry 20 --retry-connrefused --retry-delay 1 -o /dev/null \
    "http://$LAZARET_SERVER__LISTEN/health"
}
curl() { listening && command curl "$@"; }
"""


class Ollama(BaseHTTPRequestHandler):
    """Says one sentence, and cites the first that it was given."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.end_headers()
        reply = {"message": {"content": "It is as the source says [1]."}, "done": True}
        self.wfile.write(json.dumps(reply).encode() + b"\n")

    def log_message(self, format: str, *args: object) -> None:
        pass


def blocks(text: str, *languages: str) -> list[str]:
    return [body for _, language, body in BLOCK.findall(text) if language in languages]


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", it.lower()).replace(" ", "-") for it in headings}


def links(page: Path) -> list[tuple[Path, str]]:
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    targets = [it.partition("#") for it in re.findall(r"\]\(((?!https?:)[^)\s]+)\)", prose)]
    return [((page.parent / to).resolve() if to else page, anchor) for to, _, anchor in targets]


def broken_links(page: Path) -> Iterator[str]:
    for target, anchor in links(page):
        if not target.exists() or anchor and anchor not in anchors(target):
            yield f"a link leads nowhere: {os.path.relpath(target, TOP)}#{anchor}"
    if page.parent.name == "docs" and page not in dict(links(TOP / "README.md")):
        yield "the README has no link to it"


def unknown_variables(text: str) -> Iterator[str]:
    settings = re.findall(r"^\| `([\w.]+)`", (TOP / "docs/settings.md").read_text(), re.MULTILINE)
    for name in set(re.findall(r"\bLAZARET_([A-Z]\w+)", text)) - NOT_SETTINGS:
        dotted = name.lower().replace("__", ".") + "."
        if not any(dotted.startswith(f"{setting}.") for setting in settings):
            yield f"LAZARET_{name} is not in the settings"


class Bench:
    """The binary, and what it takes to run a page against it."""

    def __init__(self, binary: Path) -> None:
        self.binary = binary.resolve()
        self.help = cache(self.read_help)
        self.model = ThreadingHTTPServer(("127.0.0.1", 0), Ollama)
        threading.Thread(target=self.model.serve_forever, daemon=True).start()
        described = self.run('lazaret serve; curl -fs "http://127.0.0.1:8470/openapi.json"')
        self.routes = {
            (method.upper(), self.shape(path))
            for path, methods in json.loads(described.stdout)["paths"].items()
            for method in methods
        }

    @staticmethod
    def shape(path: str) -> str:
        return re.sub(r"\{\w+\}|\bID\b", "*", path.removeprefix("/api/v1"))

    def read_help(self, *words: str) -> str:
        shown = subprocess.run([self.binary, "help", *words], capture_output=True, text=True)
        return shown.stdout

    def run(self, script: str) -> subprocess.CompletedProcess[str]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            work = Path(home, "work")
            shutil.copytree(TOP / "examples", work / "examples")
            kept = {k: v for k, v in os.environ.items() if not k.startswith(("LAZARET_", "XDG_"))}
            variables = {"HF_HOME": str(Path.home() / ".cache/huggingface")} | kept
            variables |= {
                "BINARY": str(self.binary),
                "HOME": home,
                "LAZARET_SERVER__LISTEN": address,
                "LAZARET_MODEL_URL": f"http://127.0.0.1:{self.model.server_port}",
            }
            return subprocess.run(
                ["bash", "-c", PRELUDE + script.replace("127.0.0.1:8470", address)],
                cwd=work,
                env=variables,
                input="",
                capture_output=True,
                text=True,
                timeout=600,
            )

    def failing_commands(self, text: str) -> Iterator[str]:
        script = "\n".join(blocks(text, "sh"))
        sessions = [
            session.partition("\n")
            for block in blocks(text, "console")
            for session in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]
        ]
        everything = script + "\n".join(command for command, _, _ in sessions)
        if outside := LEAVES_THE_SCRATCH_FOLDER.search(everything):
            yield f"a block with `{outside[0]}` cannot be run here: mark it bash"
            return
        ran = self.run(script)
        if ran.returncode or re.search(r"^(unread|error):", ran.stderr, re.MULTILINE):
            yield f"its commands fail:\n{ran.stderr[-1500:]}"
        for command, _, promised in sessions:
            printed = self.run(f"{command} 2>&1").stdout
            if printed.strip() != promised.strip():
                yield f"`{command}` prints something else:\n{printed}"

    def malformed_blocks(self, text: str) -> Iterator[str]:
        for block in blocks(text, "bash"):
            if subprocess.run(["bash", "-n"], input=block, text=True).returncode:
                yield "a bash block does not parse"
        for block in blocks(text, "toml"):
            loaded = self.run(f"cat > s <<'END'\n{block}END\nlazaret --config s completions bash")
            if loaded.returncode:
                yield f"a settings file is refused: {loaded.stderr}"
        for block in blocks(text, "json"):
            json.loads(block)

    def unknown_flags(self, text: str) -> Iterator[str]:
        code = "\n".join(blocks(text, "sh", "bash") + re.findall(r"`(lazaret [^`\n]+)`", text))
        call = r"(?:^|[(=]|\w=\S+ |-- |\| )lazaret ([a-z]+)(?: ([a-z]+)\b)?([^|&;\n]*)"
        for command, next_word, rest in re.findall(call, code, re.MULTILINE):
            known = self.help(command, next_word) or self.help(command)
            if not known:
                yield f"there is no command `lazaret {command}`"
            for flag in re.findall(r"(?<= )--[a-z][\w-]+", rest):
                if not re.search(rf"{flag}(?![\w-])", known):
                    yield f"`lazaret {command}` has no flag {flag}"

    def unknown_routes(self, text: str) -> Iterator[str]:
        for method, path in re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/[^`? ]*)", text):
            is_beside_the_api = re.match(r"/(openapi\.json|health|ready|metrics|v1/)", path)
            if not is_beside_the_api and (method, self.shape(path)) not in self.routes:
                yield f"there is no route {method} {path}"

    def faults(self, page: Path) -> Iterator[str]:
        text = page.read_text()
        yield from broken_links(page)
        yield from unknown_variables(text)
        yield from self.unknown_flags(text)
        yield from self.unknown_routes(text)
        yield from self.malformed_blocks(text)
        yield from self.failing_commands(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("pages", type=Path, nargs="*")
    arguments = parser.parse_args()
    pages = arguments.pages or sorted([*TOP.glob("*.md"), *TOP.glob("docs/*.md")])
    bench = Bench(arguments.binary)
    faults = [f"{page.name}: {it}" for page in pages for it in bench.faults(page.resolve())]
    print(*faults, f"{len(pages)} pages, {len(faults)} faults", sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
