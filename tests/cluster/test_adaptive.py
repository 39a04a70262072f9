"""A cluster that starts workers when Dask has tasks for them, and stops them when it has none."""

import os
import subprocess
import sys

from distributed import Client

import kit
from autograder.course.assignment import Course
from cluster_kit import GATE, Worker, open_gates, panel, request
from kit import ANSWER, DOUBLE

ADAPTIVE = """
import sys
from distributed import LocalCluster
options = dict(host="127.0.0.1", dashboard_address="127.0.0.1:0", scheduler_kwargs={"dashboard": False})
with LocalCluster(n_workers=0, threads_per_worker=1, **options) as cluster:
    cluster.adapt(minimum=0, maximum=2, interval="200ms", target_duration="100ms")
    print(cluster.scheduler_address, flush=True)
    sys.stdin.read()
"""


def test_it_scales_from_zero_and_back_and_up_again(course, tmp_path):
    (home := tmp_path / "machines").mkdir()
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | {"TMPDIR": str(home)}
    with subprocess.Popen([sys.executable, "-c", ADAPTIVE], env=environment, **options) as process:
        address, workers = process.stdout.readline().strip(), Worker(process, home)
        with (
            Client(address, set_as_default=False) as observer,
            panel(address, Course.find(course).assignment("hw")) as (cluster, pool),
        ):
            assert not observer.nthreads()
            results = [pool.submit(cluster.run, request(GATE, DOUBLE, ANSWER)) for _ in range(4)]
            kit.eventually(lambda: len(workers.waiting) == 2)
            open_gates([workers], until=lambda: all(each.done() for each in results))
            assert [kit.scores(each.result()) for each in results] == [kit.FULL] * 4
            kit.eventually(lambda: not observer.nthreads() and workers.is_clear)
            assert cluster.run(request(DOUBLE)).score() == 2
