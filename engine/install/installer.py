"""The launchers' set-up: makes `.venv`, installs what `pyproject.toml` lists, and compiles the Cython modules."""

from __future__ import annotations

import contextlib
import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from engine.install import checkout
from engine.system.locks import try_to_lock

_ROOT = Path(checkout.ROOT)
_VENV = Path(checkout.VENV)
_STAMP = Path(checkout.STAMP)
_INSTALLED = _VENV / "kodachi-installed"
_LOG = _VENV / "kodachi-setup.log"
_NEEDS_VENV = "the package python3-venv (for this Python, python{}.{}-venv)".format(*sys.version_info)
_NEEDS_COMPILER = "the packages python3-dev and gcc, of version 8 or newer"
_PIP_INSTALL = (checkout.PYTHON, "-m", "pip", "install", "--no-input")
# Run by .venv's Python. The path is relative, so that the folder can move and its name needs no encoding.
_LINK_CHECKOUT = (
    "import os, pathlib, sys, sysconfig; site = os.path.realpath(sysconfig.get_path('purelib')); "
    "pathlib.Path(site, 'kodachi.pth').write_text(os.path.relpath(sys.argv[1], site))"
)


class _SetUpError(Exception):
    pass


def set_up(extras: Sequence[str], *, for_gui: bool) -> int:
    """Returns an exit status. Progress goes to stderr and the tools' output to a log, for stdout belongs to USI."""
    try:
        _VENV.mkdir(exist_ok=True)
        with _locked() as lock:
            _Installer(lock).run(extras)
    except (_SetUpError, OSError) as error:
        is_read_only = isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)
        cause = f"{error}; move Kodachi to a folder that you can write to" if is_read_only else str(error)
        _say(f"error: {cause}")
        if for_gui:
            print(f"info string error: set-up failed: {ascii(cause)[1:-1]}", flush=True)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def hand_over(arguments: Sequence[str]) -> int:
    """Starts Kodachi under .venv's Python."""
    start = "import sys; sys.path[0] = sys.argv.pop(1); from engine.cli import main; sys.exit(main())"
    command = [checkout.PYTHON, "-X", "utf8", "-c", start, checkout.ROOT, *arguments]
    if sys.platform != "win32":
        os.execv(checkout.PYTHON, command)
    engine = subprocess.Popen(command)
    # Ctrl-C reaches it too, and it has work of its own to do then.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return engine.wait()


