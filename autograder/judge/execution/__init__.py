"""Runs a notebook in the sandbox, and provides its state at each question."""
