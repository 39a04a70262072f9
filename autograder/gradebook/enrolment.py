"""What staff do to people: add a roster, merge, separate, confirm or drop. Each is an event."""

from collections.abc import Iterable, Sequence

from autograder.errors import UserError
from autograder.gradebook.events import EventKind
from autograder.gradebook.store import Gradebook
from autograder.roster.identity import Identity
from autograder.roster.people import Person
from autograder.roster.pins import Pins


def add_roster(gradebook: Gradebook, rows: Sequence[Identity], name: str, actor: str) -> list[int]:
    """Add the rows that are new, and return the identity of every row. Nobody is dropped."""
    directory = gradebook.directory
    with gradebook.db.transaction():
        known = directory.roster_rows()
        if new := [row for row in dict.fromkeys(rows) if row not in known]:
            event = gradebook.events.add(EventKind.ROSTER, f"Added the roster {name}", actor=actor)
            directory.repeat(event, {known[row] for row in rows if row in known})
            known |= {row: directory.add(event, row) for row in new}
            directory.resolve(event)
    return [known[row] for row in rows]


def merge(gradebook: Gradebook, person: Person, into: Person, actor: str) -> None:
    if person.id == into.id:
        raise UserError(f"{into} is one person already.")
    if dropped := [each for each in (person, into) if each.is_dropped]:
        raise UserError(f"{dropped[0]} has been dropped. Bring them back first.")
    # Work follows the row that it was matched to, and so goes with it if that is separated again.
    rows = [each for each in person.identities if each.is_roster_row]
    own = rows or [each for each in person.identities if not _is_shared(gradebook, each)]
    pins = {each.id: (into.id,) for each in own}
    _pin(gradebook, pins, f"Merged {person} into {into}", actor)


def assign(gradebook: Gradebook, sender: Identity, owners: Sequence[Person], actor: str) -> None:
    """Say whose some work is: one person's, a team's, or nobody's on the roster."""
    if any(each.id == sender.id for each in owners):
        raise UserError(f"`{sender.label}` is that work's own name. Give a student's name or id.")
    whose = " and ".join(map(str, owners)) or "nobody on the roster"
    pins = {sender.id: tuple(each.id for each in owners)}
    _pin(gradebook, pins, f"Matched {sender.label} to {whose}", actor)


def confirm(gradebook: Gradebook, identities: Iterable[int], actor: str) -> None:
    """Agree with matches that were made by name alone."""
    people = gradebook.directory.people
    pins: dict[int, tuple[int, ...]] = {
        identity: (owner.id,)
        for identity in identities
        for owner in people.owners(identity)
        if identity in owner.by_name
    }
    if pins:
        _pin(gradebook, pins, f"Confirmed {len(pins)} of the matches by name", actor)


def separate(gradebook: Gradebook, identities: Sequence[Identity], actor: str) -> None:
    """Make some of a person's identities a person of their own, who is matched to nobody else."""
    leaving, earlier = {each.id for each in identities}, gradebook.directory.pins()
    owners = gradebook.directory.people.owners(identities[0].id)
    staying = [i for person in owners for i in person.identities if i.id not in leaving]
    staying = [i for i in staying if i.account not in leaving] if len(owners) == 1 else []
    # The rest must not follow those that leave, by an earlier pin or as rows that match them.
    held = [i for i in staying if i.is_roster_row or leaving.intersection(earlier.get(i.id, ()))]
    pins = _pinned_together(identities) | _pinned_together(held)
    _pin(gradebook, pins, f"Separated {identities[0]}", actor)


def set_dropped(gradebook: Gradebook, person: Person, is_dropped: bool, actor: str) -> None:
    """A dropped person keeps their work, but has no grade, no link and no row in any list."""
    set_all_dropped(gradebook, [person], is_dropped, actor)


def set_all_dropped(
    gradebook: Gradebook, people: Iterable[Person], is_dropped: bool, actor: str
) -> None:
    """Drop several people, or bring them back, in one event."""
    if not (changing := [each for each in people if each.is_dropped != is_dropped]):
        return
    summary = f"{'Dropped' if is_dropped else 'Brought back'} {'; '.join(map(str, changing))}"
    identities = [
        i.id for p in changing for i in (p.identities[:1] if is_dropped else p.identities)
    ]
    with gradebook.db.transaction():
        event = gradebook.events.add(EventKind.PEOPLE, summary, actor=actor)
        gradebook.directory.drop(event, identities, is_dropped=is_dropped)
        gradebook.directory.resolve(event)


def _pin(gradebook: Gradebook, pins: Pins, summary: str, actor: str) -> None:
    directory = gradebook.directory
    with gradebook.db.transaction():
        for identity in map(directory.people.identities.__getitem__, pins):
            policy = gradebook.assignments.policy(identity.assignment)
            if not identity.is_roster_row and policy and identity.label in policy.matches:
                raise UserError(
                    f"grading.yml, `assignments.{identity.assignment}.matches` says whose "
                    f"`{identity.label}` is. Change it there."
                )
        event = gradebook.events.add(EventKind.PEOPLE, summary, actor=actor)
        directory.pin(event, pins)
        directory.resolve(event)


def _is_shared(gradebook: Gradebook, identity: Identity) -> bool:
    return len(gradebook.directory.people.owners(identity.id)) > 1


def _pinned_together(identities: Sequence[Identity]) -> dict[int, tuple[int, ...]]:
    return {each.id: (identities[0].id,) if n else () for n, each in enumerate(identities)}
