"""The command line, progress and summary."""

import argparse
import os
import re
import signal
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from .runner import PASSED, SKIPPED, Job, Runner
from .suites import SUITES, Suite

BUILD = Path(__file__).resolve().parents[2] / "build"
COLUMNS = (PASSED, "failed", SKIPPED, "not run")

DESCRIPTION = """\
Runs an already built Khronos OpenCL CTS on Weft, one sub-test a process. Outcomes are kept, so a
second call runs only what is left. It ends with a Markdown table, and fails if a sub-test did."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/cts", description=DESCRIPTION)
    add = parser.add_argument
    add("cts", type=Path, metavar="DIR", help="the build folder of the CTS")
    add("suites", nargs="*", metavar="SUITE", help="such as basic, images or images/clGetInfo")
    add("--tests", default="", type=re.compile, metavar="REGEX", help="run only these sub-tests")
    add("-j", "--jobs", type=int, default=len(os.sched_getaffinity(0)), help="default: one a core")
    add("--timeout", type=float, default=1800, metavar="SECONDS", help="for each sub-test")
    add("--full", action="store_true", help="use no wimpy or quick mode")
    add("--again", choices=["failed", "all"], help="repeat these, though they have an outcome")
    add("--summary", action="store_true", help="print the outcomes so far, and run nothing")
    add("--vendors", type=Path, default=BUILD / "vendors", metavar="DIR", help="the driver's .icd")
    add("--results", type=Path, default=BUILD / "cts", metavar="DIR", help="for outcomes and logs")
    arguments = parser.parse_intermixed_args()
    if not arguments.summary and not any(arguments.vendors.glob("*.icd")):
        parser.error(f"{arguments.vendors} holds no .icd file; build Weft first")
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    return arguments


def choose_suites(names: list[str]) -> list[Suite]:
    def matches(suite: Suite, name: str) -> bool:
        return f"/{name.strip('/')}/" in f"/{suite.name}/"

    for name in names:
        if not any(matches(suite, name) for suite in SUITES):
            raise SystemExit(f"no suite {name}; there are: {' '.join(s.name for s in SUITES)}")
    return [suite for suite in SUITES if not names or any(matches(suite, n) for n in names)]


def list_jobs(suites: list[Suite], root: Path, full: bool) -> list[Job]:
    jobs = []
    for suite in suites:
        if suite.path(root).exists():
            jobs += [Job(suite, test, tuple(suite.options(full))) for test in suite.tests(root)]
        else:
            print(f"{suite.path(root)} has not been built", file=sys.stderr)
    if not jobs:
        raise SystemExit(f"{root} holds none of these suites")
    return jobs


def column_of(outcome: str | None) -> str:
    return "not run" if outcome is None else outcome if outcome in COLUMNS else "failed"


def is_due(job: Job, outcome: str | None, arguments: argparse.Namespace) -> bool:
    if not arguments.tests.search(job.test) or (job.suite.is_slow(job.test) and not arguments.full):
        return False
    return outcome is None or arguments.again in ("all", column_of(outcome))


def run_all(runner: Runner, jobs: list[Job], parallel: int) -> bool:
    """Returns False if it was interrupted."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ThreadPoolExecutor(parallel) as pool:
        futures = {pool.submit(runner.run, job): job for job in jobs}
        try:
            for done, future in enumerate(as_completed(futures), 1):
                outcome, seconds = future.result()
                line = f"[{done}/{len(jobs)}] {futures[future].name}: {outcome}, {seconds} s"
                print(line, file=sys.stderr, flush=True)
        except KeyboardInterrupt:
            runner.stop()
            pool.shutdown(cancel_futures=True)
            return False
    return True


def print_summary(runner: Runner, suites: list[Suite], jobs: list[Job], full: bool) -> None:
    def print_row(name: str, mode: str, counted: list[Job]) -> None:
        counts = Counter(column_of(runner.outcomes.get(job.key)) for job in counted)
        cells = [str(counts[column]) if counted else "-" for column in COLUMNS]
        print(f"| {name} | {mode} | {' | '.join(cells)} |")

    print(f"| Suite | Mode | {' | '.join(column.capitalize() for column in COLUMNS)} |")
    print("|---|---|" + "---:|" * len(COLUMNS))
    for suite in suites:
        options = " ".join(suite.options(full))
        mode = (
            f"`{options}`" if options else "quick" if suite.slow_prefix and not full else "default"
        )
        own = [job for job in jobs if job.suite is suite]
        print_row(suite.name, mode if own else "not built", own)
    print_row("**Total**", "", jobs)


def main() -> int:
    arguments = parse_arguments()
    root = arguments.cts.resolve()
    if (root / "test_conformance").is_dir():
        root /= "test_conformance"
    suites = choose_suites(arguments.suites)
    jobs = list_jobs(suites, root, arguments.full)
    runner = Runner(
        root, arguments.results.resolve(), arguments.vendors.resolve(), arguments.timeout
    )
    due = [job for job in jobs if is_due(job, runner.outcomes.get(job.key), arguments)]
    finished = arguments.summary or run_all(runner, due, arguments.jobs)

    failed = [job for job in jobs if column_of(runner.outcomes.get(job.key)) == "failed"]
    for job in failed:
        print(f"{runner.outcomes[job.key]}: {runner.log_path(job)}", file=sys.stderr)
    print_summary(runner, suites, jobs, arguments.full)
    return 130 if not finished else bool(failed)
