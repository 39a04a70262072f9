"""A written question's rubric: items that markers tick, each with its points and words.

A mark holds only the ids of its items, so an edit of one reaches everyone who has it.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from autograder.gradebook.database import Database

_IN_SOLUTION = re.compile(
    r"^ *[-*] +([-+\u2212]?\d+(?:[.,]\d+)?) *: +(\S.*(?:\n +[^-*\s].*)*)", re.MULTILINE
)


@dataclass(frozen=True)
class RubricItem:
    id: int
    question: str
    points: float  # negative for a deduction
    text: str
    is_removed: bool
    edit: int  # the newest that made it so


class Rubrics:
    def __init__(self, db: Database) -> None:
        self._db = db

    def items(self, assignment: str) -> dict[int, RubricItem]:
        """Return each item as it now stands, oldest first. Removed ones keep their places."""
        rows = self._db.run(
            """SELECT item, question, e.points, text, is_removed, e.id
            FROM rubric_edits AS e JOIN rubric_items ON rubric_items.id = item
            JOIN events ON events.id = event AND NOT is_undone
            WHERE rubric_items.assignment = ? ORDER BY item, e.id""",
            [assignment],
        )
        return {row[0]: RubricItem(*row) for row in rows}

    def add(self, assignment: str, question: str) -> int:
        """Return the id of a new item, which exists once it has an edit."""
        return self._db.insert("rubric_items", assignment=assignment, question=question)

    def edit(
        self, event: int, item: int, points: float, text: str, is_removed: bool = False
    ) -> None:
        self._db.insert(
            "rubric_edits", event=event, item=item, points=points, text=text, is_removed=is_removed
        )

    def from_master(self, assignment: str) -> dict[tuple[str, str], tuple[int, float]]:
        """Return, by question and words, the id and points of each item that the master gave."""
        query = """SELECT question, master_text, id, master_points FROM rubric_items
            WHERE assignment = ? AND master_text NOT NULL"""
        rows = self._db.run(query, [assignment])
        return {(question, text): (item, points) for question, text, item, points in rows}

    def set_from_master(self, item: int, points: float, text: str) -> None:
        statement = "UPDATE rubric_items SET master_points = ?, master_text = ? WHERE id = ?"
        self._db.run(statement, [points, text, item])


def listed_in(solution: str) -> list[tuple[float, str]]:
    """Return the items in a written solution, which are lines like `- +2: Names the cause`."""
    found: dict[str, float] = {}
    for number, words in _IN_SOLUTION.findall(solution):
        points = float(number.replace("\u2212", "-").replace(",", "."))
        text = " ".join(words.split())
        if text in found:  # items go by their words
            text += f" ({points:+g})"
        found[text] = points
    return [(points, text) for text, points in found.items()]


def ticked(ids: Iterable[int], items: Mapping[int, RubricItem]) -> list[RubricItem]:
    return [items[each] for each in ids if each in items and not items[each].is_removed]


def default_start(items: Iterable[RubricItem], maximum: float) -> float:
    """Deductions alone count down from the maximum, and anything else counts up from zero."""
    points = [each.points for each in items]
    return maximum if points and max(points) <= 0 > min(points) else 0


def total(start: float, items: Iterable[RubricItem], maximum: float) -> float:
    return round(min(max(start + sum(each.points for each in items), 0), max(maximum, start)), 4)
