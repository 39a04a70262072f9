"""Asks for a person's look where points were lost under other libraries than the course pins."""

from dataclasses import replace

from packaging.utils import canonicalize_name

from autograder.course.assignment import Assignment
from autograder.course.environment import environment_spec
from autograder.environment.interpreter import interpreter
from autograder.results import Result, Status

# Whose version can decide an answer. A `pip freeze` pins scores of others that cannot.
_DECISIVE = {
    *("babypandas", "datascience", "matplotlib", "numpy", "pandas", "polars"),
    *("scikit-learn", "scipy", "seaborn", "statsmodels", "torch"),
}


def broken_pins(assignment: Assignment) -> list[str]:
    """Describe those that our own libraries break. There are none once staff choose a Python."""
    if assignment.python:
        return []
    packages = environment_spec(assignment.root, assignment.master).packages
    decisive = tuple(each for each in packages if canonicalize_name(each.name) in _DECISIVE)
    return interpreter(None).other_versions(decisive)


def with_doubt(result: Result, broken: list[str]) -> Result:
    if broken and any(result.earned(each) < each.test.points for each in result.verdicts):
        return replace(result, status=Status.REVIEW, other_versions=", ".join(broken))
    return result
