"""One of otter's test cases: a doctest, or a function that raises if the answer is wrong."""

import inspect
import pickle
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import cloudpickle
import numpy as np
from pydantic import TypeAdapter

from autograder.course.assignment import Assignment
from autograder.course.config import Show
from autograder.course.formats.otter import api
from autograder.judge.attempt import TestAttempt
from autograder.judge.execution.replies import Raised, frame
from autograder.judge.formats import case_outside, case_scope, otter_doctest
from autograder.judge.formats.base import Conditions, Test, TestPlan
from autograder.judge.formats.case import (
    BY_SOLUTION,
    Case,
    Opening,
    blame_unwritten,
    explain,
    raised,
)
from autograder.judge.formats.case_source import CaseSource
from autograder.judge.formats.otter_doctest import ExampleResult, WrongOutput
from autograder.judge.objects.synced import SyncedClient
from autograder.notebook import Notebook
from autograder.results import Failure, Problem, printable
from autograder.sandbox.runtime import doctests

_FALSE = "The test's condition was false."
_EXAMPLES = TypeAdapter(list[tuple[doctests.Outputs, Raised | None]])


class OtterCase(Test):
    def __init__(
        self, case: api.OtterCase, assignment: Assignment, course_folder: Callable[[], Path]
    ) -> None:
        """`course_folder` gives a private copy of the assignment's data."""
        self.spec, self.check_name = case.test, case.check
        self.success_message, self.failure_message = case.success_message, case.failure_message
        self._assignment, self._label = assignment, case.test.question
        body: Any = case.body
        self._function, self._examples = b"", []
        if isinstance(body, str):
            self._examples = otter_doctest.examples(body)
            self._source = CaseSource.of_texts(each.source for each in self._examples)
            self.scope = case_scope.doctest_scope(self._source, assignment.master)
        else:
            self._function = cloudpickle.dumps(body)  # so that each attempt gets fresh globals
            self._source = CaseSource.of_function(body, case.file)
            parameters = inspect.signature(body).parameters.keys() - {"env"}
            self.scope = case_scope.function_scope(parameters, self._source, assignment.master)
        self._case = Case(self._source, self.scope, assignment, course_folder)

    def plans(self) -> list[TestPlan]:
        has_solution = bool(self._assignment.master.solution)
        placement = self._case.placement
        if reason := placement.inside or ("" if has_solution else placement.doubt):
            return [TestPlan(reason, frozenset() if has_solution else self._named_withheld())]
        outside = TestPlan(reads=self._case.reads)
        if has_solution:
            return [outside, TestPlan(placement.doubt or BY_SOLUTION)]
        files = self._named_withheld() - placement.files
        return [replace(outside, files=files, permissions=self._case.likely_permissions)]

    def default_show(self, setting: Show | None) -> Show:
        """A hidden case's text holds its expected value, so it is shown whole or not at all."""
        return "all" if setting == "all" or not self.spec.hidden else "nothing"

    def run(self, conditions: Conditions) -> TestAttempt:
        student, attempt = self._case.new_attempt(conditions)
        unwritten: dict[str, bool] = {}
        try:
            opening = self._case.open(student, self._label)
            if self._case.reads_withheld and conditions.is_public_check:
                raise FileNotFoundError("this case needs a file that is kept for grading")
            unwritten = opening.unwritten
            run = self._run_inside if conditions.plan.inside else self._run_outside
            otter_doctest.check(self._examples, run(student, opening), attempt)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # pytest's own failures are not an `Exception`
            attempt.error = error
        # otter passes None for a missing name, which satisfies a test such as `assert not answer`.
        is_empty = self._function and len(unwritten) == len(self.scope.subjects)
        if unwritten and (attempt.error or is_empty):
            blame_unwritten(attempt, unwritten)
        attempt.error = student.stopped or attempt.error
        attempt.passed = attempt.error is None
        return attempt

    def explain(self, attempt: TestAttempt, *, with_expected: bool) -> Failure:
        if not isinstance(error := attempt.error, WrongOutput):
            return explain(attempt)
        return replace(
            raised(error.__cause__ or error, attempt.execution.notebook),
            call=printable(error.example.source.strip()),
            got=printable(error.got.strip()),
            expected=printable(error.example.want.strip()) or "no output",
        )

    def refusal(self, attempt: TestAttempt) -> str:
        failure = self.explain(attempt, with_expected=True)
        rows = ("Case", failure.call), ("Got", failure.got), ("Expected", failure.expected)
        return "\n".join([
            failure.message,
            *(f"{name}: {text}" for name, text in rows if text),
            "Correct that case in the master, or give autograder.zip to grade with it as it is.",
        ])  # fmt: skip

    def _run_outside(self, student: SyncedClient, opening: Opening) -> list[ExampleResult]:
        results = []
        outside = case_outside.Outside(student, self._label, self._source, self._case.placement)
        names = outside.names(self.scope, self._case.chosen(opening), self._case.folder)
        with outside.running(self._case.folder, opening.options):
            if self._function:
                function = outside.rebuild(pickle.loads(self._function))
                outcome = _call(function, names | {"env": outside.notebook})
                if outcome is False or outcome is np.False_:
                    raise AssertionError(_FALSE)
            else:
                names = outside.with_builtins(names)
                for example in self._examples:
                    student.catch_up(self._label)
                    results.append(ExampleResult(*doctests.run_example(example.source, names)))
        return results

    def _run_inside(self, student: SyncedClient, opening: Opening) -> list[ExampleResult]:
        student.reads = None
        scope = set(self.scope.subjects), self.scope.imports | self._case.chosen(opening)
        if self._function:
            if student.request(self._label, "function", *scope, self._function) is not True:
                raise AssertionError(_FALSE)
            return []
        sources = [example.source for example in self._examples]
        return [
            ExampleResult(outputs, student.exceptions.error(error) if error else None)
            for outputs, error in student.fetch(_EXAMPLES, self._label, "doctest", *scope, sources)
        ]

    def _named_withheld(self) -> frozenset[str]:
        """The withheld files that the case names, as a path or as a module."""
        named = {PurePosixPath(text).name for text in self._source.texts}
        named |= {f"{word}.py" for word in self._source.words}
        withheld = self._assignment.withheld & self._assignment.data.keys()
        return frozenset(name for name in withheld if not named.isdisjoint(name.split("/")))


def doubts(cases: list[OtterCase], notebook: Notebook) -> Iterator[Problem]:
    """Flag a `def max`: with no solution to ask, it may be what a case is about, or a trick."""
    assumed = {name for case in cases for name in case.scope.assumed}
    for cell in notebook.code:
        for number, line in enumerate(cell.source.split("\n"), 1):
            if (found := re.match(r"(?:def|class) (\w+)", line)) and found[1] in assumed:
                whose = "Python's" if found[1] in case_scope.BUILTINS else "the library's"
                why = f"The tests used {whose} own {found[1]}, and not this one."
                yield Problem(why, (frame(notebook, cell.number, number),), fatal=True)


def _call(function: Callable[..., object], names: dict[str, Any]) -> object:
    return function(**{name: names.get(name) for name in inspect.signature(function).parameters})
