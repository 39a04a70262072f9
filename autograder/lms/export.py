"""From the stored results to a file of grades. Each format is one function in `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.files import zipped
from autograder.gradebook.derive import open_gradebook, results_that_count
from autograder.gradebook.standing import ClassResults
from autograder.grading.cache_keys import fingerprint
from autograder.grading.local import Job
from autograder.lms import summary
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
    out_of: float | None = None
    zero_missing: bool = False
    feedback: bool = False

    def check_fits(self, to: str) -> None:
        if to in SYSTEMS and not self.roster:
            raise UserError(f"Export the gradebook from {to.title()}, and give it as --roster.")
        if to not in SYSTEMS and (self.zero_missing or self.out_of or self.feedback):
            raise UserError("--zero-missing, --out-of and --feedback are for an LMS's format.")


@dataclass(frozen=True)
class Export:
    filename: str
    content: bytes
    remarks: tuple[str, ...] = ()
    feedback: bytes | None = None  # a zip

    def files(self, path: Path) -> dict[Path, bytes]:
        beside = path.with_name(f"{path.stem}-feedback.zip")
        return {path: self.content} | ({beside: self.feedback} if self.feedback else {})


def export(to: str, request: Request) -> Export:
    request.check_fits(to)
    made = FORMATS[to](request, results_that_count(request.assignment))
    with open_gradebook(request.assignment) as gradebook:
        last = gradebook.last_run(request.assignment.name)
    if last and last[1] != fingerprint(Job(request.assignment)):
        old = "The assignment or the packages have changed since `grade`. These are the old grades."
        return replace(made, remarks=(old, *made.remarks))
    return made


def _breakdown(
    filename: str, encode: Callable[[table.Rows], bytes], request: Request, graded: ClassResults
) -> Export:
    absent, remarks = [], list[str]()
    if request.roster:
        matching = match_class(read_roster(request.roster), graded, request.assignment)
        absent = [str(person) for person in matching.absent]
        remarks += summary.unmatched(matching)
    unfinished = (f"{s}: {x.status}" for s, x in graded.standings.items() if not x.is_final)
    remarks += summary.listed("Without a final grade", unfinished)
    return Export(filename, encode(table.breakdown(graded, absent)), tuple(remarks))


def _otter(request: Request, graded: ClassResults) -> Export:
    return Export("final_grades.csv", table.as_csv(final_grades(graded)))


def _upload(lms: Lms, request: Request, graded: ClassResults) -> Export:
    assert request.roster
    if request.feedback and not lms.feedback:
        raise UserError(f"{lms.name.title()} takes no zip of feedback. Leave out --feedback.")
    assignment, roster = request.assignment, read_roster(request.roster, lms.name)
    if lms.name == "canvas":
        _refuse_second_penalty(assignment, graded)
    named = request.column or assignment.options.column
    column = roster.column([named] if named else [assignment.title, assignment.name])
    column = replace(column, maximum=request.out_of or column.maximum)
    matching = match_class(roster, graded, assignment)
    planned = plan(graded, matching, column, zero_missing=request.zero_missing)
    remarks = [*summary.changes(planned, column, matching), *graded.remarks]
    if not planned.changes:
        remarks.append("There is no grade to upload yet.")
    archive = None
    if lms.feedback and request.feedback:
        archive, skipped = _feedback_zip(lms.name, lms.feedback, graded, planned)
        heading = f"{lms.name.title()}'s zip cannot carry feedback for these"
        remarks += summary.listed(heading, skipped)
    elif lms.feedback:
        remarks.append("Add --feedback for a zip of feedback to upload too.")
    content = roster.upload(column, {each.person: each.new for each in planned.changes})
    return Export(f"{lms.name}-upload.csv", content, tuple(remarks), archive)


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
    lms: str, entry: Feedback, graded: ClassResults, planned: Plan
) -> tuple[bytes, list[str]]:
    """With the students whom it leaves out."""
    from autograder.reports import pages  # jinja2, which the grades alone do not need

    files, skipped = {}, []
    for student in dict.fromkeys(each.student for each in planned.changes if each.student):
        standing = graded.standings[student]
        origin, sent = standing.origin, partial(graded.shelf.files, standing.key)
        is_addressed = origin.lms == lms and origin.address
        if is_addressed and (made := entry(origin, pages.feedback(graded, student), sent)):
            files[made[0]] = made[1]
        else:
            skipped.append(student)
    return zipped(files), skipped


FORMATS: dict[str, Callable[[Request, ClassResults], Export]] = {
    **{name: partial(_upload, lms) for name, lms in SYSTEMS.items()},
    "csv": partial(_breakdown, "breakdown.csv", table.as_csv),
    "xlsx": partial(_breakdown, "breakdown.xlsx", table.as_xlsx),
    "otter": _otter,
}
