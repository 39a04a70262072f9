"""The default of --jobs follows the quotas of the process's cgroups."""

import os

import pytest

import kit
from autograder.grading.capacity import Capacity, capacity

GB = 2**30
V1_UNLIMITED = 9223372036854771712
# The process's cgroups; each mount's root, folder, kind and options; the files; the quotas.
SYSTEMS = {
    "docker": (
        "0::/", [("/", "cg", "cgroup2", "rw")],
        {"cg/cpu.max": "50000 100000", "cg/memory.max": 3 * GB, "cg/memory.high": "max"},
        (0.5, 3072),
    ),
    "slurm_sets_them_above": (
        "0::/job/step/task", [("/", "c\\040g", "cgroup2", "rw")],
        {"c g/job/cpu.max": "400000 100000", "c g/job/step/cpu.max": "max 100000",
         "c g/job/memory.max": 8 * GB, "c g/job/step/task/memory.high": 6 * GB,
         "c g/other/memory.max": GB},
        (4, 6144),
    ),
    "docker_on_version_1": (
        "5:cpuset:/x\n4:memory:/docker/ab\n3:cpu,cpuacct:/docker/ab\n0::/",
        [("/docker/ab", "cpu", "cgroup", "rw,cpu,cpuacct"), ("/docker/ab", "m", "cgroup", "rw,memory")],
        {"cpu/cpu.cfs_quota_us": 150000, "cpu/cpu.cfs_period_us": 100000, "m/memory.limit_in_bytes": GB},
        (1.5, 1024),
    ),
    "no_quota_on_version_1": (
        "4:memory:/\n3:cpu:/", [("/", "cpu", "cgroup", "rw,cpu"), ("/", "m", "cgroup", "rw,memory")],
        {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000, "m/memory.limit_in_bytes": V1_UNLIMITED},
        (None, None),
    ),
    "not_mounted": ("0::/user.slice", [], {}, (None, None)),
}  # fmt: skip


@pytest.mark.parametrize(("cgroups", "mounts", "files", "quotas"), SYSTEMS.values(), ids=SYSTEMS)
def test_the_tightest_quota_is_found(tmp_path, cgroups, mounts, files, quotas):
    lines = [
        f"30 20 0:26 {root} {tmp_path}/{folder} rw shared:4 - {kind} cgroup {options}\n"
        for root, folder, kind, options in mounts
    ]
    for name, content in {"cgroup": cgroups, "mountinfo": "".join(lines), **files}.items():
        kit.write(tmp_path / name, str(content))
    assert capacity(tmp_path) == Capacity(len(os.sched_getaffinity(0)), *quotas)


@pytest.mark.parametrize(
    ("quotas", "each_mb", "jobs"),
    [
        ((None, None), None, 64),
        ((0.5, None), None, 1),
        ((2.5, None), None, 3),
        ((16, 8192), None, 3),
        ((16, 8192), 512, 15),
        ((16, 256), None, 1),
    ],
)
def test_every_job_can_have_its_memory(quotas, each_mb, jobs):
    assert Capacity(64, *quotas).jobs(each_mb) == jobs
