"""The staff's accounts."""

from fastapi import APIRouter
from fastapi.responses import Response

from autograder.errors import UserError
from autograder.gradebook.accounts import Account, Role
from autograder.gradebook.events import EventKind
from autograder.web.auth import Instructor
from autograder.web.context import RequestContext
from autograder.web.errors import NotFound
from autograder.web.responses import redirect

_MAX_NAME = 100

router = APIRouter(prefix="/staff/team")


@router.get("")
def team(context: Instructor) -> Response:
    return context.page("team", new_link=None)


@router.post("")
def add(context: Instructor) -> Response:
    if not (name := " ".join(context.text("name", _MAX_NAME).split())):
        raise UserError("Give a name. It goes on the record, and they sign in with it.")
    with context.gradebook.db.transaction():
        account = context.gradebook.accounts.add_staff(name, role := _role(context))
        _record(context, f"Added {name} as {role}")
        return _with_new_link(context, account)


@router.post("/renew")
def renew(context: Instructor) -> Response:
    account = _colleague(context)
    context.state.console.end_for(account)
    _record(context, f"Replaced the link of {account.name}")
    return _with_new_link(context, account)


@router.post("/role")
def change_role(context: Instructor) -> Response:
    account, role = _colleague(context), _role(context)
    context.gradebook.accounts.set_role(account, role)
    _record(context, f"Made {account.name} an {role}")
    return redirect("/staff/team")


@router.post("/revoke")
def revoke(context: Instructor) -> Response:
    context.gradebook.accounts.revoke(account := _colleague(context))
    context.state.console.end_for(account)
    _record(context, f"Took {account.name} off the team")
    return redirect("/staff/team")


def _role(context: RequestContext) -> Role:
    return Role.INSTRUCTOR if context.text("role") == Role.INSTRUCTOR else Role.ASSISTANT


def _colleague(context: RequestContext) -> Account:
    if not (account := context.gradebook.accounts.staff_named(context.text("name"))):
        raise NotFound
    if account == context.account:
        raise UserError("That is your own account. Ask another instructor to change it.")
    if account.is_lms_staff:
        raise UserError(f"{account.name} comes from the LMS. Change their role there.")
    return account


def _record(context: RequestContext, summary: str) -> None:
    context.gradebook.events.add(EventKind.TEAM, summary, actor=context.actor)


def _with_new_link(context: RequestContext, account: Account) -> Response:
    link = f"{context.address()}/link/{context.gradebook.accounts.renew(account)}"
    return context.page("team", new_link=(account.name, link))
