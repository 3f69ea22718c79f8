"""What every suite is given: the drivers, the choice of cases, and the built programs."""

import re
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .outcome import Outcomes
from .probe import LIBRARY
from .processes import Driver, interleave
from .program_list import Program
from .results import NATIVE, Row

KERNEL_CLASSES = [
    "streaming",
    "dense",
    "barriers",
    "divergent",
    "math",
    "private",
    "histograms",
    "images",
]

Rows = Iterator[tuple[str, *tuple[Row, ...]]]
"""Each case's name, and its row in each of the suite's tables."""


@dataclass
class Contest:
    programs: Path
    drivers: list[Driver]
    rounds: int
    pattern: re.Pattern[str]
    listed: list[Program]
    outcomes: Outcomes
    by_kernel: bool
    notes: list[str] = field(default_factory=list)
    """What the running suite has to say under its first table."""
    appendices: list[str] = field(default_factory=list)
    """What it prints after its tables."""

    @property
    def bench(self) -> Path:
        return self.programs / "weft-bench"

    @property
    def probe(self) -> Path:
        return self.programs / LIBRARY

    def wants(self, *names: str) -> bool:
        return any(self.pattern.search(name) for name in names)

    def cases(self, classes: Sequence[str]) -> list[str]:
        listing = subprocess.check_output([self.bench, "--list"], text=True)
        pairs = [line.split() for line in listing.splitlines()]
        return [name for kind, name in pairs if kind in classes and self.wants(kind, name)]

    def time_case(self, case: str, native_case: str | None = None) -> Row:
        commands = {driver.name: ([str(self.bench), case], driver) for driver in self.drivers}
        if native_case:
            commands[NATIVE] = ([str(self.bench), native_case], self.drivers[0])
        return interleave(commands, self.rounds)


def scaled(row: Row, factor: float) -> Row:
    return {name: value and value * factor for name, value in row.items()}
