"""The pages put together, the headers that all of them carry, and the ways in and out."""

from importlib.resources import files

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from autograder.errors import GraderError, UserError
from autograder.web import marking, people, staff, student
from autograder.web.limits import Refusal
from autograder.web.office import Office
from autograder.web.visit import NOT_FOUND, Staff, Student, Visit, redirect

HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("Cache-Control", "no-store"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "no-referrer"),
    ("X-Content-Type-Options", "nosniff"),
]
_ASSETS = {"style.css": "text/css", "app.js": "text/javascript"}

router = APIRouter()
ROUTERS = router, student.router, people.router, staff.router, marking.router


def create_app(office: Office) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.office = office
    for each in ROUTERS:
        app.include_router(each)
    expected = Refusal, UserError, GraderError, HTTPException, RequestValidationError
    for kind in (*expected, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _explain)
    return app


@router.get("/static/{name}")
def asset(name: str) -> Response:
    if name not in _ASSETS:
        raise Refusal(404, *NOT_FOUND)
    content = (files("autograder.reports") / "templates" / name).read_bytes()
    return Response(content, media_type=_ASSETS[name])


@router.get("/staff/sign-in")
def sign_in_staff(request: Request, token: str = "") -> Response:
    visit = Visit(request)
    if not visit.office.is_staff(token):
        why = "The token changes each time that `autograder serve` starts. Open the newest link."
        raise Refusal(403, "That link does not work", why)
    return visit.remember("staff", token, "/staff")


@router.get("/link/{token}")
def sign_in_student(request: Request, token: str) -> Response:
    visit = Visit(request)
    holder = visit.office.gradebook.accounts.holder
    if not (account := holder(token)):
        raise Refusal(403, "That link does not work", "Ask your instructor for a new one.")
    # Or a classmate could slip somebody their own link, and collect what is uploaded next.
    if (current := holder(visit.token("student"))) and current != account:
        why = f"If you are not {current.name or current.student}, sign out on the front page first."
        raise Refusal(409, "Somebody else is signed in here", why)
    return visit.remember("student", token, "/")


@router.post("/sign-out")
def sign_out_student(visit: Student) -> Response:
    return visit.remember("student", "", "/")


@router.post("/staff/sign-out")
def sign_out_staff(visit: Staff) -> Response:
    return visit.remember("staff", "", "/")


def _explain(request: Request, error: Exception) -> Response:
    visit = Visit(request)
    is_staff = visit.office.is_staff(visit.token("staff"))
    match error:
        case Refusal(status=403) if is_staff and request.url.path == "/":
            return redirect("/staff")
        case Refusal():
            status, title, message = error.status, error.title, str(error)
        case HTTPException(status_code=400) | ClientDisconnect():
            status, title, message = 400, "That did not arrive whole", "Send it again."
        case HTTPException() | RequestValidationError():
            status, (title, message) = getattr(error, "status_code", 404), NOT_FOUND
        case UserError() | GraderError() if is_staff:
            status, title, message = 400, "That could not be done", str(error)
        case _:  # which the server also prints for staff
            status, title = 500, "The server failed"
            message = "An upload is stored only if it is on your list. Try again, or tell staff."
    return visit.page("error", status, title=title, message=message)
