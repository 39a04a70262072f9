"""One assignment's grades, as they were read at one moment."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.course.assignment import Assignment
from autograder.gradebook.grade import Grade
from autograder.gradebook.policy import Policy
from autograder.gradebook.reader import AttemptReader, ParsedAttempt
from autograder.gradebook.student_work import extension_holders
from autograder.results import PointScheme, Result
from autograder.roster.people import People, Person
from autograder.submissions.source import NOTHING


@dataclass(frozen=True)
class ClassGrades:
    assignment: Assignment
    policy: Policy
    scheme: PointScheme  # of the newest tests; a grade has its own until it is regraded
    people: People
    reader: AttemptReader
    grades: dict[str, Grade]  # by student, in order
    excused: set[int]  # identities
    pending: set[int]  # of those who have a change to accept, even if it leaves them no grade

    @property
    def title(self) -> str:
        return self.assignment.title

    @cached_property
    def results(self) -> dict[str, Result]:
        return {student: each.result for student, each in self.grades.items() if each.result}

    @property
    def totals(self) -> list[float]:
        """Of those who have a score."""
        return [each.total for each in self.grades.values() if each.total is not None]

    @property
    def submitted(self) -> int:
        """How many sent work. Others may have a total from staff."""
        return sum(each.attempt.source.lms != NOTHING for each in self.grades.values())

    @cached_property
    def out_of(self) -> float:
        return max((each.out_of for each in self.grades.values()), default=self.scheme.out_of)

    def parsed(self, grade: Grade) -> ParsedAttempt:
        return self.reader.parse(grade.attempt.submission, grade.scheme.all_questions)

    def owners(self, grade: Grade) -> list[Person]:
        return [self.people[each] for each in grade.people if each in self.people]

    def name(self, grade: Grade) -> str:
        """Return the student's name from a roster or, failing that, from their work."""
        names = (person.name for person in self.owners(grade))
        return " and ".join(filter(None, names)) or grade.attempt.source.name

    def of(self, person: Person) -> Grade | None:
        return self._by_person.get(person.id)

    def is_excused(self, person: Person) -> bool:
        grade = self.of(person)  # which may be a team's
        return grade.is_excused if grade else any(i.id in self.excused for i in person.identities)

    def is_pending(self, person: Person) -> bool:
        return any(each.id in self.pending for each in person.identities)

    def only(self, senders: set[int]) -> "ClassGrades":
        kept = {s: each for s, each in self.grades.items() if not senders.isdisjoint(each.senders)}
        return replace(self, grades=kept)

    @cached_property
    def without_work(self) -> list[Person]:
        """Those on a roster who have no grade."""
        expected = (each for each in self.people if each.is_expected_in(self.assignment.name))
        return [person for person in expected if not self.of(person)]

    @cached_property
    def unmatched(self) -> dict[str, Person]:
        """By student, the senders of work that could be several people's or is nobody's."""
        senders = {student: self.owners(grade) for student, grade in self.grades.items()}
        return {s: own[0] for s, own in senders.items() if own and own[0].is_unmatched_sender}

    def why_unmatched(self, sender: Person) -> str:
        if candidates := self.people.candidates(sender):
            return f"could be {' or '.join(map(str, candidates))}"
        return "matches nobody"

    @cached_property
    def possible_senders(self) -> set[int]:
        """The people who may have sent some of the unmatched work."""
        return {each for sender in self.unmatched.values() for each in sender.candidates}

    @cached_property
    def unused_extensions(self) -> list[str]:
        name, policy = self.assignment.name, self.policy
        unused = [n for n in policy.extensions if not extension_holders(self.people, name, n)]
        return unused + [n for n, rows in policy.old_meanings.extended.items() if not rows]

    @cached_property
    def maybe_extended(self) -> set[int]:
        """The people who share a name that has an extension."""
        name = self.assignment.name
        return {p.id for each in self.unused_extensions for p in self.people.find(each, name)}

    @property
    def remarks(self) -> Iterator[str]:
        """Sentences on how the settings met this class."""
        if self.unused_extensions:
            yield (
                f"These extensions match no one student: {', '.join(self.unused_extensions)}. "
                "Name each as grades.csv does."
            )
        if unjoined := self.policy.old_meanings.unjoined:
            yield (
                f"These `matches:` would make one grade of two from before the upgrade, and are "
                f"not applied: {', '.join(unjoined)}. Take them out, and use `students merge`."
            )
        everyone = self.grades.values()
        if several := sum(each.attempts > 1 for each in everyone):
            yield f"{several} made several attempts, and the {self.policy.attempt} counts."
        if late := sum(bool(each.lateness.percent) for each in everyone):
            yield f"{late} lost points for lateness."
        deadline = self.policy.deadline
        extended = (g for g in everyone if deadline.extended([g.attempt.source.due]) != deadline)
        if later := sum(
            g.lateness.days < deadline.lateness(g.attempt.source.time).days for g in extended
        ):
            yield f"{later} had a later deadline in the LMS, which counts."
        loose = sum(not each.attempt.source.lms for each in everyone)
        if loose and self.policy.deadline.has_penalty:
            yield f"{loose} came from no LMS, and so have no time and no late penalty."
        name = self.assignment.name
        if dropped := [str(p) for p in self.people if p.is_dropped and p.senders(name)]:
            yield f"These have been dropped, so their work has no grade: {'; '.join(dropped)}."

    @cached_property
    def _by_person(self) -> dict[int, Grade]:
        return {person: grade for grade in self.grades.values() for person in grade.people}
