"""Runs the benchmark's cases on several OpenCL drivers in turn, and reports the ratios."""
