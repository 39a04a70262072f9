"""Adding and editing rubric items. Each is an event, which can be undone."""

from dataclasses import replace

from autograder.errors import UserError
from autograder.gradebook import rubrics
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.events import EventKind
from autograder.gradebook.rubrics import RubricItem


def items_of(book: AssignmentBook, question: str) -> list[RubricItem]:
    return [i for i in book.gradebook.rubrics.items(book.name).values() if i.question == question]


def add_item(book: AssignmentBook, question: str, points: float, text: str, actor: str) -> int:
    """Return the item's id. One that is there already is not added again."""
    with book.gradebook.db.transaction():
        for item in items_of(book, question):
            if (item.points, item.text, item.is_removed) == (points, text, False):
                return item.id
        event = book.add_event(
            EventKind.RUBRIC, f"Added to the rubric of {question}: {text}", actor
        )
        number = book.gradebook.rubrics.add(book.name, question)
        book.gradebook.rubrics.edit(event, number, points, text)
    return number


def edit_item(book: AssignmentBook, new: RubricItem, actor: str) -> None:
    """`new.edit` is the edit that the editor saw, which must still be the newest."""
    with book.gradebook.db.transaction():
        if not (old := book.gradebook.rubrics.items(book.name).get(new.id)):
            raise UserError("That item is gone. Load the rubric again.")
        if (old.points, old.text, old.is_removed) == (new.points, new.text, new.is_removed):
            return
        if old.edit != new.edit:
            raise UserError(
                f"A colleague has made that item {old.points:+g}, “{old.text}”, so your "
                f"{new.points:+g}, “{new.text}” was not stored. Load the rubric again."
            )
        what = "Removed from" if new.is_removed else "Changed in"
        summary = f"{what} the rubric of {old.question}: {new.points:+g} {new.text}"
        event = book.add_event(EventKind.RUBRIC, summary, actor)
        book.gradebook.rubrics.edit(event, new.id, new.points, new.text, new.is_removed)
        book.refresh(event)


def take_from_master(book: AssignmentBook) -> None:
    """Add the items that the solution lists, and follow any change to their points there."""
    table = book.gradebook.rubrics
    with book.gradebook.db.transaction():
        known, items = table.from_master(book.name), table.items(book.name)
        for question, spec in book.assignment.master.locator.parts.items():
            for points, text in rubrics.listed_in(spec.solution) if spec.is_manual else ():
                number, old_points = known.get((question, text), (0, None))
                if points == old_points:
                    continue
                if item := items.get(number):
                    edit_item(book, replace(item, points=points), "")
                else:
                    number = add_item(book, question, points, text, "")
                table.set_from_master(number, points, text)
