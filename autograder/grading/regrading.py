"""Puts submissions that have a result back in the queue."""

from collections.abc import Iterable, Set

from autograder.gradebook.adjustments import Adjustment, ExtraTime
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.events import EventKind
from autograder.gradebook.student_work import ClassWork, StudentWork
from autograder.grading.service import GradingService


def regrade(
    book: AssignmentBook,
    actor: str,
    students: list[StudentWork] | None = None,
    seconds: float | None = None,
) -> None:
    """Queue every attempt that could count, of some students or of all, to be run again."""
    with book.gradebook.db.transaction():
        chosen = book.work().students if students is None else students
        chosen = [each for each in chosen if each.attempts]
        if seconds:
            _grant_time(book, chosen, ExtraTime(seconds, students is not None), actor)
        attempts = (a for each in chosen for a in each.contenders(book.policy.attempt))
        who = "everyone" if students is None else ", ".join(each.student for each in chosen)
        submissions = {each.submission for each in attempts}
        _request(book, submissions, f"Regraded {who}", actor, seconds, is_forced=True)


def regrade_outdated(
    service: GradingService, submissions: Set[int], actor: str, seconds: float | None = None
) -> None:
    """Queue those of some submissions whose result came from other packages or another limit."""
    book = service.book

    with book.gradebook.db.transaction():
        if seconds:
            senders = _senders_of(submissions, book.work())
            _grant_time(book, senders, ExtraTime(seconds, len(senders) == 1), actor)
        work = book.work()
        outdated = set()
        for student in _senders_of(submissions, work):
            for stored in (work.submissions[each.submission] for each in student.attempts):
                key = service.cache_key(stored, seconds, student.min_seconds)
                if stored.id in submissions and (stored.cache_key != key or stored.has_failed):
                    outdated.add(stored.id)
        _request(book, outdated, "Graded known work again", actor, seconds)


def retry_failures(book: AssignmentBook) -> None:
    """Queue what the grader itself failed at."""
    with book.gradebook.db.transaction():
        stored = book.work().submissions.values()
        failed = {s.id for s in stored if s.has_failed and not s.is_queued}
        _request(book, failed, "Tried again where the grader had failed", actor="")


def _senders_of(submissions: Set[int], work: ClassWork) -> list[StudentWork]:
    return [w for w in work.students if any(a.submission in submissions for a in w.attempts)]


def _grant_time(
    book: AssignmentBook, students: list[StudentWork], grant: ExtraTime, actor: str
) -> None:
    """Keep a time limit for later runs. One for a whole batch leaves personal ones alone."""

    def takes(old: ExtraTime | None) -> bool:
        return old is None or (old != grant and (grant.is_personal or not old.is_personal))

    if granted := [each for each in students if takes(each.extra_time)]:
        who = f"{len(granted)} students" if granted[1:] else granted[0].student
        adjustments: list[tuple[int, Adjustment]] = [(each.senders[0], grant) for each in granted]
        book.adjust(adjustments, f"Gave {who} {grant.seconds:g} seconds", actor)


def _request(
    book: AssignmentBook,
    submissions: Iterable[int],
    summary: str,
    actor: str,
    seconds: float | None = None,
    *,
    is_forced: bool = False,
) -> None:
    """One that is queued already stays put down to the event that queued it."""
    queue, wanted = book.gradebook.queue, sorted(submissions)
    queued = {each.submission: each for each in queue.entries(book.name)}
    is_new = any(each not in queued for each in wanted)
    event = book.add_event(EventKind.REGRADE, summary, actor) if is_new else 0
    for submission in wanted:
        if not (old := queued.get(submission)):
            queue.request(submission, event, seconds, is_forced)
        elif old.seconds != seconds or is_forced > old.is_forced:
            queue.request(submission, old.event, seconds, is_forced)
    if is_new:
        book.refresh(event)
