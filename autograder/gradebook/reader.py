"""Reads a stored submission again, for a person to look at or to compare two answers."""

import contextlib
from dataclasses import dataclass
from functools import lru_cache

from autograder.course.assignment import Assignment
from autograder.gradebook.submissions import Submissions
from autograder.locator import QuestionSpec
from autograder.notebook import Cell, Notebook
from autograder.submissions import selection
from autograder.submissions.archives import Unusable
from autograder.submissions.selection import Files, Submission


@dataclass(frozen=True)
class ParsedAttempt:
    submission: Submission  # with no cells, if there is nothing that can be graded
    answers: dict[str, list[Cell]]  # by question


class AttemptReader:
    def __init__(self, assignment: Assignment, submissions: Submissions) -> None:
        self._assignment, self.files, self.stored = assignment, submissions.files, submissions.get
        self.answer_hash = lru_cache(50_000)(self._answer_hash)

    def submission(self, submission: int) -> Submission:
        with contextlib.suppress(Unusable):
            return selection.choose(self.files(submission), self._assignment.signature)
        return Submission(Notebook(()), {})

    def parse(self, submission: int, questions: list[str]) -> ParsedAttempt:
        found = self.submission(submission)
        answers = self._assignment.master.locator.answers(found.notebook, questions)
        return ParsedAttempt(found, answers)

    def _answer_hash(self, submission: int, question: str) -> str:
        """Return what is equal for equal answers. If no answer is found, any change counts."""
        parsed = self.parse(submission, [question])
        if not (cells := parsed.answers[question]):
            return selection.digest(self.files(submission))
        found, inputs = parsed.submission, Files()
        spec = self._assignment.master.locator.parts.get(question, QuestionSpec())
        if spec.is_manual and any(cell.kind == "code" for cell in cells):
            # No test says whether a plot is still the same, and all that ran before has a part.
            above = [cell for cell in found.notebook.code if cell.number < cells[-1].number]
            cells, inputs = [*above, *cells], found.files
        texts = [(cell.source.strip(), cell.pasted) for cell in cells]
        return selection.digest({**inputs, "": ascii(texts).encode()})
