"""Finds the entries of grading.yml that would change a total from a gradebook of version 2.

That version gave an extension to the rows with exactly that label or id, and `matches:` never made
one grade of two rows. The file is not in the gradebook, so this runs when an assignment is first
opened, and not with the migration.
"""

from autograder.gradebook.policy import OldMeanings, Policy
from autograder.gradebook.store import Gradebook
from autograder.gradebook.student_work import extension_holders
from autograder.roster.people import Person


def keep_old_meanings(gradebook: Gradebook, assignment: str, policy: Policy, event: int) -> None:
    """Store the first policy again, less its new effects. It has been stored and resolved."""
    rows = (_old_rows(person, assignment) for person in gradebook.directory.people)
    joined = {label for own in rows if len(own) > 1 for label in own.values()}
    unjoined = sorted(joined & policy.matches.keys())
    if unjoined:
        gradebook.assignments.set_policy(assignment, policy.keeping(OldMeanings(unjoined=unjoined)))
        gradebook.directory.resolve(event)
    meanings = OldMeanings(unjoined=unjoined, extended=_extended(gradebook, assignment, policy))
    gradebook.assignments.set_policy(assignment, policy.keeping(meanings))


def _extended(gradebook: Gradebook, assignment: str, policy: Policy) -> dict[str, list[str]]:
    """Return the rows that had each extension, where others would have it now."""
    people = gradebook.directory.people
    labels = {n: label for person in people for n, label in _old_rows(person, assignment).items()}
    attempts = gradebook.attempts.sent_by(labels)
    found = {}
    for name in policy.extensions:
        before = {labels[a.sender] for a in attempts if name in (labels[a.sender], *a.source.ids)}
        holders = extension_holders(people, assignment, name)
        if before != {label for p in holders for label in _old_rows(p, assignment).values()}:
            found[name] = sorted(before)
    return found


def _old_rows(person: Person, assignment: str) -> dict[int, str]:
    return {each.id: each.label for each in person.senders(assignment) if each.was_own_row}
