#!/usr/bin/env python3
"""Each rewrite of a benchmark kernel gets its original's schedule."""

import math
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "bench"))
from driver.contest import KERNEL_CLASSES
from driver.rewriting import rewrites_of

BUILD = Path(sys.argv[1]).resolve()
BENCH = BUILD / "bench/weft-bench"
KERNELS = re.compile(sys.argv[2] if len(sys.argv) > 2 else "")
FLAGS = "small-ids,small-buffers,disjoint,no-offset"

# These are planned otherwise.
EXCEPTIONS = {
    # The loop's length depends on the item, unless the arguments are related as they are here.
    "triad.one_trip",
    "matmul.column_bound",
    "column_means.pointers",
    # These need the value of an argument, which only a kernel that has run for a while is given.
    "matmul.divided",
    "heat_3d.size_t_ids",
    # The original's block shares a division by n. These have none, or too much other code.
    "heat_3d.conditional",
    "heat_3d.flattened",
    # The model finds two schedules close.
    "box_blur_bytes.from_groups",
    "histogram_local.size_t_ids",
    "mandelbrot.exchanged",
    "ray_march.exchanged",
    "median_filter.exchanged",
    "image_rotate.exchanged",
    "image_blur.exchanged",
}


class Schedule(NamedTuple):
    width: int
    dimension: int
    vectors: int
    gathers: int
    divergent_loops: int


def run(command, **settings):
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def launch(kernel, rewrite, folder):
    """Runs it once, and returns the global size, the local size and the summary of its schedule."""
    settings = rewrite.settings(folder) | {"WEFT_CODE": "full", "WEFT_LOG": "info"}
    log = run([BENCH, kernel, "--once"], **settings).stderr
    return re.search(rf"launch {kernel}: global (\w+), local (\w+): (.*)", log).groups()


def schedule_of(rewrite, folder, items, group):
    """The report is for one instruction set, so that the test means the same on every machine."""
    items, group = ([int(size) for size in sizes.split("x")] for sizes in (items, group))
    last = 2 if items[2] > 1 else 1 if items[1] > 1 else 0
    if rewrite.launch == "exchanged":
        group = group[last::-1]
    elif rewrite.launch == "flattened":
        group = [math.prod(group)]
    command = [BUILD / "weft-compiler", "--report", "--cpu=avx2", f"--flags={FLAGS}"]
    command += ["--local-size", ",".join(map(str, group)), rewrite.settings(folder)["BENCH_SOURCE"]]
    report = run([*command, "-D", f"SIZE_0={items[0]}", "-D", f"SIZE_1={items[1]}"]).stdout
    lanes = re.search(r"width (\d+) along dimension (\d), in blocks of (\d+) x (\d+)", report)
    width, dimension, columns, rows = map(int, lanes.groups()) if lanes else (1, 0, 1, 1)
    if lanes and rewrite.launch == "exchanged":
        dimension = last - dimension
    gathers = len(re.findall(r" is (gathered|scattered)", report))
    return Schedule(width, dimension, columns * rows, gathers, report.count("loop diverges"))


def is_as_good(schedule, original):
    return (
        schedule[:2] == original[:2]
        and schedule.vectors >= original.vectors
        and schedule.gathers <= original.gathers
        and schedule.divergent_loops <= original.divergent_loops
    )


class Rewrites(unittest.TestCase):
    def test_schedules(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        cases = [line.split() for line in run([BENCH, "--list"]).stdout.splitlines()]
        kernels = [name for kind, name in cases if kind in KERNEL_CLASSES and KERNELS.search(name)]
        self.assertTrue(kernels)
        for kernel in kernels:
            first, *others = rewrites_of(kernel)
            items, group, summary = launch(kernel, first, folder)
            original = schedule_of(first, folder, items, group)
            for rewrite in others:
                with self.subTest(f"{kernel}.{rewrite.name}"):
                    if rewrite.launch == "svm":
                        self.assertEqual(launch(kernel, rewrite, folder)[2], summary)
                        continue
                    schedule = schedule_of(rewrite, folder, items, group)
                    self.assertTrue(
                        is_as_good(schedule, original) or f"{kernel}.{rewrite.name}" in EXCEPTIONS,
                        f"{schedule}, and the original has {original}",
                    )


unittest.main(argv=sys.argv[:1])
