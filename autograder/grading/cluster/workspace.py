"""A worker's private copy of one assignment, and the local back end that grades with it."""

import os
import subprocess
import tempfile
import threading
from dataclasses import replace
from pathlib import Path

from autograder.errors import GraderError, UserError
from autograder.files import write_whole
from autograder.grading.local import Job, LocalBackend
from autograder.judge.job import GradingRequest
from autograder.results import PointScheme, Result, Status

# Removes the folder once its input ends. It runs as a separate process, so this happens even if the
# worker is killed: no line arrives then, and it first waits a second for the judge to stop writing.
_CLEAN_UP = 'trap "" HUP INT TERM; read _ || sleep 1; chmod -R u+rwx "$0"; rm -rf "$0"'
_starting = threading.Lock()  # guards TMPDIR, which the whole process shares


class WorkerWorkspace:
    def __init__(
        self, job: Job, files: dict[Path, bytes], scratch: Path, secrets: list[Path]
    ) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="autograder-", dir=scratch)).resolve()
        self._cleaner = subprocess.Popen(
            ["sh", "-c", _CLEAN_UP, self._folder],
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
        self._backend = LocalBackend(replace(job, assignment=assignment, private=present))
        try:
            assignment.root.mkdir(parents=True)
            for path, content in files.items():
                write_whole(self._moved(path), content)
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        self._backend.close()
        self._cleaner.communicate(b"\n")

    def scheme(self) -> PointScheme:
        """Start the judge, with its temporary files in the workspace, and return the points."""
        with _starting:
            usual, os.environ["TMPDIR"] = tempfile.gettempdir(), str(self._folder)
            try:
                return self._backend.scheme()
            except UserError as error:
                raise UserError(str(error).replace(str(self._moved(Path("/"))), "")) from None
            finally:
                os.environ["TMPDIR"] = usual

    def grade(self, request: GradingRequest) -> Result:
        """Grade one submission. Raises `GraderError` if this machine can no longer grade any."""
        result = self._backend.run(request)
        if result.status is Status.GRADER_ERROR and self._backend.is_broken():
            raise GraderError(result.reason)
        return result

    def _moved(self, path: Path) -> Path:
        return self._folder / "files" / path.relative_to(path.anchor)
