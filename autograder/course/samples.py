"""An invented class: the handout filled in rightly, wrongly, messily, or not at all."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum

from autograder.course.assignment import Assignment
from autograder.course.variants import AnswerVariant, answer_variants

# Cells that honest students leave above a right answer.
_MESS = {
    "colab": "from google.colab import drive\ndrive.mount('/content/drive')\n!pip install seaborn",
    "crash": "import os\nos._exit(1)",
    "endless_loop": "while True:\n    pass",
    "syntax_error": "print('checking my work'",
}
_RIGHT_STUDENTS, _WRONG_STUDENTS = 2, 3
_CHECK = re.compile(r'grader\.check\("(.*)"\)')


class ExpectedScore(Enum):
    FULL = "full marks"
    LESS = "less than full marks"
    ZERO = "zero"
    NO_SCORE = "no score"

    def is_met_by(self, score: float | None, maximum: float) -> bool:
        if score is None:
            return self is ExpectedScore.NO_SCORE
        met = {"FULL": score == maximum, "LESS": score < maximum, "ZERO": score == 0}
        return met.get(self.name, False)


@dataclass(frozen=True)
class Sample:
    student: str
    content: bytes
    expected: dict[str, ExpectedScore]  # by question


def sample_class(assignment: Assignment) -> list[Sample]:
    handout = assignment.handout.read_bytes()
    questions = list(_answer_cells(handout))
    right, mistakes = answer_variants(assignment, "right"), answer_variants(assignment, "mistakes")
    good, full = pick(right, questions, 0), dict.fromkeys(questions, ExpectedScore.FULL)

    def sample(student: str, answers: dict[str, str], due: ExpectedScore, mess: str = "") -> Sample:
        """Make right work, except for `answers`, each of which should get the score `due`."""
        content = filled_in(handout, good | answers, mess)
        return Sample(student, content, full | dict.fromkeys(answers, due))

    # Each goes wrong from some question on, so no right answer rests on a wrong one.
    tails = [questions[n * len(questions) // _WRONG_STUDENTS :] for n in range(_WRONG_STUDENTS)]
    last = questions[-1]
    return [
        *(
            sample(f"right_{n + 1}", pick(right, questions, n), ExpectedScore.FULL)
            for n in range(_RIGHT_STUDENTS)
        ),
        *(
            sample(f"wrong_{n + 1}", pick(mistakes, tail, n), ExpectedScore.LESS)
            for n, tail in enumerate(tails)
        ),
        *(sample(f"messy_{name}", {}, ExpectedScore.FULL, cell) for name, cell in _MESS.items()),
        sample("broken_answer", {last: f"{good[last]}("}, ExpectedScore.ZERO),
        Sample("blank", handout, dict.fromkeys(questions, ExpectedScore.ZERO)),
        Sample("broken_file", handout[:1000], dict.fromkeys(questions, ExpectedScore.NO_SCORE)),
    ]


def filled_in(handout: bytes, answers: Mapping[str, str], mess: str = "") -> bytes:
    """The handout with these answers, by question, and a cell of `mess` above the first."""
    document = json.loads(handout)
    cells, places = document["cells"], _answer_cells(handout)
    for question, source in answers.items():
        cells[places[question]]["source"] = source
    if mess:
        first = min(places.values())
        cells.insert(first, cells[first] | {"source": mess, "id": "mess"})
    return json.dumps(document, indent=1).encode()


def _answer_cells(handout: bytes) -> dict[str, int]:
    """Map each coded question to the index of its answer cell, the one above its check."""
    sources = ("".join(cell["source"]) for cell in json.loads(handout)["cells"])
    return {check[1]: n - 1 for n, text in enumerate(sources) if (check := _CHECK.fullmatch(text))}


def pick(options: list[AnswerVariant], questions: Iterable[str], n: int) -> dict[str, str]:
    """Choose the nth variant of each question, wrapping around where there are fewer."""
    sources = {q: [each.source for each in options if each.question == q] for q in questions}
    return {question: own[n % len(own)] for question, own in sources.items()}
