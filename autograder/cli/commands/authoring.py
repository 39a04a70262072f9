"""Starting a course, and writing its assignments."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.commands.parameters import AssignmentArgument, OneOrAllArgument, PythonOption

app = typer.Typer()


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
    python: PythonOption = None,
) -> None:
    """Add an assignment: a small example, or one drafted from a solved notebook."""
    from autograder.cli.author import add_assignment

    add_assignment(name, solved, python)


@app.command()
def release(assignment: OneOrAllArgument = None, python: PythonOption = None) -> None:
    """Make the students' copy from the reference."""
    from autograder.cli.author import release_assignments

    release_assignments(assignment, python)


@app.command()
def env(assignment: AssignmentArgument) -> None:
    """Build an environment from the assignment's requirements, for later commands to use."""
    from autograder.cli.env import build_environment
    from autograder.course.locate import locate

    build_environment(locate(assignment))


@app.command()
def verify(assignment: OneOrAllArgument = None, python: PythonOption = None) -> None:
    """Prove the tests: right answers pass, stubs and known mistakes do not, nothing leaks."""
    from autograder.cli.verify import print_proof
    from autograder.course.assignment import Course
    from autograder.grading.capacity import default_jobs

    assignments = Course.find(Path.cwd()).assignments(assignment)
    proved = [print_proof(each.with_python(python), default_jobs()) for each in assignments]
    raise typer.Exit(0 if all(proved) else 1)
