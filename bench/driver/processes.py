"""Starts programs on one driver, and times cases on several drivers in alternation."""

import contextlib
import os
import select
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .results import Row

TIMEOUT_SECONDS = 300


@dataclass
class Driver:
    name: str
    vendors: str
    scratch: Path
    settings: dict[str, str] = field(default_factory=dict)

    def environment(self, cache: Path | None = None) -> dict[str, str]:
        """Only this driver is visible, and its cache holds nothing from before this run."""
        folder = str(cache or self.scratch)
        caches = dict.fromkeys(("XDG_CACHE_HOME", "POCL_CACHE_DIR", "WEFT_CACHE_DIR"), folder)
        return {**os.environ, **caches, "OCL_ICD_VENDORS": self.vendors, **self.settings}

    def empty_cache(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def output(
        self,
        command: Sequence[str | Path],
        cache: Path | None = None,
        seconds: float = TIMEOUT_SECONDS,
    ) -> str | None:
        """What the command printed, or None if it failed."""
        try:
            return subprocess.check_output(
                command, env=self.environment(cache), text=True, timeout=seconds
            )
        except (subprocess.SubprocessError, OSError) as error:
            print(f"{self.name}: {error}", file=sys.stderr)
            return None


class CaseProcess:
    """One case on one driver: warmed up, and idle until it is asked for a round."""

    def __init__(self, command: Sequence[str | Path], driver: Driver) -> None:
        self.times: list[float] = []
        self.process = subprocess.Popen(
            [*command, "--driven"],
            env=driver.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.alive = self._read_line() == b"ready\n"

    def _read_line(self) -> bytes:
        assert self.process.stdout
        if select.select([self.process.stdout], [], [], TIMEOUT_SECONDS)[0]:
            return self.process.stdout.readline()
        self.process.kill()
        return b""

    def time_round(self) -> None:
        assert self.process.stdin
        if self.alive:
            with contextlib.suppress(BrokenPipeError):
                self.process.stdin.write(b"\n")
            try:
                self.times.append(float(self._read_line()))
            except ValueError:
                self.alive = False

    def finish(self) -> float | None:
        """The best round's seconds, provided that the case then found its results right."""
        try:
            self.process.communicate(timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
        return min(self.times) if self.process.wait() == 0 and self.alive else None


def interleave(entrants: dict[str, tuple[list[str], Driver]], rounds: int) -> Row:
    """Times each entrant's case, one round at a time, so that all meet the same disturbances."""
    processes = {name: CaseProcess(*entrant) for name, entrant in entrants.items()}
    for _ in range(rounds):
        for process in processes.values():
            process.time_round()
    return {name: process.finish() for name, process in processes.items()}
