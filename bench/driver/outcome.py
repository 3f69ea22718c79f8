"""What is kept of a listed program's runs on one driver."""

from dataclasses import dataclass, field

from .probe import KernelTime, Sample


@dataclass
class Outcome:
    failure: str | None = None
    kernel_ms: float = 0
    cold_ms: float = 0
    warm_ms: float = 0
    kernels: list[KernelTime] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)

    def __post_init__(self) -> None:
        """JSON gives tuples back as lists."""
        self.kernels = [KernelTime(*kernel) for kernel in self.kernels]
        self.samples = [Sample(*sample) for sample in self.samples]


Outcomes = dict[str, dict[str, Outcome]]
"""By program, and then by driver."""
