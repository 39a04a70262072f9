"""Gathers each student's attempts and adjustments from under all of their identities."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from autograder.course.lateness import Deadline
from autograder.gradebook import ordering
from autograder.gradebook.adjustments import (
    Choice,
    Entry,
    Excuse,
    Extension,
    ExtraTime,
    SetAside,
    TimeSent,
    Total,
    in_force,
)
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.policy import Policy
from autograder.gradebook.store import Gradebook
from autograder.gradebook.submissions import StoredSubmission
from autograder.roster.people import People, Person
from autograder.submissions.source import NOTHING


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
    own_deadline: Deadline  # as it would be without any word from an LMS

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
        return self.has_extension and bool(self.deadline.due) and not self.deadline.is_past(now)

    @property
    def is_excused(self) -> bool:
        return any(isinstance(each.adjustment, Excuse) for each in self.adjustments)

    def contenders(self, rule: str) -> list[Attempt]:
        """Return the attempts that could count, newest first."""
        if chosen := self.chosen:
            return [chosen]
        return self.eligible[::-1] if rule == "best" else self.eligible[-1:]


@dataclass(frozen=True)
class ClassWork:
    students: list[StudentWork]  # also those who sent nothing, but not those who were dropped
    submissions: Mapping[int, StoredSubmission]

    def still_extended(self, now: datetime) -> set[int]:
        """Return the people whose extension has yet to end."""
        return {p for work in self.students if work.is_extension_running(now) for p in work.people}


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

    days_late = Counter[int]()
    for identity, days in gradebook.assignments.days_late(policy.earlier):
        days_late.update({p.id: days for p in gradebook.directory.people.owners(identity)})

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
        if policy.slip_days:
            used = max(days_late[person.id] for person in members)
            deadline = replace(deadline, slip_days=max(0, policy.slip_days - used))
        sent = sorted((a for s in own_senders for a in arrivals[s.id]), key=lambda each: each.id)
        own_deadline, deadline = deadline, deadline.extended(_lms_deadlines(adjustments, sent))
        attempts = ordering.distinct_in_order(sent, submissions, deadline)
        adjustments = [_about_present(each, attempts, gradebook) for each in adjustments]
        # The grade goes by the first name that its work came under, unless a teammate's does.
        first = next((each for each in own_senders if each.id not in taken), None)
        taken.add(first.id if first else 0)
        found.append(
            StudentWork(
                first.label if first else members[0].student,
                first.id if first else members[0].id,
                tuple(person.id for person in members),
                tuple(each.id for each in own_senders),
                _adjusted(attempts, adjustments),
                adjustments,
                deadline,
                bool(extensions) or deadline.due != class_deadline.due,
                own_deadline,
            )
        )
    return ClassWork(found, submissions)


def _lms_deadlines(newest_first: list[Entry], sent: list[Attempt]) -> list[datetime | None]:
    """Return the deadline that an LMS last gave, and those in downloads that came after it.

    A download may be an old one, so it never takes an extension away.
    """
    for entry in newest_first:
        if isinstance(entry.adjustment, Extension) and entry.adjustment.lms:
            return [entry.adjustment.until, *(a.source.due for a in sent if a.event > entry.event)]
    return [each.source.due for each in sent]


def _about_present(entry: Entry, attempts: list[Attempt], gradebook: Gradebook) -> Entry:
    """Make an adjustment follow its attempt, if that was undone but also came in another batch."""
    old = entry.adjustment
    if not isinstance(old, Choice | SetAside | TimeSent) or old.attempt in (a.id for a in attempts):
        return entry
    submission = gradebook.attempts.submission_of(old.attempt)
    same = next((each.id for each in attempts if each.submission == submission), old.attempt)
    return replace(entry, adjustment=replace(old, attempt=same))


def _adjusted(attempts: list[Attempt], entries: list[Entry]) -> list[Attempt]:
    """Apply the times that staff entered. An empty attempt is there only to hold a total."""
    adjustments = [each.adjustment for each in reversed(entries)]
    real = [each for each in attempts if each.source.lms != NOTHING]
    if not real:
        return attempts[-1:] if any(isinstance(each, Total) for each in adjustments) else []
    times = {each.attempt: each.time for each in adjustments if isinstance(each, TimeSent)}
    return [
        replace(each, source=replace(each.source, time=times[each.id]))
        if each.id in times
        else each
        for each in real
    ]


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
    found = sorted(people.find(name, assignment), key=lambda person: not person.is_on_roster)
    is_team = all(name in (i.label for i in person.senders(assignment)) for person in found)
    # Rows from before the upgrade stay apart, though they are one student's.
    old = (person for person in people.with_id(name) if person.identities[0].was_own_row)
    twins = [person for person in old if found and person.candidates == (found[0].id,)]
    others = [person for person in found if person not in twins]
    return others + twins if is_team or len(others) == 1 else []
