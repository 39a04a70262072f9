"""Records work in the gradebook, which queues it: a batch from staff, or a student's upload."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count, islice

from autograder.errors import UserError
from autograder.gradebook.adjustments import Total
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.events import EventKind
from autograder.gradebook.submissions import digest_of
from autograder.results import Result, Status, printable
from autograder.roster.identity import Identity, sender_identity
from autograder.roster.people import Person
from autograder.submissions import screening, selection
from autograder.submissions.archives import Unusable
from autograder.submissions.discovery import RawSubmission
from autograder.submissions.kinds import Kind, kind_of
from autograder.submissions.selection import Files
from autograder.submissions.source import NOTHING, WEB, SubmissionSource

_PER_TRANSACTION = 20  # submissions, so that a large batch does not keep uploads waiting
_SAMPLE = 30  # submissions that a batch is judged by
_CLASS_SAMPLE = 7


@dataclass(frozen=True)
class Stored:
    """A submission whose files are in the gradebook. It counts once its batch is recorded."""

    sender: str
    name: str  # that it came under. The sender's is another if this one was taken
    submission: int
    source: SubmissionSource


def check_batch(
    book: AssignmentBook, batch: Sequence[RawSubmission], remedy: str, least: int = 3
) -> None:
    """Refuse a batch that is mostly not work on this assignment. `remedy` is how to insist.

    A batch of fewer than `least` is looked at only if it would replace somebody's work.
    """
    graded = book.grades()
    names = (name for each in batch for name in (each.student, *each.source.ids))
    senders = (person for name in names for person in graded.people.find(name, book.name))
    if len(batch) < least and not any(map(graded.of, senders)):
        return
    scored = (each.attempt.submission for each in graded.grades.values() if each.from_tests())
    stored = [book.reader.submission(each).notebook for each in islice(scored, _CLASS_SAMPLE)]
    handout = screening.common_lines(stored)
    sample = batch[:: -(-len(batch) // _SAMPLE)]
    reasons = [why for each in sample if (why := _why_other_work(book, each, handout))]
    if 2 * len(reasons) > len(sample):
        raise UserError(
            f"Most of that does not look like work on {book.assignment.title}, so nothing was "
            f"stored. {remedy} For example, {printable(reasons[0], 300)}"
        )


def store_files(book: AssignmentBook, batch: Sequence[RawSubmission]) -> list[Stored]:
    gradebook, stored, rest = book.gradebook, [], iter(batch)
    while part := [(each, *_unpack(each)) for each in islice(rest, _PER_TRANSACTION)]:
        with gradebook.db.transaction():
            for raw, files, flaw in part:
                sender = _batch_label(book, raw.student, files, flaw)
                submission = gradebook.submissions.add(book.name, sender, files, flaw)
                stored.append(Stored(sender, raw.student, submission, raw.source))
    return stored


def record_batch(
    book: AssignmentBook, batch: Sequence[Stored], name: str, actor: str
) -> int | None:
    """Make a batch count, all at once. Return its event, or None if all of it is known."""
    gradebook = book.gradebook
    with gradebook.db.transaction():
        senders = {i.label: i.id for person in book.people for i in person.senders(book.name)}
        known = {(a.submission, a.source) for a in gradebook.attempts.sent_by(senders.values())}
        if all((each.submission, each.source) in known for each in batch):
            return None
        summary = f"Took in {name}, a batch of {len(batch)}"
        event = book.add_event(EventKind.BATCH, summary, actor)
        has_new_senders = any(each.sender not in senders for each in batch)
        published = gradebook.events.first_time(book.name, EventKind.PUBLICATION)
        for each in batch:
            if each.sender not in senders:
                senders[each.sender] = _sender(book, event, each)
            _add_attempt(book, event, senders[each.sender], each, published)
        if has_new_senders:
            gradebook.directory.resolve(event)
        book.refresh(event)
    return event


def record_upload(
    book: AssignmentBook, person: Person, files: Files, filename: str, time: datetime
) -> int:
    """Store a student's upload and its receipt, all or nothing. Return the receipt's number."""
    gradebook = book.gradebook
    with gradebook.db.transaction():
        person = book.people.owners(person.id)[0]
        earlier = gradebook.attempts.uploads(each.id for each in account_senders(book, person))
        label = _account_label(book, person)
        submission = gradebook.submissions.add(book.name, label, files)
        latest = book.work_of(person).attempts[-1:] if earlier else []
        if latest and latest[0].submission == earlier[-1].attempt.submission == submission:
            return len(earlier)  # a second click must not make it late
        event = book.add_event(EventKind.UPLOAD, f"{person.student} uploaded", person.student)
        source = SubmissionSource(WEB, tuple(person.ids), person.name, time)
        sender = _account_sender(book, event, person)
        published = gradebook.events.first_time(book.name, EventKind.PUBLICATION)
        stored = Stored(label, label, submission, source)
        attempt = _add_attempt(book, event, sender, stored, published)
        gradebook.attempts.add_upload(attempt, filename)
        book.refresh(event, [sender])
    return len(earlier) + 1


def record_total_without_work(
    book: AssignmentBook, person: Person, total: Total, actor: str, reason: str
) -> None:
    """Give a total to somebody who sent nothing, on an empty attempt that holds it."""
    gradebook, flaw = book.gradebook, Result(Status.EMPTY, "Nothing was handed in.")
    with gradebook.db.transaction():
        submission = gradebook.submissions.add(book.name, _account_label(book, person), {}, flaw)
        summary = f"Gave a total to {person.student}, who sent nothing"
        event = book.add_event(EventKind.ADJUSTMENT, summary, actor, reason)
        sender = _account_sender(book, event, person)
        gradebook.attempts.add(event, sender, submission, SubmissionSource(NOTHING, late=False))
        gradebook.adjustments.add(event, book.name, sender, replace(total, submission=submission))
        book.refresh(event, [sender], by_hand=True)


def account_senders(book: AssignmentBook, person: Person) -> list[Identity]:
    """Return the identities that hold a person's uploads, even any that staff have moved."""
    return book.gradebook.directory.account_senders(book.name, (i.id for i in person.identities))


