"""Runs a notebook where it can do no harm and learn no secret.

    judge (trusted)                     holds the tests; has a `Process` for each notebook,
     |   |                              and a `ResourceMonitor` thread for its limits
     |   | control: "fork one for me"
     |  warm parent (unconfined)        a fresh interpreter with a bare environment; has imported
     |   |                              the libraries, and never holds a secret or a submission
     |   | fork, then `confine`
     +- notebook process (confined)     runs the cells, one statement for each request
     |   |
     |   | fork, at each question
     +- copy (confined)                 sleeps until the notebook has ended, answers that
                                        question's tests, and is thrown away

A notebook that imports slow libraries which the warm parent lacks is forked from a library parent:
a fork of the warm parent that has imported just those, and is as free of secrets. See `preload`.

Tests that only look at plain data get a snapshot of it instead of a fork: see `judge.execution`.

Each process has a socket of its own to the judge. Requests go down it as pickles. Replies come up
in the closed encoding of `protocol`, and nothing else that comes up is ever interpreted.

A notebook process leads a process group that its descendants cannot leave. The judge kills the
group when it is done. If the judge dies first, its liveness socket to the warm parent closes, and
the warm parent kills the group.

In `isolation`, Landlock decides which files can be opened and seccomp which system calls exist.
Forks and signals wait for the `SeccompSupervisor` to approve them, which works the same for root,
for ordinary users and without namespaces. `isolation.confine` has other means for other kernels.
docs/sandbox.md is the contract.
"""
