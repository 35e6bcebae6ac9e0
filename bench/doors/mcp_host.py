"""MCP's tools, on standard input and output and over HTTP."""

import json
import os
import subprocess
from collections.abc import Callable

from doors import SQL, Material, Steps
from harness import Setup
from inputs import QUESTION
from serving import Json, served

GREETING = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


def over_pipes(setup: Setup, material: Material) -> Steps:
    command, env = [setup.binary, "mcp", material.folder], {**os.environ, **setup.fresh_home()}
    with subprocess.Popen(
        list(map(str, command)), env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def exchange(message: Json) -> str:
            assert process.stdin and process.stdout
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
            return process.stdout.readline() if "id" in message else ""

        exchange({"id": 0, "method": "initialize", "params": GREETING})
        exchange({"method": "notifications/initialized"})
        # The first search is what takes the files in.
        yield "add and index", lambda: exchange(calling("search", query=QUESTION))
        yield from tools(exchange)


def over_http(setup: Setup, material: Material) -> Steps:
    with served(setup, {}) as server:
        server.collection("Papers", material.contents())
        accept = "application/json, text/event-stream"
        yield from tools(lambda call: server.send("/mcp", {"jsonrpc": "2.0", **call}, "", accept))


def tools(exchange: Callable[[Json], str]) -> Steps:
    def call(name: str, **arguments: str) -> str:
        reply = exchange(calling(name, **arguments))
        if '"structuredContent"' not in reply or '"isError":true' in reply:
            raise RuntimeError(f"{name}: {reply}")
        return reply

    yield "ask", lambda: call("ask", question=QUESTION)
    yield "search", lambda: call("search", query=QUESTION)
    yield "sql", lambda: call("sql", query=SQL)
    yield "view a source", lambda: call("read", source="papers.pdf")
    yield "scan", lambda: call("scan")
    yield "list sources", lambda: call("list_sources")


def calling(name: str, **arguments: str) -> Json:
    return {"id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
