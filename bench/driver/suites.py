"""What is measured: each suite yields the rows of its tables."""

import hashlib
import os
import re
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from . import large, probe, programs, rewrites, sycl
from .contest import KERNEL_CLASSES, Contest, Rows, scaled
from .processes import Driver, interleave
from .results import NATIVE, Row


def timed_cases(classes: Sequence[str], factor: float) -> Callable[[Contest], Rows]:
    def measure(contest: Contest) -> Rows:
        for case in contest.cases(classes):
            yield case, scaled(contest.time_case(case), factor)

    return measure


def kernels(contest: Contest) -> Rows:
    def first_launch(case: str, driver: Driver) -> float | None:
        run = probe.run([contest.bench, case, "--once"], driver, contest.probe)
        return None if run.failure else run.kernel_ms

    for case in contest.cases(KERNEL_CLASSES):
        steady = scaled(contest.time_case(case), 1e3)
        yield case, steady, {driver.name: first_launch(case, driver) for driver in contest.drivers}


def best_of(values: Sequence[float | None]) -> float | None:
    return None if None in values else min(value for value in values if value is not None)


def whole_program(contest: Contest) -> Rows:
    def milliseconds(driver: Driver, cache: Path | None) -> float | None:
        start = time.perf_counter()
        output = driver.output([contest.programs / "weft-bench-tiny"], cache)
        return None if output is None else 1e3 * (time.perf_counter() - start)

    for name in filter(contest.wants, ("cold cache", "warm cache")):
        times: dict[str, list[float | None]] = {driver.name: [] for driver in contest.drivers}
        for _ in range(contest.rounds + 1):
            for driver in contest.drivers:
                cache = driver.empty_cache() if name == "cold cache" else None
                times[driver.name].append(milliseconds(driver, cache))
        yield name, {driver: best_of(values) for driver, values in times.items()}


def peak_memory(contest: Contest) -> Rows:
    def mebibytes(driver: Driver) -> float | None:
        outputs = [driver.output([contest.programs / "weft-bench-tiny"]) for _ in range(2)]
        return int(outputs[-1]) / 1024 if outputs[-1] else None

    if contest.wants("warm cache"):
        yield "warm cache", {driver.name: mebibytes(driver) for driver in contest.drivers}


def bandwidth(contest: Contest) -> Rows:
    for case in filter(contest.wants, ("triad", "copy", "fill")):
        yield case, scaled(contest.time_case(case, f"native_{case}"), 1e3)


def scaling(contest: Contest) -> Rows:
    cores = os.sched_getaffinity(0)

    def efficiency(case: str, driver: Driver) -> float | None:
        command = [str(contest.bench), case]
        confined = ["taskset", "-c", str(min(cores)), *command]
        times = interleave({"one": (confined, driver), "all": (command, driver)}, contest.rounds)
        return (
            100 * times["one"] / times["all"] / len(cores)
            if times["one"] and times["all"]
            else None
        )

    for case in filter(contest.wants, ("nbody", "mandelbrot")):
        yield (
            case,
            {driver.name: efficiency(case, driver) for driver in contest.drivers} | {NATIVE: 100.0},
        )


def clpeak(contest: Contest) -> Rows:
    for kind, option in (("float", "--compute-sp"), ("double", "--compute-dp")):
        if not contest.wants(kind):
            continue
        command = [str(contest.bench), f"native_fma_{kind}"]
        megaflop_seconds = interleave({NATIVE: (command, contest.drivers[0])}, contest.rounds)[
            NATIVE
        ]
        outputs = {driver.name: driver.output(["clpeak", option]) for driver in contest.drivers}
        for name in (kind + width for width in ("", "2", "4", "8", "16")):
            row: Row = {NATIVE: megaflop_seconds and 1e-3 / megaflop_seconds}
            for driver, output in outputs.items():
                match = re.search(rf"^\s*{name}\s*: ([\d.]+)", output or "", re.MULTILINE)
                row[driver] = float(match[1]) if match else None
            yield name, row


def hashcat(contest: Contest) -> Rows:
    def megahashes(driver: Driver, mode: int) -> float | None:
        options = f"--benchmark --machine-readable --force -D 1 --hash-type {mode}"
        # The first run compiles, and a driver may do some of that while hashcat is timing.
        output = [driver.output(["hashcat", *options.split()]) for _ in range(2)][-1]
        match = re.search(rf"^1:{mode}:.*:(\d+)$", output or "", re.MULTILINE)
        return int(match[1]) / 1e6 if match else None

    for name, mode in (("MD5", 0), ("SHA-256", 1400)):
        if contest.wants(name):
            yield name, {driver.name: megahashes(driver, mode) for driver in contest.drivers}


