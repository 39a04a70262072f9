"""Reading otter's masters, handouts and zips."""

import pytest

import kit
from autograder.course.formats.otter import api
from autograder.course.locate import locate
from autograder.errors import UserError

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # otter's own

# Every setting that otter 4.0 to 7.0 has had, but for `plugins` and `grade_from_log`.
EVERY_SETTING = """
name: hw
config_file: shared.yml
requirements: [numpy]
overwrite_requirements: true
environment: environment.yml
run_tests: true
solutions_pdf: filtered
template_pdf: true
init_cell: true
check_all_cell: true
export_cell: {instructions: Upload it., pdf: false, filtering: false, force_save: true,
  run_tests: false, files: [], require_no_pdf_ack: {message: No PDF.}, ignore_log: true}
seed: {variable: rng_seed, autograder_value: 1, student_value: 2}
generate: {show_stdout: true, show_hidden: true, token: abc, course_id: 1, assignment_id: 2,
  channel_priority_strict: false, serialized_variables: {a: int}, zips: true, pdf: true}
save_environment: true
variables: {a: builtins.int}
ignore_modules: [numpy]
files:
autograder_files: []
student_files: [written_by_the_notebook.csv]
plugins: []
tests: {files: false, ok_format: true, url_prefix: "https://example.org/tests"}
show_question_points: true
runs_on: colab
python_version: 3.7
channel_priority_strict: false
exclude_conda_defaults: true
strip_solutions_from_all_cells: true
suppress_no_tests_warning: false
"""
STUB = "def triple(x):\n    ...\n"
TRIPLE = "def triple(x):\n    return 3 * x\n"


def raw(source):
    return {"cell_type": "raw", "source": source}


def question(name, answer, test, marker=raw):
    solution = marker("# BEGIN SOLUTION"), answer, marker("# END SOLUTION")
    tests = marker("# BEGIN TESTS"), test, marker("# END TESTS")
    return marker(f"# BEGIN QUESTION\nname: {name}"), *solution, *tests, marker("# END QUESTION")


def master(folder, config, *cells):
    content = kit.ipynb(raw(f"# ASSIGNMENT CONFIG\n{config}"), *cells)
    return locate(str(kit.write(folder / "hw.ipynb", content)))


def ok_test(name, code):
    test = {"name": name, "suites": [{"cases": [{"code": code}], "type": "doctest"}]}
    return f"OK_FORMAT = True\ntest = {test}"


def handout(folder, code, files, test=">>> triple(2)\n6"):
    for name, content in {"tests/q1.py": ok_test("q1", test), **files}.items():
        kit.write(folder / name, content)
    return locate(str(kit.write(folder / "hw.ipynb", kit.ipynb(code))))


def test_every_setting_of_otter_4_to_7_is_accepted(tmp_path):
    kit.write(tmp_path / "shared.yml", "generate: {points_possible: 10}")
    found = master(tmp_path, EVERY_SETTING, *question("q1", "a = 1 # SOLUTION", "assert a == 1"))
    assert [case.test.points for case in api.cases(found.master, found.data)] == [1]
    assert found.master.grading["points_possible"] == 10  # beside the cell's own `generate`


@pytest.mark.parametrize("kind", ["code", "markdown"])
def test_a_marker_that_is_not_in_a_raw_cell_is_named(tmp_path, kind):
    second = question("q2", "b = 2", "b", lambda source: {"cell_type": kind, "source": source})
    with pytest.raises(UserError, match="cell 10: `# BEGIN QUESTION` is in a .* be in raw cells"):
        master(tmp_path, "", *question("q1", "a = 1", "a"), *second)


