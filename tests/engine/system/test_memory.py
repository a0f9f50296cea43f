import pytest

from engine.system.memory import spare_megabytes

MEMINFO = "MemTotal: 9999999 kB\nMemAvailable:     819200 kB\nSwapTotal: 999999 kB\nSwapFree:  102400 kB\n"


@pytest.mark.parametrize(
    ("group", "limits", "spare"),
    [
        ("0::/", {"memory.max": "max"}, 900),
        ("0::/", {"memory.max": 500 << 20}, 436),
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": 300 << 20}, 236),
        ("4:memory:/job\n1:cpu:/", {"memory/job/memory.limit_in_bytes": 200 << 20}, 136),
    ],
)
def test_the_tightest_limit_counts(tmp_path, group, limits, spare):
    files = {"proc/meminfo": MEMINFO, "proc/self/cgroup": group}
    for name, text in (files | {f"sys/fs/cgroup/{name}": limit for name, limit in limits.items()}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    assert spare_megabytes(tmp_path) == spare
