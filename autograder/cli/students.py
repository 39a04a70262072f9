"""`students`: list the people of a course, add a roster, and merge, separate or drop somebody."""

import contextlib
import getpass
from collections.abc import Iterator
from pathlib import Path

from autograder.cli.terminal import say
from autograder.course.assignment import Course
from autograder.course.config import FILENAME as SETTINGS
from autograder.errors import UserError
from autograder.gradebook import enrolment
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.store import FILENAME, Gradebook
from autograder.lms import summary
from autograder.lms.roster_grades import enrol
from autograder.lms.systems import read_roster
from autograder.reports.folder import write_reports
from autograder.results import printable


def show(search: str) -> None:
    with _gradebook() as gradebook:
        people = gradebook.directory.people
        for person in filter(lambda each: each.has_text(search), people):
            state = "dropped" if person.is_dropped else person.enrolment
            others = dict.fromkeys([*person.ids, *(each.label for each in person.identities)])
            facts = [person.name, *(each for each in others if each != person.student)]
            line = f"{person.student} ({state}): {', '.join(filter(None, facts))}".removesuffix(
                ": "
            )
            if candidates := people.candidates(person):
                line += f"; could be {' or '.join(each.student for each in candidates)}"
            print(printable(line))


def add(path: Path) -> None:
    roster = read_roster(path)
    with _changing() as gradebook:
        before = {each.id for each in gradebook.directory.people if each.is_on_roster}
        rows = enrol(gradebook, roster, getpass.getuser())
        people = gradebook.directory.people
        say(summary.enrolled(roster, [people.owners(row)[0] for row in rows], before))


def merge(name: str, into: str) -> None:
    with _changing() as gradebook:
        person, other = map(gradebook.directory.people.find_one, (name, into))
        enrolment.merge(gradebook, person, other, getpass.getuser())


def separate(label: str) -> None:
    with _changing() as gradebook:
        people = gradebook.directory.people
        person = people.find_one(label)
        own = [each for each in person.identities if label in (each.label, *each.ids)]
        if not own or len(own) == len(person.identities):
            labels = ", ".join(dict.fromkeys(each.label for each in person.identities))
            raise UserError(f"`{label}` is not a part of {person}, who goes by: {labels}.")
        enrolment.separate(gradebook, own, getpass.getuser())


def set_dropped(name: str, *, is_dropped: bool) -> None:
    with _changing() as gradebook:
        person = gradebook.directory.people.find_one(name)
        enrolment.set_dropped(gradebook, person, is_dropped, getpass.getuser())


def _course() -> Course | None:
    """Otter files that stand alone have their gradebook in the current folder."""
    here = Path.cwd()
    is_alone = (here / FILENAME).exists() and not (here / SETTINGS).exists()
    return None if is_alone else Course.find(here)


@contextlib.contextmanager
def _gradebook() -> Iterator[Gradebook]:
    course = _course()
    with contextlib.closing(
        Gradebook((course.root if course else Path.cwd()) / FILENAME)
    ) as opened:
        yield opened


@contextlib.contextmanager
def _changing() -> Iterator[Gradebook]:
    """End with what was done, and whose grades that changed in each assignment."""
    with _gradebook() as gradebook:
        course, graded = _course(), gradebook.assignments.names()
        names = [name for name in course.names if name in graded] if course else []
        books = [AssignmentBook(gradebook, course.assignment(name)) for name in names if course]
        last = gradebook.events.last_id()
        yield gradebook
        say(f"{each.summary}, as event {each.id}." for each in gradebook.events.after(last, ""))
        for book in books:
            book.catch_up()
            if book.history.revision != book.opened_after.revision:
                write_reports(book.official_grades(), book.assignment.results)
            say(summary.changes_after(book, book.opened_after, heading=f"Changed in {book.name}"))
