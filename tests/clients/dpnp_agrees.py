"""Runs dpnp's operations on the default device, and compares each result with numpy's.

Arguments choose operations by a part of their text.
"""

import sys
import warnings

import dpnp
import numpy

UNARY = """abs negative square sign floor ceil trunc rint sqrt cbrt exp exp2 expm1 log log2 log10
    log1p sin cos tan arctan sinh cosh tanh arcsinh reciprocal isnan signbit degrees sinc i0"""
BINARY = """add subtract multiply divide power hypot arctan2 maximum fmin copysign remainder
    floor_divide logaddexp nextafter less equal heaviside"""
BITS = "bitwise_and bitwise_xor left_shift right_shift gcd lcm remainder floor_divide"
REDUCTIONS = "sum max min argmax argmin mean std count_nonzero any all cumsum sort median"

# In each, `np` is one of the two libraries.
OPERATIONS = [
    *(f"np.{name}(x)" for name in UNARY.split()),
    *(f"np.{name}(d, e)" for name in BINARY.split()),
    *(f"np.{name}(i, j)" for name in BITS.split()),
    *(f"np.{name}(x)" for name in REDUCTIONS.split()),
    *(f"np.{name}(m, axis={axis})" for name in REDUCTIONS.split() for axis in (0, 1)),
    *(f"np.{name}(i.astype('{t}'))" for name in ("sum", "sort", "max") for t in ("i1", "u2", "i8")),
    "np.prod(1 + m / 1000, axis=0)",
    "np.cumprod(j[:12])",
    "np.argsort(i, kind='stable')",
    "np.unique(i)",
    "np.searchsorted(np.sort(x), x)",
    "np.isin(i, j)",
    "np.nonzero(i % 3)[0]",
    "x[x > 2]",
    "x[i]",
    "np.take_along_axis(m, np.argsort(m, axis=1), axis=1)",
    "np.where(x > 2, x, -x)",
    "np.clip(i, 100, 200)",
    "np.repeat(i, j)",
    "np.roll(m, 5, axis=1)",
    "np.concatenate([m, m[::-1]])",
    "np.ascontiguousarray(m.T)",
    "m[:, ::2] * m[::-1, ::-2]",
    "m[1:-1, 1:-1] - m[2:, :1]",
    "np.where(m > 0, m[0], m[:, :1])",
    "m[:, :300].reshape(67, 100, 3).transpose(2, 0, 1) + 1",
    "np.digitize(x, np.sort(x[:50]))",
    "np.tril(m)",
    "np.eye(50, k=3)",
    "np.linspace(0, 5, 1001)",
    "np.arange(3, 5000, 7)",
    "np.diff(d)",
    "np.nan_to_num(np.log(x - 2))",
    "np.nansum(np.sqrt(d - 2))",
    "np.isclose(d, e, atol=0.5)",
    "np.interp(d, np.arange(6.0), np.arange(6.0) ** 2)",
    "np.histogram(d, bins=37)[0]",
    "np.histogram(d, bins=20, weights=e)[0]",
    "np.histogram2d(d, e, bins=8)[0]",
    "np.bincount(i)",
    "np.convolve(d, e[:9])",
    "np.hanning(100)",
    "x.astype('f2') * x.astype('f2')",
    "np.exp(d + 1j * e) / (e - 2j)",
    "np.sqrt((x - 3j).astype('c8'))",
    "np.sum(d + 1j * e)",
    "np.abs(d + 1j * e)",
    "np.dot(i, j)",
    "i[:2500].reshape(50, 50) @ j[:2500].reshape(50, 50)",
    "np.dot(d, e)",
    "m @ m.T",
    "np.outer(d[:50], e[:70])",
    "np.linalg.norm(m)",
    "np.linalg.solve(m[:20, :20], d[:20])",
    "np.fft.fft(d[:256])",
]


def make_inputs():
    random = numpy.random.default_rng(1)
    count = 20011
    return {
        "x": random.uniform(0.1, 5, count).astype("f4"),
        "d": random.uniform(0.1, 5, count),
        "e": random.uniform(0.1, 5, count),
        "i": random.integers(0, 1000, count, dtype="i4"),
        "j": random.integers(1, 9, count, dtype="i4"),
        "m": random.uniform(-1, 1, (67, 301)),
    }


def check(operation, on_host, on_device):
    expected = numpy.asarray(eval(operation, {"np": numpy, **on_host}))
    got = dpnp.asnumpy(eval(operation, {"np": dpnp, **on_device}))
    if expected.dtype.kind in "fc":
        tolerance = min(1000 * numpy.finfo(expected.dtype).eps, 1e-3)
        numpy.testing.assert_allclose(got, expected, rtol=tolerance, atol=tolerance)
    else:
        numpy.testing.assert_array_equal(got, expected)


def main():
    warnings.simplefilter("ignore", RuntimeWarning)
    on_host = make_inputs()
    on_device = {name: dpnp.asarray(array) for name, array in on_host.items()}
    chosen = [text for text in OPERATIONS if any(part in text for part in sys.argv[1:] or [""])]
    failures = 0
    for operation in chosen:
        try:
            check(operation, on_host, on_device)
        except Exception as error:
            failures += 1
            print(f"FAILED {operation}: {str(error)[:600]}", flush=True)
    platform = on_device["x"].sycl_device.sycl_platform.name
    print(f"{len(chosen) - failures} of {len(chosen)} operations agree with numpy on {platform}")
    return failures != 0 or not chosen


sys.exit(main())
