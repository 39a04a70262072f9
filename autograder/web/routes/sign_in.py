"""The ways in and out: links, passwords and signing out."""

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response

from autograder.gradebook.accounts import Account
from autograder.web import auth, limits
from autograder.web.auth import Staff, Student
from autograder.web.context import RequestContext
from autograder.web.errors import HTTPError, NotSignedIn
from autograder.web.responses import redirect

_HOMES = {"student": "/", "staff": "/staff"}
_MIN_PASSWORD = 10

router = APIRouter()


@router.get("/staff/sign-in")
def with_console_link(request: Request, token: str = "") -> Response:
    if not (account := RequestContext(request).state.console.account_for(token)):
        raise NotSignedIn("That link has ended. Open the newest that `autograder serve` printed.")
    return _start(request, account)


@router.get("/link/{token}")
def with_link(request: Request, token: str) -> Response:
    if not (account := RequestContext(request).gradebook.accounts.by_link(token)):
        raise NotSignedIn("That link does not work. Ask your instructor for a new one.")
    current = auth.signed_in(request, side := auth.side_of(account))
    if current and current.account == account:
        return redirect(_HOMES[side])
    if account.is_spent:
        raise NotSignedIn("That link ended when its owner signed out or chose a password.")
    return _start(request, account)


@router.get("/sign-in")
def sign_in_page(request: Request, out: bool = False) -> Response:
    return RequestContext(request).page("sign_in", message="", has_signed_out=out)


@router.post("/sign-in")
async def with_password(request: Request) -> Response:
    # With no session there is no token for the form, so go by what the browser says of it.
    if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise NotSignedIn("That form came from another site. Sign in here.")
    limits.check_size(auth.declared_size(request), limits.FORM_BYTES)
    async with request.form(max_files=0) as form:
        return await run_in_threadpool(_check_password, RequestContext(request, form=form))


@router.get("/password")
def student_password_page(context: Student) -> Response:
    return context.page("password", flaw="")


@router.post("/password")
def student_password(context: Student) -> Response:
    return _set_password(context)


@router.get("/staff/password")
def staff_password_page(context: Staff) -> Response:
    return context.page("password", flaw="")


@router.post("/staff/password")
def staff_password(context: Staff) -> Response:
    return _set_password(context)


@router.post("/sign-out")
def student_sign_out(context: Student) -> Response:
    return _end(context)


@router.post("/staff/sign-out")
def staff_sign_out(context: Staff) -> Response:
    return _end(context)


def _start(request: Request, account: Account) -> Response:
    gradebook, side = RequestContext(request).gradebook, auth.side_of(account)
    person = auth.person_of(gradebook, account)
    if side == "student" and not person:
        raise NotSignedIn("You are not on this course's roster. Ask your instructor.")
    # Or a classmate could slip somebody their own link, and collect what is uploaded next.
    current = auth.signed_in(request, side)
    if current and current.person and person and current.person.id != person.id:
        why = f"If you are not {current.display_name}, sign out on the front page first."
        raise HTTPError(409, "Somebody else is signed in here", why)
    return auth.with_session(request, side, gradebook.accounts.start_session(account), _HOMES[side])


def _end(context: RequestContext) -> Response:
    assert context.account
    context.gradebook.accounts.end_session(context.account, context.session)
    context.state.console.end_for(context.account)
    return auth.with_session(context.request, auth.side_of(context.account), "", "/sign-in?out=1")


def _check_password(context: RequestContext) -> Response:
    accounts, name = context.gradebook.accounts, context.text("name")
    people = context.gradebook.directory.people.find(name)
    named = [accounts.staff_named(name), *(a for p in people[:3] for a in accounts.of(p))]
    client = context.request.client
    # An unknown name is checked too, so that it takes as long.
    for account in [each for each in named if each and each.has_password] or named[:1]:
        context.state.guesses.charge(account.id if account else name, client.host if client else "")
        if accounts.is_password(account, context.text("password")) and account:
            return _start(context.request, account)
    raise NotSignedIn("That name and password do not go together. Staff can send you a new link.")


def _set_password(context: RequestContext) -> Response:
    account, accounts, new = context.account, context.gradebook.accounts, context.text("password")
    assert account
    if account.is_lms_staff:  # or they could still come in after the LMS has removed them
        raise HTTPError(403, "You need no password", "Open the autograder from the LMS.")
    if len(new) < _MIN_PASSWORD:
        return context.page("password", 422, flaw=f"Use {_MIN_PASSWORD} characters or more.")
    if new != context.text("again"):
        return context.page("password", 422, flaw="The two new passwords differ.")
    if account.has_password:
        context.state.guesses.charge(account.id, context.session)
        if not accounts.is_password(account, context.text("current")):
            return context.page("password", 422, flaw="That is not your present password.")
    accounts.set_password(account, new, context.session)
    context.state.console.end_for(account)
    return redirect(_HOMES[auth.side_of(account)])
