"""Measuring a process group, whatever the kernel's /proc is like."""

import subprocess
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from autograder.sandbox.isolation import group

GVISOR_IO = b"char: 1203708\nwchar: 133\nsyscr: 120\nsyscw: 2\nread_bytes: 0\nwrite_bytes: 0\n"


@pytest.fixture
def pair():
    """The leader of a group of two processes."""
    with (
        subprocess.Popen(["sleep", "60"], process_group=0) as leader,
        subprocess.Popen(["sleep", "60"], process_group=leader.pid) as other,
    ):
        yield leader.pid
        leader.kill(), other.kill()


@pytest.mark.parametrize(("counters", "written"), [(GVISOR_IO, 266), (b"", 0)])
def test_what_was_written_is_read_from_any_list_of_counters(pair, monkeypatch, counters, written):
    monkeypatch.setattr(Path, "read_bytes", lambda _: counters)
    assert group.usage(pair).written == written


@pytest.mark.parametrize(("private", "charged"), [(100, 600), (300, 300)], ids=["linux", "gvisor"])
def test_forks_are_not_charged_twice_for_what_they_may_share(pair, monkeypatch, private, charged):
    memory = SimpleNamespace(rss=300, pss=300, uss=private)
    monkeypatch.setattr(psutil.Process, "memory_full_info", lambda _: memory)
    monkeypatch.setattr(psutil.Process, "memory_info", lambda _: memory)
    assert group.exact_memory(pair) == charged
