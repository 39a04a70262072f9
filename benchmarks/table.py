"""What a row is asked to measure, and what it answers with."""

from dataclasses import dataclass

from benchmarks.commands import CORES


@dataclass(frozen=True)
class Sizes:
    scale: float  # of every class and DataFrame, against the targets' own
    sample: int  # how many notebooks a peer is timed on, for each core

    def of(self, usual: int) -> int:
        """At least two for each core, so that a start-up can be told from the rest."""
        return max(round(usual * self.scale), 2 * CORES)


@dataclass(frozen=True)
class Figure:
    work: str
    ours: str
    against: str
    result: str
    target: str
    is_met: bool

    @property
    def cells(self) -> list[str]:
        verdict = "met" if self.is_met else "**missed**"
        return [self.work, self.ours, self.against, self.result, self.target, verdict]


HEADINGS = ["Work", "autograder", "Against", "Result", "Target", ""]


def duration(seconds: float) -> str:
    if seconds < 1:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s"


def print_headings(headings: list[str]) -> None:
    print()
    print_line(headings)
    print_line(["---"] * len(headings))


def print_line(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)
