"""Runs the Khronos OpenCL CTS, one sub-test a process, and counts the results."""
