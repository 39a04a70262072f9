"""Expands nbgrader's `AUTOTEST` lines into assertions, by running the solution in the sandbox."""

import contextlib
import hashlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any

import yaml

from autograder.course.assignment import Assignment
from autograder.course.formats.nbgrader.cells import SourceCell
from autograder.course.formats.nbgrader.source import Source, has_autotests, is_autotest
from autograder.course.master import Master
from autograder.errors import UserError
from autograder.judge.budget import Budget
from autograder.judge.execution.connection import Connection
from autograder.judge.execution.nbgrader_cells import begin_notebook
from autograder.judge.execution.notebook import NotebookExecution
from autograder.judge.execution.spec import CourseFiles
from autograder.layout import Role
from autograder.notebook import Notebook
from autograder.sandbox.client import Sandbox
from autograder.sandbox.process import Died
from autograder.submissions.selection import Submission


def with_autotests(assignment: Assignment, sandbox: Sandbox) -> Assignment:
    """Return the assignment with the assertions in place of those lines, if it has any."""
    if not isinstance(source := assignment.master, Source) or not source.autotests:
        return assignment
    empty = Submission(Notebook(()), assignment.solution_files)
    spec = CourseFiles(assignment, sandbox, {}).spec(empty, Budget.ample().notebook, frozenset())
    cells = []
    with contextlib.closing(NotebookExecution(sandbox, spec, copies=0)) as execution:
        connection = execution.run()
        for name, kernel in source.kernels.items():
            own = [each for each in source.cells if each.handout.cell.file == name]
            if any(map(has_autotests, own)):
                expander = _Expander(connection, source, kernel, name)
                own = [c._replace(written=expander.cell(c.written, n)) for n, c in enumerate(own)]
            cells += own
    return replace(assignment, master=replace(source, cells=tuple(cells)))


def handed_out(master: Master) -> tuple[tuple[str, str], ...]:
    """Each test cell as students get it, by question, if `with_autotests` has expanded any."""
    cells = master.cells if isinstance(master, Source) and master.autotests else ()
    return tuple((c.question, c.written.for_students) for c in cells if c.handout.role is Role.TEST)


class _Expander:
    """Runs one notebook's cells in order, and writes each assertion as nbgrader does."""

    def __init__(self, connection: Connection, source: Source, kernel: str, name: str) -> None:
        self._connection, self._source, self._kernel = connection, source, kernel
        self._path = source.path.with_name(f"{name}.ipynb")
        self._run(begin_notebook(()))

    def cell(self, cell: SourceCell, index: int) -> SourceCell:
        try:
            is_code = cell.kind == "code"
            return replace(cell, source="\n".join(self._lines(cell, index))) if is_code else cell
        except Died as death:
            raise UserError(f"{self._path}: the solution {death}.") from None
        except (yaml.YAMLError, LookupError, TypeError) as error:
            raise UserError(
                f"{cell.config.autotest_file} cannot be used for the kernel `{self._kernel}` of "
                f"{self._path.name}: {type(error).__name__}: {error}"
            ) from None

    def _lines(self, cell: SourceCell, index: int) -> Iterator[str]:
        config, pending, templates = cell.config, list[str](), None
        seed = hashlib.sha256(f"{cell.source}{index}".encode()).hexdigest()
        salts = (f"{number:x}" for number in count(int(seed, 16) % 10**6 + 1))
        for line in cell.source.split("\n"):
            if cell.points is None or not is_autotest(line, config):
                pending.append(line)
                yield line
                continue
            if not templates:
                templates = yaml.safe_load(self._source.autotests)[self._kernel]
                pending.append(setup := templates.get("setup") or "")
                yield setup
            self._run("\n".join(pending))
            pending.clear()
            before, _, snippets = line.partition(config.autotest)
            for snippet in filter(None, map(str.strip, snippets.split(";"))):
                salt = next(salts) if config.hashed in before else None
                yield from (*self._checks(snippet, salt, templates), "")
        self._run("\n".join(pending))
        if templates and templates.get("success"):
            yield templates["success"]

    def _checks(self, snippet: str, salt: str | None, templates: Any) -> Iterator[str]:
        by_type = templates["templates"]
        kind = self._value(_render(templates["dispatch"], snippet=snippet))
        for each in by_type[kind if kind in by_type else "default"]:
            test = _render(templates["normalize"], snippet=each["test"])
            test = _render(templates["hash"], snippet=test, salt=salt) if salt else test
            test = _render(test, snippet=snippet)
            message = _render(each["fail"], snippet=snippet).replace('"', r"\"")
            yield _render(
                templates["check"], snippet=test, value=self._value(test), message=message
            )

    def _run(self, code: str) -> None:
        self._connection.process.allow(self._connection.process.limits.seconds)
        self._connection.ask("define", code)

    def _value(self, expression: str) -> str:
        """As Jupyter shows it, without its quotes."""
        reply = self._connection.ask("shown", expression.strip())
        if reply.outcome != "value":
            why = f"{reply.value.name}: {reply.value.message}" if reply.outcome == "raised" else ""
            raise UserError(f"{self._path}: the solution cannot give `{expression}`. {why}")
        return str(reply.value).strip('"').strip("'")


def _render(template: str, **values: str) -> str:
    import jinja2  # slow to import

    try:
        return jinja2.Environment().from_string(template).render(values)
    except jinja2.TemplateError as error:
        raise UserError(f"The `AUTOTEST` template {template!r} cannot be used: {error}.") from None
