"""`export`: from the stored results to a file. Each format is one function in `FORMATS`."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autograder.batch.fingerprint import fingerprint
from autograder.batch.judges import Job
from autograder.cli.summary import print_list, print_plan, print_unmatched, shown
from autograder.course.config import suggest
from autograder.course.layout import Assignment
from autograder.errors import UserError
from autograder.files import write_whole
from autograder.gradebook.standing import ClassResults, derive, open_gradebook, results_that_count
from autograder.lms.interface import Feedback, Lms
from autograder.lms.matching import match_class
from autograder.lms.plan import Plan, plan
from autograder.lms.systems import SYSTEMS, read_roster
from autograder.reports import table
from autograder.reports.otter_table import final_grades


@dataclass(frozen=True)
class Request:
    assignment: Assignment
    roster: Path | None = None
    column: str | None = None
    out: Path | None = None
    out_of: float | None = None
    zero_missing: bool = False
    feedback: bool = False

    def destination(self, filename: str) -> Path:
        """`--out` is a file, or a folder for one of this name."""
        path = self.out or self.assignment.results / filename
        path = path / filename if path.is_dir() else path
        for what, source in ("roster", self.roster), ("assignment", self.assignment.master.path):
            if source and path.exists() and path.samefile(source):
                raise UserError(f"{path} is the {what}. Give another --out, so as not to lose it.")
        return path


def export(to: str, request: Request) -> None:
    if to.lower() not in FORMATS:
        raise UserError(f"`{to}` is not a format. {suggest(to, list(FORMATS))}")
    if to.lower() not in SYSTEMS and (request.zero_missing or request.out_of or request.feedback):
        raise UserError("--zero-missing, --out-of and --feedback are for an LMS's format.")
    if to.lower() != "gradescope" and _has_changed(request.assignment):
        print(
            "The assignment or the packages have changed since `grade`. These are the old grades."
        )
    for path, content in FORMATS[to.lower()](request).items():
        write_whole(path, content)
        print("Wrote", shown(path))


def _has_changed(assignment: Assignment) -> bool:
    with open_gradebook(assignment) as gradebook:
        last = gradebook.last_run(assignment.name)
    return last is not None and last[1] != fingerprint(Job(assignment))


def _breakdown(
    filename: str, encode: Callable[[table.Rows], bytes], request: Request
) -> dict[Path, bytes]:
    graded, absent = results_that_count(request.assignment), []
    if request.roster:
        matching = match_class(read_roster(request.roster), graded, request.assignment)
        absent = [str(person) for person in matching.absent]
        print_unmatched(matching)
    unfinished = (
        f"{s}: {each.status}" for s, each in graded.standings.items() if not each.is_final
    )
    print_list("Without a final grade", unfinished)
    return {request.destination(filename): encode(table.breakdown(graded, absent))}


def _otter(request: Request) -> dict[Path, bytes]:
    with open_gradebook(request.assignment) as gradebook:
        rows = final_grades(derive(gradebook, request.assignment), gradebook.files)
    return {request.destination("final_grades.csv"): table.as_csv(rows)}


def _gradescope(request: Request) -> dict[Path, bytes]:
    from autograder.gradescope.bundle import bundle

    return {request.destination("gradescope.zip"): bundle(request.assignment)}


def _upload(lms: Lms, request: Request) -> dict[Path, bytes]:
    if not request.roster:
        raise UserError(f"Export the gradebook from {lms.name.title()}, and give it as --roster.")
    if request.feedback and not lms.feedback:
        raise UserError(f"{lms.name.title()} takes no zip of feedback. Leave out --feedback.")
    assignment, path = request.assignment, request.destination(f"{lms.name}-upload.csv")
    graded, roster = results_that_count(assignment), read_roster(request.roster, lms.name)
    if lms.name == "canvas":
        _refuse_second_penalty(assignment, graded)
    named = request.column or assignment.settings.assignments[assignment.name].column
    column = roster.column([named] if named else [assignment.title, assignment.name])
    column = replace(column, maximum=request.out_of or column.maximum)
    matching = match_class(roster, graded, assignment)
    planned = plan(graded, matching, column, zero_missing=request.zero_missing)
    print_plan(planned, column, matching)
    for remark in graded.remarks:
        print(remark)
    if not planned.changes:
        print("There is no grade to upload yet.")
    files = {path: roster.upload(column, {each.person: each.new for each in planned.changes})}
    if lms.feedback and request.feedback:
        archive = _feedback_zip(lms.name, lms.feedback, assignment, graded, planned)
        files[path.with_name(f"{path.stem}-feedback.zip")] = archive
    elif lms.feedback:
        print("Add --feedback for a zip of feedback to upload too.")
    return files


def _refuse_second_penalty(assignment: Assignment, graded: ClassResults) -> None:
    """A gradebook export does not show whether Canvas has a late policy."""
    settings = assignment.settings
    is_unsaid = settings.lateness(assignment.name).canvas_deducts is None
    if is_unsaid and any(each.penalty for each in graded.standings.values()):
        raise UserError(
            "If this course has a late policy in Canvas, late work would be penalised twice. "
            "Under `late:` in grading.yml, set `canvas_deducts: true` if it has, or `false` if not."
        )


def _feedback_zip(
    lms: str, entry: Feedback, assignment: Assignment, graded: ClassResults, planned: Plan
) -> bytes:
    from autograder.reports import pages  # jinja2, which the grades alone do not need

    content, skipped = io.BytesIO(), []
    students = dict.fromkeys(change.student for change in planned.changes if change.student)
    with (
        open_gradebook(assignment) as gradebook,
        zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for student in students:
            standing = graded.standings[student]
            origin, files = standing.origin, partial(gradebook.files, standing.key)
            is_addressed = origin.lms == lms and origin.address
            if is_addressed and (made := entry(origin, pages.feedback(graded, student), files)):
                archive.writestr(*made)
            else:
                skipped.append(student)
    print_list(f"{lms.title()}'s zip cannot carry feedback for these", skipped)
    return content.getvalue()


FORMATS: dict[str, Callable[[Request], dict[Path, bytes]]] = {
    **{name: partial(_upload, lms) for name, lms in SYSTEMS.items()},
    "csv": partial(_breakdown, "breakdown.csv", table.as_csv),
    "xlsx": partial(_breakdown, "breakdown.xlsx", table.as_xlsx),
    "otter": _otter,
    "gradescope": _gradescope,
}
