"""The list of already built programs to time. docs/performance.md describes its format."""

import shlex
import tomllib
from dataclasses import dataclass, field
from pathlib import Path

from .agreement import FORMATS


@dataclass
class Program:
    name: str
    command: str
    folder: Path
    types: list[str] = field(default_factory=lambda: ["float"])
    tolerance: float = 1e-3
    outliers: float = 0
    results: list[str] = field(default_factory=lambda: ["read", "map"])
    ignore: list[int] = field(default_factory=list)
    failure: str | None = None
    seconds: float = 120

    def __post_init__(self) -> None:
        if not self.types or not set(self.types) <= set(FORMATS):
            raise ValueError(f"{self.name}: types must be among {', '.join(FORMATS)}")
        if not self.results or not set(self.results) <= {"read", "map"}:
            raise ValueError(f"{self.name}: results must be among read, map")

    @property
    def arguments(self) -> list[str]:
        return shlex.split(self.command)


def load(path: Path) -> list[Program]:
    try:
        entries = tomllib.loads(path.read_text()).items()
        return [
            Program(name, **{**entry, "folder": path.parent / entry.get("folder", ".")})
            for name, entry in entries
        ]
    except (OSError, ValueError, TypeError) as error:
        raise SystemExit(f"{path}: {error}") from error
