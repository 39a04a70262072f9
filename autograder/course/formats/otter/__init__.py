"""otter-grader's files.

master.py           the solution notebook that `otter assign` takes
handout.py          the students' notebook that it makes, with the public tests
autograder_zip.py   the archive that it makes for Gradescope, with every test
tests_folder.py     what those two share
api.py              our calls into otter itself
"""
