"""Puts one student's attempts in order, though they came by different ways and some twice."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from autograder.course.lateness import Deadline
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.submissions import StoredSubmission
from autograder.roster.identity import MOODLE


def distinct_in_order(
    arrivals: list[Attempt], submissions: Mapping[int, StoredSubmission], deadline: Deadline
) -> list[Attempt]:
    """Return each attempt once, oldest first.

    An attempt is taken to be newer than those that reached the gradebook before it, unless times
    or Canvas's upload numbers say otherwise. So known work that comes again moves nothing.
    """
    if len(arrivals) == 1:
        return arrivals
    ordered: list[Attempt] = []
    for attempt in _without_copies(_without_repeats(arrivals), submissions):
        later = (n for n, other in enumerate(ordered) if _is_later(other, attempt, deadline))
        ordered.insert(next(later, len(ordered)), attempt)
    return ordered


def is_order_known(earlier: Attempt, later: Attempt, deadline: Deadline) -> bool:
    """Whether anything but the order in which staff gave them says which is the later."""
    if earlier.sender == later.sender:
        return True
    if not later.source.time:
        return False
    return deadline.local(later.source.time) >= deadline.local(
        earlier.source.time or earlier.received
    )


def _without_repeats(arrivals: list[Attempt]) -> list[Attempt]:
    """Keep the first arrival of each attempt, with the most that any arrival said about it."""
    by_submission = defaultdict(list)
    for attempt in arrivals:
        by_submission[attempt.submission].append(attempt)
    found: list[Attempt] = []
    for group in by_submission.values():
        timed = [each for each in group if each.source.time]
        informative = timed or [each for each in group if each.source.lms] or group
        distinct: dict[object, Attempt] = {}
        for attempt in informative:
            key = attempt.source.time or attempt.source.serial
            first = distinct.get(key, attempt if distinct else group[0])
            distinct[key] = replace(first, source=attempt.source)
        found += distinct.values()
    return sorted(found, key=lambda each: each.id)


def _without_copies(
    attempts: list[Attempt], submissions: Mapping[int, StoredSubmission]
) -> list[Attempt]:
    """Leave out a file with no time that had come under another name, as by email."""
    first_sender: dict[str, int] = {}
    found = []
    for attempt in attempts:
        content = submissions[attempt.submission].content_hash
        is_copy = first_sender.setdefault(content, attempt.sender) != attempt.sender
        if attempt.source.lms or not is_copy:
            found.append(attempt)
    return found


def _is_later(known: Attempt, new: Attempt, deadline: Deadline) -> bool:
    """Whether an attempt that reached the gradebook first was made after one that came later."""
    ours, theirs = known.source, new.source
    # Moodle's times come from its worksheet, which can be newer than the zip beside it.
    if ours.time and theirs.time:
        first = deadline.local(ours.time), known.submission
        return first > (deadline.local(theirs.time), new.submission)
    if theirs.time and ours.lms == theirs.lms == MOODLE:
        return known.submission > new.submission
    if ours.serial and theirs.serial:
        return ours.serial > theirs.serial
    if theirs.time and not ours.lms and known.sender != new.sender:
        return known.received > deadline.local(theirs.time)
    return False
