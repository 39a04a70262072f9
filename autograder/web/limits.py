"""How much may be sent, and how often."""

import threading
import time
from collections import defaultdict, deque

from autograder.sandbox.limits import MEGABYTE
from autograder.web.errors import HTTPError

STUDENT_BYTES = 50 * MEGABYTE  # for one upload, packed or unpacked
STAFF_BYTES = 4096 * MEGABYTE
PER_MINUTE = 30
FORM_BYTES = 10_000  # for signing in and out
GUESSES, GUESS_SECONDS = 10, 600  # at a password, from one address; ten times as many from all
BYTES_PER_DAY = 1024 * MEGABYTE  # with each upload counted as a megabyte at least


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPError(
            413,
            "That is too large",
            f"The limit is {limit // MEGABYTE} MB, and nothing was stored. Clear the notebook's "
            "large outputs, and leave out data that the course supplies. Whatever you handed in "
            "before still stands.",
        )


class Throttle:
    def __init__(self) -> None:
        self._sent: dict[str, deque[tuple[float, int, bool]]] = defaultdict(deque)
        self._lock = threading.Lock()

    def charge(self, student: str, size: int, *, is_request: bool = True) -> None:
        """Count bytes against a student's limits: a request, or what more it unpacks to."""
        check_size(size, STUDENT_BYTES)
        now, size = time.monotonic(), max(size, MEGABYTE * is_request)
        with self._lock:
            sent = self._sent[student]
            while sent and now - sent[0][0] > 24 * 3600:
                sent.popleft()
            if is_request and sum(now - at < 60 for at, _, counts in sent if counts) >= PER_MINUTE:
                why = f"The limit is {PER_MINUTE} a minute. Wait a minute, and send it again."
            elif sum(each for _, each, _ in sent) + size > BYTES_PER_DAY:
                why = f"The limit is {BYTES_PER_DAY // MEGABYTE} MB a day. Ask your instructor."
            else:
                return sent.append((now, size, is_request))
        raise HTTPError(
            429, "Too many uploads", f"This one was not stored, and the last one stands. {why}"
        )


class Guesses:
    """Limits tries at a password. It takes many guessers to lock its owner out for a while."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, object, str]] = deque(maxlen=100_000)
        self._lock = threading.Lock()

    def charge(self, account: object, address: str) -> None:
        now = time.monotonic()
        with self._lock:
            while self._recent and now - self._recent[0][0] > GUESS_SECONDS:
                self._recent.popleft()
            sources = [source for _, target, source in self._recent if target == account]
            if sources.count(address) >= GUESSES or len(sources) >= 10 * GUESSES:
                why = f"Wait {GUESS_SECONDS // 60} minutes, or ask staff for a new link."
                raise HTTPError(429, "Too many tries", why)
            self._recent.append((now, account, address))
