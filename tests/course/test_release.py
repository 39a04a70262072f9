import re
import shutil
from collections import Counter

import nbclient
import nbformat
import pytest

import kit
import web_kit
from autograder.course import release, samples
from autograder.course.assignment import BUNDLED, Course
from autograder.course.variants import answer_variants
from autograder.grading.verify import scheme_for_handout
from autograder.notebook import parse

COURSE = Course.find(BUNDLED)
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # otter's own


@pytest.mark.parametrize("name", COURSE.names)
def test_the_bundled_handouts_are_up_to_date(name):
    assignment = COURSE.assignment(name)
    for path, content in release.handout(assignment, scheme_for_handout(assignment)).items():
        assert (assignment.handout.parent / path).read_bytes() == content, (
            "run `autograder release`"
        )


def test_a_handout_has_the_data_and_no_solution(tmp_path):
    master = kit.MASTER.replace('    "the reference\'s secret"\n', "")
    assert kit.autograder("release", cwd=kit.make_course(tmp_path, master=master)).returncode == 0
    handout = (tmp_path / "assignments/hw/hw.ipynb").read_text()
    assert "def double(x):" in handout
    assert "x + x" not in handout
    assert (tmp_path / "assignments/hw/prices.csv").is_file()
    assert (tmp_path / "assignments/data/Shared.csv").is_file()


@pytest.mark.parametrize("name", COURSE.names)
@pytest.mark.parametrize("solved", [True, False], ids=["solved", "blank"])
def test_a_renamed_handout_and_its_checks_run_in_a_real_kernel(tmp_path, name, solved):
    assignment = COURSE.assignment(name)
    folder = shutil.copytree(COURSE.root / "assignments", tmp_path / "assignments") / name
    right = {each.question: each.source for each in answer_variants(assignment, "right")}
    answers = right if solved else {}
    content = samples.filled_in(assignment.handout.read_bytes(), answers)
    (folder / assignment.handout.name).unlink()
    kit.write(folder / "Untitled.ipynb", kit.ipynb())
    notebook = nbformat.read(kit.write(folder / "my work (1).ipynb", content), 4)
    nbclient.execute(notebook, cwd=folder)
    checks = [cell for cell in notebook.cells if cell.source.startswith("grader.check")]
    assert len(checks) == len(right)
    for check in checks:
        verdict = check.outputs[-1].data["text/plain"]
        assert ("All test cases passed" if solved else "AssertionError") in verdict
        assert ("is not written yet" in verdict, "TypeError" in verdict) == (not solved, False)


@pytest.mark.parametrize(
    ("name", "central"),
    list(
        zip(
            COURSE.names,
            ["least_squares_params", "manual_split", "backward_elimination"],
            strict=True,
        )
    ),
)
def test_every_coded_question_has_other_answers_to_verify_it_by(name, central):
    assignment = COURSE.assignment(name)
    right, mistakes = (
        Counter(a.question for a in answer_variants(assignment, k)) for k in ("right", "mistakes")
    )
    coded = [q for q, settings in assignment.master.questions.items() if not settings.get("manual")]
    assert min(min(right[q], mistakes[q]) for q in coded) >= 2
    assert mistakes[central] >= 6


def test_the_handout_takes_its_points_from_the_tests_and_says_what_to_install(tmp_path):
    master = web_kit.MASTER.replace("# export_cell", "# show_question_points: true\n# export_cell")
    master += "# %%\nimport os, sklearn.metrics\nimport pandas as pd\npd.Series([1]).plot()"
    assert kit.autograder("release", cwd=kit.make_course(tmp_path, master=master)).returncode == 0
    assignment = Course.find(tmp_path).assignment("hw")
    handout = assignment.handout.read_text()
    assert re.findall(r"_Points:_ (\d+)", handout) == ["2", "1", "5", "2"]
    assert "pip install ipykernel matplotlib otter-grader pandas scikit-learn\\n" in handout
    filled = parse("hw.ipynb", web_kit.work(tmp_path))
    answer = assignment.master.locator.answers(filled, ["essay"])["essay"]
    assert [cell.source for cell in answer] == ["It is linear."]


@pytest.mark.parametrize("ok_format", [True, False])
def test_a_check_says_not_written_only_of_an_untouched_stub(tmp_path, ok_format):
    answers = {
        "a": ("a, b = 1, 2  # SOLUTION", "a + 1 == 2"),
        "Box": (
            "class Box:\n    def size(self):\n        return 1  # SOLUTION",
            "Box().size() < 2",
        ),
        "f": ("def f():\n    return 1  # SOLUTION", "f() < 2"),
    }
    master = f"# %% [raw]\n# # ASSIGNMENT CONFIG\n# export_cell: false\n# tests: {{ok_format: {ok_format}}}\n\n"
    for name, (code, check) in answers.items():
        test = f"assert {check}" if ok_format else f"def test_it({name}):\n    assert {check}"
        master += web_kit._question(name, "", "Do it.", f"# %%\n{code}", test)
    assignment = Course.find(kit.make_course(tmp_path, master=master)).assignment("hw")
    release.release(assignment)
    begun = {"f": "def f():\n    ...\n    return 1"}
    content = samples.filled_in(assignment.handout.read_bytes(), begun)
    notebook = nbclient.execute(nbformat.reads(content, 4), cwd=assignment.handout.parent)
    a, box, f = (c.outputs[-1].data["text/plain"] for c in notebook.cells if "check(" in c.source)
    assert "`a` is not written yet" in a
    assert "`Box` is not written yet" in box
    assert "All test cases passed" in f
