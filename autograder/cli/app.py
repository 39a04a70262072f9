"""The commands and their options. Each imports what it needs, so that `--help` is instant."""

import getpass
import io
import sqlite3
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from autograder.errors import GraderError, UserError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
canvas = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(canvas, name="canvas", help="Fetch from and push to Canvas, with CANVAS_TOKEN set.")
students = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(students, name="students", help="List, add, merge, separate and drop people.")


_Assignment = Annotated[
    str,
    typer.Argument(
        metavar="ASSIGNMENT",
        help="A name in grading.yml, or the path of an otter master notebook or autograder.zip.",
    ),
]
_OneOrAll = Annotated[
    str | None, typer.Argument(metavar="[ASSIGNMENT]", help="Without it, all of them.")
]
_Reports = Annotated[Path | None, typer.Option(metavar="DIR", help="Default: results/ASSIGNMENT.")]
_Roster = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The gradebook, as the LMS exported it.")
]
_ZeroMissing = Annotated[
    bool, typer.Option("--zero-missing", help="Give zero to those who sent nothing.")
]
_NoSandbox = Annotated[
    bool, typer.Option("--no-sandbox", help="Let students' code do all that you can do.")
]
_Jobs = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="How many at once. Default: every core.")
]
_Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
]
_Student = Annotated[str, typer.Argument(metavar="STUDENT", help="A name, an id or an email.")]
_Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
_Address = Annotated[str, typer.Argument(metavar="URL", help="Of the assignment's page in Canvas.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("autograder", version("sealed-autograder"))
        raise typer.Exit


def _positive(number: float | None) -> float | None:
    if number is not None and not 0 < number < float("inf"):
        raise typer.BadParameter("give a number above zero, like 30.")
    return number


_TimeLimit = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", callback=_positive, help="CPU time for a cell or a test."),
]


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Grade data-science notebooks against hidden tests, in a sandbox."""


@app.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path(
        "results/demo"
    ),
) -> None:
    """Grade a generated class on the bundled course."""
    from autograder.cli.demo import run_demo

    run_demo(out)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    blank: Annotated[bool, typer.Option("--blank", help="With no assignments.")] = False,
    earlier: Annotated[
        Path | None, typer.Option("--from", metavar="COURSE", help="As next term of this one.")
    ] = None,
) -> None:
    """Start a course, empty, from the bundled one or from last term's, with a fresh seed."""
    from autograder.cli.author import init_course

    init_course(folder, blank=blank, earlier=earlier)


@app.command()
def new(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    solved: Annotated[
        Path | None,
        typer.Option("--from", metavar="NOTEBOOK", help="With its answers marked `# SOLUTION`."),
    ] = None,
) -> None:
    """Add an assignment: a small example, or one drafted from a solved notebook."""
    from autograder.cli.author import add_assignment

    add_assignment(name, solved)


@app.command()
def release(assignment: _OneOrAll = None) -> None:
    """Make the students' copy from the reference."""
    from autograder.cli.author import release_assignments

    release_assignments(assignment)


@app.command()
def verify(assignment: _OneOrAll = None) -> None:
    """Prove the tests: right answers pass, stubs and known mistakes do not, nothing leaks."""
    from autograder.cli.verify import print_proof
    from autograder.course.assignment import Course
    from autograder.grading.local import cores

    assignments = Course.find(Path.cwd()).assignments(assignment)
    proved = [print_proof(each, cores()) for each in assignments]
    raise typer.Exit(0 if all(proved) else 1)


@app.command()
def grade(
    assignment: _Assignment,
    submissions: Annotated[
        list[Path],
        typer.Argument(
            metavar="SUBMISSIONS...", help="Notebooks, folders, zips or an LMS's download."
        ),
    ],
    out: _Reports = None,
    jobs: _Jobs = None,
    time_limit: _TimeLimit = None,
    roster: _Roster = None,
    no_sandbox: _NoSandbox = False,
    scheduler: _Scheduler = None,
    force: Annotated[
        bool, typer.Option("--force", help="Take them even if they look like other work.")
    ] = False,
) -> None:
    """Grade submissions, and write grades.csv, feedback and a class report."""
    from autograder.grading.launch import launch_judge

    judge = None if scheduler else launch_judge()  # its imports go on beside those below
    from autograder.cli.grade import Batch, grade_class
    from autograder.cli.run import Options
    from autograder.course.locate import locate
    from autograder.lms.systems import read_roster

    found = locate(assignment)
    batch = Batch(submissions, read_roster(roster) if roster else None, time_limit, force)
    grade_class(found, batch, Options(out, jobs, not no_sandbox, scheduler, judge))


@app.command()
def regrade(
    assignment: _Assignment,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[STUDENT]...", help="Without any, everyone.")
    ] = None,
    out: _Reports = None,
    jobs: _Jobs = None,
    time_limit: _TimeLimit = None,
    no_sandbox: _NoSandbox = False,
    scheduler: _Scheduler = None,
) -> None:
    """Grade stored attempts again, and list whose grade changed."""
    from autograder.cli import revise
    from autograder.cli.run import Options
    from autograder.course.locate import locate

    options = Options(out, jobs, not no_sandbox, scheduler)
    revise.regrade(locate(assignment), names or [], time_limit, options)


