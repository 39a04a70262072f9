"""Sends one assignment's scores to the LMS, and knows why any has not arrived.

There is no queue to lose: what is due is the difference between the published grades and the
scores that the LMS is known to have. Before any is sent, the LMS's own column is read. So a score
that arrived though the answer was lost is not sent again, and a grade that somebody entered there
is not replaced.
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.database import Database
from autograder.lti.claims import MOODLE
from autograder.lti.courses import LineItem
from autograder.lti.http import Refused
from autograder.lti.keys import Keys
from autograder.lti.platforms import LtiError
from autograder.lti.scores import Entry, Score, SentScores, plan_scores
from autograder.lti.services import LmsGrade, Services
from autograder.roster.people import Person

_BATCH = 25  # scores between two writes of the record, and two looks for changed grades
_SAME_SHARE = 2e-5  # Moodle keeps five decimals


@dataclass(frozen=True)
class Conflict:
    """A score that is held back because the LMS has a grade that we did not send."""

    entry: Entry
    theirs: Score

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
    left_out: dict[str, list[tuple[Person, Score | None]]] = field(
        default_factory=lambda: defaultdict(list)
    )  # by the reason, each with the score that the LMS was sent before


class Delivery:
    def __init__(self, db: Database, keys: Keys) -> None:
        self._sent, self._keys = SentScores(db), keys
        self.fault = ""
        self._refusals: dict[tuple[str, str], str] = {}  # by `Entry.key`, as are the next two
        self._conflicts: dict[tuple[str, str], Score] = {}
        self._failed_at: dict[tuple[str, str], datetime] = {}

    @property
    def needs_staff(self) -> bool:
        return bool(self.fault or self._refusals or self._conflicts)

    def send(self, book: AssignmentBook, should_stop: Callable[[], bool]) -> None:
        """Send what is due, and set `fault` if the LMS failed in a way that may pass."""
        due: dict[LineItem, list[Entry]] = defaultdict(list)
        for entry in plan_scores(book, datetime.now(UTC)).entries:
            if entry.is_due:
                due[entry.line_item].append(entry)
        keys = {entry.key for entries in due.values() for entry in entries}
        self._refusals = {key: why for key, why in self._refusals.items() if key in keys}
        self._conflicts = {key: theirs for key, theirs in self._conflicts.items() if key in keys}
        fault = ""
        for item, entries in due.items():
            try:
                with contextlib.closing(Services(item.course, self._keys, item.url)) as services:
                    self._send_column(services, entries, should_stop)
            except LtiError as error:
                fault = f"{item.course.title}: {error}"
        self.fault = fault

    def report(self, book: AssignmentBook, now: datetime) -> DeliveryReport:
        planned = plan_scores(book, now)
        report = DeliveryReport(fault=self.fault, can_retry=self.needs_staff)
        for entry in planned.entries:
            if entry.why_not:
                report.left_out[entry.why_not].append((entry.person, entry.sent))
            elif not entry.is_due:
                report.arrived += 1
            elif theirs := self._conflicts.get(entry.key):
                report.conflicts.append(Conflict(entry, theirs))
            elif refusal := self._refusals.get(entry.key):
                report.left_out[f"refused. {refusal}"].append((entry.person, entry.sent))
            else:
                report.waiting += 1
        for person in planned.strangers:
            report.left_out["not in a course of the LMS that has this assignment"].append(
                (person, None)
            )
        return report

    def overrule(self, book: AssignmentBook, chosen: set[str]) -> None:
        """Let our scores replace the LMS's grades in the conflicts that have these ids."""
        known = {}
        for conflict in self.report(book, datetime.now(UTC)).conflicts:
            if conflict.id in chosen:
                sent = conflict.entry.sent
                submitted = sent.submitted if sent else None
                known[conflict.entry.key] = replace(conflict.theirs, submitted=submitted)
                self._conflicts.pop(conflict.entry.key, None)
        self._sent.record(known)

    def _send_column(
        self, services: Services, entries: list[Entry], should_stop: Callable[[], bool]
    ) -> None:
        theirs, self.fault = services.grades(), ""
        # One score that always fails must not keep back those behind it.
        never = datetime.min.replace(tzinfo=UTC)
        entries = sorted(entries, key=lambda each: self._failed_at.get(each.key, never))
        for batch in _batches(entries):
            if should_stop():
                return
            # If a change arrives unanswered and is then undone, the old score must be due again.
            self._sent.record({e.key: replace(e.sent, is_in_doubt=True) for e in batch if e.sent})
            arrived = {}
            try:
                for entry in batch:
                    grade = theirs.get(entry.user, LmsGrade(None, ""))
                    if entry.score and self._send_one(services, entry, entry.score, grade):
                        arrived[entry.key] = entry.score
            finally:
                self._sent.record(arrived)

    def _send_one(self, services: Services, entry: Entry, score: Score, grade: LmsGrade) -> bool:
        """Return whether the LMS has the score now."""
        self._conflicts.pop(entry.key, None)
        self._refusals.pop(entry.key, None)
        if grade.score and not _shows(entry, grade.score, entry.sent):
            if _shows(entry, grade.score, score):
                return True
            self._conflicts[entry.key] = grade.score
            return False
        if grade.score and entry.sent == replace(score, is_in_doubt=True):
            return True
        is_new = score.submitted not in (None, entry.sent and entry.sent.submitted)
        try:
            services.send(entry.user, score, comment=grade.comment, is_new_attempt=is_new)
        except Refused as refusal:
            self._refusals[entry.key] = str(refusal)
            return False
        except LtiError:
            self._failed_at[entry.key] = datetime.now(UTC)
            raise
        return True


def _shows(entry: Entry, theirs: Score, ours: Score | None) -> bool:
    """Whether a grade in the LMS is one of our scores. Moodle cuts extra credit to the maximum."""
    if not ours:
        return False
    is_cut = entry.line_item.course.details.product == MOODLE
    shares = ours.share, min(ours.share, 1) if is_cut else ours.share
    return any(abs(theirs.share - each) < _SAME_SHARE for each in shares)


def _batches(entries: list[Entry]) -> Iterator[list[Entry]]:
    return (entries[start : start + _BATCH] for start in range(0, len(entries), _BATCH))
