"""A test cell's statements, with those that must be run before them, as one case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.formats.nbgrader.statements import Statement
from autograder.judge.formats import case_scope, global_names
from autograder.judge.formats.case import Case
from autograder.judge.formats.case_source import CaseSource
from autograder.judge.formats.nbgrader_prelude import Step, prelude
from autograder.sandbox.runtime.nbgrader_cells import compiled

_STDERR_WORDS = "stderr", "print_exc", "print_exception", "logging", "TextTestRunner"


@dataclass(frozen=True)
class Program:
    prelude: tuple[Statement, ...]
    body: tuple[Statement, ...]
    case: Case
    needs_hidden_replay: bool  # as its prelude would not give what those statements first gave

    @classmethod
    def of(
        cls,
        body: tuple[Statement, ...],
        earlier: Sequence[Step],
        assignment: Assignment,
        course_folder: Callable[[], Path],
    ) -> "Program":
        """Take the functions of read-only cells too, unless they would have it run inside."""
        for with_helpers in True, False:
            before = prelude(body, earlier, with_helpers=with_helpers)
            everything = *before.statements, *body
            source = CaseSource(each.node for each in everything)
            master = replace(assignment.master, imports={}, answers=before.from_notebook)
            scope = case_scope.doctest_scope(source, master)
            uses = global_names.at_top_level(compiled(each.code) for each in everything)
            reads = uses.reads - case_scope.BUILTINS.keys() - scope.imports.keys() - {"display"}
            subjects = before.from_notebook or scope.subjects & reads
            scope = replace(scope, subjects=subjects, variables=reads | before.from_notebook)
            case = Case(source, scope, assignment, course_folder)
            if not case.placement.inside:
                break
        return cls(before.statements, body, case, before.is_outdated)

    @property
    def has_result(self) -> bool:
        return bool(self.body) and self.body[-1].is_result

    @property
    def writes_errors(self) -> bool:
        """Whether the test itself may report a failure on stderr, as nbgrader lets it."""
        return not self.case.source.words.isdisjoint(_STDERR_WORDS)
