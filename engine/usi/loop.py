"""The USI loop: it parses each line, calls the Engine, and prints what comes back. `_go` starts a search.

One thread runs the commands in order, and never blocks on anything but its inbox. At most one command is running
on another thread. Those that cannot run beside it wait in the backlog, so a script may pipe in a whole session.
"""

from __future__ import annotations

import gc
import re
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from cython_ext import Position
from engine import __version__
from engine.cluster import mpi_cluster
from engine.core.clock import NEVER, now
from engine.core.engine import Engine
from engine.core.jobs import JobThread, describe
from engine.core.limits import GoLimits
from engine.core.results import MateResult, Progress, Result
from engine.core.threads import SWITCH_SECONDS
from engine.system.memory import give_back_large_blocks
from engine.system.pipes import claim_standard_streams, incoming_lines
from engine.usi import console
from engine.usi.inbox import Inbox
from engine.usi.info import bestmove_lines, checkmate_lines, option_line, progress_lines
from engine.usi.parsing import Go, PositionParser, parse_go, parse_setoption
from engine.usi.writer import Writer

# ShogiGUI gives up on `readyok` unless it hears something.
_KEEP_ALIVE_SECONDS = 5.0
# A script sends `quit` right behind the command that it wants done.
_QUIT_GRACE_SECONDS = 2.0
# For a faulty `go` that has no limit left.
_FALLBACK_MOVETIME = 100
_END_OF_INPUT = "end of input"
_REJECTED = "info string the last position was rejected"
_EMPTY_BOARD = "9/9/9/9/9/9/9/9/9 b - 1"


class _Command(NamedTuple):
    word: str
    text: str
    arrived: float
    fault: str | None = None


class _Running:
    """The command that is under way on another thread."""

    def __init__(self, stop: Callable[[], object], *, is_search: bool = False) -> None:
        self.is_search = is_search
        self.stopped = False
        self.quit_grace = _QUIT_GRACE_SECONDS
        self.keep_alive_at = NEVER
        self._stop = stop

    def stop(self) -> None:
        self.stopped = True
        self._stop()


def serve() -> None:
    """Speaks USI on the standard streams, until `quit` or the end of input."""
    sys.setswitchinterval(SWITCH_SECONDS)
    give_back_large_blocks()
    if sys.platform == "win32":
        from engine.system import windows

        windows.keep_time()
        windows.end_with_launcher()
    gui_input, gui_output = claim_standard_streams()
    loop = _UsiLoop(gui_output)
    # All that is imported by now stays for good. Frozen, it adds nothing to a collection's pause in mid-move.
    gc.freeze()
    loop.run(gui_input)


