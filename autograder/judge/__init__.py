"""The trusted side: pytest, the hidden tests, and the verdict on each."""
