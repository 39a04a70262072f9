"""Sends one assignment's scores to the LMS, and knows why any has not arrived.

There is no queue to lose: what is due is the difference between the published grades and the
scores that the LMS is known to have. Before any is sent, the LMS's own column is read. So a score
that arrived though the answer was lost is not sent again, and what somebody did to a grade there
is not undone.
"""

import contextlib
import fcntl
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.database import Database
from autograder.gradebook.grade import GradeState
from autograder.lti.claims import CANVAS, MOODLE
from autograder.lti.courses import LineItem
from autograder.lti.http import Refused
from autograder.lti.keys import Keys
from autograder.lti.platforms import LtiError
from autograder.lti.scores import Entry, Key, Score, SentScores, plan_scores
from autograder.lti.services import LmsGrade, Services
from autograder.roster.people import Person

_BATCH = 25  # scores between two writes of the record, and two looks for changed grades
_SAME_SHARE = 2e-5  # Moodle keeps five decimals
_NO_COLUMN = "not in a course of the LMS that has this assignment"


@dataclass(frozen=True)
class Conflict:
    """A score that is held back because the LMS does not show what we left there."""

    entry: Entry
    theirs: Score | None  # None for a grade that was cleared or excused, or a comment alone

    @property
    def id(self) -> str:
        """What names it in a form. A later grade in the LMS makes another conflict."""
        return " ".join([*self.entry.key, str(self.theirs)])


@dataclass
class DeliveryReport:
    arrived: int = 0
    waiting: int = 0
    fault: str = ""  # why those wait, unless they are simply on their way
    can_retry: bool = False
    conflicts: list[Conflict] = field(default_factory=list)
    missing: dict[int, Person] = field(default_factory=dict)  # who sent nothing, by id
    left_out: dict[str, list[tuple[Person, Score | None]]] = field(
        default_factory=lambda: defaultdict(list)
    )  # by the reason, each with the score that the LMS was sent before


