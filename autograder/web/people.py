"""Who can sign in: accounts from a roster, and their personal links."""

import re
from collections import Counter
from collections.abc import Iterable

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.gradebook.accounts import Account, new_token
from autograder.lms.interface import Roster
from autograder.lms.names import spellings, squash
from autograder.lms.systems import read_roster
from autograder.reports.table import Rows, as_csv
from autograder.results import printable
from autograder.web.limits import Refusal
from autograder.web.paging import Page, matches
from autograder.web.visit import NOT_FOUND, Staff, Visit, download, redirect, url

router = APIRouter(prefix="/staff")


@router.get("/students")
def students(visit: Staff, search: str = "", page: int = 1) -> Response:
    accounts = visit.office.gradebook.accounts.all()
    found = [a for a in accounts if matches(search, a.student, a.name, *a.ids)]
    return visit.page("students", accounts=accounts, page=Page.of(found, page), search=search)


@router.post("/students")
def enrol(visit: Staff) -> Response:
    """Nobody is dropped, since a roster may be of one section. No link that was made changes."""
    if not (paths := visit.saved("roster")):
        raise UserError("Choose a roster: the LMS's gradebook, or a sheet of names and ids.")
    gradebook = visit.office.gradebook
    known = list(gradebook.accounts.all())
    accounts, students = _accounts(read_roster(paths[0]), known), {each.student for each in known}
    with gradebook.db.transaction():
        for account in accounts:
            gradebook.accounts.save(account)
        _link(visit, [each.student for each in accounts if each.student not in students])
    return redirect("/staff/students")


@router.post("/students/renew")
def renew(visit: Staff) -> Response:
    """One student's link or, with none named, all that are not revoked."""
    accounts, student = visit.office.gradebook.accounts.all(), visit.text("student")
    _link(
        visit, [a.student for a in accounts if (a.student == student if student else accounts[a])]
    )
    return redirect(url("staff", "students", search=student))


@router.post("/students/revoke")
def revoke(visit: Staff) -> Response:
    visit.office.gradebook.accounts.set_link(student := visit.text("student"), None)
    visit.office.links.pop(student, None)
    return redirect(url("staff", "students", search=student))


@router.get("/downloads/{filename}")
def fetch(visit: Staff, filename: str) -> Response:
    office = visit.office
    if filename == "links.csv":
        return download(filename, as_csv(_links(office.gradebook.accounts.all(), office.links)))
    if filename not in office.downloads:
        raise Refusal(404, *NOT_FOUND)
    return download(filename, office.downloads[filename])


def _accounts(roster: Roster, known: list[Account]) -> list[Account]:
    """Somebody who is known by a username or an email keeps their name in grades.csv."""
    by_id = {each.casefold(): a.student for a in known for each in a.ids if not each.isdigit()}
    by_id |= {account.student.casefold(): account.student for account in known}
    names = {account.student: spellings(account.name) for account in known if account.name}
    accounts = []
    for person in roster.people:
        # Moodle numbers its participants anew for each assignment.
        ids = person.ids[1:] if roster.is_one_assignments else person.ids
        name = printable(" ".join(person.name.split()), 200)
        first, *others = [*sorted(ids, key=lambda each: (each.isdigit(), "@" in each)), name]
        usable = map(str.casefold, (first, *(each for each in others if not each.isdigit())))
        student = next((by_id[each] for each in usable if each in by_id), printable(first, 200))
        if student.isdigit() and name and squash(name) not in names.get(student, [squash(name)]):
            raise UserError(
                f"{name} has the id {student}, which is already somebody else's. Nobody was added. "
                "Give a roster with usernames or emails."
            )
        accounts.append(Account(student, name, person.ids, roster.lms, person.key))
    [(student, count)] = Counter(each.student.casefold() for each in accounts).most_common(1)
    if count > 1:
        raise UserError(f"{count} rows of the roster are `{student}`. Give each an id of its own.")
    return accounts


def _link(visit: Visit, students: list[str]) -> None:
    address = visit.text("address", 200).rstrip("/") or str(visit.request.base_url).rstrip("/")
    if not re.fullmatch(r"https?://[^/\s]+", address):
        raise UserError(f"{address} is not an address like https://grading.example.edu.")
    tokens, gradebook = {student: new_token() for student in students}, visit.office.gradebook
    with gradebook.db.transaction():
        for student, token in tokens.items():
            gradebook.accounts.set_link(student, token)
    visit.office.links |= {student: f"{address}/link/{token}" for student, token in tokens.items()}


def _links(accounts: Iterable[Account], links: dict[str, str]) -> Rows:
    rows: Rows = [["student", "name", "email", "link"]]
    for each in accounts:
        if link := links.get(each.student):
            rows.append(
                [each.student, each.name, next((i for i in each.ids if "@" in i), ""), link]
            )
    return rows
