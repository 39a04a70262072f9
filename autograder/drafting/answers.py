"""Reads a solved notebook's marks: which cells are answers, and which names each is to define."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.course.cell_code import bound_names, line_range, parse_cell
from autograder.course.formats.otter import solution_marks
from autograder.notebook import Cell

_Definition = ast.FunctionDef | ast.ClassDef
# A last line of these kinds may only show what the cell has made.
_PEEK = re.compile(
    r"\w+|.*\.((head|tail|describe|sample)\(.*\)|shape|columns|dtypes)|(len|type)\(.*"
)


@dataclass(frozen=True)
class Answer:
    """A code cell that has marks."""

    cell: Cell
    lines: frozenset[int]  # the numbers, from 1, of the marked lines
    names: tuple[str, ...]  # what it defines or changes, less its intermediate steps
    assigned: frozenset[str]  # the names that it assigns, and does not just use in place
    shown: frozenset[str]  # the names that students can see in the stub
    optional: frozenset[str]  # those of `names` that may only be steps to a plot or to `result`
    result: str = ""  # a name for the value of its last line, if that is a marked expression
    is_peek: bool = False  # whether that line is the answer only if the cell has no other

    @property
    def code(self) -> str:
        lines = enumerate(self.cell.source.split("\n"), 1)
        return "\n".join(line for number, line in lines if number in self.lines)

    @property
    def with_result(self) -> Cell:
        """The cell, with its last expression assigned to `result`."""
        module = parse_cell(self.cell.source)
        if not self.result or not module:
            return self.cell
        lines = self.cell.source.split("\n")
        first = module.body[-1].lineno - 1
        lines[first] = f"{self.result} = {lines[first]}"
        return replace(self.cell, source="\n".join([*lines, self.result]))


def find_answers(cells: Sequence[Cell]) -> list[Answer]:
    """Raises `BadMark`, with the cell's number in the message, if a mark is unclear."""
    marked = {cell.number: _marked_lines(cell) for cell in cells if cell.kind == "code"}
    answers: list[Answer] = []
    for index, cell in enumerate(cells):
        if marked.get(cell.number):
            prompt = cells[index - 1].source if index and cells[index - 1].kind != "code" else ""
            needed = _needed_by_given_code(cells[index:], marked) | _mentioned(prompt)
            answers.append(_answer(cell, marked[cell.number], needed, f"answer_{len(answers) + 1}"))
    return answers


def _marked_lines(cell: Cell) -> frozenset[int]:
    try:
        regions = solution_marks.regions(cell.source)
    except solution_marks.BadMark as error:
        raise solution_marks.BadMark(f"cell {cell.number}, {error}") from None
    return frozenset(index + 1 for region in regions for index in region.lines)


def _answer(cell: Cell, lines: frozenset[int], needed: set[str], result: str) -> Answer:
    statements = solution_marks.marked_statements(cell.source)
    stub = parse_cell(solution_marks.strip(cell.source))
    in_stub = {name for each in (stub.body if stub else ()) for name in bound_names(each)}
    definitions = {each.name for each in statements if isinstance(each, _Definition)}
    assigned = {name for each in statements for name in bound_names(each)}
    changed = {name for each in statements for name in _changed(each)} - assigned
    final = _final_names(statements)
    if definitions & in_stub:  # so the hidden functions are the solution's own helpers
        final -= definitions - in_stub
    required = needed | changed | (in_stub & (final | definitions))
    in_order = [name for each in statements for name in (*bound_names(each), *_changed(each))]
    names = [name for name in dict.fromkeys(in_order) if name in required | final and name != "_"]
    last = _last_expression(cell, statements)
    return Answer(
        cell,
        lines,
        tuple(names),
        frozenset(assigned),
        frozenset(in_stub),
        frozenset(names) - required,
        result if last else "",
        bool(_PEEK.fullmatch(last)),
    )


def _final_names(statements: list[ast.stmt]) -> set[str]:
    """The names that are assigned outside loops, and from which nothing further is worked out."""
    final: set[str] = set()
    for statement in statements:
        if not isinstance(statement, ast.Expr):
            own = {*bound_names(statement), *_changed(statement)}
            final -= set(_loaded(statement)) - own
        if not isinstance(statement, ast.For | ast.While):
            final.update(bound_names(statement))
    return final


def _changed(statement: ast.stmt) -> Iterator[str]:
    """Name the objects that a statement may change in place: `t["a"] = 1` or `t.sort()`."""
    for node in () if isinstance(statement, _Definition) else ast.walk(statement):
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name)))):
                yield name
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
                yield re.split(r"\W", ast.unparse(node))[0]


def _last_expression(cell: Cell, marked: list[ast.stmt]) -> str:
    """The cell's last statement if that is a marked expression, and otherwise ""."""
    module = parse_cell(cell.source)
    if not module or not marked or marked[-1].lineno != module.body[-1].lineno:
        return ""
    last = marked[-1]
    is_magic = ast.unparse(last) == "_"
    return (
        ast.unparse(last)
        if isinstance(last, ast.Expr) and not last.col_offset and not is_magic
        else ""
    )


def _needed_by_given_code(cells: Sequence[Cell], marked: dict[int, frozenset[int]]) -> set[str]:
    """The names that unmarked code reads after the first cell's answer, before assigning them."""
    needed: set[str] = set()
    assigned: set[str] = set()
    for cell in (cell for cell in cells if cell.kind == "code"):
        module = parse_cell(cell.source)
        for statement in module.body if module else ():
            if cell is cells[0] and line_range(statement).stop < min(marked[cell.number]):
                continue
            needed.update(set(_loaded(statement, marked[cell.number])) - assigned)
            if cell is not cells[0]:
                assigned.update(bound_names(statement))
    return needed


def _loaded(statement: ast.stmt, skipped_lines: frozenset[int] = frozenset()) -> Iterator[str]:
    """Yield the global names that a statement reads."""
    nodes = list(ast.walk(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    if isinstance(statement, _Definition | ast.For):
        local |= {node.id for node in names if isinstance(node.ctx, ast.Store)}
    for node in names:
        is_read = isinstance(node.ctx, ast.Load) and node.lineno not in skipped_lines
        if is_read and node.id not in local:
            yield node.id


def _mentioned(prompt: str) -> set[str]:
    """The words of a prompt that are clearly names: in backticks, or with an underscore."""
    return {*re.findall(r"`(\w+)[`(]", prompt), *re.findall(r"\b[^\W_]+_\w+", prompt)}
