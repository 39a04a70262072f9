"""Who can sign in: accounts from a roster, and their personal links."""

import re
from collections import Counter
from collections.abc import Iterable

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.gradebook.accounts import Account, new_token
from autograder.gradebook.store import Gradebook
from autograder.lms.interface import Person, Roster
from autograder.lms.matching import match
from autograder.lms.systems import read_roster
from autograder.reports.table import Rows, as_csv
from autograder.results import printable
from autograder.web.desk import Desk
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


def submitters(gradebook: Gradebook, desk: Desk) -> dict[str, str]:
    """From an account to its name in grades.csv, for work that came under another name."""
    accounts = {each.student: each for each in gradebook.accounts.all()}
    attempts = gradebook.attempts(desk.name)
    origins = {each.key[1]: each.origin for each in attempts if each.key[1] not in accounts}
    if not origins or not accounts:
        return {}
    lms = Counter(each.lms for each in accounts.values()).most_common(1)[0][0]
    people = {
        Person(each.name, each.ids, [], each.key if each.lms == lms else ""): student
        for student, each in accounts.items()
    }
    confirmed = desk.assignment.settings.assignments[desk.name].matches
    matching = match(Roster(lms, list(people)), origins, confirmed)
    return {people[person]: student for person, student in matching.students.items()}


def _accounts(roster: Roster, known: list[Account]) -> list[Account]:
    """Somebody who is known by a username or an email keeps their name in grades.csv."""
    by_id = {each.casefold(): a.student for a in known for each in a.ids if not each.isdigit()}
    by_id |= {account.student.casefold(): account.student for account in known}
    accounts = []
    for person in roster.people:
        # Moodle numbers its participants anew for each assignment.
        own = person.ids[1:] if roster.is_one_assignments else person.ids
        own = tuple(sorted(dict.fromkeys(own), key=lambda each: (each.isdigit(), "@" in each)))
        name = printable(" ".join(person.name.split()), 200)
        names = [printable(each, 200) for each in own] or [name]
        usable = [n for n in names if n == names[0] or not n.isdigit()]
        student = next((by_id[n.casefold()] for n in usable if n.casefold() in by_id), names[0])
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