def no_score(flaw: Unusable) -> Result:
    return Result(flaw.status, printable(str(flaw)))


def _add_attempt(
    book: AssignmentBook, event: int, sender: int, stored: Stored, published: datetime | None
) -> int:
    gradebook, time = book.gradebook, stored.source.time
    if published and (not time or book.policy.deadline.local(time) > published):
        gradebook.submissions.use_fresh_inputs(stored.submission)  # reports show hidden inputs
    gradebook.queue.add_if_ungraded(stored.submission, event)
    return gradebook.attempts.add(event, sender, stored.submission, stored.source)


def _sender(book: AssignmentBook, event: int, stored: Stored) -> int:
    directory = book.gradebook.directory
    if undone := directory.sender(book.name, stored.sender):
        return undone.id
    identity = sender_identity(book.name, stored.name, stored.source)
    return directory.add(event, replace(identity, label=stored.sender))


def _batch_label(book: AssignmentBook, name: str, files: Files, flaw: Result | None) -> str:
    """Return the sender of some work in a batch: its name, with a number if that is taken."""
    gradebook, label, numbers = book.gradebook, name, count(2)
    while (sender := gradebook.directory.sender(book.name, label)) and _is_taken(book, sender):
        if gradebook.submissions.find(book.name, label, digest_of(files, flaw)):
            break
        label = f"{name} ({next(numbers)})"
    return label


def _is_taken(book: AssignmentBook, sender: Identity) -> bool:
    """Whether new work under a sender's name is not known to come the same way, from them."""
    if sender.account or not sender.is_file_name:
        return bool(sender.account)
    owners = book.people.owners(sender.id)
    if len(owners) == 1 and sender.id in owners[0].pinned and owners[0].id != sender.id:
        return not owners[0].letters_in(sender.label)  # anybody can call a file `final`
    is_handouts = sender.name.casefold() == book.name.casefold()
    return is_handouts and any(each.is_unmatched_sender for each in owners)


def _account_label(book: AssignmentBook, person: Person) -> str:
    """Return what a person's uploads go by. A file of their account's name may have come first."""
    if senders := account_senders(book, person):
        return senders[0].label
    label = person.student
    while book.gradebook.directory.sender(book.name, label):
        label += " (app)"
    return label


def _account_sender(book: AssignmentBook, event: int, person: Person) -> int:
    directory = book.gradebook.directory
    if not (senders := account_senders(book, person)):
        source = SubmissionSource(WEB, tuple(person.ids), person.name)
        identity = sender_identity(book.name, _account_label(book, person), source)
        return directory.add_account_sender(event, replace(identity, account=person.id), person.id)
    if senders[0].id not in directory.people.identities:  # its one attempt had been undone
        directory.resolve(event, also=[senders[0].id])
    return senders[0].id


def _unpack(raw: RawSubmission) -> tuple[Files, Result | None]:
    try:
        return selection.unpack(raw), None
    except Unusable as flaw:
        return selection.as_sent(raw), no_score(flaw)


def _why_other_work(book: AssignmentBook, raw: RawSubmission, handout: set[str]) -> str:
    signature = book.assignment.signature
    try:
        files = selection.unpack(raw)
    except Unusable:
        return ""
    try:
        notebook = selection.choose(files, signature).notebook
    except Unusable as flaw:
        has_notebook = any(kind_of(*file) in (Kind.NOTEBOOK, Kind.SCRIPT) for file in files.items())
        is_other = flaw.status is Status.WRONG_ASSIGNMENT or (files and not has_notebook)
        return f"{raw.student}: {flaw}" if is_other else ""
    if screening.is_other_work(notebook, signature, handout):
        return f"{raw.student} has few of its questions, or little in common with the class's work."
    return ""
