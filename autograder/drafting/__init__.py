"""Drafts an assignment from a solved notebook whose only marks are those around its answers.

new.py            the command's work: reads the notebook, and adds the draft to the course
answers.py        reads the marks: which cells are questions, and what each is to define
probe.py          runs the notebook, in a process of its own, and notes what each answer gives
calls.py          records how the notebook calls its functions and classes
functions.py      drafts their tests
trials.py         tries each such test while the notebook is live
literals.py       writes the recorded arguments into a test
variables.py      drafts the tests of variables and plots
public_checks.py  drafts the checks that students run
comparison.py     chooses how loosely a value is compared
draft.py          what is drafted for one name
questions.py      makes a question of each answer
render.py         writes the master notebook and the pytest file
"""
