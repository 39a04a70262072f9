"""Decides what each name in a case stands for: the student's value, or a library's.

As written, every name is the student's, so rebinding `np` or `sorted` changes the test.
"""

import builtins
import importlib.util
import math
import pkgutil
from collections.abc import Set
from dataclasses import dataclass

import numpy as np

from autograder.course.master import Master
from autograder.judge.formats.case_source import CaseSource

BUILTINS = vars(builtins)

# What notebooks customarily import. An autograder.zip has no notebook to say so.
_USUAL_MODULES = {"np": "numpy", "pd": "pandas", "bpd": "babypandas"} | {
    name: name
    for name in (
        *("collections", "datascience", "hashlib", "itertools", "json", "math", "numbers"),
        *("numpy", "pandas", "random", "re", "scipy", "torch"),
    )
}
_USUAL_OBJECTS = {
    **{name: f"datascience.{name}" for name in ("Table", "are", "make_array")},
    "allclose": "numpy.allclose",
    "isclose": "math.isclose",
    "Counter": "collections.Counter",
}
_ALTERNATIVES = {"pd": "babypandas", "random": "numpy.random", "isclose": "numpy.isclose"}


@dataclass(frozen=True)
class Scope:
    subjects: frozenset[str]  # the student's answers that the case is about
    variables: frozenset[str]  # every name that is taken from the notebook
    imports: dict[str, str]  # from a name to its dotted path, whatever the student has bound to it
    alternatives: dict[str, list[str]]  # other library objects that the notebook may mean by a name
    assumed: frozenset[str]  # names that are taken for Python's or a library's on custom alone


def doctest_scope(source: CaseSource, master: Master) -> Scope:
    own_imports = {name.partition(".")[0] for name in source.imports}
    names = source.loaded - own_imports - BUILTINS.keys() - {"_"}
    imports = _imports(names - source.bound, source, master)
    subjects = names - source.bound - imports.keys()
    # A built-in's name is the student's only where it can be what the case is about.
    builtin_names = (source.loaded - source.bound) & BUILTINS.keys()
    tests_nothing_else = not subjects
    for name in builtin_names:
        is_data = name not in source.called and not isinstance(BUILTINS[name], type)
        if name in master.answers or (not master.solution and (is_data or tests_nothing_else)):
            subjects.add(name)
    variables = (names - imports.keys()) | subjects
    return _scope(subjects, variables, imports, builtin_names - subjects, master)


def function_scope(parameters: Set[str], source: CaseSource, master: Master) -> Scope:
    imports = _imports(parameters, source, master)
    subjects = parameters - imports.keys()
    return _scope(subjects, subjects, imports, set(), master)


def is_installed(path: str) -> bool:
    package = path.partition(".")[0]
    return package.isidentifier() and importlib.util.find_spec(package) is not None


def _scope(
    subjects: Set[str],
    variables: Set[str],
    imports: dict[str, str],
    builtin_names: Set[str],
    master: Master,
) -> Scope:
    alternatives = {
        name: [_ALTERNATIVES[name]]
        for name in imports.keys() & _ALTERNATIVES.keys()
        if is_installed(_ALTERNATIVES[name])
    }
    for name in builtin_names:  # `from numpy import *` replaces `sum` and `round`
        homes = [each.__name__ for each in (np, math) if name in vars(each)]
        alternatives |= {name: [f"{home}.{name}" for home in homes]} if homes else {}
    assumed = builtin_names | (imports.keys() - master.imports.keys())
    return Scope(
        frozenset(subjects), frozenset(variables), imports, alternatives, frozenset(assumed)
    )


def _imports(names: Set[str], source: CaseSource, master: Master) -> dict[str, str]:
    names = names - master.answers
    packages = {name.partition(".")[0] for name in master.imports if "." in name}
    known = {name: name for name in packages} | master.imports
    imports = {name: known[name] for name in names if name in known}
    customary = {name: path for name in names - known.keys() if (path := _customary(name, source))}
    is_about_something_else = bool(names - imports.keys() - customary.keys())
    return imports | {
        name: path
        for name, path in customary.items()
        if is_about_something_else or name in _USUAL_MODULES
    }


def _customary(name: str, source: CaseSource) -> str:
    """The library object that `name` usually stands for, if the case uses it as that."""
    path = _USUAL_MODULES.get(name) or _USUAL_OBJECTS.get(name, "")
    if not path or not is_installed(path):
        return ""
    if name in _USUAL_OBJECTS:
        return path
    attributes = source.attributes_of(name)  # so `math + 1` is about the student's `math`
    return path if any(hasattr(pkgutil.resolve_name(path), each) for each in attributes) else ""
