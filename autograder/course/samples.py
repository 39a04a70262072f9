"""An invented class: the handout filled in rightly, wrongly, messily, or not at all."""

import json
from dataclasses import dataclass
from enum import Enum

from autograder.course.layout import Assignment

# Cells that honest students leave above a right answer.
_MESS = {
    "colab": "from google.colab import drive\ndrive.mount('/content/drive')\n!pip install seaborn",
    "crash": "import os\nos._exit(1)",
    "endless_loop": "while True:\n    pass",
    "syntax_error": "print('checking my work'",
}


class Deserves(Enum):
    FULL = "full marks"
    LESS = "less than full marks"
    ZERO = "zero"
    NO_SCORE = "no score"

    def is_met_by(self, score: float | None, maximum: float) -> bool:
        if score is None:
            return self is Deserves.NO_SCORE
        met = {"FULL": score == maximum, "LESS": score < maximum, "ZERO": score == 0}
        return met.get(self.name, False)


@dataclass(frozen=True)
class Sample:
    student: str
    content: bytes
    deserves: Deserves


def sample_class(assignment: Assignment) -> list[Sample]:
    right = answers(assignment, "right")
    good = next(iter(right.values()))
    work = {
        **{f"right_{name}": ([code], Deserves.FULL) for name, code in right.items()},
        **{f"messy_{name}": ([cell, good], Deserves.FULL) for name, cell in _MESS.items()},
        **{f"wrong_{n}": ([c], Deserves.LESS) for n, c in answers(assignment, "mistakes").items()},
        "broken_answer": ([good.replace("):\n", ")\n", 1)], Deserves.ZERO),
    }
    handout = assignment.handout.read_bytes()
    return [
        *(Sample(name, filled_in(assignment, *cells), due) for name, (cells, due) in work.items()),
        Sample("blank", handout, Deserves.ZERO),
        Sample("broken_file", handout[: len(handout) // 2], Deserves.NO_SCORE),
    ]


def answers(assignment: Assignment, kind: str) -> dict[str, str]:
    """The code in reference/<assignment>/<kind>/, by file."""
    paths = sorted((assignment.master.path.parent / kind).glob("*.py"))
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}


def filled_in(assignment: Assignment, *sources: str) -> bytes:
    """The handout, with these cells in place of its first answer cell."""
    document = json.loads(assignment.handout.read_bytes())
    cells = document["cells"]
    at = next(
        n for n, c in enumerate(cells) if "otter_answer_cell" in c["metadata"].get("tags", ())
    )
    cells[at : at + 1] = [
        cells[at] | {"source": source, "id": f"answer-{n}"} for n, source in enumerate(sources)
    ]
    return json.dumps(document, indent=1).encode()
