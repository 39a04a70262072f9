"""Getting grades out: showing students their reports, and exports for the LMS."""

import re
from collections import Counter
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.gradebook import enrolment
from autograder.lms import summary
from autograder.lms.export import FORMATS, Request, export
from autograder.roster.spreadsheet import number
from autograder.web.audience import audience
from autograder.web.auth import Instructor

_FIELDS = {
    "--roster": "The gradebook",
    "--column": "Column",
    "--out-of": "Out of",
    "--feedback": "Feedback",
    "--zero-missing": "Give zero",
}

router = APIRouter(prefix="/staff/assignments/{name}")


@router.get("/publish")
def publishing(context: Instructor) -> Response:
    graded, tool, delivery = context.queue.loaded.grades(), context.state.lti, None
    if tool and tool.courses.connected():
        delivery = tool.sync.deliveries[context.book.name].report(context.book, context.time)
    return context.page(
        "publish",
        blockers=Counter(each.export_blocker for each in graded.grades.values()),
        published=context.book.publication.event,
        audience=audience(context.book, graded, context.time),
        delivery=delivery,
        formats=list(FORMATS),
    )


@router.post("/publish")
def publish(context: Instructor) -> Response:
    if context.text("reopen"):
        context.book.publication.reopen(context.actor)
    elif context.text("withdraw"):
        context.book.publication.hide(context.actor)
    else:
        context.book.publish(context.actor)
    context.write_reports()
    return context.to_tab("publish")


@router.post("/confirm")
def confirm(context: Instructor) -> Response:
    enrolment.confirm(context.gradebook, context.ids("identity"), context.actor)
    context.state.catch_up()
    return context.to_tab("publish")


@router.post("/export")
def make_export(context: Instructor) -> Response:
    if (to := context.text("to")) not in FORMATS:
        raise UserError("Choose a format.")
    request = Request(
        context.actor,
        next(iter(context.saved("roster")), None),
        context.text("column") or None,
        number(context.text("out_of")),
        zero_missing=bool(context.text("zero_missing")),
        feedback=bool(context.text("feedback")),
    )
    book, before = context.book, context.book.checkpoint()
    try:
        made = export(book, to, request)
    except UserError as error:
        raise UserError(_in_the_forms_words(str(error))) from None
    context.state.catch_up()
    context.write_reports()
    files = {p.name: c for p, c in made.files(Path(f"{book.name}-{made.filename}")).items()}
    context.state.downloads |= files
    changes = summary.changes_after(book, before, heading="Changed by the roster")
    remarks = map(_in_the_forms_words, (*changes, *made.remarks))
    return context.page("exported", remarks=remarks, files=files)


def _in_the_forms_words(text: str) -> str:
    return re.sub("|".join(_FIELDS), lambda found: f"“{_FIELDS[found[0]]}”", text)
