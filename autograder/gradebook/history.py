"""Every grade that there has been, each with the event that led to it, and which are published."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pydantic import TypeAdapter

from autograder.gradebook.database import among, id_list
from autograder.gradebook.derive import NO_TESTS
from autograder.gradebook.grade import Grade, GradeRecord
from autograder.gradebook.store import Gradebook
from autograder.roster.people import Person

_RECORD = TypeAdapter(GradeRecord)


@dataclass(frozen=True)
class GradeChange:
    """None is a student who had no grade at all, as when they had sent nothing."""

    before: Grade | None
    after: Grade | None
    taken_from: tuple[Person, ...] = ()  # those on a roster whose work this no longer is
    given_to: tuple[Person, ...] = ()

    @property
    def grades(self) -> list[Grade]:
        return [each for each in (self.before, self.after) if each]

    @property
    def student(self) -> str:
        return self.grades[-1].student if self.grades else ""

    @property
    def senders(self) -> set[int]:
        return {sender for grade in self.grades for sender in grade.senders}

    @property
    def changes_points(self) -> bool:
        if self.before and self.after:
            return bool(self.taken_from) or not self.before.has_same_points(self.after)
        return bool(self.grades)


@dataclass(frozen=True)
class _Slot:
    """Where one student's grade stands. The numbers are revisions."""

    revision: int
    text: str | None
    published: int | None
    days_late: int