class _Installer:
    def __init__(self, lock: IO[bytes]) -> None:
        self._lock = lock

    def run(self, extras: Sequence[str]) -> None:
        if _unfinished("venv").exists() or not (checkout.runs_in(checkout.VENV) or _runs(checkout.PYTHON)):
            self._make_venv()
        requirements = _requirements(self._read_pyproject(), extras)
        if not checkout.read_stamp(str(_INSTALLED)).issuperset(requirements):
            self._install(requirements)
        if not checkout.is_up_to_date():
            self._build()

    def _make_venv(self) -> None:
        _say("making .venv")
        for stamp in (_INSTALLED, _STAMP):
            stamp.unlink(missing_ok=True)
        _unfinished("venv").touch()
        # Before the old links go, one of which may be how we were started.
        python = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
        for name in ("bin", "lib", "Scripts", "Lib"):
            shutil.rmtree(_VENV / name, ignore_errors=True)
        self._call("making .venv", python, "-m", "venv", checkout.VENV, needs=_NEEDS_VENV)
        _unfinished("venv").unlink()

    def _read_pyproject(self) -> dict[str, Any]:
        if sys.version_info >= (3, 11):
            import tomllib
        else:
            self._provide_tomli()
            import tomli as tomllib
        try:
            with (_ROOT / "pyproject.toml").open("rb") as file:
                return tomllib.load(file)
        except ValueError as error:
            raise _SetUpError(f"pyproject.toml cannot be read: {error}") from None

    def _provide_tomli(self) -> None:
        """Python 3.10 has no `tomllib`. Its backport gets a folder of its own, as we may be running outside .venv."""
        folder = str(_VENV / "kodachi-tomli")
        if "tomli" not in checkout.read_stamp(str(_INSTALLED)):
            self._call("pip", *_PIP_INSTALL, "--upgrade", "--target", folder, "tomli")
            _mark_installed(["tomli"])
        sys.path.append(folder)

    def _install(self, requirements: list[str]) -> None:
        _say("installing packages")
        with _step("install") as was_interrupted:
            again = ["--ignore-installed"] if was_interrupted else []
            self._call("pip", *_PIP_INSTALL, *again, *requirements)
            # `pip install --editable` would do this too, but compile everything a second time.
            self._call("linking the checkout", checkout.PYTHON, "-c", _LINK_CHECKOUT, checkout.ROOT)
        _mark_installed(requirements)

    def _build(self) -> None:
        _say("compiling")
        sources = checkout.fingerprints(checkout.SOURCES)
        with _step("build") as was_interrupted:
            if was_interrupted or _changed_unnoticed(sources):
                shutil.rmtree(_ROOT / "build", ignore_errors=True)
            self._call("compiling", checkout.PYTHON, "setup.py", "build_ext", "--inplace", needs=_NEEDS_COMPILER)
        _write_stamp(_STAMP, sources | checkout.fingerprints(checkout.BINARIES))
        _say("ready")

    def _call(self, name: str, *command: str, needs: str = "") -> None:
        # The child holds the lock too, because it lives on when a GUI tires of waiting and kills us.
        inherited = () if sys.platform == "win32" else (self._lock.fileno(),)
        # A sanitized build cannot be imported by a plain launch, and has a copy of its own.
        env = {name: value for name, value in os.environ.items() if name != "KODACHI_SANITIZE"}
        with _LOG.open("wb") as log:
            status = subprocess.call(
                command, cwd=_ROOT, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=inherited
            )
        if status < 0:
            raise InterruptedError(f"{name} was killed")
        if status:
            print(_LOG.read_text("utf-8", "replace")[-2000:], file=sys.stderr)
            hint = f". On Debian and Ubuntu it needs {needs}" if needs and sys.platform == "linux" else ""
            raise _SetUpError(f"{name} failed; see {_LOG}{hint}")


def _runs(python: str) -> bool:
    """It stays behind when the Python that it was made from is uninstalled."""
    quiet = subprocess.DEVNULL
    return os.path.exists(python) and not subprocess.call([python, "-c", ""], stdin=quiet, stdout=quiet, stderr=quiet)


def _requirements(pyproject: dict[str, Any], extras: Sequence[str]) -> list[str]:
    optional = pyproject["project"]["optional-dependencies"]
    if unknown := [extra for extra in extras if extra not in optional]:
        raise _SetUpError(f"there is no extra {unknown[0]!r}; there is {', '.join(optional)}")
    needed = [*pyproject["build-system"]["requires"], *pyproject["project"]["dependencies"]]
    return needed + [requirement for extra in extras for requirement in optional[extra]]


def _changed_unnoticed(sources: set[str]) -> bool:
    """The build goes by dates, so it would miss a source that was replaced by an older file, as unzipping does."""
    built = _STAMP.stat().st_mtime_ns if _STAMP.exists() else 0
    return any(int(line.split()[0]) < built for line in sources - checkout.read_stamp(checkout.STAMP))


def _unfinished(step: str) -> Path:
    return _VENV / f"kodachi-unfinished-{step}"


@contextlib.contextmanager
def _step(name: str) -> Iterator[bool]:
    """Yields whether the last try at this step was killed, and may have left half-written files."""
    marker = _unfinished(name)
    was_interrupted = marker.exists()
    marker.touch()
    try:
        yield was_interrupted
    except _SetUpError:
        if not was_interrupted:
            marker.unlink()
        raise
    marker.unlink()


@contextlib.contextmanager
def _locked() -> Iterator[IO[bytes]]:
    """A GUI starts two engines at once for a game between them."""
    with (_VENV / "kodachi-setup.lock").open("ab") as lock:
        if not try_to_lock(lock):
            _say("waiting for another set-up")
            while not try_to_lock(lock):
                time.sleep(0.2)
        yield lock


def _mark_installed(requirements: Sequence[str]) -> None:
    _write_stamp(_INSTALLED, checkout.read_stamp(str(_INSTALLED)).union(requirements))


def _write_stamp(path: Path, lines: set[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8")


def _say(text: str) -> None:
    print(f"kodachi: {text}", file=sys.stderr, flush=True)
