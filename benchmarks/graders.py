"""The same class, laid out for each grader and graded by it on every core.

Each grader returns the seconds that grading alone took, and each student's score.
"""

import json
from collections.abc import Callable
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_raw_cell

from benchmarks import workload
from benchmarks.commands import CORES, OURS, Invalid, autograder, column, install, run, scratch
from benchmarks.workload import NAME, Student, Work

Timing = tuple[float, dict[str, float]]
Grader = Callable[[Path, Work, list[Student]], Timing]

OTTER, NBGRADER = "otter-grader==7.0.0", "nbgrader==0.9.6"
_WORKER = """
import json, sys
from pathlib import Path
{}
out, *paths = map(Path, sys.argv[1:])
out.write_text(json.dumps({{path.stem: score(path) for path in paths}}))
"""
_OTTER_SCORE = """
from otter.api import grade_submission
def score(path):
    return grade_submission(str(path), "autograder.zip", quiet=True).total
"""
_BARE_SCORE = """
import matplotlib.pyplot as plt
plt.switch_backend("agg")
def score(path):
    exec(path.read_text(), names := {"score": 0})
    plt.close("all")
    return names["score"]
"""


def timed(grader: Grader, work: Work, students: list[Student]) -> float:
    """From nothing, in a new folder."""
    with scratch() as folder:
        return checked(grader(folder, work, students), students, grader.__name__)


def checked(timing: Timing, students: list[Student], who: str) -> float:
    seconds, scores = timing
    if wrong := [each.name for each in students if scores.get(each.name) != each.score]:
        raise Invalid(f"{who} did not give {', '.join(wrong[:10])} the deserved score.")
    return seconds


def ours(folder: Path, work: Work, students: list[Student]) -> Timing:
    """With pytest tests."""
    workload.write_data(folder / "reference" / NAME)
    config = new_raw_cell("# ASSIGNMENT CONFIG\nfiles: [homes.csv]")
    tests = [
        f'@pytest.mark.question("{q.name}")\ndef test_{q.name}(student):\n'
        f"    {q.check.format('student.' + q.name)}\n"
        for q in work.questions
    ]
    solution = [config, *workload.cells(work, work.solution, otter=True)]
    write_course(folder, solution, "import numpy as np\nimport pytest\n" + "".join(tests))
    _write_otter_class(folder, work, students)
    return grade(folder)


def ours_with_otter_tests(folder: Path, work: Work, students: list[Student]) -> Timing:
    _write_otter_zip(folder, work)
    _write_otter_class(folder, work, students)
    return grade(folder, "autograder.zip")


def ours_with_nbgrader_tests(folder: Path, work: Work, students: list[Student]) -> Timing:
    _write_nbgrader_course(folder, work, students)
    return grade(folder, f"source/{NAME}", "submitted")


def write_course(folder: Path, solution: list[NotebookNode], tests: str) -> None:
    workload.write_notebook(folder / "reference" / NAME / f"{NAME}.ipynb", solution)
    (folder / "grading.yml").write_text(f"seed: 1\nassignments:\n  {NAME}:\n")
    (hidden := folder / "tests" / "hidden" / NAME).mkdir(parents=True)
    (hidden / "test_all.py").write_text(tests)


def grade(folder: Path, assignment: str = NAME, submissions: str = "class") -> Timing:
    """Our command, on the notebooks in `submissions`."""
    seconds = autograder(folder, "grade", assignment, submissions, "--out", "out")
    return seconds, column(folder / "out" / "grades.csv", "student", "total")


def otter(folder: Path, work: Work, students: list[Student]) -> Timing:
    """Through its API in long-lived processes, which is faster than `otter run` or Docker."""
    _write_otter_zip(folder, work)
    paths = _write_otter_class(folder, work, students)
    return _on_every_core(install(OTTER), folder, _OTTER_SCORE, paths)


def otter_run(folder: Path, work: Work, students: list[Student]) -> Timing:
    """Its command, which takes one notebook."""
    _write_otter_zip(folder, work)
    (path,) = _write_otter_class(folder, work, students)
    seconds = run(install(OTTER), folder, ["otter", "run", "-a", "autograder.zip", str(path)])
    tests = json.loads((folder / "results.json").read_text())["tests"]
    return seconds, {path.stem: sum(test.get("score", 0) for test in tests)}


