"""Getting results out."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.commands.parameters import (
    AssignmentArgument,
    ReportsOption,
    RosterOption,
    ZeroMissingOption,
    positive,
)

app = typer.Typer()


@app.command()
def export(
    assignment: AssignmentArgument,
    to: Annotated[
        str,
        typer.Option(
            metavar="FORMAT",
            help="canvas, moodle, blackboard, brightspace, csv, xlsx, otter, nbgrader "
            "or gradescope.",
        ),
    ],
    roster: RosterOption = None,
    column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the assignment's title.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Default: in results/ASSIGNMENT.")
    ] = None,
    out_of: Annotated[
        float | None,
        typer.Option(metavar="POINTS", callback=positive, help="If the column does not say."),
    ] = None,
    zero_missing: ZeroMissingOption = False,
    feedback: Annotated[
        bool, typer.Option("--feedback", help="Also write the zip of feedback that the LMS takes.")
    ] = False,
    timeout: Annotated[
        int | None,
        typer.Option(metavar="MINUTES", min=1, max=40, help="As set on Gradescope. Default: 10."),
    ] = None,
) -> None:
    """Write grades for an LMS, or the whole breakdown."""
    from autograder.cli.export import write_export
    from autograder.course.locate import locate
    from autograder.lms.export import Request

    request = Request(getpass.getuser(), roster, column, out_of, zero_missing, feedback, timeout)
    write_export(locate(assignment), to, request, out)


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
def similar(
    assignment: AssignmentArgument,
    earlier: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="An earlier term's course folder, or its submissions."),
    ] = None,
    out: ReportsOption = None,
) -> None:
    """Rank pairs of students whose work is unusually alike, for you to judge."""
    from autograder.cli.similar import write_similar
    from autograder.course.locate import locate

    write_similar(locate(assignment), earlier or [], out)
