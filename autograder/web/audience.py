"""Who would see their report if an assignment were published now, and why the rest would not."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades
from autograder.roster.identity import Identity
from autograder.roster.people import Person


@dataclass
class Audience:
    seeing: int = 0
    by_name: list[tuple[Identity, Person]] = field(default_factory=list)  # for staff to confirm
    others: dict[str, list[Person]] = field(default_factory=lambda: defaultdict(list))  # by reason

    @property
    def everyone(self) -> int:
        return self.seeing + len(self.by_name) + sum(map(len, self.others.values()))


def audience(book: AssignmentBook, graded: ClassGrades, now: datetime) -> Audience:
    accounts, found = book.gradebook.accounts.students(), Audience()
    extended = book.work().still_extended(now)
    for grade in graded.grades.values():
        for person in graded.owners(grade):
            if not person.is_on_roster:
                found.others["Not matched to anybody on a roster"].append(person)
            elif grade.attempt.sender in person.by_name:
                found.by_name.append((graded.people.identities[grade.attempt.sender], person))
            elif not person.comes_from_lms and not any(
                accounts[n].can_sign_in for n in person.certain & accounts.keys()
            ):
                found.others["Without a link or password that works"].append(person)
            elif person.id in extended:
                found.others["With an extension that is still running"].append(person)
            else:
                found.seeing += 1
    return found
