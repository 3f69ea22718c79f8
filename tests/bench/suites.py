#!/usr/bin/env python3
"""Runs bench/run on the examples, with Weft standing in for right and faulty drivers."""

import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BUILD, FAULTS = (Path(argument).resolve() for argument in sys.argv[1:3])
RUN = Path(__file__).resolve().parents[2] / "bench/run"


def entry(name, *lines):
    folder = BUILD / "examples"
    return "\n".join([f"[{name}]", f'folder = "{folder}"', f'command = "./{name}"', *lines, ""])


class Suites(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def bench(self, drivers, *options):
        """`drivers` gives each one's fault, or None."""
        command = [RUN, *(f"{name}={BUILD}/vendors" for name in drivers), *options]
        for name, fault in drivers.items():
            if fault:
                command += [f"--env={name}:LD_PRELOAD={FAULTS}", f"--env={name}:FAULT={fault}"]
        saved = self.folder / "saved.json"
        command += ["--build", BUILD, "--rounds=1", "--save", saved]
        done = subprocess.run(command, capture_output=True, text=True)
        self.saved = json.loads(saved.read_text()) if saved.exists() else None
        return done

    def programs(self, drivers, *options, listing=None):
        path = self.folder / "list.toml"
        path.write_text(listing or entry("vector_add"))
        return self.bench(drivers, "--programs", path, *options)

    def timed(self, table="programs", row="vector_add"):
        return {name for name, value in self.saved[table]["rows"][row].items() if value}

    def test_launches_are_counted_by_kernel(self):
        listing = entry("vector_add") + entry("grid", 'types = ["int"]')
        done = self.programs({"weft": None, "peer": None}, "--by-kernel", listing=listing)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"\| add +\| +weft \| +2 \|")
        self.assertRegex(done.stdout, r"\| number +\| +peer \| +1 \|")
        self.assertRegex(done.stdout, r"geometric mean.*\d")
        for table in ("programs", "programs-cold", "programs-warm"):
            for row in ("vector_add", "grid"):
                self.assertEqual(self.timed(table, row), {"weft", "peer"})

    def test_a_wrong_peer_is_left_out_and_a_close_one_is_not(self):
        done = self.programs({"weft": None, "close": 1.00001, "wrong": 1.01})
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("vector_add: wrong is left out: wrong: result 0 differs", done.stdout)
        for table in ("programs", "programs-cold", "programs-warm"):
            self.assertEqual(self.timed(table), {"weft", "close"})

    def test_integers_must_be_equal(self):
        listing = entry("vector_add", 'types = ["int"]')
        self.programs({"weft": None, "peer": None, "close": 1.00001}, listing=listing)
        self.assertEqual(self.timed(), {"weft", "peer"})

    def test_a_wrong_subject_fails_the_run(self):
        done = self.programs({"weft": 2, "one": None, "two": None})
        self.assertEqual(done.returncode, 1)
        self.assertIn("ERROR: vector_add on weft: wrong", done.stderr)
        self.assertIn("weft FAILS", done.stdout)
        self.assertEqual(self.timed(), {"one", "two"})

    def test_nobody_wins_a_disagreement_of_two(self):
        done = self.programs({"weft": None, "peer": 2})
        self.assertEqual(done.returncode, 1)
        self.assertIn("no two drivers agree", done.stderr)
        self.assertEqual(self.timed(), set())

    def test_a_crash_is_reported(self):
        done = self.programs({"weft": None, "peer": "crash"})
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("peer is left out: crashed with SIGKILL", done.stdout)
        self.assertIn("no peer confirms the results of weft", done.stdout)
        self.assertEqual(self.timed(), {"weft"})

    def test_a_hang_is_stopped(self):
        done = self.programs({"weft": "hang"}, listing=entry("vector_add", "seconds = 0.2"))
        self.assertEqual(done.returncode, 1)
        self.assertIn("stopped after 0.2 s", done.stderr)

    def test_the_verdict_of_the_program_counts(self):
        done = self.programs({"weft": None}, listing=entry("vector_add", 'failure = "All s.ms"'))
        self.assertIn("the program printed 'All sums'", done.stderr)

    def test_a_program_with_nothing_to_compare_fails(self):
        done = self.programs({"weft": None}, listing=entry("vector_add", "ignore = [0, 1]"))
        self.assertIn("no result was read back", done.stderr)

    def test_saved_peers_still_judge_the_subject(self):
        self.programs({"weft": None, "one": None, "two": None})
        before = self.saved["programs"]["rows"]["vector_add"]["one"]
        peers = (self.folder / "saved.json").rename(self.folder / "peers.json")
        self.assertEqual(self.programs({"weft": None}, "--reuse", peers).returncode, 0)
        self.assertEqual(self.saved["programs"]["rows"]["vector_add"]["one"], before)
        self.assertIn("on weft: wrong", self.programs({"weft": 2}, "--reuse", peers).stderr)

    def test_only_the_measured_tables_of_the_page_change(self):
        page = self.folder / "page.md"
        before = (RUN.parents[1] / "docs/performance.md").read_text()
        page.write_text(before)
        self.assertEqual(self.programs({"weft": None}, "--docs", page).returncode, 0)
        self.assertEqual(page.read_text().count("| vector_add "), 3)
        self.assertTrue(page.read_text().endswith(before[before.index("## Applications") :]))

    def test_a_mistake_in_the_list_is_named(self):
        done = self.programs({"weft": None}, listing=entry("vector_add", "tolerence = 1"))
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, r"list\.toml: .*'tolerence'")

    def test_kernels_report_their_first_launch(self):
        done = self.bench({"weft": None}, "--filter=^scan$")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(self.timed("kernels-first", "scan"), {"weft"})

    def test_the_slowest_rewrite_is_reported(self):
        done = self.bench({"weft": None}, "--suite=rewrites", "--filter=^transpose$", "--by-kernel")
        self.assertEqual(done.returncode, 0, done.stderr)
        times = re.findall(r"\| transpose +\| +(\w+) \| +([\d.]+)", done.stdout)
        self.assertLessEqual({"svm", "exchanged", "long_ids"}, {name for name, _ in times})
        ((_, row),) = self.saved["rewrites"]["rows"].items()
        self.assertAlmostEqual(row["weft"] / max(float(time) for _, time in times), 1, delta=0.01)

    def test_large_kernels_report_their_growth(self):
        self.bench({"weft": None, "peer": "crash"}, "--suite=large", "--filter=hash_rounds, small")
        once, tenfold, growth = (
            self.saved[table]["rows"]["hash_rounds, small"]
            for table in ("large", "large-tenfold", "large-growth")
        )
        self.assertEqual(growth, {"weft": tenfold["weft"] / once["weft"], "peer": None})

    def test_every_large_shape_computes_its_reference(self):
        program = BUILD / "bench/weft-bench-large"
        shapes = subprocess.check_output([program, "--list"], text=True).split()
        self.assertTrue(shapes)
        for shape in shapes:
            with self.subTest(shape):
                subprocess.run([program, shape, "1", "128"], check=True, capture_output=True)


unittest.main(argv=sys.argv[:1])
