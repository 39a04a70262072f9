"""What students see. A published grade stays as it is until staff accept the change to it."""

from collections.abc import Iterable, Mapping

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
        """The publication that is in force."""
        latest = self._events.latest(self._name, EventKind.PUBLICATION, EventKind.UNPUBLICATION)
        return latest if latest and latest.kind is EventKind.PUBLICATION else None

    def publish(self, actor: str) -> None:
        if not self.event:  # a second click must not accept what is pending
            self._events.add(EventKind.PUBLICATION, "Published", actor=actor, assignment=self._name)
            self._history.publish()

    def unpublish(self, actor: str) -> None:
        if self.event:
            kind = EventKind.UNPUBLICATION
            self._events.add(kind, "Unpublished", actor=actor, assignment=self._name)

    def pending(self) -> list[GradeChange]:
        """Return the changes that wait for staff. One that is still being graded is not ready."""
        changes = self._history.unpublished().values() if self.event else ()
        return sorted(filter(_is_ready, changes), key=lambda each: each.student)

    def accept(self, revision: int, actor: str) -> int:
        """Publish the pending changes, as they were at `revision`. Return how many there were."""
        changes = self._history.unpublished() if self.event else {}
        ready = [identity for identity, change in changes.items() if _is_ready(change)]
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
        if not replaced or not self.event:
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
