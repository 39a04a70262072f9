"""One course's services at its platform: its members, its columns, and the grades in them."""

import contextlib
import time
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, cast

from pylti1p3.assignments_grades import AssignmentsGradesService, TAssignmentsGradersData
from pylti1p3.exception import LtiServiceException
from pylti1p3.grade import Grade
from pylti1p3.service_connector import ServiceConnector, TServiceConnectorResponse
from pylti1p3.utils import add_param_to_url
from requests.utils import parse_header_links

from autograder.lti.claims import CANVAS, Claims, Member, text_at
from autograder.lti.courses import LmsCourse
from autograder.lti.http import PlatformSession, Refused, explained
from autograder.lti.keys import Keys
from autograder.lti.platforms import LtiError
from autograder.lti.scores import Score

_GRADES = "https://purl.imsglobal.org/spec/lti-ags/scope/"
_MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
SCOPES = f"{_GRADES}lineitem.readonly", f"{_GRADES}result.readonly", f"{_GRADES}score", _MEMBERS
_MEMBERS_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_MAX_PAGES = 2000


@dataclass(frozen=True)
class LmsGrade:
    score: Score | None
    comment: str


@dataclass(frozen=True)
class ListedLineItem:
    url: str
    tag: str
    link: str  # the id of the link whose column it is


class Services:
    """Every method raises `LtiError` for whatever goes wrong. One thread at a time may use it."""

    def __init__(self, course: LmsCourse, keys: Keys, line_item: str = "") -> None:
        """Calls may go where the registration, the course's launches and its columns say."""
        details, platform = course.details, course.platform
        urls = platform.token_url, details.members_url, details.line_items_url, line_item
        self._details, self._session = details, PlatformSession(urls)
        self._connector = _Connector(keys.registration(platform), self._session)
        scopes = [each for each in details.scopes if each.startswith(_GRADES)]
        endpoint = {"scope": scopes, "lineitems": details.line_items_url, "lineitem": line_item}
        self._grades = AssignmentsGradesService(
            self._connector, cast(TAssignmentsGradersData, endpoint)
        )

    def close(self) -> None:
        self._session.close()

    def members(self, link: str = "") -> list[Member]:
        """Return everyone. Canvas gives its own ids only when it is asked about a `link`."""
        members = self._members(url := self._details.members_url)
        if link and self._details.product == CANVAS:
            with contextlib.suppress(Refused):  # as for a link that has been edited
                for user, fuller in self._members(add_param_to_url(url, "rlid", link)).items():
                    if user in members:
                        members[user] = replace(fuller, role=members[user].role)
        return list(members.values())

    def line_items(self) -> list[ListedLineItem] | None:
        """Return this tool's columns, or None if the platform does not list them."""
        if not self._details.line_items_url or not self._grades.can_read_lineitem():
            return None
        with explained():
            return [
                ListedLineItem(*(text_at(each, key) for key in ("id", "tag", "resourceLinkId")))
                for each in self._grades.get_lineitems()
            ]

    def grades(self) -> dict[str, LmsGrade]:
        """Return what the column has, by user."""
        with explained():
            return {text_at(each, "userId"): _grade(each) for each in self._grades.get_grades()}

    def send(self, user: str, score: Score, *, comment: str, is_new_attempt: bool) -> None:
        """Put a final score in the column. Any other progress would clear the grade."""
        now = datetime.now(UTC)
        grade = Grade().set_user_id(user).set_timestamp(now.isoformat(timespec="milliseconds"))
        grade.set_score_given(score.points).set_score_maximum(score.out_of)
        grade.set_activity_progress("Completed").set_grading_progress("FullyGraded")
        if score.submitted:
            grade.set_submitted_at(score.submitted.astimezone(UTC).isoformat())
        if self._details.product == CANVAS:  # where a comment that is sent again is added again
            extension = {"new_submission": is_new_attempt}
            grade.set_extra_claims({"https://canvas.instructure.com/lti/submission": extension})
        elif comment:  # Moodle erases a teacher's comment unless the score carries it
            grade.set_comment(comment)
        with explained():
            self._grades.put_grade(grade)

    def _members(self, url: str) -> dict[str, Member]:
        with explained():
            pages = self._connector.get_paginated_data([_MEMBERS], url, accept=_MEMBERS_TYPE)
            entries = (each for page in pages for each in cast(Claims, page["body"])["members"])
            return {member.user: member for member in map(Member.listed, entries) if member.user}


def _grade(result: Claims) -> LmsGrade:
    points, out_of = result.get("resultScore"), result.get("resultMaximum") or 1
    score = None if points is None else Score(float(points), float(out_of))
    return LmsGrade(score, result.get("comment") or "")


class _Connector(ServiceConnector):
    """Adds what the library leaves out: keeping an access token, and an end to paging."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._tokens: dict[str, tuple[str, float]] = {}

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, expires = self._tokens.get(scope_key, (None, 0))
        return token if time.monotonic() < expires else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = access_token, time.monotonic() + float(expires_in or 600) / 2

    def get_access_token(self, scopes: Sequence[str]) -> str:
        try:
            return super().get_access_token(scopes)
        except LtiServiceException as error:  # no fault of whatever request needed the token
            raise LtiError(
                f"The LMS gave no access token, and answered {error.response.status_code}. If that "
                "lasts, check that the tool is turned on there and can be reached from there."
            ) from None

    def get_paginated_data(
        self, scopes: Sequence[str], url: str | None, *arguments: Any, **options: Any
    ) -> Generator[TServiceConnectorResponse, None, None]:
        seen = set[str]()
        while url:
            if url in seen or len(seen) == _MAX_PAGES:
                raise LtiError("The LMS's list has no last page.")
            seen.add(url)
            page = self.make_service_request(scopes, url, case_insensitive_headers=True, **options)
            yield page
            links = parse_header_links(page["headers"].get("link", ""))
            url = next((each["url"] for each in links if each.get("rel") == "next"), None)
