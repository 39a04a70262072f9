"""The `question` marker: what each collected test is for and what it is worth."""

import inspect
from collections import Counter
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

import pytest
from pydantic import BeforeValidator, Field, ValidationError
from pydantic.dataclasses import dataclass as checked_dataclass

from autograder.course.config import Show
from autograder.errors import UserError
from autograder.results import TestSpec

COLUMNS = "student", "total", "max", "status"  # of grades.csv, so no question can have these names
_Names = Annotated[tuple[str, ...], BeforeValidator(lambda v: (v,) if isinstance(v, str) else v)]


@checked_dataclass(frozen=True, config={"extra": "forbid"})
class Marker:
    """The arguments of `pytest.mark.question`."""

    name: Annotated[str, Field(min_length=1)]
    points: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1
    _: KW_ONLY
    extra_credit: bool = False
    forbid: _Names = ()
    builds_on: _Names = ()
    show: Show | None = None
    seconds: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    max_slowdown: Annotated[float, Field(ge=1, allow_inf_nan=False)] | None = None
    memory_mb: Annotated[int, Field(ge=64)] | None = None


@dataclass(frozen=True)
class MarkedItem:
    item: pytest.Item
    spec: TestSpec
    marker: Marker


def test_id(item: pytest.Item) -> str:
    """The test's file and name, which do not depend on where the course is or pytest is run."""
    return f"{item.path.name}::{item.nodeid.partition('::')[2]}"


def read_markers(items: list[pytest.Item]) -> list[MarkedItem]:
    """Read each test's marker. The cases of a parametrized test share its points."""
    marks = [_mark(item) for item in items]
    groups = [(i.nodeid.partition("[")[0], id(mark)) for i, mark in zip(items, marks, strict=True)]
    sizes = Counter(groups)
    each = zip(items, marks, groups, strict=True)
    return [_marked(item, mark, sizes[group]) for item, mark, group in each]


def _mark(item: pytest.Item) -> pytest.Mark:
    own = getattr(getattr(item, "callspec", None), "marks", [])  # from `pytest.param`
    for mark in (*own, *item.iter_markers()):
        if mark.name == "question":
            return mark
    raise UserError(
        f'{test_id(item)} belongs to no question. Add @pytest.mark.question("name", points=1).'
    )


def _marked(item: pytest.Item, mark: pytest.Mark, sharers: int) -> MarkedItem:
    try:
        marker = Marker(*mark.args, **mark.kwargs)
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(
            f"{test_id(item)}: `{first['loc'][0]}` in its marker: {first['msg'].lower()}. "
            'Write it like @pytest.mark.question("name", points=2).'
        ) from None
    if marker.name in COLUMNS:
        raise UserError(f"{test_id(item)}: `{marker.name}` is a column of grades.csv. Rename it.")
    points = marker.points / sharers
    spec = TestSpec(test_id(item), marker.name, _title(item), points, is_extra=marker.extra_credit)
    return MarkedItem(item, spec, marker)


def _title(item: pytest.Item) -> str:
    name, _, parameters = item.name.partition("[")
    summary = (inspect.getdoc(getattr(item, "function", None)) or "").split("\n\n")[0]
    title = " ".join(summary.split()) or name.removeprefix("test_").replace("_", " ").capitalize()
    return f"{title} ({parameters[:-1]})" if parameters else title
