"""The SQLite record of every attempt, result and mark, and the grades that follow from it."""
