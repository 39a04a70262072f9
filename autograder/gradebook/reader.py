"""Reads a stored submission again, for a person to look at or to compare two answers."""

import contextlib
from dataclasses import dataclass
from functools import lru_cache

from autograder.course.assignment import Assignment
from autograder.gradebook.submissions import Submissions
from autograder.notebook import Cell, Notebook
from autograder.submissions import selection
from autograder.submissions.archives import Unusable
from autograder.submissions.dependencies import inputs_of
from autograder.submissions.selection import Files, Submission

BLANK = "blank"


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
        """Return what is equal for equal answers, or `BLANK`.

        If an answer is neither found nor surely blank, any change to the files counts.
        """
        locator = self._assignment.master.locator
        manual = [name for name, spec in locator.parts.items() if spec.is_manual]
        parsed = self.parse(submission, [question, *manual])
        found, cells, files = parsed.submission, parsed.answers[question], Files()
        if question in manual and self._is_blank(parsed, cells):
            return BLANK
        if not cells:
            return selection.digest(self.files(submission))
        if question in manual:
            above, files = inputs_of(cells, found)  # no test says whether a plot is still the same
            cells = [*above, *cells]
        texts = [(cell.source.replace("\r\n", "\n").strip(), cell.pasted) for cell in cells]
        return selection.digest({**files, "": ascii(texts).encode()})

    def _is_blank(self, parsed: ParsedAttempt, cells: list[Cell]) -> bool:
        """An answer could have been written in the wrong place, so there must be nothing stray."""
        notebook, locator = parsed.submission.notebook, self._assignment.master.locator
        placed = {cell.number for own in parsed.answers.values() for cell in own}
        text = (c for c in notebook.cells if c.kind != "code" and c.number not in placed)
        handout = self._assignment.signature.handout
        has_more_code = len(notebook.code) > len(handout) and any(c.kind == "code" for c in cells)
        is_untouched = all(cell.source in handout for cell in cells) and not has_more_code
        return bool(notebook.cells) and is_untouched and not any(map(locator.own_part, text))
