"""The cells that an nbgrader assignment hands out, and which of a student's cells is which.

Students copy, retype, move and delete cells, and tools strip their metadata. So a cell is known by
its id, by its text or by the names that it defines, and by its order among the rest.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from autograder.alignment import align
from autograder.notebook import TEST, Cell, Notebook, defined_in

_BY_ID, _BY_TEXT, _BY_NAME, _BY_KIND = 10_000, 100, 10, 1  # how much each says that two cells match


class Role(Enum):
    PLAIN = auto()
    ANSWER = auto()
    READ_ONLY = auto()  # of code; text is never put back, as a student may have answered in it
    TEST = auto()
    TASK = auto()


@dataclass(frozen=True)
class HandoutCell:
    cell: Cell  # numbered through all the notebooks
    role: Role
    names: frozenset[str] = frozenset()  # that the solution defines, if it is an answer
    answers: tuple[int, ...] = ()  # the numbers of the cells that it tests, if it is a test


@dataclass(frozen=True)
class HandoutNotebook:
    name: str  # of its file, without the suffix
    cells: tuple[HandoutCell, ...]

    def likeness(self, notebook: Notebook) -> int:
        """Count the ids, texts and names that a notebook shares with this one.

        It is 0 if most of its cells with an id are strangers: all notebooks share a header.
        """
        keys = {key for cell in notebook.cells for key in _keys(cell, defined_in(cell.source))}
        known = self._indexes.keys()
        named = [not known.isdisjoint(_keys(c, set())) for c in notebook.cells if c.grade_id]
        return len(keys & known) if 2 * sum(named) >= len(named) else 0

    def restore(self, notebook: Notebook) -> list[Cell]:
        """Return a student's cells, with tests' places marked and read-only cells restored.

        A cell that had to be put back has the number 0.
        """
        pairs = self._pair(notebook.cells)
        given = {own: self.cells[index] for index, own in pairs.items()}
        tests = {each.cell.source.strip() for each in self.cells if each.role is Role.TEST}
        placed = {}
        for own, cell in enumerate(notebook.cells):
            if own in given:
                cell = _as_handed_out(cell, given[own])
            elif cell.kind == "code" and cell.source.strip() in tests:
                cell = replace(cell, kind=TEST)  # a copy, which would change the data twice
            placed[own, -1] = cell
        for own, index in self._missing(pairs, len(notebook.cells)):
            cell = self.cells[index].cell
            placed[own, index] = replace(cell, number=0, origin=cell.number)
        return [placed[key] for key in sorted(placed)]

    @cached_property
    def _indexes(self) -> Mapping[tuple[int, str], list[int]]:
        found = defaultdict(list)
        for index, each in enumerate(self.cells):
            for key in _keys(each.cell, each.names):
                found[key].append(index)
        return dict(found)

    def _pair(self, cells: tuple[Cell, ...]) -> dict[int, int]:
        """From the index of each cell here that the student has, to its index among theirs."""
        pairs = align(map(self._candidates, cells), len(self.cells))
        taken = set(pairs.values())
        for own, cell in reversed(list(enumerate(cells))):  # those that were moved
            for index in self._indexes.get((_BY_ID, cell.grade_id), ()):
                if own not in taken:
                    pairs.setdefault(index, own)
        return {
            index: own for index, own in pairs.items() if own >= self._last_answer(index, pairs)
        }

    def _candidates(self, cell: Cell) -> dict[int, float]:
        weights: dict[int, float] = defaultdict(float)
        for key in _keys(cell, defined_in(cell.source)):
            for index in self._indexes.get(key, ()):
                weights[index] += key[0]
        return {
            index: weight + _BY_KIND * (self.cells[index].cell.kind == cell.kind)
            for index, weight in weights.items()
            if weight >= _BY_TEXT or cell.kind == "code"
        }

    def _last_answer(self, index: int, pairs: Mapping[int, int]) -> int:
        """Where the student has the last of the answers that a test is about, or -1."""
        first = self.cells[0].cell.number
        return max((pairs.get(n - first, -1) for n in self.cells[index].answers), default=-1)

    def _missing(self, pairs: Mapping[int, int], count: int) -> Iterator[tuple[int, int]]:
        """For each cell to put back, yield the index of the student's that it follows, and its own.

        A read-only cell goes above the student's added cells, which may use it. A test goes below
        them, as does anything after an answer that may be among them.
        """
        after, is_below = -1, False
        for index, each in enumerate(self.cells):
            if index in pairs:
                after, is_below = pairs[index], False
                continue
            is_below |= each.role in (Role.TEST, Role.ANSWER)
            if each.role in (Role.TEST, Role.READ_ONLY):
                after = max(after, self._last_answer(index, pairs))
                following = min((own for own in pairs.values() if own > after), default=count)
                yield following - 1 if is_below else after, index


@dataclass(frozen=True)
class Folders:
    """Where the course keeps what students hand in."""

    structure: str  # as nbgrader's `directory_structure`
    submitted: str
    assignment: str
    excluded: frozenset[str]  # students
    timezone: str  # in which times are written


@dataclass(frozen=True)
class Layout:
    """An assignment's notebooks, in the order in which they are run."""

    notebooks: tuple[HandoutNotebook, ...]
    folders: Folders
    ungraded: frozenset[str]  # the names of the notebooks that are handed out and have no points

    @property
    def handout(self) -> Notebook:
        return Notebook(tuple(each.cell for own in self.notebooks for each in own.cells))

    def restore(self, notebooks: Mapping[str, Notebook]) -> tuple[Notebook, list[tuple[str, int]]]:
        """Join a student's notebooks, which are keyed by the names of these, into one.

        Also returns, for each of its cells, the notebook and the number that it had there.
        """
        cells, places = list[Cell](), []
        for own in self.notebooks:
            for cell in own.restore(notebooks[own.name]) if own.name in notebooks else ():
                places.append((own.name, cell.number))
                label = str(cell.number or f"{cell.grade_id} (put back)")
                label += f" of {own.name}" if self.notebooks[1:] else ""
                cells.append(replace(cell, number=len(places), label=label, file=own.name))
        python = max((each.python for each in notebooks.values()), default=())
        return Notebook(tuple(cells), python=python), places


def _keys(cell: Cell, names: set[str] | frozenset[str]) -> list[tuple[int, str]]:
    """What a cell can be known by, each with its weight."""
    keys = [(_BY_ID, cell.grade_id), (_BY_TEXT, cell.source.strip())]
    return [key for key in keys if key[1]] + [(_BY_NAME, name) for name in names]


def _as_handed_out(cell: Cell, given: HandoutCell) -> Cell:
    original = given.cell
    cell = replace(cell, origin=original.number, checks=original.checks)
    if given.role is Role.TEST:  # its text is only ever shown
        return replace(cell, kind=TEST)
    if given.role is Role.READ_ONLY:
        ran_cleanly = cell.ran_cleanly and cell.source == original.source
        return replace(cell, kind=original.kind, source=original.source, ran_cleanly=ran_cleanly)
    is_retyped = given.role is Role.ANSWER and cell.grade_id == original.grade_id != ""
    return replace(cell, kind=original.kind) if is_retyped and cell.kind != "skipped" else cell
