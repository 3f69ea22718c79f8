"""Tables in Markdown, aligned so that they also read well in a terminal."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from .outcome import Outcome
from .results import NATIVE, Results, Row, Table

BEGIN, END = "<!-- bench/run: {} -->", "<!-- bench/run: end -->"
NAME_WIDTH, VALUE_WIDTH = 22, 9
WORST_COUNT = 5


def line(name: str, cells: Iterable[str]) -> str:
    values = " | ".join(cell.rjust(VALUE_WIDTH) for cell in cells)
    return f"| {name.ljust(NAME_WIDTH)} | {values} |"


def format_value(value: float | None) -> str:
    if value is None:
        return "failed"
    return f"{value:.0f}" if value >= 100 else f"{value:#.3g}"


def format_ratio(ratio: float | None) -> str:
    if ratio is None:
        return "-"
    return f"**{ratio:.2f}**" if ratio < 1 else f"{ratio:.2f}"


def columns(table: Table, subject: str) -> list[str]:
    names = dict.fromkeys(name for row in table.rows.values() for name in row)
    return sorted(names, key=lambda name: (name != subject, name == NATIVE))


def heading(title: str, corner: str, cells: Sequence[str]) -> str:
    rule = line("-" * NAME_WIDTH, ["-" * (VALUE_WIDTH - 1) + ":"] * len(cells))
    return f"### {title}\n\n{line(corner, cells)}\n{rule}"


def header(table: Table, names: Sequence[str]) -> str:
    return heading(table.title, table.unit, [*names, "ratio"])


def row_line(table: Table, name: str, row: Row, names: Sequence[str]) -> str:
    values = [format_value(row[driver]) if driver in row else "-" for driver in names]
    return line(name, [*values, format_ratio(table.ratio(row, names[0]))])


def footer(table: Table, names: Sequence[str]) -> str:
    ratios, total = table.ratios(names[0]), len(table.rows)
    text = ""
    if total > 1:
        label = "geometric mean" if len(ratios) == total else f"mean of {len(ratios)} of {total}"
        text = line(label, [""] * len(names) + [format_ratio(table.mean_ratio(names[0]))]) + "\n"
    if len(ratios) > 2 * WORST_COUNT:
        worst = sorted(ratios, key=lambda name: ratios[name])[:WORST_COUNT]
        listing = ", ".join(f"{name} {ratios[name]:.2f}" for name in worst)
        losses = sum(ratio < 1 for ratio in ratios.values())
        text += f"\nBelow 1: {losses} of {len(ratios)}. The worst: {listing}.\n"
    if table.notes:
        text += "\n" + "".join(f"- {note}\n" for note in table.notes)
    return text


def kernel_times(program: str, outcomes: dict[str, Outcome], subject: str) -> str:
    """Each kernel's line for the subject is followed by those for its peers."""
    drivers = sorted(outcomes, key=lambda name: name != subject)
    times = [(driver, kernel) for driver in drivers for kernel in outcomes[driver].kernels]
    order = list(dict.fromkeys(kernel.name for _, kernel in times))
    lines = [
        line(kernel.name, [driver, str(kernel.launches), *map(format_value, kernel[2:])])
        for driver, kernel in sorted(times, key=lambda time: order.index(time[1].name))
    ]
    columns = ["driver", "launches", "first ms", "total ms"]
    return "\n".join([heading(f"{program}, by kernel", "kernel", columns), *lines, ""])


def markdown(table: Table, subject: str) -> str:
    names = columns(table, subject)
    rows = [row_line(table, name, row, names) for name, row in table.rows.items()]
    return "\n".join([header(table, names), *rows, footer(table, names)])


def replace_section(page: Path, name: str, contents: str) -> None:
    begin = BEGIN.format(name)
    before, _, rest = page.read_text().partition(begin)
    _, found, after = rest.partition(END)
    if not found:
        raise SystemExit(f"{page} lacks the lines {begin} and {END}")
    page.write_text(f"{before}{begin}\n\n{contents}\n{END}{after}")


def update_page(page: Path, results: Results, subject: str) -> None:
    """Replaces what stands between each table's markers, and leaves the other tables alone."""
    for name, table in results.items():
        replace_section(page, name, markdown(table, subject))
