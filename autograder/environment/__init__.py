"""Grading in a Python other than the grader's own: the course's, which has nothing of ours.

The judge and the notebooks both run in that Python. So tests meet the library versions that
they were written for, and pickled functions, arrays and tables never cross between versions.

    interpreter   asks a Python for its version and its packages
    support       gives it the grader and the grader's dependencies, in a folder apart
    build         makes an environment from an assignment's requirements

`course.environment` says which Python an assignment uses, and what it asks to have installed.
"""
