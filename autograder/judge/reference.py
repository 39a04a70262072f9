"""The solution notebook, running beside the students' to answer the tests' questions."""

import functools
from collections.abc import Set

from autograder.course.assignment import Assignment
from autograder.errors import UserError
from autograder.judge.budget import Budget
from autograder.judge.execution.connection import Connection
from autograder.judge.execution.spec import CourseFiles
from autograder.judge.execution.states import QuestionStates
from autograder.judge.objects.clients import ReferenceClient
from autograder.sandbox.client import Sandbox
from autograder.sandbox.protocol.message import Message
from autograder.submissions.selection import Submission


def solution_of(assignment: Assignment) -> Submission:
    if not assignment.master.solution:
        raise UserError(f"{assignment.master.path} has no solution to compare with.")
    return Submission(assignment.master.solution, assignment.solution_files)


class Reference:
    """It is run when it is first needed, and then kept."""

    def __init__(
        self,
        files: CourseFiles,
        sandbox: Sandbox,
        questions: list[str],
        secrets: Set[str],
        memory: dict[bytes, Message],
    ) -> None:
        """`secrets` are the withheld files that its cells get. `memory` has its past replies."""
        self._files, self._sandbox, self._questions = files, sandbox, questions
        self._secrets, self._memory = secrets, memory
        self._states: QuestionStates | None = None

    def close(self) -> None:
        if self._states:
            self._states.close()
            self._states = None

    def states(self) -> QuestionStates:
        if not self._states:
            solution = solution_of(self._files.assignment)
            spec = self._files.spec(solution, Budget.ample().notebook, self._secrets)
            self._states = QuestionStates(self._sandbox, spec, self._questions)
        return self._states

    def copy(self, question: str) -> Connection:
        """Its state at a question, with every withheld file."""
        connection = self.states().copy(question)
        withheld = self._files.withheld
        if more := {name: withheld[name] for name in withheld if name not in self._secrets}:
            connection.process.allow(connection.process.limits.seconds)
            connection.ask("files", more)
        return connection

    def client(self, question: str, *, learn: bool) -> ReferenceClient:
        connect = functools.cache(lambda: self.copy(question))
        return ReferenceClient(connect, question, self._memory, learn=learn)
