"""The LMSs that are registered, and the links with which an administrator registers one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from pydantic import TypeAdapter

from autograder.errors import UserError
from autograder.gradebook.accounts import hashed, new_token
from autograder.gradebook.database import Database, stamp
from autograder.results import printable

INVITATION = timedelta(days=14)
_ORIGIN = re.compile(
    r"(?P<origin>(?:https://[a-z0-9.-]+|http://(?:localhost|127\.0\.0\.1))(?::\d+)?)(?:[/?#]\S*)?",
    re.IGNORECASE | re.ASCII,
)


class LtiError(UserError):
    """An LMS sent something that is refused, or did not answer as it should."""


def origin(url: str) -> str:
    """Return an address's scheme, host and port, or "" unless it is HTTPS or on this machine."""
    found = _ORIGIN.fullmatch(url)
    return found["origin"].lower().removesuffix(":443") if found else ""


def checked_origins(urls: Iterable[str]) -> tuple[str, ...]:
    """Return the distinct origins of some addresses, all of which must have one."""
    origins = {url: origin(url) for url in urls}
    for url, found in origins.items():
        if not found:
            raise LtiError(
                f"`{printable(url, 200)}` is not an address like https://lms.example.edu."
            )
    return tuple(dict.fromkeys(origins.values()))


@dataclass(frozen=True)
class Platform:
    """Stored as JSON, so a new field needs a default."""

    issuer: str  # which every school on Instructure's Canvas shares
    client_id: str
    login_url: str
    token_url: str
    keys_url: str
    sites: tuple[str, ...]  # the origins at which people open it, which may frame our pages
    id: int = 0

    @property
    def name(self) -> str:
        return self.sites[0].partition("://")[2]


_PLATFORM = TypeAdapter(Platform)


class Platforms:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Platform]:
        rows = self._db.run("SELECT id, platform FROM lti_platforms ORDER BY id")
        return [replace(_PLATFORM.validate_json(text), id=number) for number, text in rows]

    def get(self, number: int) -> Platform:
        if not (found := next((each for each in self.all() if each.id == number), None)):
            raise LtiError("That LMS is no longer registered here.")
        return found

    def find(self, issuer: str, client_id: str) -> Platform:
        """Return the platform that a login names. It need not give the client id."""
        found = [p for p in self.all() if p.issuer == issuer and client_id in ("", p.client_id)]
        if len(found) != 1:
            raise LtiError(
                f"`{printable(issuer, 200)}` with the client id `{printable(client_id, 100)}` is "
                "not registered here. Ask your instructor."
            )
        return found[0]

    def add(self, platform: Platform) -> None:
        if not (platform.issuer and platform.client_id and platform.sites):
            raise LtiError("An LMS needs its address, its issuer and a client id.")
        checked_origins([platform.login_url, platform.token_url, platform.keys_url])
        if not self._db.run(
            "INSERT OR IGNORE INTO lti_platforms VALUES (NULL, ?, ?, ?) RETURNING id",
            [platform.issuer, platform.client_id, _dump(platform)],
        ):
            raise LtiError("That LMS is registered already. To change it, remove it first.")

    def set_sites(self, platform: Platform, sites: tuple[str, ...]) -> None:
        if not sites:
            raise LtiError("Give the address at which people open this LMS.")
        text = _dump(replace(platform, sites=sites))
        self._db.run("UPDATE lti_platforms SET platform = ? WHERE id = ?", [text, platform.id])

    def remove(self, platform: Platform) -> None:
        self._db.run("DELETE FROM lti_platforms WHERE id = ?", [platform.id])

    def invite(self) -> str:
        """Return the token of a new registration link, which replaces any other."""
        token, expires = new_token(), datetime.now(UTC) + INVITATION
        with self._db.transaction():
            self._db.run("DELETE FROM lti_invitations")
            self._db.insert("lti_invitations", hash=hashed(token), expires=stamp(expires))
        return token

    def check_invitation(self, token: str) -> None:
        query = "SELECT 1 FROM lti_invitations WHERE hash = ? AND expires > ?"
        if not self._db.value(query, [hashed(token), stamp()]):
            raise LtiError("This registration link has ended. Ask the instructor for a new one.")

    def spend_invitation(self, token: str) -> None:
        self.check_invitation(token)
        self._db.run("DELETE FROM lti_invitations")


def _dump(platform: Platform) -> str:
    return _PLATFORM.dump_json(platform, exclude={"id"}).decode()
