"""Brings a gradebook of any released version up to today's. A released script never changes."""
