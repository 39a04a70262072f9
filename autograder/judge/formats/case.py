"""A case: test code that was written to run among the notebook's names, for otter or nbgrader."""

import contextlib
import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from autograder.course.assignment import Assignment
from autograder.judge.attempt import TestAttempt
from autograder.judge.feedback.explain import missing, stopped
from autograder.judge.formats import case_outside, case_placement, case_scope
from autograder.judge.formats.base import Conditions
from autograder.judge.formats.case_placement import Home, Placement
from autograder.judge.formats.case_scope import Scope
from autograder.judge.formats.case_source import CaseSource
from autograder.judge.objects.errors import MissingName, Stopped, origin_of
from autograder.judge.objects.link import Permission
from autograder.judge.objects.synced import SyncedClient
from autograder.notebook import Notebook
from autograder.results import Failure, printable

BY_SOLUTION = "passes the solution only there"
_TABLE_ATTRIBUTES = {"column", "labels", "num_columns", "num_rows"}  # of `datascience.Table`


@dataclass(frozen=True)
class Opening:
    """How the notebook stands as a case begins."""

    unwritten: dict[str, bool]  # the subjects with no answer, and whether each is a stub
    chosen: list[str]  # the paths of the alternatives that it has imported
    options: dict[str, Any]


_OPENING = TypeAdapter(Opening)


class Case:
    """What its text says about how to run it."""

    def __init__(
        self,
        source: CaseSource,
        scope: Scope,
        assignment: Assignment,
        course_folder: Callable[[], Path],
    ) -> None:
        """`course_folder` gives a private copy of the assignment's data."""
        self.source, self.scope = source, scope
        self.placement = Placement(source, scope.imports, assignment)
        self.folder = course_folder() if self.placement.files else None
        self.reads_withheld = not self.placement.files.isdisjoint(assignment.withheld)
        self._mutates = case_placement.mutates(source)
        if not self.placement.inside:
            self._import_libraries()

    @property
    def reads(self) -> frozenset[str] | None:
        """The names that a snapshot needs. If they all hold plain data, no code can be called."""
        uses_notebook = Home.NOTEBOOK in self.placement.homes.values()
        if uses_notebook or self.source.loaded & case_outside.NAMESPACE_WORDS:
            return None
        return self.scope.variables.union(self.scope.alternatives)

    @property
    def likely_permissions(self) -> frozenset[Permission]:
        """What the student's objects may do, if there is no solution to learn it from."""
        constructs = case_placement.constructs_objects(self.source, self.scope.subjects)
        return frozenset({"operand", "suppress"} if constructs else ())

    def new_attempt(self, conditions: Conditions) -> tuple[SyncedClient, TestAttempt]:
        student = SyncedClient(conditions.target, mutates=self._mutates)
        attempt = TestAttempt(conditions.execution, student, conditions.new_reference())
        attempt.uses_withheld_files = self.reads_withheld
        return student, attempt

    def open(self, student: SyncedClient, label: str) -> Opening:
        scope = self.scope
        subjects = sorted(scope.subjects - case_scope.BUILTINS.keys())
        request = "begin case", subjects, scope.alternatives, self.source.attributes
        opening = student.fetch(_OPENING, label, *request)
        unwritten = {
            name: opening.unwritten[name] for name in subjects if name in opening.unwritten
        }
        return replace(opening, unwritten=unwritten)

    def chosen(self, opening: Opening) -> dict[str, str]:
        """The alternatives that the notebook means, by name."""
        alternatives = self.scope.alternatives.items()
        return {
            name: path for name, paths in alternatives for path in paths if path in opening.chosen
        }

    def _import_libraries(self) -> None:
        """Once for the class, and before any proxy has to be told which classes there are."""
        paths = [path for path, home in self.placement.homes.items() if home is Home.JUDGE]
        if self.source.attributes & _TABLE_ATTRIBUTES:  # a copy of the table will need it
            paths.append("datascience")
        for path in paths:
            with contextlib.suppress(ImportError, AttributeError, ValueError):
                pkgutil.resolve_name(path.removesuffix(".*"))


def blame_unwritten(attempt: TestAttempt, unwritten: dict[str, bool]) -> None:
    """Fail an attempt because of the first of the subjects that have no answer."""
    attempt.student.undefined.update(unwritten)
    name, is_stub = next(iter(unwritten.items()))
    attempt.error = MissingName(name, is_stub=is_stub)


def explain(attempt: TestAttempt) -> Failure:
    match error := attempt.error:
        case MissingName():
            return missing(error, attempt.execution)
        case Stopped():
            return stopped(error, attempt.execution)
    assert error is not None
    return raised(error, attempt.execution.notebook)


def raised(error: BaseException, notebook: Notebook) -> Failure:
    origin = origin_of(error)
    if origin and (problem := origin.raised.problem(notebook)).frames:
        known = origin.raised.known_type() or Exception
        return Failure(f"Your code raised {known.__name__}.", problem=problem)
    if isinstance(error, AssertionError):
        return Failure(printable(str(error)) or "An assertion in the test failed.")
    why = printable(f"{type(error).__name__}: {error}".removesuffix(": "))
    return Failure(f"The test could not use your answer ({why}).")
