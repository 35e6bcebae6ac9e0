"""An installation to put under strain: its database, its processes, and people who call it."""

import argparse
import http.client
import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from model import Model

PASSWORD = "amber ferry lantern"
T = TypeVar("T")
Json = dict[str, Any]


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("binary", type=lambda path: Path(path).resolve())
    parser.add_argument(
        "--postgres", type=Path, metavar="FOLDER", help="where initdb is; SQLite without it"
    )
    parser.add_argument("--seed", type=int, default=1)
    return parser


def require(holds: object, failure: object) -> None:
    if not holds:
        raise AssertionError(failure)


def until(look: Callable[[], T | None], what: str, seconds: float = 180) -> T:
    deadline, pause = time.monotonic() + seconds, 0.002
    while not (found := look()):
        require(time.monotonic() < deadline, f"gave up waiting for {what}")
        time.sleep(pause)
        pause = min(pause * 1.2, 0.1)
    return found


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@dataclass(frozen=True)
class Reply:
    """A status of 0 stands for a connection that failed or broke."""

    status: int
    text: str = ""
    retry_after: str | None = None

    def ok(self) -> Json:
        require(200 <= self.status < 300, self)
        return dict(json.loads(self.text or "{}"))

    def event(self, name: str) -> Json:
        """The data of a stream's last whole event of this name. It is empty if there is none."""
        start = f"event: {name}\ndata: "
        found = [each for each in self.text.split("\n\n")[:-1] if each.startswith(start)]
        return dict(json.loads(found[-1].removeprefix(start))) if found else {}


