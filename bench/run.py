"""Runs Lazaret beside its peers. Each module in `cases` is a benchmark with a `run(setup)`."""

import argparse
import importlib
import sys
import tempfile
import time
import traceback
from pathlib import Path

import targets
from harness import Setup

HERE = Path(__file__).resolve().parent
# Those that measure a target of speed or size. The others take longer, and run when named.
DEFAULT = (
    "first_answer",
    "embedding",
    "warm",
    "read_pdf",
    "read_other",
    "small_files",
    "tables",
    "growth",
    "every_door",
)


def main() -> None:
    known = sorted(path.stem for path in (HERE / "cases").glob("[a-z]*.py"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds documents/, qa/ and screening/")
    others = ", ".join(name for name in known if name not in DEFAULT)
    parser.add_argument("names", nargs="*", help=f"by default {', '.join(DEFAULT)}; also {others}")
    parser.add_argument("--binary", type=Path, default=HERE.parent / "target/release/lazaret")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--cache", type=Path, default=Setup.cache, help="keeps generated inputs")
    parser.add_argument("--torch-python", type=Path, help="one with requirements-torch.txt")
    args = parser.parse_args()
    if unknown := set(args.names) - set(known):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    if not args.binary.is_file():
        parser.error(f"there is no {args.binary}; run `cargo build --release`, or give --binary")
    binary, data, cache = args.binary.resolve(), args.data.resolve(), args.cache.resolve()
    failed = []
    for name in args.names or DEFAULT:
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as scratch:
            try:
                setup = Setup(binary, data, Path(scratch), args.rounds, cache, args.torch_python)
                importlib.import_module(f"cases.{name}").run(setup)
            except Exception:
                traceback.print_exc()
                failed.append(name)
        print(f"\n({name} took {time.perf_counter() - start:.0f} s)", flush=True)
    targets.show()
    if failed:
        sys.exit(f"\nDid not finish: {', '.join(failed)}")


if __name__ == "__main__":
    main()
