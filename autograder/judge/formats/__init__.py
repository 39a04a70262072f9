"""The formats that tests are written in: pytest, otter and nbgrader."""
