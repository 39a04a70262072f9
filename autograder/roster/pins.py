"""A pin says whose an identity is, so that no matching is needed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from autograder.roster.identity import MOODLE, Identity
from autograder.roster.names import normalize_name
from autograder.roster.people import People, Person

# From an identity to identities of its owners, where that is known for certain. With no owner it
# is kept apart from everyone; with several it is a team's.
Pins = Mapping[int, tuple[int, ...]]
_UNKNOWN = 0  # the owner in a pin that names nobody


def account_pins(identities: Sequence[Identity]) -> Pins:
    """Pin uploads to whoever was signed in."""
    known = {each.id for each in identities}
    return {i.id: (i.account,) for i in identities if i.account and i.account in known}


def lti_pins(identities: Sequence[Identity]) -> Pins:
    """Pin each later row of an LMS's user to their first."""
    rows = [each for each in identities if each.lti_user]
    first = {each.lti_user: each.id for each in reversed(rows)}
    return {i.id: (first[i.lti_user],) for i in rows if i.id != first[i.lti_user]}


def team_pins(identities: Sequence[Identity]) -> Pins:
    """Pin what Moodle filed under a team's name to the members that its worksheet lists."""
    newest = {(i.assignment, i.lms_ids): i for i in identities if i.is_roster_row and i.assignment}
    members = defaultdict(list)
    for row in newest.values():
        if row.team:
            members[row.assignment, normalize_name(row.team)].append(row.id)
    # Students in no team share a folder that has no id, and are not one.
    senders = [i for i in identities if i.lms == MOODLE and i.lms_ids and not i.is_roster_row]
    found = {i.id: members.get((i.assignment, normalize_name(i.name))) for i in senders}
    return {sender: tuple(rows) for sender, rows in found.items() if rows}


def configured_pins(people: People, matches: Mapping[str, Mapping[str, Sequence[str]]]) -> Pins:
    """Pin the senders that each assignment's `matches:` lists."""
    pins = {}
    for sender in people.identities.values():
        names = matches.get(sender.assignment, {}).get(sender.label)
        if names is None or sender.is_roster_row:
            continue
        found = [_enrolled_first(people.find(name, sender.assignment)) for name in names]
        is_clear = all(len(each) == 1 for each in found)
        pins[sender.id] = tuple({each[0].id: None for each in found}) if is_clear else (_UNKNOWN,)
    return pins


def _enrolled_first(found: list[Person]) -> list[Person]:
    return [person for person in found if person.is_on_roster] or found
