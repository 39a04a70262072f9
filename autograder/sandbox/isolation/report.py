"""How this machine confines notebooks, or why it cannot, in words for the instructor."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

IN_A_CONTAINER = "Run the grader in its container, as docs/platforms.md shows"


class Means(StrEnum):
    LANDLOCK = "Landlock"
    NAMESPACES = "namespaces"
    LANDLOCK_AND_USER = "Landlock and a separate user"
    USER = "a separate user"


@dataclass(frozen=True)
class Report:
    means: Means
    missing: tuple[str, ...]  # the promises of docs/sandbox.md that are not kept here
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
        return f"Only Linux can confine students' code. {IN_A_CONTAINER}, {trust}"
    ending = f"Put any one of these right, {trust}"
    return "\n".join(["This machine cannot confine students' code.", *reasons(passed_over), ending])
