"""Results as JSON, so that the peers need not run again."""

import json
from dataclasses import asdict
from pathlib import Path

from .outcome import Outcome, Outcomes
from .results import Results, Table

OUTCOMES = "outcomes"


def save(results: Results, outcomes: Outcomes, path: Path) -> None:
    path.write_text(json.dumps({**results, OUTCOMES: outcomes}, default=asdict, indent=1))


def load(path: Path) -> tuple[Results, Outcomes]:
    saved = json.loads(path.read_text())
    outcomes = {
        program: {driver: Outcome(**outcome) for driver, outcome in drivers.items()}
        for program, drivers in saved.pop(OUTCOMES, {}).items()
    }
    return {name: Table(**table) for name, table in saved.items()}, outcomes
