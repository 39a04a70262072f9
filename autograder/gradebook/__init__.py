"""The SQLite record of a course: people, attempts, results, what staff did, and the grades.

Every change is an event. In the same transaction, `AssignmentBook` derives the grades that it
touches and stores those that differ. Reading a grade only reads what was stored, so no grade
changes without an event.
"""
