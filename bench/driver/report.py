"""Tables in Markdown, aligned so that they also read well in a terminal."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from .results import NATIVE, Results, Row, Table

BEGIN, END = "<!-- bench/run: begin -->", "<!-- bench/run: end -->"
NAME_WIDTH, VALUE_WIDTH = 22, 9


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


def header(table: Table, names: Sequence[str]) -> str:
    rule = line("-" * NAME_WIDTH, ["-" * (VALUE_WIDTH - 1) + ":"] * (len(names) + 1))
    return f"### {table.title}\n\n{line(table.unit, [*names, 'ratio'])}\n{rule}"


def row_line(table: Table, name: str, row: Row, names: Sequence[str]) -> str:
    values = [format_value(row[driver]) if driver in row else "-" for driver in names]
    return line(name, [*values, format_ratio(table.ratio(row, names[0]))])


def footer(table: Table, names: Sequence[str]) -> str:
    counted, total = len(table.ratios(names[0])), len(table.rows)
    if total < 2:
        return ""
    label = "geometric mean" if counted == total else f"mean of {counted} of {total}"
    return line(label, [""] * len(names) + [format_ratio(table.mean_ratio(names[0]))]) + "\n"


def markdown(table: Table, subject: str) -> str:
    names = columns(table, subject)
    rows = [row_line(table, name, row, names) for name, row in table.rows.items()]
    return "\n".join([header(table, names), *rows, footer(table, names)])


def update_page(page: Path, results: Results, subject: str) -> None:
    """Replaces the page's text between the two markers."""
    before, _, rest = page.read_text().partition(BEGIN)
    _, found, after = rest.partition(END)
    if not found:
        raise SystemExit(f"{page} lacks the lines {BEGIN} and {END}")
    tables = "\n".join(markdown(table, subject) for table in results.values())
    page.write_text(f"{before}{BEGIN}\n\n{tables}\n{END}{after}")
