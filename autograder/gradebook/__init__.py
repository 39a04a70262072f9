"""The SQLite record of every attempt and result."""
