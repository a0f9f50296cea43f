"""The one way out to the GUI, and the log of what was said."""

from __future__ import annotations

import contextlib
import os
import threading
import time
from collections.abc import Callable
from typing import BinaryIO

from engine.core.results import Message
from engine.system.paths import beside_launcher

_LONGEST_WORD = 120
_LONGEST_MESSAGE = 400


class Writer:
    """Sends whole ASCII lines under a lock, so that no thread's lines fall between another's."""

    def __init__(self, fd: int, on_close: Callable[[], object]) -> None:
        self.closed = False
        """True once the GUI has stopped listening, or is to hear no more."""
        self._on_close = on_close
        self._fd = fd
        self._lock = threading.RLock()
        self._log: BinaryIO | None = None

    def send(self, *lines: str) -> None:
        data = "".join(f"{line}\n" for line in lines).encode("ascii", "backslashreplace")
        with self._lock:
            try:
                while data and not self.closed:
                    data = data[os.write(self._fd, data) :]
            except OSError:
                self.closed = True
                self._on_close()
            self.log("<", *lines)

    def message(self, message: Message) -> None:
        """It may quote anything that a user or a plug-in gave us, so it is cut down to one plain line."""
        words = (_shorten(word, _LONGEST_WORD) for word in message.text.split(maxsplit=_LONGEST_MESSAGE))
        text = "".join(c if " " <= c <= "~" else ascii(c)[1:-1] for c in " ".join(words))
        label = "" if message.level == "info" else f"{message.level}: "
        self.send(f"info string {label}{_shorten(text, _LONGEST_MESSAGE)}")

    def error(self, cause: object) -> None:
        self.message(Message("error", str(cause)))

    def log_to(self, path: str) -> None:
        """Appends to the file from now on; an empty path ends the log. Raises ValueError if it cannot be opened."""
        try:
            log = beside_launcher(path).open("ab", buffering=0) if path else None
        except OSError as error:
            raise ValueError(f"LogFile {path} cannot be opened: {error.strerror}") from None
        with self._lock:
            if self._log:
                with contextlib.suppress(OSError):
                    self._log.close()
            self._log = log

    def log(self, mark: str, *lines: str) -> None:
        with self._lock:
            if not self._log:
                return
            moment = time.time()
            stamp = f"{time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(moment))}.{int(moment % 1 * 1000):03}"
            try:
                self._log.write("".join(f"{stamp} {mark} {line}\n" for line in lines).encode("utf-8", "replace"))
            except OSError as error:
                self.log_to("")
                self.error(f"LogFile cannot be written: {error.strerror}")


def _shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]}...{text[-length // 3 :]}"
