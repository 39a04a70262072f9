"""Whether the students' copy is up to date, and holds nothing that it should not."""

import re
from collections.abc import Iterator

from autograder import notebook
from autograder.course.assignment import Assignment
from autograder.course.variants import answer_variants
from autograder.files import files_under

_SOLUTION = re.compile(
    r"# ?BEGIN SOLUTION[^\n]*\n((?s:.*?))# ?END SOLUTION|^(.*\S) *# ?SOLUTION\b", re.MULTILINE
)
_HIDDEN_CASE = re.compile(r"hidden=True|'hidden': True|^#.*\bHIDDEN\b", re.MULTILINE)
_PYTEST_FUNCTION = re.compile(r"^ *def test_.*\n(?:(?: +.*)?\n)+", re.MULTILINE)
_TELLING = 12  # characters: shorter code, such as `n = 3`, can stand in a handout by chance


def faults(assignment: Assignment, fresh: dict[str, bytes]) -> Iterator[str]:
    """`fresh` is what `release` would write now."""
    folder = assignment.handout.parent
    for name, content in fresh.items():
        if not (folder / name).is_file() or (folder / name).read_bytes() != content:
            yield f"The handout's {name} is out of date. Run `autograder release`."
    present = {str(path.relative_to(folder)): path.read_bytes() for path in files_under(folder)}
    secrets = list(_secrets(assignment))
    for name, content in (present | fresh).items():
        text = _text(name, content)
        lines = set(_lines(text))
        for what, code in secrets:
            if len("".join(own := _lines(code))) >= _TELLING and lines.issuperset(own):
                yield f"The handout's {name} holds {what}: `{own[0]}`."
        if _SOLUTION.search(text):
            yield (
                f"The handout's {name} has a solution that was not removed. "
                "Put its cell between `# BEGIN SOLUTION` and `# END SOLUTION` raw cells."
            )
        if _HIDDEN_CASE.search(text):
            yield f"The handout's {name} holds one of otter's hidden cases."


def _secrets(assignment: Assignment) -> Iterator[tuple[str, str]]:
    assert assignment.master.solution
    for cell in assignment.master.solution.code:
        for found in _SOLUTION.findall(cell.source):
            yield f"the solution in cell {cell.number}", "".join(found)
    for answer in answer_variants(assignment, "right"):
        yield f"the right answer {answer.name}", answer.source
    for path in assignment.tests.rglob("*.py"):
        for function in _PYTEST_FUNCTION.findall(path.read_text(encoding="utf-8") + "\n"):
            yield f"a test from {path.name}", function


def _text(name: str, content: bytes) -> str:
    if name.endswith(".ipynb"):
        try:
            return "\n".join(cell.source for cell in notebook.parse(name, content).cells)
        except notebook.NotANotebook:
            pass
    return content.decode(errors="replace")


def _lines(code: str) -> list[str]:
    lines = (line.partition("#")[0].strip() for line in code.splitlines())
    return [line for line in lines if line]
