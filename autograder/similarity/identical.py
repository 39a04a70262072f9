"""Finds students who sent the very same file, quickly enough for every class report."""

from collections import defaultdict

from autograder.gradebook.class_grades import ClassGrades
from autograder.gradebook.grade import Grade
from autograder.similarity.works import Handout, Work, handout_texts, teams_of


def identical_files(graded: ClassGrades) -> list[list[str]]:
    """Return each group of students, unless they are one team or sent back the handout."""
    stored = graded.reader.stored(each.attempt.submission for each in graded.grades.values())
    by_content = defaultdict(list)
    for grade in graded.grades.values():
        by_content[stored[grade.attempt.submission].content_hash].append(grade)
    if not (groups := [each for each in by_content.values() if not _is_one_team(each)]):
        return []
    handout = Handout(handout_texts(graded.assignment))

    def has_own_work(grade: Grade) -> bool:
        work = Work.of(grade.student, graded.reader.submission(grade.attempt.submission))
        return any(map(handout.subtract_from, work.texts))

    return [[each.student for each in group] for group in groups if has_own_work(group[0])]


def _is_one_team(grades: list[Grade]) -> bool:
    return all(not teams_of(grades[0]).isdisjoint(teams_of(each)) for each in grades[1:])
