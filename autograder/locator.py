"""Finds the cells that answer each question, to show them to people. No test depends on it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from autograder.notebook import Cell, Notebook, defined_in

_CHECK = re.compile(r"""^[ \t]*grader\.check\(['"](.+?)['"]\)[ \t]*$""", re.MULTILINE)
_BEGIN, _END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"  # otter's, around a manual one
_POINTS = re.compile(r"\n\n_Points:_ [\d.]+$")  # which otter adds to a prompt
_PLACEHOLDER = "_Type your answer here, replacing this text._"
_PLUMBING = "import otter", "grader = otter.", "grader.check", "grader.export"
_MAX_CHECKS = 20  # in one cell


@dataclass(frozen=True)
class QuestionSpec:
    """One question, as the solution has it."""

    prompt: str = ""
    solution: str = ""  # the written part, which may say how to mark it
    names: frozenset[str] = frozenset()  # the names that its code defines
    is_manual: bool = False


@dataclass
class _Section:
    """The student's cells from one prompt or check to the next."""

    question: str = ""  # whose prompt begins it, if any
    is_open: bool = False  # whether that question's end marker is still to come
    inside: list[Cell] = field(default_factory=list)  # the cells above the end marker
    outside: list[Cell] = field(default_factory=list)  # the cells below it
    checks: tuple[str, ...] = ()  # the questions that its last cell checks


@dataclass(frozen=True)
class QuestionLocator:
    parts: Mapping[str, QuestionSpec] = field(default_factory=dict)
    given: frozenset[str] = frozenset()  # the sources of the handout's cells that are not answers
    cues: Mapping[str, str] = field(default_factory=dict)  # a unique prompt line: its question

    def answers(self, notebook: Notebook, questions: list[str]) -> dict[str, list[Cell]]:
        """Find each question's cells by the prompts and checks around them, or by their names."""
        placed = self._place(notebook)
        defines = {cell: defined_in(cell.source) for cell in notebook.code}
        found = {}
        for question in questions:
            part = self.parts.get(question, QuestionSpec())
            cells = [cell for cell in placed[question] if part.is_manual or cell.kind == "code"]
            names = {question} if cells else {question, *part.names}
            cells += [cell for cell in defines if not names.isdisjoint(defines[cell])]
            cells = cells or (placed[""] if part.is_manual else [])
            found[question] = sorted({c.number: c for c in cells}.values(), key=lambda c: c.number)
        return found

    def unanswered(self, notebook: Notebook) -> tuple[str, ...]:
        """The hand-marked questions that score 0 with no marker. In otter there are none."""
        return ()

    def _place(self, notebook: Notebook) -> dict[str, list[Cell]]:
        """Group the student's own cells by question. Those of no question are under ""."""
        placed: dict[str, list[Cell]] = defaultdict(list)
        for section in self._sections(notebook):
            placed[section.question] += section.inside
            # The end marker is invisible in Jupyter, so a written answer may go on below it.
            if section.question and self.parts[section.question].is_manual:
                placed[section.question] += section.outside
            for question in section.checks or ("",):
                placed[question] += section.outside
        return placed

    def _sections(self, notebook: Notebook) -> list[_Section]:
        """Split the notebook before each prompt and after each check."""
        unopened = [name for name, part in self.parts.items() if part.is_manual]
        sections = [_Section()]
        for cell in notebook.cells:
            if opened := self._opened_by(cell, unopened):
                sections.append(_Section(opened, is_open=True))
                unopened = [name for name in unopened if name != opened]
            section = sections[-1]
            if own := self.own_part(cell):
                cells = section.inside if section.is_open else section.outside
                cells.append(own)
            if checks := (*cell.checks, *_CHECK.findall(cell.source)):
                section.checks = checks[:_MAX_CHECKS]
                sections.append(_Section(section.question if section.question in checks else ""))
            elif _END in cell.source and not opened:
                section.is_open = False
        return sections

    def _opened_by(self, cell: Cell, unopened: list[str]) -> str:
        """Name the question whose prompt this cell is, or return ""."""
        lines = map(str.strip, cell.source.splitlines() if cell.kind == "markdown" else ())
        cued = next((self.cues[line] for line in lines if line in self.cues), "")
        return cued or (unopened[0] if unopened and _BEGIN in cell.source else "")

    def own_part(self, cell: Cell) -> Cell | None:
        """Return the cell without otter's markers, or None if the student wrote none of it."""
        source = cell.source.replace(_BEGIN, "").replace(_END, "").strip()
        source = _POINTS.sub("", source)
        code = [line for line in source.splitlines() if line and not line.startswith("#")]
        is_otters = code and all(line.startswith(_PLUMBING) for line in code)
        if source in ("", _PLACEHOLDER) or source in self.given or is_otters:
            return None
        return cell if cell.kind == "code" else replace(cell, source=source)
