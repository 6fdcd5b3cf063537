"""The default number of threads under a container's quota."""

import os
import sys

import pytest
from systems import needs_posix

from raster._util import cpu_quota, threads


def v1(group, quota):
    return {f"{group}/cpu.cfs_quota_us": f"{quota}\n", f"{group}/cpu.cfs_period_us": "100000\n"}


@needs_posix
@pytest.mark.parametrize(
    ("groups", "top", "kind", "files", "cores"),
    [
        ("0::/", "/", "cgroup2", {"cpu.max": "150000 100000\n"}, 2),
        ("0::/", "/", "cgroup2", {"cpu.max": "10000 100000\n"}, 1),
        ("0::/", "/", "cgroup2", {"cpu.max": "max 100000\n"}, None),
        ("0::/pod/box", "/", "cgroup2", {"pod/cpu.max": "300000 100000", "pod/box/cpu.max": "max 100000"}, 3),
        ("0::/pod/box", "/", "cgroup2", {"pod/cpu.max": "300000 100000", "pod/box/cpu.max": "100000 50000"}, 2),
        ("0::/pod", "/", "cgroup2", {"other/cpu.max": "100000 100000"}, None),
        ("3:cpuset:/x\n2:cpu,cpuacct:/docker/1\n0::/", "/docker/1", "cgroup", v1(".", 400000), 4),
        ("2:cpu:/docker/1", "/", "cgroup", v1(".", -1) | v1("docker/1", 50000), 1),
        ("2:cpu:/", "/", "cgroup", v1(".", -1), None),
        ("nonsense", "/", "cgroup", v1(".", 100000), None),
    ],
)
def test_quotas(tmp_path, groups, top, kind, files, cores):
    for name, content in files.items():
        (tmp_path / "a mount" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "a mount" / name).write_text(content)
    (tmp_path / "cgroup").write_text(f"{groups}\n")
    (tmp_path / "mountinfo").write_text(
        f"1 0 8:1 / / rw - ext4 /dev/sda1 rw\n2 1 0:2 {top} {tmp_path}/a\\040mount rw shared:9 - {kind} cgroup rw\n"
    )
    assert cpu_quota.cores(str(tmp_path)) == cores
    (tmp_path / "cgroup").unlink()
    assert cpu_quota.cores(str(tmp_path)) == cores  # it is read only once


def test_a_system_with_no_control_groups(tmp_path):
    assert cpu_quota.cores(str(tmp_path)) is None


@pytest.mark.parametrize(("quota", "default"), [(None, 8), (3, 3), (20, 8)])
def test_the_quota_bounds_only_the_default(monkeypatch, quota, default):
    monkeypatch.setattr(threads, "allowed_cores", lambda: 8)
    monkeypatch.setattr(cpu_quota, "cores", lambda: quota)
    assert (threads.count(), threads.count(5)) == (default, 5)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux says which cores a thread may use")
def test_the_default_follows_the_affinity():
    cores = os.sched_getaffinity(0)
    assert threads.allowed_cores() == len(cores)
    os.sched_setaffinity(0, [min(cores)])
    try:
        assert threads.count() == 1
    finally:
        os.sched_setaffinity(0, cores)
