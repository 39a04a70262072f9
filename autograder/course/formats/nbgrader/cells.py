"""One cell of a source notebook: its role, its points, and its text for each reader."""

import ast
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from autograder.course.cell_code import parse_cell
from autograder.course.formats.nbgrader.config import Config, Delimiters
from autograder.layout import Role

_BEGIN, _END = "# BEGIN SOLUTION", "# END SOLUTION"


class BadCell(ValueError):
    """The message is written to follow the place of the cell."""


@dataclass(frozen=True)
class SourceCell:
    kind: str
    source: str  # as its author wrote it
    role: Role
    grade_id: str
    points: float | None  # None unless it is graded
    config: Config

    @classmethod
    def read(cls, kind: str, source: str, metadata: Any, config: Config) -> "SourceCell":
        """`metadata` is what nbgrader keeps there, in any version of its schema."""
        flags = metadata if isinstance(metadata, dict) else {}
        is_graded = bool(flags.get("grade") or flags.get("task"))
        points = _points(flags.get("points")) if is_graded else None
        role = _role(kind, source, flags, config)
        if role is Role.TEST and config.solution.begin in source:
            raise BadCell(f"a test cannot hold `{config.solution.begin}`. Move that to an answer.")
        grade_id = str(flags.get("grade_id") or "")
        if (is_graded or role is Role.TEST) and not grade_id:
            raise BadCell("it is graded, and has no ID. Give it one.")
        return cls(
            kind, source, role, grade_id, points or 0 if role is Role.TEST else points, config
        )

    @property
    def for_students(self) -> str:
        config, text = self.config, self._without_secrets
        if self.role is not Role.ANSWER:
            return text
        stub = config.code_stub if self.kind == "code" else config.text_stub
        return _replaced(text, config.solution, stub) if config.solution.begin in text else stub

    @property
    def solved(self) -> str:
        """With its solution, which in code is between the marks that an otter master has."""
        text, marks = self._without_secrets, self.config.solution
        if self.role is not Role.ANSWER:
            return text
        if self.kind != "code":
            return "\n".join(line for line, _ in lines_of(text, marks))
        if marks.begin not in text:
            lines = [line for line, _ in lines_of(text, marks)]
            first = int(text.startswith("%%"))
            return "\n".join([*lines[:first], _BEGIN, *lines[first:], _END])
        marked = []
        for line, is_inside, is_marker in _scan(text, marks):
            if not is_marker:
                marked.append(line)
            elif is_inside:
                marked.append(_indent(line) + (_BEGIN if marks.begin in line else _END))
        return "\n".join(marked)

    @property
    def has_solution(self) -> bool:
        """Whether its author wrote code that students do not get, and more than an outline."""
        module = parse_cell(self.solved)
        if module and all(map(_does_nothing, module.body)):
            return False
        stub = [*self.config.code_stub.splitlines(), "pass", "raise NotImplementedError"]
        lines = lines_of(self.source, self.config.solution)
        is_marked = self.config.solution.begin in self.source
        own = {line.strip() for line, is_inside in lines if is_inside or not is_marked}
        return any(line and line[0] != "#" for line in own - set(map(str.strip, stub)))

    @property
    def mark_scheme(self) -> str:
        lines = lines_of(self.source, self.config.mark_scheme)
        return "\n".join(line for line, is_inside in lines if is_inside)

    @property
    def _without_secrets(self) -> str:
        return _replaced(_replaced(self.source, self.config.hidden), self.config.mark_scheme)


def lines_of(text: str, marks: Delimiters) -> list[tuple[str, bool]]:
    """Each line but the markers, and whether it is in a region."""
    return [(line, inside) for line, inside, is_marker in _scan(text, marks) if not is_marker]


def _replaced(text: str, marks: Delimiters, stub: str | None = None) -> str:
    """Put the stub, or nothing, in place of each region."""
    lines = []
    for line, is_inside, is_marker in _scan(text, marks):
        if marks.begin in line and stub is not None:
            lines += [_indent(line) + each for each in stub.split("\n")]
        elif not is_inside and not is_marker:
            lines.append(line)
    return "\n".join(lines)


def _scan(text: str, marks: Delimiters) -> Iterator[tuple[str, bool, bool]]:
    """Yield each line, whether it belongs to a region, and whether it is a marker."""
    is_open = False
    for line in text.split("\n"):
        if marks.begin in line:
            if is_open:
                raise BadCell(f"there is a second `{marks.begin}` before `{marks.end}`.")
            is_open = True
        yield line, is_open, marks.begin in line or marks.end in line
        if marks.end in line and marks.begin not in line:
            is_open = False
    if is_open:
        raise BadCell(f"`{marks.begin}` has no `{marks.end}`.")


def _role(kind: str, source: str, flags: dict[str, Any], config: Config) -> Role:
    if flags.get("task"):
        return Role.TASK
    if flags.get("grade") and not flags.get("solution"):
        return Role.TEST if kind == "code" else Role.TASK
    if flags.get("solution") or config.solution.begin in source:
        return Role.ANSWER
    if flags.get("locked") and kind == "code":
        return Role.TEST if config.hidden.begin in source else Role.READ_ONLY
    return Role.PLAIN


def _points(written: Any) -> float:
    """The oldest metadata has them as text, which may be empty."""
    try:
        points = float(written or 0)
    except (TypeError, ValueError):
        points = math.nan
    if not math.isfinite(points):
        raise BadCell(f"{written!r} is not a number of points.")
    return max(points, 0)


def _does_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef(body=body):
            return all(map(_does_nothing, body))
        case ast.Pass() | ast.Raise() | ast.Expr(ast.Constant()):
            return True
    return False


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
