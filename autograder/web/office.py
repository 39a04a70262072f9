"""All that one server holds."""

import contextlib
import hmac
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from autograder.course.assignment import Assignment
from autograder.gradebook.accounts import hashed
from autograder.gradebook.store import Gradebook
from autograder.grading.local import cores
from autograder.web.desk import Desk
from autograder.web.limits import Throttle

_CHECKS_PER_CORE = 4  # more than one, so that a few endless loops do not hold up every receipt


class Office:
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
        self.links: dict[str, str] = {}  # by student, those made since the start. Never on disk
        self._staff = hashed(staff_token)
        self._crews = ThreadPoolExecutor(_CHECKS_PER_CORE * cores()), ThreadPoolExecutor(cores())
        desks = [Desk(load, gradebook, *self._crews, confined=confined) for load in loaders]
        self.desks = {desk.name: desk for desk in desks}

    def open(self) -> None:
        """Raises `CannotConfine`. Other assignments' judges start when a student looks at them."""
        is_published = self.gradebook.decisions.is_published
        min(self.desks.values(), key=lambda desk: is_published(desk.name)).warm()
        for desk in self.desks.values():
            desk.resume()

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            for crew in self._crews:
                stack.callback(crew.shutdown, cancel_futures=True)
            for desk in self.desks.values():
                desk.close()

    def is_staff(self, token: str) -> bool:
        return hmac.compare_digest(hashed(token), self._staff)
