"""Other answers than the solution's, in reference/<assignment>/<kind>/<question>/<name>.py.

Each is run right after its question's own solution, and redefines what it answers differently.
"""

import ast
from dataclasses import dataclass
from importlib.util import decode_source
from typing import Literal

from autograder.course.assignment import Assignment
from autograder.errors import UserError

Kind = Literal["right", "mistakes", "unlisted"]


@dataclass(frozen=True)
class Alternative:
    kind: Kind
    question: str
    name: str
    source: str
    hint: str


def alternatives(assignment: Assignment, kind: Kind) -> list[Alternative]:
    found = []
    for path in sorted(assignment.root.glob(f"reference/{assignment.name}/{kind}/*/*.py")):
        try:
            module = ast.parse(source := decode_source(path.read_bytes()))
        except (SyntaxError, ValueError) as error:
            raise UserError(f"{path} is not valid Python: {error}.") from None
        functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
        docstrings = [ast.get_docstring(module), *map(ast.get_docstring, functions), ""]
        hint = " ".join(next(text for text in docstrings if text is not None).split())
        found.append(Alternative(kind, path.parent.name, path.stem, source, hint))
    return found
