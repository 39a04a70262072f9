"""What to tell an instructor about a roster and its grades, a paragraph at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator

from autograder.lms.interface import Column
from autograder.lms.matching import Matching
from autograder.lms.plan import Plan
from autograder.reports.words import points
from autograder.results import printable


def listed(heading: str, items: Iterable[object]) -> Iterator[str]:
    if lines := [printable(" ".join(str(item).split()), 300) for item in items]:
        yield "\n  ".join([f"{heading} ({len(lines)}):", *lines])


def unmatched(matching: Matching) -> Iterator[str]:
    reasons = (f"{student}: {why}" for student, why in matching.unmatched.items())
    yield from listed("Not matched to the roster", reasons)
    yield from listed("Perhaps a group's, and matched to one member", matching.groups)
    if matching.unmatched or matching.groups:
        yield "Say whose these are under the assignment's `matches:` in grading.yml."


def changes(plan: Plan, column: Column, matching: Matching) -> Iterator[str]:
    counts = Counter(change.kind for change in plan.changes)
    tally = ", ".join(f"{counts[kind]} {kind}" for kind in ("new", "changed", "unchanged"))
    yield f"{printable(column.title)}: {tally}."
    if plan.out_of != plan.maximum:
        yield f"Scores are scaled from {points(plan.out_of)} to {points(plan.maximum)} points."
    changed = (change for change in plan.changes if change.kind == "changed")
    yield from listed("Changed", (f"{each.person}: {each.old} -> {each.new}" for each in changed))
    yield from listed("Given zero", (each.person for each in plan.changes if not each.student))
    for reason, people in plan.left_out.items():
        yield from listed(f"Left out, {reason}", people)
    yield from unmatched(matching)
