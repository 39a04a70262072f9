"""Who sent a request. Every route but the ways in depends on `Staff` or `Student`.

A cookie holds the token that its owner signed in with. Nothing of a request's body is read until
the cookie and the declared size have been accepted.
"""

import hmac
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response

from autograder.gradebook.links import hashed
from autograder.gradebook.store import Gradebook
from autograder.roster.people import Person
from autograder.web import limits
from autograder.web.context import RequestContext, Role
from autograder.web.errors import HTTPError
from autograder.web.responses import redirect

_COOKIE_SECONDS = 180 * 24 * 3600

router = APIRouter()


def is_staff(request: Request) -> bool:
    return RequestContext(request).state.is_staff(_token(request, "staff"))


async def _staff(request: Request) -> AsyncIterator[RequestContext]:
    if not is_staff(request):
        why = "Open the link that `autograder serve` printed when it started."
        raise HTTPError(403, "This page is for staff", why)
    context = RequestContext(request, "staff", csrf=_csrf(request, "staff"))
    async with context.stack:
        if request.method == "POST":
            limits.check_size(_declared_size(request), limits.STAFF_BYTES)
            await _read_form(context)
        await run_in_threadpool(context.look_for_changed_files)
        yield context


async def _student(request: Request) -> AsyncIterator[RequestContext]:
    context = RequestContext(request, "student", csrf=_csrf(request, "student"))
    context.person = await run_in_threadpool(_holder, context.gradebook, _token(request, "student"))
    if not context.person:
        why = "Open the personal link from your instructor. If it no longer works, ask for another."
        raise HTTPError(403, "You are not signed in", why)
    async with context.stack:
        if request.method == "POST":
            context.state.throttle.charge(context.person.student, _declared_size(request))
            await _read_form(context)
        await run_in_threadpool(context.look_for_changed_files)
        yield context


Staff = Annotated[RequestContext, Depends(_staff)]
Student = Annotated[RequestContext, Depends(_student)]


@router.get("/staff/sign-in")
def sign_in_staff(request: Request, token: str = "") -> Response:
    if not RequestContext(request).state.is_staff(token):
        why = "The token changes each time that `autograder serve` starts. Open the newest link."
        raise HTTPError(403, "That link does not work", why)
    return _set_cookie(request, "staff", token, then="/staff")


@router.get("/link/{token}")
def sign_in_student(request: Request, token: str) -> Response:
    gradebook = RequestContext(request).gradebook
    if not (person := _holder(gradebook, token)):
        raise HTTPError(403, "That link does not work", "Ask your instructor for a new one.")
    # Or a classmate could slip somebody their own link, and collect what is uploaded next.
    if (current := _holder(gradebook, _token(request, "student"))) and current.id != person.id:
        why = f"If you are not {current.name or current.student}, sign out on the front page first."
        raise HTTPError(409, "Somebody else is signed in here", why)
    return _set_cookie(request, "student", token, then="/")


@router.post("/sign-out")
def sign_out_student(context: Student) -> Response:
    return _set_cookie(context.request, "student", "", then="/")


@router.post("/staff/sign-out")
def sign_out_staff(context: Staff) -> Response:
    return _set_cookie(context.request, "staff", "", then="/")


def _holder(gradebook: Gradebook, token: str) -> Person | None:
    """Return whose link this is. One that only a name ties to somebody signs nobody in."""
    identity = gradebook.links.holder(token)
    owners = gradebook.directory.people.owners(identity) if identity else []
    return next((p for p in owners if not p.is_dropped and identity not in p.by_name), None)


def _token(request: Request, role: Role) -> str:
    return request.cookies.get(_cookie_name(request, role), "")


def _csrf(request: Request, role: Role) -> str:
    """Another site can make a browser send the cookie, but cannot read it to work this out."""
    return hashed(f"form {_token(request, role)}")


def _cookie_name(request: Request, role: Role) -> str:
    """Browsers share cookies between ports, and two courses may be served side by side."""
    return f"autograder-{role}-{request.url.port or 0}"


def _set_cookie(request: Request, role: Role, token: str, then: str) -> Response:
    """Sign in or, with no token, out."""
    response = redirect(then)
    response.set_cookie(
        _cookie_name(request, role),
        token,
        max_age=_COOKIE_SECONDS if token else 0,
        secure=request.url.scheme == "https",
        httponly=True,
    )
    return response


def _declared_size(request: Request) -> int:
    """The server reads no more than this, unless the body comes in chunks."""
    if "transfer-encoding" in request.headers:
        raise HTTPError(411, "That did not say its size", "Send it with a Content-Length header.")
    return int(request.headers.get("content-length", 0))


async def _read_form(context: RequestContext) -> None:
    form = context.request.form(max_files=5000, max_fields=20_000)
    context.form = await context.stack.enter_async_context(form)
    context.time = datetime.now(UTC)
    if not hmac.compare_digest(context.text("csrf").encode(), context.csrf.encode()):
        why = "Nothing was changed. Go back, load the page again, and repeat it."
        raise HTTPError(403, "That form is out of date", why)
