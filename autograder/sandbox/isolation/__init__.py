"""What keeps a notebook in: file rules, the system call filter, and the monitor of its limits."""
