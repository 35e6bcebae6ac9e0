"""What every benchmark shares: timing whole processes side by side, and printing the result."""

import os
import statistics
import subprocess
import tempfile
import time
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

    def fresh_home(self) -> dict[str, str]:
        """The environment for a data folder that has seen nothing."""
        return {"LAZARET_HOME": tempfile.mkdtemp(dir=self.scratch)}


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
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, stdout=output, stderr=errors, env={**os.environ, **(env or {})}
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode not in exits:
            raise RuntimeError(f"{command[0]} exited {child.returncode}: {errors.read().decode()}")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Cost(seconds, cpu_seconds, usage.ru_maxrss / 1024, output.read().decode())


def compare(title: str, contenders: Mapping[str, Callable[[], Cost]], rounds: int) -> None:
    """Runs the contenders in turn, and prints each median as a multiple of the first one's."""
    costs: dict[str, list[Cost]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            costs[name].append(contender())
    seconds = {name: statistics.median(run.seconds for run in runs) for name, runs in costs.items()}
    first = next(iter(seconds.values()))
    print(f"\n{title}")
    for name, runs in costs.items():
        cpu_seconds = statistics.median(run.cpu_seconds for run in runs)
        peak_mib = max(run.peak_mib for run in runs)
        print(
            f"  {name:<46}{seconds[name]:9.3f} s{seconds[name] / first:8.2f}x"
            f"{cpu_seconds:9.3f} s CPU{peak_mib:7.0f} MiB",
            flush=True,
        )
