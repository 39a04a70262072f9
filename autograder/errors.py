"""Trouble that is never a student's fault."""


class UserError(Exception):
    """Something that the instructor can put right. The message says what, where and how."""


class CannotConfine(UserError):
    """Nothing of a student's can be run on this machine."""


class GraderError(Exception):
    """The grader itself failed. Whoever was being graded gets no score, rather than a zero."""
