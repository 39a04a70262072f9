"""What is drafted for one thing that an answer defines."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class DraftTest:
    subject: str  # the variable, function or class, or "plot"
    title: str  # what students read
    body: list[str]  # of a pytest function
    check: list[str]  # the body of a public check, which has `subject` as its parameter
    request: str = ""  # how to ask for it, if the stub does not show it
    inputs: dict[str, bytes] = field(default_factory=dict)  # files that the body loads
    caveat: str = ""  # for the instructor


class CannotDraft(Exception):
    """The message says why, in words that follow "it"."""
