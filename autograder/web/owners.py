"""Which account's is the work that came in an LMS's download, under another name."""

from collections import Counter
from dataclasses import replace

from autograder.gradebook.store import Gradebook
from autograder.lms.interface import Person, Roster
from autograder.lms.matching import match
from autograder.submissions.source import SubmissionSource
from autograder.web.desk import Desk


class Owners:
    """Both map an account to a name in grades.csv."""

    def __init__(self, gradebook: Gradebook, desk: Desk) -> None:
        self.likely: dict[str, str] = {}
        self.certain: dict[str, str] = {}  # by an id or the instructor's word, and not by a name
        self._decisions, self._assignment = gradebook.decisions, desk.name
        accounts = {each.student: each for each in gradebook.accounts.all()}
        attempts = gradebook.attempts(desk.name)
        self._senders = {each.key[1] for each in attempts}
        origins = {each.key[1]: each.origin for each in attempts if each.key[1] not in accounts}
        if not origins or not accounts:
            return
        [(lms, _)] = Counter(each.lms for each in accounts.values()).most_common(1)
        people = {
            Person(each.name, each.ids, [], each.key if each.lms == lms else ""): student
            for student, each in accounts.items()
        }
        confirmed = desk.assignment.options.matches
        for system in dict.fromkeys(["", lms]):  # Moodle's keys fit one assignment alone
            matching = match(Roster(system, list(people)), origins, confirmed)
            for person, student in matching.students.items():
                self.likely[people[person]] = student
                if student in confirmed or _shares_id(person, student, origins[student]):
                    self.certain[people[person]] = student

    def move_extensions(self) -> None:
        """One that was granted before the work came is under the account's name."""
        latest = self._decisions.latest_extensions(self._assignment)
        for account, student in self.likely.items():
            if (granted := latest.get(account)) and not granted.withdrawn and student not in latest:
                moved = [replace(granted, student=student)]
                if account not in self._senders:
                    moved.append(replace(granted, withdrawn=True, reason=f"Moved to {student}."))
                self._decisions.add(self._assignment, moved)


def _shares_id(person: Person, student: str, origin: SubmissionSource) -> bool:
    own = {each.casefold() for each in (person.key, *person.ids) if each}
    own |= {each.partition("@")[0] for each in own}
    return not own.isdisjoint(each.casefold() for each in (student, *origin.ids))
