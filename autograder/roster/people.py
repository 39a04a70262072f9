"""People, each with all of their identities, and ways to look them up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from autograder.errors import UserError
from autograder.roster.identity import Identity, loose_id
from autograder.roster.names import normalize_name, words_in

_MAX_LOOKALIKES = 4


class Enrolment(StrEnum):
    ENROLLED = "enrolled"
    UNMATCHED = "unmatched"  # staff have yet to say who this is
    UNLISTED = "not on a roster"  # there is none, or staff said so


@dataclass(frozen=True)
class Person:
    student: str  # unique in the course
    identities: tuple[Identity, ...]  # rows of rosters first, and then oldest first
    enrolment: Enrolment
    is_dropped: bool = False
    pinned: frozenset[int] = frozenset()  # the identities that staff, or a sign-in, say are theirs
    by_name: frozenset[int] = frozenset()  # those that only a name ties to the first
    candidates: tuple[int, ...] = ()  # other people who this may be

    def __str__(self) -> str:
        return str(self.identities[0]) if self.is_on_roster else self.student

    @property
    def id(self) -> int:
        return self.identities[0].id

    @cached_property
    def name(self) -> str:
        names = (each.name for each in self.identities if not each.is_file_name)
        return next(filter(None, names), "")

    @cached_property
    def ids(self) -> list[str]:
        """Usernames, emails and student numbers."""
        own = (each for each in self.identities if not each.is_file_name)
        return list(dict.fromkeys(value for each in own for value in each.ids))

    @property
    def certain(self) -> set[int]:
        """The identities that are theirs by more than a name."""
        return {each.id for each in self.identities} - self.by_name

    @property
    def email(self) -> str:
        """The newest that is safe to send their link to."""
        rows = [each for each in self.identities if each.is_roster_row and each.id in self.certain]
        return next((value for row in rows[::-1] for value in row.ids if "@" in value), "")

    @property
    def is_on_roster(self) -> bool:
        return self.identities[0].is_roster_row

    @property
    def comes_from_lms(self) -> bool:
        """Whether an LMS can sign them in."""
        return any(each.lti_user and each.id not in self.by_name for each in self.identities)

    @property
    def is_unmatched_sender(self) -> bool:
        return self.enrolment is Enrolment.UNMATCHED and not self.is_on_roster

    def senders(self, assignment: str) -> list[Identity]:
        """Return the identities under which they sent work on an assignment."""
        return [i for i in self.identities if i.assignment == assignment and not i.is_roster_row]

    def is_expected_in(self, assignment: str) -> bool:
        """Whether they are missed if they send nothing. An anonymous row fits one assignment."""
        rows = (each for each in self.identities if each.is_roster_row)
        is_listed = any(row.name or row.ids or row.assignment == assignment for row in rows)
        return is_listed and self.enrolment is Enrolment.ENROLLED and not self.is_dropped

    def letters_in(self, label: str) -> int:
        """Return how much of a file's name is words of their name, or their ids."""
        parts = {*words_in(self.name), *(normalize_name(loose_id(each)) for each in self.ids)}
        text = normalize_name(label)
        return sum(len(part) for part in parts if len(part) > 2 and part in text)

    def has_text(self, search: str) -> bool:
        """Whether each word of a search is in some name or id, whatever its case and accents."""
        return all(normalize_name(word) in self._searchable for word in search.split())

    @cached_property
    def _searchable(self) -> str:
        texts = (t for i in self.identities for t in (i.label, i.name, *i.ids, *i.lms_ids))
        return " ".join(map(normalize_name, texts))


class People:
    """Everyone in a course. An identity has one owner, or several if it is a team's."""

    def __init__(self, people: Iterable[Person]) -> None:
        self._people = {person.id: person for person in people}
        self._owners: dict[int, list[int]] = defaultdict(list)
        self.identities: dict[int, Identity] = {}
        for person in self._people.values():
            for identity in person.identities:
                self._owners[identity.id].append(person.id)
                self.identities[identity.id] = identity

    def __iter__(self) -> Iterator[Person]:
        return iter(list(self._people.values()))  # another thread may `attach`

    def __len__(self) -> int:
        return len(self._people)

    def __contains__(self, person: object) -> bool:
        return person in self._people

    def __getitem__(self, person: int) -> Person:
        return self._people[person]

    def owners(self, identity: int) -> list[Person]:
        return [self._people[each] for each in self._owners.get(identity, ())]

    def on_roster(self, identities: Iterable[int]) -> list[Person]:
        """Return the owners of those that are rows of a roster."""
        rows = (n for n in identities if n in self.identities and self.identities[n].is_roster_row)
        return [person for row in rows for person in self.owners(row)]

    def candidates(self, person: Person) -> list[Person]:
        return [self._people[each] for each in person.candidates]

    def lookalikes(self, sender: Person, among: Iterable[Person]) -> list[Person]:
        """Return those whose name or id is a part of an unmatched sender's, to offer staff."""
        fits = {person.id: person.letters_in(sender.student) for person in among}
        best = max(fits.values(), default=0)
        found = [self._people[each] for each, fit in fits.items() if fit == best > 0]
        return found[:_MAX_LOOKALIKES]

    def attach(self, identity: Identity, person: int) -> None:
        """Add an identity whose owner is known, without resolving everyone again."""
        old = self._people[person]
        self._people[person] = replace(
            old, identities=(*old.identities, identity), pinned=old.pinned | {identity.id}
        )
        self._owners[identity.id] = [person]
        self.identities[identity.id] = identity
        for key in identity.search_keys:
            self._by_key[key].append(identity)

    def named(self, student: str) -> Person | None:
        return self._people.get(self._by_student.get(student, 0))

    def find(self, text: str, assignment: str = "") -> list[Person]:
        """Return who staff could mean: by a label, failing that an id, and failing that a name."""
        wanted, name = text.casefold(), normalize_name(text)
        keys = loose_id(text), name
        near = {each.id: each for key in keys for each in self._by_key.get(key, ())}.values()
        here = [each for each in near if each.lms_scope[1] in ("", assignment)]
        named = self.named(text)
        for found in (
            [i.id for i in near if i.label == text and assignment and i.assignment == assignment],
            [named.id] if named else [],
            [i.id for i in near if wanted in map(str.casefold, (i.label, *i.ids))],
            [i.id for i in here if text in i.lms_ids],
            [i.id for i in near if "@" not in text and loose_id(text) in map(loose_id, i.ids)],
            [i.id for i in near if name in i.spellings],
        ):
            if found:
                owners = {person.id: person for each in found for person in self.owners(each)}
                return list(owners.values())
        return []

    def with_id(self, text: str) -> list[Person]:
        """Return everyone who has this id, of whatever kind."""
        near = self._by_key.get(loose_id(text), ())
        own = (each for each in near if text in (*each.ids, *each.lms_ids))
        return list({person.id: person for each in own for person in self.owners(each.id)}.values())

    def find_one(self, text: str, assignment: str = "") -> Person:
        found = self.find(text, assignment)
        if not found:
            raise UserError(f"Nobody is called `{text}`. Give a name or id from the class list.")
        if len(found) > 1:
            raise UserError(f"`{text}` could be {' or '.join(map(str, found))}. Give an id.")
        return found[0]

    @cached_property
    def _by_student(self) -> dict[str, int]:
        return {person.student: person.id for person in self}

    @cached_property
    def _by_key(self) -> dict[str, list[Identity]]:
        index = defaultdict(list)
        for identity in list(self.identities.values()):
            for key in identity.search_keys:
                index[key].append(identity)
        return index
