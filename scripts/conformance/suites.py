"""The suites of the CTS, and how each is run."""

import itertools
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


def conversion_names() -> list[str]:
    """The conversions suite lists itself as one test, but runs any one conversion by name."""
    integers = ["uchar", "char", "ushort", "short", "uint", "int", "ulong", "long"]
    types = [*integers, "half", "float", "double"]
    choices = itertools.product(types, ["", "_sat"], ["", "_rte", "_rtp", "_rtn", "_rtz"], types)
    return [
        f"{to}{saturation}{rounding}_{source}"
        for to, saturation, rounding, source in choices
        if to in integers or not saturation
    ]


@dataclass(frozen=True)
class Suite:
    name: str
    program: str = ""
    """Under test_conformance; by default NAME/test_NAME."""
    quick: str = ""
    """Arguments that shorten the run, which --full leaves out."""
    arguments: str = ""
    options_last: bool = False
    """Whether the suite wants its arguments after the sub-test's name."""
    skips_an_argument: bool = False
    """Whether the suite ignores its first argument, which `arguments` must then supply."""
    slow_prefix: str | None = None
    """Begins the names of the sub-tests that only --full runs."""
    names: Callable[[], list[str]] | None = None

    def path(self, root: Path) -> Path:
        return root / (self.program or f"{self.name}/test_{Path(self.name).name}")

    def options(self, full: bool) -> list[str]:
        return f"{'' if full else self.quick} {self.arguments}".split()

    def tests(self, root: Path) -> list[str]:
        if self.names:
            return self.names()
        skipped = self.arguments.split() if self.skips_an_argument else []
        return subprocess.check_output([self.path(root), *skipped, "--list"], text=True).split()

    def is_slow(self, test: str) -> bool:
        return self.slow_prefix is not None and test.startswith(self.slow_prefix)


COMMAND_BUFFER = "extensions/cl_khr_command_buffer"

SUITES = [
    Suite("computeinfo"),
    Suite("api"),
    Suite("basic"),
    Suite("buffers"),
    Suite("compiler"),
    Suite("events"),
    Suite("profiling"),
    Suite("atomics"),
    Suite("printf"),
    Suite("commonfns"),
    Suite("geometrics"),
    Suite("relationals"),
    Suite("select", quick="-w"),
    Suite("vectors"),
    Suite("contractions"),
    Suite("integer_ops", quick="-w"),
    Suite("conversions", quick="-w -[4096]", names=conversion_names),
    Suite("half", quick="-w -[4096]"),
    Suite("math_brute_force", "math_brute_force/test_bruteforce", quick="-w -[512]"),
    Suite("mem_host_flags"),
    Suite("multiple_device_context", "multiple_device_context/test_multiples"),
    Suite("device_partition"),
    Suite("device_timer"),
    Suite("thread_dimensions", slow_prefix="full_"),
    Suite("allocations", quick="1%", arguments="single"),
    Suite("images/clGetInfo", "images/clGetInfo/test_cl_get_info", quick="small_images"),
    Suite(
        "images/clReadWriteImage",
        "images/clReadWriteImage/test_cl_read_write_images",
        quick="small_images",
        arguments="use_pitches",
    ),
    Suite(
        "images/clCopyImage",
        "images/clCopyImage/test_cl_copy_images",
        quick="small_images",
        arguments="use_pitches",
    ),
    Suite(
        "images/clFillImage",
        "images/clFillImage/test_cl_fill_images",
        quick="small_images",
        arguments="use_pitches",
    ),
    Suite("images/kernel_image_methods"),
    Suite(
        "images/kernel_read_write",
        "images/kernel_read_write/test_image_streams",
        quick="no_offsets",
    ),
    Suite("images/samplerlessReads", "images/samplerlessReads/test_samplerless_reads"),
    Suite("c11_atomics", quick="-internalIterations 100", options_last=True),
    Suite("generic_address_space"),
    Suite("non_uniform_work_group", arguments="all", skips_an_argument=True),
    Suite("workgroups"),
    Suite("subgroups"),
    Suite("spirv_new"),
    Suite("SVM", "SVM/test_svm"),
    Suite("pipes"),
    Suite("device_execution"),
    Suite("extensions/cl_ext_buffer_device_address"),
    Suite("extensions/cl_ext_cxx_for_opencl"),
    Suite(COMMAND_BUFFER),
    Suite(
        f"{COMMAND_BUFFER}_mutable_dispatch",
        f"{COMMAND_BUFFER}/cl_khr_command_buffer_mutable_dispatch/test_cl_khr_mutable_dispatch",
    ),
    Suite("extensions/cl_khr_kernel_clock"),
    Suite("extensions/cl_khr_semaphore"),
]
