"""A gradebook filled without running anybody's code, for the tests of what follows from it."""

import csv
import io
from dataclasses import dataclass, field

import kit
from autograder.course.assignment import Course
from autograder.gradebook.derive import open_gradebook, results_that_count
from autograder.grading.cache_keys import fingerprint
from autograder.grading.local import Job
from autograder.results import Failure, PointScheme, Result, Status, TestResult, TestSpec
from autograder.submissions.source import SubmissionSource

TESTS = tuple(TestSpec(str(n), "q", "Title", 1) for n in range(10))
TEN_POINTS = PointScheme(TESTS)
WITH_ESSAY = PointScheme(TESTS, manual=(TestSpec("essay", "essay", "", 5),))
UNREADABLE = Result(Status.UNREADABLE, "It is cut short.")


@dataclass
class Sent:
    student: str
    outcome: int | Result  # points out of ten, or the whole result
    origin: SubmissionSource = field(default_factory=SubmissionSource)

    @property
    def result(self):
        if isinstance(self.outcome, Result):
            return self.outcome
        failures = [None] * self.outcome + [Failure("No.")] * (10 - self.outcome)
        return Result(Status.GRADED, "", tuple(map(TestResult, TESTS, failures)))


def from_canvas(name, user, outcome, **facts):
    facts = {"late": False} | facts
    return Sent(f"{name}_{user}", outcome, SubmissionSource("canvas", (str(user),), name, **facts))


def configure(root, *lines):
    """The assignment `hw`, with these lines under it in grading.yml."""
    settings = "".join(f"    {line}\n" for line in lines)
    text = f"seed: 1\ntimezone: Europe/Berlin\nassignments:\n  hw:\n{settings}"
    kit.write(kit.make_course(root) / "grading.yml", text)
    return Course.find(root).assignment("hw")


def record(root, sent, *lines, rubric=TEN_POINTS, edition=None):
    """As one run of `grade` would."""
    assignment = configure(root, *lines)
    edition = edition or fingerprint(Job(assignment))
    keys = [("hw", each.student, ascii(each.outcome)) for each in sent]
    with open_gradebook(assignment) as gradebook, gradebook.db.transaction():
        gradebook.add_rubric(edition, rubric)
        for key, each in zip(keys, sent, strict=True):
            gradebook.add_result(key, {}, edition, each.result)
        origins = [(key, each.origin) for key, each in zip(keys, sent, strict=True)]
        gradebook.finish_run(origins, [], edition, edition)
    return assignment


def derived(root, sent, *lines, **options):
    return results_that_count(record(root, sent, *lines, **options))


def rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
