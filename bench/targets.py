"""The targets that the benchmarks measured, gathered for the tables that end a run."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from harness import Cost

# Work that is linear in its input comes out a little either side of ten.
MOST_GROWTH = 11


@dataclass
class Table:
    """Rows under a header, printed as Markdown."""

    header: Sequence[str]
    rows: list[Sequence[str]] = field(default_factory=list)

    def show(self) -> None:
        if not self.rows:
            return
        lines = [self.header, ["---"] * len(self.header), *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        print()
        for line in lines:
            print("|", " | ".join(map(str.ljust, line, widths)), "|", flush=True)


_RACES = Table(["Work", "Lazaret", "Peak", "Peer", "Its time", "Its peak", "Ratio", "Target", ""])
_BOUNDS = Table(["Measure", "Lazaret", "Target", ""])
_GROWTH = Table(["At ten times the size", "Time", "Grew", "Peak", "Grew", ""])


def faster(work: str, ours: Cost, peer: str, theirs: Cost, times: float) -> None:
    """Lazaret should do `work` at least `times` as fast as the peer."""
    ratio = theirs.seconds / ours.seconds
    sides = [_time(ours), _peak(ours), peer, _time(theirs), _peak(theirs)]
    _RACES.rows.append([work, *sides, f"{ratio:.1f}x", f"{times:g}x", _verdict(ratio >= times)])


def under(what: str, value: float, limit: float, unit: str) -> None:
    """`value` should be under `limit`."""
    row = [what, f"{value:.0f} {unit}", f"under {limit:g} {unit}", _verdict(value < limit)]
    _BOUNDS.rows.append(row)


def linear(work: str, usual: Cost, tenfold: Cost) -> None:
    """Time and memory should grow no faster than the input, which is ten times the usual."""
    time, memory = tenfold.seconds / usual.seconds, tenfold.peak_mib / usual.peak_mib
    times, peaks = f"{_time(usual)} to {_time(tenfold)}", f"{_peak(usual)} to {_peak(tenfold)}"
    verdict = _verdict(max(time, memory) <= MOST_GROWTH)
    _GROWTH.rows.append([work, times, f"{time:.1f}x", peaks, f"{memory:.1f}x", verdict])


def show() -> None:
    for table in (_RACES, _BOUNDS, _GROWTH):
        table.show()


def _time(cost: Cost) -> str:
    return f"{cost.seconds:.3f} s"


def _peak(cost: Cost) -> str:
    return f"{cost.peak_mib:.0f} MiB"


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"
