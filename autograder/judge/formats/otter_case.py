"""Puts one of otter's test cases to a notebook, and decides whether it passed."""

import ast
import builtins
import contextlib
import doctest
import inspect
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from types import CodeType

import cloudpickle
import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from autograder.course.formats.otter.api import OtterCase
from autograder.course.master import Master
from autograder.judge.execution.replies import Raised, frame
from autograder.judge.feedback.explain import missing
from autograder.judge.formats import otter_analysis
from autograder.judge.objects.clients import MissingName, RemoteError, Stopped, SubmissionClient
from autograder.notebook import Notebook
from autograder.results import Failure, Problem, printable
from autograder.sandbox.runtime.otter_cases import Scope

_USUAL_IMPORTS = {"np": np, "pd": pd, "math": math}
_NUMPY_SCALAR = re.compile(
    r"""\bnp\.(?:(True|False)_|complex\d+(\([^()]*\))|(?:u?int\d+|float\d+|str_|bytes_)"""
    r"""\((b?'(?:[^'\\]|\\.)*'|b?"(?:[^"\\]|\\.)*"|[^()'"]*)\))"""
)
_BUILTINS = vars(builtins)
_DIFFERS = "The output is not what was expected."


@dataclass(frozen=True)
class _Output:
    outputs: tuple[str, str, str]
    error: Raised | None
    last_line: str


_OUTPUTS = TypeAdapter(list[_Output])
_NAMES = TypeAdapter(dict[str, bool])


class PreparedOtterCase:
    """A case, prepared once for the whole class."""

    def __init__(self, case: OtterCase, master: Master) -> None:
        self.case, self.test = case, case.test
        if isinstance(case.body, str):
            examples = doctest.DocTestParser().get_examples(case.body)
            self._examples = [each for each in examples if not each.options.get(doctest.SKIP)]
            sources = [each.source for each in self._examples]
            self._scope = _doctest_scope(sources, master)
            self.reads = otter_analysis.doctest_reads(_nodes(sources), self._scope.imports.values())
        else:
            self._function = cloudpickle.dumps(case.body)
            self._scope = _function_scope(case.body, master)
            words = set(_words(case.body.__code__))
            self.reads = otter_analysis.function_reads(
                case.body, words, self._scope.imports.values()
            )

    def failure(self, student: SubmissionClient, *, discreet: bool) -> Failure | None:
        student.is_discreet = discreet and self.test.hidden
        try:
            failure = self._run(student)
            unwritten = self._unwritten(student) if failure or callable(self.case.body) else {}
        except Stopped as stopped:
            failure, unwritten = Failure(str(stopped.msg), problem=stopped.problem), {}
        # otter passes None for a missing name, which satisfies a test such as `assert not answer`.
        if not failure and not (unwritten and len(unwritten) == len(self._scope.subjects)):
            return None
        student.undefined.update(unwritten)
        if unwritten:
            name, is_stub = next(iter(unwritten.items()))
            failure = missing(MissingName(name, is_stub=is_stub), student.run)
        elif failure and student.is_discreet:
            failure = _without_secrets(failure, student)
        assert failure
        return replace(failure, hint=printable(self.case.failure_message))

    @property
    def assumed_builtins(self) -> set[str]:
        return (self._scope.words & _BUILTINS.keys()) - self._scope.subjects

    def _run(self, student: SubmissionClient) -> Failure | None:
        label = self.test.question
        try:
            if callable(self.case.body):
                passed = student.ask(label, "function", self._scope, self._function)
                return None if passed is True else Failure("The test's condition was false.")
            sources = [example.source for example in self._examples]
            outputs = student.fetch(_OUTPUTS, label, "doctest", self._scope, sources)
        except RemoteError as error:
            return _raised(error.raised, student)
        except MissingName:  # not something that these requests answer
            outputs = []
        if callable(self.case.body) or len(outputs) != len(self._examples):
            return Failure("The test did not report.")
        for example, output in zip(self._examples, outputs, strict=True):
            if not _matches(example, output):
                failure = _raised(output.error, student) if output.error else Failure(_DIFFERS)
                return replace(
                    failure,
                    call=printable(example.source.strip()),
                    got=printable(output.outputs[0].strip()),
                    expected=printable(example.want.strip()) or "no output",
                )
        return None

    def _unwritten(self, student: SubmissionClient) -> dict[str, bool]:
        subjects = sorted(self._scope.subjects - _BUILTINS.keys())
        found = student.fetch(_NAMES, self.test.question, "unwritten", subjects)
        return {name: found[name] for name in subjects if name in found}


