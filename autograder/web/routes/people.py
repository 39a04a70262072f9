"""The course's people: rosters, personal links, and merging, separating and dropping."""

import codecs
from collections.abc import Iterable

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.gradebook import enrolment
from autograder.lms.roster_grades import enrol
from autograder.lms.summary import enrolled
from autograder.lms.systems import read_roster
from autograder.reports.table import Rows, as_csv
from autograder.roster.people import Enrolment, Person
from autograder.web.auth import Instructor
from autograder.web.context import RequestContext
from autograder.web.errors import NotFound
from autograder.web.paging import Page
from autograder.web.responses import download, redirect, url

_RECENT_EVENTS = 10

router = APIRouter(prefix="/staff")


@router.get("/students")
def students(context: Instructor, search: str = "", page: int = 1) -> Response:
    return _list(context, search, page)


@router.post("/students")
def add_roster(context: Instructor) -> Response:
    """Nobody is dropped, since a roster may be of one section. No link that was made changes."""
    if not (paths := context.saved("roster")):
        raise UserError("Choose a roster: the LMS's gradebook, or a sheet of names and ids.")
    gradebook, roster = context.gradebook, read_roster(paths[0])
    with gradebook.db.transaction():
        known = {each.id for each in gradebook.directory.people if each.is_on_roster}
        rows = enrol(gradebook, roster, context.actor)
        people, links = gradebook.directory.people, gradebook.accounts.students()
        owners = {person.id: person for row in rows for person in people.owners(row)}
        outside = (p for p in owners.values() if not p.comes_from_lms)
        settled = (p for p in outside if p.enrolment is Enrolment.ENROLLED)
        _link(context, [p for p in settled if not p.is_dropped and p.certain.isdisjoint(links)])
    context.state.catch_up()
    return _list(context, remarks=enrolled(roster, list(owners.values()), known))


@router.get("/students/person")
def person(context: Instructor, student: str) -> Response:
    return context.page("person", person=_person(context, student))


@router.post("/students/renew")
def renew(context: Instructor) -> Response:
    """Replace one student's link or, with none named, all that are not revoked."""
    if student := context.text("student"):
        _link(context, [_person(context, student)])
        return redirect(url("staff", "students", search=student))
    linked = {n for n, account in context.gradebook.accounts.students().items() if account.has_link}
    people = context.gradebook.directory.people
    _link(context, [p for p in people if not p.is_dropped and p.certain & linked])
    return redirect(url("staff", "students"))


@router.post("/students/revoke")
def revoke(context: Instructor) -> Response:
    person = _person(context, context.text("student"))
    for account in context.gradebook.accounts.of(person):
        context.gradebook.accounts.revoke(account)
    _forget_links(context, person)
    return redirect(url("staff", "students", search=person.student))


@router.post("/students/merge")
def merge(context: Instructor) -> Response:
    person = _person(context, context.text("student"))
    other = context.gradebook.directory.people.find_one(context.text("into"))
    enrolment.merge(context.gradebook, person, other, context.actor)
    return _to_person(context, other.id)


@router.post("/students/separate")
def separate(context: Instructor) -> Response:
    person = _person(context, context.text("student"))
    if not (leaving := [each for each in person.identities if each.id == context.id("identity")]):
        raise NotFound
    enrolment.separate(context.gradebook, leaving, context.actor)
    return _to_person(context, leaving[0].id)


@router.post("/students/confirm")
def confirm(context: Instructor) -> Response:
    person = _person(context, context.text("student"))
    enrolment.confirm(context.gradebook, context.ids("identity"), context.actor)
    return _to_person(context, person.id)


@router.post("/students/drop")
def drop(context: Instructor) -> Response:
    person = _person(context, context.text("student"))
    enrolment.set_dropped(context.gradebook, person, not context.text("restore"), context.actor)
    return _to_person(context, person.id)


@router.post("/students/undo")
def undo(context: Instructor) -> Response:
    if context.gradebook.events.get(event := context.id("event")).assignment:
        raise NotFound
    context.gradebook.undo(event, context.actor)
    context.state.catch_up()
    return redirect(url("staff", "students"))


@router.get("/downloads/{filename}")
def fetch(context: Instructor, filename: str) -> Response:
    if filename in ("links.csv", "new-links.csv"):
        table = _links_table(_new_links(context, latest=filename != "links.csv"), context)
        return download(filename, codecs.BOM_UTF8 + as_csv(table))  # or Excel garbles accents
    if filename not in context.state.downloads:
        raise NotFound
    return download(filename, context.state.downloads[filename])


def _list(
    context: RequestContext, search: str = "", page: int = 1, remarks: Iterable[str] = ()
) -> Response:
    people = context.gradebook.directory.people
    found = sorted(
        (person for person in people if person.has_text(search)),
        key=lambda each: (
            each.is_dropped,
            not each.candidates,
            (each.name or each.student).casefold(),
        ),
    )
    return context.page(
        "students",
        people=people,
        page=Page.of(found, page),
        search=search,
        accounts=context.gradebook.accounts.students(),
        latest_links=_new_links(context, latest=True),
        new_links=_new_links(context),
        events=context.gradebook.events.of("")[:_RECENT_EVENTS],
        remarks=remarks,
    )


def _person(context: RequestContext, student: str) -> Person:
    if not (found := context.gradebook.directory.people.named(student)):
        raise NotFound
    return found


def _to_person(context: RequestContext, identity: int) -> Response:
    context.state.catch_up()
    owner = context.gradebook.directory.people.owners(identity)[0]
    return redirect(url("staff", "students", "person", student=owner.student))


def _link(context: RequestContext, people: list[Person]) -> None:
    address = context.address()
    if stranger := next((each for each in people if not each.is_on_roster), None):
        raise UserError(
            f"{stranger} is on no roster. Add them to one, or merge them with somebody."
        )
    with context.gradebook.db.transaction():
        tokens = [context.gradebook.accounts.renew_student(person) for person in people]
    for person, token in zip(people, tokens, strict=True):
        _forget_links(context, person)
        context.state.new_links[person.id] = f"{address}/link/{token}"
    if people:
        context.state.latest_links = [person.id for person in people]


def _forget_links(context: RequestContext, person: Person) -> None:
    for identity in person.identities:
        context.state.new_links.pop(identity.id, None)


def _new_links(context: RequestContext, *, latest: bool = False) -> dict[int, str]:
    """Return, by person, the links that were made since the server started, or by the last form."""
    people, made = context.gradebook.directory.people, context.state.new_links
    made = {n: made[n] for n in context.state.latest_links if n in made} if latest else made
    return {p.id: made[p.id] for p in people if p.id in made and not p.is_dropped}


def _links_table(links: dict[int, str], context: RequestContext) -> Rows:
    people = context.gradebook.directory.people
    rows: Rows = []
    for number, link in links.items():
        person = people[number]
        rows.append([person.student, person.name, person.email, link])
    return [["student", "name", "email", "link"], *sorted(rows, key=lambda row: str(row[0]))]
