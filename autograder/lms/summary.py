"""What to tell an instructor about a roster, an export or changed grades, a paragraph at a time."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

from autograder.gradebook.book import AssignmentBook, Checkpoint
from autograder.gradebook.events import EventKind
from autograder.lms.interface import Column, Roster
from autograder.lms.plan import Plan
from autograder.lms.roster_grades import RosterGrades
from autograder.reports import words
from autograder.reports.words import points
from autograder.results import printable
from autograder.roster.people import Person


def listed(heading: str, items: Iterable[object]) -> Iterator[str]:
    if lines := [printable(" ".join(str(item).split()), 300) for item in items]:
        yield "\n  ".join([f"{heading} ({len(lines)}):", *lines])


def ignored_columns(roster: Roster) -> Iterator[str]:
    if roster.ignored:
        columns = printable(", ".join(roster.ignored), 300)
        yield f"These columns of the roster were not read as a name or an id: {columns}."


def enrolled(roster: Roster, people: Sequence[Person], known: Container[int]) -> Iterator[str]:
    """`people` are those whom a roster's rows turned out to be; `known` were on an earlier one."""
    distinct = {person.id: person for person in people}.values()
    new = [person for person in distinct if person.id not in known]
    name = printable(roster.name, 200)
    yield f"{name} has {words.counted(len(distinct), 'student')}, {len(new)} of them new."
    yield from ignored_columns(roster)
    yield from listed("Perhaps on an earlier roster", (each for each in new if each.candidates))


def unmatched(reasons: Mapping[str, str], possible_teams: Sequence[str] = ()) -> Iterator[str]:
    yield from listed("Not matched to the roster", (f"{s}: {why}" for s, why in reasons.items()))
    yield from listed("Perhaps a group's, and matched to one member", possible_teams)
    if reasons or possible_teams:
        yield "Say whose these are under the assignment's `matches:` in grading.yml."


def roster_remarks(matched: RosterGrades) -> Iterator[str]:
    yield from ignored_columns(matched.roster)
    yield from unmatched(matched.unmatched, matched.possible_teams)


def changes(plan: Plan, column: Column, matched: RosterGrades) -> Iterator[str]:
    counts = Counter(change.kind for change in plan.changes)
    tally = ", ".join(f"{counts[kind]} {kind}" for kind in ("new", "changed", "unchanged"))
    yield f"{printable(column.title)}: {tally}."
    if plan.out_of != plan.maximum:
        yield f"Scores are scaled from {points(plan.out_of)} to {points(plan.maximum)} points."
    changed = (change for change in plan.changes if change.kind == "changed")
    yield from listed("Changed", (f"{each.row}: {each.old} -> {each.new}" for each in changed))
    yield from listed("Given zero", (each.row for each in plan.changes if not each.grade))
    for reason, rows in plan.left_out.items():
        yield from listed(f"Left out, {reason}", rows)
    yield from roster_remarks(matched)


def changes_after(
    book: AssignmentBook,
    since: Checkpoint,
    earlier_events: Iterable[int] = (),
    heading: str = "Changed",
) -> Iterator[str]:
    """List whose grade has changed since a checkpoint, and what waits to be accepted."""
    events = book.gradebook.events.after(since.event, book.name)
    yield from (f"{each.summary}." for each in events if each.kind is EventKind.TESTS)
    found = book.history.changes([*earlier_events, *book.history.events_since(since.revision)])
    if changed := [words.change(each) for each in found]:
        yield from listed(heading, changed)
    elif any(each.kind in (EventKind.REGRADE, EventKind.TESTS) for each in events):
        yield "No grade changed."
    if pending := len(book.publication.pending()):
        yield (
            f"Published grades stand until you accept {words.counted(pending, 'change')}. "
            "Run `autograder accept`, or open Changes in the app."
        )
