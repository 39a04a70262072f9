"""An identity is one appearance of somebody: a row of a roster, or the sender of some work."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autograder.errors import UserError
from autograder.results import printable
from autograder.roster.names import normalize_name, spellings, without_zeros
from autograder.roster.rows import RosterRow
from autograder.submissions.source import WEB, SubmissionSource

LTI = "lti"  # in place of an LMS, for a member of its course whose id in downloads is not known
MOODLE = "moodle"  # which numbers its students anew for each assignment
# The ids in their downloads are their own numbers. The others' are usernames or emails.
_OWN_NUMBERS = "canvas", MOODLE, "brightspace"
_MAX_NAME = 200


@dataclass(frozen=True)
class Identity:
    """Stored as JSON, so a new field needs a default."""

    label: str  # what grades.csv would call them
    name: str = ""
    ids: tuple[str, ...] = ()  # usernames, emails and student numbers, which hold anywhere
    lms: str = ""
    lms_ids: tuple[str, ...] = ()  # several if a file's name can be read in several ways
    assignment: str = ""  # that the work is on, or that a Moodle worksheet is for
    is_roster_row: bool = False
    team: str = ""
    anonymous_name: str = ""  # what a Moodle download calls them when it hides names
    account: int | None = None  # the identity that was signed in, for uploads to the app
    lti_user: tuple[str, ...] = ()  # the issuer and id by which an LMS signs them in, if it does
    was_own_row: bool = False  # in a gradebook without people, whose totals must not change
    id: int = field(default=0, compare=False)
    event: int = field(default=0, compare=False)  # that brought it

    def __str__(self) -> str:
        known_as = next(iter((*self.ids, *self.lms_ids)), "")
        return f"{self.name} ({known_as})" if self.name and known_as else self.label

    @property
    def is_file_name(self) -> bool:
        """Whether it is only what somebody called a file, which could be a name or any id."""
        return not self.is_roster_row and not self.lms

    @property
    def lms_scope(self) -> tuple[str, str]:
        """Where two people cannot share an LMS id, and one person cannot have two."""
        return self.lms, self.assignment if self.lms == MOODLE else ""

    @cached_property
    def emails(self) -> set[str]:
        return {each.casefold() for each in self.ids if "@" in each}

    @cached_property
    def numbers(self) -> set[str]:
        return {each for each in self.ids if each.isdigit()}

    @cached_property
    def usernames(self) -> set[str]:
        return {each.casefold() for each in self.ids} - self.emails - self.numbers

    @cached_property
    def spellings(self) -> set[str]:
        return spellings(self.name)

    @cached_property
    def search_keys(self) -> set[str]:
        """What it shares with every identity that could be the same person's."""
        ids = self.label, *self.ids, *self.lms_ids
        return {loose_id(each) for each in ids} | self.spellings


def loose_id(identifier: str) -> str:
    """Return an id without its case, an email's domain, or a number's leading zeros."""
    return without_zeros(identifier.casefold().partition("@")[0])


def sender_identity(assignment: str, label: str, source: SubmissionSource) -> Identity:
    if source.lms == WEB:
        return Identity(label, source.name, source.ids, WEB, assignment=assignment)
    if not source.lms:
        return Identity(label, "" if label.isdigit() else label, (label,), assignment=assignment)
    ids = () if source.lms in _OWN_NUMBERS else source.ids
    lms_ids = () if source.lms == "gradescope" else source.ids
    return Identity(label, source.name, ids, source.lms, lms_ids, assignment)


def roster_identities(rows: Sequence[RosterRow], lms: str, assignment: str = "") -> list[Identity]:
    """Return one for each row. `assignment` is the one that the roster was given for, if any."""
    distinct = {(normalize_name(row.name), row.ids) for row in rows}
    uses = Counter(each for _, ids in distinct for each in set(map(str.casefold, ids)))
    shared = {each for each, count in uses.items() if count > 1}  # such as "n/a"
    found = [row_identity(row, lms, assignment, shared) for row in rows]
    unidentified = Counter(each.label for each in found if not each.ids and not each.lms_ids)
    for label, count in unidentified.items():
        if count > 1:
            raise UserError(f"{count} rows of the roster are `{label}`. Give each its own id.")
    return found


def row_identity(row: RosterRow, lms: str, assignment: str, ignored_ids: set[str]) -> Identity:
    name = printable(" ".join(row.name.split()), _MAX_NAME)
    ids = [printable(each, _MAX_NAME) for each in row.ids if each.casefold() not in ignored_ids]
    readable_first = sorted(ids, key=lambda each: (each.isdigit(), "@" in each))
    return Identity(
        label=next(iter(readable_first), name or printable(str(row), _MAX_NAME)),
        name=name,
        ids=tuple(each for each in ids if each != row.lms_id or lms not in _OWN_NUMBERS),
        lms=lms,
        lms_ids=(row.lms_id,) if row.lms_id else (),
        assignment=assignment if lms == MOODLE and row.lms_id else "",
        is_roster_row=True,
        team=row.team,
        anonymous_name=row.anonymous_name,
    )
