"""`init`, `new` and `release`: starting a course, adding an assignment, and handing it out."""

from pathlib import Path

from autograder.course.assignment import Course
from autograder.course.starter import start_course


def init_course(folder: Path, *, blank: bool) -> None:
    start_course(folder, blank=blank)
    if blank:
        print(f"Started an empty course in {folder}. To add an assignment, there run:")
        print("  autograder new NAME --from SOLVED.ipynb")
    else:
        print(f"Started a course in {folder}. Hand out its assignments folder, and then there run:")
        print("  autograder grade least_squares SUBMISSIONS")


def release_assignments(name: str | None) -> None:
    from autograder.course.release import release
    from autograder.grading.verify import shown_points

    for assignment in Course.find(Path.cwd()).assignments(name):
        release(assignment, shown_points(assignment))
        print("Wrote", assignment.handout.parent.relative_to(assignment.root))
