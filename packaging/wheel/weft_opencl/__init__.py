"""Weft, an OpenCL driver for CPUs. Nothing needs to import this package.

Its folder is an installation prefix. PyOpenCL's own loader finds the driver in it through
pyopencl/.libs/weft.icd, where the dynamic linker expands $ORIGIN to that loader's folder.
"""
