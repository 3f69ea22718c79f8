"""Finds Weft through PyOpenCL, and runs a kernel whose math functions call SLEEF."""

import math

import numpy
import pyopencl
import pyopencl.array

SOURCE = """
kernel void k(global const double *x, global double *y)
{
    size_t i = get_global_id(0);
    y[i] = sin(x[i] * 0x1p70) + tgamma(x[i]);
}
"""

platforms = [platform for platform in pyopencl.get_platforms() if platform.name == "Weft"]
if len(platforms) != 1:
    raise SystemExit(f"PyOpenCL lists {pyopencl.get_platforms()}")
context = pyopencl.Context(platforms[0].get_devices())
queue = pyopencl.CommandQueue(context)
inputs = numpy.linspace(1, 5, 1000)
x = pyopencl.array.to_device(queue, inputs)
y = pyopencl.array.empty_like(x)
pyopencl.Program(context, SOURCE).build().k(queue, x.shape, None, x.data, y.data)
expected = [math.sin(value * 2**70) + math.gamma(value) for value in inputs]
numpy.testing.assert_allclose(y.get(), expected, rtol=0, atol=1e-12)
print(f"PyOpenCL ran a kernel on {platforms[0].version}.")
