"""`init`, `new` and `release`: starting a course, adding an assignment, and handing it out."""

from pathlib import Path

from autograder.cli.env import continue_in
from autograder.course.assignment import Course
from autograder.course.config import FILENAME
from autograder.course.environment import executable, named_python
from autograder.course.starter import start_course
from autograder.errors import UserError


def init_course(folder: Path, *, blank: bool, earlier: Path | None) -> None:
    if blank and earlier:
        raise UserError("Give --blank or --from, not both.")
    if earlier and not (earlier / FILENAME).is_file():
        raise UserError(f"{earlier} has no {FILENAME}. Give the folder of last term's course.")
    start_course(folder, blank=blank, earlier=earlier and Course.find(earlier).root)
    if earlier:
        print(
            f"Started a course in {folder}, with the same assignments, a new seed and no students."
        )
        print(f"Change the dates in its {FILENAME}, and then there run `autograder verify`.")
    elif blank:
        print(f"Started an empty course in {folder}. To add an assignment, there run:")
        print("  autograder new NAME --from SOLVED.ipynb")
    else:
        print(f"Started a course in {folder}. Hand out its assignments folder, and then there run:")
        print("  autograder grade least_squares SUBMISSIONS")


def add_assignment(name: str, solved: Path | None, python: Path | None) -> None:
    course = Course.find(Path.cwd())
    continue_in(executable(python) if python else named_python(course.root, course.settings, name))
    from autograder.drafting.new import EXAMPLE, new_assignment

    draft = new_assignment(course, name, solved or EXAMPLE)
    for question in draft.questions:
        tested = ", ".join(test.subject for test in question.tests)
        how = f"tests {tested}" if tested else "marked by hand"
        print(f"{question.name} (cell {question.cell.number}): {how}")
        for note in question.notes:
            print(f"    {note[0].upper()}{note[1:]}.")
    for number, error in draft.errors.items():
        print(f"Cell {number} fails here, and will for students: {error}")
    if draft.data:
        print(f"Students will also get {', '.join(draft.data)}.")
    print(f"\nWrote reference/{name} and tests/hidden/{name}. Read the tests.")
    print("The prompts must state your rounding and sorting, which the tests expect. Then run:")
    print(f"  autograder release {name}\n  autograder verify {name}")


def release_assignments(name: str | None, python: Path | None) -> None:
    from autograder.course.release import release
    from autograder.grading.verify import scheme_for_handout

    for assignment in Course.find(Path.cwd()).assignments(name):
        release(assignment, scheme_for_handout(assignment.with_python(python)))
        print("Wrote", assignment.handout.parent.relative_to(assignment.root))
