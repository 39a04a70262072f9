"""The SQLite record of every attempt, result and decision, and the grades that follow from it."""
