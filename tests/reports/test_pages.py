import pytest

from autograder import results
from autograder.reports import pages
from autograder.results import (
    Failure,
    Frame,
    Note,
    PointScheme,
    Problem,
    Result,
    Status,
    TestResult,
)
from lms_kit import Sent, record, write_folder

THIRDS = tuple(results.TestSpec(str(n), "q", "Title", 1 / 3) for n in range(3))
HOSTILE = "<script>`<img>`</script>"


def write(out, by_student):
    sent = [Sent(student, result) for student, result in by_student.items()]
    write_folder(record(out / "course", sent, scheme=PointScheme(THIRDS)), out)


def test_grades_csv(tmp_path):
    right = Result(Status.GRADED, "", tuple(TestResult(test, None) for test in THIRDS))
    write(tmp_path, {"Zoë, A": right, "=1+1": Result(Status.EMPTY, "Empty.")})
    assert (tmp_path / "grades.csv").read_text(encoding="utf-8").splitlines() == [
        "student,q,total,max,status",
        "'=1+1,,,1,empty",
        '"Zoë, A",1,1,1,graded',
    ]


def test_a_page_is_written_again_only_if_it_would_differ(tmp_path):
    pages_of = [tmp_path / f"feedback/{student}.html" for student in "abc"]
    write(tmp_path, dict.fromkeys("abc", Result(Status.EMPTY, "One.")))
    first = pages_of[0].stat().st_ino
    pages_of[2].write_text("cut sh")
    write(tmp_path, {"a": Result(Status.EMPTY, "One."), "b": Result(Status.EMPTY, "Two.")})
    assert pages_of[0].stat().st_ino == first
    assert ("Two." in pages_of[1].read_text(), "One." in pages_of[2].read_text()) == (True, True)


def test_students_text_stays_text(tmp_path):
    problem = Problem(HOSTILE, (Frame(1, 1, HOSTILE, HOSTILE),), fatal=True)
    failure = Failure(HOSTILE, HOSTILE, ((HOSTILE, HOSTILE),), HOSTILE, HOSTILE, HOSTILE, problem)
    verdicts, notes = (TestResult(THIRDS[0], failure),), (Note("package", HOSTILE),)
    result = Result(Status.REVIEW, "", verdicts, (problem,), notes)
    write(tmp_path, {HOSTILE: result, "b": Result(Status.UNREADABLE, HOSTILE)})
    texts = [page.read_text(encoding="utf-8") for page in tmp_path.rglob("*.html")]
    assert len(texts) == 3
    for text in texts:
        assert "&lt;script&gt;" in text
        assert "<script" not in text
        assert "<img" not in text


def test_the_reason_for_a_graders_fault_is_for_staff_alone(tmp_path):
    write(tmp_path, {"a": Result(Status.GRADER_ERROR, "test_secret failed")})
    assert "test_secret" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "test_secret" not in (tmp_path / "feedback/a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("student", ["../a", ".a", "a\nb", "é" * 200])
def test_any_student_gets_a_file_of_their_own(student):
    name = pages.feedback_name(student)
    assert "/" not in name
    assert len(name.encode()) < 255
    assert name not in (f"{student}.html", pages.feedback_name(student + "x"))
