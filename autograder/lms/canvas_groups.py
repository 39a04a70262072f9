"""Plans for a Canvas assignment where a grade for one member goes to their whole group.

Each group is a set of user ids.
"""

from dataclasses import replace

from autograder.lms.plan import EXCUSED, Plan
from autograder.lms.roster_grades import RosterGrades

_NO_ONE_GRADE = "in a group that Canvas grades as one, whose members have no one final grade here"


def with_members(matched: RosterGrades, groups: list[set[str]]) -> RosterGrades:
    """Give those with no work of their own their group's grade, as Canvas will."""
    own = {row.lms_id: grade for row, grade in matched.grades.items()}
    shared = {
        member: own[min(graded)]
        for group in groups
        if (graded := group & own.keys())
        for member in group
    }
    gained = {row: shared[row.lms_id] for row in matched.absent if row.lms_id in shared}
    absent = [row for row in matched.absent if row not in gained]
    settled = {grade.student for grade in shared.values()}
    teams = [student for student in matched.possible_teams if student not in settled]
    return replace(matched, grades=matched.grades | gained, absent=absent, possible_teams=teams)


def without_split_groups(planned: Plan, groups: list[set[str]]) -> Plan:
    """Leave out each group where sending one member's grade would overwrite another's."""
    new = {change.row.lms_id: change.new for change in planned.changes}
    held = {row.lms_id for why, rows in planned.left_out.items() if why != EXCUSED for row in rows}
    split = {
        member
        for group in groups
        if group & held or len({new[each] for each in group & new.keys()}) > 1
        for member in group
    }
    return planned.without([c.row for c in planned.changes if c.row.lms_id in split], _NO_ONE_GRADE)
