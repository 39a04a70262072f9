"""The same class, laid out for each grader and graded by it on every core.

Each function returns the seconds that grading alone took, and each student's score.
"""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

from nbformat.v4 import new_code_cell, new_raw_cell

from benchmarks import workload
from benchmarks.workload import NAME, QUESTIONS, Student

Timing = tuple[float, dict[str, float]]

CORES = len(os.sched_getaffinity(0))
_HERE = Path(__file__).parent
_LIBRARIES = "ipykernel", "matplotlib", "numpy", "pandas", "scikit-learn", "statsmodels"
_OTTER_WORKER = """
import json, sys
from pathlib import Path
from otter.api import grade_submission
out, *paths = map(Path, sys.argv[1:])
scores = {p.stem: grade_submission(str(p), "autograder.zip", quiet=True).total for p in paths}
out.write_text(json.dumps(scores))
"""


def install(requirement: str) -> Path:
    """A peer's own environment, with our versions of the libraries. Returns its bin folder."""
    home = _HERE / ".peers" / requirement.replace("==", "-")
    if not (home / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        pins = "--constraint", str(_HERE.parent / "constraints.txt")
        _run(home / "bin", _HERE, ["pip", "install", "--compile", *pins, requirement, *_LIBRARIES])
        _run(home / "bin", _HERE, ["python", "-c", "import matplotlib.pyplot"])  # its font cache
        (home / "installed").touch()
    return home / "bin"


def ours(folder: Path, students: list[Student]) -> Timing:
    reference = folder / "reference" / NAME
    workload.write_data(reference)
    solution = Student("", [q.right for q in QUESTIONS], workload.PLOT.format(size=5), 0)
    config = new_raw_cell("# ASSIGNMENT CONFIG\nfiles: [homes.csv]")
    cells = [config, *workload.cells(solution, otter=True)]
    workload.write_notebook(reference / f"{NAME}.ipynb", cells)
    (folder / "grading.yml").write_text(f"seed: 1\nassignments:\n  {NAME}:\n")
    tests = [
        f'@pytest.mark.question("{q.name}")\ndef test_{q.name}(student):\n'
        f"    {q.check.format('student.' + q.name)}\n"
        for q in QUESTIONS
    ]
    (hidden := folder / "tests" / "hidden" / NAME).mkdir(parents=True)
    (hidden / "test_all.py").write_text("import numpy as np\nimport pytest\n" + "".join(tests))
    _write_otter_class(folder, students)

    seconds = _run(Path(sys.executable).parent, folder, ["autograder", "grade", NAME, "class"])
    return seconds, _column(folder / "results" / NAME / "grades.csv", "student", "total")


def otter(folder: Path, students: list[Student]) -> Timing:
    """Through its API in long-lived processes, which is faster than `otter run` or Docker."""
    tools = install("otter-grader==7.0.0")
    workload.write_data(folder)
    (folder / "tests").mkdir()
    for q in QUESTIONS:
        (folder / "tests" / f"{q.name}.py").write_text(
            f'from otter.test_files import test_case\nOK_FORMAT = False\nname = "{q.name}"\n'
            f"@test_case(points=1)\ndef test(np, {q.name}):\n    {q.check.format(q.name)}\n"
        )
    _run(tools, folder, ["otter", "generate", "homes.csv"])
    paths = [str(path) for path in _write_otter_class(folder, students)]

    outs = [folder / f"scores{core}.json" for core in range(CORES)]
    workers = [
        ["python", "-c", _OTTER_WORKER, str(o), *paths[n::CORES]] for n, o in enumerate(outs)
    ]
    seconds = _run(tools, folder, *workers)
    return seconds, {k: v for out in outs for k, v in json.loads(out.read_text()).items()}


def nbgrader(folder: Path, students: list[Student]) -> Timing:
    """It has no parallel mode, so the class is split into one course for each core."""
    tools = install("nbgrader==0.9.6")
    courses = [folder / f"course{core}" for core in range(CORES)]

    def command(course: Path, *words: str) -> list[str]:
        return ["nbgrader", *words, f"--CourseDirectory.root={course}"]

    for core, course in enumerate(courses):
        _write_nbgrader(course / "source" / NAME, students[0])
        _run(tools, folder, command(course, "generate_assignment", NAME))
        for student in students[core::CORES]:
            _write_nbgrader(course / "submitted" / student.name / NAME, student)

    grading = [command(course, "autograde", NAME) for course in courses]
    seconds = _run(tools, folder, *grading, check=False)
    _run(tools, folder, *grading)  # untimed: now and then it fails a notebook, and this redoes it
    scores: dict[str, float] = {}
    for course in courses:
        _run(tools, course, command(course, "export"))
        scores |= _column(course / "grades.csv", "student_id", "score")
    return seconds, scores


def _write_otter_class(folder: Path, students: list[Student]) -> list[Path]:
    paths = [folder / "class" / f"{student.name}.ipynb" for student in students]
    for path, student in zip(paths, students, strict=True):
        workload.write_notebook(path, workload.cells(student, otter=True))
    return paths


def _write_nbgrader(folder: Path, student: Student) -> None:
    def marks(name: str, **fields: object) -> dict[str, object]:
        flags = dict.fromkeys(("grade", "solution", "locked", "task"), False)
        return {"nbgrader": {"grade_id": name, "schema_version": 3, **flags, **fields}}

    cells = workload.cells(student, otter=False)
    for q, answer in zip(QUESTIONS, student.answers, strict=True):
        at = next(n for n, cell in enumerate(cells) if cell.source == answer)
        cells[at].metadata = marks(q.name, solution=True)
        graded = marks(f"check_{q.name}", grade=True, locked=True, points=1)
        cells.insert(at + 1, new_code_cell(q.check.format(q.name), metadata=graded))
    workload.write_notebook(folder / f"{NAME}.ipynb", cells)
    workload.write_data(folder)


def _run(tools: Path, folder: Path, *commands: list[str], check: bool = True) -> float:
    """Run the commands side by side, and return the seconds until the last has finished."""
    environment = os.environ | {"PATH": f"{tools}:{os.environ['PATH']}", "OMP_NUM_THREADS": "1"}
    with (log := folder / "benchmark.log").open("wb") as output:
        started = time.perf_counter()
        processes = [
            subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
            for command in commands
        ]
        codes = [process.wait() for process in processes]
        seconds = time.perf_counter() - started
    text = log.read_text()
    log.unlink()
    if check and any(codes):
        sys.exit(f"{commands[0][:2]} failed:\n{text[-3000:]}")
    return seconds


def _column(path: Path, key: str, value: str) -> dict[str, float]:
    with path.open() as file:
        return {row[key]: float(row[value]) for row in csv.DictReader(file)}
