"""`regrade`, `undo`, `accept`, `attempts` and `history`: looking at stored grades again."""

import typer

from autograder.cli.env import print_environment
from autograder.cli.grade import print_concerns
from autograder.cli.run import Options, changing, start
from autograder.cli.terminal import say
from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.gradebook.book import open_book
from autograder.gradebook.staff_actions import AttemptAction, act_on_attempt, undo_last_batch
from autograder.grading import regrading
from autograder.lms.summary import listed
from autograder.reports import words
from autograder.reports.attempts import attempt_rows
from autograder.results import printable


def regrade(
    assignment: Assignment, names: list[str], seconds: float | None, options: Options
) -> None:
    with start(assignment, options) as run:
        book = run.book
        if not any(each.attempts for each in book.work().students):
            raise UserError(f"`{book.name}` has no work to regrade. Run `autograder grade` first.")
        students = [book.find(name) for name in names]
        if empty := [each.student for each in students if not each.eligible]:
            raise UserError(f"{empty[0]} has no attempt at `{book.name}` that could count.")
        print_environment(book.assignment)
        run.service.prove()
        with book.gradebook.db.transaction():
            regrading.regrade(book, run.actor, students or None, seconds)
            run.service.prepare()
        run.finish()
        print_concerns(book.grades([each.identity for each in students] or None))
        run.print_ending()


def undo(assignment: Assignment, event: int | None, options: Options) -> None:
    with changing(assignment, options) as run:
        book = run.book
        done = book.undo(event, run.actor) if event else undo_last_batch(book, run.actor)
        new = book.gradebook.events.get(done)
        print(f"{new.summary}.")
        if new.can_be_undone:
            print(f"To bring it back, run `undo` with `--event {done}`.")


def accept(assignment: Assignment, names: list[str], options: Options, *, ask: bool) -> None:
    with changing(assignment, options) as run:
        revision, pending = run.book.history.revision, run.book.publication.pending()
        if names:
            theirs = {sender for name in names for sender in run.book.find(name).senders}
            pending = [each for each in pending if each.senders & theirs]
        if not pending:
            print("No change waits to be accepted.")
            return
        say(listed("These published grades would change", map(words.change, pending)))
        if ask:
            typer.confirm("Accept them?", abort=True)
        accepted = run.book.accept(revision, run.actor, {each.student for each in pending})
        print(f"Accepted {words.counted(accepted, 'change')}.")


def attempts(
    assignment: Assignment, student: str, actions: dict[AttemptAction, int], options: Options
) -> None:
    """Carry out the actions, each on the attempt of that number, and list the attempts."""
    if actions:
        with changing(assignment, options) as run:
            for action, number in actions.items():
                work = run.book.find(student)
                attempt = work.attempts[number - 1].id if number <= len(work.attempts) else 0
                act_on_attempt(run.book, work, attempt, action, run.actor)
    with open_book(assignment) as book:
        work = book.find(student)
        print(printable(f"{work.student} has {words.counted(len(work.attempts), 'attempt')}."))
        for row in attempt_rows(book, work):
            facts = row.time, row.way, row.outcome, row.remark
            print(printable(f"  {row.number}. {', '.join(filter(None, facts))}"))


def history(assignment: Assignment) -> None:
    """Oldest first, so that the newest is next to the prompt."""
    with open_book(assignment) as book:
        book.require_work()
        deadline = book.policy.deadline
        for event in reversed(book.gradebook.events.of(book.name)):
            by, undone = event.actor and f" ({event.actor})", " [undone]" * event.is_undone
            print(
                printable(f"{event.id}. {deadline.shown(event.time)} {event.summary}{by}{undone}")
            )
            for change in book.history.changes([event.id]):
                print(printable(f"    {words.change(change)}"))
