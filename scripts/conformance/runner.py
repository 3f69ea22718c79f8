"""Runs sub-tests, and keeps their outcomes so that a run can be resumed."""

import json
import os
import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from .suites import Suite

PASSED, SKIPPED = "passed", "skipped"
"""Any other outcome is a failure, and says of what kind."""


@dataclass(frozen=True)
class Job:
    suite: Suite
    test: str
    options: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.suite.name}/{self.test}"

    @property
    def arguments(self) -> list[str]:
        return [self.test, *self.options] if self.suite.options_last else [*self.options, self.test]

    @property
    def key(self) -> str:
        """An outcome in one mode does not count for another."""
        return " ".join([self.name, *self.options])


class Runner:
    def __init__(self, root: Path, folder: Path, vendors: Path, timeout: float) -> None:
        self.root, self.folder, self.vendors, self.timeout = root, folder, vendors, timeout
        self.journal = folder / "outcomes.jsonl"
        self.lock = threading.Lock()
        self.running: set[subprocess.Popen[bytes]] = set()
        self.stopped = False
        folder.mkdir(parents=True, exist_ok=True)
        lines = self.journal.read_text().splitlines() if self.journal.exists() else []
        records = [json.loads(line) for line in lines if line.endswith("}")]
        self.outcomes: dict[str, str] = {record["test"]: record["outcome"] for record in records}

    def log_path(self, job: Job) -> Path:
        return self.folder / f"{job.name}.log"

    def run(self, job: Job) -> tuple[str, float]:
        """Returns the outcome and the seconds that it took."""
        start = time.monotonic()
        outcome = self._execute(job)
        seconds = round(time.monotonic() - start, 1)
        with self.lock, self.journal.open("a") as journal:
            if not self.stopped:
                self.outcomes[job.key] = outcome
                record = {"test": job.key, "outcome": outcome, "seconds": seconds}
                print(json.dumps(record), file=journal)
        return outcome, seconds

    def stop(self) -> None:
        """Ends the sub-tests in progress, which stay unrecorded."""
        with self.lock:
            self.stopped = True
            for process in self.running:
                process.kill()

    def _execute(self, job: Job) -> str:
        program, log = job.suite.path(self.root), self.log_path(job)
        verdicts = log.with_suffix(".json")
        log.parent.mkdir(parents=True, exist_ok=True)
        verdicts.unlink(missing_ok=True)
        settings = {
            "OCL_ICD_VENDORS": str(self.vendors),
            "CL_CONFORMANCE_RESULTS_FILENAME": str(verdicts),
        }
        with self.lock, log.open("w") as output:
            if self.stopped:
                return "interrupted"
            process = subprocess.Popen(
                [str(program), *job.arguments],
                cwd=program.parent,
                env=os.environ | settings,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            self.running.add(process)
        try:
            return judge(process.wait(self.timeout), verdicts)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            return "timed out"
        finally:
            with self.lock:
                self.running.remove(process)


def judge(status: int, verdicts: Path) -> str:
    if status < 0:
        return f"crashed ({signal.strsignal(-status)})"
    try:
        results = set(json.loads(verdicts.read_text(), strict=False)["results"].values())
    except (OSError, ValueError):
        return "failed (no verdict)"
    if status != 0 or not results or "fail" in results:
        return "failed"
    return PASSED if "pass" in results else SKIPPED
