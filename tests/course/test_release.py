import shutil
from collections import Counter

import nbclient
import nbformat
import pytest

import kit
from autograder.course import release, samples
from autograder.course.assignment import BUNDLED, Course
from autograder.course.variants import answer_variants

COURSE = Course.find(BUNDLED)
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # otter's own


@pytest.mark.parametrize("name", COURSE.names)
def test_the_bundled_handouts_are_up_to_date(name):
    assignment = COURSE.assignment(name)
    for path, content in release.handout(assignment).items():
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
