"""A running MPI job, as the engine sees it. Whatever happens to it, no call here waits past its limit."""

from __future__ import annotations

import contextlib
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable
from queue import Empty, Queue

from engine.cluster.protocol import Message, decode, encode
from engine.core.clock import now, time_suspended

_WATCH_SECONDS = 0.1
_EXIT_SECONDS = 0.5


class MpiJob:
    """It works on one command at a time. At its first fault it calls `on_fault` with the cause, and ends."""

    def __init__(self, process: subprocess.Popen[bytes], timeout: float, on_fault: Callable[[str], object]) -> None:
        self.ended = False
        self.idle = threading.Event()
        """Set when every rank has finished the last command, or the job has ended."""
        self._process = process
        self._on_fault = on_fault
        self._lock = threading.Lock()
        self._messages: Queue[Message] = Queue()
        self._stderr_cause: deque[str] = deque(maxlen=1)
        self._timeout, self._last_message = timeout, now()
        self._has_started = False
        self._stderr_reader = threading.Thread(target=self._read_stderr, name="ranks' errors", daemon=True)
        self._stderr_reader.start()
        for task in (self._listen, self._watch):
            threading.Thread(target=task, name="ranks", daemon=True).start()

    def start(self, command: Message, timeout: float) -> None:
        """For an idle job. A rank that is silent for `timeout` seconds has stalled."""
        self._messages = Queue()
        # Rank 0 watches the others, and can say which it is, so it is given a little longer.
        self._timeout, self._last_message = timeout + 4 * _WATCH_SECONDS, now()
        with self._lock:
            if not self.ended:
                self.idle.clear()
        self.send({**command, "timeout": timeout})

    def send(self, message: Message) -> None:
        assert self._process.stdin
        # If the job has died, the listener says so.
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(encode(message))
            self._process.stdin.flush()

    def receive(self, seconds: float) -> Message | None:
        try:
            return self._messages.get(timeout=seconds)
        except Empty:
            return None

    def terminate(self, fault: str | None = None) -> None:
        with self._lock:
            had_ended, self.ended = self.ended, True
            if fault and not had_ended:
                self._on_fault(fault)
            self.idle.set()
        # A launcher passes the first signal on. A rank that cannot receive it dies with its parent.
        self._process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        self._process.kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stdout:
            for message in filter(None, map(decode, stdout)):
                self._last_message, self._has_started = now(), True
                if "fault" in message:
                    self.terminate(message["fault"])
                self._messages.put(message)
                if message.get("idle"):
                    self.idle.set()
        self._stderr_reader.join(0 if self._has_started else _EXIT_SECONDS)
        self.terminate("a rank has died" if self._has_started else self._failure_to_start())

    def _read_stderr(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stderr:
            for line in stderr:
                # The first tells the cause, unless Python's last word on an exception follows it.
                if any(map(str.isalpha, text := line.decode(errors="replace").strip())) and (
                    not self._stderr_cause or text.partition(":")[0].endswith("Error")
                ):
                    self._stderr_cause.append(text)

    def _watch(self) -> None:
        while not self.ended:
            asleep_since = now()
            time.sleep(_WATCH_SECONDS)
            # If we were suspended, so most likely were the ranks.
            self._last_message = min(now(), self._last_message + time_suspended(asleep_since))
            if not self.idle.is_set() and now() - self._last_message > self._timeout:
                self.terminate("rank 0 has stalled" if self._has_started else self._failure_to_start())

    def _failure_to_start(self) -> str:
        return ": ".join(["the ranks did not start", *self._stderr_cause])
