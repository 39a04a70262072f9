"""The history of an assignment: whose grade each event changed, undoing one, and accepting."""

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.gradebook.events import EventKind
from autograder.web.auth import Instructor, Staff
from autograder.web.paging import Page

_UNLISTED = EventKind.UPLOAD, EventKind.REQUEST, EventKind.TEAM

router = APIRouter(prefix="/staff/assignments/{name}")


@router.get("/changes")
def changes(context: Staff, page: int = 1) -> Response:
    book = context.book
    book.catch_up()
    revision = book.history.revision  # first, so that nothing newer than the list is accepted
    events = [e for e in context.gradebook.events.of(book.name) if e.kind not in _UNLISTED]
    return context.page(
        "changes", revision=revision, pending=book.publication.pending(), page=Page.of(events, page)
    )


@router.post("/changes/accept")
def accept(context: Instructor) -> Response:
    only = context.text("student")
    context.book.accept(context.id("revision"), context.actor, [only] if only else None)
    context.write_reports()
    return context.to_tab("changes")


@router.post("/changes/undo")
def undo(context: Instructor) -> Response:
    context.book.undo(context.id("event"), context.actor)
    context.state.catch_up()
    return context.to_tab("changes")
