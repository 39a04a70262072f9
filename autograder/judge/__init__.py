"""The trusted side: it holds the tests, runs them, and decides each one's result.

`server` is the process. Its `grader` has the tests calibrated on the solution, and then for each
submission has a `runner` attempt them:

    execution/   runs the notebook in the sandbox, and provides its state at each question
    objects/     copies and proxies, through which a test uses that state
    formats/     pytest's, otter's and nbgrader's tests, behind the interface in `formats.base`
    feedback/    what a student is told, and in `feedback.disclosure` what they are not
"""
