"""Backing up and restoring an installation, and one ten times as large.

With TEST_POSTGRES_URL, which `.ci/postgres` sets, each is also moved to PostgreSQL.
"""

import json
import uuid
from collections.abc import Mapping

import databases
import inputs
import targets
from harness import Cost, Setup, compare, measure

SOURCES = 1_000


def run(setup: Setup) -> None:
    usual, tenfold = both_ways(setup, SOURCES), both_ways(setup, 10 * SOURCES)
    for work, cost in usual.items():
        targets.linear(f"{work}, {SOURCES:,} sources", cost, tenfold[work])


def both_ways(setup: Setup, sources: int) -> dict[str, Cost]:
    first, file = setup.fresh_home(), setup.scratch / f"{sources}.tar"
    measure([setup.binary, "index", inputs.abstracts(setup, sources)], first)

    def counted(env: Mapping[str, str], *arguments: str) -> Cost:
        cost = measure([setup.binary, *arguments, "--json"], env)
        if json.loads(cost.output)["backup"]["sources"] != sources:
            raise RuntimeError(f"not all {sources} sources were moved: {cost.output}")
        return cost

    contenders = {
        "Back up SQLite": lambda: counted(first, "backup", str(file), "--overwrite"),
        "Restore to SQLite": lambda: counted(setup.fresh_home(), "restore", str(file)),
    }
    if databases.SERVER:
        moved: dict[str, str] = {}

        def move() -> Cost:
            moved.update(setup.fresh_home() | databases.kept(f"bench_{uuid.uuid4().hex}"))
            return counted(moved, "restore", str(file))

        contenders["Restore to PostgreSQL"] = move
        contenders["Back up PostgreSQL"] = lambda: counted(
            moved, "backup", f"{file}.again", "--overwrite"
        )
    costs = compare(f"An installation of {sources:,} sources", contenders, setup.rounds)
    print(f"  The backup has {file.stat().st_size / 1e6:.1f} MB.")
    return dict(zip(contenders, costs, strict=True))
