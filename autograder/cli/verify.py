"""`verify`: which test catches which mistake, and what keeps an assignment from being proved."""

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.grading.verify import SEEDS, Proof, verify


def print_proof(assignment: Assignment, jobs: int) -> bool:
    """Whether it holds."""
    print(assignment.name, flush=True)
    try:
        proof = verify(assignment, jobs)
    except UserError as error:
        print(f"NOT PROVED. {error}\n")
        return False
    for question in proof.rubric.questions:
        _print_catches(proof, question)
    for fault in proof.faults:
        print("NOT PROVED.", fault)
    if not proof.faults:
        right = sum(answer.kind == "right" for answer in proof.answers)
        print(
            f"Proved under {SEEDS} seeds: the reference and {right} other right answers get full "
            f"marks, {len(proof.answers) - right} wrong ones do not, the handout gets zero, "
            "and nothing leaks."
        )
    print()
    return not proof.faults


def _print_catches(proof: Proof, question: str) -> None:
    print(f"  {question}")
    for answer, result in proof.answers.items():
        if answer.question == question and answer.kind != "right":
            tests = [v.test.id.partition("::")[2] for v in result.verdicts if v.failure]
            print(f"    {answer.name}: caught by {', '.join(tests) or 'nothing'}")
