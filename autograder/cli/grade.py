"""`grade`: from paths to reports, with a summary in the terminal."""

import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from autograder.cli.env import print_environment
from autograder.cli.run import Options, Run, start
from autograder.cli.terminal import say
from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.gradebook.class_grades import ClassGrades
from autograder.grading import intake, regrading
from autograder.lms import summary
from autograder.lms.batches import Batch
from autograder.lms.interface import Roster
from autograder.lms.roster_grades import RosterGrades
from autograder.reports import causes, concerns, text, words
from autograder.reports.score import score_report
from autograder.results import abridged
from autograder.submissions.discovery import RawSubmission

_MAX_CONCERNS = 20


def read_batch(
    assignment: Assignment, paths: list[Path], roster: Roster | None, out: Path | None
) -> Batch:
    out = out or assignment.results
    batch = Batch.read(assignment, paths, roster, Path(os.path.abspath(out)))
    for path in (each.resolve() for each in paths):
        if path == out.resolve() or assignment.master.path.is_relative_to(path):
            raise UserError(
                f"{path} holds the assignment or its results, which are nobody's submission. "
                "Put the submissions in a folder of their own."
            )
    return batch


def grade_class(
    assignment: Assignment,
    batch: Batch,
    options: Options,
    seconds: float | None = None,
    *,
    is_forced: bool = False,
) -> ClassGrades:
    """Return the grades of those in the batch. If forced, it is taken whatever it looks like."""
    with start(assignment, options, batch.paths) as run:
        print_environment(run.book.assignment)
        stored = _store(run, batch.submissions, is_forced=is_forced)
        book, given = run.book, {each.submission for each in stored}
        with book.gradebook.db.transaction():
            run.service.prepare()
            rows, remarks = batch.record(book, stored, run.actor)
            say(remarks)
            regrading.regrade_outdated(run.service, given, run.actor, seconds)
            queued = {each.submission for each in book.gradebook.queue.entries(book.name)}
        labels = {each.sender for each in stored}
        senders = {i.id for p in book.people for i in p.senders(book.name) if i.label in labels}
        run.finish(senders)

        everyone = book.grades()
        graded = everyone.only(senders)
        if len(graded.grades) == 1:
            print(text.score_report(score_report(graded, *graded.grades.values())), end="\n\n")
        _print_summary(graded, reused=len(given - queued))
        if notice := graded.scheme.notice:
            print(notice)
        run.print_ending()
        if batch.roster:
            matched = RosterGrades.of(everyone, batch.roster, rows)
            say(summary.listed("Did not submit", matched.absent), summary.roster_remarks(matched))
        else:
            say(
                summary.unmatched({s: graded.why_unmatched(p) for s, p in graded.unmatched.items()})
            )
    return graded


def _store(run: Run, submissions: list[RawSubmission], *, is_forced: bool) -> list[intake.Stored]:
    """Store the files while the tests are proved. If the solution fails them, nothing counts."""
    with ThreadPoolExecutor(1) as pool:
        try:
            proof = pool.submit(run.service.prove)
            if not is_forced:
                intake.check_batch(run.book, submissions, "If it is, add --force.")
            stored = intake.store_files(run.book, submissions)
            proof.result()
        except BaseException:
            run.service.close()
            raise
    return stored


def _print_summary(graded: ClassGrades, reused: int) -> None:
    scores = graded.totals
    line = f"{graded.title}: {len(scores)} of {len(graded.grades)} scored"
    if scores:
        median, maximum = statistics.median(scores), graded.out_of
        line += f", median {words.points(median)} of {words.points(maximum)}"
    print(line + (f" ({reused} unchanged since the last run)." if reused else "."))

    scored = [each for each in graded.grades.values() if each.total is not None]
    if waiting := dict.fromkeys(question for each in scored for question in each.waiting):
        print(f"Waiting for a mark, and not in the totals: {', '.join(waiting)}.")
        print("Mark them in `autograder serve`, or in a copy of grades.csv for `autograder mark`.")
    print_concerns(graded)
    say([*causes.contradictions(graded), *causes.hard_tests(graded)])
    say(filter(None, [concerns.same_files(graded)]))
    for line in (*words.tally(graded.results.values()), *graded.remarks):
        print(" ".join(line.split()))


def print_concerns(graded: ClassGrades) -> None:
    found = list(concerns.in_class(graded).items())
    if found:
        print("Needs a look:")
    for student, why in found[:_MAX_CONCERNS]:
        line = f"{student} ({graded.grades[student].state}): {why}"
        print(" ", abridged(" ".join(line.split()), 200))
    if len(found) > _MAX_CONCERNS:
        print(f"  and {len(found) - _MAX_CONCERNS} more, in the class report.")
