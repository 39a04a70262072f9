"""Who can sign in: students and staff, with their links, passwords and sessions.

Only hashes are kept. A link stays in a browser's history, so it is spent by signing out, and by
choosing a password. From then on the password is the way in. An LMS can also sign people in, and
the staff who come that way have no other.
"""

import hashlib
import hmac
import itertools
import json
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from autograder.errors import UserError
from autograder.gradebook.database import Database, among, id_list, stamp
from autograder.roster.people import Person

SESSION = timedelta(days=30)
_COLUMNS = """accounts.id, role, identity, name, link NOT NULL, is_spent, password NOT NULL,
    lti_user NOT NULL"""


class Role(StrEnum):
    STUDENT = "student"
    ASSISTANT = "assistant"
    INSTRUCTOR = "instructor"


@dataclass(frozen=True)
class Account:
    id: int
    role: Role
    identity: int | None  # a student's, which it follows through a merge or a separation
    name: str | None  # a member of staff's
    has_link: bool
    is_spent: bool
    has_password: bool
    is_lms_staff: bool  # whose role and sign-in are the LMS's to decide

    @property
    def can_sign_in(self) -> bool:
        return self.has_password or (self.has_link and not self.is_spent)


def new_token() -> str:
    return secrets.token_urlsafe(32)


def hashed(token: str) -> str:
    """A token is 256 random bits, so a slow hash or a salt would add nothing."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Accounts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def students(self) -> dict[int, Account]:
        """Return, by identity, the account of every student who has had a link or signed in."""
        return {each.identity: each for each in self._select("identity NOT NULL") if each.identity}

    def of(self, person: Person) -> list[Account]:
        return self._select(among("identity", 1), id_list(person.certain))

    def staff(self) -> list[Account]:
        return self._select("name NOT NULL ORDER BY name")

    def staff_named(self, name: str) -> Account | None:
        return next(iter(self._select("name = ?", name)), None)

    def add_staff(self, name: str, role: Role) -> Account:
        with self._db.transaction():
            if self.staff_named(name):
                raise UserError(f"{name} is on the team already. Replace their link instead.")
            return self._select("id = ?", self._db.insert("accounts", name=name, role=role))[0]

    def lms_staff(self, lti_user: tuple[str, ...]) -> Account | None:
        return next(iter(self._select("lti_user = ?", json.dumps(lti_user))), None)

    def add_lms_staff(self, lti_user: tuple[str, ...], name: str, role: Role) -> Account:
        """Add an account under a name of its own, since anybody can choose theirs in an LMS."""
        names = (f"{name} (LMS {n})" if n > 1 else f"{name} (LMS)" for n in itertools.count(1))
        with self._db.transaction():
            free = next(each for each in names if not self.staff_named(each))
            added = self._db.insert("accounts", name=free, role=role, lti_user=json.dumps(lti_user))
            return self._select("id = ?", added)[0]

    def student(self, identity: int) -> Account:
        """Return the account of one of a student's identities, which is made if there is none."""
        statement = "INSERT OR IGNORE INTO accounts (identity, role) VALUES (?, ?)"
        self._db.run(statement, [identity, Role.STUDENT])
        return self._select("identity = ?", identity)[0]

    def set_role(self, account: Account, role: Role) -> None:
        self._db.run("UPDATE accounts SET role = ? WHERE id = ?", [role, account.id])

    def renew_student(self, person: Person) -> str:
        """Replace all of a person's ways in with one link, and return its token."""
        with self._db.transaction():
            for account in self.of(person):
                self.revoke(account)
            return self.renew(self.student(person.id))

    def renew(self, account: Account) -> str:
        """Replace an account's link and password with a new link, and return its token."""
        token = new_token()
        with self._db.transaction():
            self.revoke(account)
            self._db.run("UPDATE accounts SET link = ? WHERE id = ?", [hashed(token), account.id])
        return token

    def revoke(self, account: Account) -> None:
        """End an account's link, password and sessions."""
        with self._db.transaction():
            statement = (
                "UPDATE accounts SET link = NULL, is_spent = 0, password = NULL WHERE id = ?"
            )
            self._db.run(statement, [account.id])
            self._db.run("DELETE FROM sessions WHERE account = ?", [account.id])

    def by_link(self, token: str) -> Account | None:
        return next(iter(self._select("link = ?", hashed(token))), None)

    def set_password(self, account: Account, password: str, session: str) -> None:
        """Also spend the link, and end every session but this one."""
        salt = secrets.token_hex(16)
        stored = f"{salt}:{_stretched(password, salt)}"
        with self._db.transaction():
            statement = "UPDATE accounts SET password = ?, is_spent = 1 WHERE id = ?"
            self._db.run(statement, [stored, account.id])
            statement = "DELETE FROM sessions WHERE account = ? AND hash != ?"
            self._db.run(statement, [account.id, hashed(session)])

    def is_password(self, account: Account | None, password: str) -> bool:
        """It takes as long for nobody, so that the time does not tell who has an account."""
        query = "SELECT password FROM accounts WHERE id = ?"
        stored = self._db.value(query, [account.id if account else 0]) or ":"
        salt, _, expected = stored.partition(":")
        return hmac.compare_digest(_stretched(password, salt), expected)

    def start_session(self, account: Account, lifetime: timedelta = SESSION) -> str:
        token, now = new_token(), datetime.now(UTC)
        with self._db.transaction():
            self._db.run("DELETE FROM sessions WHERE expires < ?", [stamp(now)])
            expires = stamp(now + lifetime)
            self._db.insert("sessions", hash=hashed(token), account=account.id, expires=expires)
        return token

    def by_session(self, token: str) -> Account | None:
        condition = "id = (SELECT account FROM sessions WHERE hash = ? AND expires > ?)"
        return next(iter(self._select(condition, hashed(token), stamp())), None)

    def end_session(self, account: Account, token: str) -> None:
        with self._db.transaction():
            self._db.run("DELETE FROM sessions WHERE hash = ?", [hashed(token)])
            self._db.run("UPDATE accounts SET is_spent = 1 WHERE id = ?", [account.id])

    def _select(self, condition: str, *values: object) -> list[Account]:
        rows = self._db.run(f"SELECT {_COLUMNS} FROM accounts WHERE {condition}", values)
        return [Account(number, Role(role), *rest) for number, role, *rest in rows]


def _stretched(password: str, salt: str) -> str:
    """With one of the settings of scrypt that OWASP recommends, the one that needs 16 MB."""
    secret = password.encode(errors="replace")
    return hashlib.scrypt(secret, salt=salt.encode(), n=1 << 14, r=8, p=5).hex()