def hashcat_cold(contest: Contest) -> Rows:
    word = "shuttle"

    def seconds(driver: Driver, mode: int, digest: str) -> float | None:
        cache = driver.empty_cache()
        (cache / "words").write_text(f"warp\nloom\n{word}\n")
        options = f"--quiet --force -D 1 --potfile-disable --restore-disable --hash-type {mode}"
        start = time.perf_counter()
        output = driver.output(["hashcat", *options.split(), digest, cache / "words"], cache)
        return time.perf_counter() - start if f"{digest}:{word}" in (output or "") else None

    for name, mode, algorithm in (("MD5", 0, "md5"), ("SHA-256", 1400, "sha256")):
        if contest.wants(name):
            digest = hashlib.new(algorithm, word.encode()).hexdigest()
            yield name, {driver.name: seconds(driver, mode, digest) for driver in contest.drivers}


def openmm(contest: Contest) -> Rows:
    subject = contest.drivers[0]
    for case in filter(contest.wants, ("PME", "GBSA")):
        command = [sys.executable, str(Path(__file__).parents[1] / "molecules.py"), case]
        entrants = {driver.name: ([*command, "OpenCL"], driver) for driver in contest.drivers}
        entrants[NATIVE] = ([*command, "CPU"], subject)
        row = scaled(interleave(entrants, contest.rounds), 1e3)
        native = row.pop(NATIVE)
        yield case, row, {subject.name: row[subject.name], NATIVE: native}


def clblast(contest: Contest) -> Rows:
    for case in contest.cases(["clblast"]):
        row = scaled(contest.time_case(case, f"native_{case}"), 1e3)
        native, subject = row.pop(NATIVE), contest.drivers[0].name
        yield case, row, {subject: row[subject], NATIVE: native}


def loopy(contest: Contest) -> Rows:
    for case in filter(contest.wants, ("dg_derivative", "helmholtz", "dgemm")):
        command = [sys.executable, str(Path(__file__).parents[1] / "loopy_kernels.py"), case]
        entrants = {driver.name: (command, driver) for driver in contest.drivers}
        yield case, scaled(interleave(entrants, contest.rounds), 1e3)


@dataclass
class Suite:
    title: str
    unit: str
    measure: Callable[[Contest], Rows]
    higher_is_better: bool = False
    further: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The name, title and unit of each table after the first."""


SUITES = {
    "programs": Suite(
        "Programs: all launches, with a warm cache",
        "ms",
        programs.measure,
        further={
            "programs-cold": ("Programs: the whole process, with a cold cache", "ms"),
            "programs-warm": ("Programs: the whole process, with a warm cache", "ms"),
        },
    ),
    "kernels": Suite(
        "Kernels",
        "ms",
        kernels,
        further={"kernels-first": ("Kernels: the first launch, with a warm cache", "ms")},
    ),
    "rewrites": Suite("The slowest rewrite of each kernel", "ms", rewrites.measure),
    "latency": Suite("Small commands", "µs", timed_cases(["latency"], 1e6)),
    "replay": Suite("Command buffers", "µs", timed_cases(["replay"], 1e6)),
    "first-result": Suite("New source to first result", "ms", timed_cases(["first-result"], 1e3)),
    "large": Suite(
        "Large kernels at 1x: source to first result",
        "ms",
        large.measure,
        further={
            "large-tenfold": ("Large kernels at 10x: source to first result", "ms"),
            "large-growth": ("Large kernels: the time at 10x over that at 1x", "times"),
        },
    ),
    "program": Suite("A whole tiny program", "ms", whole_program),
    "memory": Suite("Peak memory of the tiny program", "MiB", peak_memory),
    "bandwidth": Suite("Bandwidth, against a native threaded loop", "ms", bandwidth),
    "scaling": Suite("Efficiency from one core to all", "%", scaling, higher_is_better=True),
    "clpeak": Suite("clpeak, against a native FMA loop", "GFLOP/s", clpeak, higher_is_better=True),
    "clblast": Suite(
        "CLBlast",
        "ms",
        clblast,
        further={"clblast-native": ("CLBlast on Weft, against OpenBLAS", "ms")},
    ),
    "loopy": Suite("Kernels that loopy generates", "ms", loopy),
    "hashcat": Suite("hashcat's own benchmark", "MH/s", hashcat, higher_is_better=True),
    "hashcat-cold": Suite("hashcat, from a cold cache to a recovered word", "s", hashcat_cold),
    "sycl": Suite("SYCL kernels, oneDPL and dpnp", "ms", sycl.measure),
    "sycl-cold": Suite("SYCL, with a cold cache", "ms", sycl.measure_cold),
    "openmm": Suite(
        "OpenMM: one step",
        "ms",
        openmm,
        further={"openmm-native": ("OpenMM: one step, against its own CPU platform", "ms")},
    ),
}