def doubts(checks: list[PreparedOtterCase], notebook: Notebook) -> Iterator[Problem]:
    """With no solution to ask, `def max` may be the answer that a case is about, or a trick."""
    assumed = {name for check in checks for name in check.assumed_builtins}
    for cell in notebook.code:
        for number, line in enumerate(cell.source.split("\n"), 1):
            if (found := re.match(r"def (\w+)", line)) and found[1] in assumed:
                why = f"The tests used Python's own {found[1]}, and not this one."
                yield Problem(why, (frame(notebook, cell.number, number),), fatal=True)


def _matches(example: doctest.Example, output: _Output) -> bool:
    flags = sum(flag for flag, is_on in example.options.items() if is_on)
    want, candidates = example.want, list(output.outputs)
    if output.error:
        if example.exc_msg is None:
            return False
        want, candidates = example.exc_msg, [output.last_line]
        if flags & doctest.IGNORE_EXCEPTION_DETAIL:
            return re.split(r"[:\n]", want)[0].rpartition(".")[2] == output.error.name
    checker = doctest.OutputChecker()
    candidates = [got if got.endswith("\n") or not got else f"{got}\n" for got in candidates]
    return any(checker.check_output(_plain(want), _plain(got), flags) for got in candidates)


def _plain(text: str) -> str:
    """NumPy 2 prints `np.True_` and `np.float64(0.5)` where NumPy 1 printed `True` and `0.5`."""
    return _NUMPY_SCALAR.sub(lambda found: found[1] or found[2] or found[3], text)


def _raised(raised: Raised, student: SubmissionClient) -> Failure:
    if raised.undefined:
        student.undefined.add(raised.undefined)
    problem = raised.problem(student.run.notebook)
    if problem.frames:
        known = raised.known_type() or Exception
        return Failure(f"Your code raised {known.__name__}.", problem=problem)
    if raised.name == "AssertionError":
        return Failure(printable(raised.message) or "An assertion in the test failed.")
    return Failure(f"The test could not use your answer ({problem.message}).")


def _without_secrets(failure: Failure, student: SubmissionClient) -> Failure:
    """No text from the process: code that can see a hidden case could have put it there."""
    if student.stopped and failure.problem and failure.problem.fatal:
        return failure
    if failure.problem and failure.problem.frames and failure.message.startswith("Your code"):
        frames = tuple(replace(frame, function="") for frame in failure.problem.frames)
        return Failure(failure.message, problem=Problem("", frames))
    return Failure("Your answer did not pass this hidden test.")


def _function_scope(function: Callable[..., object], master: Master) -> Scope:
    parameters = set(inspect.signature(function).parameters) - {"env"}
    return _scope(parameters | set(_words(function.__code__)), parameters, master)


def _nodes(sources: list[str]) -> list[ast.AST]:
    nodes: list[ast.AST] = []
    for source in sources:
        with contextlib.suppress(SyntaxError):  # it will fail when it is run
            nodes += ast.walk(ast.parse(source))
    return nodes


def _doctest_scope(sources: list[str], master: Master) -> Scope:
    nodes = _nodes(sources)
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    free = read - {name for node in nodes for name in _bound_by(node)} - {"_"}
    scope = _scope(set(re.findall(r"\w+", "\n".join(sources))), free - _BUILTINS.keys(), master)
    # A built-in's name is the student's only where it can be what the case is about.
    called = {n.func.id for n in nodes if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)}
    tests_nothing_else = not scope.subjects
    for name in free & _BUILTINS.keys():
        is_data = name not in called and not isinstance(_BUILTINS[name], type)
        if name in master.answers or (not master.solution and (is_data or tests_nothing_else)):
            scope.subjects.add(name)
    return scope


def _scope(words: set[str], free: set[str], master: Master) -> Scope:
    # `math` is the library only in a case that uses something of it, on some answer.
    usual = {n: m.__name__ for n, m in _USUAL_IMPORTS.items() if not words.isdisjoint(vars(m))}
    known = (usual if free - _USUAL_IMPORTS.keys() else {}) | master.imports
    imports = {n: path for n, path in known.items() if n in free and n not in master.answers}
    return Scope(words, free - imports.keys(), imports)


def _bound_by(node: ast.AST) -> Iterator[str]:
    match node:
        case (
            ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name) | ast.ClassDef(name)
        ):
            yield name
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0]
        case ast.ExceptHandler(name=str(name)):
            yield name


def _words(code: CodeType) -> Iterator[str]:
    yield from (word for name in code.co_names for word in name.split("."))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _words(constant)
