"""Finds the code that a cell marks as the solution, and replaces it with placeholders.

    total = sum(prices)  # SOLUTION     marks the whole statement, on whichever line it stands
    # BEGIN SOLUTION ... # END SOLUTION marks the lines between them
    # SOLUTION                          on a line of its own, marks the rest of its block

With `NO PROMPT` after a mark, no placeholder is left. otter does this job a line at a time, which
leaves the other lines of a long statement in the handout.
"""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.course.cell_code import line_range, parse_cell

_BEGIN = re.compile(r"#+\s*BEGIN SOLUTION\b", re.IGNORECASE)
_END = re.compile(r"#+\s*END SOLUTION\b", re.IGNORECASE)
_MARK = re.compile(r"#+\s*SOLUTION\b")


class BadMark(ValueError):
    """The message is written to follow the place of the cell or file."""


@dataclass(frozen=True)
class Region:
    lines: range  # indexes, from 0
    placeholder: tuple[str, ...]  # the lines that students get instead


def has_marks(source: str) -> bool:
    return any(pattern.search(source) for pattern in (_BEGIN, _END, _MARK))


def strip(source: str) -> str:
    """Return the code as students get it."""
    lines = source.split("\n")
    for region in reversed(regions(source)):
        lines[region.lines.start : region.lines.stop] = region.placeholder
    return "\n".join(lines)


def marked_statements(source: str) -> list[ast.stmt]:
    """List the cell's top-level statements that are marked, or have marked code inside."""
    marked = {index for region in regions(source) for index in region.lines}
    module = parse_cell(source)
    return [each for each in module.body if marked & set(line_range(each))] if module else []


def regions(source: str) -> list[Region]:
    """List the marked parts in order. None overlaps another."""
    lines = source.split("\n")
    found = list(_blocks(lines))
    for index, line in enumerate(lines):
        if _MARK.search(line) and not any(index in region.lines for region in found):
            found.append(_marked_by(index, source))
    merged: list[Region] = []
    for region in sorted(found, key=lambda each: (each.lines.start, -each.lines.stop)):
        if merged and region.lines.start < merged[-1].lines.stop:
            outer = merged.pop()
            stop = max(outer.lines.stop, region.lines.stop)
            region = Region(range(outer.lines.start, stop), outer.placeholder)
        merged.append(region)
    return merged


def _blocks(lines: list[str]) -> Iterator[Region]:
    first = None
    for index, line in enumerate(lines):
        if _BEGIN.search(line):
            if first is not None:
                break
            first = index
        elif _END.search(line):
            if first is None:
                raise BadMark(f"line {index + 1}: `# END SOLUTION` has no `# BEGIN SOLUTION`.")
            yield _region(range(first, index + 1), lines[first], _indent(lines[first]) + "...")
            first = None
    if first is not None:
        raise BadMark(f"line {first + 1}: `# BEGIN SOLUTION` has no `# END SOLUTION`.")


def _marked_by(index: int, source: str) -> Region:
    """Find what the `# SOLUTION` on the line at `index` marks."""
    lines = source.split("\n")
    mark = lines[index]
    if (module := parse_cell(source)) is None:
        if source.lstrip().startswith("%%"):  # another language, whose statements we cannot find
            first = next(n for n, line in enumerate(lines) if line.strip()) + 1
            return _region(range(first, len(lines)), mark, "...")
        raise BadMark(f"line {index + 1}: the code around this `# SOLUTION` is not valid Python.")
    statement = _statement_at(index, module, lines)
    is_alone = mark.lstrip().startswith("#")
    if is_alone and (statement is None or hasattr(statement, "body")):
        return _region(_rest_of_block(index, module, lines), mark, _indent(mark) + "...")
    assert statement
    span = line_range(statement)
    return _region(span, mark, _placeholder(statement, source, _indent(lines[span.start])))


def _statement_at(index: int, module: ast.Module, lines: list[str]) -> ast.stmt | None:
    """Find the innermost statement that covers this line and begins a line itself."""
    found = None
    for node in ast.walk(module):
        if isinstance(node, ast.stmt) and index in line_range(node):
            line = lines[node.lineno - 1]
            is_elif = line.lstrip().startswith("elif") and isinstance(node, ast.If)
            if node.col_offset == len(_indent(line)) and not is_elif:
                found = node
    if found is None and not lines[index].lstrip().startswith("#"):
        raise BadMark(f"line {index + 1}: put the marked statement on a line of its own.")
    return found


def _rest_of_block(index: int, module: ast.Module, lines: list[str]) -> range:
    """From a comment to the end of the statements below it that are indented at least as far."""
    statements = (node for node in ast.walk(module) if isinstance(node, ast.stmt))
    stop = index
    for span in sorted(map(line_range, statements), key=lambda span: span.start):
        if span.start > index:
            if len(_indent(lines[span.start])) < len(_indent(lines[index])):
                break
            stop = max(stop, span.stop)
    if stop == index:
        raise BadMark(f"line {index + 1}: this `# SOLUTION` has no code beside or below it.")
    return range(index, stop)


def _placeholder(statement: ast.stmt, source: str, indent: str) -> str:
    """Keep only what says where the answer goes: an assignment's target, or a signature."""
    match statement:
        case ast.Assign([ast.Tuple(parts) | ast.List(parts)]):
            names = ", ".join(map(ast.unparse, parts))
            return f"{indent}{names} = {', '.join(['...'] * len(parts))}"
        case ast.Assign(targets) if all(map(_is_plain_target, targets)):
            names = " = ".join(ast.get_source_segment(source, each) or "" for each in targets)
            return f"{indent}{names} = ..."
        case ast.AnnAssign(ast.Name(name), annotation):
            return f"{indent}{name}: {ast.unparse(annotation)} = ..."
        case ast.Return():
            return f"{indent}return ..."
        case ast.FunctionDef(name, arguments):
            return f"{indent}def {name}({ast.unparse(arguments)}):\n{indent}    ..."
    return f"{indent}..."


def _is_plain_target(target: ast.expr) -> bool:
    """Whether it holds no logic, as the condition in `table.loc[table.age < 0] = 0` is."""
    plain = ast.Name, ast.Attribute, ast.Subscript, ast.Constant, ast.Tuple, ast.expr_context
    return all(isinstance(node, plain) for node in ast.walk(target))


def _region(lines: range, mark: str, placeholder: str) -> Region:
    return Region(lines, () if "NO PROMPT" in mark.upper() else tuple(placeholder.split("\n")))


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
