"""Readers of the formats in which instructors write assignments. Each produces a `Master`."""
