"""The suite of already built programs: their times, and which drivers' results can be trusted."""

import itertools
import re
import shutil
import statistics
import sys
from collections.abc import Iterable
from pathlib import Path

from . import probe, report
from .agreement import Comparison
from .contest import Contest, Rows
from .outcome import Outcome
from .probe import Run, Sample
from .processes import Driver
from .program_list import Program

ENOUGH_MS = 2000
"""A driver that has run a program for this long gets no further round of it."""


def numbered_results(program: Program, samples: Iterable[Sample]) -> dict[int, Sample]:
    numbered = enumerate(sample for sample in samples if sample.kind in program.results)
    return {number: sample for number, sample in numbered if number not in program.ignore}


def difference(program: Program, mine: list[Sample], theirs: list[Sample]) -> str | None:
    comparison = Comparison(program.types, program.tolerance, program.outliers)
    return comparison.difference(numbered_results(program, mine), numbered_results(program, theirs))


class Entrant:
    """One program on one driver. A round is a run with an empty cache, and a second after it."""

    def __init__(self, program: Program, driver: Driver, library: Path) -> None:
        self.program, self.driver, self.library = program, driver, library
        self.runs: list[Run] = []
        self.failure: str | None = None

    def fault_of(self, run: Run) -> str | None:
        if run.failure:
            print(run.output[-1000:], end="", file=sys.stderr)
            return run.failure
        if self.program.failure and (match := re.search(self.program.failure, run.output)):
            return f"the program printed {match[0]!r}"
        if not numbered_results(self.program, run.samples):
            return "no result was read back"
        change = difference(self.program, run.samples, self.runs[0].samples)
        return change and f"results change between runs: {change}"

    def run_round(self) -> None:
        if self.failure or sum(run.process_ms for run in self.runs) > ENOUGH_MS:
            return
        program, cache = self.program, self.driver.empty_cache()
        for _ in ("cold", "warm"):
            run = probe.run(
                program.arguments,
                self.driver,
                self.library,
                cache=cache,
                folder=program.folder,
                seconds=program.seconds,
            )
            self.runs.append(run)
            self.failure = self.fault_of(run)
            if self.failure:
                break
        shutil.rmtree(cache, ignore_errors=True)

    def outcome(self) -> Outcome:
        if self.failure:
            return Outcome(self.failure)
        cold, warm = self.runs[0::2], sorted(self.runs[1::2], key=lambda run: run.kernel_ms)
        return Outcome(
            kernel_ms=statistics.median(run.kernel_ms for run in warm),
            cold_ms=statistics.median(run.process_ms for run in cold),
            warm_ms=statistics.median(run.process_ms for run in warm),
            kernels=warm[len(warm) // 2].kernels,
            samples=warm[0].samples,
        )


def faults(program: Program, outcomes: dict[str, Outcome], subject: str) -> dict[str, str]:
    """Why each driver that has no time to count is left out. Two drivers that agree are right."""
    found = {name: outcome.failure for name, outcome in outcomes.items() if outcome.failure}
    samples = {name: outcome.samples for name, outcome in outcomes.items() if name not in found}
    agreeing = [
        pair
        for pair in itertools.combinations(samples, 2)
        if not difference(program, samples[pair[0]], samples[pair[1]])
    ]
    if len(samples) < 2:
        return found
    right = {name for pair in agreeing for name in pair}
    for name in samples.keys() - right:
        other = min(right or samples.keys() - {name}, key=lambda peer: (peer != subject, peer))
        verdict = "wrong" if right else "no two drivers agree"
        change = difference(program, samples[name], samples[other])
        found[name] = f"{verdict}: {change} on {other}"
    return found


def measure(contest: Contest) -> Rows:
    subject = contest.drivers[0].name
    for program in contest.listed:
        if not contest.wants(program.name):
            continue
        entrants = [Entrant(program, driver, contest.probe) for driver in contest.drivers]
        for _, entrant in itertools.product(range(contest.rounds), entrants):
            entrant.run_round()
        outcomes = contest.outcomes.setdefault(program.name, {})
        outcomes |= {entrant.driver.name: entrant.outcome() for entrant in entrants}

        left_out = faults(program, outcomes, subject)
        for name, fault in sorted(left_out.items()):
            if name == subject:
                contest.notes.append(f"**{program.name}: {name} FAILS**: {fault}.")
                print(f"ERROR: {program.name} on {name}: {fault}", file=sys.stderr)
            else:
                contest.notes.append(f"{program.name}: {name} is left out: {fault}.")
        if outcomes.keys() - left_out.keys() == {subject}:
            contest.notes.append(f"{program.name}: no peer confirms the results of {subject}.")
        if contest.by_kernel:
            contest.appendices.append(report.kernel_times(program.name, outcomes, subject))
        right = {name: None if name in left_out else each for name, each in outcomes.items()}
        yield (
            program.name,
            {name: each.kernel_ms if each else None for name, each in right.items()},
            {name: each.cold_ms if each else None for name, each in right.items()},
            {name: each.warm_ms if each else None for name, each in right.items()},
        )