def test_a_master_with_only_manual_questions_is_graded(tmp_path):
    begin = raw("# BEGIN QUESTION\nname: q1\npoints: 3\nmanual: true")
    master(tmp_path, "", begin, {"cell_type": "markdown", "source": "Why?"}, raw("# END QUESTION"))
    text = {"cell_type": "markdown", "source": "So."}
    for student, cells in {"ana": [text, "x = 1"], "bo": [text], "cy": [""]}.items():
        kit.write(tmp_path / f"class/{student}.ipynb", kit.ipynb(*cells))
    done = kit.autograder("grade", "hw.ipynb", "class", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    statuses = [row["status"] for row in kit.grades(tmp_path / "results/hw").values()]
    assert statuses == ["waiting for a mark", "waiting for a mark", "empty"]


def test_questions_without_a_master_are_in_natural_order(tmp_path):
    names = ["q1", "q1_2", "q1_10", "q2", "q10"]
    tests = {f"tests/{name}.py": ok_test(name, ">>> 1\n1") for name in names}
    found = locate(str(kit.write(tmp_path / "autograder.zip", kit.zipped(tests))))
    assert [case.test.question for case in api.cases(found.master, {})] == names
    assert found.knows_withheld


def test_a_handout_has_the_modules_that_it_imports_and_what_they_need(tmp_path):
    needed = {"util.py": "import deep", "deep.py": "open('a.csv')", "a.csv": "", "kit/b.py": ""}
    found = handout(tmp_path, "import numpy as np, util, kit", needed | {"roster.py": ""})
    assert found.data.keys() == needed.keys()


def test_a_case_can_use_a_helper_that_only_the_notebook_imports(tmp_path):
    code = "import numpy, util"
    found = handout(tmp_path, code, {"util.py": "K = 3"}, ">>> a == util.K\nTrue")
    with kit.grader_of(found) as grade:
        assert [grade(code, answer).score() for answer in ("a = 3", "a = 4")] == [1, 0]


@pytest.mark.parametrize(
    ("module", "is_editable"),
    [
        (STUB, True),
        ('def triple(x):\n    """Doc."""\n    raise NotImplementedError', True),
        ("def triple(x):\n    # YOUR CODE HERE\n    pass", True),
        ("class triple:\n    def fit(self):\n        self.a = ...", True),
        (TRIPLE, False),
        ("def triple(x):\n    # TODO: make this quicker\n    return 3 * x", False),
        (TRIPLE + "def unused(x):\n    ...", False),
        ("def log(x):\n    pass", False),
        ("class Base:\n    def fit(self):\n        raise NotImplementedError", False),
        ("class Base(ABC):\n    @abstractmethod\n    def fit(self): ...", False),
        ("def f(x):\n    if x: return 1\n    raise NotImplementedError", False),
    ],
)
def test_only_a_module_with_stubs_is_the_students(tmp_path, module, is_editable):
    found = handout(tmp_path, "from work import *", {"work.py": module})
    assert found.editable == ({"work.py"} if is_editable else set())


def test_a_students_module_is_used_and_their_data_and_helpers_are_not(tmp_path):
    files = {"work.py": STUB, "helper.py": "def six(): return 6", "n.txt": "2"}
    code = "from work import *\nimport helper\nn = int(open('n.txt').read())"
    found = handout(tmp_path, code, files, ">>> triple(n) == helper.six()\nTrue")
    wrong = {"work.py": b"def triple(x): return 2 * x"}
    with kit.grader_of(found) as grade:
        assert grade(code, files={"work.py": TRIPLE.encode()}).score() == 1
        assert grade(code).score() == 0
        assert grade(code, files=wrong | {"n.txt": b"3"}).score() == 0
        assert grade(code, files=wrong | {"helper.py": b"def six(): return 4"}).score() == 0


@pytest.mark.parametrize("config", ["files: [work.py]", "student_files: [work.py]"])
def test_the_solutions_module_is_never_a_students(tmp_path, config):
    kit.write(tmp_path / "work.py", "def triple(x):\n    return 3 * x  # SOLUTION\n")
    code = "from work import triple"
    found = master(tmp_path, config, *question("q1", code, "assert triple(2) == 6"))
    assert b"3 * x" not in b"".join(found.data.values())
    with kit.grader_of(found) as grade:
        assert grade(code, files={"work.py": TRIPLE.encode()}).score() == 1
        assert grade(code).score() == 0


def test_a_test_that_imports_the_students_module_gets_theirs(tmp_path):
    found = handout(tmp_path, "import work", {"work.py": STUB}, ">>> from work import triple\n>>> triple(2)\n6")  # fmt: skip
    with kit.grader_of(found) as grade:
        assert grade("import work", files={"work.py": TRIPLE.encode()}).score() == 1
        assert grade("import work").score() == 0
