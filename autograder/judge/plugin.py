"""The pytest plugin: the `question` marker, three fixtures, and `--submission`.

pytest loads it for every run in this environment, so it imports nothing heavy until it is used.
"""

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from autograder.judge.formats.pytest_state import RUNNING, Running, assignment_folder

if TYPE_CHECKING:
    import numpy as np

    from autograder.judge.attempt import TestAttempt
    from autograder.judge.pytest_driver import PytestDriver

_DRIVER: pytest.StashKey["PytestDriver"] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("autograder")
    group.addoption(
        "--submission",
        type=Path,
        metavar="FILE",
        help="run hidden tests against this notebook instead of the reference",
    )
    group.addoption("--no-sandbox", action="store_true", help="run --submission unconfined")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "question(name, points=1, *, extra_credit=False, forbid=(), builds_on=(), show=None, "
        "seconds=None, max_slowdown=None, memory_mb=None): this test earns points for a question",
    )


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    """Hypothesis gives every student the same examples, and does not mind how long a call takes."""
    if not isinstance(collector, pytest.Module) or not assignment_folder(collector.path):
        return (yield)
    from hypothesis import HealthCheck, settings

    before = settings.get_current_profile_name()
    settings.register_profile(
        "autograder",
        settings.get_profile("default"),
        database=None,
        deadline=None,
        derandomize=True,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("autograder")  # `@given` reads it as the module is imported
    try:
        return (yield)
    finally:
        settings.load_profile(before)


def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
    if not item.get_closest_marker("question"):
        return None
    if _DRIVER not in item.config.stash:
        from autograder.judge.pytest_driver import PytestDriver

        item.config.stash[_DRIVER] = driver = PytestDriver(item.session)
        item.config.add_cleanup(driver.close)
    item.config.stash[_DRIVER].run(item, nextitem)
    return True


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    if (attempt := _attempt(item.config)) and call.excinfo and not attempt.error:
        attempt.error = call.excinfo.value
    return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    __tracebackhide__ = True
    yield
    if (attempt := _attempt(item.config)) and attempt.student.stopped:
        raise attempt.student.stopped


def pytest_assertrepr_compare(config: pytest.Config, op: str, left: object, right: object) -> None:
    if attempt := _attempt(config):
        attempt.comparison = op, left, right


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    """The submitted notebook: `student.f(x)` calls its `f` in the sandbox."""
    from autograder.judge.objects.namespace import Namespace

    return Namespace(_required(request).attempt.student)


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Any:
    """The solution notebook, used like `student`."""
    from autograder.judge.objects.namespace import Namespace

    return Namespace(_required(request).attempt.reference)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> "np.random.Generator":
    """Seeded by the course and the test's name, so every student meets the same inputs."""
    import numpy as np

    running = _required(request)
    generator = np.random.default_rng(running.seed)
    fresh, has_drawn = generator.bit_generator.state, running.attempt.has_drawn
    running.attempt.has_drawn = lambda: has_drawn() or generator.bit_generator.state != fresh
    return generator


def _attempt(config: pytest.Config) -> "TestAttempt | None":
    return config.stash[RUNNING].attempt if RUNNING in config.stash else None


def _required(request: pytest.FixtureRequest) -> Running:
    return request.config.stash.get(RUNNING, None) or pytest.fail(
        f'`{request.fixturename}` needs a question. Add @pytest.mark.question("name", points=1).',
        pytrace=False,
    )