@app.command()
def undo(
    assignment: _Assignment,
    event: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Another event, from `history`.")
    ] = None,
    out: _Reports = None,
    no_sandbox: _NoSandbox = False,
) -> None:
    """Take back the last batch of submissions, from `grade` or from the app."""
    from autograder.cli import revise
    from autograder.cli.run import Options
    from autograder.course.locate import locate

    revise.undo(locate(assignment), event, Options(out, confined=not no_sandbox))


@app.command()
def accept(
    assignment: _Assignment,
    students: Annotated[
        list[str] | None, typer.Argument(help="Only theirs. By default, everyone's.")
    ] = None,
    yes: _Yes = False,
    out: _Reports = None,
    no_sandbox: _NoSandbox = False,
) -> None:
    """List the changes to published grades, ask, and let students see them."""
    from autograder.cli import revise
    from autograder.cli.run import Options
    from autograder.course.locate import locate

    options = Options(out, confined=not no_sandbox)
    revise.accept(locate(assignment), students or [], options, ask=not yes)


@app.command()
def attempts(
    assignment: _Assignment,
    student: _Student,
    choose: Annotated[int | None, typer.Option(metavar="N", min=1, help="Make it count.")] = None,
    set_aside: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Keep it from counting.")
    ] = None,
    restore: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Let it count again.")
    ] = None,
    out: _Reports = None,
    no_sandbox: _NoSandbox = False,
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
def totals(
    out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A .csv or .xlsx. Default: in results/.")
    ] = None,
) -> None:
    """Write one table of students by assignments, with the course total."""
    from autograder.cli.totals import write_totals
    from autograder.course.assignment import Course

    write_totals(Course.find(Path.cwd()), out)


@app.command()
def history(assignment: _Assignment) -> None:
    """List what has been done, and whose grade each thing changed."""
    from autograder.cli import revise
    from autograder.course.locate import locate

    revise.history(locate(assignment))


@app.command()
def mark(
    assignment: _Assignment,
    sheet: Annotated[
        Path, typer.Argument(metavar="SHEET", help="A copy of grades.csv, filled in.")
    ],
    out: _Reports = None,
    no_sandbox: _NoSandbox = False,
) -> None:
    """Store the marks for questions that are marked by hand."""
    from autograder.cli.mark import mark_class
    from autograder.cli.run import Options
    from autograder.course.locate import locate

    mark_class(locate(assignment), sheet, Options(out, confined=not no_sandbox))


