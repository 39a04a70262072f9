"""All that one server holds in memory."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import TYPE_CHECKING

from autograder.course.assignment import Assignment
from autograder.course.config import Settings
from autograder.gradebook.store import Gradebook
from autograder.grading.capacity import default_jobs
from autograder.web.console import ConsoleLink
from autograder.web.leases import Leases
from autograder.web.limits import Guesses, Throttle
from autograder.web.queue import AssignmentQueue, Pools

if TYPE_CHECKING:
    from autograder.lti.tool import Tool

_CHECKS_PER_CORE = 4  # more than one, so that a few endless loops do not hold up every receipt


class AppState:
    def __init__(
        self,
        gradebook: Gradebook,
        loaders: Iterable[Callable[[], Assignment]],
        announce: Callable[[str], None],
        *,
        confined: bool,
    ) -> None:
        self.gradebook, self.throttle, self.guesses = gradebook, Throttle(), Guesses()
        self.downloads: dict[str, bytes] = {}  # the newest export of each name
        self.new_links: dict[int, str] = {}  # by identity, since the start. They are never stored
        self.latest_links: list[int] = []  # those of them that the last form made
        self.console = ConsoleLink(gradebook.accounts, announce)
        self.leases = defaultdict[tuple[str, str], Leases](Leases)  # by assignment and question
        self.hiding_names: set[str] = set()  # the markers who have asked for that
        checks, grading = (
            ThreadPoolExecutor(_CHECKS_PER_CORE * default_jobs()),
            ThreadPoolExecutor(default_jobs()),
        )
        self._pools = Pools(checks, grading)
        queues = [
            AssignmentQueue(load, gradebook, self._pools, confined=confined) for load in loaders
        ]
        self.queues = {queue.name: queue for queue in queues}
        self.lti = self._lti_tool()  # None without the `lti` extra

    def open(self) -> None:
        """Start one assignment's judge, which raises `CannotConfine`, and grade what is queued."""
        min(self.queues.values(), key=lambda queue: bool(queue.book.publication.event)).warm()
        for queue in self.queues.values():
            queue.resume()
        if self.lti:
            self.lti.sync.start()

    def close(self) -> None:
        if self.lti:
            self.lti.sync.close()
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

    def _lti_tool(self) -> "Tool | None":
        if not find_spec("pylti1p3"):
            return None
        from autograder.lti.tool import Tool

        return Tool(self.gradebook, lambda: [q.book for q in self.queues.values()], self.catch_up)

    @property
    def course_settings(self) -> Settings | None:
        """None unless every assignment of a course is served, as its totals need."""
        assignments = [queue.book.assignment for queue in self.queues.values()]
        settings = assignments[0].settings
        is_whole = settings.assignments.keys() == self.queues.keys()
        return settings if is_whole and all(each.is_in_course for each in assignments) else None
