"""Databases on the PostgreSQL server that TEST_POSTGRES_URL names, as `.ci/postgres` sets it."""

import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

SERVER = os.environ.get("TEST_POSTGRES_URL")


def sql(statement: str, database: str = "postgres") -> str:
    """The rows that a statement gives, a line each."""
    command = ["psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-c", statement, f"{SERVER}/{database}"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def kept(name: str) -> dict[str, str]:
    """The environment for a database that is made if need be, and stays."""
    if not sql(f"SELECT 1 FROM pg_database WHERE datname = '{name}'"):
        sql(f"CREATE DATABASE {name}")
    return {"LAZARET_DATABASE_URL": f"{SERVER}/{name}"}


def drop(name: str) -> None:
    sql(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")


@contextmanager
def fresh() -> Iterator[dict[str, str]]:
    """The environment for a database that has seen nothing: on the server if one is named, and
    otherwise SQLite's."""
    if not SERVER:
        yield {}
        return
    name = f"bench_{secrets.token_hex(8)}"
    try:
        yield kept(name)
    finally:
        drop(name)
