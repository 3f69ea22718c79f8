"""Times kernels that loopy generates, and checks their results against numpy afterwards.

With --driven it prints "ready", and then the seconds of one run for each line that it reads.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import loopy
import numpy
import pyopencl
import pyopencl.array

WARM_UP_SECONDS = 1.5
ROUND_SECONDS = 0.15
RANDOM = numpy.random.default_rng(1)


@dataclass
class Case:
    kernel: Any
    inputs: dict[str, Any]
    expected: Any
    """What `out` must hold."""


def make_kernel(domain: str, instructions: str, inputs: dict[str, Any], **sizes: int) -> Any:
    kernel = loopy.make_kernel(domain, instructions, lang_version=(2018, 2))
    kernel = loopy.fix_parameters(kernel, **sizes)
    return loopy.add_and_infer_dtypes(kernel, {name: a.dtype for name, a in inputs.items()})


def dgemm() -> Case:
    """A product in tiles of local memory."""
    n = 512
    inputs = {name: RANDOM.random((n, n)) for name in "ab"}
    kernel = make_kernel("{[i,j,k]: 0<=i,j,k<n}", "out[i,j] = sum(k, a[i,k]*b[k,j])", inputs, n=n)
    kernel = loopy.split_iname(kernel, "i", 16, outer_tag="g.1", inner_tag="l.1")
    kernel = loopy.split_iname(kernel, "j", 16, outer_tag="g.0", inner_tag="l.0")
    kernel = loopy.split_iname(kernel, "k", 16)
    for name, tile in (("a", ["i_inner", "k_inner"]), ("b", ["k_inner", "j_inner"])):
        kernel = loopy.add_prefetch(
            kernel, name, tile, fetch_outer_inames="i_outer,j_outer,k_outer", default_tag="l.auto"
        )
    return Case(kernel, inputs, inputs["a"] @ inputs["b"])


def dg_derivative() -> Case:
    """The gradient in tetrahedra of order four, as in a discontinuous Galerkin method."""
    elements, nodes = 16384, 35
    inputs = {
        "u": RANDOM.random((elements, nodes)),
        "matrix": RANDOM.random((3, nodes, nodes)),
        "metric": RANDOM.random((3, 3, elements)),
    }
    kernel = make_kernel(
        "{[e,i,j,x]: 0<=e<elements and 0<=i,j<nodes and 0<=x<3}",
        """
        <> dr = sum(j, matrix[0,i,j] * u[e,j])
        <> ds = sum(j, matrix[1,i,j] * u[e,j])
        <> dt = sum(j, matrix[2,i,j] * u[e,j])
        out[x,e,i] = metric[x,0,e] * dr + metric[x,1,e] * ds + metric[x,2,e] * dt
        """,
        inputs,
        elements=elements,
        nodes=nodes,
    )
    kernel = loopy.split_iname(kernel, "e", 4, outer_tag="g.0", inner_tag="l.1")
    kernel = loopy.tag_inames(kernel, {"i": "l.0", "x": "unr"})
    operands = inputs["metric"], inputs["matrix"], inputs["u"]
    return Case(kernel, inputs, numpy.einsum("xre,rij,ej->xei", *operands, optimize=True))


def helmholtz() -> Case:
    """The operator on spectral elements of 8 x 8 x 8 points, with a group for each."""
    elements, n = 1024, 8
    inputs = {
        "u": RANDOM.random((elements, n, n, n)),
        "d": RANDOM.random((n, n)),
        "g": RANDOM.random((elements, 4, n, n, n)),
    }
    kernel = make_kernel(
        "{[e,i,j,k,kk,m,mm]: 0<=e<elements and 0<=i,j,k,kk,m,mm<n}",
        """
        <> ur[k,j,i] = g[e,0,k,j,i] * sum(m, d[i,m] * u[e,k,j,m])
        <> us[k,j,i] = g[e,1,k,j,i] * sum(m, d[j,m] * u[e,k,m,i])
        <> ut[k,j,i] = g[e,2,k,j,i] * sum(m, d[k,m] * u[e,m,j,i])
        out[e,kk,j,i] = g[e,3,kk,j,i] * u[e,kk,j,i] + sum(mm, \
            d[mm,i] * ur[kk,j,mm] + d[mm,j] * us[kk,mm,i] + d[mm,kk] * ut[mm,j,i])
        """,
        inputs,
        elements=elements,
        n=n,
    )
    kernel = loopy.tag_inames(kernel, {"e": "g.0", "i": "l.0", "j": "l.1"})
    kernel = loopy.set_temporary_address_space(kernel, "ur,us,ut", "local")
    u, d, g = inputs.values()
    expected = g[:, 3] * u
    for axis, (summed, kept) in enumerate((("ekjm", "i"), ("ekmi", "j"), ("emji", "k"))):
        flux = g[:, axis] * numpy.einsum(f"{kept}m,{summed}->ekji", d, u)
        expected += numpy.einsum(f"m{kept},{summed}->ekji", d, flux)
    return Case(kernel, inputs, expected)


CASES = {case.__name__: case for case in (dg_derivative, helmholtz, dgemm)}


def median_seconds(run: Callable[[], None], seconds: float) -> float:
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median_low(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=CASES)
    parser.add_argument("--source", action="store_true", help="print the kernel, and run nothing")
    parser.add_argument("--driven", action="store_true")
    arguments = parser.parse_args()
    case = CASES[arguments.case]()
    if arguments.source:
        print(loopy.generate_code_v2(case.kernel).device_code())
        return

    context = pyopencl.Context(pyopencl.get_platforms()[0].get_devices())
    queue = pyopencl.CommandQueue(context)
    arrays = {name: pyopencl.array.to_device(queue, data) for name, data in case.inputs.items()}
    out = pyopencl.array.empty(queue, case.expected.shape, case.expected.dtype)
    launch = case.kernel.executor(context)

    def run() -> None:
        launch(queue, out=out, **arrays)
        queue.finish()

    run()  # builds the kernel
    median_seconds(run, WARM_UP_SECONDS)
    if arguments.driven:
        print("ready", flush=True)
    for _ in sys.stdin if arguments.driven else range(3):
        print(median_seconds(run, ROUND_SECONDS), flush=True)
    out.set(numpy.zeros(out.shape))
    run()
    numpy.testing.assert_allclose(out.get(), case.expected, rtol=1e-12)


if __name__ == "__main__":
    main()
