"""Puts the commands together, and turns their errors into messages."""

import io
import sqlite3
import sys
from typing import Annotated

import typer

from autograder.cli.commands import authoring, canvas, grading, results, students
from autograder.errors import GraderError, UserError
from autograder.startup import skip_unused_imports

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(authoring.app)
app.add_typer(grading.app)
app.add_typer(results.app)
app.add_typer(students.app, name="students", help="List, add, merge, separate and drop people.")
app.add_typer(
    canvas.app, name="canvas", help="Fetch from and push to Canvas, with CANVAS_TOKEN set."
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        from autograder.installation import DISTRIBUTION

        print("autograder", version(DISTRIBUTION))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Grade data-science notebooks against hidden tests, in a sandbox."""


def main() -> None:
    skip_unused_imports()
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
