"""What the ASSIGNMENT on a command line stands for."""

from pathlib import Path

from autograder.course.layout import Assignment, Course


def locate(argument: str) -> Assignment:
    return Course.find(Path.cwd()).assignment(argument)
