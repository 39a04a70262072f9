"""Decides from its text whether a case can run in the judge, on copies and proxies.

It cannot if it would mean something else there, as a mock would, or if it could make the judge
open or evaluate something that a student chose. Each reason finishes "because it ...".
"""

import ast
import posixpath
import re
from collections.abc import Iterator, Mapping
from enum import Enum, auto

from autograder.course.assignment import Assignment
from autograder.judge.formats.case_scope import BUILTINS, is_installed
from autograder.judge.formats.case_source import CaseSource, root_of

_WORK_ON_COPIES = """
abc babypandas base64 binascii bisect calendar cmath collections contextlib copy csv dataclasses
datascience datetime decimal enum fractions functools hashlib heapq inspect io itertools json math
nose numbers numpy operator otter pandas polars pprint pytest random re scipy sklearn
statistics statsmodels string struct textwrap torch tqdm types typing unicodedata unittest warnings
"""
# A case uses these to look at the notebook's own figures and files, so it gets the notebook's.
_BELONG_TO_NOTEBOOK = "altair folium glob matplotlib os pathlib plotly plotnine seaborn"

_EVALUATES, _WRITES = "evaluates text as code", "writes a file"
_WORDS = {
    "uses a mock": "mock patch Mock MagicMock MonkeyPatch",
    "reads the student's source code": "getsource getsourcelines getclosurevars get_type_hints",
    "catches warnings or error output": "warns assertWarns catch_warnings redirect_stderr",
    "expects an exit": "SystemExit GeneratorExit KeyboardInterrupt",
    "changes pandas' options": "set_option option_context",
    "compares memory": "shares_memory may_share_memory",
    "inspects autograd": "grad_fn is_leaf",
    _EVALUATES: "formula from_formula",
}
_BUILTIN_NAMES = {
    **dict.fromkeys(("eval", "exec", "compile", "__import__"), _EVALUATES),
    "__builtins__": "uses a mock",
    "get_ipython": "uses IPython's magics",
}
_READER = re.compile(r"(read|scan)_\w+|load(txt|mat|_npz)?|genfromtxt|fromfile|memmap|open")
_WRITER = re.compile(r"to_(csv|excel|json|parquet|pickle|sql)|write_\w+|tofile|save(txt|z)?")
_MUTATORS = {
    *("add", "append", "append_column", "appendleft", "clear", "discard", "extend", "fill"),
    *("insert", "pop", "popitem", "popleft", "relabel", "remove", "reverse", "setdefault"),
    *("shuffle", "sort", "update", "heappush", "heappop", "fill_diagonal"),
}
_NOT_FORWARDED = {  # by a proxy
    *("__annotations__", "__bases__", "__closure__", "__dataclass_fields__", "__globals__"),
    *("__init__", "__mro__", "__wrapped__", "is_dataclass"),
}
_GENERATORS = {"default_rng", "Generator", "RandomState", "Random"}


class Home(Enum):
    """Where a case's import is carried out."""

    JUDGE = auto()
    COURSE = auto()  # in the judge too, from the course's own copy of a helper module
    NOTEBOOK = auto()
    UNKNOWN = auto()


