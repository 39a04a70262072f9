"""One of otter's test cases: a doctest, or a function that raises if the answer is wrong."""

import contextlib
import inspect
import pickle
import pkgutil
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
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
from autograder.judge.feedback.explain import missing, stopped
from autograder.judge.formats import otter_doctest, otter_outside, otter_placement, otter_scope
from autograder.judge.formats.base import Conditions, Test, TestPlan
from autograder.judge.formats.otter_doctest import ExampleResult, WrongOutput
from autograder.judge.formats.otter_placement import Home, Placement
from autograder.judge.formats.otter_source import CaseSource
from autograder.judge.objects.errors import MissingName, Stopped, origin_of
from autograder.judge.objects.link import Permission
from autograder.judge.objects.synced import SyncedClient
from autograder.notebook import Notebook
from autograder.results import Failure, Problem, printable
from autograder.sandbox.runtime import doctests

_FALSE = "The test's condition was false."
_TABLE_ATTRIBUTES = {"column", "labels", "num_columns", "num_rows"}  # of `datascience.Table`
_BY_SOLUTION = "passes the solution only there"


@dataclass(frozen=True)
class _Opening:
    """How the notebook stands as a case begins."""

    unwritten: dict[str, bool]  # the subjects with no answer, and whether each is a stub
    chosen: list[str]  # the paths of the alternatives that it has imported
    options: dict[str, Any]


