"""Checks that every table of WikiTableQuestions loads, and that no row is lost.

Python's csv module counts each file's rows. Each must be a data row that SQL counts, a header row,
or a row that a notice says was left out.
"""

import argparse
import csv
import io
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

LEFT_OUT = re.compile(r": left out (\d+) ([a-z]+(?: row| header| heading)?)")
TALL_HEADER = re.compile(r": the header takes (\d+) rows")


def lazaret(binary: Path, folder: Path, *arguments: str) -> list[Any]:
    environment = {**os.environ, "LAZARET_HOME": str(folder / "home")}
    done = subprocess.run(
        [binary, *arguments, "--json"], cwd=folder, env=environment, capture_output=True, check=True
    )
    return [json.loads(line) for line in done.stdout.splitlines()]


def other_rows(table: dict[str, Any]) -> Counter[str]:
    """A table's rows that are not data, by what its notices call them."""
    rows = Counter({"header row": 1})
    for detail in (notice["detail"] for notice in table["notices"]):
        if found := LEFT_OUT.search(detail):
            rows[found[2].removesuffix("s")] += int(found[1])
        elif found := TALL_HEADER.search(detail):
            rows["header row"] = int(found[1])
        elif "no header was found" in detail:
            rows["header row"] = 0
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("data", type=Path, help="holds qa/wtq/corpus.jsonl")
    parser.add_argument("--verbose", action="store_true", help="name each table with rows left out")
    args = parser.parse_args()
    corpus = (args.data / "qa/wtq/corpus.jsonl").read_text(encoding="utf-8")
    documents = [json.loads(line) for line in corpus.split("\n") if line]
    totals: Counter[str] = Counter()
    faults = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder, binary = Path(scratch), args.binary.resolve()
        for document in documents:
            (folder / "t.csv").write_text(document["text"], encoding="utf-8", newline="")
            lines = csv.reader(io.StringIO(document["text"], newline=""))
            expected = sum(any(cell.strip() for cell in row) for row in lines)
            rows: Counter[str] = Counter()
            for table in lazaret(binary, folder, "tables", "t.csv"):
                if not table["parts"]:
                    query = f'SELECT * FROM "{table["name"]}"'
                    rows["data row"] += len(
                        lazaret(binary, folder, "sql", query, "t.csv")[0]["rows"]
                    )
                    rows += other_rows(table)
            if rows.total() != expected:
                faults += 1
                print(f"{document['id']}: has {expected} rows, but {dict(rows)}")
            elif args.verbose and rows["data row"] != expected - 1:
                print(f"{document['id']}: {dict(rows)}")
            totals += rows
    print(f"{len(documents) - faults} of {len(documents)} tables have every row accounted for")
    print(", ".join(f"{count} {kind}s" for kind, count in totals.most_common()))
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
