"""Answer variants: right and wrong answers that an author writes to check the tests with.

Each is a file, reference/<assignment>/<kind>/<question>/<name>.py. It is run right after the
question's solution, and redefines the names that it answers differently.
"""

import ast
from dataclasses import dataclass
from importlib.util import decode_source
from typing import Literal

from autograder.course.assignment import Assignment
from autograder.errors import UserError

Kind = Literal["right", "mistakes", "unlisted"]


@dataclass(frozen=True)
class AnswerVariant:
    kind: Kind
    question: str
    name: str
    source: str
    hint: str


def answer_variants(assignment: Assignment, kind: Kind) -> list[AnswerVariant]:
    found = []
    for path in sorted(assignment.root.glob(f"reference/{assignment.name}/{kind}/*/*.py")):
        try:
            module = ast.parse(source := decode_source(path.read_bytes()))
        except (SyntaxError, ValueError) as error:
            raise UserError(f"{path} is not valid Python: {error}.") from None
        functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
        docstrings = [ast.get_docstring(module), *map(ast.get_docstring, functions), ""]
        hint = " ".join(next(text for text in docstrings if text is not None).split())
        found.append(AnswerVariant(kind, path.parent.name, path.stem, source, hint))
    return found
