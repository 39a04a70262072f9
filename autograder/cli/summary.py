"""What `grade`, `export` and `canvas push` say about a roster and its grades."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from autograder.lms.interface import Column
from autograder.lms.matching import Matching
from autograder.lms.plan import Plan
from autograder.reports.words import points
from autograder.results import printable


def print_list(heading: str, items: Iterable[object]) -> None:
    if lines := [printable(" ".join(str(item).split()), 300) for item in items]:
        print(f"{heading} ({len(lines)}):", *lines, sep="\n  ")


def print_unmatched(matching: Matching) -> None:
    print_list(
        "Not matched to the roster", (f"{s}: {why}" for s, why in matching.unmatched.items())
    )
    print_list("Perhaps a group's, and matched to one member", matching.groups)
    if matching.unmatched or matching.groups:
        print("Say whose these are under the assignment's `matches:` in grading.yml.")


def print_plan(plan: Plan, column: Column, matching: Matching) -> None:
    counts = Counter(change.kind for change in plan.changes)
    tally = ", ".join(f"{counts[kind]} {kind}" for kind in ("new", "changed", "unchanged"))
    print(f"{printable(column.title)}: {tally}.")
    if plan.out_of != plan.maximum:
        print(f"Scores are scaled from {points(plan.out_of)} to {points(plan.maximum)} points.")
    changed = (change for change in plan.changes if change.kind == "changed")
    print_list("Changed", (f"{each.person}: {each.old} -> {each.new}" for each in changed))
    print_list("Given zero", (each.person for each in plan.changes if not each.student))
    for reason, people in plan.left_out.items():
        print_list(f"Left out, {reason}", people)
    print_unmatched(matching)


def shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
