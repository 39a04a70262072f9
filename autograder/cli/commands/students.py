"""`students`, for who is who."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.commands.parameters import StudentArgument

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@app.command("list")
def list_students(search: Annotated[str, typer.Argument(metavar="SEARCH")] = "") -> None:
    """List everyone, with each name and id that they go by."""
    from autograder.cli.students import show

    show(search)


@app.command()
def add(roster: Annotated[Path, typer.Argument(metavar="ROSTER")]) -> None:
    """Add the people on a roster. Those who are known already stay one person."""
    from autograder.cli.students import add

    add(roster)


@app.command()
def merge(student: StudentArgument, into: Annotated[str, typer.Argument(metavar="INTO")]) -> None:
    """Make two people one, in every assignment."""
    from autograder.cli.students import merge

    merge(student, into)


@app.command()
def separate(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Make the work or roster rows of this name a person of their own."""
    from autograder.cli.students import separate

    separate(name)


@app.command()
def drop(student: StudentArgument) -> None:
    """Take somebody out of every list and export. Their work is kept."""
    from autograder.cli.students import set_dropped

    set_dropped(student, is_dropped=True)


@app.command()
def restore(student: StudentArgument) -> None:
    """Bring back somebody who was dropped."""
    from autograder.cli.students import set_dropped

    set_dropped(student, is_dropped=False)
