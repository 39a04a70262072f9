"""A gradebook filled without running anybody's code, for the tests of what follows from it."""

import contextlib
import csv
import io
import json
import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath

from pydantic import TypeAdapter

import kit
from autograder.course.assignment import Course
from autograder.gradebook.book import open_book
from autograder.grading import intake, regrading
from autograder.grading.service import GradingService
from autograder.lms.roster_grades import enrol
from autograder.lms.systems import read_roster
from autograder.reports.folder import write_reports
from autograder.results import Failure, PointScheme, Result, Status, TestResult, TestSpec
from autograder.submissions.archives import Entry
from autograder.submissions.discovery import RawSubmission
from autograder.submissions.source import SubmissionSource

TESTS = tuple(TestSpec(str(n), "q", "Title", 1) for n in range(10))
TEN_POINTS = PointScheme(TESTS)
UNREADABLE = Result(Status.UNREADABLE, "It is cut short.")
_RESULT = TypeAdapter(Result)


def with_essay(points=5, name="essay"):
    return PointScheme(TESTS, manual=(TestSpec(name, name, "", points),))


WITH_ESSAY = with_essay()


def first_cell(outcome):
    text = outcome if isinstance(outcome, int) else _RESULT.dump_json(outcome).decode()
    return f"answer = {text}"


@dataclass
class Sent:
    student: str
    outcome: int | Result  # points out of ten, or the whole result
    source: SubmissionSource = field(default_factory=SubmissionSource)
    essay: str = "Mine."
    remark: str = ""

    @property
    def files(self):
        """A notebook that tells `Scripted` what it earns."""
        remark = {"cell_type": "markdown", "source": self.remark}
        return {"hw.ipynb": kit.ipynb(first_cell(self.outcome), f"essay = {self.essay!r}", remark)}

    @property
    def raw(self):
        entries = [
            Entry(PurePosixPath(n), len(c), partial(bytes, c)) for n, c in self.files.items()
        ]
        return RawSubmission(self.student, tuple(entries), self.source)


class Scripted:
    """A back end that gives each notebook what its first cell asks for, less `deduct` tests."""

    concurrency = 1

    def __init__(self, scheme, deduct=0):
        self._scheme, self.deduct, self.requests = scheme, deduct, []

    def scheme(self):
        return self._scheme

    def run(self, request):
        self.requests.append(request)
        text = request.submission.notebook.code[0].source.removeprefix("answer = ")
        if not isinstance(passed := json.loads(text), int):
            return _RESULT.validate_json(text)
        failures = [None if n < passed - self.deduct else Failure("No.") for n in range(10)]
        return Result(Status.GRADED, "", tuple(map(TestResult, TESTS, failures)))

    def close(self):
        pass


def from_canvas(name, user, outcome, **facts):
    facts = {"late": False} | facts
    return Sent(f"{name}_{user}", outcome, SubmissionSource("canvas", (str(user),), name, **facts))


def configure(root, *lines):
    """The assignment `hw`, with these lines under it in grading.yml."""
    settings = "".join(f"    {line}\n" for line in lines)
    text = f"seed: 1\ntimezone: Europe/Berlin\nassignments:\n  hw:\n{settings}"
    kit.write(kit.make_course(root) / "grading.yml", text)
    return Course.find(root).assignment("hw")


@contextlib.contextmanager
def service_for(assignment, scheme=TEN_POINTS, deduct=0):
    """Another scheme or deduction is written into the hidden tests, as a change to them."""
    kit.write(assignment.tests / "terms.txt", re.sub(r"\s", "", repr((scheme, deduct))))
    with open_book(assignment) as book:
        book.gradebook.db.run("PRAGMA synchronous = OFF")
        yield GradingService(book, Scripted(scheme, deduct), confined=True)


def take_in(service, sent):
    """As one run of `grade` would."""
    stored = intake.store_files(service.book, [each.raw for each in sent])
    service.prepare()
    intake.record_batch(service.book, stored, "a download", "tutor")
    regrading.regrade_outdated(service, {each.submission for each in stored}, "tutor")
    service.drain()


def record(root, sent, *lines, **terms):
    with service_for(assignment := configure(root, *lines), **terms) as service:
        take_in(service, sent)
    return assignment


def add_roster(book, text):
    roster = read_roster(kit.write(book.assignment.root / "roster.csv", text))
    return enrol(book.gradebook, roster, "tutor", book.name)


def class_grades(assignment):
    with open_book(assignment) as book:
        return book.grades()


def write_folder(assignment, out):
    with open_book(assignment) as book:
        write_reports(book.official_grades(), out)


def derived(root, sent, *lines, **terms):
    return class_grades(record(root, sent, *lines, **terms))


def totals(book):
    return {student: each.total for student, each in book.grades().grades.items()}


def rows(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
