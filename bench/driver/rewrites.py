"""The suite of rewrites: how much slower the worst way to write each kernel is."""

import dataclasses

from . import report
from .contest import KERNEL_CLASSES, Contest, Rows, scaled
from .processes import interleave
from .rewriting import ORIGINAL, rewrites_of


def measure(contest: Contest) -> Rows:
    subject = contest.drivers[0]
    lines = [report.heading("Every rewrite", "kernel", ["rewrite", "ms", "ratio"])]
    for kernel in contest.cases(KERNEL_CLASSES):
        folder = subject.empty_cache()
        entrants = {
            rewrite.name: (
                [str(contest.bench), kernel],
                dataclasses.replace(subject, settings=subject.settings | rewrite.settings(folder)),
            )
            for rewrite in rewrites_of(kernel)
        }
        times = scaled(interleave(entrants, contest.rounds), 1e3)
        original = times.pop(ORIGINAL)
        for name, time in times.items():
            ratio = report.format_ratio(original / time if original and time else None)
            lines.append(report.line(kernel, [name, report.format_value(time), ratio]))
        worst = max(times, key=lambda name: times[name] or float("inf"))
        yield f"{kernel}, {worst}", {subject.name: original and times[worst], ORIGINAL: original}
    if contest.by_kernel:
        contest.appendices.append("\n".join(lines))
