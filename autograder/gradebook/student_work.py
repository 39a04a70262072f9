"""Gathers each student's attempts and adjustments from under all of their identities."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from autograder.course.lateness import Deadline
from autograder.gradebook import ordering
from autograder.gradebook.adjustments import (
    Choice,
    Entry,
    Extension,
    ExtraTime,
    SetAside,
    in_force,
)
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.policy import Policy
from autograder.gradebook.store import Gradebook
from autograder.gradebook.submissions import StoredSubmission
from autograder.roster.people import People, Person


@dataclass(frozen=True)
class StudentWork:
    """What is one student's own, or one team's, in one assignment."""

    student: str  # as grades.csv names them
    identity: int  # that the grade is filed under
    people: tuple[int, ...]
    senders: tuple[int, ...]
    attempts: list[Attempt]  # distinct, oldest first
    adjustments: list[Entry]  # in force, newest first
    deadline: Deadline
    has_extension: bool

    @property
    def set_aside(self) -> set[int]:
        decisions = (each.adjustment for each in reversed(self.adjustments))
        latest = {each.attempt: each.is_aside for each in decisions if isinstance(each, SetAside)}
        return {attempt for attempt, is_aside in latest.items() if is_aside}

    @property
    def eligible(self) -> list[Attempt]:
        set_aside = self.set_aside
        return [each for each in self.attempts if each.id not in set_aside]

    @property
    def chosen(self) -> Attempt | None:
        """The attempt that staff chose, unless another has come since."""
        entry = next((e for e in self.adjustments if isinstance(e.adjustment, Choice)), None)
        if not entry or any(each.event > entry.event for each in self.eligible):
            return None
        return next((a for a in self.eligible if Choice(a.id) == entry.adjustment), None)

    @property
    def extra_time(self) -> ExtraTime | None:
        decisions = (each.adjustment for each in self.adjustments)
        return next((each for each in decisions if isinstance(each, ExtraTime)), None)

    @property
    def min_seconds(self) -> float:
        return self.extra_time.seconds if self.extra_time else 0

    def is_extension_running(self, now: datetime) -> bool:
        due = self.deadline.due
        return self.has_extension and due is not None and now < self.deadline.local(due)

    def contenders(self, rule: str) -> list[Attempt]:
        """Return the attempts that could count, newest first."""
        if chosen := self.chosen:
            return [chosen]
        return self.eligible[::-1] if rule == "best" else self.eligible[-1:]


@dataclass(frozen=True)
class ClassWork:
    students: list[StudentWork]  # also those who sent nothing, but not those who were dropped
    submissions: Mapping[int, StoredSubmission]


def class_work(
    gradebook: Gradebook, assignment: str, policy: Policy, students: Iterable[Person]
) -> ClassWork:
    """Members of a team who sent nothing of their own have one `StudentWork` between them."""
    teams: dict[tuple[int, ...], list[Person]] = defaultdict(list)
    for person in students:
        if not person.is_dropped:
            senders = tuple(each.id for each in person.senders(assignment))
            teams[senders or (-person.id,)].append(person)
    identities = {i.id for team in teams.values() for person in team for i in person.identities}

    arrivals, entries = defaultdict(list), defaultdict(list)
    for attempt in gradebook.attempts.sent_by(each for senders in teams for each in senders):
        arrivals[attempt.sender].append(attempt)
    for entry in gradebook.adjustments.about(assignment, identities):
        entries[entry.identity].append(entry)
    submissions = gradebook.submissions.get(a.submission for own in arrivals.values() for a in own)
    configured = configured_extensions(gradebook.directory.people, assignment, policy)

    found, taken, class_deadline = [], set[int](), policy.deadline
    for members in sorted(teams.values(), key=lambda team: len(team[0].senders(assignment))):
        own_senders = members[0].senders(assignment)
        own = {each.id for person in members for each in person.identities}
        adjustments = in_force(entry for identity in own for entry in entries.get(identity, ()))
        # An extension from staff comes before one in grading.yml.
        given = [e.adjustment for e in adjustments if isinstance(e.adjustment, Extension)]
        extensions = [each.until for each in given if not each.lms]
        extensions += [configured[person.id] for person in members if person.id in configured]
        deadline = replace(class_deadline, due=extensions[0]) if extensions else class_deadline
        sent = sorted((a for s in own_senders for a in arrivals[s.id]), key=lambda each: each.id)
        deadline = deadline.extended(
            [e.until for e in given if e.lms] + [a.source.due for a in sent]
        )
        # The grade goes by the first name that its work came under, unless a teammate's does.
        first = next((each for each in own_senders if each.id not in taken), None)
        taken.add(first.id if first else 0)
        found.append(
            StudentWork(
                first.label if first else members[0].student,
                first.id if first else members[0].id,
                tuple(person.id for person in members),
                tuple(each.id for each in own_senders),
                ordering.distinct_in_order(sent, submissions, deadline),
                adjustments,
                deadline,
                bool(extensions) or deadline != class_deadline,
            )
        )
    return ClassWork(found, submissions)


def with_teammates(people: People, assignment: str, identities: Iterable[int]) -> list[Person]:
    """Return the owners of these identities, and everyone who shares work with any of those."""
    found: dict[int, Person] = {}
    waiting = list(identities)
    while waiting:
        for person in people.owners(waiting.pop()):
            if person.id not in found:
                found[person.id] = person
                waiting += (each.id for each in person.senders(assignment))
    return sorted(found.values(), key=lambda person: person.id)


def configured_extensions(
    people: People, assignment: str, policy: Policy
) -> dict[int, datetime | None]:
    """Return grading.yml's extensions by person."""
    return {
        person.id: until
        for name, until in policy.extensions.items()
        for person in extension_holders(people, assignment, name)
    }


def extension_holders(people: People, assignment: str, name: str) -> list[Person]:
    """Return the one person, or the team, that a name under `extensions:` stands for."""
    found = people.find(name, assignment)
    is_team = all(name in (i.label for i in person.senders(assignment)) for person in found)
    return found if is_team or len(found) == 1 else []
