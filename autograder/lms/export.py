"""From the stored results to a file of grades. Each format is one function in `FORMATS`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autograder.errors import UserError
from autograder.files import zipped
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.class_grades import ClassGrades
from autograder.grading.service import has_new_tests
from autograder.lms import nbgrader, summary
from autograder.lms.interface import Feedback, Lms, Roster
from autograder.lms.plan import Plan, plan
from autograder.lms.roster_grades import RosterGrades, enrol_for_export
from autograder.lms.systems import SYSTEMS, read_roster
from autograder.reports import table
from autograder.reports.otter_table import final_grades


@dataclass(frozen=True)
class Request:
    actor: str
    roster: Path | None = None
    column: str | None = None
    out_of: float | None = None
    zero_missing: bool = False
    feedback: bool = False
    timeout: int | None = None  # in minutes

    def check_fits(self, to: str) -> None:
        if to in SYSTEMS and not self.roster:
            raise UserError(f"Export the gradebook from {to.title()}, and give it as --roster.")
        if to not in SYSTEMS and (self.zero_missing or self.out_of or self.feedback):
            raise UserError("--zero-missing, --out-of and --feedback are for an LMS's format.")
        if to != "gradescope" and self.timeout:
            raise UserError("--timeout is for Gradescope.")


@dataclass(frozen=True)
class Export:
    filename: str
    content: bytes
    remarks: tuple[str, ...] = ()
    feedback: bytes | None = None  # a zip

    def files(self, path: Path) -> dict[Path, bytes]:
        beside = path.with_name(f"{path.stem}-feedback.zip")
        return {path: self.content} | ({beside: self.feedback} if self.feedback else {})


def export(book: AssignmentBook, to: str, request: Request) -> Export:
    request.check_fits(to)
    book.require_work()
    made = FORMATS[to](book, request)
    if has_new_tests(book):
        old = "The assignment has changed since it was graded. These are the old grades."
        return replace(made, remarks=(old, *made.remarks))
    return made


def _breakdown(
    filename: str, encode: Callable[[table.Rows], bytes], book: AssignmentBook, request: Request
) -> Export:
    remarks: list[str] = []
    if request.roster:
        roster = read_roster(request.roster)
        rows = enrol_for_export(book, roster, request.actor)
        matched = RosterGrades.of(graded := book.official_grades(), roster, rows)
        remarks += summary.roster_remarks(matched)
        content = table.breakdown(graded, matched.grades, matched.absent)
    else:
        content = table.breakdown(graded := book.official_grades(), {}, [])
    return Export(filename, encode(content), (*remarks, *_unfinished(graded)))


def _unfinished(graded: ClassGrades) -> Iterable[str]:
    states = (f"{s}: {each.state}" for s, each in graded.grades.items() if each.export_blocker)
    return summary.listed("Without a final grade", states)


def _nbgrader(book: AssignmentBook, request: Request) -> Export:
    content = table.as_csv(nbgrader.grades_table(graded := book.official_grades()))
    return Export("nbgrader.csv", content, tuple(_unfinished(graded)))


def _otter(book: AssignmentBook, request: Request) -> Export:
    return Export("final_grades.csv", table.as_csv(final_grades(book.official_grades())))


def _upload(lms: Lms, book: AssignmentBook, request: Request) -> Export:
    assert request.roster
    if request.feedback and not lms.feedback:
        raise UserError(f"{lms.name.title()} takes no zip of feedback. Leave out --feedback.")
    assignment, roster = book.assignment, read_roster(request.roster, lms.name)
    named = request.column or assignment.options.column
    column = roster.column([named] if named else [assignment.title, assignment.name])
    if column.refusal:
        raise UserError(column.refusal)
    column = replace(column, maximum=request.out_of or column.maximum)
    rows = enrol_for_export(book, roster, request.actor)
    matched = RosterGrades.of(graded := book.grades(), roster, rows)
    _refuse_second_penalty(graded, roster)
    planned = plan(matched, column, zero_missing=request.zero_missing)
    remarks = [*summary.changes(planned, column, matched), *graded.remarks]
    edited = (each.row for each in planned.changes if each.kind != "unchanged")
    remarks += dict.fromkeys(roster.advice[row] for row in edited if row in roster.advice)
    if not planned.changes:
        remarks.append("There is no grade to upload yet.")
    archive = None
    if lms.feedback and request.feedback:
        archive, skipped = _feedback_zip(lms.name, lms.feedback, graded, planned)
        heading = f"{lms.name.title()}'s zip cannot carry feedback for these"
        remarks += summary.listed(heading, skipped)
    elif lms.feedback:
        remarks.append("Add --feedback for a zip of feedback to upload too.")
    content = roster.upload(column, {each.row: each.new for each in planned.changes})
    return Export(f"{lms.name}-upload.csv", content, tuple(remarks), archive)


def _refuse_second_penalty(graded: ClassGrades, roster: Roster) -> None:
    """Canvas and Moodle can deduct for lateness, and their files do not show it: staff must say.

    Moodle deducts from what the assignment's worksheet brings, and not in the course's gradebook.
    """
    lms, late = roster.lms, graded.policy.late
    is_unsaid = (lms == "canvas" and late.canvas_deducts is None) or (
        lms == "moodle" and roster.is_one_assignments and late.moodle_deducts is None
    )
    if is_unsaid and any(each.penalty for each in graded.grades.values()):
        raise UserError(
            f"If this course has a late policy in {lms.title()}, late work would be penalised "
            f"twice. Under `late:` in grading.yml, set `{lms}_deducts: true` if it has, "
            "or `false` if not."
        )


def _feedback_zip(
    lms: str, entry: Feedback, graded: ClassGrades, planned: Plan
) -> tuple[bytes, list[str]]:
    """Return the zip, and the students whom it leaves out."""
    from autograder.reports import pages  # jinja2, which the grades alone do not need

    files, skipped = {}, []
    for grade in {
        each.grade.student: each.grade for each in planned.changes if each.grade
    }.values():
        source, sent = grade.attempt.source, partial(graded.reader.files, grade.attempt.submission)
        is_addressed = source.lms == lms and source.address
        if is_addressed and (made := entry(source, pages.feedback(graded, grade), sent)):
            files[made[0]] = made[1]
        else:
            skipped.append(grade.student)
    return zipped(files), skipped


FORMATS: dict[str, Callable[[AssignmentBook, Request], Export]] = {
    **{name: partial(_upload, lms) for name, lms in SYSTEMS.items()},
    "csv": partial(_breakdown, "breakdown.csv", table.as_csv),
    "xlsx": partial(_breakdown, "breakdown.xlsx", table.as_xlsx),
    "otter": _otter,
    "nbgrader": _nbgrader,
}