class Placement:
    def __init__(
        self, source: CaseSource, imports: Mapping[str, str], assignment: Assignment
    ) -> None:
        """`imports` are the libraries that the case uses without importing them itself."""
        self._source, self._assignment = source, assignment
        self._imports = {**imports, **source.imports}
        self._given = (
            assignment.data.keys() - assignment.editable - assignment.solution_files.keys()
        )
        self.files: set[str] = set()  # the course's, which the case itself reads or imports
        self.inside = next(self._reasons(), "")

    def home(self, path: str) -> Home:
        package = path.partition(".")[0]
        if self._module_files(package):
            return Home.COURSE
        if package in _BELONG_TO_NOTEBOOK.split() or not is_installed(package):
            return Home.NOTEBOOK
        if f"{package}.py" in self._assignment.data:  # the student edits it
            return Home.NOTEBOOK
        return Home.JUDGE if works_on_copies(package) else Home.UNKNOWN

    @property
    def homes(self) -> dict[str, Home]:
        """By the dotted path of each thing that the case uses from a module."""
        return {path: self.home(path) for path in self._imports.values()}

    @property
    def doubt(self) -> str:
        """A reason to run it inside unless a solution shows that it works in the judge."""
        source = self._source
        drawn = {
            node.attr
            for node in source.nodes
            if isinstance(node, ast.Attribute) and _last_word(node.value) == "random"
        }
        is_unseeded = drawn - _GENERATORS - {"seed"} and "seed" not in source.attributes
        if is_unseeded or "seed" in source.called or self._draws_after_student():
            return "uses the notebook's random generator"
        generators = {
            root_of(node.targets[0])
            for node in source.nodes
            if isinstance(node, ast.Assign) and _last_word(node.value) in _GENERATORS
        }
        if generators & {getattr(each, "id", "") for each in _arguments(source)}:
            return "shares a random generator with the student's code"
        if "StringIO" in source.words and "redirect_stdout" not in source.words:
            return "shares a stream with the student's code"
        changes_tensor = any(re.fullmatch(r"data|[a-z]\w*[a-z]_", a) for a in source.attributes)
        if "torch" in source.words and (changes_tensor or {"manual_seed", "optim"} & source.words):
            return "changes torch's state"
        return ""

    def _reasons(self) -> Iterator[str]:
        source = self._source
        for why, words in _WORDS.items():
            if not source.words.isdisjoint(words.split()):
                yield why
        yield from (why for name, why in _BUILTIN_NAMES.items() if name in source.loaded)
        for path, home in self.homes.items():
            if home is Home.UNKNOWN:
                yield f"uses `{path.partition('.')[0]}`"
            elif home is Home.NOTEBOOK and path.endswith(".*"):
                yield f"imports everything from `{path.removesuffix('.*')}`"
            elif home is Home.COURSE and not self._is_plain_helper(path.partition(".")[0]):
                yield f"uses `{path.partition('.')[0]}`, a helper that does more than compute"
        if any(isinstance(node, ast.ClassDef) for node in source.nodes):
            yield "defines a class"
        if any(map(self._patches_library, source.nodes)):
            yield "uses a mock"
        if any(map(keeps_state, source.nodes)):
            yield "defines a function that keeps state"
        if any(map(self._is_identity_with_library_class, source.nodes)):
            yield "compares a type with `is`"
        if any(map(self._looks_up_in_library, source.calls)):
            yield _EVALUATES
        if special := sorted(source.attributes & _NOT_FORWARDED):
            yield f"uses `{special[0]}`"
        yield from self._file_reasons()

    def _file_reasons(self) -> Iterator[str]:
        calls = {call.func: call for call in self._source.calls}
        for node in self._source.nodes:
            if not isinstance(node, ast.Name | ast.Attribute):
                continue
            word, call = _last_word(node), calls.get(node)
            given = [*call.args, *(each.value for each in call.keywords)] if call else []
            if self._is_reader(node):
                if name := self._course_file(given):
                    self.files.add(name)
                else:
                    yield "reads a file that is not the course's"
            elif isinstance(node, ast.Attribute) and given and self._runs_in_judge(root_of(node)):
                if _WRITER.fullmatch(word):
                    yield _WRITES
                elif word in ("eval", "query") and not isinstance(given[0], ast.Constant):
                    yield _EVALUATES

    def _is_reader(self, node: ast.Name | ast.Attribute) -> bool:
        root = root_of(node)
        if isinstance(node, ast.Name) and root == "open" and root not in self._imports:
            return root in self._source.called and root not in self._source.bound
        if root not in self._imports or not self._runs_in_judge(root):
            return False
        path = self._imports[root]
        word = node.attr if isinstance(node, ast.Attribute) else path.rpartition(".")[2]
        return bool(_READER.fullmatch(word)) and not path.startswith("json")

    def _runs_in_judge(self, root: str) -> bool:
        return root not in self._imports or self.home(self._imports[root]) is not Home.NOTEBOOK

    def _course_file(self, arguments: list[ast.expr]) -> str:
        """The course's file that a call opens for reading, or ""."""
        values = [getattr(each, "value", None) for each in arguments]
        is_written = any(re.fullmatch(r"[wax]b?\+?|rb?\+", str(each)) for each in values[1:])
        if not values or not isinstance(values[0], str) or is_written:
            return ""
        name = posixpath.normpath(values[0])
        return name if name in self._given else ""

    def _module_files(self, package: str) -> list[str]:
        modules = (name for name in self._given if name.endswith(".py"))
        return [name for name in modules if name.removesuffix(".py").split("/")[0] == package]

    def _is_plain_helper(self, package: str) -> bool:
        """Whether the module could itself be a case that runs in the judge."""
        names = self._module_files(package)
        if self.files.issuperset(names):
            return True
        self.files.update(names)
        source = CaseSource.of_texts(self._assignment.data[name] for name in names)
        outer = self._source, self._imports
        self._source, self._imports = source, source.imports
        is_plain = not any(self._reasons()) and Home.NOTEBOOK not in self.homes.values()
        self._source, self._imports = outer
        return is_plain

    def _draws_after_student(self) -> bool:
        """Whether it draws from a generator that the student's code may have moved since a seed."""
        own = {*self._imports, *BUILTINS, *self._source.bound}
        has_called = False
        for statement in self._source.statements:
            calls = CaseSource([statement]).calls
            for call in sorted(calls, key=lambda each: (each.end_lineno, each.end_col_offset)):
                if _last_word(getattr(call.func, "value", call)) != "random":
                    has_called |= isinstance(call.func, ast.Name) and call.func.id not in own
                elif _last_word(call) == "seed":
                    has_called = False
                elif has_called and _last_word(call) not in _GENERATORS:
                    return True
        return False

    def _patches_library(self, node: ast.AST) -> bool:
        """As `del np.mean` does, which in the judge would not reach the student's code."""
        is_library = root_of(node) in self._imports and self._runs_in_judge(root_of(node))
        return isinstance(node, ast.Attribute) and _is_item_assignment(node) and is_library

    def _looks_up_in_library(self, call: ast.Call) -> bool:
        """As `getattr(np, answer)` does."""
        is_lookup = _last_word(call) == "getattr" and bool(call.args)
        return is_lookup and root_of(call.args[0]) in self._imports

    def _is_identity_with_library_class(self, node: ast.AST) -> bool:
        """`type(proxy)` equals a library's class, but cannot be that class."""
        match node:
            case ast.Compare(ast.Call(ast.Name("type")), [ast.Is() | ast.IsNot()], [kind]):
                package = self._imports.get(root_of(kind), "numpy").partition(".")[0]
                return package not in ("numpy", "pandas", "datascience", "babypandas")
        return False


