"""Grading on a Dask cluster. Each notebook is a Dask task, which Dask queues, moves and retries.

    the command's process        Dask's scheduler         each Dask worker
    client -> session      ==    scheduler.Admission  ==  worker.GraderPlugin -> workspace -> judge

`Admission` checks each worker, installs the plugin that holds the assignment and its warm parent,
and only then gives the worker the Dask resource that the tasks need. The resource and both plugins
share one name, which is new for each command.
"""
