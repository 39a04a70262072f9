"""What the commands that can change grades share: grade the queue, write reports, list changes."""

import contextlib
import getpass
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from autograder.cli.terminal import say, shown
from autograder.course.assignment import Assignment
from autograder.gradebook.book import AssignmentBook
from autograder.gradebook.report_folders import grades_for_folder
from autograder.gradebook.store import FILENAME, Gradebook
from autograder.grading.backend import GradingBackend
from autograder.grading.local import LocalBackend
from autograder.grading.service import GradingService
from autograder.installation import require_extra
from autograder.judge.job import Job
from autograder.lms.summary import changes_after
from autograder.reports.folder import write_reports
from autograder.sandbox.client import Fallback
from autograder.sandbox.forkserver import ForkServer


@dataclass(frozen=True)
class Options:
    out: Path | None = None
    jobs: int | None = None
    confined: bool = True
    scheduler: str | None = None
    judge: ForkServer | None = None  # if one has been launched already
    gradebook: Path | None = None
    fallback: Fallback = "refuse"


class Run:
    """One command's work on one assignment."""

    def __init__(self, service: GradingService, out: Path) -> None:
        self.service, self.book, self.out = service, service.book, out
        self.actor = getpass.getuser()
        self._unfinished = {
            each.event for each in self.book.gradebook.queue.entries(self.book.name)
        }

    def finish(self, senders: Iterable[int] | None = None) -> None:
        """Grade what is queued, and write the reports. `senders` join those in the folder."""
        self.book.catch_up()
        with _progress() as bar:
            task = bar.add_task(self.book.name, total=None)
            self.service.drain(lambda done, total: bar.update(task, completed=done, total=total))
        write_reports(grades_for_folder(self.book, self.out, senders), self.out)

    def print_ending(self) -> None:
        say(changes_after(self.book, self.book.opened_after, self._unfinished))
        print(f"Wrote grades.csv, report.html and feedback/ in {shown(self.out)}")


@contextlib.contextmanager
def start(assignment: Assignment, options: Options, private: Iterable[Path] = ()) -> Iterator[Run]:
    """`private` are folders that students' code must not read, besides the course's."""
    out = options.out or assignment.results
    path = options.gradebook or assignment.root / FILENAME
    out.mkdir(parents=True, exist_ok=True)  # find out now if it cannot be
    with contextlib.closing(Gradebook(path)) as gradebook:
        book = AssignmentBook(gradebook, assignment)
        hidden = tuple(each.resolve() for each in (*private, out, path))
        job = Job(book.assignment, hidden, options.confined, options.fallback)
        service = GradingService(book, _backend(job, options), confined=options.confined)
        with contextlib.closing(service):
            yield Run(service, out)


@contextlib.contextmanager
def changing(assignment: Assignment, options: Options) -> Iterator[Run]:
    """Like `start`, for a command that ends with the reports and the list of changes."""
    with start(assignment, options) as run:
        run.book.require_work()
        yield run
        run.finish()
        run.print_ending()


def _backend(job: Job, options: Options) -> GradingBackend:
    if not options.scheduler:
        return LocalBackend(job, options.jobs, options.judge)
    require_extra("cluster", "distributed", "--scheduler")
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