def nbgrader(folder: Path, work: Work, students: list[Student]) -> Timing:
    """It has no parallel mode, so the class is split into one course for each core."""
    tools = install(NBGRADER)
    courses = [folder / f"course{core}" for core in range(min(CORES, len(students)))]

    def commands(*words: str) -> list[list[str]]:
        return [["nbgrader", *words, f"--CourseDirectory.root={course}"] for course in courses]

    for core, course in enumerate(courses):
        _write_nbgrader_course(course, work, students[core::CORES])
    run(tools, folder, *commands("generate_assignment", NAME))

    seconds = run(tools, folder, *commands("autograde", NAME), check=False)
    run(tools, folder, *commands("autograde", NAME))  # now and then it fails one: this redoes it
    scores: dict[str, float] = {}
    for course, export in zip(courses, commands("export"), strict=True):
        run(tools, course, export)
        scores |= column(course / "grades.csv", "student_id", "score")
    return seconds, scores


def bare(folder: Path, work: Work, students: list[Student]) -> Timing:
    """No grader: the cells and checks as scripts, in a process for each core that imports once."""
    workload.write_data(folder)
    checks = [
        f"try:\n    {q.check.format(q.name)}\n    score += 1\nexcept AssertionError:\n    pass"
        for q in work.questions
    ]
    paths = [folder / f"{student.name}.py" for student in students]
    for path, student in zip(paths, students, strict=True):
        cells = workload.cells(work, student, otter=False)
        path.write_text("\n".join([*(c.source for c in cells if c.cell_type == "code"), *checks]))
    return _on_every_core(OURS, folder, _BARE_SCORE, paths)


def _on_every_core(tools: Path, folder: Path, scorer: str, paths: list[Path]) -> Timing:
    outs = [folder / f"scores{core}.json" for core in range(CORES)]
    workers = [
        ["python", "-c", _WORKER.format(scorer), str(out), *map(str, paths[core::CORES])]
        for core, out in enumerate(outs)
    ]
    seconds = run(tools, folder, *workers)
    return seconds, {k: v for out in outs for k, v in json.loads(out.read_text()).items()}


def _write_otter_zip(folder: Path, work: Work) -> None:
    workload.write_data(folder)
    (folder / "tests").mkdir()
    for q in work.questions:
        (folder / "tests" / f"{q.name}.py").write_text(
            f'from otter.test_files import test_case\nOK_FORMAT = False\nname = "{q.name}"\n'
            f"@test_case(points=1)\ndef test(np, {q.name}):\n    {q.check.format(q.name)}\n"
        )
    run(install(OTTER), folder, ["otter", "generate", "homes.csv"])


def _write_otter_class(folder: Path, work: Work, students: list[Student]) -> list[Path]:
    paths = [folder / "class" / f"{student.name}.ipynb" for student in students]
    for path, student in zip(paths, students, strict=True):
        workload.write_notebook(path, workload.cells(work, student, otter=True))
    return paths


def _write_nbgrader_course(folder: Path, work: Work, students: list[Student]) -> None:
    _write_nbgrader(folder / "source" / NAME, work, work.solution)
    for student in students:
        _write_nbgrader(folder / "submitted" / student.name / NAME, work, student)


def _write_nbgrader(folder: Path, work: Work, student: Student) -> None:
    def marks(name: str, **fields: object) -> dict[str, object]:
        flags = dict.fromkeys(("grade", "solution", "locked", "task"), False)
        return {"nbgrader": {"grade_id": name, "schema_version": 3, **flags, **fields}}

    cells = workload.cells(work, student, otter=False)
    for q, answer in zip(work.questions, student.answers, strict=True):
        at = next(n for n, cell in enumerate(cells) if cell.source == answer)
        cells[at].metadata = marks(q.name, solution=True)
        graded = marks(f"check_{q.name}", grade=True, locked=True, points=1)
        cells.insert(at + 1, new_code_cell(q.check.format(q.name), metadata=graded))
    workload.write_notebook(folder / f"{NAME}.ipynb", cells)
    workload.write_data(folder)
