"""Tells whether a notebook is work on an assignment, by the names that it uses."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.layout import Layout
from autograder.notebook import Notebook


@dataclass(frozen=True)
class AssignmentSignature:
    name: str
    answers: frozenset[str]  # the questions' names, and the names that their solutions define
    label: str | None = None  # what its handout's metadata calls it, if that is known
    handout: tuple[str, ...] = ()  # the code cells of the untouched handout
    others: Mapping[str, frozenset[str]] = field(default_factory=dict)  # other ones' `answers`
    has_editable_files: bool = False  # so the work may all be in files beside the notebook
    has_manual_questions: bool = False  # so a notebook of text alone may earn points
    layout: Layout | None = None  # of an nbgrader assignment

    def is_mentioned(self, code: str) -> bool:
        return not self.answers.isdisjoint(_words(code))

    def is_answered(self, notebook: Notebook) -> bool:
        is_untouched = notebook.sources == self.handout and not self.has_editable_files
        return not is_untouched and any(map(self.is_mentioned, notebook.sources))

    def other_assignment(self, notebook: Notebook) -> str | None:
        """Name the other assignment that this notebook is clearly work on, if there is one."""
        words = _words("\n".join(notebook.sources))
        if self.label and (label := notebook.assignment) not in (None, self.label):
            # Trust the label, unless the notebook uses a name that only this assignment has.
            own = self.answers - self.others.get(label or "", self.answers)
            return label if own.isdisjoint(words) else None
        # One name of ours, such as `model`, may be chance if there are several of another's.
        ours = len(self.answers & words)
        counts = {name: len(each & words) for name, each in self.others.items()}
        return next((name for name in counts if ours <= 1 and counts[name] > 2 * ours), None)


def _words(code: str) -> set[str]:
    return set(re.findall(r"\w+", code))
