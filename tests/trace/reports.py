"""Checks WEFT_TRACE, WEFT_PROFILE and the warnings about settings, through `weft run`."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WEFT, WORKLOAD = sys.argv[1:3]

MODULE = b"""
OpCapability Addresses OpCapability Kernel OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %run "NAME"
%void = OpTypeVoid %type = OpTypeFunction %void
%run = OpFunction %void None %type %entry = OpLabel OpReturn OpFunctionEnd
"""
OLDEST_CPU = "AARCH64" if "QEMU_CPU" in os.environ or os.uname().machine == "aarch64" else "SSE2"


class Reports(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.trace = self.folder / "trace.json"

    def run_workload(self, *options, arguments=(), **settings):
        environment = {**os.environ, "WEFT_CACHE_DIR": str(self.folder / "cache"), **settings}
        command = [WEFT, "run", *options, "--", WORKLOAD, *arguments]
        return subprocess.run(
            command, env=environment, cwd=self.folder, check=True, capture_output=True
        ).stderr.decode(errors="replace")

    def assert_spans_nest(self, events):
        """A viewer cannot draw two spans of one track that overlap in part."""
        open_ends = {}
        spans = [
            (round(e["ts"] * 1000), -round(e["dur"] * 1000), e["tid"])
            for e in events
            if e["ph"] == "X"
        ]
        for start, minus_length, track in sorted(spans):
            ends = [end for end in open_ends.get(track, []) if end > start]
            self.assertLessEqual(start - minus_length, min(ends, default=float("inf")))
            open_ends[track] = [*ends, start - minus_length]

    def read_spans(self, path):
        """Returns the name and the track's label of each span."""
        events = json.loads(path.read_text())
        self.assert_spans_nest(events)
        labels = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        return [(e["name"], labels.get(e["tid"])) for e in events if e["ph"] in "Xb"]

    def test_trace_shows_builds_commands_and_workers(self):
        self.assertEqual(self.run_workload("--trace", self.trace), "")
        spans = self.read_spans(self.trace)
        host = 'a"\\ ????\u20ac'
        self.assertIn(("program: build", host), spans)
        self.assertIn(("program: cache hit", host), spans)
        self.assertEqual(spans.count(("quick_\xe9", "queue 1")), 5)
        self.assertIn(("read buffer", "queue 1"), spans)
        self.assertIn(("slow", "queue 2"), spans)
        self.assertTrue(any(n == "slow" and t.startswith("weft-") for n, t in spans))
        self.assertIn("kernel slow: compiled", dict(spans))

        (childs,) = self.folder.glob("trace.json.*")
        self.assertEqual(list(dict(self.read_spans(childs))), ["marker"])

        self.run_workload("--trace", self.trace)
        names = dict(self.read_spans(self.trace))
        self.assertIn("kernel slow: cache hit", names)
        self.assertNotIn("kernel slow: compiled", names)

    def test_a_relative_path_stays_where_the_program_started(self):
        self.run_workload(WEFT_TRACE=self.trace.name)
        self.assertIn("slow", dict(self.read_spans(self.trace)))
        self.assertEqual(len(list(self.folder.glob("trace.json.*"))), 1)

    def test_any_kernel_name_stays_text(self):
        name = b'k"},{"ph":"X \\ %s%n </script>\n\x1b[2J\xff\xe2\x82\xac'
        quoted = name.replace(b"\\", b"\\\\").replace(b'"', b'\\"')
        module = self.folder / "kernel.spv"
        subprocess.run(
            ["spirv-as", "--target-env", "spv1.0", "-o", module, "-"],
            input=MODULE.replace(b"NAME", quoted),
            check=True,
        )
        table = self.run_workload("--trace", self.trace, "--profile", arguments=[module])
        text = 'k"},{"ph":"X \\ %s%n </script> ?[2J?\u20ac'
        spans = self.read_spans(self.trace)
        self.assertIn((text, "queue 1"), spans)
        self.assertIn(f"kernel {text}: compiled", dict(spans))
        self.assertIn(text, table)

    def test_profile_lists_the_slowest_kernel_first(self):
        heading, slow, quick, programs = self.run_workload("--profile").splitlines()
        self.assertRegex(heading, "calls +total ms +mean us +build ms +width +kernel")
        calls, total, _, build, width, name = slow.split()
        self.assertEqual((calls, name), ("1", "slow"))
        self.assertTrue(float(total) > 0 and float(build) > 0 and int(width) > 1)
        self.assertRegex(quick, "^ +5 .* quick_\xe9$")
        self.assertRegex(programs, "^Program builds: 2,")

    def test_bad_settings_get_one_warning_each(self):
        warnings = self.run_workload(
            WEFT_THREADS="many", WEFT_DEVICE_TYPE="tpu", WEFT_THREAD="1", WEFT_CPU=OLDEST_CPU
        ).splitlines()
        self.assertEqual(
            warnings,
            [
                "weft: ignoring WEFT_THREAD (there is no such setting)",
                "weft: ignoring WEFT_DEVICE_TYPE=tpu (expected: cpu, gpu, accelerator)",
                "weft: ignoring WEFT_THREADS=many (expected: a positive number)",
            ],
        )
        self.assertIn("cannot write the trace", self.run_workload("--trace", self.trace / "x"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
