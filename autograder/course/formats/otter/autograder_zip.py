"""Reads the autograder.zip that otter generates: tests, support files and settings."""

import ast
import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from autograder.course.formats.otter.tests_folder import question_names, select_tests
from autograder.course.master import Master
from autograder.course.requirements import lines_of, required_packages
from autograder.errors import UserError
from autograder.files import is_clutter

# The modules to import ahead of time for each required package, since a zip has no solution to
# show what students import. All are safe to fork, and importing the package alone loads too little.
_PRELOADED = {
    "plotly": ["plotly.express"],
    "scipy": ["scipy.stats"],
    "seaborn": ["seaborn"],
    "sklearn": ["sklearn.linear_model", "sklearn.metrics", "sklearn.model_selection"],
    "statsmodels": ["statsmodels.api"],
}
# Installed with us, so they need not be listed. A course with a teaching library seldom uses them.
_ASSUMED = "sklearn", "statsmodels"


def read(path: Path) -> tuple[Master, dict[str, bytes]]:
    """Return the assignment, and its support files by their paths from the notebook."""
    try:
        with zipfile.ZipFile(path) as archive:
            names = [PurePosixPath(name) for name in archive.namelist() if not name.endswith("/")]
            wanted = [n for n in names if not any(map(is_clutter, n.parts)) and not n.is_absolute()]
            members = {str(name): archive.read(str(name)) for name in sorted(wanted)}
        grading = _grading(members)
        requirements = _requirements(members)
    except (zipfile.BadZipFile, ValueError, yaml.YAMLError) as error:
        raise UserError(f"{path} cannot be read: {error}. Generate it again.") from None
    if any(name.lower().endswith(".r") for name in _below("tests/", members)):
        grading["lang"] = "r"
    tests = select_tests(_below("tests/", members))
    if not tests and grading.get("lang") != "r":
        raise UserError(f"{path} has no tests/*.py. Give the autograder.zip that otter generated.")
    config = {
        "name": grading.get("assignment_name"),
        "generate": grading,
        "requirements": requirements,
    }
    source = Master(path, config, question_names(tests), {}, tests=tests)
    packages = {*required_packages(source), *(() if source.teaching_libraries else _ASSUMED)}
    libraries = [
        part for package in _PRELOADED if package in packages for part in _PRELOADED[package]
    ]
    return replace(source, config=config | {"libraries": libraries}), _below("files/", members)


def _grading(members: dict[str, bytes]) -> dict[str, Any]:
    """Read the grading settings from otter_config.json, or from otter 1's run_otter.py."""
    if found := re.search(rb"(?ms)^config = (\{.*?^\})", members.get("run_otter.py", b"")):
        return dict(ast.literal_eval(found[1].decode()))
    return dict(json.loads(members.get("otter_config.json", "{}")))


def _requirements(members: dict[str, bytes]) -> list[str]:
    conda = (yaml.safe_load(members.get("environment.yml", "")) or {}).get("dependencies", ())
    pip = [line for entry in conda if isinstance(entry, dict) for line in entry.get("pip", ())]
    return [*pip, *lines_of(members.get("requirements.txt", b""))]


def _below(folder: str, members: dict[str, bytes]) -> dict[str, bytes]:
    return {
        n.removeprefix(folder): content for n, content in members.items() if n.startswith(folder)
    }
