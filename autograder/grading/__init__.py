"""The one way to a grade: `intake` records work, and `service` grades what the gradebook queues.

A back end runs the judge, on this machine (`local`) or on a Dask cluster (`cluster`).
"""
