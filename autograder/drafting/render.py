"""Writes a draft out: the master notebook, and the file of hidden tests."""

import re
import textwrap
from typing import Any

import nbformat
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from autograder.course.formats.otter.api import KERNEL, with_ids
from autograder.drafting.draft import DraftTest
from autograder.drafting.questions import Question

_TEXT_BLOCK = re.compile(r"#+\s*BEGIN SOLUTION\b(.*?)(?:#+\s*END SOLUTION\b|\Z)", re.I | re.S)
_TEXT_MARK = re.compile(r"#+\s*SOLUTION\b:?")
_OPENING_MARK = re.compile(rf"^\s*{_TEXT_MARK.pattern}(?=\s*\S)", re.MULTILINE)
_HELPERS = "assert_choice", "assert_close", "assert_same_plot", "vary"
_PLOT_CHECK = "def test_plot():\n    pass  # this marks the place at which the plot is graded"
_LOAD = '''

def load(name):
    """An argument that the notebook passed, as it was saved when this file was drafted."""
    return pd.read_pickle(Path(__file__).parent / "inputs" / f"{name}.pickle")
'''


def master_document(solved: Any, questions: list[Question], files: list[str]) -> Any:
    """Copy the solved notebook, less its outputs, with otter's markers around each question."""
    config = {"show_question_points": True, "export_cell": False, "tests": {"ok_format": False}}
    cells = [_marker("ASSIGNMENT CONFIG", config | ({"files": files} if files else {}))]
    by_number = {question.cell.number: question for question in questions}
    for number, cell in enumerate(solved.cells, 1):
        if cell.cell_type == "code":
            cell = new_code_cell(cell.source, metadata=cell.metadata)
        if question := by_number.get(number):
            has_prompt = cells[-1].cell_type == "markdown"
            cells += _question_cells(question, [cells.pop()] if has_prompt else [], cell)
        else:
            cells.append(cell)
    document = {"cells": cells, "metadata": {"kernelspec": KERNEL}, "nbformat": 4}
    return nbformat.from_dict(with_ids(document))


def _question_cells(question: Question, prompt: list[Any], answer: Any) -> list[Any]:
    source, added = question.cell.source, _requests(question)
    if question.cell.kind == "markdown":
        added, source = _split_text(source)
    answer.source = source
    if added or not prompt:
        prompt.append(new_markdown_cell(added or "Complete the cell below."))
    settings = {"points": 0} if question.tests else {"manual": True, "points": 1}
    checks = [new_code_cell(_public_check(test)) for test in question.tests]
    return [
        _marker("BEGIN QUESTION", {"name": question.name} | settings),
        *prompt,
        *_block("SOLUTION", [answer]),
        *(_block("TESTS", checks) if checks else ()),
        _marker("END QUESTION"),
    ]


def _requests(question: Question) -> str:
    sentences = [f"Define {', '.join(question.requests)}."] if question.requests else []
    if any(not test.check for test in question.tests):
        sentences.append("The plot that is graded is the last one above the check.")
    return " ".join(sentences)


def _split_text(source: str) -> tuple[str, str]:
    """Split a marked text cell into what students see and the model answer."""
    prompt, answer = _TEXT_BLOCK.sub("", source), "\n\n".join(_TEXT_BLOCK.findall(source))
    if not answer and (found := _OPENING_MARK.search(source)):
        prompt, answer = source[: found.start()], source[found.end() :]
    if _TEXT_MARK.search(prompt):  # a mark at the end of a line makes the whole cell the answer
        return "", _TEXT_MARK.sub("", source).strip()
    return prompt.strip(), answer.strip()


def _block(kind: str, cells: list[Any]) -> list[Any]:
    return [_marker(f"BEGIN {kind}"), *cells, _marker(f"END {kind}")]


def _marker(text: str, settings: dict[str, Any] | None = None) -> Any:
    lines = yaml.safe_dump(settings, sort_keys=False, allow_unicode=True) if settings else ""
    return new_raw_cell(f"# {text}\n{lines}".strip())


def _public_check(test: DraftTest) -> str:
    if not test.check:
        return _PLOT_CHECK
    return f"def test_{test.subject}({test.subject}):\n{_indented(test.check)}"


def hidden_tests(questions: list[Question]) -> str:
    functions = "".join(_test(each, test) for each in questions for test in each.tests)
    load = _LOAD if "load(" in functions else ""
    code = load + functions
    helpers = [name for name in _HELPERS if f"{name}(" in code]
    paragraphs = [
        '"""Drafted from the solution. Read each test, and change its points, title and inputs."""',
        "from pathlib import Path" if load else "",
        "import numpy as np\n" * ("np." in code)
        + "import pandas as pd\n" * ("pd." in code)
        + "import pytest",
        f"from autograder import {', '.join(helpers)}" if helpers else "",
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n" + code


def _test(question: Question, test: DraftTest) -> str:
    is_alone = len(question.tests) == 1 or test.subject == question.name
    name = question.name if is_alone else f"{question.name}_{test.subject}"
    body = _indented([f'"""{test.title}"""', *test.body])
    fixtures = [each for each in ("student", "reference", "rng") if re.search(rf"\b{each}\b", body)]
    marker = f'@pytest.mark.question("{question.name}", points=1)'
    return f"\n\n{marker}\ndef test_{name}({', '.join(fixtures)}):\n{body}\n"


def _indented(lines: list[str]) -> str:
    return textwrap.indent("\n".join(lines), "    ")
