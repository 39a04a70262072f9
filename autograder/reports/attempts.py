"""One student's attempts, as staff see them listed."""

from dataclasses import dataclass

from autograder.gradebook.attempts import Attempt
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.student_work import StudentWork
from autograder.reports.words import points
from autograder.submissions.source import NOTHING, WEB

_WAYS = {WEB: "uploaded", NOTHING: "made by staff to hold a total"}


@dataclass(frozen=True)
class AttemptRow:
    attempt: Attempt
    number: int
    time: str
    way: str  # by which it came
    outcome: str
    counts: bool
    is_aside: bool

    @property
    def remark(self) -> str:
        return "counts" if self.counts else "set aside" if self.is_aside else ""


def attempt_rows(book: AssignmentBook, work: StudentWork) -> list[AttemptRow]:
    submissions = book.gradebook.submissions
    stored = submissions.get(each.submission for each in work.attempts)
    counting = {grade.attempt.id for grade in book.history.current([work.identity])}
    rows = []
    for number, attempt in enumerate(work.attempts, 1):
        source, outcome = attempt.source, "not graded yet"
        if result_id := stored[attempt.submission].result:
            score = (result := submissions.result(result_id)).score()
            outcome = result.status if score is None else f"{points(score)} from the tests"
        label = book.people.identities[attempt.sender].label
        way = _WAYS.get(source.lms) or f"from {source.lms.title() or 'a file'} as {label}"
        time = work.deadline.shown(source.time or attempt.received)
        flags = attempt.id in counting, attempt.id in work.set_aside
        rows.append(AttemptRow(attempt, number, time, way, outcome, *flags))
    return rows
