"""The thread that keeps the roster and the LMS's gradebook up to date while `serve` runs.

It watches the gradebook itself, so a change from the command line is sent like any other.
"""

import contextlib
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.events import EventKind
from autograder.gradebook.store import Gradebook
from autograder.lti import members
from autograder.lti.claims import MOODLE
from autograder.lti.courses import Courses, LmsCourse
from autograder.lti.delivery import Delivery
from autograder.lti.keys import Keys
from autograder.lti.platforms import LtiError
from autograder.lti.services import Services

_LOOK_SECONDS = 0.5
_ROUND_SECONDS = 900  # between two readings of the members, and two tries of a refused score
_MAX_PAUSE_SECONDS = 300
_NO_MEMBERS = "The LMS does not share its members, so students are added as they come."
_NO_TEACHERS = " Its teachers come in as assistants, since only that list says who may edit."


@dataclass
class _Schedule:
    """When a task runs next: at once if its cause has changed, and soon after a failure."""

    cause: object = None
    time: float = 0
    pause: float = 0

    def start(self, cause: object) -> bool:
        """Return whether the task should run now."""
        if cause == self.cause and time.monotonic() < self.time:
            return False
        self.cause, self.time = cause, time.monotonic() + _ROUND_SECONDS
        return True

    def finish(self, *, has_failed: bool) -> None:
        self.pause = min(max(1, 2 * self.pause), _MAX_PAUSE_SECONDS) if has_failed else 0
        if has_failed:
            self.time = time.monotonic() + self.pause


class Sync:
    def __init__(
        self,
        gradebook: Gradebook,
        keys: Keys,
        books: Callable[[], list[AssignmentBook]],
        catch_up: Callable[[], None],
    ) -> None:
        """`catch_up` is called when people may have changed."""
        self._gradebook, self._keys, self._books, self._catch_up = gradebook, keys, books, catch_up
        self._courses = Courses(gradebook.db)
        self.deliveries = {book.name: Delivery(gradebook.db, keys) for book in books()}
        self.warnings: dict[int, str] = {}  # by course, from the last reading of its members
        self._schedules: dict[object, _Schedule] = defaultdict(_Schedule)
        self._news = 0  # counts what calls for sending, but is no event in the gradebook
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """A call that hangs is not waited for: the next start finds out what became of it."""
        self._stopped.set()
        if self._thread.is_alive():
            self._thread.join(5)

    def send_soon(self) -> None:
        self._news += 1

    def read(self, course: LmsCourse) -> bool:
        """Take in a course's columns and members. Return whether the LMS gave them."""
        try:
            with contextlib.closing(Services(course, self._keys)) as services:
                self.warnings[course.id] = self._read(course, services)
        except LtiError as error:
            self.warnings[course.id] = str(error)
            return False
        finally:
            self.send_soon()
        self._catch_up()
        return True

    def _read(self, course: LmsCourse, services: Services) -> str:
        db, courses = self._gradebook.db, self._courses
        if (listed := services.line_items()) is not None:
            with db.transaction():
                tags = {each.url: each.tag for each in listed}
                courses.set_listed_line_items(courses.get(course.id), tags)
        if not course.details.members_url:
            return _NO_MEMBERS + (_NO_TEACHERS if course.details.product == MOODLE else "")
        before = courses.memberships(course)
        found = services.members(next((each.link for each in listed or () if each.link), ""))
        with db.transaction():  # the course may have been removed meanwhile
            return members.take_list(self._gradebook, courses.get(course.id), found, before)

    def _run(self) -> None:
        while not self._stopped.wait(_LOOK_SECONDS):
            try:
                self._do_what_is_due()
            except Exception:
                if not self._stopped.is_set():
                    traceback.print_exc()
                    self._schedules.clear()
                    self._stopped.wait(60)

    def _do_what_is_due(self) -> None:
        if not (courses := self._courses.connected()):
            return
        books = self._books()
        publications = [book.publication.event for book in books]  # which may have a new column
        for course in courses:
            if (schedule := self._schedules[course.id]).start(publications):
                schedule.finish(has_failed=not self.read(course))
        for book in books:
            self._send_if_due(book)

    def _send_if_due(self, book: AssignmentBook) -> None:
        schedule, delivery = self._schedules[book.name], self.deliveries[book.name]
        state = self._state_of(book)
        if schedule.start((state, self._news)):
            delivery.send(book, lambda: self._stopped.is_set() or self._state_of(book) != state)
            schedule.finish(has_failed=bool(delivery.fault))

    def _state_of(self, book: AssignmentBook) -> object:
        """Return what changes whenever an assignment's scores may have."""
        if not book.publication.is_visible:
            return None
        gradebook = self._gradebook
        latest = gradebook.events.latest(book.name, *EventKind)
        connected = [each.id for each in self._courses.connected()]
        return latest, book.history.revision, gradebook.directory.event, connected
