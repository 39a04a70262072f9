"""The link that `serve` prints, which signs in whoever started it as an instructor."""

import getpass
import hmac
from collections.abc import Callable

from autograder.gradebook.accounts import Account, Accounts, Role, hashed, new_token


class ConsoleLink:
    def __init__(self, accounts: Accounts, announce: Callable[[str], None]) -> None:
        """`announce` shows a new token where only the server's owner can read it."""
        self._accounts, self._announce = accounts, announce
        self._name, self._hash = getpass.getuser(), hashed(new_token())

    def renew(self) -> None:
        self._hash = hashed(token := new_token())
        self._announce(token)

    def account_for(self, token: str) -> Account | None:
        if not hmac.compare_digest(hashed(token), self._hash):
            return None
        accounts, name = self._accounts, self._name
        account = accounts.staff_named(name) or accounts.add_staff(name, Role.INSTRUCTOR)
        if account.role is not Role.INSTRUCTOR:
            accounts.set_role(account, Role.INSTRUCTOR)
        return account

    def end_for(self, account: Account) -> None:
        """Replace the link if it is this account's, as whenever a personal link would end."""
        if account.name and account.name.casefold() == self._name.casefold():
            self.renew()
