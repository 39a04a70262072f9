"""`verify`: which test catches which mistake, and what keeps an assignment from being proved."""

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.grading.verify import SEEDS, Proof, verify


def print_proof(assignment: Assignment, jobs: int) -> bool:
    """Verify one assignment, print what was found, and return whether it is proved."""
    print(assignment.name, flush=True)
    try:
        proof = verify(assignment, jobs)
    except UserError as error:
        print(f"NOT PROVED. {error}\n")
        return False
    for question in proof.scheme.questions:
        _print_catches(proof, question)
        _print_survivors(proof, question)
    if proof.mutants:
        caught, tried = sum(proof.mutants.values()), len(proof.mutants)
        advice = " Add a test for each survivor that is really wrong." if caught < tried else ""
        print(f"The tests catch {caught} of {tried} small changes to the answers.{advice}")
    if notice := proof.scheme.notice:
        print(notice)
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


def _print_survivors(proof: Proof, question: str) -> None:
    own = [mutant for mutant in proof.mutants if mutant.question == question]
    survivors = [mutant for mutant in own if not proof.mutants[mutant]]
    if own:
        print(f"    small changes: {len(own) - len(survivors)} of {len(own)} caught")
    for mutant in survivors:
        print(f"    survivor in cell {mutant.cell.name}:")
        for line in mutant.diff:
            print(f"      {line}")
