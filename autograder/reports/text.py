"""A score report as plain text."""

import textwrap
from collections.abc import Iterable, Iterator

from autograder.reports import words
from autograder.reports.score import ScoreReport, Section
from autograder.reports.words import points
from autograder.results import Failure, Problem, TestResult, printable


def score_report(report: ScoreReport) -> str:
    grade, result = report.grade, report.grade.result
    score = "no score" if grade.total is None else _share(grade.total, grade.out_of)
    blocks = [f"{report.title}, {grade.student}: {score}", *report.notices, report.comment]
    blocks += map(_section, report.sections)
    if result and (aside := [*map(words.note, result.notes), *map(problem, result.problems)]):
        blocks.append(_under("While running your notebook", aside))
    return printable("\n\n".join(filter(None, blocks)), 1_000_000)


def verdict(verdict: TestResult, *, is_repeat: bool = False) -> str:
    failure = verdict.failure
    details = ["For the same reason."] if is_repeat else _details(failure) if failure else []
    heading = f"{words.outcome(verdict)}: {verdict.test.title}"
    return _under(heading, [*details, verdict.remark])


def problem(problem: Problem) -> str:
    places = [f"Cell {each.cell_name}, line {each.line}: {each.code}" for each in problem.frames]
    return "\n".join([*places, problem.message])


def _section(section: Section) -> str:
    score = _share(section.score, section.maximum)
    if section.is_waiting:
        score = f"waiting for a mark, out of {points(section.maximum)}"
    lines = [verdict(each, is_repeat=again) for each, again in words.repeats(section.verdicts)]
    lines += [f"{value:+g} {text}" for value, text in section.reasons]
    lines += [*section.remarks, *(f"From staff: {each}" for each in section.comments)]
    if section.score != section.maximum:
        lines += [_under(f"Your cell {each.name}:", [each.source]) for each in section.cells]
    return _under(f"{section.question}: {score}", lines)


def _details(failure: Failure) -> Iterator[str]:
    yield from (failure.hint and f"Hint: {failure.hint}", failure.message)
    for label, value in words.evidence(failure):
        yield _under(f"{label}:", [value]) if "\n" in value else f"{label}: {value}"
    if failure.problem and failure.problem.frames:
        yield problem(failure.problem)


def _share(score: float | None, maximum: float) -> str:
    return f"{points(score)} / {points(maximum)}"


def _under(heading: str, parts: Iterable[str]) -> str:
    return "\n".join([heading, *(textwrap.indent(part, "  ") for part in parts if part)])
