"""Whether two runs of a program read back the same results."""

import math
import statistics
import struct
from collections.abc import Sequence
from dataclasses import dataclass

from .probe import Sample

FORMATS = {"int": "i", "float": "f", "double": "d"}

SMALLEST_NORMAL = {"float": 2.0**-126, "double": 2.0**-1022}


def decode(sample: Sample, kind: str) -> list[float]:
    data, size = bytes.fromhex(sample.hex), struct.calcsize(FORMATS[kind])
    padded = data + bytes(-len(data) % size)
    return [value for (value,) in struct.iter_unpack(FORMATS[kind], padded)]


@dataclass
class Comparison:
    types: Sequence[str]
    """A result agrees if it does so as any of these."""
    tolerance: float
    """Relative to a value, or to the result's median magnitude where that is larger."""
    outliers: float
    """The share of a result's values that may differ."""

    def mismatches(
        self, mine: list[float], theirs: list[float], kind: str
    ) -> list[tuple[float, float]]:
        pairs = [(a, b) for a, b in zip(mine, theirs, strict=True) if a != b]
        if kind == "int":
            return pairs
        magnitudes = [abs(value) for value in mine + theirs if math.isfinite(value)]
        typical = statistics.median(magnitudes) if magnitudes else 0
        # Small integers look like denormal numbers, and must be equal.
        if max(magnitudes, default=1) < SMALLEST_NORMAL[kind]:
            return pairs
        floor = max(self.tolerance * typical, SMALLEST_NORMAL[kind])
        return [
            (a, b)
            for a, b in pairs
            if not math.isclose(a, b, rel_tol=self.tolerance, abs_tol=floor)
            and not (math.isnan(a) and math.isnan(b))
        ]

    def sample_difference(self, mine: Sample, theirs: Sample) -> str | None:
        if mine == theirs:
            return None
        if mine.size != theirs.size or len(mine.hex) != len(theirs.hex):
            return f"has {mine.size} bytes against {theirs.size}"
        differences = []
        for kind in self.types:
            values = decode(mine, kind)
            wrong = self.mismatches(values, decode(theirs, kind), kind)
            if len(wrong) <= self.outliers * len(values):
                return None
            a, b = wrong[0]
            differences.append(
                f"differs in {len(wrong)} of {len(values)} samples, such as {a:.9g} against {b:.9g}"
            )
        return differences[0]

    def difference(self, mine: dict[int, Sample], theirs: dict[int, Sample]) -> str | None:
        """The first way in which two runs' numbered results differ."""
        for number in sorted(mine.keys() & theirs.keys()):
            if difference := self.sample_difference(mine[number], theirs[number]):
                return f"result {number} {difference}"
        if mine.keys() != theirs.keys():
            return f"{len(mine)} results were read against {len(theirs)}"
        return None
