"""The warm parent imports what the assignment needs, and nothing on a submission's word."""

import pytest

import kit
from autograder.course.locate import locate
from kit import messages

LIBRARIES = {
    "in_a_cell.py": "",
    "in_a_call.py": "",
    "by_a_helper.py": "",
    "by_a_student.py": "",
    "listed/__init__.py": "",
    "threaded/__init__.py": "import threading, time\nthreading.Thread(target=time.sleep, args=[60], daemon=True).start()",
}
NAMES = ["in_a_cell", "in_a_call", "by_a_helper", "by_a_student", "listed", "threaded", "helper"]
REPORT = f"import sys\nraise ValueError([name for name in {NAMES} if name in sys.modules])"
TESTS = """
@pytest.mark.question('f')
def test_f(student): student.f()

@pytest.mark.question('g')
def test_g(student): student.g()
"""


@pytest.fixture(autouse=True)
def libraries(tmp_path, monkeypatch):
    for name, code in LIBRARIES.items():
        kit.write(tmp_path / "libraries" / name, code)
    for name in "listed", "threaded":
        folder = tmp_path / f"libraries/{name}_lib-1.dist-info"
        kit.write(folder / "METADATA", f"Name: {name}-lib\nVersion: 1")
        kit.write(folder / "RECORD", f"{name}/__init__.py,,")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "libraries"))
    monkeypatch.syspath_prepend(tmp_path / "libraries")


def test_it_learns_from_the_solution_and_not_from_students(tmp_path):
    master = "__import__('in_a_cell')\ndef f(): __import__('in_a_call')\n"
    master += "def g(): __import__('threaded')"
    with kit.grader(kit.make_course(tmp_path / "course", TESTS, master)) as grade:
        grade("import by_a_student\ndef f(): pass")
        assert messages(grade(REPORT)) == ["ValueError: ['in_a_cell', 'in_a_call']"]


def test_for_a_zip_it_goes_by_requirements_and_support_files(tmp_path, monkeypatch):
    files = {
        "tests/q.py": "test = {'name': 'q', 'suites': [{'cases': [{'code': '>>> x\\n1'}]}]}",
        "requirements.txt": "listed-lib\nthreaded-lib\nnot-installed",
        "files/helper.py": "from by_a_helper import thing",
    }
    path = kit.write(tmp_path / "course/autograder.zip", kit.zipped(files))
    monkeypatch.chdir(path.parent)
    with kit.grader_of(locate(str(path))) as grade:
        assert messages(grade(REPORT)) == ["ValueError: ['by_a_helper', 'listed']"]
