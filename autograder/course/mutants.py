"""Small wrong versions of the solution's answers, with which `verify` measures the tests.

Each changes one thing in marked code: an operator, a constant, a function, the order of two
arguments, or a step that it leaves out. Changes that seldom alter a result are not made.
"""

import ast
import copy
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from autograder.course.cell_code import parse_cell
from autograder.course.formats.otter.solution_marks import regions
from autograder.course.master import Master
from autograder.notebook import Cell

MAX_PER_QUESTION = 12

_OPERATORS: dict[type, type] = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Div,
    ast.Div: ast.Mult,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Pow: ast.Mult,
    ast.BitAnd: ast.BitOr,
    ast.BitOr: ast.BitAnd,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Lt: ast.Gt,
    ast.LtE: ast.Gt,
    ast.Gt: ast.Lt,
    ast.GtE: ast.Lt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}
_PAIRS = "min max, argmin argmax, idxmin idxmax, sum mean, std var, any all, head tail"
_SIBLINGS = {a: b for pair in _PAIRS.split(",") for a, b in (pair.split(), pair.split()[::-1])}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Calls that only present a result, and arguments that only style it.
_COSMETIC_CALLS = _words(
    "axhline axis axvline colorbar despine display figure grid legend print savefig set "
    "set_size_inches set_style set_title set_xlabel set_xlim set_ylabel set_ylim show subplot "
    "subplots suptitle tight_layout title xlabel xlim xticks ylabel ylim yticks"
)
_COSMETIC_KEYWORDS = _words(
    "c color edgecolor explode figsize fontsize label linestyle linewidth lw marker n_jobs rot s "
    "shadow startangle verbose"
)
_PLOTS = _words("bar barh hist plot scatter")  # in which `alpha` is transparency
_SYMMETRIC = re.compile(
    r"add|.*close|.*corr.*|.*dist.*|dot|(max|min)(imum)?|multiply|mae|r?mse|.*_error|accuracy.*"
)
# One-argument functions, and methods, whose result can stand where their input does.
_STEPS = _words(
    "abs clip cumsum drop drop_duplicates dropna exp fillna log lower query rename replace "
    "sign sort_values sorted sqrt square strip unique upper"
)


@dataclass(frozen=True)
class Mutant:
    question: str
    original: Cell
    cell: Cell  # to be run in its place

    @property
    def diff(self) -> list[str]:
        """The changed lines, each after `-` or `+`."""
        old, new = self.original.source.split("\n"), self.cell.source.split("\n")
        lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
        return [f"{line[0]} {line[1:].strip()}" for line in lines if not line.startswith("@@")]


