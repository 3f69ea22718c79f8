"""dpnp's operations, as cases that bench/run drives: see driver/processes.py."""

import sys
import time
from collections.abc import Callable
from typing import Any

import dpnp
import numpy

SIDE = 1024

# Each takes dpnp or numpy, and that library's matrices of floats and of ints.
CASES: dict[str, Callable[[Any, Any, Any], Any]] = {
    "add": lambda np, x, i: x + x,
    "add_row": lambda np, x, i: x + x[0],
    "exp": lambda np, x, i: np.exp(x),
    "sin": lambda np, x, i: np.sin(x),
    "where": lambda np, x, i: np.where(x > 0.5, x, 0),
    "astype": lambda np, x, i: i.astype("f8"),
    "transpose": lambda np, x, i: np.ascontiguousarray(x.T),
    "sum": lambda np, x, i: np.sum(x),
    "sum_rows": lambda np, x, i: np.sum(x, axis=1),
    "sum_columns": lambda np, x, i: np.sum(x, axis=0),
    "argmax": lambda np, x, i: np.argmax(x),
    "cumsum": lambda np, x, i: np.cumsum(i),
    "sort": lambda np, x, i: np.sort(x[:128].ravel()),
    "mask": lambda np, x, i: x[x > 0.5],
    "take": lambda np, x, i: np.take(x.ravel(), i.ravel()),
    "histogram": lambda np, x, i: np.histogram(x, bins=64, range=(0, 1))[0],
}


def repeat_for(seconds: float, launch: Callable[[], None]) -> float:
    """Launches at least once, and returns the seconds of a launch."""
    start, launches = time.perf_counter(), 0
    while not launches or time.perf_counter() - start < seconds:
        launch()
        launches += 1
    return (time.perf_counter() - start) / launches


def main() -> None:
    if len(sys.argv) == 1:
        print(*CASES, sep="\n")
        return
    case, random = CASES[sys.argv[1]], numpy.random.default_rng(1)
    on_host = random.random((SIDE, SIDE), "f4"), random.integers(0, 1000, (SIDE, SIDE), "i4")
    x, i = map(dpnp.asarray, on_host)

    def launch() -> None:
        dpnp.synchronize_array_data(case(dpnp, x, i))

    launch()
    repeat_for(1, launch)
    print("ready", flush=True)
    for _ in sys.stdin:
        print(repeat_for(0.1, launch), flush=True)
    numpy.testing.assert_allclose(dpnp.asnumpy(case(dpnp, x, i)), case(numpy, *on_host), rtol=1e-3)


main()
