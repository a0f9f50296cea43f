from engine.install.stale import remove_stale_outputs

KEPT = [
    "searchers/tree/_nodes.pyx",
    "searchers/tree/_nodes.cpython-311-x86_64-linux-gnu.so",
    "searchers/tree/_nodes.cp311-win_amd64.pyd",
    "searchers/thread.py",
    "plugins/own.so",
    "build/release/lib.linux-x86_64-cpython-311/searchers/tree/_nodes.cpython-311-x86_64-linux-gnu.so",
    "build/release/lib.linux-x86_64-cpython-311/searchers/thread.py",
    "build/release/searchers/tree/_nodes.c",
]
STALE = [
    "searchers/thread.cpython-311-x86_64-linux-gnu.so",
    "cython_ext/gone/old.cp311-win_amd64.pyd",
    "build/release/lib.linux-x86_64-cpython-311/searchers/thread.cpython-311-x86_64-linux-gnu.so",
    "build/release/lib.linux-x86_64-cpython-311/engine/launcher.py",
    "build/release/windows/lib.linux-x86_64-cpython-311/cython_ext/old.cp311-win_amd64.pyd",
]


def test_only_outputs_without_a_source_are_removed(tmp_path):
    for name in KEPT + STALE:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    remove_stale_outputs(tmp_path)
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()} == set(KEPT)
