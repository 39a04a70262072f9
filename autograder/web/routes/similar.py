"""The pairs of students whose work is most alike."""

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.lms.systems import READERS
from autograder.reports.similar import SimilarityReport
from autograder.web.auth import Staff

router = APIRouter(prefix="/staff/assignments/{name}")


@router.get("/similar")
def similar(context: Staff) -> Response:
    return context.page("similar", report=context.queue.loaded.similar())


@router.post("/similar")
def with_earlier_term(context: Staff) -> Response:
    if not (earlier := context.saved("earlier")):
        raise UserError("Choose a zip of an earlier term's submissions.")
    report = SimilarityReport.of(context.queue.loaded.grades(), earlier, READERS)
    return context.page("similar", report=report)
