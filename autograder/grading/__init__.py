"""A whole class at once: judges on every core, and what a stored result depends on."""
