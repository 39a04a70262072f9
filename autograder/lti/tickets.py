"""Values that wait in memory for a browser's next request, each under a token that works once."""

import threading
import time
from collections import OrderedDict
from typing import Generic, TypeVar

from autograder.gradebook.accounts import new_token

LOGIN_SECONDS = 600
_MAX_WAITING = 100_000

T = TypeVar("T")


class Tickets(Generic[T]):
    def __init__(self, seconds: float) -> None:
        self._seconds, self._lock = seconds, threading.Lock()
        self._waiting: OrderedDict[str, tuple[float, T]] = OrderedDict()

    def issue(self, value: T) -> str:
        token = new_token()
        with self._lock:
            self._waiting[token] = time.monotonic() + self._seconds, value
            if len(self._waiting) > _MAX_WAITING:
                self._waiting.popitem(last=False)
        return token

    def redeem(self, token: str) -> T | None:
        """Return the value, unless the token is unknown, used or too old."""
        with self._lock:
            expires, value = self._waiting.pop(token, (0, None))
        return value if time.monotonic() < expires else None