class History:
    """One assignment's grades. Each is filed under one identity of its student's."""

    def __init__(self, gradebook: Gradebook, assignment: str) -> None:
        self._db, self._name, self._directory = gradebook.db, assignment, gradebook.directory
        self._assignments, self._submissions = gradebook.assignments, gradebook.submissions

    def current(self, identities: Iterable[int] | None = None) -> list[Grade]:
        revisions = (slot.revision for slot in self._slots(identities).values())
        return list(self.load(revisions).values())

    def published(self, identities: Iterable[int] | None = None) -> list[Grade]:
        revisions = (slot.published for slot in self._slots(identities).values())
        return list(self.load(revisions).values())

    def load(self, revisions: Iterable[int | None]) -> dict[int, Grade]:
        """Return those that are grades of this assignment."""
        versions, found = self._assignments.versions(self._name), {}
        for revision, text in self._db.run(
            f"""SELECT id, grade FROM grades
            WHERE +assignment = ?1 AND {among("id", 2)} AND grade NOT NULL""",
            [self._name, id_list(filter(None, revisions))],
        ):
            record = _RECORD.validate_json(text)
            found[revision] = Grade(
                **vars(record),
                revision=revision,
                scheme=versions[record.version_id].scheme if record.version_id else NO_TESTS,
                result=self._submissions.result(record.result_id) if record.result_id else None,
            )
        return found

    def record(
        self, event: int, grades: Mapping[int, Grade], identities: Iterable[int] | None
    ) -> dict[int, int | None]:
        """Make these the grades of those identities, or of everyone.

        Returns the identities whose grade is new, each with the revision that it replaces.
        """
        slots, replaced = self._slots(identities), {}
        for identity in sorted(slots.keys() | grades.keys()):
            old, grade = slots.get(identity), grades.get(identity)
            text = _RECORD.dump_json(grade).decode() if grade else None
            if old and old.text == text:
                continue
            replaced[identity] = old.revision if old else None
            revision = self._db.insert(
                "grades",
                event=event,
                assignment=self._name,
                identity=identity,
                previous=replaced[identity],
                grade=text,
            )
            days_late = grade.days_charged if grade else 0
            self._db.run(
                """INSERT INTO current_grades VALUES (?, ?, ?, NULL, ?)
                ON CONFLICT DO UPDATE SET grade = excluded.grade, days_late = excluded.days_late""",
                [self._name, identity, revision, days_late],
            )
            if days_late != (old.days_late if old else 0):
                self._assignments.set_lateness_revision(self._name, revision)
        return replaced

    def changes(self, events: Iterable[int]) -> list[GradeChange]:
        """Return whose points these events changed, from before the first to after the last.

        A student's first grade is not a change.
        """
        spans: dict[int, tuple[int | None, int]] = {}
        for identity, previous, revision in self._db.run(
            f"""SELECT identity, previous, id FROM grades
            WHERE assignment = ?1 AND {among("event", 2)} ORDER BY id""",
            [self._name, id_list(events)],
        ):
            spans[identity] = spans[identity][0] if identity in spans else previous, revision
        if not any(previous for previous, _ in spans.values()):
            return []
        filed = self._between(spans)
        # When people are merged or separated, work goes on under another identity.
        befores = {s: c.before for c in filed.values() if c.before for s in c.before.senders}
        afters = {s: c.after for c in filed.values() if c.after for s in c.after.senders}
        found = {}
        for identity, change in filed.items():
            if len(change.grades) == 1:
                heir = next((afters[s] for s in sorted(change.senders) if s in afters), None)
                change = self._change(change.before or befores.get(identity), change.after or heir)
            if change.changes_points and (change.before or spans[identity][0]):
                found[tuple(g and g.revision for g in (change.before, change.after))] = change
        return sorted(found.values(), key=lambda each: each.student)

    def events_since(self, revision: int) -> list[int]:
        query = "SELECT DISTINCT event FROM grades WHERE id > ? AND +assignment = ?"
        return [event for (event,) in self._db.run(query, [revision, self._name])]

    def event_of(self, revision: int) -> int | None:
        event: int | None = self._db.value("SELECT event FROM grades WHERE id = ?", [revision])
        return event

    def unpublished(self, identities: Iterable[int] | None = None) -> dict[int, GradeChange]:
        """Return, by identity, each published grade that is not the current one."""
        slots = self._slots(identities, "current_grades.grade IS NOT published")
        return self._between({n: (slot.published, slot.revision) for n, slot in slots.items()})

    def publish(self, identities: Iterable[int] | None = None) -> None:
        identities = self._slots(None) if identities is None else identities
        self._db.run(
            f"""UPDATE current_grades SET published = grade
            WHERE assignment = ?1 AND {among("identity", 2)}""",
            [self._name, id_list(identities)],
        )

    @property
    def revision(self) -> int:
        """Changes whenever any grade of this assignment does."""
        query = "SELECT max(grade) FROM current_grades WHERE assignment = ?"
        return self._db.value(query, [self._name]) or 0

    def revision_of(self, identities: Iterable[int]) -> int:
        return max((slot.revision for slot in self._slots(identities).values()), default=0)

    def _between(self, spans: Mapping[int, tuple[int | None, int]]) -> dict[int, GradeChange]:
        grades = self.load(revision for span in spans.values() for revision in span)
        return {
            identity: self._change(grades.get(before or 0), grades.get(after))
            for identity, (before, after) in spans.items()
        }

    def _change(self, before: Grade | None, after: Grade | None) -> GradeChange:
        if not before or not after or before.people == after.people:
            return GradeChange(before, after)
        people = self._directory.people
        old, new = people.on_roster(before.people), people.on_roster(after.people)
        taken, given = ([p for p in a if p not in b] for a, b in [(old, new), (new, old)])
        return GradeChange(before, after, tuple(taken), tuple(given))

    def _slots(self, identities: Iterable[int] | None, condition: str = "1") -> dict[int, _Slot]:
        values = [self._name]
        if identities is not None:
            condition += f" AND {among('current_grades.identity', 2)}"
            values.append(id_list(identities))
        rows = self._db.run(
            f"""SELECT current_grades.identity, id, grades.grade, published, days_late
            FROM current_grades JOIN grades ON id = current_grades.grade
            WHERE current_grades.assignment = ?1 AND {condition}""",
            values,
        )
        return {identity: _Slot(*row) for identity, *row in rows}
