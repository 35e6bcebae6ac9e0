"""What every benchmark shares: timing whole processes side by side, and printing the result."""

import inspect
import os
import statistics
import subprocess
import tempfile
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Setup:
    """What a benchmark's `run` is given."""

    binary: Path
    data: Path
    scratch: Path
    rounds: int
    cache: Path = Path(__file__).resolve().parent.parent / "target/bench"
    torch_python: Path | None = None

    def fresh_home(self) -> dict[str, str]:
        """The environment for a data folder that has seen nothing."""
        return {"LAZARET_HOME": tempfile.mkdtemp(dir=self.scratch)}

    def cached(self, name: str, write: Callable[[Path], object]) -> Path:
        """The file or folder that `write` makes, kept until the module that wrote it changes."""
        writer = Path(inspect.getfile(getattr(write, "func", write)))
        path = self.cache / f"{writer.stem}-{zlib.crc32(writer.read_bytes()):08x}" / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as unfinished:
                draft = Path(unfinished, path.name)
                write(draft)
                draft.rename(path)
        return path


@dataclass(frozen=True)
class Cost:
    """What one run took. CPU time includes child processes; memory is the largest one's peak."""

    seconds: float
    cpu_seconds: float
    peak_mib: float
    output: str = field(default="", repr=False)


def measure(
    command: Command, env: Mapping[str, str] | None = None, exits: Sequence[int] = (0,)
) -> Cost:
    """Runs a command to its end, and fails unless it exits with one of `exits`."""
    with (
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
        tempfile.NamedTemporaryFile() as peak,
    ):
        # A process starts with its parent's peak as its own, so a small parent stands between.
        timed = ["time", "--quiet", "--format=%M", f"--output={peak.name}", *command]
        start = time.perf_counter()
        child = subprocess.Popen(
            timed, stdout=output, stderr=errors, env={**os.environ, **(env or {})}
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode not in exits:
            raise RuntimeError(f"{command[0]} exited {child.returncode}: {errors.read().decode()}")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Cost(seconds, cpu_seconds, int(peak.read()) / 1024, output.read().decode())


def typical(runs: Sequence[Cost]) -> Cost:
    """The median times and the highest peak."""
    return Cost(
        statistics.median(run.seconds for run in runs),
        statistics.median(run.cpu_seconds for run in runs),
        max(run.peak_mib for run in runs),
    )


def compare(title: str, contenders: Mapping[str, Callable[[], Cost]], rounds: int) -> list[Cost]:
    """Runs the contenders in turn, prints each median as a multiple of the first one's, and
    returns the medians in the contenders' order."""
    runs = [[contender() for contender in contenders.values()] for _ in range(rounds)]
    costs = [typical(each) for each in zip(*runs, strict=True)]
    print(f"\n{title}")
    for name, cost in zip(contenders, costs, strict=True):
        print(
            f"  {name:<46}{cost.seconds:9.3f} s{cost.seconds / costs[0].seconds:8.2f}x"
            f"{cost.cpu_seconds:9.3f} s CPU{cost.peak_mib:7.0f} MiB",
            flush=True,
        )
    return costs
