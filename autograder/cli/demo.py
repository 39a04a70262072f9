"""`demo`: grade an invented class, and check that each notebook gets what it deserves."""

import tempfile
from pathlib import Path

from autograder.cli.grade import grade_class, read_batch
from autograder.cli.run import Options
from autograder.course.assignment import BUNDLED, Course
from autograder.course.samples import sample_class
from autograder.errors import GraderError
from autograder.files import write_whole

_SECONDS = 4  # enough for a cold import, and little to wait for the endless loop


def run_demo(out: Path) -> None:
    course = Course.find(BUNDLED)
    with tempfile.TemporaryDirectory() as temporary:
        gradebook = Path(temporary, "gradebook.sqlite")
        for name in course.names:
            # All of this code is the course's own, so a machine that cannot confine will do.
            options = Options(out / name, gradebook=gradebook, fallback="unconfined")
            _grade_samples(course, name, out / name, options)
    print(f"Each got what it deserves. Open {out / course.names[0] / 'report.html'}")


def _grade_samples(course: Course, name: str, out: Path, options: Options) -> None:
    samples = sample_class(assignment := course.assignment(name))
    paths = [out / "submissions" / f"{sample.student}.ipynb" for sample in samples]
    for sample, path in zip(samples, paths, strict=True):
        write_whole(path, sample.content)
    graded = grade_class(assignment, read_batch(assignment, paths, None, out), options, _SECONDS)
    print()
    for sample in samples:
        for question, due in sample.expected.items():
            score = graded.results[sample.student].score(question)
            if not due.is_met_by(score, graded.scheme.maximum(question)):
                raise GraderError(
                    f"{sample.student} deserves {due.value} for `{question}`, not {score}."
                )
