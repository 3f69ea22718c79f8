"""Checks WEFT_TRACE, WEFT_PROFILE and the warnings about settings, through `weft run`."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WEFT, WORKLOAD = sys.argv[1:3]


class Reports(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.trace = self.folder / "trace.json"

    def run_workload(self, *options, **settings):
        environment = {**os.environ, "WEFT_CACHE_DIR": str(self.folder / "cache"), **settings}
        command = [WEFT, "run", *options, "--", WORKLOAD]
        return subprocess.run(
            command, env=environment, check=True, capture_output=True, text=True
        ).stderr

    def read_spans(self, path):
        """Returns the name and the track's label of each span."""
        events = json.loads(path.read_text())
        labels = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
        return [(e["name"], labels.get(e["tid"])) for e in events if e["ph"] in "Xb"]

    def test_trace_shows_builds_commands_and_workers(self):
        self.assertEqual(self.run_workload("--trace", self.trace), "")
        spans = self.read_spans(self.trace)
        host = 'a"\\\n\xff\xed\xa0\x80\u20ac'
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

    def test_profile_lists_the_slowest_kernel_first(self):
        heading, slow, quick, programs = self.run_workload("--profile").splitlines()
        self.assertRegex(heading, "calls +total ms +mean us +build ms +width +kernel")
        calls, total, _, build, width, name = slow.split()
        self.assertEqual((calls, name), ("1", "slow"))
        self.assertTrue(float(total) > 0 and float(build) > 0 and int(width) > 1)
        self.assertRegex(quick, "^ +5 .* quick_\xe9$")
        self.assertRegex(programs, "^Program builds: 2,")

    def test_bad_settings_get_one_warning_each(self):
        warnings = self.run_workload(WEFT_THREADS="many", WEFT_DEVICE_TYPE="tpu").splitlines()
        self.assertEqual(
            warnings,
            [
                "weft: ignoring WEFT_DEVICE_TYPE=tpu (expected: cpu, gpu, accelerator)",
                "weft: ignoring WEFT_THREADS=many (expected: a positive number)",
            ],
        )
        self.assertIn("cannot write the trace", self.run_workload("--trace", self.trace / "x"))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
