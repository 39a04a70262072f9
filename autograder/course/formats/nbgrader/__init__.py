"""nbgrader's files. nbgrader itself is never imported.

config.py     nbgrader_config.py
cells.py      one cell of a source notebook: its role, and its text for each reader
source.py     a folder of source notebooks, as one assignment
locator.py    which of a student's cells answer each question
handout.py    the notebooks that students get
database.py   gradebook.db
settings.py   the deadlines and limits that nbgrader has, as grading.yml would have them
"""
