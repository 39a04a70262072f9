"""An assignment as it was when it was loaded, with judges for just that version of it."""

from functools import lru_cache

from autograder.course import config
from autograder.course.assignment import Assignment
from autograder.gradebook.store import FILENAME, Gradebook, Key
from autograder.gradebook.update import Grading
from autograder.gradebook.work import Shelf
from autograder.grading.cache_keys import fingerprint
from autograder.grading.local import Job, LocalBackend
from autograder.results import Result


class Bench:
    def __init__(self, assignment: Assignment, gradebook: Gradebook, *, confined: bool) -> None:
        job = Job(assignment, (assignment.root / FILENAME,), confined)
        self.assignment, self.edition = assignment, fingerprint(Job(assignment))
        self.judges = LocalBackend(job)
        self.grading = Grading(gradebook, job, self.judges)
        self.shelf = Shelf(assignment, gradebook.files)
        self.draw = lru_cache(32)(self._draw)
        self._gradebook = gradebook

    def grade(self, key: Key) -> bool:
        """Whether it now has a result that is no fault of the grader's."""
        grading = self.grading
        grading.prepare()
        grading.settle(key)
        if not grading.is_closed:
            self._gradebook.finish_run([], [key], grading.version, self.edition)
        return self._gradebook.result(*key, grading.version) is not None

    def check(self, key: Key) -> Result:
        return self.judges.grade(self.shelf.work(key, []).submission, purpose="check")

    def _draw(self, key: Key) -> Result:
        return self.judges.grade(self.shelf.work(key, []).submission, purpose="draw")


def file_times(assignment: Assignment) -> list[tuple[object, ...]]:
    """Changes when a file that the assignment was loaded from does."""
    data = [assignment.master.path.parent / name for name in assignment.data]
    paths = [assignment.root / config.FILENAME, assignment.handout, *assignment.sources, *data]
    return [(path, path.stat().st_mtime_ns) for path in paths if path.exists()]
