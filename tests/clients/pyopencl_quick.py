"""PyOpenCL's generated kernels, each against NumPy. Any compiler output is an error."""

import warnings

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyopencl import algorithm, clmath, clrandom, scan

warnings.simplefilter("error", cl.CompilerWarning)

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
random = np.random.default_rng(1)
floats = random.random(100_003, dtype=np.float32)
integers = random.integers(0, 1000, 100_003, dtype=np.int32)
on_device = cl_array.to_device(queue, floats)
integers_on_device = cl_array.to_device(queue, integers)


def elementwise():
    result = (2 * on_device + clmath.sin(on_device)).get()
    np.testing.assert_allclose(result, 2 * floats + np.sin(floats), rtol=1e-6)


def complex_numbers():
    values = (floats + 1j * floats[::-1]).astype(np.complex128)
    array = cl_array.to_device(queue, values)
    np.testing.assert_allclose((array * array).get(), values * values, atol=1e-14)


def reduction():
    assert cl_array.sum(integers_on_device).get() == integers.sum()
    assert cl_array.max(on_device).get() == floats.max()


def prefix_sum():
    sums = scan.InclusiveScanKernel(context, np.int32, "a + b", "0")(integers_on_device.copy())
    np.testing.assert_array_equal(sums.get(), np.cumsum(integers))


def compaction():
    kept, count, _ = algorithm.copy_if(integers_on_device, "ary[i] > 300")
    np.testing.assert_array_equal(kept.get()[: count.get()], integers[integers > 300])


def random_numbers():
    values = clrandom.PhiloxGenerator(context, seed=1).uniform(queue, 100_000, np.float32).get()
    assert abs(values.mean() - 0.5) < 0.01 and abs(values.var() - 1 / 12) < 0.01


checks = [elementwise, complex_numbers, reduction, prefix_sum, compaction, random_numbers]
for check in checks:
    check()
print(f"{len(checks)} checks with PyOpenCL {cl.VERSION_TEXT} on {queue.device.platform.name}")