class Delivery:
    def __init__(self, db: Database, keys: Keys) -> None:
        self._sent, self._keys = SentScores(db), keys
        self._lock_file = Path(f"{db.path}-sending")
        self.fault = ""
        self._refusals: dict[Key, str] = {}
        self._conflicts: dict[Key, Conflict] = {}
        self._failed_at: dict[Key, datetime] = {}
        self._overruled: dict[Key, str] = {}  # the id of a conflict in which ours is to be sent

    @property
    def needs_staff(self) -> bool:
        return bool(self.fault or self._refusals or self._conflicts)

    def send(self, book: AssignmentBook, should_stop: Callable[[], bool]) -> None:
        """Send what is due, and set `fault` if the LMS failed in a way that may pass."""
        with self._lock_file.open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                self.fault = "Another `autograder serve` is sending this course's scores."
                return
            faults = []
            for item, entries in self._due(book).items():
                try:
                    with contextlib.closing(Services(item.course, self._keys, item.url)) as column:
                        # The second time round, the column shows which of them it took.
                        while entries:
                            entries = self._send_column(column, entries, should_stop)
                except LtiError as error:
                    faults.append(f"{item.course.title}: {error}")
            self.fault = " ".join(faults)

    def report(self, book: AssignmentBook, now: datetime) -> DeliveryReport:
        planned = plan_scores(book, now)
        report = DeliveryReport(fault=self.fault, can_retry=self.needs_staff)
        for entry in planned.entries:
            if entry.why_not == GradeState.DID_NOT_SUBMIT and not entry.sent:
                report.missing[entry.person.id] = entry.person
            elif entry.why_not:
                report.left_out[entry.why_not].append((entry.person, entry.sent))
            elif not entry.is_due:
                report.arrived += 1
            elif (found := self._conflicts.get(entry.key)) and not self._is_overruled(found):
                report.conflicts.append(replace(found, entry=entry))
            elif refusal := self._refusals.get(entry.key):
                report.left_out[f"refused. {refusal}"].append((entry.person, entry.sent))
            else:
                report.waiting += 1
        for person in planned.strangers:
            report.left_out[_NO_COLUMN].append((person, None))
        return report

    def overrule(self, chosen: set[str]) -> None:
        """Let our scores replace what the LMS has in the conflicts that have these ids."""
        conflicts = list(self._conflicts.items())
        self._overruled |= {key: each.id for key, each in conflicts if each.id in chosen}

    def _is_overruled(self, conflict: Conflict) -> bool:
        return self._overruled.get(conflict.entry.key) == conflict.id

    def _due(self, book: AssignmentBook) -> dict[LineItem, list[Entry]]:
        """Return the entries to send, and forget what held back any other."""
        due = defaultdict(list)
        for entry in plan_scores(book, datetime.now(UTC)).entries:
            if entry.is_due:
                due[entry.line_item].append(entry)
        keys = {entry.key for entries in due.values() for entry in entries}
        for known in self._refusals, self._conflicts, self._overruled:
            for key in known.keys() - keys:
                del known[key]
        return due

    def _send_column(
        self, services: Services, entries: list[Entry], should_stop: Callable[[], bool]
    ) -> list[Entry]:
        """Return the entries that were sent, and that the LMS may not have taken."""
        theirs, self.fault = services.grades(), ""
        # One score that always fails must not keep back those behind it.
        never = datetime.min.replace(tzinfo=UTC)
        entries = sorted(entries, key=lambda each: self._failed_at.get(each.key, never))
        in_doubt = []
        for batch in _batches(entries):
            if should_stop():
                return []
            # If a change arrives unanswered and is then undone, the old score must be due again.
            self._sent.record({e.key: replace(e.sent, is_in_doubt=True) for e in batch if e.sent})
            known = {}
            try:
                for entry in batch:
                    if sent := self._send_one(services, entry, theirs.get(entry.user)):
                        known[entry.key] = sent
                        if sent.is_in_doubt:
                            in_doubt.append(replace(entry, sent=sent))
            finally:
                self._sent.record(known)
        return in_doubt

    def _send_one(self, services: Services, entry: Entry, grade: LmsGrade | None) -> Score | None:
        """Return the score to record as sent, or None if it was held back or refused."""
        score, theirs = entry.score, grade.score if grade else None
        assert score
        self._conflicts.pop(entry.key, None)
        self._refusals.pop(entry.key, None)
        if _has_arrived(entry, score, theirs):
            return score
        conflict = Conflict(entry, theirs)
        if _was_touched(entry, grade) and not self._is_overruled(conflict):
            self._conflicts[entry.key] = conflict
            return None
        is_new = score.submitted not in (None, entry.sent and entry.sent.submitted)
        comment = grade.comment if grade else ""
        try:
            services.send(entry.user, score, comment=comment, is_new_attempt=is_new)
        except Refused as refusal:
            self._refusals[entry.key] = str(refusal)
            return None
        except LtiError:
            self._failed_at[entry.key] = datetime.now(UTC)
            raise
        self._overruled.pop(entry.key, None)
        # Moodle accepts a score for a grade that is overridden, and goes on showing the override.
        return replace(score, is_in_doubt=entry.product == MOODLE)


def _has_arrived(entry: Entry, score: Score, theirs: Score | None) -> bool:
    """The same points as were sent before are sent again only for a new time or maximum."""
    if not theirs or not _shows(entry, theirs, score):
        return False
    return entry.sent == replace(score, is_in_doubt=True) or not _shows(entry, theirs, entry.sent)


def _was_touched(entry: Entry, grade: LmsGrade | None) -> bool:
    """Whether somebody has entered, changed, cleared or excused a student's grade in the LMS."""
    if grade and grade.score:
        return not _shows(entry, grade.score, entry.sent)
    # These two list no student whose grade was never touched. Others may list everyone.
    return entry.sent is not None or (grade is not None and entry.product in (CANVAS, MOODLE))


def _shows(entry: Entry, theirs: Score, ours: Score | None) -> bool:
    """Whether a grade in the LMS is one of our scores. Moodle cuts extra credit to the maximum."""
    if not ours:
        return False
    is_cut = entry.product == MOODLE
    shares = ours.share, min(ours.share, 1) if is_cut else ours.share
    return any(abs(theirs.share - each) < _SAME_SHARE for each in shares)


def _batches(entries: list[Entry]) -> Iterator[list[Entry]]:
    return (entries[start : start + _BATCH] for start in range(0, len(entries), _BATCH))
