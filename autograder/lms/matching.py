"""Which row of a roster each submission belongs to. Where two could be meant, neither is."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.course.assignment import Assignment
from autograder.gradebook.standing import ClassResults
from autograder.lms.interface import Person, Roster
from autograder.lms.names import spellings, squash, without_zeros
from autograder.lms.sheet import moment
from autograder.submissions.discovery import RawSubmission
from autograder.submissions.source import WEB, SubmissionSource

# Their downloads carry ids that mean the same elsewhere. The others' are the LMS's own numbers.
_PORTABLE_IDS = "blackboard", "gradescope"


@dataclass(frozen=True)
class Matching:
    students: dict[Person, str]  # as grades.csv names them, in the roster's order
    absent: list[Person]
    unmatched: dict[str, str]  # by student, why
    groups: list[str]  # may stand for more people than they were matched to


class _NoMatch(Exception):
    """The message says why."""


def match_class(roster: Roster, graded: ClassResults, assignment: Assignment) -> Matching:
    origins = {student: each.origin for student, each in graded.standings.items()}
    return match(roster, origins, assignment.options.matches)


def match(
    roster: Roster, origins: Mapping[str, SubmissionSource], confirmed: Mapping[str, list[str]]
) -> Matching:
    """`confirmed` has the instructor's own word on whose some submissions are."""
    index = _Index(roster)
    senders: dict[Person, list[str]] = defaultdict(list)
    unmatched, contested = {}, set()
    for student, origin in origins.items():
        try:
            if student in confirmed:
                owners = [
                    _one(index.by_id([who]) or index.by_name(who)) for who in confirmed[student]
                ]
            else:
                owners = index.team(origin) or [_one(index.candidates(student, origin))]
        except _NoMatch as problem:
            unmatched[student] = str(problem)
            contested.update(index.candidates(student, origin))
            continue
        for person in dict.fromkeys(owners):
            senders[person].append(student)
    for person, rivals in senders.items():
        if len(rivals) > 1:
            unmatched |= dict.fromkeys(rivals, f"{person} is matched by {' and '.join(rivals)}")
    students = {p: senders[p][0] for p in roster.people if len(senders.get(p, ())) == 1}
    absent = [p for p in roster.people if p not in senders and p not in contested]
    groups = [s for p, s in students.items() if s not in confirmed and _is_group(origins[s], p)]
    return Matching(students, absent, unmatched, groups)


def dated(
    deliveries: list[RawSubmission], roster: Roster, assignment: Assignment
) -> list[RawSubmission]:
    """With the times from Moodle's worksheet, since its zip has none."""
    origins = {each.student: each.origin for each in deliveries if each.origin.lms == roster.lms}
    matching = match(roster, origins, assignment.options.matches)
    times = {student: moment(person.submitted) for person, student in matching.students.items()}
    return [
        replace(each, origin=replace(each.origin, time=each.origin.time or times.get(each.student)))
        for each in deliveries
    ]


def _one(candidates: list[Person]) -> Person:
    if not candidates:
        raise _NoMatch("matches nobody")
    if len(candidates) > 1:
        raise _NoMatch(f"could be {' or '.join(map(str, candidates))}")
    return candidates[0]


def _is_group(origin: SubmissionSource, person: Person) -> bool:
    """Canvas files a group's work under the group's name and one member's id."""
    return origin.lms == "canvas" and squash(origin.name) not in spellings(person.name)


def _is_participant(origin: SubmissionSource, person: Person) -> bool:
    """Moodle's number alone may be a team's. The name with it is the person's, or "Participant"."""
    name = squash(origin.name)
    return name.endswith((*spellings(person.name),)) or name + person.key == squash(person.ids[0])


class _Index:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._keys = self._by(lambda person: [person.key.casefold()])
        self._teams = self._by(lambda person: [squash(person.group)] if person.group else [])

    def candidates(self, student: str, origin: SubmissionSource) -> list[Person]:
        if origin.lms == self._roster.lms and self._keys:
            found = _look_up(self._keys, [each.casefold() for each in origin.ids])
            if origin.lms == "moodle":
                return [person for person in found if _is_participant(origin, person)]
            if found or origin.lms not in _PORTABLE_IDS:
                return found
        if origin.lms == WEB:
            return self._account(student, origin)
        if origin.lms in _PORTABLE_IDS and self._ids:
            return self.by_id(origin.ids)
        if origin.lms:
            return self.by_name(origin.name)
        return self.by_id([student]) or self.by_name(student)

    def _account(self, student: str, origin: SubmissionSource) -> list[Person]:
        """A bare number may be one LMS's own, and a name may be a namesake's. Neither is enough."""
        named, own = self.by_name(origin.name), set(origin.ids) - {origin.name}
        if not own or not self._ids:
            return named
        if (found := self.by_id([student])) and not (student.isdigit() and origin.name):
            return found
        known = [person for each in own for person in self.by_id([each.partition("@")[0]])]
        return [person for person in named if person in (*found, *known)]

    def team(self, origin: SubmissionSource) -> list[Person]:
        """Moodle's students in no team share a folder that has no id, and are not one."""
        is_possible = self._teams and origin.lms == "moodle" and origin.ids
        return self._teams.get(squash(origin.name), []) if is_possible else []

    def by_id(self, ids: Iterable[str]) -> list[Person]:
        exact = [each.casefold() for each in ids]
        return _look_up(self._ids, exact) or _look_up(self._loose_ids, map(without_zeros, exact))

    def by_name(self, name: str) -> list[Person]:
        return self._names.get(squash(name), [])

    @cached_property
    def _ids(self) -> dict[str, list[Person]]:
        return self._by(lambda person: {each.casefold() for each in (person.key, *person.ids)})

    @cached_property
    def _loose_ids(self) -> dict[str, list[Person]]:
        def forms(person: Person) -> set[str]:
            return {without_zeros(each.casefold().partition("@")[0]) for each in person.ids}

        return self._by(forms)

    @cached_property
    def _names(self) -> dict[str, list[Person]]:
        return self._by(lambda person: spellings(person.name))

    def _by(self, keys: Callable[[Person], Iterable[str]]) -> dict[str, list[Person]]:
        table: dict[str, list[Person]] = {}
        for person in self._roster.people:
            for key in filter(None, keys(person)):
                table.setdefault(key, []).append(person)
        return table


def _look_up(table: dict[str, list[Person]], keys: Iterable[str]) -> list[Person]:
    return list(dict.fromkeys(person for key in keys for person in table.get(key, ())))
