"""What students see. A published grade stays as it is until staff accept the change to it."""

from collections.abc import Collection, Iterable, Mapping

from autograder.errors import UserError
from autograder.gradebook.events import Event, EventKind, Events
from autograder.gradebook.grade import Grade
from autograder.gradebook.history import GradeChange, History
from autograder.roster.people import Person


class Publication:
    """One assignment's. `AssignmentBook` calls what changes it, inside a transaction."""

    def __init__(self, assignment: str, events: Events, history: History) -> None:
        self._name, self._events, self._history = assignment, events, history

    @property
    def event(self) -> Event | None:
        """The publication that has closed uploads and holds grades, even while they are hidden."""
        latest = self._events.latest(self._name, EventKind.PUBLICATION, EventKind.REOPENING)
        return latest if latest and latest.kind is EventKind.PUBLICATION else None

    @property
    def is_visible(self) -> bool:
        kinds = EventKind.PUBLICATION, EventKind.HIDING, EventKind.REOPENING
        latest = self._events.latest(self._name, *kinds)
        return latest is not None and latest.kind is EventKind.PUBLICATION

    @property
    def is_holding(self) -> bool:
        """Whether changes wait for staff, since students have had their grades in some way."""
        kinds = EventKind.PUBLICATION, EventKind.HOLD, EventKind.REOPENING
        latest = self._events.latest(self._name, *kinds)
        return latest is not None and latest.kind is not EventKind.REOPENING

    def hold(self, summary: str, actor: str) -> None:
        """Keep the grades as they are until changes are accepted, but show and close nothing."""
        if not self.is_holding:
            self._history.publish()
            self._events.add(EventKind.HOLD, summary, actor=actor, assignment=self._name)

    def publish(self, actor: str) -> None:
        if not self.is_holding:  # or a second click would accept what is pending
            self._history.publish()
        if not self.is_visible:
            self._events.add(EventKind.PUBLICATION, "Published", actor=actor, assignment=self._name)

    def hide(self, actor: str) -> None:
        if self.is_visible:
            self._events.add(EventKind.HIDING, "Hid the grades", actor=actor, assignment=self._name)

    def reopen(self, actor: str) -> None:
        if self.event:
            summary = "Took back the grades, and reopened uploads"
            self._events.add(EventKind.REOPENING, summary, actor=actor, assignment=self._name)

    def held(self, identities: Iterable[int] | None = None) -> list[GradeChange]:
        return list(self._history.unpublished(identities).values()) if self.is_holding else []

    def pending(self) -> list[GradeChange]:
        """Return the changes that wait for staff. One that is still being graded is not ready."""
        return sorted(filter(_is_ready, self.held()), key=lambda each: each.student)

    def accept(self, revision: int, actor: str, students: Collection[str] | None) -> int:
        """Publish pending changes as they were at `revision`, and return how many there were."""
        changes = self._history.unpublished() if self.is_holding else {}
        chosen = (each for each in changes.values() if students is None or each.student in students)
        senders = {sender for each in chosen for sender in each.senders}  # both sides of a merge
        ready = [n for n, each in changes.items() if _is_ready(each) and senders & each.senders]
        if self._history.revision_of(ready) > revision:
            raise UserError("More has changed since that list was made. Look at it again.")
        if ready:
            summary = f"Accepted {len(ready)} of the changes to published grades"
            self._events.add(EventKind.ACCEPTANCE, summary, actor=actor, assignment=self._name)
            self._history.publish(ready)
        return len(ready)

    def follow(
        self, replaced: Mapping[int, int | None], scope: Iterable[int] | None, *, by_hand: bool
    ) -> None:
        """Publish those of some new grades that need no acceptance.

        Those are a student's first, one with the same points, and one that staff have just set
        themselves. `replaced` has the revision before each, and `scope` all who could share work.
        """
        if not replaced or not self.is_holding:
            return
        shown = {
            s for grade in self._history.published(scope) if grade.result for s in grade.senders
        }

        def follows(identity: int, change: GradeChange) -> bool:
            before, after = change.before, change.after
            if not before or not before.result:
                return not after or shown.isdisjoint(after.senders)
            if not _is_ready(change):
                return False
            return not change.changes_points or (by_hand and before.revision == replaced[identity])

        changes = self._history.unpublished(replaced)
        self._history.publish(n for n, change in changes.items() if follows(n, change))

    def grade_for(self, person: Person) -> Grade | None:
        """Return a person's published grade, if its work is theirs by more than a name."""
        grades = self._history.published(each.id for each in person.identities)
        theirs = [each for each in grades if each.attempt.sender in person.certain]
        # A teammate may go by the team's name, and a merge may wait to be accepted.
        return max(theirs, key=lambda g: (person.id in g.people, g.revision), default=None)


def _is_ready(change: GradeChange) -> bool:
    return not (change.after and change.after.is_queued)
