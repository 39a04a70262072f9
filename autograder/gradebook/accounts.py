"""The students who can sign in. Of each one's link, only a hash is kept."""

import hashlib
import secrets
from dataclasses import dataclass

from pydantic import TypeAdapter

from autograder.gradebook.database import Database


@dataclass(frozen=True)
class Account:
    """Stored as JSON, so a new field needs a default."""

    student: str  # as grades.csv names them
    name: str = ""
    ids: tuple[str, ...] = ()
    lms: str = ""  # whose gradebook they were read from
    key: str = ""  # their id in that LMS's downloads


_ACCOUNT = TypeAdapter(Account)


def new_token() -> str:
    return secrets.token_urlsafe(32)


def hashed(token: str) -> str:
    """A token is 256 random bits, so a slow hash or a salt would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Accounts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> dict[Account, bool]:
        """With whether each has a link that works."""
        rows = self._db.run("SELECT account, link FROM accounts ORDER BY student")
        return {_ACCOUNT.validate_json(text): bool(link) for text, link in rows}

    def holder(self, token: str) -> Account | None:
        text = self._db.value("SELECT account FROM accounts WHERE link = ?", [hashed(token)])
        return _ACCOUNT.validate_json(text) if text else None

    def save(self, account: Account) -> None:
        """Their link stays as it is."""
        self._db.run(
            """INSERT INTO accounts VALUES (?, ?, NULL)
            ON CONFLICT DO UPDATE SET account = excluded.account""",
            [account.student, _ACCOUNT.dump_json(account).decode()],
        )

    def set_link(self, student: str, token: str | None) -> None:
        link = hashed(token) if token else None
        self._db.run("UPDATE accounts SET link = ? WHERE student = ?", [link, student])
