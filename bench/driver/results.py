"""Measured values, and the ratios between drivers."""

import statistics
from dataclasses import dataclass, field

NATIVE = "native"
"""The column of the yardstick, in tables that compare with the hardware and not with peers."""

Row = dict[str, float | None]
"""A value for each driver; None where it failed or gave a wrong result."""


@dataclass
class Table:
    title: str
    unit: str
    higher_is_better: bool = False
    rows: dict[str, Row] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def ratio(self, row: Row, subject: str) -> float | None:
        """How many times better the subject is than the yardstick, or else than the best peer."""
        mine = row.get(subject)
        rivals = [NATIVE] if NATIVE in row else [name for name in row if name != subject]
        others = [value for name in rivals if (value := row[name])]
        if not mine or not others:
            return None
        return mine / max(others) if self.higher_is_better else min(others) / mine

    def ratios(self, subject: str) -> dict[str, float]:
        pairs = ((name, self.ratio(row, subject)) for name, row in self.rows.items())
        return {name: ratio for name, ratio in pairs if ratio}

    def mean_ratio(self, subject: str) -> float | None:
        ratios = self.ratios(subject).values()
        return statistics.geometric_mean(ratios) if ratios else None


Results = dict[str, Table]
"""The tables of the suites, by name."""
