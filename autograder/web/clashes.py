"""Keeps a form from overwriting an adjustment that its sender has not seen.

A page carries, as `seen`, the id of the newest adjustment to its student's grade.
"""

from dataclasses import dataclass

from autograder.gradebook.adjustments import Adjustment, Entry, topic_of
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.events import Event
from autograder.gradebook.student_work import StudentWork


@dataclass(frozen=True)
class Clash:
    event: Event
    adjustment: Adjustment


def entries_of(book: AssignmentBook, work: StudentWork) -> list[Entry]:
    """Return every adjustment to a student's grade, withdrawn or not, oldest first."""
    identities = [each.id for person in work.people for each in book.people[person].identities]
    return book.gradebook.adjustments.about(book.name, identities)


def newest_seen(book: AssignmentBook, work: StudentWork) -> int:
    return max((each.id for each in entries_of(book, work)), default=0)


def find_clash(book: AssignmentBook, work: StudentWork, new: Adjustment, seen: int) -> Clash | None:
    """Return the unseen adjustment that `new` would supersede. A second click is no clash."""
    unseen = [each for each in entries_of(book, work) if each.id > seen]
    latest = next((e for e in reversed(unseen) if topic_of(e.adjustment) == topic_of(new)), None)
    if not latest or latest.adjustment == new:
        return None
    return Clash(book.gradebook.events.get(latest.event), latest.adjustment)
