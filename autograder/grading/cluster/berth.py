"""One run's place on a worker: a private copy of the assignment, and judges for it."""

import os
import subprocess
import tempfile
import threading
from dataclasses import replace
from pathlib import Path

from autograder.errors import GraderError, UserError
from autograder.files import write_whole
from autograder.grading.local import Job, LocalBackend
from autograder.results import PointScheme, Result, Status
from autograder.submissions.selection import Submission

# A process of its own, so that the folder goes even if the worker is killed. Its input then ends
# without a line, and it gives the judge a moment to notice and stop writing.
_JANITOR = 'trap "" HUP INT TERM; read _ || sleep 1; chmod -R u+rwx "$0"; rm -rf "$0"'
_starting = threading.Lock()  # for the process's environment


class Berth:
    def __init__(
        self, job: Job, files: dict[Path, bytes], scratch: Path, secrets: list[Path]
    ) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="autograder-", dir=scratch)).resolve()
        self._janitor = subprocess.Popen(
            ["sh", "-c", _JANITOR, self._folder],
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        original = job.assignment
        master = replace(original.master, path=self._moved(original.master.path))
        assignment = replace(original, root=self._moved(original.root), master=master)
        # The command's own folders are here too, if the machines share a file system.
        private = self._folder, *secrets, *original.secrets, *job.private
        present = tuple(filter(os.path.exists, private))
        self._judges = LocalBackend(replace(job, assignment=assignment, private=present))
        try:
            assignment.root.mkdir(parents=True)
            for path, content in files.items():
                write_whole(self._moved(path), content)
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        self._judges.close()
        self._janitor.communicate(b"\n")

    def rubric(self) -> PointScheme:
        """Starts the judge, whose temporary files are as secret as the rest, and go with it."""
        with _starting:
            usual, os.environ["TMPDIR"] = tempfile.gettempdir(), str(self._folder)
            try:
                return self._judges.rubric()
            except UserError as error:
                raise UserError(str(error).replace(str(self._moved(Path("/"))), "")) from None
            finally:
                os.environ["TMPDIR"] = usual

    def grade(self, submission: Submission) -> Result:
        """Raises `GraderError` if the fault is this machine's, whatever the submission."""
        result = self._judges.grade(submission)
        if result.status is Status.GRADER_ERROR and self._judges.is_broken():
            raise GraderError(result.reason)
        return result

    def _moved(self, path: Path) -> Path:
        return self._folder / "files" / path.relative_to(path.anchor)
