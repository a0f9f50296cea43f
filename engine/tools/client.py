"""Drives a USI engine, ours or anyone's, as a GUI does."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from queue import Empty, Queue
from typing import IO, NamedTuple, TypeVar

from engine.system.paths import KODACHI
from searchers import MATE

_Self = TypeVar("_Self", bound="UsiClient")

_ERROR = "info string error:"


class EngineError(Exception):
    """The engine could not be started, has exited, or did not answer in time."""


class EngineTimeoutError(EngineError):
    """The engine still runs, but did not answer in time."""


class SearchOutput(NamedTuple):
    """The lines up to and including `bestmove`, and how long they took."""

    lines: list[str]
    seconds: float

    @property
    def move(self) -> str:
        return "".join(self.lines[-1].split()[1:2])

    def last(self, field: str) -> int | None:
        """The number after `field` in the last `info` line that gives one."""
        for words in map(str.split, reversed(self.lines)):
            if words[:1] == ["info"] and "string" not in words and field in words[:-1]:
                with contextlib.suppress(ValueError):
                    return int(words[words.index(field) + 1])
        return None

    @property
    def score(self) -> int | None:
        """The last score of the best line, for the side to move. A mate in N plies is `MATE` less N."""
        for line in reversed(self.lines):
            found = re.match(r"info (?!.*\bmultipv (?!1\b))(?:(?!string ).)*?score (cp|mate) ([-+]?)(\d{0,9})", line)
            if found and (found[1] == "mate" or found[3]):
                size = int(found[3] or 0)
                return (-1 if found[2] == "-" else 1) * (MATE - size if found[1] == "mate" else size)
        return None


def errors_in(lines: Sequence[str]) -> list[str]:
    return [line.removeprefix(_ERROR).strip() for line in lines if line.startswith(_ERROR)]


class UsiClient:
    """With `own_group`, Ctrl-C does not reach the engine, and `kill` also ends what the engine has started."""

    def __init__(
        self,
        command: Sequence[str],
        cwd: Path,
        *,
        env: Mapping[str, str] | None = None,
        stderr: int | IO[bytes] = subprocess.DEVNULL,
        own_group: bool = False,
    ) -> None:
        self._own_group = own_group
        flags = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) if own_group else 0
        try:
            self.process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=own_group,
                creationflags=flags,
            )
        except OSError as error:
            raise EngineError(f"{command[0]} cannot be started: {error.strerror}") from None
        self._name = Path(command[0]).name if tuple(command) != KODACHI else "Kodachi"
        self._lines: Queue[str | None] = Queue()
        threading.Thread(target=self._read_output, daemon=True).start()

    def send(self, *lines: str | bytes) -> None:
        assert self.process.stdin
        try:
            self.process.stdin.write(b"".join((x.encode() if isinstance(x, str) else x) + b"\n" for x in lines))
            self.process.stdin.flush()
        except (OSError, ValueError):
            raise EngineError(f"{self._name} has exited") from None

    def read(self, seconds: float) -> str | None:
        """The next line, or None if none comes in that time."""
        try:
            line = self._lines.get(timeout=max(0.0, seconds))
        except Empty:
            return None
        if line is None:
            self._lines.put(None)
            raise EngineError(f"{self._name} has exited")
        return line

    def until(self, prefix: str | tuple[str, ...], seconds: float = 60) -> list[str]:
        """Every line up to and including the first that starts with `prefix`."""
        deadline = time.perf_counter() + seconds
        lines: list[str] = []
        while not lines or not lines[-1].startswith(prefix):
            line = self.read(deadline - time.perf_counter())
            if line is None or time.perf_counter() > deadline:
                raise EngineTimeoutError(f"{self._name} did not say {prefix} within {seconds:g} s")
            lines.append(line)
        return lines

    def greet(self) -> list[str]:
        self.send("usi")
        return self.until("usiok")

    def configure(self, options: Mapping[str, object]) -> list[str]:
        """Sets the options and starts a new game. Returns what the engine said meanwhile."""
        self.send(*(f"setoption name {name} value {value}" for name, value in options.items()), "isready")
        lines = self.until("readyok")
        self.send("usinewgame")
        return lines

    def go(self, position: str, limits: str, seconds: float = 60) -> SearchOutput:
        self.send(f"position {position}")
        began = time.perf_counter()
        self.send(f"go {limits}")
        return SearchOutput(self.until("bestmove", seconds), time.perf_counter() - began)

    def close(self) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError, ValueError), self.process.stdin as stdin:
            stdin.write(b"quit\n")
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(5)
        finally:
            self.kill()

    def kill(self) -> None:
        """Ends the engine at once. Any thread may call it."""
        # Only once, because the group's number is then free for another process to take.
        has_group, self._own_group = self._own_group, False
        if has_group:
            _kill_group(self.process)
        self.process.kill()
        self.process.wait()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _read_output(self) -> None:
        assert self.process.stdout
        with self.process.stdout as stdout:
            for raw in stdout:
                self._lines.put(raw.decode("utf-8", "replace").rstrip("\r\n"))
        self._lines.put(None)


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if sys.platform != "win32":
            os.killpg(process.pid, signal.SIGKILL)
        elif process.poll() is None:
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
