"""`demo`: grade an invented class, and check that each notebook gets what it deserves."""

import tempfile
from dataclasses import replace
from pathlib import Path

from autograder.cli.grade import Options, grade_class, print_summary
from autograder.course.layout import BUNDLED, Course
from autograder.course.samples import sample_class
from autograder.errors import CannotConfine, GraderError
from autograder.files import write_whole

_SECONDS = 2  # so that the endless loop does not keep anybody waiting


def run_demo(out: Path) -> None:
    course = Course.find(BUNDLED)
    with tempfile.TemporaryDirectory() as temporary:
        options = Options(out, Path(temporary, "gradebook.sqlite"), seconds=_SECONDS)
        for name in course.names:
            options = replace(options, out=out / name)
            try:
                _grade_samples(course, name, options)
            except CannotConfine:
                print(
                    "This machine cannot confine code. The demo's is the course's own: going on.\n"
                )
                options = replace(options, confined=False)
                _grade_samples(course, name, options)
    print(f"Each got what it deserves. Open {out / course.names[0] / 'report.html'}")


def _grade_samples(course: Course, name: str, options: Options) -> None:
    samples = sample_class(assignment := course.assignment(name))
    paths = [options.out / "submissions" / f"{sample.student}.ipynb" for sample in samples]
    for sample, path in zip(samples, paths, strict=True):
        write_whole(path, sample.content)
    graded = grade_class(assignment, paths, options)
    print_summary(graded, options.out)
    print()
    for sample in samples:
        for question, due in sample.deserves.items():
            score = graded.results[sample.student].score(question)
            if not due.is_met_by(score, graded.rubric.maximum(question)):
                raise GraderError(
                    f"{sample.student} deserves {due.value} for `{question}`, not {score}."
                )
