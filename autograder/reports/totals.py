"""The table of students by assignments."""

from collections.abc import Sequence

from autograder.gradebook.totals import CourseTotal, Entry
from autograder.reports.table import Rows


def totals_table(totals: Sequence[CourseTotal], assignments: Sequence[str]) -> Rows:
    """An empty cell does not count. `remarks` says why, and names what was dropped."""
    graded = [name for name in assignments if any(name in each.entries for each in totals)]
    rows: Rows = [["student", "name", "id", *graded, "slip days", "total", "status", "remarks"]]
    for each in totals:
        person = each.person
        points = [_points(each.entries.get(name)) for name in graded]
        remarks = [f"{name}: {text}" for name in graded if (text := remark(each, name))]
        outcome = each.slip_days, each.percent, status(each), "; ".join(remarks)
        rows.append([person.student, person.name, next(iter(person.ids), ""), *points, *outcome])
    return rows


def remark(total: CourseTotal, assignment: str) -> str:
    entry = total.entries.get(assignment)
    parts = entry.remark if entry else "", "dropped" if assignment in total.dropped else ""
    return ", ".join(filter(None, parts))


def status(total: CourseTotal) -> str:
    if total.person.is_unmatched_sender:
        return "unmatched"
    return "not final" if total.unfinished else "final"


def _points(entry: Entry | None) -> float | None:
    return entry.points if entry and entry.counts else None
