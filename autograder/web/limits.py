"""How much may be sent, and how often."""

import threading
import time
from collections import defaultdict, deque

from autograder.sandbox.limits import MEGABYTE
from autograder.web.errors import HTTPError

STUDENT_BYTES = 50 * MEGABYTE  # for one upload, packed or unpacked
STAFF_BYTES = 4096 * MEGABYTE
PER_MINUTE = 30
BYTES_PER_DAY = 1024 * MEGABYTE  # with each upload counted as a megabyte at least


def check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPError(
            413,
            "That is too large",
            f"The limit is {limit // MEGABYTE} MB, and nothing was stored. Clear the notebook's "
            "large outputs, and leave out data that the course supplies.",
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
        raise HTTPError(429, "Too many uploads", f"This one was not stored. {why}")
