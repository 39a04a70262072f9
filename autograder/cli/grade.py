"""`grade`: from paths to reports, with progress and a summary in the terminal."""

import contextlib
import os
import statistics
from dataclasses import dataclass, replace
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from autograder.batch.judges import Job
from autograder.course.config import LimitSettings
from autograder.course.layout import Assignment
from autograder.gradebook.store import Gradebook
from autograder.gradebook.update import ClassResults, update
from autograder.reports import words
from autograder.reports.folder import write_reports
from autograder.results import printable
from autograder.submissions.discover import discover

_MAX_CONCERNS = 20


@dataclass(frozen=True)
class Options:
    out: Path
    gradebook: Path
    jobs: int | None = None
    seconds: float | None = None
    confined: bool = True


def grade_class(assignment: Assignment, paths: list[Path], options: Options) -> ClassResults:
    name = assignment.name
    limits = LimitSettings(seconds=options.seconds).over(assignment.limits)
    private = tuple(path.resolve() for path in (*paths, options.out, options.gradebook))
    job = Job(replace(assignment, limits=limits), private, options.confined)
    deliveries = discover(paths, name, ignore=options.out.resolve())
    options.out.mkdir(parents=True, exist_ok=True)  # find out now if it cannot be
    with contextlib.closing(Gradebook(options.gradebook)) as gradebook, _progress() as bar:
        task = bar.add_task(name, total=len(deliveries))
        graded = update(
            gradebook,
            job,
            deliveries,
            jobs=options.jobs or _cores(),
            progress=lambda: bar.advance(task),
        )
    write_reports(graded, options.out)
    return graded


def print_summary(graded: ClassResults, out: Path) -> None:
    results, scores = graded.results, graded.totals
    line = f"{graded.title}: {len(scores)} of {len(results)} scored"
    if scores:
        median, maximum = statistics.median(scores), graded.rubric.out_of
        line += f", median {words.points(median)} of {words.points(maximum)}"
    print(line + (f" ({graded.reused} unchanged since the last run)." if graded.reused else "."))

    if waiting := [each.question for each in graded.rubric.manual]:
        print(f"Waiting for a mark, and not in the totals: {', '.join(waiting)}.")
    concerns = [(s, r, why) for s, r in results.items() if (why := words.concern(r))]
    concerns.sort(
        key=lambda concern: (concern[1].score() is not None, concern[1].status == "graded")
    )
    if concerns:
        print("Needs a look:")
    for student, result, why in concerns[:_MAX_CONCERNS]:
        print(" ", printable(" ".join(f"{student} ({result.status}): {why}".split()), 200))
    if len(concerns) > _MAX_CONCERNS:
        print(f"  and {len(concerns) - _MAX_CONCERNS} more, in the class report.")
    for line in words.tally(results.values()):
        print(" ".join(line.split()))
    shown = out.relative_to(Path.cwd()) if out.is_relative_to(Path.cwd()) else out
    print(f"Wrote grades.csv, report.html and feedback/ in {shown}")


def _progress() -> Progress:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn()
    return Progress(
        *columns,
        TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    )


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
