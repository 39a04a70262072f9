"""Reads what a platform says of a course and its people, in a launch or a list of members."""

import contextlib
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from autograder.gradebook.accounts import Role
from autograder.results import printable

CANVAS, MOODLE = "canvas", "moodle"  # as each names its product
# What we ask platforms to fill in at a launch. One that lacks a variable leaves it as it is.
CUSTOM_PARAMETERS = {
    "username": "$User.username",
    "canvas_user_id": "$Canvas.user.id",
    "canvas_due": "$Canvas.assignment.dueAt.iso8601",
}

_LTI = "https://purl.imsglobal.org/spec/lti/claim/"
_CUSTOM = f"{_LTI}custom"
_GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
# Only a role in the course counts: Canvas also sends those that a user has in any other.
_COURSE_ROLE = re.compile(r"(?:http://purl\.imsglobal\.org/vocab/lis/v2/membership[#/])?([\w#]+)")
_ROLES = {  # the first that fits, since an assistant has the instructor's role too
    "Instructor#TeachingAssistant": Role.ASSISTANT,
    "TeachingAssistant": Role.ASSISTANT,
    "Instructor": Role.INSTRUCTOR,
    "Learner": Role.STUDENT,
}
_MAX_TEXT = 20_000  # Canvas puts a signed token of its own in some addresses

Claims = dict[str, Any]


@dataclass(frozen=True)
class Member:
    user: str  # the platform's id for them
    role: Role | None  # None for an observer, a designer, or somebody who has left
    name: str
    ids: tuple[str, ...]  # whichever it gives of a username, an email and a student number
    canvas_id: str  # as Canvas's downloads have it

    @classmethod
    def listed(cls, entry: Claims) -> Self:
        """Read one entry of a list of members."""
        is_active = text_at(entry, "status") in ("", "Active")
        role = _role(entry.get("roles")) if is_active else None
        custom = _at(entry, "message", 0, _CUSTOM)
        username = text_at(entry, "ext_user_username")
        number = text_at(entry, "lis_person_sourcedid")
        return cls._of(text_at(entry, "user_id"), role, entry, custom, username, number)

    @classmethod
    def launching(cls, claims: Claims) -> Self:
        role = _role(claims.get(f"{_LTI}roles"))
        number = text_at(claims, f"{_LTI}lis", "person_sourcedid")
        return cls._of(text_at(claims, "sub"), role, claims, claims.get(_CUSTOM), "", number)

    @classmethod
    def _of(
        cls, user: str, role: Role | None, about: Claims, custom: object, username: str, number: str
    ) -> Self:
        parts = f"{text_at(about, 'given_name')} {text_at(about, 'family_name')}".strip()
        ids = username or text_at(custom, "username"), text_at(about, "email"), number
        distinct = tuple(dict.fromkeys(filter(None, ids)))
        name = text_at(about, "name") or parts
        return cls(user, role, name, distinct, text_at(custom, "canvas_user_id"))


@dataclass(frozen=True)
class CourseDetails:
    """Stored as JSON, so a new field needs a default."""

    title: str
    product: str
    members_url: str
    line_items_url: str
    scopes: tuple[str, ...]  # what we may do with its grades


@dataclass(frozen=True)
class Launch:
    """A launch whose signature has been checked."""

    platform: int
    deployment: str
    context: str  # the platform's id for the course
    course: CourseDetails
    member: Member
    assignment: str
    line_item: str  # the address of the assignment's column in the platform's gradebook
    due: datetime | None  # this student's deadline in Canvas
    deep_linking: Claims | None  # its settings, if an instructor is choosing an assignment

    @classmethod
    def of(cls, platform: int, claims: Claims) -> Self:
        context = text_at(claims, f"{_LTI}context", "id")
        course = CourseDetails(
            printable(text_at(claims, f"{_LTI}context", "title") or context, 200),
            text_at(claims, f"{_LTI}tool_platform", "product_family_code").lower(),
            text_at(claims, _MEMBERS, "context_memberships_url"),
            text_at(claims, _GRADES, "lineitems"),
            tuple(_texts(_at(claims, _GRADES, "scope"))),
        )
        is_choosing = text_at(claims, f"{_LTI}message_type") == "LtiDeepLinkingRequest"
        return cls(
            platform,
            text_at(claims, f"{_LTI}deployment_id"),
            context,
            course,
            Member.launching(claims),
            text_at(claims, _CUSTOM, "assignment"),
            text_at(claims, _GRADES, "lineitem"),
            _time(text_at(claims, _CUSTOM, "canvas_due")),
            claims[_DEEP_LINKING] if is_choosing else None,
        )


def text_at(value: object, *path: str | int) -> str:
    """Return the text or number at a place in some JSON.

    It is "" where the platform sent nothing, null, or a variable that it did not fill in.
    """
    found = _at(value, *path)
    text = printable(str(found).strip(), _MAX_TEXT) if isinstance(found, str | int) else ""
    return "" if text.startswith("$") else text


def _at(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def _texts(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []


def _role(names: object) -> Role | None:
    held = {found[1] for each in _texts(names) if (found := _COURSE_ROLE.fullmatch(each))}
    return next((role for name, role in _ROLES.items() if name in held), None)


def _time(text: str) -> datetime | None:
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text)
    return None
