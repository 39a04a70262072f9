"""Plays random terms on a real gradebook, beside a model that is a few lists."""

import contextlib
import itertools
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from autograder.gradebook import staff_actions
from autograder.gradebook.adjustments import Mark, Override
from autograder.gradebook.staff_actions import AttemptAction
from autograder.grading import intake
from lms_kit import Sent, add_roster, configure, from_canvas, service_for, take_in, with_essay

CLASS = {"ana": ("Lima, Ana", 11), "bo": ("Li, Bo", 12), "cy": ("Ng, Cy", 13)}
students = st.sampled_from(list(CLASS))
work = st.tuples(st.integers(0, 10), st.sampled_from(["One.", "Two."]))


@dataclass(eq=False)
class Attempt:
    student: str
    way: str
    points: int
    essay: str
    number: int
    is_aside: bool = False
    override: int | None = None

    @property
    def sent(self):
        name, user = CLASS[self.student]
        sent = Sent(self.student, self.points)
        if self.way == "canvas":
            sent = from_canvas(
                name.replace(", ", "").lower(), user, self.points, serial=self.number
            )
        sent.essay, sent.remark = self.essay, f"Attempt {self.number}"
        return sent


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = contextlib.ExitStack()
        self.assignment = configure(Path(self.stack.enter_context(tempfile.TemporaryDirectory())))
        self.numbers = itertools.count(1)
        self.attempts, self.batches, self.marks, self.enrolled = [], [], [], set()
        self.is_published, self.may_change = False, set()
        self.grades, self.shown, self.last_event = [], {}, 0
        self.change_tests(0, 5)

    def teardown(self):
        self.stack.close()

    # The model

    def key(self, attempt):
        """Only a roster says that two ways in are one person's."""
        return attempt.student, "" if attempt.student in self.enrolled else attempt.way

    def groups(self):
        """Each grade's attempts."""
        groups = {}
        for each in self.attempts:
            groups.setdefault(self.key(each), []).append(each)
        return [own for own in groups.values() if not all(each.is_aside for each in own)]

    def expected(self, own):
        """The attempt that counts, with its total and what that is out of."""
        last = [each for each in own if not each.is_aside][-1]
        tested = max(0, last.points - self.deduct) if last.override is None else last.override
        given = [
            m for a, *m in self.marks if (self.key(a), a.essay) == (self.key(last), last.essay)
        ]
        if given and given[-1][1] == self.maximum:
            return last, tested + given[-1][0], 10 + self.maximum
        return last, tested, 10

    def pick(self, index):
        """One attempt that counts, and its grade in the gradebook."""
        groups = self.groups()
        last, *_ = self.expected(groups[index % len(groups)])
        return last, next(
            g for g in self.book.grades().grades.values() if self.number(g) == last.number
        )

    def number(self, grade):
        notebook = self.book.reader.submission(grade.attempt.submission).notebook
        return int(notebook.cells[-1].source.split()[-1])

    # What staff and students do

    @rule(deduct=st.integers(0, 2), maximum=st.sampled_from([3, 5, 5, 10]))
    def change_tests(self, deduct, maximum):
        self.deduct, self.maximum = deduct, maximum
        opened = service_for(self.assignment, with_essay(maximum), deduct)
        self.service = self.stack.enter_context(opened)
        self.book = self.service.book
        self.service.prepare()

    @rule(listed=st.sets(students, min_size=1), is_from_canvas=st.booleans())
    def add_roster(self, listed, is_from_canvas):
        header = "Student,ID,SIS Login ID,Section" if is_from_canvas else "Name,ID,Username,Year"
        lines = [f'"{CLASS[each][0]}",{CLASS[each][1]},{each},1' for each in sorted(listed)]
        add_roster(self.book, "\n".join([header, *lines]))
        self.enrolled |= listed

    @rule(
        sent=st.dictionaries(students, work, min_size=1), way=st.sampled_from(["canvas", "email"])
    )
    def grade_a_batch(self, sent, way):
        batch = [Attempt(s, way, *each, next(self.numbers)) for s, each in sent.items()]
        take_in(self.service, [each.sent for each in batch])
        self.attempts += batch
        self.batches.append(batch)

    @precondition(lambda self: self.batches)
    @rule(index=st.integers(0, 9))
    def give_a_batch_again(self, index):
        take_in(self.service, [each.sent for each in self.batches[index % len(self.batches)]])

    @precondition(lambda self: self.batches)
    @rule()
    def undo(self):
        staff_actions.undo_last_batch(self.book, "tutor")
        undone = self.batches.pop()
        self.attempts = [each for each in self.attempts if each not in undone]

    @precondition(lambda self: self.enrolled)
    @rule(index=st.integers(0, 9), sent=work)
    def upload(self, index, sent):
        student = sorted(self.enrolled)[index % len(self.enrolled)]
        attempt = Attempt(student, "app", *sent, next(self.numbers))
        person = self.book.people.find_one(CLASS[student][0])
        intake.record_upload(self.book, person, attempt.sent.files, "hw.ipynb", datetime.now(UTC))
        self.attempts.append(attempt)

    @precondition(groups)
    @rule(index=st.integers(0, 9), points=st.integers(0, 3))
    def mark(self, index, points):
        attempt, grade = self.pick(index)
        self.adjust(grade, Mark(grade.attempt.submission, "essay", points, self.maximum))
        self.marks.append((attempt, points, self.maximum))

    @precondition(groups)
    @rule(index=st.integers(0, 9), points=st.integers(0, 10))
    def override(self, index, points):
        attempt, grade = self.pick(index)
        self.adjust(grade, Override(grade.attempt.submission, "q", points, 10, grade.from_tests()))
        attempt.override = points

    @precondition(groups)
    @rule(index=st.integers(0, 9))
    def set_aside(self, index):
        attempt, grade = self.pick(index)
        own, action = self.book.find(grade.student), AttemptAction.SET_ASIDE
        staff_actions.act_on_attempt(self.book, own, grade.attempt.id, action, "tutor")
        attempt.is_aside, self.may_change = True, {grade.student}

    def adjust(self, grade, adjustment):
        self.book.adjust([(grade.attempt.sender, adjustment)], "Adjusted", "tutor")
        self.may_change = {grade.student}

    @rule(is_published=st.sampled_from([True, True, False]))
    def publish(self, is_published):
        (self.book.publish if is_published else self.book.publication.reopen)("tutor")
        self.is_published = is_published

    @precondition(lambda self: self.is_published)
    @rule()
    def accept(self):
        self.book.accept(self.book.history.revision, "tutor")
        assert points(self.book.official_grades()) == points(self.book.grades())
        self.may_change = set(self.shown)

    # What must hold after each step

    @invariant()
    def check(self):
        self.book.catch_up()
        self.service.drain()
        graded = self.book.grades()
        self.check_against_the_model(graded)
        self.check_that_events_explain_each_change(list(graded.grades.values()))
        self.check_that_published_grades_stand()

    def check_against_the_model(self, graded):
        found = sorted((self.number(g), g.total, g.out_of) for g in graded.grades.values())
        assert found == sorted((a.number, *rest) for a, *rest in map(self.expected, self.groups()))

    def check_that_events_explain_each_change(self, now):
        events = self.book.gradebook.events.after(self.last_event, "hw")
        changes = self.book.history.changes(each.id for each in events)
        listed = {(c.before.revision, c.after and both(c.after)) for c in changes if c.before}
        expected = set()
        for old in self.grades:
            new = next((both(g) for g in now if set(g.senders) & set(old.senders)), None)
            expected |= {(old.revision, new)} if new != both(old) else set()
        # A change to one question is listed too, though the total be the same.
        same_total = {(old.revision, both(old)) for old in self.grades}
        assert listed - same_total == expected
        self.grades, self.last_event = now, self.book.gradebook.events.last_id()

    def check_that_published_grades_stand(self):
        shown = points(self.book.official_grades()) if self.is_published else {}
        if self.is_published:
            standing = {s: each for s, each in self.shown.items() if s not in self.may_change}
            assert standing.items() <= shown.items()
        self.shown, self.may_change = shown, set()


def both(grade):
    return grade.total, grade.out_of


def points(graded):
    return {student: both(each) for student, each in graded.grades.items()}


def test_random_terms():
    """Shrinking takes minutes. Turn it on to read a failure."""
    run_state_machine_as_test(
        Term, settings=settings(max_examples=60, stateful_step_count=25, phases=[Phase.generate])
    )