class _UsiLoop:
    def __init__(self, gui_output: int) -> None:
        self._inbox: Inbox[_Command] = Inbox()
        self._writer = writer = Writer(gui_output, self._inbox.wake)
        self._engine = Engine(on_message=writer.message, cluster=mpi_cluster)
        self._background = JobThread("usi")
        self._backlog: deque[_Command] = deque()
        self._waiting: Counter[str] = Counter()
        # Under this lock a command ends and its answer goes out, so the GUI's next line never finds it still running.
        self._lock = threading.RLock()
        self._running: _Running | None = None
        self._idle_since = now()
        self._exit_at = NEVER
        self._position: Position | None = Position()
        self._positions = PositionParser()
        self._handlers: dict[str, Callable[[_Command], None]] = {
            "usi": self._usi,
            "setoption": self._setoption,
            "isready": self._isready,
            "usinewgame": lambda _: self._engine.new_game(),
            "position": self._set_position,
            "go": self._go,
            "stop": self._stop,
            "gameover": self._stop,
            "ponderhit": self._ponderhit,
            "quit": self._quit,
            _END_OF_INPUT: self._quit,
            "debug": lambda _: None,
            "register": lambda _: None,
            "d": self._show_board,
            "moves": self._show_moves,
            "eval": self._eval,
            "bench": self._bench,
            "help": lambda _: writer.send(*console.HELP),
        }

    # The loop.

    def run(self, gui_input: BinaryIO) -> None:
        threading.Thread(target=self._listen, args=(gui_input,), name="reader", daemon=True).start()
        while now() < self._exit_at and not self._writer.closed:
            with self._lock:
                if self._backlog and self._may_run(self._backlog[0]):
                    self._dispatch(self._backlog.popleft())
                    continue
                wake_at = self._attend(self._running) if self._running else NEVER
            self._receive(wake_at)
        self._writer.closed = True
        self._engine.close()

    def _listen(self, gui_input: BinaryIO) -> None:
        """Runs on the reader thread, which notes the moment at which each line arrives."""
        for line, fault in incoming_lines(gui_input):
            if line or fault:
                self._inbox.put(self._find_command(line, now(), fault))
        self._inbox.put(_Command(_END_OF_INPUT, "", now()))

    def _find_command(self, line: str, arrived: float, fault: str | None) -> _Command:
        # USI asks us to skip unknown words until we meet a command.
        for word in re.finditer(r"\S+", line):
            if word[0] in self._handlers:
                return _Command(word[0], line[word.end() :].strip(), arrived, fault)
        return _Command("", line, arrived, fault or f"there is no command '{line.split()[0]}'; try help")

    def _receive(self, until: float) -> None:
        if command := self._inbox.get(min(until, self._exit_at)):
            self._writer.log(">", f"{command.word} {command.text}".strip())
            self._backlog.append(command)
            self._waiting[command.word] += 1

    def _may_run(self, command: _Command) -> bool:
        if self._running is None:
            return True
        # After `stop`, everything waits for the `bestmove`, which must come before the next `readyok`.
        searching = self._running.is_search and not self._running.stopped
        return searching and command.word not in ("go", "bench", "quit", _END_OF_INPUT)

    def _attend(self, running: _Running) -> float:
        """Lets it know what is waiting behind it. Returns when to look again."""
        if self._backlog and running.is_search:
            self._engine.expect_no_stop()
        if self._waiting["stop"] or self._waiting["gameover"] or (self._waiting["quit"] and running.is_search):
            running.stop()
        if self._waiting["quit"]:
            self._exit_at = min(self._exit_at, now() + running.quit_grace)
        if now() >= running.keep_alive_at:
            self._writer.send("")
            running.keep_alive_at += _KEEP_ALIVE_SECONDS
        return running.keep_alive_at

    def _in_background(self, call: Callable[[], object], stop: Callable[[], object] = lambda: None) -> _Running:
        def run() -> None:
            try:
                call()
            except Exception as error:
                self._writer.error(f"internal fault: {describe(error)}")
            self._finish()

        self._running = _Running(stop)
        self._background.submit(run)
        return self._running

    def _finish(self, *answer: str) -> None:
        """Ends the running command, from its thread."""
        with self._lock:
            self._writer.send(*answer)
            self._running, self._idle_since, self._exit_at = None, now(), NEVER
        self._inbox.wake()

    def _dispatch(self, command: _Command) -> None:
        self._waiting[command.word] -= 1
        try:
            # A faulty `position` still voids the board, and a faulty `go` still gets its answer.
            if command.fault and command.word not in ("position", "go"):
                raise ValueError(command.fault)
            self._handlers[command.word](command)
        except ValueError as error:
            self._writer.error(error)

    # USI commands.

    def _usi(self, _: _Command) -> None:
        options = map(option_line, self._engine.declared_options)
        self._writer.send(f"id name Kodachi {__version__}", "id author the Kodachi developers", *options, "usiok")

    def _setoption(self, command: _Command) -> None:
        name, text = parse_setoption(command.text)
        self._engine.set_option(name, text)
        if name.lower() == "logfile":
            try:
                self._writer.log_to(self._engine.options["LogFile"])
            except ValueError as error:
                self._engine.remind("LogFile", str(error))
                raise

    def _isready(self, _: _Command) -> None:
        def get_ready() -> None:
            self._engine.prepare()
            self._writer.send("readyok")

        if self._running:
            self._writer.send("readyok")
        else:
            self._in_background(get_ready).keep_alive_at = now() + _KEEP_ALIVE_SECONDS

    def _set_position(self, command: _Command) -> None:
        self._position = None
        if command.fault:
            raise ValueError(command.fault)
        self._position = self._positions.parse(command.text)

    def _go(self, command: _Command) -> None:
        go = parse_go(command.text)
        go = go._replace(fault=command.fault or go.fault)
        if "perft" in go.words:
            if go.fault:
                raise ValueError(go.fault)
            perft = console.Perft(self._board(), go.numbers["perft"], self._writer)
            self._in_background(perft.run, perft.stop)
            return
        if go.fault:
            self._writer.error(go.fault)
        if "mate" in go.words:
            self._go_mate(go)
        elif self._position is None:
            self._resign(go.limits)
        else:
            self._engine.go(
                self._position,
                self._limits(go),
                on_progress=self._show_progress,
                on_result=self._show_bestmove,
                since=max(command.arrived, self._idle_since),
            )
            self._running = _Running(self._engine.stop, is_search=True)

    def _limits(self, go: Go) -> GoLimits:
        limits = go.limits
        return (
            limits._replace(movetime=_FALLBACK_MOVETIME) if go.fault and not self._engine.has_limit(limits) else limits
        )

    def _resign(self, limits: GoLimits) -> None:
        """A move from the board before a rejected one could be illegal. With no move, the Engine resigns when due."""
        self._engine.go(
            _EMPTY_BOARD,
            limits._replace(searchmoves=()),
            on_progress=lambda _: self._writer.send(_REJECTED),
            on_result=lambda _: self._finish(_REJECTED, "bestmove resign"),
        )
        self._running = _Running(self._engine.stop, is_search=True)

    def _go_mate(self, go: Go) -> None:
        if self._position is None:
            self._writer.send(_REJECTED, "checkmate timeout")
            return
        movetime, nodes = go.numbers.get("mate"), go.numbers.get("nodes")
        if go.fault and movetime is None and nodes is None:
            movetime = _FALLBACK_MOVETIME
        try:
            self._engine.go_mate(
                self._position,
                movetime=movetime,
                nodes=nodes,
                on_progress=self._show_progress,
                on_result=self._show_checkmate,
            )
        except ValueError as error:
            self._writer.error(error)
            self._writer.send("checkmate timeout")
        else:
            self._running = _Running(self._engine.stop, is_search=True)

    def _show_progress(self, progress: Progress) -> None:
        self._writer.send(*progress_lines(progress._replace(lines=self._engine.shown(progress.lines))))

    def _show_bestmove(self, result: Result) -> None:
        # In one write, because some clients read the score from the line just before `bestmove`.
        self._finish(*bestmove_lines(result._replace(lines=self._engine.shown(result.lines))))

    def _show_checkmate(self, result: MateResult) -> None:
        self._finish(*checkmate_lines(result))

    def _stop(self, _: _Command) -> None:
        if self._running:
            self._running.stop()

    def _ponderhit(self, command: _Command) -> None:
        clocks = parse_go(command.text)
        self._engine.ponderhit(since=max(command.arrived, self._idle_since), **clocks.numeric_limits)
        if clocks.fault:
            raise ValueError(clocks.fault)

    def _quit(self, _: _Command) -> None:
        self._exit_at = now()

    # Console commands.

    def _board(self) -> Position:
        if self._position is None:
            raise ValueError("there is no position, because the last one was rejected")
        return self._position

    def _show_board(self, _: _Command) -> None:
        self._writer.send(*str(self._board()).splitlines(), f"sfen {self._board().sfen()}")

    def _show_moves(self, _: _Command) -> None:
        self._writer.send(" ".join(map(str, self._board().legal_moves())))

    def _eval(self, _: _Command) -> None:
        board = self._board()

        def show() -> None:
            try:
                self._writer.send(f"eval = {self._engine.raw_score(board)}")
            except ValueError as error:
                self._writer.error(error)

        def set_up_and_show() -> None:
            self._engine.apply_options()
            show()

        if self._running:
            show()
        else:
            self._in_background(set_up_and_show)

    def _bench(self, command: _Command) -> None:
        bench = console.Bench(command.text.split(), self._writer)
        self._in_background(bench.run, bench.stop).quit_grace = NEVER
