"""A stored attempt, read again for a person to look at."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from autograder.course.assignment import Assignment
from autograder.gradebook.database import Key
from autograder.locator import QuestionSpec
from autograder.notebook import Cell, Notebook
from autograder.submissions import selection
from autograder.submissions.archives import Unusable
from autograder.submissions.selection import Files, Submission


@dataclass(frozen=True)
class Work:
    submission: Submission  # with no cells, if there is nothing that can be graded
    answers: dict[str, list[Cell]]  # by question


class Shelf:
    """One assignment's attempts."""

    def __init__(self, assignment: Assignment, files: Callable[[Key], Files]) -> None:
        self.assignment, self.files = assignment, files
        self.gist = lru_cache(50_000)(self._gist)

    def work(self, key: Key, questions: list[str]) -> Work:
        found = Submission(Notebook(()), {})
        with contextlib.suppress(Unusable):
            found = selection.choose(self.files(key), self.assignment.signature)
        return Work(found, self.assignment.master.locator.answers(found.notebook, questions))

    def _gist(self, key: Key, question: str) -> str:
        """The same for two attempts with the same answer. If none is found, any change counts."""
        work = self.work(key, [question])
        if not (cells := work.answers[question]):
            return key[2]
        found, inputs = work.submission, Files()
        part = self.assignment.master.locator.parts.get(question, QuestionSpec())
        if part.is_manual and any(cell.kind == "code" for cell in cells):
            # No test says whether a plot is still the same, and all that ran before has a part.
            above = [cell for cell in found.notebook.code if cell.number < cells[-1].number]
            cells, inputs = [*above, *cells], found.files
        texts = [(cell.source.strip(), cell.pasted) for cell in cells]
        return selection.digest({**inputs, "": ascii(texts).encode()})
