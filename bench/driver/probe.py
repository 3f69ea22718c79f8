"""Runs a program once under the preloaded library of bench/probe, and reads its report."""

import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .processes import TIMEOUT_SECONDS, Driver

LIBRARY = "libweft-bench-probe.so"


class KernelTime(NamedTuple):
    name: str
    launches: int
    first_ms: float
    total_ms: float


class Sample(NamedTuple):
    kind: str
    size: int
    hex: str


@dataclass
class Run:
    process_ms: float
    output: str
    failure: str | None
    kernels: list[KernelTime] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)

    @property
    def kernel_ms(self) -> float:
        return sum(kernel.total_ms for kernel in self.kernels)

    def read_report(self, report: str) -> None:
        for line in report.splitlines():
            match line.split():
                case ["kernel", name, launches, first, total]:
                    times = int(first) / 1e6, int(total) / 1e6
                    self.kernels.append(KernelTime(name, int(launches), *times))
                case ["read" | "map" as kind, size, sample]:
                    self.samples.append(Sample(kind, int(size), sample))
                case ["error", name, status]:
                    self.failure = f"a launch of {name} failed with status {status}"
        if not self.failure and not self.kernel_ms:
            self.failure = "no launch was seen"


def wait_for(process: subprocess.Popen[bytes], seconds: float) -> str | None:
    """How the process failed, if it did. A wait with a timeout would poll, and add up to 50 ms."""
    overdue = threading.Event()

    def stop() -> None:
        overdue.set()
        process.kill()

    timer = threading.Timer(seconds, stop)
    timer.start()
    try:
        status = process.wait()
    finally:
        timer.cancel()
    if overdue.is_set():
        return f"stopped after {seconds:g} s"
    if status < 0:
        return f"crashed with {signal.Signals(-status).name}"
    return f"exit status {status}" if status else None


def run(
    command: Sequence[str | Path],
    driver: Driver,
    library: Path,
    *,
    cache: Path | None = None,
    folder: Path | None = None,
    seconds: float = TIMEOUT_SECONDS,
) -> Run:
    environment = driver.environment(cache)
    environment["LD_PRELOAD"] = f"{environment.get('LD_PRELOAD', '')} {library.resolve()}"
    with tempfile.NamedTemporaryFile("r") as report, tempfile.TemporaryFile() as output:
        environment["BENCH_PROBE_REPORT"] = report.name
        start = time.perf_counter()
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        except OSError as error:
            return Run(0, "", str(error))
        failure = wait_for(process, seconds)
        elapsed = time.perf_counter() - start
        output.seek(0)
        result = Run(1e3 * elapsed, output.read().decode(errors="replace"), failure)
        if not failure:
            result.read_report(report.read())
    return result
