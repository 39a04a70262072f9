"""Which global names some code reads and binds, going by its bytecode."""

import ast
import contextlib
import dis
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from autograder.course.cell_code import parse_cell

_LOADS = "LOAD_NAME", "LOAD_GLOBAL", "DELETE_NAME"
_STORES = "STORE_NAME", "STORE_GLOBAL"


class Uses(NamedTuple):
    reads: frozenset[str]
    binds: frozenset[str]


def at_top_level(codes: Iterable[CodeType]) -> Uses:
    """What some statements bind, and what they or their functions read before they bind it."""
    reads, binds = set[str](), set[str]()
    for code in codes:
        for each in dis.get_instructions(code):
            if each.opname in _STORES:
                binds.add(each.argval)
            elif each.opname in _LOADS and each.argval not in binds:
                reads.add(each.argval)
        reads |= _in_nested(code).reads - binds
    return Uses(frozenset(reads), frozenset(binds))


def in_functions(cells: Iterable[str]) -> Uses:
    """What the functions that some cells define read and rebind when they are called."""
    found = [_in_functions(cell) for cell in cells if "def" in cell or "lambda" in cell]
    reads, binds = (frozenset[str]().union(*(each[n] for each in found)) for n in (0, 1))
    return Uses(reads, binds)


@lru_cache(1000)
def _in_functions(cell: str) -> Uses:
    with contextlib.suppress(ValueError, RecursionError):  # a student's cell can be anything
        if module := parse_cell(cell):
            return _in_nested(compile(module, "cell", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT))
    return Uses(frozenset(), frozenset())


def _in_nested(code: CodeType) -> Uses:
    steps = [each for inner in _nested(code) for each in dis.get_instructions(inner)]
    return Uses(
        frozenset(each.argval for each in steps if each.opname in _LOADS),
        frozenset(each.argval for each in steps if each.opname == "STORE_GLOBAL"),
    )


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)
