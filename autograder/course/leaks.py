"""Finds solutions, right answers and hidden tests in the files that students get."""

import re
from collections.abc import Iterator

from autograder import notebook
from autograder.course.assignment import Assignment
from autograder.course.formats.otter import solution_marks
from autograder.course.variants import answer_variants

_MARKED = re.compile(r"#\s*BEGIN SOLUTION|\S *# ?SOLUTION\b|^# ?SOLUTION *$", re.MULTILINE)
_HIDDEN_CASE = re.compile(r"hidden=True|'hidden': True|^#.*\bHIDDEN\b", re.MULTILINE)
_PYTEST_FUNCTION = re.compile(r"^ *def test_.*\n(?:(?: +.*)?\n)+", re.MULTILINE)
_MIN_ANSWER = 12  # characters: shorter code, such as `n = 3`, can be in a handout by chance
_MIN_PART = 80  # characters: a shorter step of an answer may well be in a worked example


def leaks(assignment: Assignment, files: dict[str, bytes]) -> Iterator[str]:
    """Describe each leak in `files`, which are keyed by their paths from the notebook."""
    secrets = [(what, _lines(code)) for what, code in _secrets(assignment)]
    for name, content in files.items():
        text = _text(name, content)
        lines = set(_lines(text))
        for what, own in secrets:
            if len("".join(own)) >= _MIN_ANSWER and lines.issuperset(own):
                yield f"The handout's {name} holds {what}: `{own[0]}`. Remove that copy of it."
        if _MARKED.search(text):
            yield (
                f"The handout's {name} has a solution that was not removed. "
                "Put its cell between `# BEGIN SOLUTION` and `# END SOLUTION` raw cells."
            )
        if _HIDDEN_CASE.search(text) and not assignment.master.layout:
            yield f"The handout's {name} holds one of otter's hidden cases."


def _secrets(assignment: Assignment) -> Iterator[tuple[str, str]]:
    """Yield a description and the code of everything that students must not get."""
    assert assignment.master.solution
    sources = {f"cell {cell.number}": cell.source for cell in assignment.master.solution.code}
    for name, content in assignment.solution_files.items():
        if name.endswith(".py"):
            sources[name] = content.decode(errors="replace")
    for place, source in sources.items():
        lines, regions = source.split("\n"), solution_marks.regions(source)
        parts = ["\n".join(lines[index] for index in region.lines) for region in regions]
        long_parts = [part for part in parts if len("".join(_lines(part))) >= _MIN_PART]
        for code in dict.fromkeys(["\n".join(parts), *long_parts]):
            yield f"the solution in {place}", code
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
    """The lines without their comments and indentation."""
    lines = (line.partition("#")[0].strip() for line in code.splitlines())
    return [line for line in lines if line]
