"""Code that runs in the student's process. Nothing that it reports is trusted."""