def works_on_copies(path: str) -> bool:
    """Whether a module is of a library that a case can use in the judge."""
    return path.partition(".")[0] in _WORK_ON_COPIES.split()


def mutates(source: CaseSource) -> bool:
    """Whether the case may change data in place."""
    keywords = {each.arg for call in source.calls for each in call.keywords}
    is_named = source.words & _MUTATORS or keywords & {"inplace", "out"}
    return bool(is_named) or any(
        isinstance(node, ast.AugAssign) or _is_item_assignment(node) for node in source.nodes
    )


def constructs_objects(source: CaseSource, subjects: frozenset[str]) -> bool:
    """Whether it calls what is, by its capital, a class of the student's."""
    return any(name[0].isupper() and name not in BUILTINS for name in source.called & subjects)


def _is_item_assignment(node: ast.AST) -> bool:
    return isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load)


def keeps_state(node: ast.AST) -> bool:
    """Whether it is a function that changes what is outside it, as one that counts calls does.

    Passed to the student's code, it would change a copy.
    """
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        return False
    inner = CaseSource([node])
    changed = [
        each
        for each in inner.nodes
        if _is_item_assignment(each)
        or (isinstance(each, ast.Attribute) and each.attr in ("add", "append", "extend", "update"))
    ]
    outside = {root_of(each) for each in changed} - inner.bound - {"np", "numpy", ""}
    return bool(outside) or any(isinstance(n, ast.Global | ast.Nonlocal) for n in inner.nodes)


def _last_word(node: ast.AST) -> str:
    node = node.func if isinstance(node, ast.Call) else node
    return str(getattr(node, "attr", None) or getattr(node, "id", ""))


def _arguments(source: CaseSource) -> Iterator[ast.expr]:
    for call in source.calls:
        yield from (*call.args, *(each.value for each in call.keywords))
