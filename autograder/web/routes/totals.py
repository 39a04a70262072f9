"""The course's table of students by assignments."""

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.gradebook.totals import CourseTotal, class_totals
from autograder.reports import table, totals
from autograder.web.auth import Instructor, Staff
from autograder.web.context import RequestContext
from autograder.web.paging import Page
from autograder.web.responses import download

router = APIRouter(prefix="/staff")


@router.get("/totals")
def page(context: Staff, search: str = "", page: int = 1) -> Response:
    everyone = _totals(context)
    found = [each for each in everyone if each.person.has_text(search)]
    names = [n for n in context.state.queues if any(n in each.entries for each in everyone)]
    return context.page(
        "totals", page=Page.of(found, page), search=search, names=names, describe=totals
    )


@router.get("/totals.csv")
def as_csv(context: Instructor) -> Response:
    return download("totals.csv", table.as_csv(_table(context)))


@router.get("/totals.xlsx")
def as_xlsx(context: Instructor) -> Response:
    return download("totals.xlsx", table.as_xlsx(_table(context)))


def _totals(context: RequestContext) -> list[CourseTotal]:
    if not (settings := context.state.course_settings):
        raise UserError("Totals need the whole course. Run `autograder serve` with no assignment.")
    books = [queue.book for queue in context.state.queues.values()]
    return class_totals(books, settings, context.time)


def _table(context: RequestContext) -> table.Rows:
    return totals.totals_table(_totals(context), list(context.state.queues))
