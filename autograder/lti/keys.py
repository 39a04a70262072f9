"""The keys that sign what this server sends to a platform.

There are two, and both are published: the one in use, and the next. A platform that keeps a copy of
them therefore knows the new key before a rotation, and the old one can go at once.
"""

from collections.abc import Mapping
from typing import Any

from pylti1p3.dynamic_registration import generate_key_pair
from pylti1p3.registration import Registration

from autograder.gradebook.database import Database
from autograder.lti.platforms import Platform

_BITS = 2048


class Keys:
    def __init__(self, db: Database) -> None:
        self._db = db

    def public(self) -> list[Mapping[str, Any]]:
        """Return the keys in the form that platforms fetch."""
        return [Registration.get_jwk(public) for _, public in self._pairs()]

    def registration(self, platform: Platform) -> Registration:
        """Return a platform as the library wants it, with the key in use."""
        private, public = self._pairs()[0]
        registration = Registration().set_issuer(platform.issuer).set_client_id(platform.client_id)
        registration.set_auth_token_url(platform.token_url).set_key_set_url(platform.keys_url)
        return registration.set_tool_private_key(private).set_tool_public_key(public)

    def rotate(self) -> None:
        self._db.run("DELETE FROM lti_keys WHERE id = (SELECT min(id) FROM lti_keys)")

    def _pairs(self) -> list[tuple[str, str]]:
        query = "SELECT private_key, public_key FROM lti_keys ORDER BY id LIMIT 2"
        while len(pairs := self._db.run(query)) < 2:
            statement = (
                "INSERT INTO lti_keys SELECT NULL, ?, ? WHERE (SELECT count(*) FROM lti_keys) < 2"
            )
            self._db.run(statement, generate_key_pair(_BITS))
        return pairs
