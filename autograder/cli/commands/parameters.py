"""The arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer


def positive(number: float | None) -> float | None:
    if number is not None and not 0 < number < float("inf"):
        raise typer.BadParameter("give a number above zero, like 30.")
    return number


AssignmentArgument = Annotated[
    str,
    typer.Argument(
        metavar="ASSIGNMENT",
        help="A name in grading.yml, an otter master or autograder.zip, or nbgrader's source/NAME.",
    ),
]
OneOrAllArgument = Annotated[
    str | None, typer.Argument(metavar="ASSIGNMENT", help="Without it, all of them.")
]
ReportsOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Default: results/ASSIGNMENT.")
]
RosterOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The gradebook, as the LMS exported it.")
]
ZeroMissingOption = Annotated[
    bool, typer.Option("--zero-missing", help="Give zero to those who sent nothing.")
]
NoSandboxOption = Annotated[
    bool, typer.Option("--no-sandbox", help="Let students' code do all that you can do.")
]
JobsOption = Annotated[
    int | None, typer.Option(metavar="N", min=1, help="How many at once. Default: as many as fit.")
]
PythonOption = Annotated[
    Path | None, typer.Option(metavar="PATH", help="Run notebooks and tests in this environment.")
]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask cluster.")
]
StudentArgument = Annotated[
    str, typer.Argument(metavar="STUDENT", help="A name, an id or an email.")
]
YesOption = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]
AddressArgument = Annotated[
    str, typer.Argument(metavar="URL", help="Of the assignment's page in Canvas.")
]
TimeLimitOption = Annotated[
    float | None,
    typer.Option(metavar="SECONDS", callback=positive, help="CPU time for a cell or a test."),
]
