"""The launchers' set-up: makes `.venv`, installs what `pyproject.toml` lists, and compiles the Cython modules."""

from __future__ import annotations

import ast
import contextlib
import errno
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from engine import launcher
from engine.system.locks import try_to_lock

_ROOT = Path(launcher.ROOT)
_VENV = Path(launcher.VENV)
_STAMP = Path(launcher.STAMP)
_INSTALLED = _VENV / "kodachi-installed"
_LOG = _VENV / "kodachi-setup.log"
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
        requirements = _requirements(extras)
        _VENV.mkdir(exist_ok=True)
        with _locked() as lock:
            _Installer(lock).run(requirements)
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
    command = [launcher.PYTHON, "-X", "utf8", "-c", start, launcher.ROOT, *arguments]
    if sys.platform != "win32":
        os.execv(launcher.PYTHON, command)
    engine = subprocess.Popen(command)
    # Ctrl-C reaches it too, and it has work of its own to do then.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    return engine.wait()


class _Installer:
    def __init__(self, lock: IO[bytes]) -> None:
        self._lock = lock

    def run(self, requirements: list[str]) -> None:
        if _unfinished("venv").exists() or not (launcher.runs_in(launcher.VENV) or _runs(launcher.PYTHON)):
            self._make_venv()
        if not launcher.read_stamp(str(_INSTALLED)).issuperset(requirements):
            self._install(requirements)
        if not launcher.is_up_to_date():
            self._build()

    def _make_venv(self) -> None:
        _say("making .venv")
        for stamp in (_INSTALLED, _STAMP):
            stamp.unlink(missing_ok=True)
        _unfinished("venv").touch()
        for name in ("bin", "lib", "Scripts", "Lib"):
            shutil.rmtree(_VENV / name, ignore_errors=True)
        self._call("making .venv", getattr(sys, "_base_executable", sys.executable), "-m", "venv", launcher.VENV)
        _unfinished("venv").unlink()

    def _install(self, requirements: list[str]) -> None:
        _say("installing packages")
        with _step("install") as was_interrupted:
            again = ["--ignore-installed"] if was_interrupted else []
            self._call("pip", launcher.PYTHON, "-m", "pip", "install", "--no-input", *again, *requirements)
            # `pip install --editable` would do this too, but compile everything a second time.
            self._call("linking the checkout", launcher.PYTHON, "-c", _LINK_CHECKOUT, launcher.ROOT)
        _write_stamp(_INSTALLED, launcher.read_stamp(str(_INSTALLED)) | set(requirements))

    def _build(self) -> None:
        _say("compiling")
        sources = launcher.survey(launcher.SOURCES)
        with _step("build") as was_interrupted:
            if was_interrupted or _changed_unnoticed(sources):
                shutil.rmtree(_ROOT / "build", ignore_errors=True)
            self._call("compiling", launcher.PYTHON, "setup.py", "build_ext", "--inplace")
        _write_stamp(_STAMP, sources | launcher.survey(launcher.BINARIES))
        _say("ready")

    def _call(self, name: str, *command: str) -> None:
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
            raise _SetUpError(f"{name} failed; see {_LOG}")


def _runs(python: str) -> bool:
    """It stays behind when the Python that it was made from is uninstalled."""
    quiet = subprocess.DEVNULL
    return os.path.exists(python) and not subprocess.call([python, "-c", ""], stdin=quiet, stdout=quiet, stderr=quiet)


def _requirements(extras: Sequence[str]) -> list[str]:
    project = (_ROOT / "pyproject.toml").read_text("utf-8")
    optional = _lists_in(project, "project.optional-dependencies")
    if unknown := [extra for extra in extras if extra not in optional]:
        raise _SetUpError(f"there is no extra {unknown[0]!r}; there is {', '.join(optional)}")
    needed = _lists_in(project, "build-system")["requires"] + _lists_in(project, "project")["dependencies"]
    return needed + [requirement for extra in extras for requirement in optional[extra]]


def _lists_in(toml: str, table: str) -> dict[str, list[str]]:
    """The lists of strings in one table. Python 3.10 has no TOML reader."""
    body = toml.partition(f"[{table}]\n")[2].partition("\n[")[0]
    return {name: ast.literal_eval(items) for name, items in re.findall(r"(?ms)^([\w-]+) = (\[.*?\])$", body)}


def _changed_unnoticed(sources: set[str]) -> bool:
    """The build goes by dates, so it would miss a source that was replaced by an older file, as unzipping does."""
    built = _STAMP.stat().st_mtime_ns if _STAMP.exists() else 0
    return any(int(line.split()[0]) < built for line in sources - launcher.read_stamp(launcher.STAMP))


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


def _write_stamp(path: Path, lines: set[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8")


def _say(text: str) -> None:
    print(f"kodachi: {text}", file=sys.stderr, flush=True)