@app.command()
def export(
    assignment: _Assignment,
    to: Annotated[
        str,
        typer.Option(
            metavar="FORMAT",
            help="canvas, moodle, blackboard, brightspace, csv, xlsx, otter or gradescope.",
        ),
    ],
    roster: _Roster = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the assignment's title.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Default: in results/ASSIGNMENT.")
    ] = None,
    out_of: Annotated[
        float | None,
        typer.Option(metavar="POINTS", callback=_positive, help="If the column does not say."),
    ] = None,
    zero_missing: _ZeroMissing = False,
    feedback: Annotated[
        bool, typer.Option("--feedback", help="Also write the zip of feedback that the LMS takes.")
    ] = False,
) -> None:
    """Write grades for an LMS, or the whole breakdown."""
    from autograder.cli.export import write_export
    from autograder.course.locate import locate
    from autograder.lms.export import Request

    request = Request(getpass.getuser(), roster, column, out_of, zero_missing, feedback)
    write_export(locate(assignment), to, request, out)


@app.command()
def similar(
    assignment: _Assignment,
    earlier: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="An earlier term's course folder, or its submissions."),
    ] = None,
    out: _Reports = None,
) -> None:
    """Rank pairs of students whose work is unusually alike, for you to judge."""
    from autograder.cli.similar import write_similar
    from autograder.course.locate import locate

    write_similar(locate(assignment), earlier or [], out)


@app.command()
def serve(
    assignments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ASSIGNMENT]...", help="Without any, all in grading.yml."),
    ] = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535)] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="To listen on. Prefer a TLS proxy to another.")
    ] = "127.0.0.1",
    no_sandbox: _NoSandbox = False,
) -> None:
    """Run the web app: students submit, and staff review, mark and publish."""
    from autograder.cli.serve import run_server

    run_server(assignments or [], host, port, confined=not no_sandbox)


@students.command("list")
def list_students(search: Annotated[str, typer.Argument(metavar="[SEARCH]")] = "") -> None:
    """List everyone, with each name and id that they go by."""
    from autograder.cli.students import show

    show(search)


@students.command()
def add(roster: Annotated[Path, typer.Argument(metavar="ROSTER")]) -> None:
    """Add the people on a roster. Those who are known already stay one person."""
    from autograder.cli.students import add

    add(roster)


@students.command()
def merge(student: _Student, into: Annotated[str, typer.Argument(metavar="INTO")]) -> None:
    """Make two people one, in every assignment."""
    from autograder.cli.students import merge

    merge(student, into)


@students.command()
def separate(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Make the work or roster rows of this name a person of their own."""
    from autograder.cli.students import separate

    separate(name)


@students.command()
def drop(student: _Student) -> None:
    """Take somebody out of every list and export. Their work is kept."""
    from autograder.cli.students import set_dropped

    set_dropped(student, is_dropped=True)


@students.command()
def restore(student: _Student) -> None:
    """Bring back somebody who was dropped."""
    from autograder.cli.students import set_dropped

    set_dropped(student, is_dropped=False)


@canvas.callback()
def _need_canvasapi() -> None:
    if not find_spec("canvasapi"):
        raise UserError("This needs canvasapi. Run: pip install 'sealed-autograder[canvas]'")


@canvas.command()
def fetch(address: _Address, folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Download every attempt, with its time, into a folder for `grade`."""
    from autograder.cli.canvas import fetch

    fetch(address, folder)


@canvas.command()
def push(
    assignment: _Assignment,
    address: _Address,
    zero_missing: _ZeroMissing = False,
    feedback: Annotated[bool, typer.Option(help="Attach each feedback page to a comment.")] = True,
    yes: _Yes = False,
) -> None:
    """Show what would change, ask, and send grades and feedback."""
    from autograder.cli.canvas import push
    from autograder.course.locate import locate

    push(locate(assignment), address, zero_missing=zero_missing, feedback=feedback, ask=not yes)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # which may not be able to spell every name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="autograder")
    except (UserError, GraderError) as error:
        sys.exit(str(error))
    except sqlite3.Error as error:
        sys.exit(f"The gradebook cannot be used: {error}. Put that right and run this again.")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"{place}{error.strerror or error}. Put that right and run this again.")
