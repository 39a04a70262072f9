"""Between the gradebook and an LMS: its downloads, its own gradebook, and its feedback zip."""
