"""One assignment in the gradebook. Whatever can change one of its grades goes through here."""

import contextlib
import operator
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.gradebook.adjustments import Adjustment
from autograder.gradebook.assignments import Version
from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.derive import NO_TESTS, Deriver
from autograder.gradebook.events import EventKind
from autograder.gradebook.grade import Grade
from autograder.gradebook.history import GradeChange, History
from autograder.gradebook.migrations.old_policy import keep_old_meanings
from autograder.gradebook.policy import Policy
from autograder.gradebook.publication import Publication
from autograder.gradebook.reader import AttemptReader
from autograder.gradebook.store import FILENAME, Gradebook
from autograder.gradebook.student_work import ClassWork, StudentWork, class_work, with_teammates
from autograder.roster.people import People, Person


class Checkpoint(NamedTuple):
    """The newest event and grade at some moment, for listing what has changed since."""

    event: int
    revision: int


@contextlib.contextmanager
def open_book(assignment: Assignment) -> Iterator["AssignmentBook"]:
    with contextlib.closing(Gradebook(assignment.root / FILENAME)) as gradebook:
        yield AssignmentBook(gradebook, assignment)


class AssignmentBook:
    """Making one records any change in the assignment's settings. Any thread may use it."""

    def __init__(self, gradebook: Gradebook, assignment: Assignment) -> None:
        self.gradebook, self.name = gradebook, assignment.name
        self.assignment = _with_shared_files(assignment, gradebook)
        if not assignment.python and (version := self.version) and version.scheme.python:
            # A forgotten --python must not put part of a class in another environment.
            self.assignment = self.assignment.with_python(Path(version.scheme.python))
        self.reader = AttemptReader(self.assignment, gradebook.submissions)
        self.history = History(gradebook, self.name)
        self.publication = Publication(self.name, gradebook.events, self.history)
        self.opened_after = self.checkpoint()
        self._adopt(Policy.of(assignment))

    @property
    def policy(self) -> Policy:
        policy = self.gradebook.assignments.policy(self.name)
        assert policy
        return policy

    @property
    def people(self) -> People:
        return self.gradebook.directory.people

    @property
    def version(self) -> Version | None:
        """The newest tests that anybody has been graded on, or is about to be."""
        return self.gradebook.assignments.current_version(self.name)

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.gradebook.events.last_id(), self.history.revision)

    def require_work(self) -> None:
        if not self.version and not self.history.revision:
            raise UserError(
                f"Nobody has been graded on `{self.name}` yet. Run `autograder grade` first."
            )

    def grades(self, identities: Iterable[int] | None = None) -> ClassGrades:
        """Return everyone's newest grades, or those of the owners of some identities."""
        self.catch_up()
        with self.gradebook.db.snapshot():
            scope = None if identities is None else _identities(self._students(identities))
            return self._class(self.history.current(scope), self.publication.held(scope))

    def official_grades(self) -> ClassGrades:
        """Return the newest grades, but the published one where a change waits for staff."""
        self.catch_up()
        with self.gradebook.db.snapshot():
            is_holding = self.publication.is_holding
            grades = self.history.published() if is_holding else self.history.current()
            return self._class(grades, self.publication.held())

    def work(self, identities: Iterable[int] | None = None) -> ClassWork:
        """Return what everyone's grades are made from, or those of some identities' owners."""
        with self.gradebook.db.snapshot():
            return class_work(self.gradebook, self.name, self.policy, self._students(identities))

    def work_of(self, person: Person) -> StudentWork:
        for work in self.work([person.id]).students:
            if person.id in work.people:
                return work
        raise UserError(f"{person} has been dropped. Bring them back first.")

    def find(self, student: str) -> StudentWork:
        """Return the work of whoever staff mean by a name or id. A team's name is the team."""
        found = self.people.find(student, self.name)
        named = (w for w in self.work(p.id for p in found).students if w.student == student)
        return next(named, None) or self.work_of(self.people.find_one(student, self.name))

    def add_event(self, kind: EventKind, summary: str, actor: str = "", reason: str = "") -> int:
        """Start an event, after catching up so that it is not blamed for another's changes."""
        self.catch_up()
        events = self.gradebook.events
        return events.add(kind, summary, actor=actor, assignment=self.name, reason=reason)

    def adjust(
        self,
        adjustments: list[tuple[int, Adjustment]],
        summary: str,
        actor: str,
        reason: str = "",
        *,
        by_hand: bool = True,
    ) -> int:
        """Store adjustments, each under an identity of its student's. Return their event.

        Only those that staff made `by_hand` change a published grade without being accepted.
        """
        with self.gradebook.db.transaction():
            event = self.add_event(EventKind.ADJUSTMENT, summary, actor, reason)
            for identity, adjustment in adjustments:
                self.gradebook.adjustments.add(event, self.name, identity, adjustment)
            self.refresh(event, {identity for identity, _ in adjustments}, by_hand=by_hand)
        return event

    def undo(self, event: int, actor: str) -> int:
        with self.gradebook.db.transaction():
            if self.gradebook.events.get(event).assignment not in ("", self.name):
                raise UserError(f"Event {event} is not about `{self.name}`.")
            self.catch_up()
            undo = self.gradebook.undo(event, actor)
            self.refresh(undo)
        return undo

    def publish(self, actor: str) -> None:
        with self.gradebook.db.transaction():
            self.catch_up()
            self.publication.publish(actor)

    def hold(self, summary: str, actor: str) -> None:
        with self.gradebook.db.transaction():
            self.catch_up()
            self.publication.hold(summary, actor)

    def accept(self, revision: int, actor: str, students: Collection[str] | None = None) -> int:
        """Publish changes that were pending at `revision`, and return how many there were."""
        with self.gradebook.db.transaction():
            self.catch_up()
            return self.publication.accept(revision, actor, students)

    def catch_up(self) -> None:
        """Derive the grades again if people have changed, or the slip days that they have left."""
        if self._is_behind():
            with self.gradebook.db.transaction():
                if self._is_behind():
                    people_event, revision = self._upstream()
                    causes = people_event, self.history.event_of(revision) or 0
                    self.refresh(max(causes) or self.gradebook.events.last_id())

    def refresh(
        self, event: int, identities: Iterable[int] | None = None, *, by_hand: bool = False
    ) -> None:
        """Derive the grades that an event may have changed, and store those that it did.

        Whatever could count and has no result from the newest tests is queued.
        """
        gradebook = self.gradebook
        with gradebook.db.transaction():
            students = self._students(identities)
            if identities is None:
                gradebook.assignments.set_caught_up_with(self.name, str(self._upstream()))
                students = [person for person in students if person.senders(self.name)]
            policy, versions = self.policy, gradebook.assignments.versions(self.name)
            work, current = class_work(gradebook, self.name, policy, students), self.version
            submissions = dict(work.submissions)
            for student in work.students:
                for attempt in student.contenders(policy.attempt):
                    stored = submissions[attempt.submission]
                    version = versions.get(stored.version or 0)
                    if not version or not current or not version.has_same_tests(current):
                        gradebook.queue.add(stored.id, event)
                        submissions[stored.id] = replace(stored, is_queued=True)
            deriver = Deriver(
                policy.attempt,
                submissions,
                versions,
                current,
                gradebook.submissions.result,
                self.reader.answer_hash,
                gradebook.rubrics.items(self.name),
            )
            derived = {each.identity: deriver.grade(each) for each in work.students}
            scope = None if identities is None else _identities(students)
            grades = {identity: grade for identity, grade in derived.items() if grade}
            replaced = self.history.record(event, grades, scope)
            self.publication.follow(replaced, scope, by_hand=by_hand)

    def _adopt(self, policy: Policy) -> None:
        def stored_and_wanted() -> tuple[Policy | None, Policy]:
            stored = self.gradebook.assignments.policy(self.name)
            return stored, policy.keeping(stored.old_meanings) if stored else policy

        if operator.ne(*stored_and_wanted()):
            with self.gradebook.db.transaction():
                self._change_policy(*stored_and_wanted())
        self.catch_up()

    def _change_policy(self, old: Policy | None, new: Policy) -> None:
        if old == new:
            return
        changed = [key for key, value in new if old and getattr(old, key) != value]
        changed = [key for key in changed if key != "old_meanings"] or ["an unused entry"]
        summary = f"grading.yml changed: {', '.join(changed)}" if old else "Read the settings"
        if old:
            self.catch_up()
        event = self.gradebook.events.add(EventKind.SETTINGS, summary, assignment=self.name)
        self.gradebook.assignments.set_policy(self.name, new)
        if new.matches != (old.matches if old else {}):
            self.gradebook.directory.resolve(event)
        if not old:
            keep_old_meanings(self.gradebook, self.name, new, event)
        self.refresh(event)

    def _is_behind(self) -> bool:
        return self.gradebook.assignments.caught_up_with(self.name) != str(self._upstream())

    def _upstream(self) -> tuple[int, int]:
        """Return where the things stand that change this assignment's grades from outside it."""
        revision = self.gradebook.assignments.lateness_revision(self.policy.earlier)
        return self.gradebook.directory.event or 0, revision

    def _students(self, identities: Iterable[int] | None) -> list[Person]:
        people = self.people
        return list(people) if identities is None else with_teammates(people, self.name, identities)

    def _class(self, grades: list[Grade], held: list[GradeChange]) -> ClassGrades:
        pending = {grade.revision: grade for change in held for grade in change.grades}
        by_student = {
            each.student: replace(each, is_pending=True) if each.revision in pending else each
            for each in sorted(grades, key=lambda each: each.student)
        }
        scheme = version.scheme if (version := self.version) else NO_TESTS
        return ClassGrades(
            self.assignment,
            self.policy,
            scheme,
            self.people,
            self.reader,
            by_student,
            excused=self.gradebook.adjustments.excused(self.name),
            pending={person for grade in pending.values() for person in grade.people},
        )


def _identities(people: Iterable[Person]) -> set[int]:
    return {identity.id for person in people for identity in person.identities}


def _with_shared_files(assignment: Assignment, gradebook: Gradebook) -> Assignment:
    """Apply what staff have said about which of an otter zip's files students have."""
    if assignment.knows_withheld:
        return assignment
    shared = gradebook.assignments.shared_files(assignment.name)
    withheld = frozenset(name for name in assignment.data if shared.get(name) is False)
    return replace(
        assignment, withheld=withheld, knows_withheld=assignment.data.keys() <= shared.keys()
    )
