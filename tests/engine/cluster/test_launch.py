import shlex
import socket
import sys

import pytest
from support import needs_mpi

from engine.cluster import launch
from engine.cluster.launch import ClusterError, read_hosts

CLEAN = "# 計算機\nalpha:2\nbeta.example slots=1\n10.0.0.7\n"


@pytest.mark.parametrize(
    "raw",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("cp932"),
        CLEAN.replace("\n", " \t\n\n ").replace(":", " : ").encode(),
        CLEAN.replace(":2", ":2  # the big one").rstrip().encode(),
    ],
)
def test_a_host_file_reads_the_same_however_it_is_saved(tmp_path, raw):
    (tmp_path / "hosts").write_bytes(raw)
    assert read_hosts(tmp_path / "hosts") == ["alpha", "alpha", "beta.example", "10.0.0.7"]


@pytest.mark.parametrize("line", ["a; ls", "$(ls)", "`ls`", "-oProxyCommand=x", "a b", "a:0", "a:x", "a|b", "名前"])
def test_what_is_no_host_name_is_refused_with_its_line(tmp_path, line):
    (tmp_path / "hosts").write_text(f"localhost\n{line}\n", "utf-8")
    with pytest.raises(ClusterError, match=r"line 2: .* is not HOST"):
        read_hosts(tmp_path / "hosts")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot be read"), (b"# none\n", "names no host"), (b"a\n" * 600_000, "at most 1 MB")],
    ids=["missing", "empty", "huge"],
)
def test_a_file_without_hosts_is_refused(tmp_path, content, cause):
    if content:
        (tmp_path / "hosts").write_bytes(content)
    with pytest.raises(ClusterError, match=cause):
        read_hosts(tmp_path / "hosts")


@needs_mpi
@pytest.mark.parametrize("others", [[], ["other.invalid"]])
def test_localhost_gets_its_name_when_other_machines_must_call_back(tmp_path, monkeypatch, others):
    """The launcher is a stand-in that only prints its list of hosts."""
    (tmp_path / "hosts").write_text("\n".join(["localhost", *others]))
    printer = [sys.executable, "-c", "import sys; print(open(sys.argv[2]).read())"]
    monkeypatch.setenv("KODACHI_MPIEXEC", shlex.join(printer))
    with launch.starting("rank", [], 2, tmp_path / "hosts", 1) as process:
        hosts = process.communicate(timeout=60)[0].decode().split()
    assert hosts == ([socket.gethostname(), *others] if others else ["localhost"] * 2)


def test_on_windows_it_names_an_mpi(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert "Microsoft MPI" in launch._how_to_get_mpi()
