"""`export`: make the file, and put it where it overwrites nothing that was given."""

from pathlib import Path

from autograder.cli.terminal import say, shown
from autograder.course.assignment import Assignment
from autograder.course.config import suggest
from autograder.errors import UserError
from autograder.files import write_whole
from autograder.gradebook.book import open_book
from autograder.gradebook.store import FILENAME
from autograder.lms import nbgrader, summary
from autograder.lms.export import FORMATS, Export, Request, export


def write_export(
    assignment: Assignment, to: str, request: Request, out: Path | None = None
) -> None:
    """`out` is a file, or a folder for one of the format's own name."""
    made = _make(assignment, to, request)
    path = out or assignment.results / made.filename
    path = path / made.filename if path.is_dir() else path
    for what, source in ("roster", request.roster), ("assignment", assignment.master.path):
        if source and path.exists() and path.samefile(source):
            raise UserError(f"{path} is the {what}. Give another --out, so as not to lose it.")
    say(made.remarks)
    for place, content in made.files(path).items():
        write_whole(place, content)
        print("Wrote", shown(place))


def _make(assignment: Assignment, to: str, request: Request) -> Export:
    if to.lower() in FORMATS:
        with open_book(assignment) as book:
            say(nbgrader.take_marks(book, request.actor))
            made = export(book, to.lower(), request)
            say(
                summary.changes_after(
                    book, book.opened_after, heading="Changed by the roster or the settings"
                )
            )
            return made
    if to.lower() != "gradescope":
        raise UserError(f"`{to}` is not a format. {suggest(to, [*FORMATS, 'gradescope'])}")
    from autograder.gradescope.bundle import bundle

    request.check_fits("gradescope")
    if (assignment.root / FILENAME).exists():  # which knows the Python that it was last graded in
        with open_book(assignment) as book:
            assignment = assignment.with_python(book.assignment.python)
    archive = bundle(assignment, request.timeout)
    return Export("gradescope.zip", archive.content, archive.advice)
