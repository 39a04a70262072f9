"""Sorts the files beside an assignment's notebook: whose each is, and who may see it.

A file is the course's unless there is evidence that students are meant to write it. A student's
copy of one of the course's files is ignored, so nothing is gained by changing data or a helper.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib.util import decode_source

from autograder.course.formats.otter import solution_marks
from autograder.course.master import Master, read_files
from autograder.errors import UserError

_INVITATION = re.compile(r"#.*\b(your (code|answer|solution)|todo)\b", re.IGNORECASE)
_Definition = ast.FunctionDef | ast.ClassDef


@dataclass(frozen=True)
class SupportFiles:
    """Every path is from the notebook."""

    data: dict[str, bytes]  # what a notebook is graded among; it holds no solution
    withheld: frozenset[str] = frozenset()  # the paths in `data` that students are not given
    editable: frozenset[str] = frozenset()  # those for which a student's own file is used
    solved: dict[str, bytes] = field(default_factory=dict)  # the solution's own files


def of_notebook(master: Master) -> SupportFiles:
    """Read the files that a master's or a handout's config lists."""
    given, secret = read_files(master, "files"), read_files(master, "autograder_files")
    own = read_files(master, "student_files")
    stubs = {
        name: _stripped(master, name, given[name]) for name in given if _is_marked(name, given)
    }
    solved = own | {name: given[name] for name in stubs}
    secret = {name: secret[name] for name in secret if name not in given and name not in own}
    editable = (solved.keys() & given.keys()) | _unfinished(master, given)
    return SupportFiles(given | stubs | secret, frozenset(secret), frozenset(editable), solved)


def of_zip(master: Master, data: dict[str, bytes]) -> SupportFiles:
    return SupportFiles(data, editable=frozenset(_unfinished(master, data)))


def _is_marked(name: str, files: dict[str, bytes]) -> bool:
    return name.endswith(".py") and solution_marks.has_marks(files[name].decode(errors="replace"))


def _stripped(master: Master, name: str, content: bytes) -> bytes:
    try:
        return solution_marks.strip(decode_source(content)).encode()
    except (ValueError, SyntaxError) as error:
        raise UserError(f"{master.path.parent / name}, {error}") from None


def _unfinished(master: Master, files: dict[str, bytes]) -> set[str]:
    """Find the modules that have stubs, unless the tests use only their finished parts."""
    tests = (master.tests or {}).values()
    texts = [test.decode(errors="replace") if type(test) is bytes else str(test) for test in tests]
    tested = set(re.findall(r"\w+", " ".join(texts).replace("\\n", " ")))
    found = set()
    for name in (name for name in files if name.endswith(".py")):
        try:
            module = ast.parse(source := decode_source(files[name]))
        except (SyntaxError, ValueError):
            continue
        stubs = set(_stubs(module, source.split("\n")))
        defined = {each.name for each in module.body if isinstance(each, _Definition)}
        is_helper = tested & defined and not tested & stubs
        if stubs and not is_helper:
            found.add(name)
    return found


def _stubs(module: ast.Module, lines: list[str]) -> Iterator[str]:
    """Name the module's functions, classes and variables that are left to be written."""
    for node in module.body:
        match node:
            case ast.Assign([ast.Name(name)]) if _is_ellipsis(node):
                yield name
            case ast.FunctionDef(name) if _is_stub(node, lines, is_method=False):
                yield name
            case ast.ClassDef(name, bases) if "Protocol" not in "".join(map(ast.unparse, bases)):
                methods = [each for each in node.body if isinstance(each, ast.FunctionDef)]
                if any(_is_stub(method, lines, is_method=True) for method in methods):
                    yield name


def _is_stub(function: ast.FunctionDef, lines: list[str], *, is_method: bool) -> bool:
    if re.search("abstract|overload", "".join(map(ast.unparse, function.decorator_list))):
        return False
    if any(map(_is_ellipsis, function.body)):
        return True
    last = ast.unparse(function.body[-1])
    raises = last.startswith("raise NotImplementedError")
    if _INVITATION.search("\n".join(lines[function.lineno - 1 : function.end_lineno])):
        return raises or last in ("pass", "return", "return None")
    # With no such comment, a method that raises may be for a subclass to replace.
    steps = len(function.body) - (ast.get_docstring(function) is not None)
    return raises and steps == 1 and not is_method


def _is_ellipsis(statement: ast.stmt) -> bool:
    """Whether it is `...`, `name = ...` or `return ...`."""
    value = getattr(statement, "value", None)
    return isinstance(value, ast.Constant) and value.value is ...
