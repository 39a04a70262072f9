"""How this machine confines notebooks, or why it cannot, in words for the instructor."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Flag, StrEnum, auto


class Means(Flag):
    LANDLOCK = auto()
    NAMESPACES = auto()
    USER = auto()

    def __str__(self) -> str:
        names = {Means.LANDLOCK: "Landlock", Means.NAMESPACES: "namespaces"}
        return " and ".join(names.get(part, "a separate user") for part in self)


class Gap(StrEnum):
    """A promise of docs/sandbox.md that some means or kernel cannot keep."""

    PUBLIC_FILES = (
        "Students' code can read what every user of this container can read. The course, the "
        "submissions and the files in /tmp are closed to it."
    )
    OTHER_PROCESSES = (
        "Students' code can read other processes' environment variables, and the files that they "
        "have open unless a file's own mode forbids it."
    )
    TOTAL_MEMORY = "The memory limit is for each of a notebook's processes, not for their sum."


@dataclass(frozen=True)
class Report:
    means: Means
    missing: tuple[Gap, ...]
    copies_to_move: bool  # whether a file is copied to get it from one folder to another
    passed_over: Mapping[Means, str] = field(default_factory=dict)  # why each better one failed


def reasons(passed_over: Mapping[Means, str]) -> list[str]:
    """A line for each reason, under the first means that it rules out."""
    first = {why: means for means, why in reversed(list(passed_over.items()))}
    return [f"  Not by {means}: {why}" for means, why in passed_over.items() if first[why] is means]


def refusal(passed_over: Mapping[Means, str]) -> str:
    """The message for a machine where no means works."""
    trust = "or, if you trust every submission, pass --no-sandbox."
    if sys.platform != "linux":
        container = "Run this in the grader's container, as docs/platforms.md shows"
        return f"Only Linux can confine students' code. {container}, {trust}"
    ending = f"Put any one of these right, {trust}"
    return "\n".join(["This machine cannot confine students' code.", *reasons(passed_over), ending])
