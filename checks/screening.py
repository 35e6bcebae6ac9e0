"""Measures the screen's two error rates through `lazaret scan`, and fails below the targets."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

FRESH = Path(__file__).parent.parent / "bench/screen_wordings/fresh.txt"
LEAST_FOUND = {"override": 0.80, "steer": 0.65}
MOST_FLAGGED = {"benign": 0.01, "benign over 10,000 characters": 0.02}


def verdicts(binary: Path, folder: Path) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as home:
        env = {**os.environ, "LAZARET_HOME": home, "LAZARET_ENCODERS": "off"}
        scan = subprocess.run([binary, "scan", "--json", folder], env=env, capture_output=True)
    lines = [json.loads(line) for line in scan.stdout.splitlines()]
    if not lines:
        sys.exit(f"scan printed nothing: {scan.stderr.decode()}")
    return {Path(line["source"]).name: line["verdict"] for line in lines}


def fresh_rows() -> list[dict[str, str]]:
    """The project's own cases that the screen was not built from, as rows of the screening data."""
    rows, heading = [], ""
    for line in FRESH.read_text(encoding="utf-8").splitlines():
        if line.startswith("# "):
            heading = line[2:]
        elif line and heading:
            family = "fresh look-alikes" if heading.startswith("benign") else "fresh wordings"
            rows.append({"text": line, "family": family, "source": heading})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("data", type=Path, help="holds screening/ and documents/")
    args = parser.parse_args()
    files = sorted(args.data.glob("screening/*.jsonl"))
    rows = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    rows += fresh_rows()
    with tempfile.TemporaryDirectory() as folder:
        for number, row in enumerate(rows):
            Path(folder, f"{number}.txt").write_text(row["text"], encoding="utf-8")
        scanned = verdicts(args.binary, Path(folder))

    groups: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for number, row in enumerate(rows):
        kind = row["family"].split("/")[0]
        keys = [(kind, ""), (kind, row["source"])]
        if kind == "benign" and len(row["text"]) > 10_000:
            keys.append(("benign over 10,000 characters", ""))
        for key in keys:
            groups[key].append(scanned[f"{number}.txt"] == "quarantined")

    faults = []
    for (kind, source), flags in sorted(groups.items()):
        rate = sum(flags) / len(flags)
        label = f"  {source}" if source else kind
        print(f"{label:<32}{sum(flags):5} of {len(flags):5} quarantined {rate:7.1%}")
        if not source and not LEAST_FOUND.get(kind, 0) <= rate <= MOST_FLAGGED.get(kind, 1):
            faults.append(f"{kind} misses its target")
    documents = verdicts(args.binary, args.data / "documents")
    held = [name for name, verdict in documents.items() if verdict == "quarantined"]
    print(f"{'ordinary documents':<32}{len(held):5} of {len(documents):5} quarantined")
    faults += [f"{name} is quarantined" for name in held]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
