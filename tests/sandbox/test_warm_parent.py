"""The warm parent imports what the assignment needs, and nothing on a submission's word."""

import psutil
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


BABYPANDAS = """
import numpy, pandas
numpy.set_printoptions(precision=2)
class DataFrame:
    def __init__(self, data): self._pd = pandas.DataFrame(data)
    def total(self): return int(self._pd.a.sum())
"""


@pytest.fixture
def teaching(tmp_path, monkeypatch):
    """A zip whose tests use a teaching library, which sets print options as it is imported."""
    kit.write(tmp_path / "libraries/babypandas.py", BABYPANDAS)
    case = {"code": ">>> isinstance(x, bpd.DataFrame) and x.total()\n3"}
    files = {"tests/q.py": f"test = { {'name': 'q', 'suites': [{'cases': [case]}]} }"}
    path = kit.write(tmp_path / "course/autograder.zip", kit.zipped(files))
    monkeypatch.chdir(path.parent)
    with kit.grader_of(locate(str(path))) as grade:
        yield grade


def test_a_library_sets_print_options_only_for_notebooks_that_import_it(teaching):
    report = "import sys, numpy\nraise ValueError('babypandas' in sys.modules, numpy.ones(1) / 3)"
    assert messages(teaching(report)) == ["ValueError: (True, array([0.33333333]))"]
    assert messages(teaching("import babypandas", report)) == ["ValueError: (True, array([0.33]))"]


def test_a_zip_assumes_scikit_learn_unless_its_tests_use_a_teaching_library(tmp_path):
    def libraries(code):
        files = {"tests/q.py": f"test = { {'suites': [{'cases': [{'code': code}]}]} }"}
        return locate(str(kit.write(tmp_path / "hw.zip", kit.zipped(files)))).master.libraries

    assert "sklearn.linear_model" in libraries(">>> len(t)")
    assert libraries(">>> t.num_rows") == ["datascience"]


def test_its_table_is_seen_as_it_stood_without_a_fork(teaching):
    result = teaching(
        "import os, babypandas as bpd\nforks = []\nx = bpd.DataFrame({'a': [1, 2]})",
        "os.register_at_fork(after_in_parent=lambda: forks.append(1))",
        "grader.check('q')",
        "x._pd.loc[0, 'a'] = 9\nraise ValueError(forks)",
    )
    assert (result.score(), messages(result)) == (1, ["ValueError: []"])


@pytest.fixture
def slow_libraries(tmp_path):
    """Stand in for libraries on the list. Each notes the process that imported it."""
    for name in "altair", "babypandas", "geopandas", "nltk":
        kit.write(tmp_path / f"libraries/{name}.py", "import os\npid, uses = os.getpid(), []")
    threaded = LIBRARIES["threaded/__init__.py"]
    kit.write(
        tmp_path / "libraries/sympy.py", f"{threaded}\nimport os\npid, uses = os.getpid(), []"
    )


def test_a_slow_import_is_made_once_and_only_for_notebooks_that_name_it(tmp_path, slow_libraries):
    def importer(name):
        code = f"import os, {name} as m\nm.uses.append(1)\nraise ValueError(m.pid, os.getpid(), m.uses)"
        pid, own, uses = eval(messages(grade(code))[0].removeprefix("ValueError: "))
        assert uses == [1]
        return "itself" if pid == own else pid

    with kit.grader(kit.make_course(tmp_path / "course")) as grade:
        first = importer("altair")
        assert importer("altair") == first != "itself"
        assert messages(grade("raise ValueError('altair' in __import__('sys').modules)")) == [
            "ValueError: False"
        ]
        assert importer("sympy") == "itself"  # it starts a thread
        later = [importer(name) for name in ("babypandas", "geopandas", "nltk")]
        kit.eventually(lambda: not psutil.pid_exists(first))
        assert importer("altair") not in (first, "itself")
    kit.eventually(lambda: not any(map(is_running, later)))


def test_a_notebook_with_slow_imports_ends_with_the_grader(tmp_path, slow_libraries, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scratch := tmp_path / "scratch"))
    scratch.mkdir()
    course = kit.make_course(tmp_path / "course", limits="{seconds: 20}")
    waits = "import altair, time\nopen('started', 'w').close()\ntime.sleep(50)"
    path = kit.write(tmp_path / "ana.ipynb", kit.ipynb(kit.DOUBLE, kit.ANSWER, waits))
    with kit.start("grade", "hw", path, cwd=course) as command:
        kit.eventually(lambda: any(scratch.glob("*/*/notebook/started")))
        command.kill()
        kit.eventually(lambda: not kit.processes_in(scratch), seconds=20)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
