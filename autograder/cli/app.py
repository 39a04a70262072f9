"""The commands and their options. Each imports what it needs, so that `--help` is instant."""

import sqlite3
import sys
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


_Assignment = Annotated[
    str,
    typer.Argument(
        metavar="ASSIGNMENT",
        help="A name in grading.yml, or the path of an otter master notebook or autograder.zip.",
    ),
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("autograder", version("sealed-autograder"))
        raise typer.Exit


def _positive(seconds: float | None) -> float | None:
    if seconds is not None and not 0 < seconds < float("inf"):
        raise typer.BadParameter("give a number of seconds above zero, like 30.")
    return seconds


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
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Start a course from the bundled one, with a fresh seed."""
    from autograder.course.starter import start_course

    start_course(folder)
    print(f"Started a course in {folder}. Hand out assignments/least_squares, and then there run:")
    print("  autograder grade least_squares SUBMISSIONS")


@app.command()
def release(
    assignment: Annotated[
        str | None, typer.Argument(metavar="[ASSIGNMENT]", help="Without it, all of them.")
    ] = None,
) -> None:
    """Make the students' copy from the reference."""
    from autograder.course import release
    from autograder.course.layout import Course

    course = Course.find(Path.cwd())
    for each in map(course.assignment, [assignment] if assignment else course.names):
        release.release(each)
        print("Wrote", each.handout.parent.relative_to(course.root))


@app.command()
def grade(
    assignment: _Assignment,
    submissions: Annotated[
        list[Path],
        typer.Argument(metavar="SUBMISSIONS...", help="Notebooks, .py files, folders or zips."),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: results/ASSIGNMENT.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="How many at once. Default: every core.")
    ] = None,
    time_limit: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", callback=_positive, help="CPU time for a cell or a test."),
    ] = None,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Let students' code do all that you can do.")
    ] = False,
) -> None:
    """Grade submissions, and write grades.csv, feedback and a class report."""
    from autograder.cli.grade import Options, grade_class, print_summary
    from autograder.course.locate import locate
    from autograder.gradebook.store import FILENAME

    found = locate(assignment)
    out = out or found.root / "results" / found.name
    options = Options(out, found.root / FILENAME, jobs, time_limit, confined=not no_sandbox)
    print_summary(grade_class(found, submissions, options), out)


def main() -> None:
    try:
        app(prog_name="autograder")
    except (UserError, GraderError) as error:
        sys.exit(str(error))
    except sqlite3.Error as error:
        sys.exit(f"The gradebook cannot be used: {error}. Put that right and run this again.")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"{place}{error.strerror or error}. Put that right and run this again.")
