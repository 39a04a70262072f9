"""`canvas`, which uses Canvas's API."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.commands.parameters import (
    AddressArgument,
    AssignmentArgument,
    YesOption,
    ZeroMissingOption,
)

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@app.callback()
def _need_canvasapi() -> None:
    from autograder.installation import require_extra

    require_extra("canvas", "canvasapi", "`autograder canvas`")


@app.command()
def fetch(address: AddressArgument, folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Download every attempt, with its time, into a folder for `grade`."""
    from autograder.cli.canvas import fetch

    fetch(address, folder)


@app.command()
def push(
    assignment: AssignmentArgument,
    address: AddressArgument,
    zero_missing: ZeroMissingOption = False,
    feedback: Annotated[bool, typer.Option(help="Attach each feedback page to a comment.")] = True,
    yes: YesOption = False,
) -> None:
    """Show what would change, ask, and send grades and feedback."""
    from autograder.cli.canvas import push
    from autograder.course.locate import locate

    push(locate(assignment), address, zero_missing=zero_missing, feedback=feedback, ask=not yes)
