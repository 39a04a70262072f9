"""What the ASSIGNMENT on a command line stands for: a name in the course, or an otter file."""

import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from autograder import notebook
from autograder.course import master
from autograder.course.config import AssignmentSettings, LimitSettings, Settings
from autograder.course.layout import Assignment, Course, read_files
from autograder.course.master import Master
from autograder.errors import UserError
from autograder.files import is_clutter

# A zip has no solution to say what students import, so its requirements have to.
_MODULES = {
    "datascience": ["datascience"],
    "scikit-learn": ["sklearn.linear_model", "sklearn.metrics", "sklearn.model_selection"],
    "scipy": ["scipy.stats"],
    "seaborn": ["seaborn"],
    "statsmodels": ["statsmodels.api"],
}


def locate(argument: str) -> Assignment:
    path = Path(argument).resolve()
    if path.suffix.lower() not in (*notebook.SUFFIXES, ".zip"):
        return Course.find(Path.cwd()).assignment(argument)
    if not path.is_file():
        raise UserError(f"{argument} does not exist.")
    source, data = _read_zip(path) if path.suffix.lower() == ".zip" else _read_notebook(path)
    title = source.config.get("name") or re.sub(r"-autograder(_.*)?$", "", path.stem)
    name = re.sub(r"^\W|[^\w.-]", "_", str(title))
    settings = Settings(seed=0, assignments={name: AssignmentSettings(title=str(title))})
    return Assignment(
        Path.cwd(), name, settings, LimitSettings(), source, data, {name: source.answers}
    )


def _read_notebook(path: Path) -> tuple[Master, dict[str, bytes]]:
    source = master.read(path)
    metadata = master.document(path).get("metadata", {})
    if str(metadata.get("kernelspec", {}).get("language")).lower() == "r":
        source = replace(source, config=source.config | {"generate": {"lang": "r"}})
    if source.questions:
        return source, read_files(source, "files", "autograder_files")
    # Not a master, so perhaps a handout: it proves nothing, and its tests are in or beside it.
    assert source.solution
    settings = metadata.get("otter", {})
    beside = {file.name: file.read_bytes() for file in sorted(path.parent.glob("tests/*.py"))}
    tests = _tests_only(beside) or settings.get("tests")
    if not tests:
        raise UserError(
            f"{path} has no otter tests: no `# BEGIN QUESTION` cell, none in its metadata and no "
            "tests folder beside it. Give the master notebook or autograder.zip."
        )
    code = "\n".join(cell.source for cell in source.solution.code)
    words = {*re.findall(r"""['"](?:\./)?([^'"/\n]+)""", code), *(f"{w}.py" for w in _tops(source))}
    files = sorted(words & {each.name for each in path.parent.iterdir()} - {"tests", path.name})
    config = source.config | {"name": settings.get("assignment_name"), "files": files}
    source = replace(source, config=config, answers=_names(tests), solution=None, tests=tests)
    return source, read_files(source, "files")


def _read_zip(path: Path) -> tuple[Master, dict[str, bytes]]:
    try:
        with zipfile.ZipFile(path) as archive:
            names = [PurePosixPath(name) for name in archive.namelist() if not name.endswith("/")]
            wanted = [n for n in names if not any(map(is_clutter, n.parts)) and not n.is_absolute()]
            members = {str(name): archive.read(str(name)) for name in sorted(wanted)}
        grading = json.loads(members.get("otter_config.json", "{}"))
        requirements = _requirements(members)
    except (zipfile.BadZipFile, ValueError, yaml.YAMLError) as error:
        raise UserError(f"{path} cannot be read: {error}. Generate it again.") from None
    if "requirements.r" in members:
        grading["lang"] = "r"
    tests = _tests_only(_below("tests/", members))
    if not tests and grading.get("lang") != "r":
        raise UserError(f"{path} has no tests/*.py. Give the autograder.zip that otter generated.")
    names_only = {re.split(r"[^\w.-]", line)[0] for line in requirements}
    config = {
        "name": grading.get("assignment_name"),
        "generate": grading,
        "requirements": requirements,
        "libraries": [
            module for name in _MODULES if name in names_only for module in _MODULES[name]
        ],
    }
    return Master(path, config, _names(tests), {}, tests=tests), _below("files/", members)


def _requirements(members: dict[str, bytes]) -> list[str]:
    conda = (yaml.safe_load(members.get("environment.yml", "")) or {}).get("dependencies", ())
    pip = [line for entry in conda if isinstance(entry, dict) for line in entry.get("pip", ())]
    return [*pip, *members.get("requirements.txt", b"").decode().splitlines()]


def _below(folder: str, members: dict[str, bytes]) -> dict[str, bytes]:
    return {
        n.removeprefix(folder): content for n, content in members.items() if n.startswith(folder)
    }


def _tests_only(files: dict[str, bytes]) -> dict[str, bytes]:
    return {n: content for n, content in files.items() if re.fullmatch(r"(?!__)[^/]+\.py", n)}


def _tops(source: Master) -> list[str]:
    return [name.partition(".")[0] for name in source.libraries]


def _names(tests: dict[str, Any]) -> frozenset[str]:
    return frozenset(name.removesuffix(".py") for name in tests)
