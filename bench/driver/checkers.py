"""What `--check` and `--check=race` cost, beside Oclgrind with its like checks."""

import argparse
import os
import re
import select
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .contest import KERNEL_CLASSES, Contest
from .processes import TIMEOUT_SECONDS, Driver
from .report import format_value, heading, line, replace_section

OCLGRIND = ["oclgrind", "--data-races", "--uninitialized"]
SETTINGS = {"unchecked": "0", "--check": "1", "--check=race": "race"}
# Those of different classes on which Oclgrind gets farthest.
COMPARED = "^(jacobi|column_means|reduction|sparse_rows|histogram_global|histogram_local)$"


@dataclass
class Launch:
    """One that was stopped would have taken more of both."""

    ms: float | None
    mebibytes: float
    stopped: bool

    def show(self, value: float | None) -> str:
        return ("> " if self.stopped else "") + format_value(self.ms and value)


def launch_once(command: Sequence[str | Path], driver: Driver, seconds: float) -> Launch:
    """The limit counts from the launch's start, after the inputs are made and the kernel built."""
    with subprocess.Popen(
        [*command, "--once"], env=driver.environment(), stdout=subprocess.PIPE, bufsize=0
    ) as process:
        assert process.stdout
        lines: list[bytes] = []
        for limit in (TIMEOUT_SECONDS, seconds):
            if not select.select([process.stdout], [], [], limit)[0]:
                process.kill()
                break
            lines.append(process.stdout.readline())
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = status
    if len(lines) == 1:
        return Launch(1e3 * seconds, usage.ru_maxrss / 1024, stopped=True)
    return Launch(None if status else 1e3 * float(lines[1]), usage.ru_maxrss / 1024, stopped=False)


def costs(contest: Contest) -> Iterator[str]:
    yield heading("Checked kernels, in the steady state", "ms", ["unchecked", "--check", "times"])
    ratios = {}
    for case in contest.cases(KERNEL_CLASSES):
        plain, checked = contest.time_case(case).values()
        if plain and checked:
            ratios[case] = checked / plain
        cells = [format_value(value and 1e3 * value) for value in (plain, checked)]
        yield line(case, [*cells, f"{ratios[case]:.2f}" if case in ratios else "-"])
    if ratios:
        mean = statistics.geometric_mean(ratios.values())
        yield line(f"geometric mean of {len(ratios)}", ["", "", f"{mean:.2f}"])
        yield line("worst", ["", "", f"{max(ratios.values()):.2f}"])


def times_faster(race: Launch, oclgrind: Launch) -> str:
    if not race.ms or not oclgrind.ms or race.stopped:
        return "-"
    return oclgrind.show(oclgrind.ms / race.ms)


def comparison(contest: Contest, seconds: float) -> Iterator[str]:
    def warm(command: list[str | Path], driver: Driver) -> Launch:
        first = launch_once(command, driver, seconds)
        return first if first.stopped else launch_once(command, driver, seconds)

    names = [*SETTINGS, "Oclgrind"]
    yield heading("One launch, beside Oclgrind", "ms", [*names, "over race"])
    memory = []
    for case in contest.cases(KERNEL_CLASSES):
        runs = [warm([contest.bench, case], driver) for driver in contest.drivers]
        runs.append(launch_once([*OCLGRIND, contest.bench, case], contest.drivers[0], seconds))
        yield line(case, [*(run.show(run.ms) for run in runs), times_faster(*runs[-2:])])
        memory.append(line(case, [run.show(run.mebibytes) for run in runs]))
    yield "\n" + heading("The peak memory of those processes", "MiB", names)
    yield from memory


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/checkers", description=__doc__)
    add = parser.add_argument
    add("--build", default=Path(__file__).parents[2] / "build", type=Path, help="Weft's folder")
    add("--filter", default="", type=re.compile, metavar="REGEX", help="of the first table's cases")
    add("--compare", default=COMPARED, type=re.compile, metavar="REGEX", help="of the others'")
    add("--seconds", default=20, type=float, help="after which a launch is stopped; default: 20")
    add("--docs", type=Path, metavar="PAGE", help="update a page's tables")
    arguments = parser.parse_args()
    if not (arguments.build / "bench/weft-bench").exists():
        parser.error(f"{arguments.build}/bench/weft-bench has not been built")
    if not shutil.which(OCLGRIND[0]):
        parser.error("oclgrind is not installed")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    programs, vendors = arguments.build / "bench", str((arguments.build / "vendors").resolve())
    lines = []
    with tempfile.TemporaryDirectory(prefix="weft-bench-") as cache:
        drivers = [
            Driver(name, vendors, Path(cache), {"WEFT_CHECK": value})
            for name, value in SETTINGS.items()
        ]
        steady = Contest(programs, drivers[:2], 3, arguments.filter, [], {}, False)
        single = Contest(programs, drivers, 1, arguments.compare, [], {}, False)
        for part in (costs(steady), [""], comparison(single, arguments.seconds)):
            for text in part:
                print(text, flush=True)
                lines.append(text + "\n")
    if arguments.docs:
        replace_section(arguments.docs, "checkers", "".join(lines))
    return any("failed" in text for text in lines)
