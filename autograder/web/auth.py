"""Who sent a request. Every route but the ways in depends on `Student`, `Staff` or `Instructor`.

A cookie holds the token of a session in the gradebook. Nothing of a request's body is read until
the session and the declared size have been accepted.
"""

import contextlib
import hmac
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import Depends, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response

from autograder.gradebook.accounts import SESSION, Account, Role, hashed
from autograder.gradebook.store import Gradebook
from autograder.roster.people import Person
from autograder.web import limits
from autograder.web.context import RequestContext
from autograder.web.errors import HTTPError, NotSignedIn
from autograder.web.responses import redirect

Side = Literal["staff", "student"]  # each has its own cookie, so staff can try a student's link


def side_of(account: Account) -> Side:
    return "student" if account.role is Role.STUDENT else "staff"


def signed_in(request: Request, side: Side) -> RequestContext | None:
    """Return the context of a request whose cookie is that of a session on this side."""
    context = RequestContext(request, session=request.cookies.get(_cookie_name(request, side), ""))
    account = context.gradebook.accounts.by_session(context.session) if context.session else None
    if not account or side_of(account) != side:
        return None
    context.account, context.person = account, person_of(context.gradebook, account)
    # Another site can make a browser send the cookie, but cannot read it to work this out.
    context.csrf = hashed(f"form {context.session}")
    return context if side == "staff" or context.person else None


def person_of(gradebook: Gradebook, account: Account) -> Person | None:
    """Return whose account this is. One that only a name ties to somebody is nobody's."""
    owners = gradebook.directory.people.owners(account.identity) if account.identity else []
    return next((p for p in owners if not p.is_dropped and account.identity in p.certain), None)


def with_session(request: Request, side: Side, token: str, then: str) -> Response:
    """Redirect, and sign the browser in or, with no token, out."""
    response = redirect(then)
    response.set_cookie(
        _cookie_name(request, side),
        token,
        max_age=int(SESSION.total_seconds()) if token else 0,
        secure=request.url.scheme == "https",
        httponly=True,
    )
    return response


def declared_size(request: Request) -> int:
    """The server reads no more than this, unless the body comes in chunks."""
    if "transfer-encoding" in request.headers:
        raise HTTPError(411, "That did not say its size", "Send it with a Content-Length header.")
    return int(request.headers.get("content-length", 0))


async def _student(request: Request) -> AsyncIterator[RequestContext]:
    if not (context := await run_in_threadpool(signed_in, request, "student")):
        raise NotSignedIn("Open the personal link from your instructor, or use your password.")
    if request.url.path == "/sign-out":  # which no earlier upload may stand in the way of
        limits.check_size(declared_size(request), limits.FORM_BYTES)
    elif request.method == "POST":
        context.state.throttle.charge(context.actor, declared_size(request))
    async with _reading(context):
        yield context


async def _staff(request: Request) -> AsyncIterator[RequestContext]:
    async with _reading(context := await _staff_context(request)):
        yield context


async def _instructor(request: Request) -> AsyncIterator[RequestContext]:
    if not (context := await _staff_context(request)).is_instructor:
        raise HTTPError(
            403, "That is for instructors", "Ask an instructor of this course to do it."
        )
    async with _reading(context):
        yield context


Student = Annotated[RequestContext, Depends(_student)]
Staff = Annotated[RequestContext, Depends(_staff)]
Instructor = Annotated[RequestContext, Depends(_instructor)]


async def _staff_context(request: Request) -> RequestContext:
    if not (context := await run_in_threadpool(signed_in, request, "staff")):
        raise NotSignedIn("This page is for staff. Open your link, or use your password.")
    if request.method == "POST":
        limits.check_size(declared_size(request), limits.STAFF_BYTES)
    return context


@contextlib.asynccontextmanager
async def _reading(context: RequestContext) -> AsyncIterator[None]:
    """Read and check the form, and keep its files until the request is over."""
    async with context.stack:
        if context.request.method == "POST":
            form = context.request.form(max_files=5000, max_fields=20_000)
            context.form = await context.stack.enter_async_context(form)
            context.time = datetime.now(UTC)
            if not hmac.compare_digest(context.text("csrf").encode(), context.csrf.encode()):
                why = "Nothing was changed. Go back, load the page again, and repeat it."
                raise HTTPError(403, "That form is out of date", why)
        await run_in_threadpool(context.look_for_changed_files)
        yield


def _cookie_name(request: Request, side: Side) -> str:
    """Browsers share cookies between ports, and two courses may be served side by side."""
    return f"autograder-{side}-{request.url.port or 0}"
