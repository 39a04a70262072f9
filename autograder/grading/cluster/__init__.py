"""Grading on a Dask cluster.

    client -> dispatch -> worker_client  ==  Dask's scheduler  ==  worker -> workspace -> judge
    (the command's process)                  (passes calls on)     (on each machine)

Work travels as calls to a named worker (`Client.run`), not as Dask's tasks. A task may be moved to
a worker that was refused or lacks the assignment, waits for ever if it is tied to one that dies,
stays in the scheduler's memory, and has its result spilled to disk. A call fails with its worker.
"""
