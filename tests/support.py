"""A GUI for the tests, and the positions that several of them use."""

import importlib.util
import os
import tempfile
import time

import cshogi
import pytest

from engine.core.clock import now
from engine.system.paths import CHECKOUT, KODACHI
from engine.tools.client import UsiClient

MATE_IN_ONE = "sfen 4k4/9/4P4/9/9/9/9/9/4K4 b G 1"
# Unlike a mate in one, the engine does not find this without a search.
FREE_ROOK, TAKES_THE_ROOK = "sfen 3gkg3/9/9/9/1r7/9/9/1R7/3GKG3 b - 1", "8h8e"
MATED = "sfen 4k4/4G4/4P4/9/9/9/9/9/4K4 w - 1"
MATSURI = "sfen l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1"

ERROR = "info string error: "
# What `stat` says of a missing file. Windows has its own words, in the user's language.
with pytest.raises(FileNotFoundError) as _missing:
    (CHECKOUT / "no such file").stat()
NO_SUCH_FILE = _missing.value.strerror

needs_mpi = pytest.mark.skipif(not importlib.util.find_spec("mpi4py"), reason="the extra `cluster` is missing")


class Gui(UsiClient):
    """Talks to an engine process that knows no plug-ins but those in the folder `plugins`."""

    def __init__(self, plugins, command=KODACHI, cwd=CHECKOUT, stderr=None, **env):
        self.stderr = tempfile.TemporaryFile()  # noqa: SIM115
        env = {**os.environ, "KODACHI_PLUGINS": str(plugins), **env}
        super().__init__(command, cwd, env=env, stderr=stderr or self.stderr)

    def start(self, **options):
        self.greeting = self.greet()
        self.setup_lines = self.configure({"USI_Hash": 4, "OpeningStyle": "none", **options})
        return self

    def ask(self, *lines):
        """All that the engine says to these lines, up to the answer to an `isready` behind them."""
        self.send(*lines, "isready")
        return self.until("readyok")[:-1]

    def end_input(self):
        """Closes stdin, and returns the rest of the output once the engine has exited with 0."""
        self.process.stdin.close()
        assert self.process.wait(60) == 0
        return self.rest(60)

    def rest(self, seconds):
        """The output up to its end, which must come within that time."""
        deadline = now() + seconds
        lines = []
        while (line := self._lines.get(timeout=max(0, deadline - now()))) is not None:
            assert now() < deadline
            lines.append(line)
        return lines

    def close(self):
        super().close()
        with self.stderr:
            self.stderr.seek(0)
            print(self.stderr.read().decode(errors="replace"), end="")


def errors(lines):
    return [line.removeprefix(ERROR) for line in lines if line.startswith(ERROR)]


def bestmoves(lines):
    return [line.split()[1] for line in lines if line.startswith("bestmove")]


def legal_moves(position):
    """By cshogi, for the text that follows `position`."""
    board = cshogi.Board()
    board.set_position(position)
    return {cshogi.move_to_usi(move) for move in board.legal_moves}


def eventually(condition, seconds=60):
    deadline = now() + seconds
    while not condition() and now() < deadline:
        time.sleep(0.02)
    return condition()


def pv_of(line):
    return line.partition(" pv ")[2].split()
