"""Which cells answer which question. This is for people to read: no test uses it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from autograder.notebook import Cell, Notebook

_DEFINITION = re.compile(r"^(?:def|class)\s+(\w+)|^(\w+)\s*=", re.MULTILINE)
_CHECK = re.compile(r"""^[ \t]*grader\.check\(['"](.+?)['"]\)[ \t]*$""", re.MULTILINE)
_BEGIN, _END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"  # otter's, around a manual one
_PLACEHOLDER = "_Type your answer here, replacing this text._"
_PLUMBING = "import otter", "grader = otter.", "grader.check", "grader.export"
_MAX_CHECKS = 20  # in one cell


def defined_in(source: str) -> set[str]:
    return set(map("".join, _DEFINITION.findall(source)))


@dataclass(frozen=True)
class QuestionSpec:
    """One question, as the solution has it."""

    prompt: str = ""
    solution: str = ""  # the written part, which may say how to mark it
    names: frozenset[str] = frozenset()  # that its code defines
    is_manual: bool = False


@dataclass(frozen=True)
class QuestionLocator:
    parts: Mapping[str, QuestionSpec] = field(default_factory=dict)
    given: frozenset[str] = frozenset()  # the sources of the cells that are nobody's answer
    cues: Mapping[str, str] = field(default_factory=dict)  # from a line of one prompt alone

    def answers(self, notebook: Notebook, questions: list[str]) -> dict[str, list[Cell]]:
        """By the prompts and checks around them or, failing that, by the names they define."""
        placed: dict[str, list[Cell]] = defaultdict(list)
        for question, cell in self._place(notebook):
            placed[question].append(cell)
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

    def _place(self, notebook: Notebook) -> Iterator[tuple[str, Cell]]:
        """Each of the student's own cells with its question, or with "" if it is outside them."""
        unopened = [name for name, part in self.parts.items() if part.is_manual]
        question, loose = "", list[Cell]()
        above = ""  # a manual question's end is invisible, so its answer may go on below that
        for cell in notebook.cells:
            if opened := self._opened_by(cell, unopened):
                yield from (("", each) for each in loose)
                question, loose = opened, []
                above = opened if self.parts[opened].is_manual else ""
                unopened = [name for name in unopened if name != opened]
            if own := self._own(cell):
                yield from [(question or above, own)] if question or above else ()
                loose += [] if question else [own]
            checks = (*cell.checks, *_CHECK.findall(cell.source))
            yield from ((checked, each) for checked in checks[:_MAX_CHECKS] for each in loose)
            if checks:
                question, loose, above = "", [], above if above in checks else ""
            elif _END in cell.source and not opened:
                question = ""
        yield from (("", each) for each in loose)

    def _opened_by(self, cell: Cell, unopened: list[str]) -> str:
        lines = map(str.strip, cell.source.splitlines() if cell.kind == "markdown" else ())
        cued = next((self.cues[line] for line in lines if line in self.cues), "")
        return cued or (unopened[0] if unopened and _BEGIN in cell.source else "")

    def _own(self, cell: Cell) -> Cell | None:
        source = cell.source.replace(_BEGIN, "").replace(_END, "").strip()
        code = [line for line in source.splitlines() if line and not line.startswith("#")]
        is_otters = code and all(line.startswith(_PLUMBING) for line in code)
        if source in ("", _PLACEHOLDER) or source in self.given or is_otters:
            return None
        return cell if cell.kind == "code" else replace(cell, source=source)
