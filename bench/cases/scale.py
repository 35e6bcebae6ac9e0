"""Search times among 10,000 to a million passages, on SQLite and, if one is named, PostgreSQL.

It needs `cargo build --release --example scale`. The loaded stores are kept until that program
changes, so a second run only times.
SCALE_PASSAGES, such as `10000,100000`, chooses other sizes.
"""

import itertools
import os
import re
import shutil
import statistics
import string
import zlib
from collections import Counter
from json import loads
from pathlib import Path

import databases
import targets
from harness import Setup, measure
from questions import load

SIZES = [int(size) for size in os.environ.get("SCALE_PASSAGES", "10000,100000,1000000").split(",")]
VOCABULARY = 500_000
QUESTIONS_PER_SET = 100
SETS = ("squad2", "covidqa")
TARGETS = {"words": 50, "hybrid": 150}


def run(setup: Setup) -> None:
    inputs = write_inputs(setup)
    for database in ["SQLite", "PostgreSQL"] if databases.SERVER else ["SQLite"]:
        for passages in SIZES:
            report(setup, database, passages, inputs)


def write_inputs(setup: Setup) -> list[Path]:
    """The sets' words, commonest first, with made-up rare ones after them; and their questions."""
    counts: Counter[str] = Counter()
    questions = []
    for name in SETS:
        corpus, asked = load(setup, name)
        for document in corpus:
            counts.update(re.findall("[a-z]+", document["text"].lower()))
        spread = asked[:: len(asked) // QUESTIONS_PER_SET][:QUESTIONS_PER_SET]
        questions += [" ".join(each["question"].split()) for each in spread]
    rare = ("rare" + "".join(end) for end in itertools.product(string.ascii_lowercase, repeat=4))
    words = itertools.chain((word for word, _ in counts.most_common()), rare)
    paths = [setup.scratch / "words", setup.scratch / "questions"]
    for path, lines in zip(paths, [itertools.islice(words, VOCABULARY), questions], strict=True):
        path.write_text("\n".join(lines), encoding="utf-8")
    return paths


def report(setup: Setup, database: str, passages: int, inputs: list[Path]) -> None:
    name, on_server = f"scale_{passages}", database == "PostgreSQL"
    home = setup.cache / "scale" / database / name
    program = setup.binary.parent / "examples/scale"
    made_by = home / f"made-by-{zlib.crc32(program.read_bytes()):08x}"
    if not made_by.exists():
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True, mode=0o700)
        if on_server:
            databases.drop(name)
    env = {"LAZARET_HOME": str(home), **(databases.kept(name) if on_server else {})}
    cost = measure([program, str(passages), *inputs], env)
    made_by.touch()
    found = loads(cost.output)
    if on_server:
        disk = int(databases.sql("SELECT pg_database_size(current_database())", name))
    else:
        disk = (home / "lazaret.db").stat().st_size

    print(f"\n{passages:,} passages on {database}, in milliseconds before reranking")
    for kind in ("words", "hybrid", "thousandth"):
        first, *later = found[kind]
        median, p95 = statistics.median(later), statistics.quantiles(later, n=20)[-1]
        print(f"  {kind:<12}median{median:7.1f}   p95{p95:7.1f}   the first{first:8.0f}")
        if kind in TARGETS and passages == max(SIZES):
            what = f"Search of {passages:,} passages on {database}, {kind}, p95"
            targets.under(what, p95, TARGETS[kind], "ms")
    print(f"  hybrid after an upload {found['after_upload'][0]:.0f}; erasing {found['erase']:.0f}")
    for who, key in [("everything", "recall"), ("a thousandth", "thousandth_recall")]:
        print(f"  a reader of {who} finds {found[key][0]:.3f} of the nearest 10", end="")
        print(f" and {found[key][1]:.3f} of the nearest 50")
    print(
        f"  bytes a passage: {disk / passages:.0f} in the database,"
        f" {found['memory'] / passages:.0f} in memory; peak {cost.peak_mib:.0f} MiB",
        flush=True,
    )
