"""The class's answers to one written question, and which of them are alike."""

from dataclasses import dataclass
from functools import cached_property

from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade
from autograder.results import TestSpec


@dataclass(frozen=True)
class Answers:
    graded: ClassGrades
    test: TestSpec

    @cached_property
    def grades(self) -> dict[int, Grade]:
        """Those that can be marked, by their submission, which is an answer's address."""
        name = self.test.question
        scored = (each for each in self.graded.grades.values() if each.from_tests() is not None)
        return {each.attempt.submission: each for each in scored if name in each.scores}

    @cached_property
    def waiting(self) -> list[int]:
        return [n for n, each in self.grades.items() if self.test.question in each.waiting]

    def key(self, submission: int) -> str:
        """Return what is the same for identical answers."""
        return self.graded.reader.answer_hash(submission, self.test.question)

    def twins(self, submission: int) -> list[int]:
        """Return the other answers that are identical to one, and marked just as it is or not."""
        return [
            other
            for other in self.grades
            if other != submission
            and self._mark(other) == self._mark(submission)
            and self.key(other) == self.key(submission)
        ]

    def waiting_after(self, submission: int) -> list[int]:
        """Return those that wait, from the one after this, round to the one before it."""
        order, waiting = list(self.grades), set(self.waiting)
        start = order.index(submission) + 1 if submission in self.grades else 0
        return [each for each in order[start:] + order[:start] if each in waiting]

    def _mark(self, submission: int) -> object:
        mark = self.grades[submission].marks.get(self.test.question)
        return mark and (mark.points, mark.items, mark.comment)
