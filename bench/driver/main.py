"""The command line."""

import argparse
import re
import tempfile
from pathlib import Path

from . import chart, program_list, report, saved
from .contest import Contest
from .processes import Driver
from .results import Results, Table
from .suites import SUITES

DESCRIPTION = """\
Runs result-checked cases on each driver in turn, and prints the first driver's ratio to the best
of the others on each case. Above 1 the first driver is better; losses are marked **so**."""

EXAMPLES = """\
examples:
  bench/run weft=build/vendors pocl=POCL/etc/OpenCL/vendors --suite all --save all.json
  bench/run weft=build/vendors --reuse all.json --filter 'matmul|barriers'
  bench/run weft=build/vendors pocl=POCL/etc/OpenCL/vendors --programs list.toml --by-kernel"""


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
    add("--programs", type=Path, metavar="LIST", help="for that suite, then the default")
    add("--by-kernel", action="store_true", help="also print each kernel's or rewrite's time")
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
    if "programs" in (arguments.suite or []) and not arguments.programs:
        parser.error("the suite of programs needs --programs")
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


def run_suite(key: str, contest: Contest, earlier: Results) -> Results:
    """Prints each row of the first table as soon as it is known, and the other tables after it."""
    suite, subject = SUITES[key], contest.drivers[0].name
    first = Table(suite.title, suite.unit, suite.higher_is_better)
    further = {name: Table(*heading) for name, heading in suite.further.items()}
    tables = {key: first} | further
    contest.notes, contest.appendices = first.notes, []
    names: list[str] = []
    for case, *rows in suite.measure(contest):
        for (name, table), row in zip(tables.items(), rows, strict=True):
            table.rows[case] = (earlier[name].rows.get(case, {}) if name in earlier else {}) | row
        if not names:
            names = report.columns(first, subject)
            print(report.header(first, names))
        print(report.row_line(first, case, first.rows[case], names), flush=True)
    if not names:
        return {}
    rest = [report.markdown(table, subject) for table in further.values()]
    print(report.footer(first, names), *rest, *contest.appendices, sep="\n")
    return tables


def main() -> int:
    arguments = parse_arguments()
    chosen = arguments.suite or ["programs" if arguments.programs else "kernels"]
    earlier, outcomes = saved.load(arguments.reuse) if arguments.reuse else ({}, {})
    measured: Results = {}
    with tempfile.TemporaryDirectory(prefix="weft-bench-") as scratch:
        drivers = make_drivers(arguments.drivers, arguments.env, scratch)
        contest = Contest(
            arguments.build / "bench",
            drivers,
            arguments.rounds,
            arguments.filter,
            program_list.load(arguments.programs) if arguments.programs else [],
            outcomes,
            arguments.by_kernel,
        )
        for name in SUITES if "all" in chosen else chosen:
            measured |= run_suite(name, contest, earlier)
    if not measured:
        raise SystemExit("no case matches the filter")

    subject = drivers[0].name
    if arguments.save:
        saved.save(measured, outcomes, arguments.save)
    if arguments.docs:
        report.update_page(arguments.docs, measured, subject)
        if "kernels" in measured:
            arguments.docs.with_suffix(".svg").write_text(chart.draw(measured["kernels"], subject))
    return any(row[subject] is None for table in measured.values() for row in table.rows.values())
