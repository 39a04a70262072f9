"""What the ASSIGNMENT on a command line stands for: a name in the course, or an otter file."""

import ast
import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from autograder import notebook
from autograder.course import master
from autograder.course.assignment import Assignment, Course, read_files
from autograder.course.config import AssignmentSettings, LimitSettings, Settings
from autograder.course.master import Master
from autograder.course.requirements import required_packages
from autograder.errors import UserError
from autograder.files import files_under, is_clutter
from autograder.signature import AssignmentSignature

# A zip has no solution to say what students import, so its requirements have to. These packages
# are known to bear forking, and some hold nothing of use until a part is imported.
_PARTS = {
    "plotly": ["plotly.express"],
    "scipy": ["scipy.stats"],
    "seaborn": ["seaborn"],
    "sklearn": ["sklearn.linear_model", "sklearn.metrics", "sklearn.model_selection"],
    "statsmodels": ["statsmodels.api"],
}
_ASSUMED = "sklearn", "statsmodels"  # installed with us, so they need not be listed


def locate(argument: str) -> Assignment:
    path = Path(argument).resolve()
    if path.suffix.lower() not in (*notebook.SUFFIXES, ".zip"):
        return Course.find(Path.cwd()).assignment(argument)
    if not path.is_file():
        raise UserError(f"{argument} does not exist.")
    source, data = _read_zip(path) if path.suffix.lower() == ".zip" else _read_notebook(path)
    title = source.config.get("name") or re.sub(r"-autograder(_.*)?$", "", path.stem)
    if title == "autograder" and path.parent != Path.cwd():  # as every other assignment's is
        title = f"{path.parent.name}-{title}"
    name = re.sub(r"^\W|[^\w.-]", "_", str(title))
    settings = Settings(seed=0, assignments={name: AssignmentSettings(title=str(title))})
    signature = AssignmentSignature(name, source.answers, source.config.get("name"))
    return Assignment(Path.cwd(), name, settings, LimitSettings(), source, data, signature)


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
    text = "\n".join([*(cell.source for cell in source.solution.cells), *map(str, tests.values())])
    files = [each.name for each in sorted(path.parent.iterdir()) if _is_support(each, text)]
    config = source.config | {"name": settings.get("assignment_name"), "files": files}
    source = replace(source, config=config, answers=_names(tests), solution=None, tests=tests)
    return source, read_files(source, "files")


def _is_support(path: Path, text: str) -> bool:
    """Only what the handout or its tests name: the folder may also hold rosters and submissions."""
    if path.suffix == ".py":
        return bool(re.search(rf"(import|from|run) {re.escape(path.stem)}\b", text))
    if path.is_file() or is_clutter(path.name):
        return path.name in text and path.suffix != ".ipynb" and not is_clutter(path.name)
    inside = list(files_under(path))
    if path.name in ("tests", "results") or any(file.suffix == ".ipynb" for file in inside):
        return False
    is_named = re.search(rf"""(['"`/(]|import |from ){re.escape(path.name)}['"`/.\\ ]""", text)
    return bool(is_named) or path.name == "data"


def _read_zip(path: Path) -> tuple[Master, dict[str, bytes]]:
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
    tests = _tests_only(_below("tests/", members))
    if not tests and grading.get("lang") != "r":
        raise UserError(f"{path} has no tests/*.py. Give the autograder.zip that otter generated.")
    config = {
        "name": grading.get("assignment_name"),
        "generate": grading,
        "requirements": requirements,
    }
    source = Master(path, config, _names(tests), {}, tests=tests)
    packages = {*_ASSUMED, *required_packages(source)}
    libraries = [part for package in _PARTS if package in packages for part in _PARTS[package]]
    return replace(source, config=config | {"libraries": libraries}), _below("files/", members)


def _grading(members: dict[str, bytes]) -> dict[str, Any]:
    """otter 1 kept its settings in run_otter.py."""
    if found := re.search(rb"(?ms)^config = (\{.*?^\})", members.get("run_otter.py", b"")):
        return dict(ast.literal_eval(found[1].decode()))
    return dict(json.loads(members.get("otter_config.json", "{}")))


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


def _names(tests: dict[str, Any]) -> frozenset[str]:
    return frozenset(name.removesuffix(".py") for name in tests)
