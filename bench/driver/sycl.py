"""The suites of SYCL programs and of dpnp, which need the stacks that scripts/sycl installs."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from .contest import Contest, Rows, scaled
from .processes import Driver, interleave

PROJECT = Path(__file__).resolve().parents[2]
SOURCES = PROJECT / "bench/sycl"
STACKS = Path(os.environ.get("SYCL_STACKS", PROJECT / "build/sycl"))


def is_installed() -> bool:
    found = (STACKS / "dpcpp").is_dir() and (STACKS / "dpnp").is_dir()
    if not found:
        print(f"skipping SYCL: scripts/sycl has not installed both in {STACKS}", file=sys.stderr)
    return found


def started_with(stack: str, *command: str | Path) -> list[str]:
    libraries = f"LD_LIBRARY_PATH={STACKS / stack / 'lib'}"
    return ["env", libraries, "SYCL_DEVICE_ALLOWLIST=", *map(str, command)]


def compiled(contest: Contest, name: str) -> list[str]:
    source, program = SOURCES / f"{name}.cpp", contest.programs / f"sycl-{name}"
    if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
        options = ["-O2", "-fsycl-device-code-split=per_kernel", "-o", str(program)]
        subprocess.run([PROJECT / "scripts/sycl", "compile", source, *options], check=True)
    return started_with("dpcpp", program)


def cases_of(command: list[str]) -> list[str]:
    return subprocess.check_output(command, text=True).split()


def measure(contest: Contest) -> Rows:
    if not is_installed():
        return
    operations = started_with("dpnp", STACKS / "dpnp/bin/python", SOURCES / "operations.py")
    for prefix, command in (("", compiled(contest, "kernels")), ("dpnp_", operations)):
        for case in cases_of(command):
            if contest.wants(prefix + case):
                entrants = {each.name: ([*command, case], each) for each in contest.drivers}
                yield prefix + case, scaled(interleave(entrants, contest.rounds), 1e3)


def cold_milliseconds(driver: Driver, command: list[str], rounds: int) -> float | None:
    """The seconds that the command prints or, if it prints none, those of its whole run."""
    times = []
    for _ in range(rounds):
        cache, start = driver.empty_cache(), time.perf_counter()
        output = driver.output(command, cache)
        if output is None:
            return None
        times.append(float(output) if output else time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def measure_cold(contest: Contest) -> Rows:
    if not is_installed():
        return
    kernels = compiled(contest, "kernels")
    commands = {"hello world": compiled(contest, "hello")} | {
        f"first {case}": [*kernels, case, "--first"]
        for case in cases_of(kernels)
        if case.startswith("dpl_")
    }
    for name, command in commands.items():
        if contest.wants(name):
            row = {
                driver.name: cold_milliseconds(driver, command, contest.rounds)
                for driver in contest.drivers
            }
            yield name, row
