"""Provides a notebook's state at each question, in a copy that the question's tests may spoil.

There are four ways to it, and the cheapest that is faithful is taken:

1. A snapshot, if the tests only look at plain data. The data is set aside as the notebook passes
   the question. When it has ended, one process, the reader, answers from each snapshot in turn.
2. A fork, made as the notebook passes the question, which sleeps until the notebook has ended.
3. A run that pauses at each question in turn, if the notebook has threads, which a fork would
   lack. Earlier tests may have disturbed that state, so only a pass counts there. If the threads
   are there by the first question, this is the first run, and right work needs no other.
4. A new run up to the question, after a failure in a paused run, or if a file has changed.
"""

import contextlib

from autograder.judge.execution.connection import Connection
from autograder.judge.execution.notebook import NAMES, NotebookExecution
from autograder.judge.execution.spec import ExecutionSpec
from autograder.sandbox.client import Sandbox
from autograder.sandbox.process import Died, Files, Process


class QuestionStates:
    def __init__(self, sandbox: Sandbox, spec: ExecutionSpec, questions: list[str]) -> None:
        """Runs the notebook to its end, unless it `is_unfinished`."""
        self.execution = NotebookExecution(sandbox, spec, copies=2 * len(questions))
        self.has_seen_secret = spec.has_secret_files  # whether it could repeat one in its output
        self.is_unfinished = False  # whether its first run has paused for tests
        self._findings: object = None  # what that run had found wrong before it met any
        self._waiting = list(questions)
        self._reads = dict(spec.reads)
        self._may_fork = True
        self._copies: dict[tuple[str, int], Connection] = {}  # by question and position
        self._forks: dict[str, tuple[Connection, Files]] = {}
        self._snapshots: set[str] = set()
        self._reader: Connection | None = None
        self._files_at_end: Files = {}
        self._is_spent = False  # whether tests have been let into the original process
        self._has_threads = self._has_reached_one = False
        self._paused: tuple[Connection, int] | None = None  # the paused run, and its position
        self._disturbed: set[str] = set()  # the questions that got it after another's tests
        try:
            self._original = self.execution.run(self)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.execution.close()

    def copy(self, question: str, *, at_end: bool = False) -> Connection:
        """The copy that this question's tests share, or a new one if that has died."""
        find = self.execution.last_position if at_end else self.execution.position
        key = question, find(question)
        if key not in self._copies or self._copies[key].process.closed:
            self._copies[key] = self._kept(*key) or self._run_to(*key)
        return self._copies[key]

    def finish(self, question: str) -> None:
        """Throw away a question's copies."""
        self._waiting.remove(question)
        self._close_copies(question)

    def run_to_end(self) -> bool:
        """Finish the first run. Return False if the tests may be behind anything that it found."""
        if self.is_unfinished and self._paused:
            with contextlib.suppress(Died):
                self.execution.resume(*self._paused)
                return self._findings == (self.execution.problems, [*self.execution.notes])
        return not self.is_unfinished

    def start_afresh(self, question: str) -> bool:
        """If other tests may have disturbed the question's state, drop it and return True."""
        if question not in self._disturbed:
            return False
        self._disturbed.remove(question)
        self._end_paused_run()
        self._close_copies(question)
        return True

    def drop_snapshot(self, question: str, missed: set[str]) -> bool:
        """Stop using the question's snapshot if it lacks a name that a test has looked for."""
        if question not in self._snapshots or missed <= self._reads[question]:
            return False
        self._snapshots.remove(question)
        del self._reads[question]
        self._copies.pop((question, self.execution.position(question)), None)
        return True

    def imported(self) -> list[str]:
        """The modules that the notebook and its tests have imported. Never ask a submission.

        Nothing is named while a thread runs: a module may need it, and no fork would have it.
        """
        names = []
        for connection in (self._original, *self._copies.values()):
            if not connection.process.has_threads_anywhere():
                with contextlib.suppress(Died):
                    names += connection.fetch(NAMES, "imported")
        return names

    def started(self) -> None:
        self._forks, self._snapshots, self._reader, self._is_spent = {}, set(), None, False

    def reached(self, question: str, connection: Connection) -> bool:
        if not self._may_fork or question not in self._waiting:
            return False
        if self._should_pause(connection):
            self.is_unfinished, self._has_threads, self._may_fork = True, True, False
            self._findings = self.execution.problems, [*self.execution.notes]
            self._paused = connection, self.execution.position(question)
        elif not self._take_snapshot(question, connection):
            if fork := _fork(connection):
                self._forks[question] = fork, connection.process.files()
            else:
                self._has_threads = True
        return self.is_unfinished

    def ended(self, connection: Connection) -> None:
        for question in self._waiting:
            if self._may_fork and self.execution.position(question) == self.execution.end:
                self._take_snapshot(question, connection)
        self._files_at_end = connection.process.files()
        self._has_threads |= connection.process.has_threads()

    def takes_blame(self, process: Process) -> bool:
        """Forks and snapshots hold memory that the notebook has freed, so stop making them."""
        is_memory = process.monitor.breach == process.monitor.quota.out_of_memory
        if not (is_memory and self._may_fork and (self._forks or self._snapshots)):
            return False
        self._may_fork = False
        return True

    def _should_pause(self, connection: Connection) -> bool:
        spec, is_first = self.execution.spec, not self._has_reached_one
        self._has_reached_one = True
        may_pause = spec.may_pause and is_first and spec.in_passing >= set(self._waiting)
        return may_pause and connection.process.has_threads()

    def _close_copies(self, question: str) -> None:
        shared = self._reader, self._paused and self._paused[0]
        for key in [key for key in self._copies if key[0] == question]:
            if (connection := self._copies.pop(key)) not in shared:
                connection.channel.close()
                if connection.channel is connection.process.channel:
                    connection.process.close()

    def _run_to(self, question: str, position: int) -> Connection:
        is_usual = position == self.execution.position(question)
        if not (self._has_threads and is_usual and question in self.execution.spec.in_passing):
            return self.execution.run(stop=position)
        if self._paused and self._paused[1] <= position and not self._paused[0].process.closed:
            connection, start = self._paused
            with contextlib.suppress(Died):
                self.execution.resume(connection, start, position)
                self._paused = connection, position
                self._disturbed.add(question)
                return connection
        self._end_paused_run()
        self._paused = self.execution.run(stop=position), position
        return self._paused[0]

    def _end_paused_run(self) -> None:
        if self._paused:
            self._paused[0].process.close()
            self._paused = None

    def _take_snapshot(self, question: str, connection: Connection) -> bool:
        names = self._reads.get(question)
        if names and connection.ask("snapshot", question, sorted(names)).value is True:
            self._snapshots.add(question)
        return question in self._snapshots

    def _kept(self, question: str, position: int) -> Connection | None:
        """The snapshot or the fork for this position, if there is a faithful one."""
        if not self._may_fork:
            return None
        if self._original.process.closed:
            self._original = self.execution.run(self)
        if question in self._snapshots and position == self.execution.position(question):
            return self._recall(question)
        fork: Connection | None
        if position < self.execution.end:
            if position != self.execution.position(question):
                return None
            fork, files = self._forks.pop(question, (None, {}))
            spec = self.execution.spec
            if fork and spec.replays_tests and self._files_at_end.keys() - files.keys():
                # The test's own replay may have made a file that the test does not expect.
                if question not in spec.in_passing:
                    return None
                self._disturbed.add(question)
        else:
            fork, files = self._ending(is_needed=self._waiting != [question]), {}
        return fork if fork and self._restore_files(fork, files) else None

    def _restore_files(self, fork: Connection, at_question: Files) -> bool:
        """Remove what other questions' tests have made. Return False if a file has changed."""
        if fork.process.closed:
            return False
        now = fork.process.files()
        if not all(files.items() <= now.items() for files in (at_question, self._files_at_end)):
            return False
        if made := now.keys() - self._files_at_end.keys():
            fork.process.allow(fork.process.limits.seconds)
            try:
                fork.ask("remove", list(made))
            except Died:
                return False
        return True

    def _recall(self, question: str) -> Connection | None:
        if not self._reader and not self._original.process.has_threads():
            others = map(self.execution.position, set(self._waiting) - self._snapshots)
            self._reader = self._ending(is_needed=self.execution.end in others)
        with contextlib.suppress(Died):
            if self._reader and self._reader.ask("recall", question).outcome == "value":
                return self._reader
        return None

    def _ending(self, *, is_needed: bool) -> Connection | None:
        """The notebook as it ended: the original itself, unless another question needs that."""
        if self._is_spent:
            return None
        if not is_needed:
            self._is_spent = True
            return self._original
        with contextlib.suppress(Died):
            return _fork(self._original)
        return None


def _fork(connection: Connection) -> Connection | None:
    return None if connection.process.has_threads() else connection.fork()
