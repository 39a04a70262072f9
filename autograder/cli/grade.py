"""`grade`: from paths to reports, with progress and a summary in the terminal."""

import contextlib
import os
import statistics
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from autograder.cli.terminal import say, shown
from autograder.course.assignment import Assignment
from autograder.course.config import LimitSettings
from autograder.course.requirements import not_installed
from autograder.errors import UserError
from autograder.gradebook.derive import derive, results_that_count
from autograder.gradebook.standing import ClassResults
from autograder.gradebook.store import Gradebook
from autograder.gradebook.update import update
from autograder.gradebook.work import Shelf
from autograder.grading.backend import GradingBackend
from autograder.grading.cache_keys import fingerprint
from autograder.grading.local import Job, LocalBackend
from autograder.lms import summary
from autograder.lms.interface import Roster
from autograder.lms.matching import dated, match_class
from autograder.lms.systems import READERS
from autograder.reports import text, words
from autograder.reports.folder import has_page, write_reports
from autograder.reports.score import score_report
from autograder.results import printable
from autograder.sandbox.client import Fallback
from autograder.sandbox.forkserver import ForkServer
from autograder.submissions.discovery import discover

_MAX_CONCERNS = 20


@dataclass(frozen=True)
class Options:
    out: Path
    gradebook: Path
    jobs: int | None = None
    seconds: float | None = None
    confined: bool = True
    roster: Roster | None = None
    scheduler: str | None = None
    judge: ForkServer | None = None  # if one has been launched already
    fallback: Fallback = "refuse"


def grade_class(assignment: Assignment, paths: list[Path], options: Options) -> ClassResults:
    name = assignment.name
    limits = LimitSettings(seconds=options.seconds).over(assignment.limits)
    deliveries = discover(paths, assignment.signature, Path(os.path.abspath(options.out)), READERS)
    private = tuple(path.resolve() for path in (*paths, options.out, options.gradebook))
    for path in private[: len(paths)]:
        if path == options.out.resolve() or assignment.master.path.is_relative_to(path):
            raise UserError(
                f"{path} holds the assignment or its results, which are nobody's submission. "
                "Put the submissions in a folder of their own."
            )
    job = Job(replace(assignment, limits=limits), private, options.confined, options.fallback)
    if absent := not_installed(assignment.master):
        print(f"The assignment lists packages that are not installed: {', '.join(absent)}.")
    if options.roster:
        deliveries = dated(deliveries, options.roster, assignment)
    given = {delivery.student for delivery in deliveries}
    options.out.mkdir(parents=True, exist_ok=True)  # find out now if it cannot be
    with contextlib.closing(Gradebook(options.gradebook)) as gradebook, _progress() as bar:
        task = bar.add_task(name, total=len(deliveries))
        reused = update(
            gradebook,
            job,
            _panel(job, options),
            deliveries,
            edition=fingerprint(Job(assignment)),
            progress=lambda: bar.advance(task),
        )
        # Grading one late student must not drop the rest of the class from the same folder.
        shelf = Shelf(assignment, gradebook.files)
        reported = derive(gradebook, shelf, lambda s: s in given or has_page(options.out, s))
        write_reports(reported, options.out)
        graded = replace(derive(gradebook, shelf, given.__contains__), reused=reused)
        bar.stop()
        if len(given) == 1:
            print(text.score_report(score_report(graded, *given)), end="\n\n")
    return graded


def print_summary(graded: ClassResults, out: Path) -> None:
    results, scores = graded.results, graded.totals
    line = f"{graded.title}: {len(scores)} of {len(results)} scored"
    if scores:
        median, maximum = statistics.median(scores), graded.out_of
        line += f", median {words.points(median)} of {words.points(maximum)}"
    print(line + (f" ({graded.reused} unchanged since the last run)." if graded.reused else "."))

    scored = [each for each in graded.standings.values() if each.total is not None]
    if waiting := dict.fromkeys(question for each in scored for question in each.waiting):
        print(f"Waiting for a mark, and not in the totals: {', '.join(waiting)}.")
        print("Mark them in `autograder serve`, or in a copy of grades.csv for `autograder mark`.")
    concerns = [(s, graded.standings[s], why) for s, why in words.concerns(graded).items()]
    if concerns:
        print("Needs a look:")
    for student, standing, why in concerns[:_MAX_CONCERNS]:
        print(" ", printable(" ".join(f"{student} ({standing.status}): {why}".split()), 200))
    if len(concerns) > _MAX_CONCERNS:
        print(f"  and {len(concerns) - _MAX_CONCERNS} more, in the class report.")
    for line in (*words.tally(results.values()), *graded.remarks):
        print(" ".join(line.split()))
    print(f"Wrote grades.csv, report.html and feedback/ in {shown(out)}")


def print_attendance(roster: Roster, assignment: Assignment) -> None:
    matching = match_class(roster, results_that_count(assignment), assignment)
    say(summary.listed("Did not submit", matching.absent), summary.unmatched(matching))


def _panel(job: Job, options: Options) -> GradingBackend:
    if not options.scheduler:
        return LocalBackend(job, options.jobs, options.judge)
    if not find_spec("distributed"):
        raise UserError("--scheduler needs Dask. Run: pip install 'sealed-autograder[cluster]'")
    from autograder.grading.cluster.client import Cluster

    return Cluster(job, options.scheduler, options.jobs)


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
