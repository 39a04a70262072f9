"""Students' personal sign-in links. Only the hash of each token is kept."""

import hashlib
import secrets

from autograder.gradebook.database import Database, among, id_list
from autograder.roster.people import Person


def new_token() -> str:
    return secrets.token_urlsafe(32)


def hashed(token: str) -> str:
    """A token is 256 random bits, so a slow hash or a salt would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Links:
    """A link belongs to an identity, so it follows that through a merge or a separation."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> dict[int, bool]:
        """Return, for each identity that has had a link, whether that still works."""
        return {identity: bool(link) for identity, link in self._db.run("SELECT * FROM links")}

    def holder(self, token: str) -> int | None:
        query = "SELECT identity FROM links WHERE hash = ?"
        identity: int | None = self._db.value(query, [hashed(token)])
        return identity

    def renew(self, person: Person) -> str:
        """Replace all of a person's links with one, and return its token."""
        token = new_token()
        with self._db.transaction():
            self.revoke(person)
            self._db.run("INSERT OR REPLACE INTO links VALUES (?, ?)", [person.id, hashed(token)])
        return token

    def revoke(self, person: Person) -> None:
        own = id_list(each.id for each in person.identities)
        self._db.run(f"UPDATE links SET hash = NULL WHERE {among('identity', 1)}", [own])
