"""Helpers for hidden tests that need nothing of the judge but what any test can use."""
