"""The suite of large generated kernels: how the time to a first result grows with their size."""

import itertools
import statistics
import subprocess

from .contest import Contest, Rows
from .processes import Driver

LAUNCHES = {"small": 1024, "large": 65536}
ENOUGH_SECONDS = 1
"""A driver that has spent this long on a kernel gets no further round of it."""
TIMEOUT_SECONDS = 60


def measure(contest: Contest) -> Rows:
    program = contest.programs / "weft-bench-large"

    def milliseconds(driver: Driver, shape: str, scale: int, items: int) -> float | None:
        times: list[float] = []
        while len(times) < contest.rounds and sum(times) < ENOUGH_SECONDS:
            command = [str(program), shape, str(scale), str(items)]
            output = driver.output(command, driver.empty_cache(), TIMEOUT_SECONDS)
            if output is None:
                return None
            times.append(float(output))
        return 1e3 * statistics.median(times)

    shapes = subprocess.check_output([program, "--list"], text=True).split()
    for shape, (launch, items) in itertools.product(shapes, LAUNCHES.items()):
        name = f"{shape}, {launch}"
        if not contest.wants(name):
            continue
        once, tenfold = (
            {driver.name: milliseconds(driver, shape, scale, items) for driver in contest.drivers}
            for scale in (1, 10)
        )
        growth = {
            driver: larger / smaller if smaller and (larger := tenfold[driver]) else None
            for driver, smaller in once.items()
        }
        yield name, once, tenfold, growth
