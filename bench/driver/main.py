"""The command line."""

import argparse
import re
import tempfile
from pathlib import Path

from . import chart, report, results
from .processes import Driver
from .results import Results, Table
from .suites import SUITES, Contest, Suite

DESCRIPTION = """\
Runs result-checked cases on each driver in turn, and prints the first driver's ratio to the best
of the others on each case. Above 1 the first driver is better; losses are marked **so**."""

EXAMPLES = """\
examples:
  bench/run weft=build/vendors pocl=POCL/etc/OpenCL/vendors --suite all --save all.json
  bench/run weft=build/vendors --reuse all.json --filter 'matmul|barriers'"""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description=DESCRIPTION,
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("drivers", nargs="+", metavar="NAME=VENDORS", help="a folder with one driver's .icd file")
    add("--suite", action="append", choices=[*SUITES, "all"], help="repeatable; default: kernels")
    add("--filter", default="", type=re.compile, metavar="REGEX", help="of cases or their classes")
    add("--rounds", default=3, type=int, help="timed rounds for each case and driver; default: 3")
    add("--env", action="append", default=[], metavar="NAME:VARIABLE=VALUE", help="for one driver")
    add(
        "--build",
        default=Path(__file__).parents[2] / "build",
        type=Path,
        help="Weft's build folder",
    )
    add("--save", type=Path, metavar="FILE", help="write the results as JSON")
    add("--reuse", type=Path, metavar="FILE", help="take the drivers not named from saved results")
    add("--docs", type=Path, metavar="PAGE", help="update a page's tables, and the chart beside it")
    arguments = parser.parse_args()
    if not (arguments.build / "bench/weft-bench").exists():
        parser.error(f"{arguments.build}/bench/weft-bench has not been built")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    return arguments


def make_drivers(specifications: list[str], settings: list[str], scratch: str) -> list[Driver]:
    drivers = {}
    for specification in specifications:
        name, _, vendors = specification.partition("=")
        if not vendors or not Path(vendors).is_dir():
            raise SystemExit(f"{specification}: expected NAME=FOLDER, with an existing folder")
        cache = Path(tempfile.mkdtemp(dir=scratch))
        drivers[name] = Driver(name, str(Path(vendors).resolve()), cache)
    for setting in settings:
        match = re.fullmatch(r"([^:]+):([^=]+)=(.*)", setting)
        if not match or match[1] not in drivers:
            raise SystemExit(f"{setting}: expected NAME:VARIABLE=VALUE, with a driver's name")
        drivers[match[1]].settings[match[2]] = match[3]
    return list(drivers.values())


def run_suite(suite: Suite, contest: Contest, saved: Table | None) -> Table:
    """Prints each row as soon as it is known."""
    table = Table(suite.title, suite.unit, suite.higher_is_better)
    names: list[str] = []
    for name, row in suite.measure(contest):
        table.rows[name] = (saved.rows.get(name, {}) if saved else {}) | row
        if not names:
            names = report.columns(table, contest.drivers[0].name)
            print(report.header(table, names))
        print(report.row_line(table, name, table.rows[name], names), flush=True)
    if names:
        print(report.footer(table, names))
    return table


def main() -> int:
    arguments = parse_arguments()
    chosen = arguments.suite or ["kernels"]
    saved = results.load(arguments.reuse) if arguments.reuse else {}
    measured: Results = {}
    with tempfile.TemporaryDirectory(prefix="weft-bench-") as scratch:
        drivers = make_drivers(arguments.drivers, arguments.env, scratch)
        contest = Contest(arguments.build / "bench", drivers, arguments.rounds, arguments.filter)
        for name in SUITES if "all" in chosen else chosen:
            table = run_suite(SUITES[name], contest, saved.get(name))
            if table.rows:
                measured[name] = table
    if not measured:
        raise SystemExit("no case matches the filter")

    subject = drivers[0].name
    if arguments.save:
        results.save(measured, arguments.save)
    if arguments.docs:
        report.update_page(arguments.docs, measured, subject)
        if "kernels" in measured:
            arguments.docs.with_suffix(".svg").write_text(chart.draw(measured["kernels"], subject))
    return any(row[subject] is None for table in measured.values() for row in table.rows.values())
