"""The ways in from an LMS: registration, login, launch, and choosing an assignment.

A browser may refuse cookies inside another site's frame. So whatever starts a session is first
moved to a window of its own, where a cookie ties the launch to the browser that logged in.
Registration and choosing an assignment stay in the frame, and start no session.
"""

from collections.abc import Callable, Iterable
from datetime import timedelta

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse, Response

from autograder.errors import GraderError, UserError
from autograder.gradebook.accounts import Role, hashed
from autograder.lti import members
from autograder.lti.claims import Launch, text_at
from autograder.lti.platforms import LtiError, checked_origins, origin
from autograder.lti.tickets import LOGIN_SECONDS
from autograder.web import auth, limits
from autograder.web.context import RequestContext
from autograder.web.errors import NotFound
from autograder.web.responses import content_policy, redirect, url
from autograder.web.student_view import StudentView

_SESSION = timedelta(hours=12)  # signing out of the LMS does not end it, and a new one is a click
_FORM_BYTES = 1_000_000

router = APIRouter(prefix="/lti")


@router.get("/keys")
def keys(request: Request) -> Response:
    tool = RequestContext(request).lti
    return JSONResponse({"keys": tool.keys.public() if tool.platforms.all() else []})


@router.get("/register/{token}")
def register(
    request: Request, token: str, openid_configuration: str = "", registration_token: str = ""
) -> Response:
    context = RequestContext(request)
    # The administrator may know the LMS by another name than it gives itself.
    named = request.headers.get("referer", ""), openid_configuration
    sites = [each for each in map(origin, named) if each]
    try:
        context.lti.platforms.check_invitation(token)
    except LtiError as error:
        return _refusal(context, error, _registered_sites(context))
    try:
        if not openid_configuration:
            raise LtiError("Give this link to the LMS, as the address for dynamic registration.")
        context.lti.register(
            token, context.tool_urls, openid_configuration, registration_token, sites
        )
    except LtiError as error:
        return _refusal(context, error, sites)
    return _framed(context.page("lti_registered"), sites)


@router.api_route("/login", methods=["GET", "POST"])
async def login(request: Request) -> Response:
    return await _answer(request, _login)


@router.post("/launch")
async def launch(request: Request) -> Response:
    return await _answer(request, _launch)


@router.post("/choose")
async def choose(request: Request) -> Response:
    return await _answer(request, _choose)


async def _answer(request: Request, route: Callable[[RequestContext], Response]) -> Response:
    """Read the form, which has no token of ours, and explain any refusal inside the LMS's frame."""

    def run(context: RequestContext) -> Response:
        try:
            return route(context)
        except UserError as error:
            return _refusal(context, error, _registered_sites(context))

    limits.check_size(auth.declared_size(request), _FORM_BYTES)
    async with request.form(max_files=0) as form:
        return await run_in_threadpool(run, RequestContext(request, form=form))


def _login(context: RequestContext) -> Response:
    request, urls = context.request, context.tool_urls
    given = {k: v for k, v in (context.form or request.query_params).items() if isinstance(v, str)}
    platform = context.lti.platforms.find(given.get("iss", ""), given.get("client_id", ""))
    has_window = request.headers.get("sec-fetch-dest") == "document" or "window" in given
    if not has_window and given.get("target_link_uri") != urls.choose:
        address = url("lti", "login", **given | {"window": "1"})
        return _framed(context.page("lti_window", address=address), platform.sites)
    state, address = context.lti.launches.login(platform, given, urls)
    return _with_state_cookie(redirect(address), state, LOGIN_SECONDS)


def _launch(context: RequestContext) -> Response:
    tool, state = context.lti, context.text("state")
    launch = tool.launches.verify(state, context.text("id_token", _FORM_BYTES))
    # Or a classmate could have this browser post their own launch, and collect what it uploads.
    if not launch.deep_linking and _state_cookie(state) not in context.request.cookies:
        raise LtiError("This launch did not start in this browser, or the browser refuses cookies.")
    course = tool.course_of(launch)
    context.look_for_changed_files()
    if launch.deep_linking:
        if launch.member.role not in (Role.INSTRUCTOR, Role.ASSISTANT):
            raise LtiError("Only the course's staff can add an assignment.")
        page = context.page("lti_choose", ticket=tool.choosing.issue(launch))
        return _framed(page, course.platform.sites)
    account = tool.admit(course, launch)
    context.state.catch_up()
    if account.role is Role.STUDENT:
        context.person = auth.person_of(context.gradebook, account)
        then = _students_page(context, launch)
    elif launch.assignment in context.state.queues:
        then = url("staff", "assignments", launch.assignment)
    else:
        then = "/staff"
    session = context.gradebook.accounts.start_session(account, _SESSION)
    response = auth.with_session(context.request, auth.side_of(account), session, then)
    return _with_state_cookie(response, state, 0)


def _students_page(context: RequestContext, launch: Launch) -> str:
    if not context.person:
        raise LtiError(
            "Staff have yet to confirm who you are on their roster, or have dropped you from it. "
            "Ask your instructor."
        )
    if not (queue := context.state.queues.get(launch.assignment)):
        return "/"
    members.take_deadline(queue.book, context.person, launch)
    return url("assignments", queue.name) if StudentView.of(context, queue).is_listed else "/"


def _choose(context: RequestContext) -> Response:
    tool = context.lti
    if not (launch := tool.choosing.redeem(context.text("ticket"))):
        raise LtiError("This list has been used, or is too old.")
    course = tool.course_of(launch)
    if not (queue := context.state.queues.get(context.text("assignment"))):
        raise NotFound
    version, title = queue.book.version, queue.book.assignment.title
    try:
        scheme = version.scheme if version else queue.loaded.backend.scheme()
    except (UserError, GraderError):  # whose message may tell of hidden tests
        raise LtiError(f"{title} cannot be graded yet. `autograder verify` says why.") from None
    points = scheme.out_of_when_marked
    reply = tool.launches.choice(launch, context.tool_urls, queue.name, title, points)
    address = text_at(launch.deep_linking, "deep_link_return_url")
    page = context.page("lti_chosen", title=title, address=address, reply=reply)
    sites = course.platform.sites
    return _framed(page, sites, posts_to=[*checked_origins([address]), *sites])


def _refusal(context: RequestContext, error: UserError, sites: Iterable[str]) -> Response:
    return _framed(context.page("lti_refused", 403, message=str(error)), sites)


def _registered_sites(context: RequestContext) -> list[str]:
    return [site for platform in context.lti.platforms.all() for site in platform.sites]


def _framed(page: Response, sites: Iterable[str], posts_to: Iterable[str] = ()) -> Response:
    page.headers["Content-Security-Policy"] = content_policy(sites, posts_to)
    return page


def _state_cookie(state: str) -> str:
    """Each login has its own, since several tabs may be opened at once."""
    return f"autograder-lti-{hashed(state)[:32]}"


def _with_state_cookie(response: Response, state: str, seconds: int) -> Response:
    response.set_cookie(
        _state_cookie(state), "1", seconds, path="/lti", secure=True, httponly=True, samesite="none"
    )
    return response