def mutants(master: Master, question: str) -> list[Mutant]:
    """Make up to `MAX_PER_QUESTION`, spread evenly over the answer, and the same every time."""
    cells = [cell for cell in master.answer_cells.get(question, ()) if cell.kind == "code"]
    every = [
        Mutant(question, cell, replace(cell, source=source))
        for cell in cells
        for source in dict.fromkeys(_versions(cell.source))
    ]
    count = min(len(every), MAX_PER_QUESTION)
    return [every[n * len(every) // count] for n in range(count)]


def _versions(source: str) -> Iterator[str]:
    if (module := parse_cell(source)) is None:
        return
    marked = {index + 1 for region in regions(source) for index in region.lines}
    for node in _nodes(module):
        if node.lineno in marked:
            for changed in _changes(node):
                if ast.dump(changed) != ast.dump(node):
                    yield _spliced(source, node, changed)


def _nodes(parent: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    """Walk the code that computes a result, in the order in which it is written."""
    styles = _COSMETIC_KEYWORDS | ({"alpha"} if _callee(parent) in _PLOTS else set())
    for node in ast.iter_child_nodes(parent):
        is_cosmetic = _callee(getattr(node, "value", node)) in _COSMETIC_CALLS
        is_style = isinstance(node, ast.keyword) and node.arg in styles
        is_text = isinstance(node, ast.JoinedStr | ast.Raise | ast.Assert | ast.arg)
        if is_cosmetic or is_style or is_text or node is getattr(parent, "returns", None):
            continue
        if isinstance(node, ast.expr | ast.stmt):
            yield node
        if not _is_negative_number(node):  # `reshape(-2, 1)` does what `reshape(-1, 1)` does
            yield from _nodes(node)


def _changes(node: ast.expr | ast.stmt) -> Iterator[ast.AST]:
    """Yield the wrong versions of this one node."""
    match node:
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            yield _with(node, op=_OPERATORS[type(op)]())
            if isinstance(op, ast.Div):  # a difference is so often squared that its order is moot
                yield _with(node, left=right, right=left)
        case ast.AugAssign(op=op) | ast.BoolOp(op) if type(op) in _OPERATORS:
            yield _with(node, op=_OPERATORS[type(op)]())
        case ast.Compare(ops=[op]) if type(op) in _OPERATORS:
            yield _with(node, ops=[_OPERATORS[type(op)]()])
        case ast.UnaryOp(ast.Not() | ast.Invert() | ast.USub(), operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield ast.Constant(value + 1)
        case ast.Constant(float(value)):
            yield ast.Constant(value * 2 or 1.0)
        case ast.Return(ast.Tuple([first, second, *rest])):
            yield ast.Return(ast.Tuple([second, first, *rest]))
        case ast.Call():
            yield from _call_changes(node)
    if _is_step(node):
        yield ast.Pass()


def _call_changes(call: ast.Call) -> Iterator[ast.AST]:
    name, function = _callee(call), call.func
    is_method = isinstance(function, ast.Attribute) and not _is_library(function.value)
    if name in _SIBLINGS and isinstance(function, ast.Attribute):
        yield _with(call, func=_with(function, attr=_SIBLINGS[name]))
    elif name in ("min", "max", "any", "all"):
        yield _with(call, func=ast.Name(_SIBLINGS[name]))
    if name in _STEPS and isinstance(function, ast.Attribute) and is_method:
        yield function.value
    elif name in _STEPS and len(call.args) == 1:
        yield call.args[0]
    if len(call.args) >= 2 and not _SYMMETRIC.fullmatch(name):
        first, second, *rest = call.args
        yield _with(call, args=[second, first, *rest])


def _is_step(node: ast.AST) -> bool:
    """Whether it is a statement that changes something which exists without it."""
    match node:
        case ast.AugAssign() | ast.Assign([ast.Subscript()]):
            return True
        case ast.Assign([ast.Name(name)], value):
            return any(isinstance(each, ast.Name) and each.id == name for each in ast.walk(value))
        case ast.Expr(ast.Call(ast.Attribute())):
            return True
    return False


def _is_negative_number(node: ast.AST) -> bool:
    return isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant)


def _callee(node: object) -> str:
    """The last name of what a call calls, or "" if this is no call."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def _is_library(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id in ("math", "np", "numpy", "pd", "torch")


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _spliced(source: str, old: ast.expr | ast.stmt, new: ast.AST) -> str:
    """Put `new` in the place of `old`, and keep the rest of the text as it is."""
    lines = source.encode().split(b"\n")  # the columns count bytes
    first, last = old.lineno - 1, (old.end_lineno or old.lineno) - 1
    before, after = lines[first][: old.col_offset], lines[last][old.end_col_offset :]

    def with_text(text: str) -> str:
        return b"\n".join(
            [*lines[:first], before + text.encode() + after, *lines[last + 1 :]]
        ).decode()

    plain = with_text(ast.unparse(new))
    if isinstance(new, ast.stmt):
        return plain
    bracketed = with_text(f"({ast.unparse(new)})")
    return plain if _meaning(plain) == _meaning(bracketed) else bracketed


def _meaning(source: str) -> str:
    module = parse_cell(source)
    return ast.dump(module) if module else ""
