"""The instructor's side of LTI: registering an LMS, connecting courses, and scores not sent."""

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.gradebook import enrolment
from autograder.gradebook.adjustments import Total
from autograder.grading import intake
from autograder.installation import install_command
from autograder.lti import members
from autograder.lti.claims import CUSTOM_PARAMETERS
from autograder.lti.platforms import INVITATION, Platform, checked_origins, origin
from autograder.web.auth import Instructor
from autograder.web.context import RequestContext
from autograder.web.responses import redirect

_PAGE = "/staff/lms"

router = APIRouter(prefix="/staff")


@router.get("/lms")
def overview(context: Instructor) -> Response:
    return _page(context)


@router.post("/lms/invite")
def invite(context: Instructor) -> Response:
    return _page(context, context.tool_urls.register(context.lti.platforms.invite()))


@router.post("/lms/platforms")
def add_platform(context: Instructor) -> Response:
    fields = "issuer", "client_id", "login_url", "token_url", "keys_url"
    issuer, client_id, login_url, token_url, keys_url = map(context.text, fields)
    platform = Platform(issuer, client_id, login_url, token_url, keys_url, _sites(context))
    context.lti.add_platform(platform, context.actor)
    return redirect(_PAGE)


@router.post("/lms/platforms/sites")
def set_sites(context: Instructor) -> Response:
    platforms = context.lti.platforms
    platforms.set_sites(platforms.get(context.id("platform")), _sites(context))
    return redirect(_PAGE)


@router.post("/lms/platforms/remove")
def remove_platform(context: Instructor) -> Response:
    context.lti.remove_platform(context.lti.platforms.get(context.id("platform")), context.actor)
    return redirect(_PAGE)


@router.post("/lms/courses/connect")
def connect(context: Instructor) -> Response:
    """Connect a course if it is not yet, and read its members."""
    tool = context.lti
    tool.connect(course := tool.courses.get(context.id("course")), context.actor)
    tool.sync.read(course)
    return redirect(_PAGE)


@router.post("/lms/courses/remove")
def remove_course(context: Instructor) -> Response:
    context.lti.remove_course(context.lti.courses.get(context.id("course")), context.actor)
    return redirect(_PAGE)


@router.post("/lms/confirm")
def confirm(context: Instructor) -> Response:
    enrolment.confirm(context.gradebook, context.ids("identity"), context.actor)
    context.state.catch_up()
    return redirect(_PAGE)


@router.post("/lms/rotate")
def rotate_key(context: Instructor) -> Response:
    context.lti.keys.rotate()
    context.lti.record("Replaced the key that signs for this server", context.actor)
    return redirect(_PAGE)


@router.post("/assignments/{name}/send")
def send_again(context: Instructor) -> Response:
    """Try the scores that have not arrived, and let those that are ticked replace the LMS's."""
    sync = context.lti.sync
    chosen = {each for each in context.form.getlist("conflict") if isinstance(each, str)}
    sync.deliveries[context.book.name].overrule(chosen)
    sync.send_soon()
    return context.to_tab("publish")


@router.post("/assignments/{name}/zero")
def give_zero(context: Instructor) -> Response:
    """Give a total of zero to those who are ticked, if they have still sent nothing."""
    book, ticked = context.book, set(context.ids("person"))
    book.require_work()
    with context.gradebook.db.transaction():
        missing = context.lti.sync.deliveries[book.name].report(book, context.time).missing
        zero = Total(0, 0, book.grades([]).scheme.out_of_when_marked)
        for person in (each for each in missing.values() if each.id in ticked):
            intake.record_total_without_work(book, person, zero, context.actor, "")
    return context.to_tab("publish")


def _sites(context: RequestContext) -> tuple[str, ...]:
    return checked_origins(context.text("sites").replace(",", " ").split())


def _page(context: RequestContext, link: str = "") -> Response:
    if not context.state.lti:
        return context.page("lms_missing", command=install_command("lti"))
    return context.page(
        "lms",
        tool=context.lti,
        urls=context.tool_urls,
        is_public=origin(context.tool_urls.base).startswith("https:"),
        custom=CUSTOM_PARAMETERS,
        link=link,
        days=INVITATION.days,
        unconfirmed=members.unconfirmed(context.gradebook.directory.people),
    )
