"""The staff's pages on a whole class: its list, its report, and getting work in and grades out."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.gradebook.decisions import Decision
from autograder.gradebook.standing import Standing
from autograder.lms.export import FORMATS, Request, export
from autograder.lms.matching import dated
from autograder.lms.sheet import number
from autograder.lms.systems import READERS, read_roster
from autograder.reports import words
from autograder.signature import AssignmentSignature
from autograder.submissions import selection
from autograder.submissions.archives import Unusable
from autograder.submissions.discovery import RawSubmission, discover
from autograder.web.marking import MARKER
from autograder.web.owners import Owners
from autograder.web.paging import Page, matches
from autograder.web.visit import Staff, Visit, redirect, url

_FIELDS = {
    "--roster": "The gradebook",
    "--column": "Column",
    "--out-of": "Out of",
    "--feedback": "Feedback",
    "--zero-missing": "Give zero",
}

router = APIRouter(prefix="/staff")


@dataclass(frozen=True)
class Row:
    student: str
    name: str
    standing: Standing | None
    status: str
    twin: str = ""  # the same student's other row

    @property
    def concern(self) -> str:
        if self.twin:
            return f"Also sent work as {self.twin}. Set one aside under `matches:` in grading.yml."
        return words.concern(self.standing) if self.standing else ""

    @property
    def total(self) -> float | None:
        return self.standing.total if self.standing else None

    @property
    def labels(self) -> list[str]:
        """What it can be filtered by."""
        if not (standing := self.standing):
            return [self.status]
        is_late = standing.lateness.days or standing.origin.late
        flags = {"needs a look": self.concern, "late": is_late}
        return [self.status, *(label for label, holds in flags.items() if holds)]


_ORDERS: dict[str, Callable[[Row], Any]] = {
    "student": lambda row: row.student.casefold(),
    "status": lambda row: row.status,
    "submitted": lambda row: row.standing.submitted if row.standing else "",
    "total": lambda row: -1 if row.total is None else row.total,
}


@router.get("")
def overview(visit: Staff) -> Response:
    return visit.page("overview")


@router.get("/assignments/{name}")
def roll(
    visit: Staff, search: str = "", show: str = "", sort: str = "student", page: int = 1
) -> Response:
    rows = _rows(visit)
    labels = {row.student: row.labels for row in rows}
    counts = Counter(label for own in labels.values() for label in own)
    wanted = [
        row
        for row in rows
        if show in ("", *labels[row.student]) and matches(search, row.student, row.name)
    ]
    order = _ORDERS.get(sort.removeprefix("-"), _ORDERS["student"])
    wanted.sort(key=order, reverse=sort.startswith("-"))
    query = {"search": search, "show": show, "sort": sort}
    return visit.page("roll", page=Page.of(wanted, page), query=query, counts=counts)


@router.get("/assignments/{name}/report")
def report(visit: Staff) -> Response:
    return visit.page("class")


@router.post("/assignments/{name}/submissions")
def drop(visit: Staff) -> Response:
    if not (paths := visit.saved("submissions")):
        raise UserError("Choose the LMS's zip, or some notebooks.")
    assignment = visit.desk.assignment
    deliveries = discover(paths, assignment.signature, readers=READERS)
    for roster in visit.saved("roster"):
        deliveries = dated(deliveries, read_roster(roster), assignment)
    _refuse_wrong_file(deliveries, assignment.signature)
    visit.desk.take_in(deliveries)
    Owners(visit.office.gradebook, visit.desk).move_extensions()
    return redirect(url("staff", "assignments", assignment.name))


@router.post("/assignments/{name}/regrade")
def regrade(visit: Staff) -> Response:
    visit.desk.regrade()
    return redirect(url("staff", "assignments", visit.desk.name))


@router.get("/assignments/{name}/publish")
def release(visit: Staff) -> Response:
    graded = visit.desk.grades()
    obstacles = Counter(each.obstacle for each in graded.standings.values()) if graded else {}
    published = visit.office.gradebook.decisions.publication(visit.desk.name)
    return visit.page("publish", obstacles=obstacles, published=published, formats=list(FORMATS))


@router.post("/assignments/{name}/publish")
def publish(visit: Staff) -> Response:
    decision = Decision("publication", marker=MARKER, withdrawn=bool(visit.text("withdraw")))
    visit.office.gradebook.decisions.add(visit.desk.name, [decision])
    Owners(visit.office.gradebook, visit.desk).move_extensions()
    visit.desk.write_reports()
    return redirect(url("staff", "assignments", visit.desk.name, "publish"))


@router.post("/assignments/{name}/export")
def make_export(visit: Staff) -> Response:
    if (to := visit.text("to")) not in FORMATS:
        raise UserError("Choose a format.")
    request = Request(
        visit.desk.assignment,
        next(iter(visit.saved("roster")), None),
        visit.text("column") or None,
        number(visit.text("out_of")),
        zero_missing=bool(visit.text("zero_missing")),
        feedback=bool(visit.text("feedback")),
    )
    Owners(visit.office.gradebook, visit.desk).move_extensions()
    try:
        made = export(to, request)
    except UserError as error:
        raise UserError(_in_the_forms_words(str(error))) from None
    visit.desk.write_reports()
    files = {p.name: c for p, c in made.files(Path(f"{visit.desk.name}-{made.filename}")).items()}
    visit.office.downloads |= files
    return visit.page("exported", remarks=map(_in_the_forms_words, made.remarks), files=files)


def _rows(visit: Visit) -> list[Row]:
    """Everyone who has sent something, and everyone with an account who has not."""
    gradebook, graded = visit.office.gradebook, visit.desk.grades()
    standings = graded.standings if graded else {}
    rows = {s: Row(s, each.origin.name, each, each.status) for s, each in standings.items()}
    if not graded:
        students = (each.key[1] for each in gradebook.attempts(visit.desk.name))
        rows = {student: Row(student, "", None, "being graded") for student in students}
    likely, assignment = Owners(gradebook, visit.desk).likely, visit.desk.assignment
    confirmed = assignment.options.matches
    for account in gradebook.accounts.all():
        student, other = account.student, likely.get(account.student, "")
        if student in rows and other and student not in confirmed:
            rows[student] = replace(rows[student], twin=other)
        elif student not in rows and not other:
            rows[student] = Row(student, account.name, None, "did not submit")
    return list(rows.values())


def _refuse_wrong_file(deliveries: list[RawSubmission], signature: AssignmentSignature) -> None:
    """Or a roster that was dropped in the wrong place would be a student for good."""
    for delivery in deliveries:
        try:
            selection.choose(selection.unpack(delivery), signature)
            return
        except Unusable as flaw:
            why = f"{delivery.student}: {flaw}"
    raise UserError(f"Nothing in that can be graded, so nothing was stored. {why}")


def _in_the_forms_words(text: str) -> str:
    return re.sub("|".join(_FIELDS), lambda found: f"“{_FIELDS[found[0]]}”", text)
