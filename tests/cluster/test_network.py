"""A scheduler and two workers, each in a network namespace of its own that leads nowhere else."""

import contextlib
import os
import shutil
import subprocess

import pytest

import kit
from cluster_kit import GATE, Host, dask_settings, grading_on, machines_in, open_gates
from kit import ANSWER, DOUBLE, ipynb

pytestmark = pytest.mark.skipif(
    os.geteuid() != 0 or not shutil.which("ip"), reason="needs root, and iproute2"
)


def ip(*arguments):
    subprocess.run(["ip", *arguments], check=True)


def namespace(name):
    return f"autograder-{os.getpid()}-{name}"


@pytest.fixture
def hosts():
    """`head` has a bridge, with a port that is named after each of the other two."""
    with contextlib.ExitStack() as stack:
        hosts, head = {}, namespace("head")
        for number, name in enumerate(["head", "near", "far"], 1):
            own = namespace(name)
            if subprocess.run(["ip", "netns", "add", own], check=False).returncode:
                pytest.skip("this container may not make network namespaces")
            stack.callback(ip, "netns", "delete", own)
            if name == "head":
                ip("-n", own, "link", "add", "eth0", "type", "bridge")
            else:
                ip("-n", head, "link", "add", name, "type", "veth", "peer", "eth0", "netns", own)
                ip("-n", head, "link", "set", name, "master", "eth0", "up")
            hosts[name] = Host(f"192.0.2.{number}", ("ip", "netns", "exec", own))
            ip("-n", own, "address", "add", f"{hosts[name].address}/24", "dev", "eth0")
            ip("-n", own, "link", "set", "eth0", "up")
            ip("-n", own, "link", "set", "lo", "up")
        yield hosts


def test_a_worker_that_is_cut_off_changes_no_grade_and_keeps_nothing(hosts, course, tmp_path):
    answers = {"ana": (DOUBLE, ANSWER), "bo": (DOUBLE,), "cy": (ANSWER,), "di": (DOUBLE, ANSWER)}
    for student, cells in answers.items():
        kit.write(course / f"class/{student}.ipynb", ipynb(GATE, *cells))
    settings = dask_settings(comm__timeouts__tcp="11s")  # the least that Dask allows
    with machines_in(tmp_path / "machines", settings, hosts["head"]) as machines:
        near, far = (machines.worker(name, host=hosts[name]) for name in ("near", "far"))
        with grading_on(machines.address, course, hosts["head"]) as command:
            kit.eventually(lambda: near.waiting and far.waiting)
            ip("-n", namespace("head"), "link", "set", "far", "down")
            open_gates([near], until=lambda: command.poll() is not None)
            _, complaints = command.communicate()
        assert command.returncode == 0, complaints
        assert f"Lost the worker {far.address}" in complaints
        assert near.is_clear
        kit.eventually(lambda: far.is_clear)
    totals = {name: row["total"] for name, row in kit.grades(course / "results/hw").items()}
    assert totals == {"ana": "3", "bo": "2", "cy": "1", "di": "3"}
