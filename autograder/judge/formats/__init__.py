"""The formats that tests are written in: pytest and otter."""
