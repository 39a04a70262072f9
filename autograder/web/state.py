"""All that one server holds in memory."""

import contextlib
import hmac
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from autograder.course.assignment import Assignment
from autograder.gradebook.links import hashed
from autograder.gradebook.store import Gradebook
from autograder.grading.local import cores
from autograder.web.limits import Throttle
from autograder.web.queue import AssignmentQueue, Pools

_CHECKS_PER_CORE = 4  # more than one, so that a few endless loops do not hold up every receipt


class AppState:
    def __init__(
        self,
        gradebook: Gradebook,
        loaders: Iterable[Callable[[], Assignment]],
        staff_token: str,
        *,
        confined: bool,
    ) -> None:
        self.gradebook, self.throttle = gradebook, Throttle()
        self.downloads: dict[str, bytes] = {}  # the newest export of each name
        self.new_links: dict[int, str] = {}  # by identity, since the start. They are never stored
        self._staff = hashed(staff_token)
        checks, grading = (
            ThreadPoolExecutor(_CHECKS_PER_CORE * cores()),
            ThreadPoolExecutor(cores()),
        )
        self._pools = Pools(checks, grading)
        queues = [
            AssignmentQueue(load, gradebook, self._pools, confined=confined) for load in loaders
        ]
        self.queues = {queue.name: queue for queue in queues}

    def open(self) -> None:
        """Start one assignment's judge, which raises `CannotConfine`, and grade what is queued."""
        min(self.queues.values(), key=lambda queue: bool(queue.book.publication.event)).warm()
        for queue in self.queues.values():
            queue.resume()

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            for pool in self._pools:
                stack.callback(pool.shutdown, cancel_futures=True)
            for queue in self.queues.values():
                queue.close()

    def catch_up(self) -> None:
        """Bring every assignment's grades up to date with a change to people."""
        for queue in self.queues.values():
            queue.book.catch_up()
            queue.dispatch()

    def is_staff(self, token: str) -> bool:
        return hmac.compare_digest(hashed(token), self._staff)
