"""The sentences that the terminal summary and the pages share."""

from collections import Counter
from collections.abc import Iterable, Iterator

from autograder.course.lateness import Deadline, Lateness
from autograder.gradebook.adjustments import (
    Adjustment,
    Excuse,
    Extension,
    Mark,
    Override,
    TimeSent,
    Total,
    Withdrawal,
    question_of,
)
from autograder.gradebook.grade import Grade
from autograder.gradebook.history import GradeChange
from autograder.results import Failure, Note, Result, TestResult

_FOR_STUDENT = {
    "data": "`{}` was read from a path or address that the grader cannot reach, "
    "so the course's own copy was used.",
    "network": "The notebook tried to use the network ({}). There is none while grading.",
    "package": "The notebook imports `{}`, which was not handed in with it and is not installed on "
    "the grader. If it is a file of your own, hand the two in together.",
    "passed over": "`{}` came with the notebook that was graded, and was not run.",
}
_FOR_STAFF = {
    "data": "were served the course's `{}` in place of their own path or URL",
    "network": "tried to use the network ({})",
    "package": "imported `{}`, which is not installed",
    "passed over": "came with `{}`, which was not graded",
}


def points(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}".rstrip("0").rstrip(".")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + "s" * (number != 1)


def note(note: Note) -> str:
    return _FOR_STUDENT[note.kind].format(note.subject)


def outcome(verdict: TestResult) -> str:
    if not verdict.failure:
        return "Passed"
    return "Partly met" if verdict.share else "Failed"


def evidence(failure: Failure) -> list[tuple[str, str]]:
    """The labelled values that go with its message."""
    is_call = "(" in failure.call
    rows = [("Call" if is_call else "Name", failure.call), *failure.inputs]
    rows += [("Printed", failure.printed), ("Came back" if is_call else "Value", failure.got)]
    rows += [("Compared", failure.compared), ("Expected", failure.expected)]
    return [(label, value) for label, value in rows if value]


def repeats(verdicts: Iterable[TestResult]) -> Iterator[tuple[TestResult, bool]]:
    """Each, with whether it failed just as the one before it did."""
    before = None
    for verdict in verdicts:
        yield verdict, bool(before) and verdict.failure == before
        before = verdict.failure


def tally(results: Iterable[Result]) -> list[str]:
    """What the class's notebooks asked for and did not get, commonest first."""
    counts = Counter(note for result in results for note in result.notes)
    return [
        f"{count} of the notebooks {_FOR_STAFF[note.kind].format(note.subject)}."
        for note, count in counts.most_common(10)
    ]


def points_of(grade: Grade | None) -> str:
    if not grade:
        return "no submission"
    return (
        grade.state.value
        if grade.total is None
        else f"{points(grade.total)} / {points(grade.out_of)}"
    )


def what_changed(change: GradeChange) -> str:
    """Name each part of a grade that differs, with what it was and is."""
    before, after = change.before, change.after
    if not before or not after:
        return ""
    parts = ["another attempt counts"] if before.attempt.id != after.attempt.id else []
    if change.taken_from:
        old, new = (" and ".join(map(str, each)) for each in (change.taken_from, change.given_to))
        parts.append(f"no longer the work of {old}" + (f", but of {new}" if new else ""))
    if before.total is not None and after.total is not None:
        for question in before.scores | after.scores:
            old, new = (points(each.scores.get(question)) or "none" for each in (before, after))
            parts += [f"{question} {old} -> {new}"] if old != new else []
        if before.penalty != after.penalty:
            parts.append(f"late penalty {points(before.penalty)} -> {points(after.penalty)}")
    return ", ".join(parts)


def change(change: GradeChange) -> str:
    line = f"{change.student}: {points_of(change.before)} -> {points_of(change.after)}"
    return f"{line} ({parts})" if (parts := what_changed(change)) else line


def adjustment(adjustment: Adjustment, deadline: Deadline) -> str:
    """Describe one for the record, or return "" if its event's summary says it all."""
    match adjustment:
        case Mark():
            return f"Mark of `{adjustment.question}`: {points(adjustment.points)}"
        case Override() | Total():
            old = adjustment.replaced
            instead = "" if old is None else f", in place of {points(old)}"
            what = question_of(adjustment) or "total"
            return f"Override of `{what}`: {points(adjustment.points)}{instead}"
        case Extension(until=None, lms=lms) if lms:
            return f"Extension removed in {lms.title()}"
        case Extension(until=until, lms=lms) if until and lms:
            return f"Extension until {deadline.shown(until)}, from {lms.title()}"
        case Extension(until=until):
            return f"Extension until {deadline.shown(until)}" if until else "Lateness waived"
        case Excuse():
            return "Excused"
        case TimeSent(time=time):
            return f"Handed in at {deadline.shown(time)}"
        case Withdrawal(of="total"):
            return "Override of `total` withdrawn"
        case Withdrawal(of=kind, question=question):
            return f"{kind.capitalize()}{f' of `{question}`' if question else ''} withdrawn"
    return ""


def late_policy(deadline: Deadline) -> str:
    """Tell a student what lateness would cost them, or return "" if it costs nothing here."""
    if not deadline.has_penalty:
        return ""
    late = deadline.late
    cap = "" if late.max_percent is None else f", up to {points(late.max_percent)}%"
    sentences = [
        f"Each day late, or part of one, costs {points(late.percent_per_day)}% of the maximum{cap}."
    ]
    if late.grace_minutes:
        sentences.append(f"The first {counted(late.grace_minutes, 'minute')} are free.")
    if deadline.slip_days:
        sentences.append(f"You have {counted(deadline.slip_days, 'slip day')} left, used first.")
    return " ".join(sentences)


def lateness(late: Lateness) -> str:
    """Finish a sentence that begins "It is"."""
    costs = [f"uses {counted(late.slip_days, 'slip day')}"] * bool(late.slip_days)
    costs += [f"costs {points(late.percent)}% of the maximum"] * bool(late.percent)
    return f"{counted(late.days, 'day')} late" + (f", which {' and '.join(costs)}" if costs else "")
