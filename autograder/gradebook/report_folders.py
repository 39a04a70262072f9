"""Remembers who was graded into each `--out` folder, so that a later run keeps them there."""

from collections.abc import Iterable
from pathlib import Path

from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades


def grades_for_folder(
    book: AssignmentBook, folder: Path, added: Iterable[int] | None
) -> ClassGrades:
    """Return the official grades of those in a folder, which the senders `added` now join.

    The assignment's own folder has everyone, and so does another if `added` is None.
    """
    graded, db, path = book.official_grades(), book.gradebook.db, str(folder.resolve())
    if added is None or folder.resolve() == book.assignment.results.resolve():
        return graded
    rows = ((book.name, path, sender) for sender in added)
    db.run_many("INSERT OR IGNORE INTO report_folders VALUES (?, ?, ?)", rows)
    query = "SELECT sender FROM report_folders WHERE assignment = ? AND folder IN ('', ?)"
    return graded.only({sender for (sender,) in db.run(query, [book.name, path])})