_OPENING = TypeAdapter(_Opening)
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
            self.scope = otter_scope.doctest_scope(self._source, assignment.master)
        else:
            self._function = cloudpickle.dumps(body)  # so that each attempt gets fresh globals
            self._source = CaseSource.of_function(body, case.file)
            parameters = inspect.signature(body).parameters.keys() - {"env"}
            self.scope = otter_scope.function_scope(parameters, self._source, assignment.master)
        self._placement = Placement(self._source, self.scope.imports, assignment)
        self._mutates = otter_placement.mutates(self._source)
        self._folder = course_folder() if self._placement.files else None
        self._reads_withheld = not self._placement.files.isdisjoint(assignment.withheld)
        if not self._placement.inside:
            self._import_libraries()

    def plans(self) -> list[TestPlan]:
        has_solution = bool(self._assignment.master.solution)
        placement = self._placement
        if reason := placement.inside or ("" if has_solution else placement.doubt):
            return [TestPlan(reason, frozenset() if has_solution else self._named_withheld())]
        outside = TestPlan(reads=self._reads())
        if has_solution:
            return [outside, TestPlan(placement.doubt or _BY_SOLUTION)]
        permissions: set[Permission] = set()
        if otter_placement.constructs_objects(self._source, self.scope.subjects):
            permissions = {"operand", "suppress"}
        files = self._named_withheld() - placement.files
        return [replace(outside, files=files, permissions=frozenset(permissions))]

    def default_show(self, setting: Show | None) -> Show:
        """A hidden case's text holds its expected value, so it is shown whole or not at all."""
        return "all" if setting == "all" or not self.spec.hidden else "nothing"

    def run(self, conditions: Conditions) -> TestAttempt:
        student = SyncedClient(conditions.target, mutates=self._mutates)
        attempt = TestAttempt(conditions.execution, student, conditions.new_reference())
        attempt.uses_withheld_files = self._reads_withheld
        unwritten: dict[str, bool] = {}
        try:
            opening = self._open(student)
            if self._reads_withheld and conditions.is_public_check:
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
            student.undefined.update(unwritten)
            name, is_stub = next(iter(unwritten.items()))
            attempt.error = MissingName(name, is_stub=is_stub)
        attempt.error = student.stopped or attempt.error
        attempt.passed = attempt.error is None
        return attempt

    def explain(self, attempt: TestAttempt, *, with_expected: bool) -> Failure:
        match error := attempt.error:
            case MissingName():
                return missing(error, attempt.execution)
            case Stopped():
                return stopped(error, attempt.execution)
            case WrongOutput():
                return replace(
                    _raised(error.__cause__ or error, attempt.execution.notebook),
                    call=printable(error.example.source.strip()),
                    got=printable(error.got.strip()),
                    expected=printable(error.example.want.strip()) or "no output",
                )
        assert error is not None
        return _raised(error, attempt.execution.notebook)

    def refusal(self, attempt: TestAttempt) -> str:
        failure = self.explain(attempt, with_expected=True)
        rows = ("Case", failure.call), ("Got", failure.got), ("Expected", failure.expected)
        return "\n".join([
            failure.message,
            *(f"{name}: {text}" for name, text in rows if text),
            "Correct that case in the master, or give autograder.zip to grade with it as it is.",
        ])  # fmt: skip

    def _open(self, student: SyncedClient) -> _Opening:
        scope = self.scope
        subjects = sorted(scope.subjects - otter_scope.BUILTINS.keys())
        request = "begin case", subjects, scope.alternatives, self._source.attributes
        opening = student.fetch(_OPENING, self._label, *request)
        unwritten = {
            name: opening.unwritten[name] for name in subjects if name in opening.unwritten
        }
        return replace(opening, unwritten=unwritten)

    def _chosen(self, opening: _Opening) -> dict[str, str]:
        alternatives = self.scope.alternatives.items()
        return {
            name: path for name, paths in alternatives for path in paths if path in opening.chosen
        }

    def _run_outside(self, student: SyncedClient, opening: _Opening) -> list[ExampleResult]:
        results = []
        outside = otter_outside.Outside(student, self._label, self._source, self._placement)
        names = outside.names(self.scope, self._chosen(opening), self._folder)
        with outside.running(self._folder, opening.options):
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

    def _run_inside(self, student: SyncedClient, opening: _Opening) -> list[ExampleResult]:
        student.reads = None
        scope = set(self.scope.subjects), self.scope.imports | self._chosen(opening)
        if self._function:
            if student.request(self._label, "function", *scope, self._function) is not True:
                raise AssertionError(_FALSE)
            return []
        sources = [example.source for example in self._examples]
        return [
            ExampleResult(outputs, student.exceptions.error(raised) if raised else None)
            for outputs, raised in student.fetch(_EXAMPLES, self._label, "doctest", *scope, sources)
        ]

    def _reads(self) -> frozenset[str] | None:
        """The names that a snapshot needs. If they all hold plain data, no code can be called."""
        uses_notebook = Home.NOTEBOOK in self._placement.homes.values()
        if uses_notebook or self._source.loaded & otter_outside.NAMESPACE_WORDS:
            return None
        return self.scope.variables.union(self.scope.alternatives)

    def _named_withheld(self) -> frozenset[str]:
        """The withheld files that the case names, as a path or as a module."""
        named = {PurePosixPath(text).name for text in self._source.texts}
        named |= {f"{word}.py" for word in self._source.words}
        withheld = self._assignment.withheld & self._assignment.data.keys()
        return frozenset(name for name in withheld if not named.isdisjoint(name.split("/")))

    def _import_libraries(self) -> None:
        """Once for the class, and before any proxy has to be told which classes there are."""
        paths = [path for path, home in self._placement.homes.items() if home is Home.JUDGE]
        if self._source.attributes & _TABLE_ATTRIBUTES:  # a copy of the table will need it
            paths.append("datascience")
        for path in paths:
            with contextlib.suppress(ImportError, AttributeError, ValueError):
                pkgutil.resolve_name(path.removesuffix(".*"))


def doubts(cases: list[OtterCase], notebook: Notebook) -> Iterator[Problem]:
    """Flag a `def max`: with no solution to ask, it may be what a case is about, or a trick."""
    assumed = {name for case in cases for name in case.scope.assumed}
    for cell in notebook.code:
        for number, line in enumerate(cell.source.split("\n"), 1):
            if (found := re.match(r"(?:def|class) (\w+)", line)) and found[1] in assumed:
                whose = "Python's" if found[1] in otter_scope.BUILTINS else "the library's"
                why = f"The tests used {whose} own {found[1]}, and not this one."
                yield Problem(why, (frame(notebook, cell.number, number),), fatal=True)


def _call(function: Callable[..., object], names: dict[str, Any]) -> object:
    return function(**{name: names.get(name) for name in inspect.signature(function).parameters})


def _raised(error: BaseException, notebook: Notebook) -> Failure:
    origin = origin_of(error)
    if origin and (problem := origin.raised.problem(notebook)).frames:
        known = origin.raised.known_type() or Exception
        return Failure(f"Your code raised {known.__name__}.", problem=problem)
    if isinstance(error, AssertionError):
        return Failure(printable(str(error)) or "An assertion in the test failed.")
    why = printable(f"{type(error).__name__}: {error}".removesuffix(": "))
    return Failure(f"The test could not use your answer ({why}).")
