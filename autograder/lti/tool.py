"""This server as an LTI tool: its registrations, its keys and its work in the background."""

from collections.abc import Callable

from autograder.gradebook.accounts import Account, Role
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.events import EventKind
from autograder.gradebook.store import Gradebook
from autograder.lti import members, registration
from autograder.lti.claims import MOODLE, Launch
from autograder.lti.courses import Courses, LmsCourse
from autograder.lti.keys import Keys
from autograder.lti.launches import Launches
from autograder.lti.platforms import LtiError, Platform, Platforms
from autograder.lti.sync import Sync
from autograder.lti.tickets import LOGIN_SECONDS, Tickets
from autograder.lti.urls import ToolUrls


class Tool:
    def __init__(
        self,
        gradebook: Gradebook,
        books: Callable[[], list[AssignmentBook]],
        catch_up: Callable[[], None],
    ) -> None:
        self._gradebook, self._db = gradebook, gradebook.db
        self.platforms = Platforms(self._db)
        self.courses = Courses(self._db)
        self.keys = Keys(self._db)
        self.launches = Launches(self.platforms, self.keys)
        self.choosing = Tickets[Launch](LOGIN_SECONDS)  # launches that wait for an assignment
        self.sync = Sync(gradebook, self.keys, books, catch_up)

    def register(
        self, invitation: str, urls: ToolUrls, configuration_url: str, token: str, sites: list[str]
    ) -> None:
        """Do a dynamic registration for the holder of an invitation, which it spends."""
        self.platforms.check_invitation(invitation)
        platform = registration.register(urls, configuration_url, token, sites)
        with self._db.transaction():
            self.platforms.spend_invitation(invitation)
            self.add_platform(platform, "the LMS")

    def add_platform(self, platform: Platform, actor: str) -> None:
        with self._db.transaction():
            self.platforms.add(platform)
            self.record(f"Registered {platform.name}", actor)

    def remove_platform(self, platform: Platform, actor: str) -> None:
        with self._db.transaction():
            for course in self.courses.all():
                if course.platform.id == platform.id:
                    self.remove_course(course, actor)
            self.platforms.remove(platform)
            self.record(f"Removed {platform.name}", actor)

    def connect(self, course: LmsCourse, actor: str) -> None:
        if not course.is_connected:
            with self._db.transaction():
                self.courses.connect(course)
                self.record(f"Connected {course.title}", actor)

    def remove_course(self, course: LmsCourse, actor: str) -> None:
        """Its students stay on the roster, with their work. Its staff are signed out."""
        with self._db.transaction():
            members.sign_out_staff(self._gradebook, course, self.courses.memberships(course))
            self.courses.remove(course)
            if course.is_connected:
                self.record(f"Disconnected {course.title}", actor)

    def record(self, summary: str, actor: str) -> None:
        self._gradebook.events.add(EventKind.TEAM, summary, actor=actor)

    def course_of(self, launch: Launch) -> LmsCourse:
        """Return a launch's course, if it is connected. An instructor's launch asks for that."""
        is_instructor = launch.member.role is Role.INSTRUCTOR
        with self._db.transaction():
            course = self.courses.of(launch)
            if course and course.is_connected:
                if launch.line_item and launch.assignment:
                    self._note_line_item(course, launch)
                return self.courses.update(course, launch.course)
            if not course and is_instructor:
                course = self.courses.add(launch)
        if course and is_instructor:
            raise LtiError(
                f"This course is not connected yet. In the autograder, open LMS, and connect "
                f"request {course.id}. Then open this again."
            )
        raise LtiError("This course is not connected to the autograder. Ask your instructor.")

    def admit(self, course: LmsCourse, launch: Launch) -> Account:
        """Return the account of whoever launched."""
        member = launch.member
        if member.role is Role.INSTRUCTOR and course.details.product == MOODLE:
            known = self.courses.memberships(course).get(member.user)
            if not known or not known.listed_as:  # which decides whether they are one
                self.sync.read(course)
        return members.admit(self._gradebook, course, member)

    def _note_line_item(self, course: LmsCourse, launch: Launch) -> None:
        if self.courses.set_line_item(course, launch.line_item, launch.assignment):
            self.sync.send_soon()
