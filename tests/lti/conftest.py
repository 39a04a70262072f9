"""A tool with no server and no thread, connected to a fake LMS, over a scripted gradebook."""

import contextlib
from datetime import UTC, datetime

import pytest

from autograder.lti.claims import Launch
from autograder.lti.platforms import Platform
from autograder.lti.tool import Tool
from lms_kit import TEN_POINTS, configure, service_for, take_in
from lti_kit import CLIENT, Canvas, User


class Connection:
    def __init__(self, service, lms):
        self.service, self.book, self.lms = service, service.book, lms
        self.tool = Tool(self.book.gradebook, lambda: [self.book], self.book.catch_up)
        self.delivery = self.tool.sync.deliveries["hw"]
        self.course = self.connect(lms)

    def connect(self, lms):
        urls = (f"{lms.address}/{end}" for end in ("auth", "token", "keys"))
        self.tool.add_platform(Platform(lms.issuer, CLIENT, *urls, (lms.address,)), "tutor")
        lms.tool_keys, number = self.tool.keys.public(), self.tool.platforms.all()[-1].id
        course = self.tool.courses.add(Launch.of(number, lms.claims(User(1, "Ida", "instructor"))))
        self.tool.connect(course, "tutor")
        return course

    def read(self):
        """The warning, if any."""
        self.tool.sync.read(self.course)
        return self.tool.sync.warnings[self.course.id]

    def launch(self, user):
        launch = Launch.of(self.course.platform.id, self.lms.claims(user))
        return self.tool.admit(self.tool.course_of(launch), launch)

    def take_in(self, *sent):
        take_in(self.service, sent)

    def send(self):
        self.delivery.send(self.book, lambda: False)
        return self.delivery.report(self.book, datetime.now(UTC))


@pytest.fixture
def connected(tmp_path):
    with contextlib.ExitStack() as stack:

        def connected(kind=Canvas, *settings, scheme=TEN_POINTS):
            service = stack.enter_context(service_for(configure(tmp_path, *settings), scheme))
            return Connection(service, stack.enter_context(kind()))

        yield connected
