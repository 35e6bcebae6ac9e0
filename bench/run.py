"""Runs Lazaret beside its peers. Each module in `cases` is a benchmark with a `run(setup)`."""

import argparse
import importlib
import tempfile
from pathlib import Path

from harness import Setup

HERE = Path(__file__).resolve().parent


def main() -> None:
    known = sorted(path.stem for path in (HERE / "cases").glob("[a-z]*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds documents/, qa/ and screening/")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--binary", type=Path, default=HERE.parent / "target/release/lazaret")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    if unknown := set(args.names) - set(known):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    for name in args.names or known:
        with tempfile.TemporaryDirectory() as scratch:
            setup = Setup(args.binary.resolve(), args.data.resolve(), Path(scratch), args.rounds)
            importlib.import_module(f"cases.{name}").run(setup)


if __name__ == "__main__":
    main()
