import contextlib
import os
import shutil

import pytest
from hypothesis import settings

import kit
import web_kit
from autograder.course.assignment import BUNDLED
from autograder.sandbox.client import Sandbox

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """The small course of `kit`. Shared, so not to be changed."""
    return kit.make_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="session")
def grade(course):
    with kit.grader(course) as grade:
        yield grade


@pytest.fixture(scope="session")
def grade_slowly(tmp_path_factory):
    """With the default limits, which leave time for a cold import."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LMS_TOKEN", "token-of-the-instructor")
        with kit.grader(kit.make_course(tmp_path_factory.mktemp("course"), limits="{}")) as grade:
            patch.undo()
            yield grade


@pytest.fixture(scope="session")
def confinement():
    """The report of how notebooks are confined on this kernel. $MEANS says what it must be."""
    with contextlib.closing(Sandbox()) as sandbox:
        sandbox.prepare([], [BUNDLED], confined=True)
        report = sandbox.confinement
    assert str(report.means) == os.environ.get("MEANS", str(report.means)), report
    return report


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    """The course of `web_kit`, to be copied."""
    return web_kit.make_course(tmp_path_factory.mktemp("released"))


@pytest.fixture
def root(released, tmp_path):
    return shutil.copytree(released, tmp_path / "course")


@pytest.fixture
def server(root):
    with web_kit.Server(root) as server:
        yield server
    assert server.errors == ""
