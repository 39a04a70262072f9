"""Puts the routes together, with the headers that every response carries and the error pages."""

from importlib.resources import files

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from autograder.errors import GraderError, UserError
from autograder.web import auth
from autograder.web.context import RequestContext
from autograder.web.errors import HTTPError, NotFound, NotSignedIn
from autograder.web.responses import content_policy, redirect
from autograder.web.routes import (
    changes,
    class_list,
    lms,
    lti,
    marking,
    people,
    publishing,
    requests,
    sign_in,
    similar,
    student,
    submission,
    team,
    totals,
)
from autograder.web.state import AppState

_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_ASSETS = {
    "style.css": ("text/css", ["reports/templates/style.css", "web/static/app.css"]),
    "app.js": ("text/javascript", ["web/static/app.js"]),
}

router = APIRouter()
_MODULES = (
    *(sign_in, lti, student, requests, team, people, lms, totals),
    *(class_list, submission, marking, changes, publishing, similar),
)
ROUTERS = router, *(module.router for module in _MODULES)


def create_app(state: AppState) -> ASGIApp:
    app = FastAPI(openapi_url=None)
    app.state.app = state
    for each in ROUTERS:
        app.include_router(each)
    expected = HTTPError, UserError, GraderError, HTTPException, RequestValidationError
    for kind in (*expected, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _error_page)
    return _with_headers(app)


@router.get("/static/{name}")
def asset(name: str) -> Response:
    if name not in _ASSETS:
        raise NotFound
    kind, paths = _ASSETS[name]
    content = b"".join((files("autograder") / path).read_bytes() for path in paths)
    return Response(content, media_type=kind)


def _with_headers(app: ASGIApp) -> ASGIApp:
    """Wrap the whole app, since FastAPI's own middleware does not see the page for a crash."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Content-Security-Policy", content_policy())
            await send(message)

        await app(scope, receive, send_with_headers)

    return wrapped


def _error_page(request: Request, error: Exception) -> Response:
    is_staff = bool(auth.signed_in(request, "staff"))
    match error:
        case NotSignedIn() if is_staff and request.url.path == "/":
            return redirect("/staff")
        case NotSignedIn():
            return RequestContext(request).page(
                "sign_in", 403, message=str(error), has_signed_out=False
            )
        case HTTPError():
            shown = error
        case HTTPException(status_code=400) | ClientDisconnect():
            shown = HTTPError(400, "That did not arrive whole", "Send it again.")
        case HTTPException() | RequestValidationError():
            shown = NotFound(getattr(error, "status_code", 404))
        case UserError() | GraderError() if is_staff and request.url.path.startswith("/staff"):
            shown = HTTPError(400, "That could not be done", str(error))
        case _:  # which the server also prints for staff
            advice = "An upload is stored only if it is on your list. Try again, or tell staff."
            shown = HTTPError(500, "The server failed", advice)
    return RequestContext(request).page(
        "error", shown.status, title=shown.title, message=str(shown)
    )
