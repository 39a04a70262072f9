"""Grading work, and changing grades afterwards."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.commands.parameters import (
    AssignmentArgument,
    JobsOption,
    NoSandboxOption,
    PythonOption,
    ReportsOption,
    RosterOption,
    SchedulerOption,
    StudentArgument,
    TimeLimitOption,
    YesOption,
)

app = typer.Typer()

_Students = Annotated[
    list[str] | None, typer.Argument(metavar="STUDENT", help="Without any, everyone.")
]


@app.command()
def grade(
    assignment: AssignmentArgument,
    submissions: Annotated[
        list[Path],
        typer.Argument(metavar="SUBMISSION", help="Notebooks, folders, zips or an LMS's download."),
    ],
    out: ReportsOption = None,
    jobs: JobsOption = None,
    time_limit: TimeLimitOption = None,
    roster: RosterOption = None,
    no_sandbox: NoSandboxOption = False,
    scheduler: SchedulerOption = None,
    python: PythonOption = None,
    force: Annotated[
        bool, typer.Option("--force", help="Take them even if they look like other work.")
    ] = False,
) -> None:
    """Grade submissions, and write grades.csv, feedback and a class report."""
    from autograder.grading.launch import launch_judge

    judge = None if scheduler or python else launch_judge()  # its imports go on beside those below
    from autograder.cli.grade import grade_class, read_batch
    from autograder.cli.run import Options
    from autograder.course.locate import locate
    from autograder.lms.systems import read_roster

    found = locate(assignment).with_python(python)
    batch = read_batch(found, submissions, read_roster(roster) if roster else None, out)
    options = Options(out, jobs, not no_sandbox, scheduler, judge)
    grade_class(found, batch, options, time_limit, is_forced=force)


@app.command()
def regrade(
    assignment: AssignmentArgument,
    names: _Students = None,
    out: ReportsOption = None,
    jobs: JobsOption = None,
    time_limit: TimeLimitOption = None,
    no_sandbox: NoSandboxOption = False,
    scheduler: SchedulerOption = None,
    python: PythonOption = None,
) -> None:
    """Grade stored attempts again, and list whose grade changed."""
    from autograder.cli import revise
    from autograder.cli.run import Options
    from autograder.course.locate import locate

    options = Options(out, jobs, not no_sandbox, scheduler)
    revise.regrade(locate(assignment).with_python(python), names or [], time_limit, options)


@app.command()
def undo(
    assignment: AssignmentArgument,
    event: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Another event, from `history`.")
    ] = None,
    out: ReportsOption = None,
    no_sandbox: NoSandboxOption = False,
) -> None:
    """Take back the last batch of submissions, from `grade` or from the app."""
    from autograder.cli import revise
    from autograder.cli.run import Options
    from autograder.course.locate import locate

    revise.undo(locate(assignment), event, Options(out, confined=not no_sandbox))


@app.command()
def accept(
    assignment: AssignmentArgument,
    names: _Students = None,
    yes: YesOption = False,
    out: ReportsOption = None,
    no_sandbox: NoSandboxOption = False,
) -> None:
    """List the changes to published grades, ask, and let students see them."""
    from autograder.cli import revise
    from autograder.cli.run import Options
    from autograder.course.locate import locate

    options = Options(out, confined=not no_sandbox)
    revise.accept(locate(assignment), names or [], options, ask=not yes)


@app.command()
def attempts(
    assignment: AssignmentArgument,
    student: StudentArgument,
    choose: Annotated[int | None, typer.Option(metavar="N", min=1, help="Make it count.")] = None,
    set_aside: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Keep it from counting.")
    ] = None,
    restore: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Let it count again.")
    ] = None,
    out: ReportsOption = None,
    no_sandbox: NoSandboxOption = False,
) -> None:
    """List a student's attempts, and choose one or set one aside."""
    from autograder.cli import revise
    from autograder.cli.run import Options
    from autograder.course.locate import locate
    from autograder.gradebook.staff_actions import AttemptAction

    numbers = zip(AttemptAction, (choose, set_aside, restore), strict=True)
    actions = {action: number for action, number in numbers if number}
    revise.attempts(locate(assignment), student, actions, Options(out, confined=not no_sandbox))


@app.command()
def doctor(python: PythonOption = None) -> None:
    """Say what this machine can confine and run, and what to do about the rest."""
    from autograder.cli.doctor import print_checkup

    raise typer.Exit(0 if print_checkup(python) else 1)


@app.command()
def history(assignment: AssignmentArgument) -> None:
    """List what has been done, and whose grade each thing changed."""
    from autograder.cli import revise
    from autograder.course.locate import locate

    revise.history(locate(assignment))


@app.command()
def mark(
    assignment: AssignmentArgument,
    sheet: Annotated[
        Path, typer.Argument(metavar="SHEET", help="A copy of grades.csv, filled in.")
    ],
    out: ReportsOption = None,
    no_sandbox: NoSandboxOption = False,
) -> None:
    """Store the marks for questions that are marked by hand."""
    from autograder.cli.mark import mark_class
    from autograder.cli.run import Options
    from autograder.course.locate import locate

    mark_class(locate(assignment), sheet, Options(out, confined=not no_sandbox))


@app.command()
def serve(
    assignments: Annotated[
        list[str] | None,
        typer.Argument(metavar="ASSIGNMENT", help="Without any, all in grading.yml."),
    ] = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535)] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="To listen on. Prefer a TLS proxy to another.")
    ] = "127.0.0.1",
    no_sandbox: NoSandboxOption = False,
    python: PythonOption = None,
) -> None:
    """Run the web app: students submit, and staff review, mark and publish."""
    from autograder.cli.serve import run_server

    run_server(assignments or [], host, port, python, confined=not no_sandbox)