@dataclass(frozen=True)
class Caller:
    port: int
    token: str

    def at(self, port: int) -> "Caller":
        return Caller(port, self.token)

    def begin(self, method: str, path: str, length: int, accept: str) -> http.client.HTTPConnection:
        """A request whose body is still to be sent."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)
        connection.putrequest(method, f"/api/v1/{path}")
        connection.putheader("Authorization", f"Bearer {self.token}")
        connection.putheader("Content-Type", "application/json")
        connection.putheader("Content-Length", str(length))
        connection.putheader("Accept", accept)
        connection.endheaders()
        return connection

    def call(self, path: str, body: object = None, method: str = "", stream: bool = False) -> Reply:
        data = (
            b"" if body is None else body if isinstance(body, bytes) else json.dumps(body).encode()
        )
        method = method or ("GET" if body is None else "POST")
        try:
            connection = self.begin(
                method, path, len(data), "text/event-stream" if stream else "*/*"
            )
        except OSError:
            return Reply(0)
        # A refusal may come, and the connection close, before the body is all sent.
        with suppress(OSError):
            connection.send(data)
        return reply_on(connection)

    def items(self, path: str) -> list[Json]:
        items: list[Json] = []
        while True:
            page = self.call(f"{path}?limit=1000&offset={len(items)}").ok()
            items += page["items"]
            if len(items) >= page["total"]:
                return items

    def create(self, kind: str, **fields: object) -> str:
        return str(self.call(kind, fields).ok()["id"])


def reply_on(connection: http.client.HTTPConnection) -> Reply:
    received = b""
    try:
        response = connection.getresponse()
        while piece := response.read1():
            received += piece
        status = 0 if response.length else response.status
        return Reply(status, received.decode(), response.getheader("Retry-After"))
    except (OSError, http.client.HTTPException):
        return Reply(0, received.decode(errors="replace"))
    finally:
        connection.close()


@dataclass(frozen=True)
class Process:
    child: subprocess.Popen[str]
    port: int

    def kill(self) -> None:
        self.child.kill()
        self.child.communicate()

    def stop(self) -> None:
        self.child.send_signal(signal.SIGTERM)
        self.child.communicate(timeout=60)
        require(self.child.returncode == 0, f"it stopped with {self.child.returncode}")

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.child.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def mebibytes(self, measure: str) -> float:
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        return int(status.split(f"{measure}:")[1].split()[0]) / 1024


class Postgres:
    """A server of our own, and in it a database whose owner is no superuser."""

    def __init__(self, programs: Path, folder: Path) -> None:
        self.programs, self.folder, self.port = programs, folder, free_port()
        self.url = f"postgres://lazaret@127.0.0.1:{self.port}/lazaret"
        folder.chmod(0o777)
        self.run("initdb", "-D", "data", "-U", "admin", "-A", "trust", "-E", "UTF8", "--no-sync")
        self.start()
        client = ("psql", "-h", "127.0.0.1", "-p", str(self.port), "-U", "admin")
        role, database = "CREATE ROLE lazaret LOGIN", "CREATE DATABASE lazaret OWNER lazaret"
        self.run(*client, "postgres", "-c", role, "-c", database)
        self.run(*client, "lazaret", "-c", "CREATE EXTENSION vector")

    def run(self, program: str, *words: str) -> None:
        # PostgreSQL refuses to run as root.
        user = "nobody" if os.getuid() == 0 else None
        command = [str(self.programs / program), *words]
        subprocess.run(command, cwd=self.folder, user=user, check=True, stdout=subprocess.DEVNULL)

    def start(self) -> None:
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories="
        self.run("pg_ctl", "-D", "data", "-l", "log", "-w", "start", "-o", options)

    def stop(self, mode: str = "immediate") -> None:
        if (self.folder / "data/postmaster.pid").exists():
            self.run("pg_ctl", "-D", "data", "-m", mode, "-w", "stop")


@dataclass
class Installation:
    binary: Path
    folder: Path
    model: Model
    postgres: Postgres | None
    settings: dict[str, str]
    processes: list[Process] = field(default_factory=list)

    def environment(self) -> dict[str, str]:
        own = {f"LAZARET_{name.upper()}": value for name, value in self.settings.items()}
        return {name: value for name, value in os.environ.items() if "LAZARET_" not in name} | own

    def run(self, *words: str, typed: str = "") -> str:
        command = [str(self.binary), *words]
        done = subprocess.run(
            command, env=self.environment(), input=typed, text=True, capture_output=True
        )
        require(done.returncode == 0, done.stderr)
        return done.stdout.strip()

    def user(self, name: str) -> Caller:
        """The first is an operator."""
        self.run("user", "add", f"{name}@example.com", "--password-stdin", typed=PASSWORD)
        return Caller(0, self.run("token", "create", f"{name}@example.com"))

    def start(self, *words: str, port: int = 0, under: tuple[str, ...] = ()) -> Process:
        """Returns once the process has said that it is ready."""
        listen = ["--listen", f"127.0.0.1:{port}"] if words[0] == "serve" else []
        with (self.folder / "log").open("a") as log:
            command = [*under, str(self.binary), *words, *listen]
            child = subprocess.Popen(
                command, env=self.environment(), stdout=subprocess.PIPE, stderr=log, text=True
            )
        first_line = child.stdout.readline() if child.stdout else ""
        require(first_line, f"{words} did not start")
        if listen and not port:
            port = int(first_line.strip("/\n").rsplit(":", 1)[1])
        self.processes = [each for each in self.processes if each.child.poll() is None]
        self.processes.append(Process(child, port))
        return self.processes[-1]

    def log(self) -> str:
        return (self.folder / "log").read_text()


@contextmanager
def installation(args: argparse.Namespace, **settings: str) -> Iterator[Installation]:
    """A setting's dots are written as two underscores."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (folder / "log").touch()
        model = stack.enter_context(Model())
        usual = {
            "home": str(folder / "home"),
            "notes_root": str(folder / "notes"),
            "model": "openai:scripted",
            "model_url": model.url,
            "queues__hold_seconds": "2",
            "server__log": "warn",
            "server__requests_a_minute": "1000000",
        }
        postgres = None
        if args.postgres:
            data = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            postgres = Postgres(args.postgres, data)
            stack.callback(postgres.stop)
            usual |= {"database_url": postgres.url, "secret_key": "0" * 64}
            usual["storage"] = str(folder / "files")
        made = Installation(args.binary, folder, model, postgres, usual | settings)
        try:
            yield made
        except BaseException:
            print("The end of the log:", *made.log().splitlines()[-15:], sep="\n")
            raise
        finally:
            for process in made.processes:
                if process.child.poll() is None:
                    process.kill()
