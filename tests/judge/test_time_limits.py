import contextlib

import kit
from autograder.course.assignment import Course
from autograder.grading.local import LocalBackend
from autograder.judge.job import GradingRequest, Job
from autograder.notebook import parse
from autograder.submissions.selection import Submission

SPIN = "import time\nend = time.process_time() + {}\nwhile time.process_time() < end: pass"


def test_a_requests_time_limit_holds_for_that_request_alone(tmp_path):
    course = Course.find(kit.make_course(tmp_path, limits="{seconds: 0.3}"))
    slow_call = "def double(x):\n    " + SPIN.format("0.6 * (x == 3)").replace("\n", "\n    ")
    cells = f"{slow_call}\n    return 2 * x", SPIN.format(0.6), kit.ANSWER
    work = Submission(parse("hw.ipynb", kit.ipynb(*cells)), {})
    limits = {"seconds": 5}, {}, {"min_seconds": 5}, {"seconds": 5, "min_seconds": 0.1}
    with contextlib.closing(LocalBackend(Job(course.assignment("hw")))) as backend:
        results = [backend.run(GradingRequest(work, **each)) for each in limits]
    assert [len(each.fatal_problems) for each in results] == [0, 2, 0, 0]
