"""A running MPI job, as the engine sees it. Whatever befalls it, no call here waits past its limit."""

from __future__ import annotations

import contextlib
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable
from queue import Empty, Queue

from engine.cluster.orders import Message, decode, encode
from engine.core.task import now

_WATCH_SECONDS = 0.1
_SECONDS_TO_LEAVE = 0.5


class Crew:
    """It works on one order at a time. At its first fault it calls `on_fault` with the cause, and ends."""

    def __init__(self, process: subprocess.Popen[bytes], patience: float, on_fault: Callable[[str], object]) -> None:
        self.gone = False
        self.idle = threading.Event()
        """Set when every rank has finished the last order, or the job has gone."""
        self._process = process
        self._on_fault = on_fault
        self._lock = threading.Lock()
        self._messages: Queue[Message] = Queue()
        self._complaints: deque[str] = deque(maxlen=1)
        self._patience, self._heard = patience, now()
        self._has_spoken = False
        self._stderr_reader = threading.Thread(target=self._note_complaints, name="ranks' errors", daemon=True)
        self._stderr_reader.start()
        for task in (self._listen, self._watch):
            threading.Thread(target=task, name="ranks", daemon=True).start()

    def give(self, order: Message, patience: float) -> None:
        """To an idle crew. A rank that is silent for `patience` seconds has stalled."""
        self._messages = Queue()
        # Rank 0 watches the others, and can say which it is, so it is given a little longer.
        self._patience, self._heard = patience + 4 * _WATCH_SECONDS, now()
        with self._lock:
            if not self.gone:
                self.idle.clear()
        self.tell({**order, "patience": patience})

    def tell(self, message: Message) -> None:
        assert self._process.stdin
        # If the job has died, the listener says so.
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(encode(message))
            self._process.stdin.flush()

    def hear(self, seconds: float) -> Message | None:
        try:
            return self._messages.get(timeout=seconds)
        except Empty:
            return None

    def dismiss(self, fault: str | None = None) -> None:
        with self._lock:
            was_gone, self.gone = self.gone, True
            if fault and not was_gone:
                self._on_fault(fault)
            self.idle.set()
        # A launcher passes the first signal on. A rank that cannot hear it dies with its parent.
        self._process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_LEAVE)
        self._process.kill()
        self._process.wait()
        with contextlib.suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stdout:
            for message in filter(None, map(decode, stdout)):
                self._heard, self._has_spoken = now(), True
                if "fault" in message:
                    self.dismiss(message["fault"])
                self._messages.put(message)
                if message.get("idle"):
                    self.idle.set()
        self._stderr_reader.join(0 if self._has_spoken else _SECONDS_TO_LEAVE)
        self.dismiss("a rank has died" if self._has_spoken else self._failure_to_start())

    def _note_complaints(self) -> None:
        assert self._process.stderr
        with self._process.stderr as stderr:
            for line in stderr:
                # The first tells the cause, unless Python's last word on an exception follows it.
                if any(map(str.isalpha, text := line.decode(errors="replace").strip())) and (
                    not self._complaints or text.partition(":")[0].endswith("Error")
                ):
                    self._complaints.append(text)

    def _watch(self) -> None:
        while not self.gone:
            time.sleep(_WATCH_SECONDS)
            if not self.idle.is_set() and now() - self._heard > self._patience:
                self.dismiss("rank 0 has stalled" if self._has_spoken else self._failure_to_start())

    def _failure_to_start(self) -> str:
        return ": ".join(["the ranks did not start", *self._complaints])
