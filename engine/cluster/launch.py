"""The command that starts an MPI job. It is a list of arguments, and no shell ever sees it."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from engine.cluster import parent_death
from engine.cluster.transport import RANKS_VARIABLE
from engine.core.options import MOST_RANKS
from engine.system.memory import spare_megabytes
from engine.system.paths import CHECKOUT, how_to_install
from engine.system.textfile import TextError, read_lines

_HOST = re.compile(r"(\w[\w.-]{0,252})(?:(?:\s*:\s*|\s+slots\s*=\s*)([1-9][0-9]{0,4}))?", re.ASCII)
_LOOPBACK = re.compile(r"localhost(\.localdomain)?|127(\.\d+){3}", re.IGNORECASE)
_LONGEST_HOST_FILE = 1 << 20
_MEGABYTES_BESIDE_HASH = 60
# Open MPI would refuse more ranks than cores, and tie all of a rank's threads to one core. Other MPIs ignore these.
_OPEN_MPI = {
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
}


class ClusterError(Exception):
    """Why the ranks cannot be used."""


def read_hosts(path: Path) -> list[str]:
    """A name for each slot."""
    hosts: list[str] = []
    try:
        if path.exists() and not (path.is_file() and path.stat().st_size <= _LONGEST_HOST_FILE):
            raise TextError(f"{path} is not a file of at most 1 MB")
        for line in read_lines(path):
            if text := line.text.partition("#")[0].strip():
                if not (host := _HOST.fullmatch(text)):
                    raise line.error(f"'{text}' is not HOST, HOST:SLOTS or HOST slots=SLOTS")
                hosts += [host[1]] * min(int(host[2] or 1), MOST_RANKS - len(hosts))
    except OSError as error:
        raise ClusterError(f"HostFile {path} cannot be read: {error.strerror}") from None
    except TextError as error:
        raise ClusterError(f"HostFile {error}") from None
    if not hosts:
        raise ClusterError(f"HostFile {path} names no host")
    return hosts


@contextlib.contextmanager
def starting(
    module: str, arguments: Sequence[str], ranks: int, host_file: Path | None, megabytes: int
) -> Iterator[subprocess.Popen[bytes]]:
    """Starts ranks that run the module. Stay in the block until they answer, for it keeps their list of hosts."""
    hosts = read_hosts(host_file) if host_file else []
    site_command = os.environ.get("KODACHI_MPIEXEC", "").strip()
    command = _mpiexec(site_command)
    # A scheduler's own command knows the hosts.
    if not hosts and not site_command:
        hosts = ["localhost"]
    if hosts and all(map(_LOOPBACK.fullmatch, hosts)):
        _check_memory(ranks, megabytes)
    else:
        # The other machines are told this name to call back to, and would take `localhost` for themselves.
        hosts = [socket.gethostname() if _LOOPBACK.fullmatch(host) else host for host in hosts]
    path = os.pathsep.join([*filter(None, [os.environ.get("PYTHONPATH")]), str(CHECKOUT)])
    with tempfile.TemporaryDirectory(prefix="kodachi-") as folder:
        if hosts:
            machines = Path(folder, "hosts")
            machines.write_text("".join(f"{host}\n" for host in islice(cycle(hosts), ranks)), "ascii")
            command += ["-machinefile", str(machines)]
        try:
            process = subprocess.Popen(
                [*command, "-n", str(ranks), sys.executable, "-m", module, *arguments],
                cwd=CHECKOUT,
                env={**_OPEN_MPI, **os.environ, "PYTHONPATH": path, RANKS_VARIABLE: str(ranks)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise ClusterError(f"{command[0]} cannot be started: {error.strerror}") from None
        yield process


def _mpiexec(site_command: str) -> list[str]:
    # The second is where Intel MPI's wheel puts it on Windows.
    folders = os.pathsep.join([os.path.dirname(sys.executable), os.path.join(sys.prefix, "Library", "bin")])
    own = shutil.which("mpiexec", path=folders) or shutil.which("mpiexec")
    try:
        command = shlex.split(site_command.replace(os.sep, "/")) or [*filter(None, [own])]
    except ValueError as error:
        raise ClusterError(f"KODACHI_MPIEXEC cannot be read: {error}") from None
    if not (command and importlib.util.find_spec("mpi4py")):
        raise ClusterError(f"Ranks needs mpi4py and an MPI: {_how_to_get_mpi()}")
    if not (program := shutil.which(command[0])):
        raise ClusterError(f"KODACHI_MPIEXEC names {command[0]}, which is no program")
    # Rank 0 ends the job when the engine's pipe closes. If it has stalled, only the launcher can.
    wrapper = [sys.executable, "-I", "-S", parent_death.__file__] if sys.platform == "linux" else []
    return [*wrapper, os.path.abspath(program), *command[1:]]


def _how_to_get_mpi() -> str:
    if sys.platform != "win32":
        return how_to_install("cluster")
    mpi = "install Microsoft MPI (MS-MPI), or Intel MPI with `pip install impi-rt`"
    return mpi if importlib.util.find_spec("mpi4py") else f"{how_to_install('cluster')}, and {mpi}"


def _check_memory(ranks: int, megabytes: int) -> None:
    needed = ranks * (megabytes + _MEGABYTES_BESIDE_HASH)
    if needed > spare_megabytes():
        raise ClusterError(f"{ranks} ranks need {needed} MB, which is more than this machine has")
