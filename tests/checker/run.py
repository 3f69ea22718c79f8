#!/usr/bin/env python3
"""Runs the checker's cases, each as it is faulty and as its sound twin. See README.md."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
KIND = re.compile(r"^weft: .*\[([a-z-]+)\]$", re.MULTILINE)
SETTINGS = {
    "check": {"WEFT_CHECK": "1"},
    "lanes": {"WEFT_CHECK": "1", "WEFT_CODE": "full", "WEFT_WIDTH": "8"},
    "race": {"WEFT_CHECK": "race"},
    "spirv": {"WEFT_CHECK": "1"},
    "oclgrind": {},
}
OCLGRIND = ["oclgrind", "--data-races", "--uninitialized", "--check-api"]
OCLGRIND_REPORT = re.compile(r"^\t\w", re.MULTILINE)  # its compiler's warnings have no such line


class Case:
    def __init__(self, path):
        self.name = path.stem
        head, self.source, self.report = re.split(r"(?m)^--- \w+\n", path.read_text())
        self.lines = [line for line in head.splitlines() if line and not line.startswith("#")]
        self.kinds = sorted(set(KIND.findall(self.report)))
        self.needs = self.take("needs")
        self.options = self.take("options")
        assert self.kinds, f"{path} expects no report"

    def take(self, keyword):
        taken = [line for line in self.lines if line.split()[0] == keyword]
        self.lines = [line for line in self.lines if line not in taken]
        return [word for line in taken for word in line.split()[1:]]

    def script(self, faulty):
        own, other = ("faulty:", "sound:") if faulty else ("sound:", "faulty:")
        return "".join(f"{x.removeprefix(own)}\n" for x in self.lines if not x.startswith(other))

    def run(self, host, mode, faulty, level="-O0", **settings):
        options = [f"-DFAULTY={int(faulty)}", "-w", *self.options]
        with tempfile.TemporaryDirectory() as folder:
            program = Path(folder, "case.cl")
            program.write_text(self.source)
            if mode == "spirv":
                clang = ["clang-22", "--target=spirv64v1.4", "-cl-std=CL1.2", level, "-c", *options]
                subprocess.run([*clang, program, "-o", program.with_suffix(".spv")], check=True)
                program, options = program.with_suffix(".spv"), []
            if mode == "spirv" and "race" in self.needs:
                settings |= SETTINGS["race"]
            return subprocess.run(
                [*(OCLGRIND if mode == "oclgrind" else []), host, program, " ".join(options)],
                input=self.script(faulty),
                env=os.environ | SETTINGS[mode] | settings,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=120,
            )

    def is_reported_by(self, result, mode):
        if result.returncode != 1 or sorted(set(KIND.findall(result.stderr))) != self.kinds:
            return False
        lines = [line.strip() for line in self.report.splitlines()]
        if mode == "spirv":  # Clang's modules name neither lines nor all variables
            lines = [re.sub(r" at <source>.*| of .*", "", x) for x in lines if is_weft_s(x)]
        patterns = (".*".join(map(re.escape, line.split("..."))) for line in lines)
        return re.search(r"[\s\S]*".join(patterns), result.stderr) is not None


def is_weft_s(line):
    return re.match(r"weft: |work-item |\d+ bytes? ", line)


def is_clean(result):
    return result.returncode == 0 and not result.stderr


def problems(case, host, mode):
    twin = case.run(host, mode, faulty=False)
    if not is_clean(twin):
        yield "the sound twin does not pass", twin
    if mode == "spirv" and not is_clean(twin := case.run(host, mode, faulty=False, level="-O2")):
        yield "optimised, the sound twin does not pass", twin
    if "race" in case.needs and mode not in ("race", "spirv"):
        return
    faulty = case.run(host, mode, faulty=True)
    if not case.is_reported_by(faulty, mode):
        yield f"expected:\n{case.report}", faulty
    if mode == ("race" if "race" in case.needs else "check"):
        silenced = case.run(host, mode, faulty=True, WEFT_CHECK_IGNORE=",".join(case.kinds))
        if not is_clean(silenced):
            yield "silenced, it does not pass", silenced


def test(cases, host, mode):
    cases = [case for case in cases if mode != "spirv" or "source" not in case.needs]
    failures = 0
    for case in cases:
        for problem, result in problems(case, host, mode):
            failures += 1
            print(f"FAILED {case.name}: {problem}\nexit code {result.returncode}, and:")
            print(result.stdout + result.stderr, flush=True)
    print(f"{len(cases)} cases, {failures} failures")
    return bool(failures or not cases)


def verdict(case, host, mode):
    twin, faulty = (case.run(host, mode, faulty) for faulty in (False, True))
    if twin.returncode:
        return "cannot run"
    report = OCLGRIND_REPORT if mode == "oclgrind" else KIND
    if report.search(twin.stderr):
        return "reports the twin"
    return "found" if report.search(faulty.stderr) else "missed"


def table(cases, host):
    """Prints what each checker makes of each case, and then the sums for each kind."""
    modes, kinds = ("check", "race", "oclgrind"), {}
    for case in cases:
        verdicts = [verdict(case, host, mode) for mode in modes]
        print(f"{case.name:40}", *(f"{text:17}" for text in verdicts), flush=True)
        kinds.setdefault(case.kinds[0], []).append(verdicts)
    print("\n| Kind | Cases | `--check` | `--check=race` | Oclgrind | Twin too | Cannot run |")
    print("|---" + "|--:" * 6 + "|")
    kinds = dict(sorted(kinds.items())) | {"all": sum(kinds.values(), [])}
    for kind, rows in kinds.items():
        columns = list(zip(*rows, strict=True))
        counts = [len(rows), *(column.count("found") for column in columns)]
        counts += [columns[-1].count(text) for text in ("reports the twin", "cannot run")]
        print(f"| `{kind}` | {' | '.join(map(str, counts))} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["check", "lanes", "race", "spirv", "table"])
    parser.add_argument("names", nargs="*", help="only the cases whose names hold one of these")
    parser.add_argument("--host", default=BUILD / "tests/checker/checker-host")
    arguments = parser.parse_args()
    os.environ.setdefault("TSAN_OPTIONS", "atexit_sleep_ms=0")  # else a second for each process
    os.environ.setdefault("OCL_ICD_VENDORS", str(BUILD / "vendors"))
    paths = sorted((HERE / "cases").glob("*.case"))
    cases = [Case(p) for p in paths if any(name in p.stem for name in arguments.names or [""])]
    if arguments.mode == "table":
        return table(cases, arguments.host)
    return test(cases, arguments.host, arguments.mode)


if __name__ == "__main__":
    sys.exit(main())
