"""Works out one grade: which attempt counts, and which adjustments still hold for it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.gradebook import ordering, rubrics
from autograder.gradebook.adjustments import (
    Comment,
    Mark,
    Override,
    Reviewed,
    Score,
    Total,
    topic_of,
)
from autograder.gradebook.assignments import Version
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.grade import AttemptWarning, Grade, StaleAdjustment, Staleness
from autograder.gradebook.rubrics import RubricItem
from autograder.gradebook.student_work import StudentWork
from autograder.gradebook.submissions import StoredSubmission
from autograder.results import PointScheme, Result, Status

NO_TESTS = PointScheme(())


@dataclass(frozen=True)
class Deriver:
    """What the grades of one assignment share."""

    rule: str  # which attempt counts
    submissions: Mapping[int, StoredSubmission]
    versions: Mapping[int, Version]
    current: Version | None
    result: Callable[[int], Result]
    answer_hash: Callable[[int, str], str]  # of a submission's answer to a question
    rubric: Mapping[int, RubricItem]

    def grade(self, work: StudentWork) -> Grade | None:
        """Return None if every attempt is set aside."""
        contenders = [self._unadjusted(work, each) for each in work.contenders(self.rule)]
        if not contenders:
            return None
        # The best is picked before adjustments, or the one that was marked would always win.
        grade = max(contenders, key=_merit) if contenders[1:] else contenders[0]
        if any(each.is_queued for each in contenders) and not grade.is_queued:
            grade = replace(grade, is_queued=True)
        if len(work.attempts) > 1 and not work.chosen:
            grade = replace(grade, warnings=tuple(self._warnings(work, grade)))
        if Reviewed(grade.attempt.submission, grade.from_tests()) in (
            e.adjustment for e in work.adjustments
        ):
            grade = replace(grade, is_reviewed=True)
        given = (each.adjustment for each in reversed(work.adjustments))
        comments = (each for each in given if isinstance(each, Comment))
        if own := {c.question: c for c in comments if c.submission == grade.attempt.submission}:
            grade = replace(grade, comments=own)
        scores = [
            self._with_items(e.adjustment)
            for e in work.adjustments
            if isinstance(e.adjustment, Score)
        ]
        return self._adjusted(grade, scores) if scores and grade.result else grade

    def _unadjusted(self, work: StudentWork, attempt: Attempt) -> Grade:
        submission, source = self.submissions[attempt.submission], attempt.source
        version = self.versions.get(submission.version or 0, self.current)
        may_be_late = bool(source.lms) and source.late is not False
        newest = max(work.deadline.local(a.source.time or a.received) for a in work.attempts)
        return Grade(
            student=work.student,
            people=work.people,
            senders=work.senders,
            attempt=attempt,
            attempts=len(work.attempts),
            result_id=submission.result,
            version_id=version.id if version else None,
            is_queued=bool(submission.is_queued),
            lateness=work.deadline.lateness(source.time, may_be_late=may_be_late),
            submitted=work.deadline.shown(source.time) if source.time else "",
            known_until=newest,
            is_excused=work.is_excused,
            scheme=version.scheme if version else NO_TESTS,
            result=self.result(submission.result) if submission.result else None,
        )

    def _with_items(self, score: Score) -> Score:
        """Give a mark the points and words that its rubric items have now."""
        if not isinstance(score, Mark) or not score.items:
            return score
        items = rubrics.ticked(score.items, self.rubric)
        is_fixed = score.is_start_typed or not items
        start = score.start if is_fixed else rubrics.default_start(items, score.out_of)
        points = rubrics.total(start, items, score.out_of)
        return replace(score, points=points, reasons=tuple((i.points, i.text) for i in items))

    def _warnings(self, work: StudentWork, grade: Grade) -> list[AttemptWarning]:
        earlier = work.eligible[: work.eligible.index(grade.attempt)]
        found = []
        if earlier and self.rule == "latest":
            if not ordering.is_order_known(earlier[-1], grade.attempt, work.deadline):
                found.append(AttemptWarning.ORDER_UNKNOWN)
            if grade.result and not grade.from_tests() and any(map(self._has_points, earlier)):
                found.append(AttemptWarning.LOST_EVERYTHING)
        if earlier and self.submissions[grade.attempt.submission].variant:
            found.append(AttemptWarning.AFTER_PUBLICATION)
        return found

    def _has_points(self, attempt: Attempt) -> bool:
        result = self.submissions[attempt.submission].result
        return bool(result and self.result(result).score())

    def _adjusted(self, grade: Grade, newest_first: Sequence[Score]) -> Grade:
        """Apply, for each question, the newest score that was given to this very answer."""
        topics = defaultdict(list)
        for score in newest_first:
            topics[topic_of(score)].append(score)
        held, stale = [], []
        for scores in topics.values():
            given = [each for each in scores if self._is_same_answer(each, grade)]
            # Only version 2 has scores above their own maximum. It let an earlier one count.
            same = next((each for each in given if _fits(each, each.out_of)), None)
            maximum = maximum_for(scores[0], grade.scheme)
            if maximum is None:
                stale.append(StaleAdjustment((given or scores)[0], Staleness.QUESTION_GONE))
            elif not given:
                stale.append(StaleAdjustment(scores[0], Staleness.ANSWER_CHANGED))
            else:
                if same and not round(same.out_of - maximum, 4) and _fits(same, maximum):
                    held.append(same)
                if given[0] not in held:
                    stale.append(StaleAdjustment(given[0], Staleness.MAXIMUM_CHANGED))
        grade = replace(
            grade,
            marks={each.question: each for each in held if isinstance(each, Mark)},
            overrides={each.question: each for each in held if isinstance(each, Override)},
            set_total=next((each for each in held if isinstance(each, Total)), None),
        )
        return replace(grade, stale=tuple(each for each in stale if _matters(each, grade)))

    def _is_same_answer(self, score: Score, grade: Grade) -> bool:
        submission = grade.attempt.submission
        if score.submission == submission:
            return True
        if isinstance(score, Total):
            return False
        # The same code can score anew when what it builds on has been put right.
        if isinstance(score, Override) and score.replaced != grade.from_tests(score.question):
            return False
        before, now = (self.answer_hash(n, score.question) for n in (score.submission, submission))
        return before == now


def maximum_for(score: Score, scheme: PointScheme) -> float | None:
    """Return what a score like this is out of now, or None if its question is gone."""
    if isinstance(score, Total):
        return scheme.out_of_when_marked
    if isinstance(score, Override):
        return scheme.maximum(score.question) if score.question in scheme.questions else None
    return next((each.points for each in scheme.manual if each.question == score.question), None)


def _fits(score: Score, maximum: float) -> bool:
    return round(score.points - score.extra_credit - maximum, 9) <= 0


def _merit(grade: Grade) -> tuple[bool, float, int]:
    could_be_anything = not grade.result or grade.result.status is Status.GRADER_ERROR
    return could_be_anything, -1 if grade.total is None else grade.total, -grade.days_charged


def _matters(stale: StaleAdjustment, grade: Grade) -> bool:
    """A mark for a question that is gone is of use only while another question needs one."""
    is_orphan = stale.why is Staleness.QUESTION_GONE and isinstance(stale.adjustment, Mark)
    return bool(grade.waiting) or not is_orphan
