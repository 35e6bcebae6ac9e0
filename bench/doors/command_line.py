"""A whole process for each use."""

from pathlib import Path

from doors import MEMORY, SQL, Material, Steps
from harness import Setup, measure
from inputs import QUESTION


def steps(setup: Setup, material: Material) -> Steps:
    home, folder = setup.fresh_home(), material.folder

    def run(*arguments: str | Path) -> str:
        return measure([setup.binary, *arguments], home).output

    def chat() -> str:
        script = 'echo "$1" | "$0" chat "$2"'
        return measure(["sh", "-c", script, setup.binary, QUESTION, folder], home).output

    yield "add and index", lambda: run("index", folder)
    yield "ask", lambda: run("ask", QUESTION, folder)
    yield "chat", chat
    yield "search", lambda: run("search", QUESTION, folder)
    yield "sql", lambda: run("sql", SQL, folder, "--json")
    yield "read", lambda: run("read", material.papers)
    yield "scan", lambda: measure([setup.binary, "scan", folder], home, exits=(1,)).output
    yield "list sources", lambda: run("sources")
    yield "release", lambda: run("release", material.offer, "--yes")
    yield "remember", lambda: run("memory", "add", MEMORY)
    yield "delete", lambda: run("forget", "--all")
